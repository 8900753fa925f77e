//! Numbers, times and the catalog's words, as people read them.

use cairn_shared::Time;
use cairn_shared::access::Party;
use cairn_shared::entry::{DOMAIN_LABEL, LAYER_LABEL, Medallion};
use cairn_shared::id::EntryId;
use serde_json::Value;

pub fn number(value: usize) -> String {
    large(value as u64)
}

/// For what may not fit the browser's 32-bit `usize`.
pub fn large(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", large(value / 1000), value % 1000),
    }
}

/// "912 bytes", "4.2 GB".
pub fn bytes(value: u64) -> String {
    let units = [(5, "PB"), (4, "TB"), (3, "GB"), (2, "MB"), (1, "kB")];
    let mut units = units.into_iter().map(|(power, unit)| (1000_u64.pow(power), unit));
    match units.find(|(size, _)| value >= *size) {
        Some((size, unit)) => format!("{}.{} {unit}", value / size, value % size * 10 / size),
        None => count(value as usize, "byte"),
    }
}

/// "1 column", "2,000 columns".
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

pub fn entries(value: usize) -> String {
    format!("{} {}", number(value), if value == 1 { "entry" } else { "entries" })
}

pub fn people(value: usize) -> String {
    format!("{} {}", number(value), if value == 1 { "person" } else { "people" })
}

/// "Ana, Ben and 3 more", for `total` of whom these are the first.
pub fn names(parties: &[Party], total: usize) -> String {
    let mut names: Vec<_> = parties.iter().map(|party| party.name.clone()).collect();
    if total > names.len() {
        names.push(format!("{} more", number(total - names.len())));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// Text as it is, and a list with commas.
pub fn value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(self::value).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// Whether a label is shown as the domain or the layer, and so not among the labels.
pub fn is_built_in_label(key: &str, value: &str) -> bool {
    key == DOMAIN_LABEL || (key == LAYER_LABEL && value.parse::<Medallion>().is_ok())
}

/// In the user's own time zone and manner.
pub fn date(time: Time) -> String {
    localized(time, r#"{"dateStyle":"medium","timeStyle":"short"}"#)
}

/// Without the time of day.
pub fn day(time: Time) -> String {
    localized(time, r#"{"dateStyle":"medium"}"#)
}

fn localized(time: Time, style: &str) -> String {
    let date = js_sys::Date::new(&(time.timestamp_millis() as f64).into());
    date.to_locale_string("default", &js_sys::JSON::parse(style).unwrap_or_default()).into()
}

/// `data_product` reads "Data product".
pub fn sentence(word: &str) -> String {
    capitalized(&word.replace('_', " "))
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// A system as its makers spell it.
pub fn system(id: &str) -> String {
    let name = match id {
        "bigquery" => "BigQuery",
        "dbt" => "dbt",
        "gcs" => "Cloud Storage",
        "mysql" => "MySQL",
        "postgres" => "PostgreSQL",
        "pubsub" => "Pub/Sub",
        "vertex" | "vertex_ai" => "Vertex AI",
        _ => return sentence(id),
    };
    name.to_owned()
}

/// Where an entry stands: its system, then its ancestors.
pub fn place(id: &EntryId) -> String {
    let ancestors = id.segments().split_last().map_or(&[][..], |(_, ancestors)| ancestors);
    ancestors.iter().fold(system(id.system()), |place, segment| place + " / " + segment)
}

pub fn initials(name: &str) -> String {
    let letters = name.split_whitespace().filter_map(|word| word.chars().next());
    letters.filter(|c| c.is_alphanumeric()).take(2).flat_map(char::to_uppercase).collect()
}

pub fn now() -> Time {
    Time::from_timestamp((js_sys::Date::now() / 1000.0) as i64, 0).unwrap_or_default()
}

pub fn ago(time: Time) -> String {
    elapsed(now().timestamp() - time.timestamp())
}

/// "In 12 minutes", or "Due 3 hours ago".
pub fn due(time: Time) -> String {
    match time.timestamp() - now().timestamp() {
        ahead @ 60.. => format!("In {}", duration(ahead)),
        -59..60 => "Any moment".to_owned(),
        _ => format!("Due {}", ago(time)),
    }
}

fn elapsed(seconds: i64) -> String {
    if seconds < 60 { "just now".to_owned() } else { format!("{} ago", duration(seconds)) }
}

/// In its largest unit.
pub fn duration(seconds: i64) -> String {
    const DAY: i64 = 86_400;
    let units =
        [(365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"), (3600, "hour"), (60, "minute")];
    let unit = units.into_iter().find(|(length, _)| seconds >= *length);
    let (length, unit) = unit.unwrap_or((1, "second"));
    count((seconds / length) as usize, unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_nouns_agree() {
        assert_eq!(count(1, "column"), "1 column");
        assert_eq!(count(1_002_030, "column"), "1,002,030 columns");
    }

    #[test]
    fn sizes_take_the_largest_unit() {
        assert_eq!(bytes(912), "912 bytes");
        assert_eq!(bytes(4_250_000_000), "4.2 GB");
    }

    #[test]
    fn names_are_listed_with_those_left_out() {
        let party = |name: &str| Party {
            principal: cairn_shared::access::Principal::User(name.to_owned()),
            name: name.to_owned(),
        };
        assert_eq!(names(&[party("Ana")], 1), "Ana");
        assert_eq!(names(&[party("Ana"), party("Ben")], 2), "Ana and Ben");
        assert_eq!(names(&[party("Ana"), party("Ben")], 5), "Ana, Ben and 3 more");
    }

    #[test]
    fn elapsed_time_takes_the_largest_unit() {
        assert_eq!(elapsed(-5), "just now");
        assert_eq!(elapsed(7199), "1 hour ago");
        assert_eq!(elapsed(45 * 86_400), "1 month ago");
    }
}
