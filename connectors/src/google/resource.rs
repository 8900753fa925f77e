//! Reads Google's resources, in which any field may be left out.

use cairn_shared::Time;
use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;
use serde_json::Value;

/// Each `at` is a JSON pointer, such as `/view/query`.
pub trait Resource {
    /// `None` if it is empty.
    fn text(&self, at: &str) -> Option<&str>;

    fn items(&self, at: &str) -> impl Iterator<Item = &Value>;

    /// Google writes 64-bit numbers as text.
    fn number(&self, at: &str) -> Option<u64>;

    fn is_set(&self, at: &str) -> bool;

    /// An entry with the resource's description, location and labels.
    fn entry(&self, id: EntryId, kind: &str) -> Crawled;

    fn string(&self, at: &str) -> Option<String> {
        self.text(at).map(str::to_owned)
    }

    fn texts(&self, at: &str) -> Vec<&str> {
        self.items(at).filter_map(Value::as_str).collect()
    }

    /// From milliseconds since 1970, or RFC 3339.
    fn time(&self, at: &str) -> Option<Time> {
        match self.number(at) {
            Some(millis) => Time::from_timestamp_millis(millis.try_into().ok()?),
            None => self.text(at)?.parse().ok(),
        }
    }
}

impl Resource for Value {
    fn text(&self, at: &str) -> Option<&str> {
        self.pointer(at)?.as_str().filter(|text| !text.is_empty())
    }

    fn items(&self, at: &str) -> impl Iterator<Item = &Value> {
        self.pointer(at).and_then(Value::as_array).into_iter().flatten()
    }

    fn number(&self, at: &str) -> Option<u64> {
        let value = self.pointer(at)?;
        value.as_u64().or_else(|| value.as_str()?.parse().ok())
    }

    fn is_set(&self, at: &str) -> bool {
        self.pointer(at) == Some(&Value::Bool(true))
    }

    fn entry(&self, id: EntryId, kind: &str) -> Crawled {
        let mut found = Crawled::new(id, kind);
        found.entry.description = self.string("/description").into();
        found.entry.location = self.string("/location").into();
        let labels = self.get("labels").and_then(Value::as_object).into_iter().flatten();
        let label = |value: &Value| Some(value.as_str().unwrap_or_default().to_owned());
        found.entry.labels = labels.map(|(key, value)| (key.clone(), label(value))).collect();
        found.details.fact("Also called", self.string("/friendlyName"));
        found
    }
}
