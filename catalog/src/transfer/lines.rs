//! Reading the lines of an import. A line's kind and id are read first and the rest only when its
//! turn comes, so a request of many large entries never has more than one of them parsed.

use std::fmt;
use std::marker::PhantomData;

use cairn_shared::explain::DelegationRecord;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::PerimeterRecord;
use cairn_shared::openlineage::JobRunsRecord;
use cairn_shared::product::ProductRecord;
use cairn_shared::record::{
    AspectTypeRecord, EntryRecord, EntryTypeRecord, GrantRecord, GroupRecord, LineageRecord,
    PolicyTagRecord, RowPolicyRecord, UserRecord,
};
use serde::de::value::MapAccessDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IgnoredAny, IntoDeserializer, MapAccess, Visitor,
};
use serde::{Deserialize, Deserializer};

use crate::error::{Error, ErrorKind, Result};

/// In the order in which they are applied: definitions before their uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    User,
    Group,
    AspectType,
    PolicyTag,
    Entry,
    /// After entries, so that an export can bring those that are older than what their type demands.
    EntryType,
    Lineage,
    JobRuns,
    Grant,
    RowPolicy,
    Delegation,
    Product,
    Perimeter,
}

pub(super) struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub kind: Kind,
    /// The id of an entry record.
    pub entry: Option<EntryId>,
    text: &'a str,
}

fn lines_of(piece: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(piece);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = memchr::memchr(b'\n', text);
        rest = end.and_then(|end| text.get(end + 1..));
        text.get(..end.unwrap_or(text.len()))
    })
}

/// The lines that are not blank, with their numbers. A body is in pieces of whole lines.
fn numbered<'a>(body: &[&'a [u8]]) -> impl Iterator<Item = (usize, &'a [u8])> {
    let trimmed = |(number, line): (usize, &'a [u8])| {
        let unmarked = line.strip_prefix("\u{feff}".as_bytes()).filter(|_| number == 1);
        (number, unmarked.unwrap_or(line).trim_ascii())
    };
    let lines = body.iter().copied().flat_map(lines_of);
    (1..).zip(lines).map(trimmed).filter(|(_, line)| !line.is_empty())
}

pub(super) fn read<'a>(body: &[&'a [u8]]) -> Result<Vec<Line<'a>>> {
    if let Some((number, _)) = numbered(body).nth(limits::IMPORT_RECORDS) {
        let reason =
            format!("a request has at most {} records; send several", limits::IMPORT_RECORDS);
        return Err(Error::new(ErrorKind::TooLarge, reason).on_line(number));
    }
    numbered(body)
        .map(|(number, text)| Line::new(number, text).map_err(|e| e.on_line(number)))
        .collect()
}

/// Records are applied by kind, so a fault may be met before an earlier line has been read in full.
/// People mend files from the top: this finds a malformed line before the given one.
pub(super) fn first_fault(body: &[&[u8]], error: Error) -> Error {
    let earlier =
        numbered(body).take_while(|(number, _)| error.line.is_some_and(|line| *number < line));
    let check = |(number, text)| {
        Line::new(number, text).and_then(|line| line.check()).map_err(|e| e.on_line(number))
    };
    match error.kind {
        ErrorKind::TooLarge | ErrorKind::Storage => error,
        _ => earlier.map(check).find_map(Result::err).unwrap_or(error),
    }
}

impl<'a> Line<'a> {
    fn new(number: usize, bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() > limits::ENTRY_BYTES {
            let mib = limits::ENTRY_BYTES >> 20;
            return Err(Error::invalid(format!("a record has at most {mib} MiB")));
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            Error::invalid(format!(
                "byte {} is not UTF-8; save the file as UTF-8",
                error.valid_up_to() + 1
            ))
        })?;
        let mut head = Head::default();
        // Once it has what it needs, the reader stops, which the parser reports as an error.
        let stopped = serde_json::Deserializer::from_str(text).deserialize_map(&mut head);
        if !head.is_complete() {
            stopped.map_err(|error| explain(&error, head.reading.map(str::to_owned)))?;
        }
        let missing = |field| Error::invalid("this field is missing").in_field(field);
        let kind = head.kind.ok_or_else(|| missing("kind"))?;
        let id = |id: Option<String>| {
            id.ok_or_else(|| missing("id"))?.parse().map_err(|e| Error::invalid(e).in_field("id"))
        };
        Ok(Self {
            number,
            kind,
            entry: (kind == Kind::Entry).then(|| id(head.id)).transpose()?,
            text,
        })
    }

    /// False for nearly every line that is no deletion, without parsing it. The word could also
    /// be spelled with escapes.
    pub fn may_delete(&self) -> bool {
        let has = |needle: &[u8]| memchr::memmem::find(self.text.as_bytes(), needle).is_some();
        has(b"\"delete\"") || has(b"\\u006") || has(b"\\u007")
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        // The shortest column is longer than this; counting is far cheaper than building millions.
        let may_be_too_wide =
            self.kind == Kind::Entry && self.text.len() > limits::ENTRY_COLUMNS * 10;
        if may_be_too_wide
            && serde_json::from_str::<Width>(self.text).is_ok_and(|w| w.0 > limits::ENTRY_COLUMNS)
        {
            let reason = format!(
                "an entry has at most {} columns, nested ones included",
                limits::ENTRY_COLUMNS
            );
            return Err(Error::invalid(reason).in_field("columns"));
        }
        // Tracking the path slows parsing by half, so it is done only to explain a failure.
        serde_json::from_str::<Untagged<T>>(self.text).map(|record| record.0).map_err(|error| {
            let mut parser = serde_json::Deserializer::from_str(self.text);
            let tracked = serde_path_to_error::deserialize::<_, Untagged<T>>(&mut parser).err();
            explain(&error, tracked.map(|tracked| tracked.path().to_string()))
        })
    }

    fn check(&self) -> Result<()> {
        match self.kind {
            Kind::User => self.parse::<UserRecord>().map(drop),
            Kind::Group => self.parse::<GroupRecord>().map(drop),
            Kind::AspectType => self.parse::<AspectTypeRecord>().map(drop),
            Kind::PolicyTag => self.parse::<PolicyTagRecord>().map(drop),
            Kind::Entry => self.parse::<EntryRecord>().map(drop),
            Kind::EntryType => self.parse::<EntryTypeRecord>().map(drop),
            Kind::Delegation => self.parse::<DelegationRecord>().map(drop),
            Kind::Perimeter => self.parse::<PerimeterRecord>().map(drop),
            Kind::Product => self.parse::<ProductRecord>().map(drop),
            Kind::Lineage => self.parse::<LineageRecord>().map(drop),
            Kind::JobRuns => self.parse::<JobRunsRecord>().map(drop),
            Kind::Grant => self.parse::<GrantRecord>().map(drop),
            Kind::RowPolicy => self.parse::<RowPolicyRecord>().map(drop),
        }
    }
}

/// Turns the parser's error into one that names the field and does not speak of "line 1".
pub(crate) fn explain(error: &serde_json::Error, path: Option<String>) -> Error {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let path = path.filter(|path| path != "." && path != "?");
    if message.starts_with("recursion limit") {
        let reason =
            format!("this nests too deep; columns have at most {} levels", limits::ENTRY_LEVELS);
        return Error::invalid(reason).in_field(
            path.as_deref().and_then(|p| p.split(['[', '.']).next()).unwrap_or("columns"),
        );
    }
    if !error.is_data() {
        let reason = format!(
            "this is not one JSON object on one line: {message} at byte {}",
            error.column()
        );
        return Error::invalid(reason);
    }
    let named = |prefix| message.strip_prefix(prefix)?.split('`').next();
    let explained = match (named("missing field `"), named("unknown field `")) {
        (Some(field), _) => Error::invalid("this field is missing").in_field(field),
        (_, Some(field)) if !path.as_ref().is_some_and(|path| path.ends_with(field)) => {
            Error::invalid(message).in_field(crate::text::head(field, 64))
        }
        _ => Error::invalid(message.replace("unknown variant", "unknown value")),
    };
    path.iter().fold(explained, |error, path| error.in_field(crate::text::head(path, 400)))
}

#[derive(Default)]
struct Head {
    kind: Option<Kind>,
    id: Option<String>,
    reading: Option<&'static str>,
}

impl Head {
    fn is_complete(&self) -> bool {
        self.kind.is_some_and(|kind| kind != Kind::Entry || self.id.is_some())
    }
}

impl<'de> Visitor<'de> for &mut Head {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one JSON object on each line")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while !self.is_complete() {
            let Some(key) = map.next_key::<String>()? else { break };
            self.reading = ["kind", "id"].into_iter().find(|wanted| *wanted == key);
            match self.reading {
                Some("kind") => {
                    let word = map.next_value::<String>()?.to_ascii_lowercase();
                    self.kind = Some(Kind::deserialize(word.into_deserializer())?);
                }
                Some(_) => self.id = Some(map.next_value()?),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// A record read from an object that also has `kind`. Serde's own tagged enums would copy the whole
/// record into a buffer first, and lose the path to a fault.
struct Untagged<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Untagged<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(WithoutKind(map)))
            }
        }

        deserializer.deserialize_map(Object(PhantomData)).map(Self)
    }
}

struct WithoutKind<A>(A);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for WithoutKind<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.0.next_key::<String>()? {
            if key != "kind" {
                return seed.deserialize(key.into_deserializer()).map(Some);
            }
            self.0.next_value::<IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

/// How many columns an entry or column holds, counted without building them.
struct Width(usize);

impl<'de> Deserialize<'de> for Width {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Holder {
            #[serde(default, alias = "fields")]
            columns: Vec<Width>,
        }
        Ok(Self(Holder::deserialize(deserializer)?.columns.iter().map(|inner| inner.0 + 1).sum()))
    }
}
