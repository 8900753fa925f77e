//! Dates and times as people write them.

use chrono::{FixedOffset, Month, NaiveDate, NaiveTime};

use super::Value;

/// As in POSIX: 69 is 1969, and 68 is 2068.
const FIRST_SHORT_YEAR: u32 = 69;

/// A date, perhaps with a time, perhaps with an offset.
pub(super) fn parse(text: &str, day_first: bool) -> Option<Value> {
    let (date, rest) = date(text, day_first)?;
    if rest.is_empty() {
        return Some(Value::Date(date));
    }
    let (time, zone) = time(rest.strip_prefix(['T', 't', ' ', ','])?.trim_start())?;
    let local = date.and_time(time);
    let offset: FixedOffset = match zone.trim_start() {
        "" => return Some(Value::DateTime(local)),
        "Z" | "z" | "UTC" | "GMT" => FixedOffset::east_opt(0)?,
        hours if hours.len() == "+01".len() => format!("{hours}:00").parse().ok()?,
        offset if offset.len() <= "+01:00".len() => offset.parse().ok()?,
        _ => return None,
    };
    Some(Value::Timestamp(local.and_local_timezone(offset).single()?.to_utc()))
}

/// A time of day, and what follows it.
pub(super) fn time(text: &str) -> Option<(NaiveTime, &str)> {
    let formats: &[_] = match text.ends_with(['M', 'm']) {
        true => &["%I:%M:%S%.f %p", "%I:%M %p"],
        false => &["%H:%M:%S%.f", "%H:%M"],
    };
    // Without two digits for the minutes it is a score or a ratio.
    text.split_once(':')?.1.get(..2)?.parse::<u8>().ok()?;
    formats.iter().find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())
}

fn take(text: &str, wanted: impl Fn(char) -> bool) -> Option<(&str, &str)> {
    let length = text.find(|c| !wanted(c)).unwrap_or(text.len());
    text.split_at_checked(length).filter(|_| length > 0)
}

fn part(text: &str) -> Option<(&str, &str)> {
    take(text, |c| c.is_ascii_digit()).or_else(|| take(text, |c| c.is_ascii_alphabetic()))
}

fn date(text: &str, day_first: bool) -> Option<(NaiveDate, &str)> {
    let is_mark = |c| "-/., ".contains(c);
    let (first, rest) = part(text)?;
    let (mark, rest) = take(rest, is_mark)?;
    let (second, rest) = part(rest)?;
    let (second_mark, rest) = take(rest, is_mark)?;
    let (third, rest) = take(rest, |c| c.is_ascii_digit())?;

    let is_word = |part: &str| part.starts_with(|c: char| c.is_ascii_alphabetic());
    let (year, month, day) = match () {
        () if is_word(first) => (third, first, second),
        () if first.len() == 4 => (first, second, third),
        () if is_word(second) || day_first => (third, second, first),
        // Nobody puts the month first between dots.
        () if mark == "." => return None,
        () => (third, first, second),
    };
    let month_number = match is_word(month) {
        true => month.parse::<Month>().ok()?.number_from_month(),
        false if mark == second_mark && mark != " " && mark != "," => month.parse().ok()?,
        false => return None,
    };
    // Otherwise versions (1.2.10) and sort codes (10-12-14) would be dates.
    let may_be_short = is_word(month) || mark == "/" || mark == "." && day.len() + month.len() == 4;
    let year = match (year.len(), year.parse::<u32>().ok()?) {
        (4, year @ 1000..) => year,
        (4, 1) => 1,
        (2, year @ FIRST_SHORT_YEAR..) if may_be_short => 1900 + year,
        (2, year) if may_be_short => 2000 + year,
        _ => return None,
    };
    let day = day.parse().ok().filter(|_| day.len() <= 2)?;
    Some((NaiveDate::from_ymd_opt(year.cast_signed(), month_number, day)?, rest))
}
