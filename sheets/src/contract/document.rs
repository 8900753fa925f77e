//! The parts of a contract that Cairn reads, and the limits on its YAML.

use cairn_shared::product::CONTRACT_BYTES;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_ignored::Path;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, Options, Spanned, UserMessageFormatter};

use super::left_out::LeftOut;
use super::line;
use crate::fault::{Fault, Result, excerpt};
use crate::file::File;

/// Room for columns 15 levels deep, each in an array.
const DEPTH: usize = 56;
/// These two count what an alias repeats each time, so that a small file cannot stand for a huge one.
const VALUES: usize = 300_000;
const TEXT_BYTES: usize = 2 * CONTRACT_BYTES;
const ALIASES: usize = 10_000;

pub(super) type Text = Spanned<String>;

/// Read first, since other formats and versions use the same keys for other things.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    api_version: Option<Text>,
    kind: Option<Text>,
    data_contract_specification: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    pub id: Option<Text>,
    pub name: Option<Text>,
    pub data_product: Option<Text>,
    pub version: Option<Text>,
    pub status: Option<Text>,
    pub domain: Option<Text>,
    pub description: Option<Description>,
    pub servers: Option<Vec<Server>>,
    pub schema: Option<Vec<Object>>,
    pub roles: Option<Vec<Role>>,
    pub sla_properties: Option<Vec<Promise>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Description {
    pub purpose: Option<String>,
    pub usage: Option<String>,
    pub limitations: Option<String>,
    pub authoritative_definitions: Option<Vec<Link>>,
}

#[derive(Deserialize)]
pub(super) struct Link {
    pub url: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub description: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Server {
    pub server: Option<String>,
    #[serde(rename = "type")]
    pub kind: Text,
    pub environment: Option<String>,
    pub project: Option<String>,
    pub catalog: Option<String>,
    pub database: Option<String>,
    pub service_name: Option<String>,
    pub dataset: Option<String>,
    pub schema: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Object {
    pub name: Text,
    pub physical_name: Option<Text>,
    pub business_name: Option<Text>,
    pub physical_type: Option<String>,
    pub description: Option<String>,
    pub data_granularity_description: Option<String>,
    pub properties: Option<Vec<Property>>,
    pub quality: Option<Vec<IgnoredAny>>,
}

/// A column, or the items of one that is an array. Those need no name.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Property {
    pub name: Option<Text>,
    pub physical_name: Option<Text>,
    pub business_name: Option<String>,
    pub logical_type: Option<String>,
    pub physical_type: Option<String>,
    pub description: Option<String>,
    pub required: Option<bool>,
    pub classification: Option<Text>,
    pub properties: Option<Vec<Property>>,
    pub items: Option<Box<Property>>,
    pub quality: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
pub(super) struct Role {
    pub role: Text,
    pub description: Option<String>,
    pub access: Option<String>,
}

/// An SLA property.
#[derive(Deserialize)]
pub(super) struct Promise {
    pub property: Text,
    pub value: Option<String>,
    pub unit: Option<String>,
}

/// The name of the file's format, and the contract in it.
pub(super) fn parse(bytes: &[u8], left_out: &mut LeftOut) -> Result<(String, Document)> {
    let File::Text(text) = File::open(bytes)? else {
        return Err(Fault::new("this is a workbook or a zip file; a contract is YAML or JSON"));
    };
    if text.len() > CONTRACT_BYTES {
        let mib = CONTRACT_BYTES >> 20;
        return Err(Fault::too_large(format!("unpacked, a contract has at most {mib} MiB")));
    }
    let format = format(deserialize(&text, |_| ())?)?;
    Ok((format, deserialize(&text, |path| left_out.path(&path))?))
}

fn format(header: Header) -> Result<String> {
    if header.data_contract_specification.is_some() {
        return Err(Fault::new(
            "this follows the Data Contract Specification; convert it to ODCS v3 first",
        ));
    }
    let missing = |key| Fault::new(format!("this is not an ODCS contract: it has no `{key}`"));
    let refuse = |text: &Text, key, rule: &str| {
        let reason = format!("this is `{}`, and {rule}", excerpt(&text.value));
        Err(Fault::new(reason).on_line(line(text)).in_column(key))
    };
    let kind = header.kind.ok_or_else(|| missing("kind"))?;
    if !kind.value.trim().eq_ignore_ascii_case("DataContract") {
        return refuse(&kind, "kind", "a contract's is `DataContract`");
    }
    let version = header.api_version.ok_or_else(|| missing("apiVersion"))?;
    let number = version.value.trim().trim_start_matches(['v', 'V']);
    match number.split('.').map(str::parse::<u8>).collect::<Vec<_>>().as_slice() {
        [Ok(3), Ok(0 | 1)] | [Ok(3), Ok(0 | 1), Ok(_)] => Ok(format!("ODCS v{number}")),
        _ => refuse(&version, "apiVersion", "Cairn reads ODCS v3.0 and v3.1"),
    }
}

fn options() -> Options {
    serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: DEPTH,
            max_nodes: VALUES,
            max_total_scalar_bytes: TEXT_BYTES,
            max_recorded_anchor_events: VALUES,
            max_recorded_anchor_bytes: TEXT_BYTES,
            max_aliases: ALIASES,
            max_anchors: ALIASES,
            // One set of defaults for hundreds of columns is ordinary.
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn deserialize<T: DeserializeOwned>(text: &str, mut unread: impl FnMut(Path<'_>)) -> Result<T> {
    let mut track = serde_path_to_error::Track::new();
    let read = serde_saphyr::with_deserializer_from_str_with_options(text, options(), |yaml| {
        let tracked = serde_path_to_error::Deserializer::new(yaml, &mut track);
        serde_ignored::deserialize(tracked, &mut unread)
    });
    read.map_err(|error| {
        let mut fault = explain(error.original_error());
        let path = track.path().to_string();
        // The keys inside a `Spanned` and an unfinished key are not the user's.
        let path = path.trim_end_matches(['?', '.']).trim_end_matches(".value");
        fault.place.column = (!path.is_empty() && !fault.is_too_large).then(|| excerpt(path));
        fault.place.line = error.location().map(|at| at.line() as usize).filter(|&line| line > 0);
        fault
    })
}

fn explain(error: &Error) -> Fault {
    let most = |what: String| Fault::too_large(format!("a contract has at most {what}"));
    match error {
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            most(format!("{DEPTH} levels of nesting"))
        }
        Error::Budget {
            breach: BudgetBreach::Aliases { .. } | BudgetBreach::Anchors { .. },
            ..
        } => most(format!("{ALIASES} aliases, and as many anchors")),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => most(format!(
            "{VALUES} keys and values and {} MiB of text, with all that its aliases repeat",
            TEXT_BYTES >> 20
        )),
        Error::MultipleDocuments { .. } => {
            Fault::new("the file holds several YAML documents; import one contract at a time")
        }
        Error::Unexpected { expected, .. } if expected.contains("mapping") => {
            Fault::new("keys with values are expected here")
        }
        Error::Unexpected { expected, .. } if expected.contains("sequence") => {
            Fault::new("a list is expected here")
        }
        Error::Unexpected { expected, .. } if expected.contains("scalar") => {
            Fault::new("a single value is expected here; put text that holds `: ` or `[` in quotes")
        }
        Error::NullIntoString { .. } => Fault::new("this cannot be empty"),
        _ => {
            let message = error.render_with_formatter(&UserMessageFormatter);
            Fault::new(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
        }
    }
}
