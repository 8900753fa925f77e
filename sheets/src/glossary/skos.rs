//! SKOS in Turtle. Concepts become terms; if there are several schemes, they become categories.

use std::collections::{BTreeMap, HashMap};

use cairn_shared::glossary::TermStatus;
use cairn_shared::sheets::FILE_ROWS;
use oxrdf::{Term, Triple};
use oxttl::{TurtleParser, TurtleSyntaxError};

use super::{Concept, Kind, too_many_concepts};
use crate::counted;
use crate::fault::{Fault, Notes, Result};
use crate::file::Room;

const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";
const DUBLIN_CORE: [&str; 2] = ["http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/"];
const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";
const RDF_TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
/// Relative addresses only have to agree with each other.
const BASE: &str = "urn:file:/";
/// The parser copies what it is given, so a file of one long line is given in pieces.
const PIECE_BYTES: usize = 64 * 1024;

/// What a statement says of its subject.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Says {
    Name,
    Title,
    Synonym,
    Notation,
    Definition,
    Remark,
    Broader,
    Scheme,
    Related,
    ReplacedBy,
    Deprecated,
}

struct Statement {
    says: Says,
    value: String,
    is_foreign: bool,
}

#[derive(Default)]
struct Subject {
    line: usize,
    kind: Option<Kind>,
    statements: Vec<Statement>,
}

#[derive(Default)]
struct Graph {
    subjects: HashMap<String, Subject>,
    /// How often each predicate without a meaning here was used.
    unread: BTreeMap<String, usize>,
    room: Room,
}

pub(super) fn starts(first_line: &str) -> bool {
    let line = first_line.get(..first_line.floor_char_boundary(200)).unwrap_or_default();
    let line = line.to_ascii_lowercase();
    ["@prefix", "@base", "<http", "<urn:"].iter().any(|start| line.starts_with(start))
        || (["prefix ", "base "].iter().any(|start| line.starts_with(start)) && line.contains('<'))
}

fn fault(error: &TurtleSyntaxError) -> Fault {
    let start = error.location().start;
    let reason = format!("this is not Turtle at column {}: {}", start.column + 1, error.message());
    Fault::new(reason).on_line(start.line as usize + 1)
}

pub(super) fn read(text: &str, notes: &mut Notes) -> Result<Vec<Concept>> {
    let mut parser = TurtleParser::new().with_base_iri(BASE).map_err(Fault::new)?.low_level();
    let mut graph = Graph::default();
    // The parser tells where an error is, but not where a triple is.
    let lines = (1..).zip(text.split_inclusive('\n'));
    let pieces =
        lines.flat_map(|(n, line)| line.as_bytes().chunks(PIECE_BYTES).map(move |p| (n, p)));
    let mut pieces = pieces.peekable();
    while let Some((line, piece)) = pieces.next() {
        parser.extend_from_slice(piece);
        if pieces.peek().is_none() {
            parser.end();
        }
        while let Some(triple) = parser.parse_next() {
            graph.add(&triple.map_err(|error| fault(&error))?, line)?;
        }
    }
    graph.into_concepts(notes)
}

/// What a predicate says, and whether it says so of the object instead of the subject.
fn meaning(predicate: &str) -> Option<(Says, bool)> {
    let dublin_core = DUBLIN_CORE.iter().find_map(|start| predicate.strip_prefix(start));
    let says = match (predicate.strip_prefix(SKOS), dublin_core, predicate.strip_prefix(RDFS)) {
        (Some("narrower"), ..) => return Some((Says::Broader, true)),
        (Some("hasTopConcept"), ..) => return Some((Says::Scheme, true)),
        (Some("prefLabel"), ..) => Says::Name,
        (Some("altLabel"), ..) => Says::Synonym,
        (Some("notation"), ..) => Says::Notation,
        (Some("definition"), ..) | (_, Some("description"), _) => Says::Definition,
        (Some("scopeNote" | "note" | "example"), ..) | (.., Some("comment")) => Says::Remark,
        (Some("broader"), ..) => Says::Broader,
        (Some("topConceptOf" | "inScheme"), ..) => Says::Scheme,
        (Some("related"), ..) => Says::Related,
        (_, Some("title"), _) | (.., Some("label")) => Says::Title,
        (_, Some("isReplacedBy"), _) => Says::ReplacedBy,
        _ if predicate.ends_with("#deprecated") => Says::Deprecated,
        _ => return None,
    };
    Some((says, false))
}

impl Graph {
    fn subject(&mut self, name: &str, line: usize) -> Result<&mut Subject> {
        if !self.subjects.contains_key(name) {
            self.room.take(name.len() + 2 * size_of::<(String, Subject)>())?;
        }
        Ok(self.subjects.entry(name.to_owned()).or_insert(Subject { line, ..Subject::default() }))
    }

    fn add(&mut self, triple: &Triple, line: usize) -> Result<()> {
        let (subject, predicate) = (triple.subject.to_string(), triple.predicate.as_str());
        let (object, language) = match &triple.object {
            Term::Literal(literal) => (literal.value().trim().to_owned(), literal.language()),
            other => (other.to_string(), None),
        };
        let kind = match object.trim_matches(['<', '>']).strip_prefix(SKOS) {
            Some("Concept") => Some(Kind::Term),
            Some("ConceptScheme") => Some(Kind::Category),
            _ => None,
        };
        if predicate == RDF_TYPE && kind.is_some() {
            let subject = self.subject(&subject, line)?;
            (subject.kind, subject.line) = (kind, line);
        } else if let Some((says, is_inverse)) = meaning(predicate) {
            let (about, value) = if is_inverse { (object, subject) } else { (subject, object) };
            let is_foreign = language.is_some_and(|tag| tag.split('-').next() != Some("en"));
            let value = self.room.keep(&value)?;
            self.subject(&about, line)?.statements.push(Statement { says, value, is_foreign });
        } else if let Some(count) = self.unread.get_mut(predicate) {
            *count += 1;
        } else {
            self.unread.insert(self.room.keep(predicate)?, 1);
        }
        Ok(())
    }

    fn into_concepts(self, notes: &mut Notes) -> Result<Vec<Concept>> {
        for (predicate, count) in self.unread {
            let statements = counted(count, "statement", "statements");
            notes.add(None, format!("<{predicate}> was left out ({statements})."));
        }
        let (mut subjects, others): (Vec<_>, Vec<_>) =
            self.subjects.into_iter().partition(|(_, subject)| subject.kind.is_some());
        if !others.is_empty() {
            let things = counted(others.len(), "thing", "things");
            notes.add(None, format!("What is no skos:Concept was left out ({things})."));
        }
        if subjects.len() > FILE_ROWS {
            return Err(too_many_concepts());
        }
        subjects.sort_by(|(a_key, a), (b_key, b)| (a.line, a_key).cmp(&(b.line, b_key)));
        let (schemes, terms): (Vec<_>, Vec<_>) =
            subjects.into_iter().partition(|(_, subject)| subject.kind == Some(Kind::Category));
        let is_category = |key: &String| schemes.len() > 1 && schemes.iter().any(|(k, _)| k == key);
        let mut concepts = Vec::new();
        for (key, subject) in terms {
            let mut concept = subject.concept(key, notes);
            if concept.parents.is_empty() {
                concept.parents.extend(subject.all(Says::Scheme).into_iter().find(is_category));
            }
            concepts.push(concept);
        }
        for (key, subject) in schemes {
            let scheme = subject.concept(key, notes);
            if concepts.iter().any(|concept| concept.parents.first() == scheme.key.as_ref()) {
                concepts.push(scheme);
            } else {
                notes.add(
                    scheme.line,
                    format!("The scheme `{}` was left out; its concepts were not.", scheme.name),
                );
            }
        }
        Ok(concepts)
    }
}

impl Subject {
    /// Each value once, those in English or in no language first.
    fn all(&self, says: Says) -> Vec<String> {
        let mut found: Vec<_> = self.statements.iter().filter(|s| s.says == says).collect();
        found.sort_by_key(|statement| statement.is_foreign);
        let mut seen = std::collections::HashSet::new();
        let values = found.into_iter().map(|statement| &statement.value);
        values.filter(|value| !value.is_empty() && seen.insert(*value)).cloned().collect()
    }

    fn concept(&self, key: String, notes: &mut Notes) -> Concept {
        let mut names = self.all(Says::Name).into_iter();
        let name = names.next().or_else(|| self.all(Says::Title).into_iter().next());
        let name = name.unwrap_or_else(|| {
            notes.add(self.line, format!("{key} has no label, so it is named after its address."));
            let address = key.trim_matches(['<', '>', '/']);
            address.rsplit(['/', '#']).next().unwrap_or(address).to_owned()
        });
        let paragraphs = [self.all(Says::Definition), self.all(Says::Remark)].concat();
        let is_deprecated = self.all(Says::Deprecated).iter().any(|v| v == "true" || v == "1");
        Concept {
            line: self.line,
            name,
            kind: self.kind,
            key: Some(key),
            parents: self.all(Says::Broader),
            definition: Some(paragraphs.join("\n\n")).filter(|text| !text.is_empty()),
            synonyms: Some(self.all(Says::Synonym).into_iter().chain(names).collect()),
            abbreviations: Some(self.all(Says::Notation)),
            status: is_deprecated.then_some(Some(TermStatus::Deprecated)),
            replaced_by: self.all(Says::ReplacedBy).into_iter().next().map(Some),
            related: Some(self.all(Says::Related)),
            ..Concept::default()
        }
    }
}
