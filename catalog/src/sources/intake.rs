//! Taking in what a crawl found. An entry that cannot be stored is a problem, and the rest go on.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::crawled::{CrawlProblem, Crawled};
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::record::{ColumnRecord, EntryRecord, PolicyTagRecord};
use cairn_shared::source::{CrawlLine, Effect};
use hashbrown::HashSet;

use super::crawl::StoredCrawl;
use super::is_container;
use super::lines::Line;
use super::news::{schema_change, summary};
use super::protections::speak_safely;
use super::registry::StoredSource;
use super::statement::{Extras, Loose, Reported};
use crate::change::{Change, check_name};
use crate::entries::Layer;
use crate::error::{Error, ErrorKind, Result};
use crate::store::params;
use crate::tree::Key;

/// What a batch did, for its crawl to record.
#[derive(Default)]
pub(super) struct Taken {
    lines: Vec<Line>,
    found: Vec<Key>,
    spared: Vec<Key>,
    wanted: Vec<EntryId>,
    told: BTreeMap<String, u32>,
}

const JOINS: &str = "joins what the catalog had";

struct Ready {
    key: Key,
    found: Crawled,
    layer: Layer,
}

struct Intake<'a> {
    source: &'a StoredSource,
    crawl: &'a StoredCrawl,
    taken: Taken,
    /// Entries that the source is known to report.
    reported: HashSet<Key>,
    loose: Loose,
}

impl Intake<'_> {
    fn may_write(&self, id: &EntryId) -> bool {
        self.source.lets_write(self.crawl, id)
    }

    fn want(&mut self, entry: &EntryRecord) {
        let is_container = entry.kind.value().is_some_and(|kind| is_container(kind));
        let area = entry.id.parent().filter(|_| !is_container).unwrap_or_else(|| entry.id.clone());
        let wanted = &mut self.taken.wanted;
        if wanted.len() < limits::SOURCE_AREAS && !wanted.iter().any(|it| area.is_within(it)) {
            wanted.push(area);
        }
    }
}

fn policy_tags<'a>(columns: &'a [ColumnRecord], tags: &mut BTreeSet<&'a String>) {
    for column in columns {
        tags.extend(column.policy_tag.value().filter(|tag| !tag.is_empty()));
        policy_tags(&column.fields, tags);
    }
}

impl Change<'_> {
    /// Defines the tags and aspect types that an entry uses and the catalog lacks.
    fn define_missing(&mut self, found: &mut Crawled) -> Result<()> {
        let mut tags = BTreeSet::new();
        policy_tags(&found.entry.columns, &mut tags);
        for id in tags {
            if !self.state.policy_tags.contains_key(id) {
                self.apply_policy_tag(PolicyTagRecord { id: id.clone(), masking: None })?;
            }
        }
        for definition in found.aspect_types.drain(..) {
            if !self.state.aspect_types.contains_key(&definition.id) {
                self.apply_aspect_type(definition)?;
            }
        }
        Ok(())
    }

    /// An end that is missing is made, or left out where the source may not write.
    fn edge_end(&mut self, intake: &Intake<'_>, id: &EntryId) -> Result<Option<Key>> {
        match self.existing(id) {
            Ok(key) => Ok(Some(key)),
            // An entry that its own source has retired does not come back for an edge.
            Err(_) if !intake.may_write(id) || self.is_retired_by_another(intake, id)? => Ok(None),
            Err(_) => self.make_placeholder(id).map(Some),
        }
    }

    fn is_retired_by_another(&self, intake: &Intake<'_>, id: &EntryId) -> Result<bool> {
        let Some(key) = self.state.tree.find(id) else { return Ok(false) };
        self.was_crawled_by_another(&intake.source.name, key)
    }

    pub(crate) fn was_crawled_by_another(&self, source: &str, key: Key) -> Result<bool> {
        let statement = "SELECT 1 FROM reported WHERE entry = ? AND source != ? LIMIT 1";
        Ok(self.sql.one(statement, params![key, source], |_| Ok(()))?.is_some())
    }

    fn is_outermost(&self, intake: &mut Intake<'_>, key: Key) -> Result<bool> {
        for above in self.state.tree.upward(key).skip(1) {
            if intake.reported.contains(&above)
                || Reported::load(self.sql, &intake.source.name, above)?.extras.is_some()
            {
                intake.reported.insert(above);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Everything that can refuse an entry, before anything is written for it.
    fn checked(&mut self, source: &str, found: &mut Crawled) -> Result<Layer> {
        found.details.sql.iter_mut().for_each(|sql| {
            sql.truncate(sql.floor_char_boundary(limits::DEFINITION_BYTES));
        });
        let extras = serde_json::to_vec(&(&found.details, &found.row_policies))?.len();
        let edges = found.upstream.len() + found.downstream.len();
        if extras > limits::CRAWLED_DETAILS_BYTES || edges > limits::LINEAGE_NODES {
            return Err(Error::invalid("its details, row policies or lineage are too large"));
        }
        found.row_policies.iter().try_for_each(|policy| check_name(&policy.id))?;
        let ends = found.upstream.iter().chain(&found.downstream);
        ends.chain([&found.entry.id]).try_for_each(Self::check_system)?;
        self.define_missing(found)?;
        let blank = EntryRecord::new(found.entry.id.clone());
        let record = std::mem::replace(&mut found.entry, blank);
        self.checked_layer(source, record)
    }

    fn edges(
        &mut self,
        intake: &mut Intake<'_>,
        key: Key,
        found: &Crawled,
    ) -> Result<BTreeSet<(Key, Key)>> {
        let mut edges = BTreeSet::new();
        for (ends, is_upstream) in [(&found.upstream, true), (&found.downstream, false)] {
            for end in ends {
                // To say what feeds an entry is to write to it.
                if !is_upstream && !intake.may_write(end) {
                    intake.want(&EntryRecord::new(end.clone()));
                    continue;
                }
                let end = self.edge_end(intake, end)?.filter(|&end| end != key);
                edges.extend(end.map(|end| if is_upstream { (end, key) } else { (key, end) }));
            }
        }
        Ok(edges)
    }

    fn take_one(&mut self, intake: &mut Intake<'_>, ready: Ready) -> Result<()> {
        let (Ready { key, found, layer }, source) = (ready, intake.source.name.as_str());
        let edges = self.edges(intake, key, &found)?;
        let Crawled { entry: EntryRecord { id, .. }, details, row_policies: mut policies, .. } =
            found;
        let mut draft = self.draft(key)?;
        let (was_stored, was_entry) =
            (draft.before().is_some(), draft.before().is_some_and(|it| !it.retired));
        let mut reported =
            if was_stored { Reported::load(self.sql, source, key)? } else { Reported::default() };
        let old_layer = draft.layers.sources.get(source).cloned();
        let before = reported.clone();
        let is_hand_made = match &reported.extras {
            Some(extras) => extras.is_hand_made,
            None => draft.was_spoken_of() && was_entry && draft.layers.reporters().next().is_none(),
        };
        let gone = reported.extras.as_ref().map_or(&[][..], |extras| &extras.absent);
        let mut kept = speak_safely(&mut draft, source, layer, gone);
        if was_stored || !policies.is_empty() {
            kept.lost.extend(self.fit_policies((source, key), &mut policies)?);
        }
        let extras = Extras { details, edges, policies, is_hand_made, ..kept };

        let old = old_layer.as_ref().zip(reported.extras.as_ref()).filter(|_| was_entry);
        let (effect, text) = match old.zip(draft.layers.sources.get(source)) {
            Some((old, new)) => (Effect::Changed, summary(old, (new, &extras))),
            None if was_entry && draft.was_spoken_of() => (Effect::Added, JOINS.to_owned()),
            None => (Effect::Added, String::new()),
        };
        let has_changed = effect == Effect::Added || !text.is_empty();
        if has_changed {
            let was = draft.before().filter(|_| effect == Effect::Changed);
            if let Some(news) =
                was.and_then(|was| schema_change(&was.merged(), &draft.layers.merged()))
            {
                self.tell_of_schema(key, &news, &mut intake.taken.told)?;
            }
            self.save(draft)?;
        }
        if reported.extras.is_none() && !reported.is_top && self.is_outermost(intake, key)? {
            reported.is_top = true;
            self.fit_setup(intake.source, key, true)?;
        }
        if reported.extras.as_ref() != Some(&extras) {
            self.put_extras((source, key), &reported, Some(&extras), &mut intake.loose)?;
        }
        if let Some(cause) = self.raise_finding((source, key), reported.extras.as_ref(), &extras)? {
            intake.taken.lines.push(Line::problem(id.to_string(), cause));
        }
        intake.reported.insert(key);
        intake.taken.found.push(key);
        if has_changed {
            let before = self.before(was_entry, old_layer, before).pack()?;
            let shown = CrawlLine { effect, subject: id.to_string(), text };
            intake.taken.lines.push(Line { shown, entry: Some(key), before: Some(before) });
        }
        Ok(())
    }

    pub(super) fn take_in(
        &mut self,
        (source, crawl): (&StoredSource, &StoredCrawl),
        (found, mut problems): (Vec<Crawled>, Vec<CrawlProblem>),
    ) -> Result<Taken> {
        let (told, wanted) = (crawl.record.told.clone(), crawl.record.wanted.clone());
        let taken = Taken { told, wanted, ..Taken::default() };
        let (reported, loose, mut made, mut ready): (_, _, _, Vec<Ready>) = Default::default();
        let mut intake = Intake { source, crawl, taken, reported, loose };
        // Every entry has its key before any is stored, so that edges can point ahead.
        for mut found in found {
            if !intake.may_write(&found.entry.id) {
                intake.want(&found.entry);
                continue;
            }
            match self.checked(&source.name, &mut found) {
                Ok(layer) => ready.push(Ready {
                    key: self.reserve(&found.entry.id, &mut made)?,
                    found,
                    layer,
                }),
                Err(error) if error.kind == ErrorKind::Storage => return Err(error),
                Err(error) => problems.push(CrawlProblem {
                    place: found.entry.id.to_string(),
                    cause: format!("It cannot be stored: {error}"),
                    spares: Some(found.entry.id),
                }),
            }
        }
        ready.into_iter().try_for_each(|ready| self.take_one(&mut intake, ready))?;
        self.save_implied(&made)?;
        self.tidy(intake.loose)?;
        let mut taken = intake.taken;
        for CrawlProblem { place, cause, spares } in problems {
            taken.spared.extend(spares.and_then(|id| self.state.tree.find(&id)));
            taken.lines.push(Line::problem(place, cause));
        }
        Ok(taken)
    }

    /// Adds what a batch did to its crawl, and renews the lease.
    pub(super) fn record(&self, mut crawl: StoredCrawl, taken: Taken) -> Result<()> {
        let Taken { lines, found, spared, wanted, told } = taken;
        lines.into_iter().try_for_each(|line| crawl.add_line(self.sql, line))?;
        crawl.record.counts.unchanged += found.len() as u32;
        crawl.found.extend(found);
        crawl.spared.extend(spared);
        crawl.record.told = told;
        crawl.record.wanted = wanted;
        crawl.renew(self.now);
        crawl.save(self.sql)
    }
}
