//! The freshness promise among a contract's service levels.

use super::document::Promise;
use super::left_out::LeftOut;
use super::line;
use crate::fault::Notes;
use crate::folded;

const LATENCY: [&str; 3] = ["latency", "ly", "freshness"];
const FREQUENCY: [&str; 2] = ["frequency", "fy"];

const HOUR: f64 = 3_600.0;
const DAY: f64 = 24.0 * HOUR;
const LONGEST: f64 = 3_650.0 * DAY;

/// The longest latency, since the promise is for all the data. Without one, the longest time
/// between updates.
pub(super) fn hours(all: &[Promise], notes: &mut Notes, left_out: &mut LeftOut) -> Option<u32> {
    let is = |promise: &Promise, names: &[&str]| names.contains(&&*folded(&promise.property.value));
    let has_latency = all.iter().any(|promise| is(promise, &LATENCY));
    let wanted: &[&str] = if has_latency { &LATENCY } else { &FREQUENCY };
    let mut longest = None;
    for promise in all {
        let (name, line) = (promise.property.value.trim(), line(&promise.property));
        if !is(promise, wanted) {
            left_out.name("Service levels other than freshness", name);
            continue;
        }
        let [value, unit] = [&promise.value, &promise.unit].map(|t| t.as_deref().unwrap_or(""));
        let written = format!("{value} {unit}");
        let Some(seconds) = seconds(&folded(&written)).filter(|s| (0.0..=LONGEST).contains(s))
        else {
            let text = format!(
                "The {name} `{}` was not taken. Give up to 10 years, as a number and one of the \
                 units `s`, `min`, `h`, `d`, `w`, `mo` and `y`.",
                written.trim()
            );
            notes.add(line, text);
            continue;
        };
        let hours = (seconds / HOUR).ceil().max(1.0);
        if hours * HOUR != seconds {
            notes.add(line, format!("The {name} `{}` is rounded up to hours.", written.trim()));
        }
        longest = longest.max(Some((hours as u32, line)));
    }
    let (hours, line) = longest?;
    if !has_latency {
        notes.add(line, "There is no `latency`, so the frequency is the freshness promise.");
    }
    Some(hours)
}

/// `4 d`, `90min`, or ISO 8601 such as `p1dt12h`. A bare `m` could be minutes or months.
fn seconds(text: &str) -> Option<f64> {
    if let Some(iso) = text.strip_prefix('p').filter(|rest| rest.contains(char::is_numeric)) {
        let (date, time) = iso.split_once('t').unwrap_or((iso, ""));
        let sum = |part: &str, m: &str| -> Option<f64> {
            let amounts = part.split_inclusive(char::is_alphabetic);
            amounts.map(|one| amount(&one.replace('m', m))).sum()
        };
        return Some(sum(date, "mo")? + sum(time, "min")?);
    }
    amount(text)
}

fn amount(text: &str) -> Option<f64> {
    let (number, unit) = text.split_at_checked(text.find(char::is_alphabetic)?)?;
    let each = match unit {
        "ms" | "millisecond" | "milliseconds" => 0.001,
        "s" | "sec" | "second" | "seconds" => 1.0,
        "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
        "d" | "day" | "days" => DAY,
        "w" | "wk" | "week" | "weeks" => 7.0 * DAY,
        "mo" | "month" | "months" => 31.0 * DAY,
        "y" | "yr" | "year" | "years" => 365.0 * DAY,
        _ => return None,
    };
    Some(number.trim().parse::<f64>().ok()? * each)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_with_a_unit_or_as_iso_8601() {
        for (text, hours) in
            [("4 d", 96.0), ("90min", 1.5), ("0.5 days", 12.0), ("p1dt12h", 36.0), ("pt30m", 0.5)]
        {
            assert_eq!(seconds(text), Some(hours * HOUR), "{text}");
        }
        assert_eq!(seconds("p1m"), Some(31.0 * DAY));
        for unclear in ["5 m", "4", "daily", "1,5 h", "p", "p4", "4 h d", ""] {
            assert_eq!(seconds(unclear), None, "{unclear}");
        }
    }
}
