//! Numbers as people write them.

use super::Value;

/// They are dropped: `45%` is 45.
const UNITS: &[char] = &['%', '$', '€', '£', '¥', '₹'];
const GROUP_MARKS: &[char] = &[',', '.', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// After a plus sign, so many digits are a phone number.
const PHONE_DIGITS: usize = 7;

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// East Asian keyboards type full-width forms of ASCII.
fn narrow(c: char) -> char {
    match c {
        '！'..='～' => {
            char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')).unwrap_or(c)
        }
        _ => c,
    }
}

fn without_unit(text: &str) -> &str {
    text.strip_prefix(UNITS).or(text.strip_suffix(UNITS)).unwrap_or(text).trim()
}

/// `None` also for codes: digits with a leading zero, or too many for an integer.
pub(super) fn parse(text: &str, point: char) -> Option<Value> {
    if !text.is_ascii() && text.contains(|c| narrow(c) != c) {
        return parse(&text.chars().map(narrow).collect::<String>(), point);
    }
    let signed = without_unit(text);
    let negated = (signed.strip_prefix(['-', '−']))
        .or(signed.strip_suffix('-'))
        .or(signed.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')));
    let sign = if negated.is_some() { "-" } else { "" };
    let unsigned = without_unit(negated.or(signed.strip_prefix('+')).unwrap_or(signed));
    if unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity") {
        return format!("{sign}inf").parse().ok().map(Value::Float);
    }
    let (mantissa, exponent) = split(unsigned, &['e', 'E']);
    let (whole, fraction) = split(mantissa, &[point]);
    if whole.len() > 1 && whole.starts_with('0') {
        return None;
    }
    let mut plain = String::from(sign);
    push_ungrouped(whole, &mut plain)?;
    if fraction.is_none() && exponent.is_none() {
        let is_phone = text.starts_with('+') && plain.len() >= PHONE_DIGITS;
        return plain.parse().ok().filter(|_| !is_phone).map(Value::Int);
    }
    if fraction.is_some_and(|digits| digits.is_empty() || !is_digits(digits)) {
        return None;
    }
    plain.extend([".", fraction.unwrap_or_default(), "e", exponent.unwrap_or("0")]);
    plain.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float)
}

fn split<'a>(text: &'a str, at: &[char]) -> (&'a str, Option<&'a str>) {
    text.split_once(at).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn push_ungrouped(whole: &str, digits: &mut String) -> Option<()> {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        digits.push_str(whole);
        return Some(());
    };
    let last = whole.matches(mark).count();
    for (position, group) in whole.split(mark).enumerate() {
        let fits = match group.len() {
            1 => position == 0,
            // India's 12,34,567.
            2 => position == 0 || mark == ',' && position < last,
            length => length == 3,
        };
        (fits && is_digits(group) && GROUP_MARKS.contains(&mark)).then_some(())?;
        digits.push_str(group);
    }
    Some(())
}
