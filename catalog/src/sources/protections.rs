//! A crawl that loses a protection keeps it, and raises a finding.

use std::collections::BTreeSet;

use cairn_shared::classification::Classification;
use cairn_shared::crawled::CrawledPolicy;
use cairn_shared::limits;
use hashbrown::HashMap;

use super::statement::{Extras, Loose, Reported, policy_id};
use crate::change::Change;
use crate::entries::{Column, Draft, Layer, Notes};
use crate::error::Result;
use crate::store::params;
use crate::tasks::{Matter, Opening};
use crate::text::head;
use crate::tree::Key;

fn classified(classification: Option<Classification>) -> Notes {
    Notes { classification, ..Notes::default() }
}

fn protected(columns: &[Column]) -> Vec<Column> {
    let bare = columns.iter().map(|column| Column {
        name: column.name.clone(),
        policy_tag: column.policy_tag.clone(),
        notes: classified(column.notes.classification),
        fields: protected(&column.fields),
        ..Column::default()
    });
    bare.filter(Column::says_anything).collect()
}

/// Adds the columns of `more` that `columns` lacks, at any depth.
fn join(columns: &mut Vec<Column>, more: &[Column]) {
    let mut more: HashMap<&str, &Column> = more.iter().map(|it| (it.name.as_str(), it)).collect();
    for column in columns.iter_mut() {
        more.remove(column.name.as_str())
            .into_iter()
            .for_each(|it| join(&mut column.fields, &it.fields));
    }
    let known = columns.len();
    columns.extend(more.into_values().cloned());
    columns.get_mut(known..).into_iter().for_each(|new| new.sort_by(|a, b| a.name.cmp(&b.name)));
}

/// What `was` protected and `is` lacks, in order of name.
fn absent(was: &[Column], is: &[Column]) -> Vec<Column> {
    let present: HashMap<String, &Column> =
        is.iter().map(|it| (it.name.to_lowercase(), it)).collect();
    let gone = was.iter().map(|old| match present.get(&old.name.to_lowercase()) {
        Some(new) => Column {
            name: old.name.clone(),
            fields: absent(&old.fields, &new.fields),
            ..Column::default()
        },
        None => old.clone(),
    });
    let mut gone = Vec::from_iter(gone.filter(Column::says_anything));
    gone.sort_by(|a, b| a.name.cmp(&b.name));
    gone
}

impl Layer {
    /// Only its protections, as a layer that keeps them without saying that the entry exists.
    pub(crate) fn protections(&self) -> Option<Self> {
        self.protections_with(&[])
    }

    pub(super) fn protections_with(&self, absent: &[Column]) -> Option<Self> {
        let (notes, mut columns) =
            (classified(self.notes.classification), protected(&self.columns));
        join(&mut columns, absent);
        let has_any = !notes.is_empty() || !columns.is_empty();
        has_any.then(|| Self { secondary: true, notes, columns, ..Self::default() })
    }
}

fn keep_level(was: &Notes, is: &Notes, own: &mut Notes) -> Option<Classification> {
    let lost = was.classification.filter(|&was| was > is.classification.unwrap_or_default());
    lost.inspect(|&level| own.classification = Some(level))
}

fn keep_in_columns(
    prefix: &str,
    [was, is]: [&[Column]; 2],
    own: &mut Vec<Column>,
    lost: &mut BTreeSet<String>,
) {
    // Warehouses ignore the case of a column's name, so a new spelling is the same column.
    let by_name: HashMap<String, &Column> =
        was.iter().map(|c| (c.name.to_lowercase(), c)).collect();
    let exact: HashMap<&str, &Column> = was.iter().map(|c| (c.name.as_str(), c)).collect();
    for new in is {
        let old = exact.get(new.name.as_str()).or_else(|| by_name.get(&new.name.to_lowercase()));
        let Some(old) = old else { continue };
        let position = own.iter().position(|column| column.name == new.name);
        let mut kept = position.map_or_else(
            || Column { name: new.name.clone(), ..Column::default() },
            |position| own.remove(position),
        );
        let path = format!("{prefix}{}", new.name);
        if let Some(level) = keep_level(&old.notes, &new.notes, &mut kept.notes) {
            lost.insert(format!("the classification {level} of the column {path}"));
        }
        if let Some(tag) = old.policy_tag.as_ref().filter(|tag| !tag.is_empty())
            && new.policy_tag.as_ref() != Some(tag)
        {
            kept.policy_tag = Some(tag.clone());
            lost.insert(format!("the policy tag {tag} of the column {path}"));
        }
        keep_in_columns(&format!("{path}."), [&old.fields, &new.fields], &mut kept.fields, lost);
        if position.is_some() || kept.says_anything() {
            own.insert(position.unwrap_or(own.len()), kept);
        }
    }
}

/// Sets a source's layer, with whatever the entry would otherwise no longer be protected by. It
/// gives extras that say what it has kept, and which protected columns are gone.
pub(super) fn speak_safely(
    draft: &mut Draft,
    source: &str,
    layer: Layer,
    gone: &[Column],
) -> Extras {
    let mut extras = Extras::default();
    let was = draft.layers.merged().protections_with(gone).map(|was| (was, layer.clone()));
    // People's protections wait in their own layer, where they can still change them.
    let reported = was.as_ref().and_then(|_| draft.layers.reported().protections_with(gone));
    draft.speak(source, Some(layer));
    if let Some((was, mut own)) = was {
        let is = draft.layers.merged();
        let level = keep_level(&was.notes, &is.notes, &mut own.notes);
        extras.lost.extend(level.map(|level| format!("its classification {level}")));
        keep_in_columns("", [&was.columns, &is.columns], &mut own.columns, &mut extras.lost);
        extras.absent = absent(&reported.unwrap_or_default().columns, &is.columns);
        draft.speak(source, Some(own));
    }
    extras
}

impl Change<'_> {
    /// Fits a source's row policies to the catalog, and names those that it no longer reports.
    pub(super) fn fit_policies(
        &self,
        (source, key): (&str, Key),
        policies: &mut [CrawledPolicy],
    ) -> Result<Vec<String>> {
        let statement = "SELECT id FROM row_policies WHERE entry = ?";
        let stored = self.sql.all(statement, params![key], |row| row.string())?;
        let prefix = policy_id(source, "");
        // Policies add up, so a source's would open rows that an owner's keeps closed.
        let has_others = stored.iter().any(|id| !id.starts_with(&prefix));
        for policy in policies.iter_mut() {
            policy.principals.retain(|who| !has_others && self.state.people.knows(who));
        }
        let own = stored.iter().filter_map(|id| id.strip_prefix(&prefix));
        let lost = own.filter(|id| policies.iter().all(|policy| policy.id != *id));
        Ok(lost.map(|id| format!("the row policy {id}")).collect())
    }

    /// Fits every source's row policies on a table again, after a person has added one.
    pub(crate) fn refit_policies(&self, key: Key) -> Result<()> {
        let sources = "SELECT source FROM reported WHERE entry = ? AND extras IS NOT NULL";
        for source in self.sql.all(sources, params![key], |row| row.string())? {
            let reported = Reported::load(self.sql, &source, key)?;
            let mut extras = reported.extras.clone().unwrap_or_default();
            self.fit_policies((&source, key), &mut extras.policies)?;
            self.put_extras((&source, key), &reported, Some(&extras), &mut Loose::new())?;
        }
        Ok(())
    }

    /// Raises one for what is newly lost, if anything is, and gives its words.
    pub(super) fn raise_finding(
        &mut self,
        (source, entry): (&str, Key),
        before: Option<&Extras>,
        after: &Extras,
    ) -> Result<Option<String>> {
        let is_new = |lost: &&String| before.is_none_or(|before| !before.lost.contains(*lost));
        let lost = Vec::from_iter(after.lost.iter().filter(is_new).map(String::as_str));
        if lost.is_empty() {
            return Ok(None);
        }
        let text = format!(
            "Cairn has kept what the source {source} no longer reports: {}. Put it back in the \
             source or, if it was meant to go, remove it here.",
            head(&lost.join("; "), limits::NOTE_BYTES / 2)
        );
        let matter =
            Matter::Finding { title: "A source dropped a protection".to_owned(), upstream: None };
        self.open_task(Opening { entry, matter, text: &text, standing: None })?;
        Ok(Some(text))
    }
}
