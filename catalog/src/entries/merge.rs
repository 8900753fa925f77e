//! How layers become one entry: people over sources, and sources in order of name, the
//! secondary ones last.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::{Column, Layer, Layers, Notes};

/// The source of a table that is known only because a lineage record named it. It ranks last.
pub(crate) const PLACEHOLDER_SOURCE: &str = "lineage";

/// The weakest sources, the weaker first.
const UNCRAWLED: [&str; 2] = [PLACEHOLDER_SOURCE, crate::lineage::OPENLINEAGE];

fn cover<T: Clone>(below: &mut Option<T>, above: &Option<T>) {
    if above.is_some() {
        below.clone_from(above);
    }
}

impl Notes {
    fn cover_with(&mut self, above: &Self) {
        cover(&mut self.classification, &above.classification);
        self.labels.extend(above.labels.clone());
        self.terms.extend(&above.terms);
        self.terms.retain(|term| !above.removed_terms.contains(term));
        self.removed_terms.extend(&above.removed_terms);
        self.aspects.extend(above.aspects.clone());
    }
}

/// Puts the columns of `above` over those of the same name. One that `below` lacks is added if
/// `adds` says so.
fn cover_columns(below: &mut Vec<Column>, above: &[Column], adds: fn(&Column) -> bool) {
    if above.is_empty() {
        return;
    }
    let mut unmatched: HashMap<&str, &Column> =
        above.iter().map(|c| (c.name.as_str(), c)).collect();
    for column in below.iter_mut() {
        if let Some(top) = unmatched.remove(column.name.as_str()) {
            cover(&mut column.kind, &top.kind);
            cover(&mut column.mode, &top.mode);
            cover(&mut column.description, &top.description);
            cover(&mut column.policy_tag, &top.policy_tag);
            column.notes.cover_with(&top.notes);
            cover_columns(&mut column.fields, &top.fields, adds);
        }
    }
    below.extend(
        above.iter().filter(|c| unmatched.contains_key(c.name.as_str()) && adds(c)).cloned(),
    );
}

impl Layer {
    /// A secondary source that gives no types names only the columns that someone has described.
    fn lists_all_columns(&self) -> bool {
        !self.columns.is_empty()
            && (!self.secondary || self.columns.iter().all(|it| it.kind.is_some()))
    }

    fn cover_with(&mut self, above: &Self, adds_column: fn(&Column) -> bool) {
        cover(&mut self.kind, &above.kind);
        cover(&mut self.name, &above.name);
        cover(&mut self.synonyms, &above.synonyms);
        cover(&mut self.abbreviations, &above.abbreviations);
        cover(&mut self.status, &above.status);
        cover(&mut self.replaced_by, &above.replaced_by);
        above
            .related
            .iter()
            .for_each(|related| self.related.get_or_insert_default().extend(related));
        cover(&mut self.location, &above.location);
        cover(&mut self.description, &above.description);
        self.notes.cover_with(&above.notes);
        cover_columns(&mut self.columns, &above.columns, adds_column);
    }
}

fn stacked<'a>(mut weakest_first: impl Iterator<Item = &'a Layer>) -> Option<Cow<'a, Layer>> {
    let mut merged = Cow::Borrowed(weakest_first.next()?);
    weakest_first.for_each(|layer| merged.to_mut().cover_with(layer, |_| true));
    Some(merged)
}

/// What is said of the columns that really exist, in their order and with their letter case.
fn aligned(described: &[Column], real: &[Column]) -> Vec<Column> {
    let exact: HashMap<&str, &Column> = described.iter().map(|c| (c.name.as_str(), c)).collect();
    let loose: HashMap<String, &Column> =
        described.iter().map(|c| (c.name.to_lowercase(), c)).collect();
    let align = |real: &Column| {
        let found = exact.get(real.name.as_str()).or_else(|| loose.get(&real.name.to_lowercase()));
        let found = found.map_or_else(Column::default, |&found| found.clone());
        Column { name: real.name.clone(), fields: aligned(&found.fields, &real.fields), ..found }
    };
    real.iter().map(align).collect()
}

impl Layers {
    /// What the sources say together.
    pub fn reported(&self) -> Cow<'_, Layer> {
        let is_crawled = |name: &str| !UNCRAWLED.contains(&name);
        let named = self.sources.iter().rev().filter(|(name, _)| is_crawled(name));
        let ranked =
            |secondary| named.clone().map(|it| it.1).filter(move |it| it.secondary == secondary);
        let uncrawled = stacked(UNCRAWLED.into_iter().filter_map(|name| self.sources.get(name)));
        let tiers =
            [uncrawled, stacked(ranked(true)), stacked(ranked(false))].into_iter().flatten();
        let cover = |below: Cow<'_, Layer>, above: Cow<'_, Layer>| {
            let mut merged = below.into_owned();
            if above.lists_all_columns() {
                merged.columns = aligned(&merged.columns, &above.columns);
            }
            merged.cover_with(&above, |_| true);
            merged.secondary = above.secondary;
            Cow::Owned(merged)
        };
        tiers.reduce(cover).unwrap_or_default()
    }

    /// The sources that say that it exists. A layer that only keeps protections does not.
    pub fn reporters(&self) -> impl Iterator<Item = &String> {
        let holds = |layer: &Layer| !layer.secondary || layer.kind.is_some();
        let named = self.sources.iter().filter(|(name, _)| *name != PLACEHOLDER_SOURCE);
        named.filter(move |(_, layer)| holds(layer)).map(|(name, _)| name)
    }

    /// Whether it is more than an ancestor or an end of lineage.
    pub fn is_spoken_of(&self) -> bool {
        self.reporters().next().is_some() || self.people != Layer::default()
    }

    /// Where sources list the columns, a person adds one by giving its type. Their notes on a
    /// column that no source reports wait, unseen, for it to come back.
    pub fn merged(&self) -> Cow<'_, Layer> {
        if self.sources.is_empty() {
            return Cow::Borrowed(&self.people);
        }
        let mut merged = self.reported();
        if self.people != Layer::default() {
            let adds: fn(&Column) -> bool =
                if merged.columns.is_empty() { |_| true } else { |column| column.kind.is_some() };
            merged.to_mut().cover_with(&self.people, adds);
        }
        merged
    }

    /// Like [`Self::merged`], but takes the one layer that most entries have instead of copying it.
    pub(super) fn take_merged(&mut self) -> Layer {
        match self.sources.len() {
            0 => std::mem::take(&mut self.people),
            1 if self.people == Layer::default() => {
                self.sources.values_mut().map(std::mem::take).next().unwrap_or_default()
            }
            _ => self.merged().into_owned(),
        }
    }
}

impl Column {
    /// Whether it holds more than a name.
    pub(crate) fn says_anything(&self) -> bool {
        [&self.kind, &self.mode, &self.description, &self.policy_tag]
            .iter()
            .any(|text| text.is_some())
            || !self.notes.is_empty()
            || self.fields.iter().any(Self::says_anything)
    }
}

/// Calls `each` for every column of `first` with its dotted path and its namesake in `second`. It
/// goes into a column's fields only if `each` returns true.
pub(crate) fn pair_columns<'a, E>(
    prefix: &str,
    first: &'a [Column],
    second: &'a [Column],
    each: &mut impl FnMut(&dyn Fn() -> String, &'a Column, Option<&'a Column>) -> Result<bool, E>,
) -> Result<(), E> {
    let by_name: HashMap<&str, &Column> = second.iter().map(|c| (c.name.as_str(), c)).collect();
    for column in first {
        let other = by_name.get(column.name.as_str()).copied();
        let path = || format!("{prefix}{}", column.name);
        if each(&path, column, other)? && !column.fields.is_empty() {
            let fields = other.map_or(&[][..], |other| &other.fields);
            pair_columns(&format!("{}.", path()), &column.fields, fields, each)?;
        }
    }
    Ok(())
}
