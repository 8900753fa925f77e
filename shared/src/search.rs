//! Search and suggestions on the wire.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::Party;
use crate::admin::SemanticState;
use crate::as_text::{as_text, words};
use crate::classification::Classification;
use crate::glossary::Term;
use crate::id::{EntryId, url_encode};

words! {
    #[derive(Default)]
    Mode, "a search mode" {
        /// By words and by meaning. Only upper-case AND, OR and NOT are operators.
        #[default]
        Hybrid = "hybrid",
        /// Operators are read in any letter case.
        Keyword = "keyword",
    }
}

words! {
    #[derive(Default)]
    Sort, "a sort order" {
        #[default]
        Relevance = "relevance",
        Name = "name",
        /// Most recently updated first.
        Newest = "newest",
        Oldest = "oldest",
    }
}

words! {
    Facet, "a facet" {
        Type = "type",
        System = "system",
        Classification = "classification",
        Owner = "owner",
        Labels = "labels",
        Terms = "terms",
        Domain = "domain",
        Layer = "layer",
    }
}

/// One ticked facet value, written `facet:value`. Values of one facet are alternatives.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Filter {
    pub facet: Facet,
    /// A [`FacetValue::value`].
    pub value: String,
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (facet, value) = text
            .split_once(':')
            .ok_or_else(|| format!("`{text}` is not a filter; write one like `type:table`"))?;
        Ok(Self { facet: facet.parse()?, value: value.to_owned() })
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.facet, self.value)
    }
}

as_text!(Filter, "`facet:value`, such as `type:table` or `labels:layer=gold`");

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct SearchRequest {
    /// Words, quoted text and predicates. Empty lists everything.
    pub q: String,
    /// May be repeated. A facet's counts ignore that facet's own filters.
    pub filter: Vec<Filter>,
    pub sort: Sort,
    pub mode: Mode,
    /// 20 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

impl SearchRequest {
    /// The request as a URL query string, without what is at its default.
    pub fn to_query_string(&self) -> String {
        let mut pairs = vec![("q", self.q.clone())];
        pairs.extend(self.filter.iter().map(|filter| ("filter", filter.to_string())));
        pairs.extend((self.sort != Sort::default()).then(|| ("sort", self.sort.to_string())));
        pairs.extend((self.mode != Mode::default()).then(|| ("mode", self.mode.to_string())));
        pairs.extend(self.limit.map(|limit| ("limit", limit.to_string())));
        pairs.extend(self.cursor.clone().map(|cursor| ("cursor", cursor)));
        let pairs = pairs.iter().map(|(key, value)| format!("{key}={}", url_encode(value)));
        pairs.collect::<Vec<_>>().join("&")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SearchPage {
    /// Exact.
    pub total: usize,
    pub hits: Vec<Hit>,
    /// The commonest values of each facet, and every ticked one.
    pub facets: BTreeMap<Facet, Vec<FacetValue>>,
    pub next: Option<String>,
    /// Lower-case words to highlight in the hits.
    pub highlight: Vec<String>,
    /// Words that matched nothing as typed and were read as another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<Correction>,
    /// On the first page: the terms that the query is the name, a synonym or an abbreviation of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<Term>,
    /// Whether meaning took part. Absent with `mode=keyword`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub semantic: Option<SemanticState>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Correction {
    pub typed: String,
    pub read_as: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Hit {
    pub id: EntryId,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub score: f64,
    /// The start of the description.
    pub description: String,
    pub classification: Classification,
    /// Nearest first.
    pub owners: Vec<Party>,
    /// How many columns it has, nested ones included.
    pub columns: usize,
    /// Where the query matched, strongest first.
    pub matched: Vec<Match>,
    /// Given when the sort is by time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub updated: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Match {
    #[serde(rename = "in")]
    pub place: Place,
    /// The column's dotted path, the term's name, the aspect type, or the related word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

words! {
    /// A part of an entry that text can match, strongest first.
    Place, "a place" {
        Name = "name",
        Synonym = "synonym",
        Term = "term",
        Column = "column",
        Description = "description",
        Path = "path",
        Label = "label",
        Aspect = "aspect",
        ColumnDescription = "column_description",
        Type = "type",
        Owner = "owner",
        /// A word that is close in meaning to one of the query's.
        Related = "related",
        /// The entry as a whole is close in meaning to the query.
        Meaning = "meaning",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FacetValue {
    /// An owner is a principal, a label is `key=value`, a term is its id.
    pub value: String,
    pub count: usize,
    /// What to show in place of an owner's or term's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct SuggestRequest {
    /// What has been typed so far; its last word may be unfinished.
    pub q: String,
    /// 10 unless given; at most 1,000.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Suggestions {
    pub hits: Vec<Hit>,
    pub highlight: Vec<String>,
}
