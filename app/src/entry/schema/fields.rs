//! A nested schema as one flat list, and which of its rows a filter and folding leave.

use std::collections::BTreeSet;

use cairn_shared::entry::{Column, LinkedTerm};

use super::marks::marks;

pub struct Field {
    /// Without its nested fields, which follow it in the list.
    pub column: Column,
    /// Dotted, as search names it.
    pub path: String,
    pub depth: usize,
    pub parent: Option<usize>,
    /// How many fields stand below it, at any depth.
    pub descendants: usize,
    /// All that a filter looks at, in lower case.
    text: String,
}

pub struct Fields(Vec<Field>);

#[derive(Default, PartialEq)]
pub struct Shown {
    /// Positions in the list, ascending.
    pub rows: Vec<usize>,
    pub matches: usize,
}

impl Fields {
    pub fn new(columns: Vec<Column>, terms: &[LinkedTerm]) -> Self {
        let mut fields = Self(Vec::new());
        fields.append(columns, None, terms);
        fields
    }

    fn append(&mut self, columns: Vec<Column>, parent: Option<usize>, terms: &[LinkedTerm]) {
        for mut column in columns {
            let (path, depth) = match parent.and_then(|parent| self.get(parent)) {
                Some(above) => (format!("{}.{}", above.path, column.name), above.depth + 1),
                None => (column.name.clone(), 0),
            };
            let marks = Vec::from_iter(marks(&column));
            let mut text = vec![path.as_str(), &column.kind, &column.description];
            text.extend(column.classification.map(|level| level.as_str()));
            text.extend(marks.iter().map(|mark| mark.in_full.as_str()));
            text.extend(column.policy_tag.as_deref());
            text.extend(
                terms
                    .iter()
                    .filter(|term| column.terms.contains(&term.id))
                    .map(|term| term.name.as_str()),
            );
            let text = text.join("\n").to_lowercase();
            let nested = std::mem::take(&mut column.fields);
            let at = self.count();
            self.0.push(Field { column, path, depth, parent, descendants: 0, text });
            self.append(nested, Some(at), terms);
            let descendants = self.count() - at - 1;
            if let Some(field) = self.0.get_mut(at) {
                field.descendants = descendants;
            }
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, at: usize) -> Option<&Field> {
        self.0.get(at)
    }

    /// The names on the way down to a field.
    pub fn names(&self, at: usize) -> Vec<String> {
        let upward = std::iter::successors(self.get(at), |field| self.get(field.parent?));
        let mut names: Vec<_> = upward.map(|field| field.column.name.clone()).collect();
        names.reverse();
        names
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.0.iter().position(|field| field.path == path)
    }

    pub fn longest(&self, length: impl Fn(&Field) -> usize) -> usize {
        self.0.iter().map(length).max().unwrap_or(0)
    }

    /// The fields that have fields of their own.
    pub fn records(&self) -> BTreeSet<usize> {
        self.0
            .iter()
            .enumerate()
            .filter(|(_, field)| field.descendants > 0)
            .map(|(at, _)| at)
            .collect()
    }

    /// The fields that hold every word, with their ancestors, less what lies inside a folded one.
    pub fn shown(&self, words: &[String], folded: &BTreeSet<usize>) -> Shown {
        let is_match = |field: &Field| words.iter().all(|word| field.text.contains(word));
        let matching: Vec<usize> = self
            .0
            .iter()
            .enumerate()
            .filter(|(_, field)| is_match(field))
            .map(|(at, _)| at)
            .collect();
        let mut rows = Vec::new();
        let mut at = 0;
        while let Some(field) = self.get(at) {
            let last = at + field.descendants;
            let next_match = matching.get(matching.partition_point(|found| *found < at));
            let is_kept = next_match.is_some_and(|found| *found <= last);
            rows.extend(is_kept.then_some(at));
            at = if is_kept && !folded.contains(&at) { at + 1 } else { last + 1 };
        }
        Shown { rows, matches: matching.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(name: &str, fields: Vec<Column>) -> Column {
        Column { name: name.to_owned(), fields, ..Column::default() }
    }

    fn paths(words: &[&str], folded: &[usize]) -> Vec<String> {
        let address = column("address", vec![column("City", vec![])]);
        let buyer = column("buyer", vec![column("email", vec![]), address]);
        let fields = Fields::new(vec![buyer, column("total", vec![])], &[]);
        let words: Vec<_> = words.iter().map(|word| word.to_string()).collect();
        let shown = fields.shown(&words, &folded.iter().copied().collect());
        shown.rows.iter().map(|&at| fields.get(at).unwrap().path.clone()).collect()
    }

    #[test]
    fn a_match_keeps_its_ancestors_and_drops_its_siblings() {
        assert_eq!(paths(&["city"], &[]), ["buyer", "buyer.address", "buyer.address.City"]);
        assert_eq!(paths(&["buyer.email"], &[]), ["buyer", "buyer.email"]);
        assert!(paths(&["email", "city"], &[]).is_empty());
    }

    #[test]
    fn folding_hides_everything_below() {
        assert_eq!(paths(&[], &[0]), ["buyer", "total"]);
        assert_eq!(paths(&[], &[2]), ["buyer", "buyer.email", "buyer.address", "total"]);
    }
}
