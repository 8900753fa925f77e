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
use super::protections::keep_protections;
use super::registry::StoredSource;
use super::statement::{Before, Extras, Loose, Reported};
use crate::change::{Change, check_name};
use crate::entries::{Draft, Layer};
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

struct Intake<'a> {
    source: &'a StoredSource,
    /// Whether it is a runner that writes only where an admin has approved.
    is_confined: bool,
    taken: Taken,
    /// Entries that the source is known to report.
    reported: HashSet<Key>,
    made: Vec<Key>,
    loose: Loose,
}

impl Intake<'_> {
    fn may_write(&self, id: &EntryId) -> bool {
        !self.is_confined || self.source.areas.iter().any(|area| id.is_within(area))
    }

    fn want(&mut self, entry: &EntryRecord) {
        let is_container = entry.kind.value().is_some_and(|kind| is_container(kind));
        let area = entry.id.parent().filter(|_| !is_container).unwrap_or_else(|| entry.id.clone());
        if !self.taken.wanted.iter().any(|wanted| area.is_within(wanted)) {
            self.taken.wanted.push(area);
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
        let statement = "SELECT 1 FROM reported WHERE entry = ? AND source != ? LIMIT 1";
        Ok(self.sql.one(statement, params![key, &intake.source.name], |_| Ok(()))?.is_some())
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

    /// Puts the layer into the draft, with the protections that it would lose.
    fn speak_safely(draft: &mut Draft, source: &str, layer: Layer) -> BTreeSet<String> {
        let was = draft.layers.merged().protections();
        let Some(was) = was else {
            draft.speak(source, Some(layer));
            return BTreeSet::new();
        };
        let mut own = layer.clone();
        draft.speak(source, Some(layer));
        let lost = keep_protections(&was, &draft.layers.merged(), &mut own);
        draft.speak(source, Some(own));
        lost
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

    fn take_one(&mut self, intake: &mut Intake<'_>, found: Crawled, layer: Layer) -> Result<()> {
        let Crawled { entry: EntryRecord { id, .. }, upstream, downstream, details, .. } = found;
        let (source, mut policies) = (intake.source.name.as_str(), found.row_policies);
        let known = self.state.tree.find(&id);
        let was_entry = known.is_some_and(|key| self.state.tree.node(key).is_entry());
        let key = self.reserve(&id, &mut intake.made)?;
        let mut draft = self.draft(key)?;
        let mut reported = match known {
            Some(_) => Reported::load(self.sql, source, key)?,
            None => Reported { is_top: false, extras: None },
        };
        let old_layer = draft.layers.sources.get(source).cloned();
        let mut lost = Self::speak_safely(&mut draft, source, layer);
        if known.is_some() || !policies.is_empty() {
            lost.extend(self.fit_policies((source, key), &mut policies)?);
        }
        let mut edges = BTreeSet::new();
        for (ends, is_upstream) in [(upstream, true), (downstream, false)] {
            for end in ends.iter().filter(|end| **end != id) {
                let end = self.edge_end(intake, end)?;
                edges.extend(end.map(|end| if is_upstream { (end, key) } else { (key, end) }));
            }
        }
        let extras = Extras { details, edges, policies, lost };
        intake.taken.found.push(key);

        let new_layer = draft.layers.sources.get(source);
        let old = old_layer.as_ref().zip(reported.extras.as_ref()).filter(|_| was_entry);
        let line = match old.zip(new_layer) {
            Some((old, new)) => {
                Some((Effect::Changed, summary(old, (new, &extras)))).filter(|it| !it.1.is_empty())
            }
            None if was_entry && draft.was_spoken_of() => {
                Some((Effect::Added, "joins what the catalog had".to_owned()))
            }
            None => Some((Effect::Added, String::new())),
        };
        let news =
            draft.before().filter(|_| line.as_ref().is_some_and(|it| it.0 == Effect::Changed));
        let news = news.and_then(|was| schema_change(&was.merged(), &draft.layers.merged()));
        if line.is_some() {
            self.save(draft)?;
        }
        if reported.extras.is_none() && !reported.is_top && self.is_outermost(intake, key)? {
            reported.is_top = true;
            self.grant_setup(intake.source, key)?;
        }
        intake.reported.insert(key);
        if reported.extras.as_ref() != Some(&extras) {
            self.put_extras((source, key), &reported, Some(&extras), &mut intake.loose)?;
        }
        let is_known = |lost: &&String| reported.extras.iter().any(|it| it.lost.contains(*lost));
        let newly_lost =
            Vec::from_iter(extras.lost.iter().filter(|it| !is_known(it)).map(|it| &**it));
        if !newly_lost.is_empty() {
            self.raise_finding(source, key, &newly_lost)?;
            let cause =
                format!("The source no longer reports {}; Cairn keeps it", newly_lost.join(", "));
            intake.taken.lines.push(Line::problem(id.to_string(), cause));
        }
        if let Some(news) = news {
            self.tell_of_schema(key, &news, &mut intake.taken.told)?;
        }
        if let Some((effect, text)) = line {
            let before = Before { was_entry, layer: old_layer, extras: reported.extras }.pack()?;
            let shown = CrawlLine { effect, subject: id.to_string(), text };
            intake.taken.lines.push(Line { shown, entry: Some(key), before: Some(before) });
        }
        Ok(())
    }

    pub(super) fn take_in(
        &mut self,
        (source, crawl): (&StoredSource, &StoredCrawl),
        is_confined: bool,
        (found, mut problems): (Vec<Crawled>, Vec<CrawlProblem>),
    ) -> Result<Taken> {
        let taken = Taken { told: crawl.record.told.clone(), ..Taken::default() };
        let (reported, made, loose) = Default::default();
        let mut intake = Intake { source, is_confined, taken, reported, made, loose };
        for mut found in found {
            if !intake.may_write(&found.entry.id) {
                intake.want(&found.entry);
                intake.taken.spared.extend(self.state.tree.find(&found.entry.id));
                continue;
            }
            match self.checked(&source.name, &mut found) {
                Ok(layer) => self.take_one(&mut intake, found, layer)?,
                Err(error) if error.kind == ErrorKind::Storage => return Err(error),
                Err(error) => problems.push(CrawlProblem {
                    place: found.entry.id.to_string(),
                    cause: format!("It cannot be stored: {error}"),
                    spares: Some(found.entry.id),
                }),
            }
        }
        self.save_implied(&intake.made)?;
        self.tidy(intake.loose)?;
        let mut taken = intake.taken;
        for CrawlProblem { place, cause, spares } in problems {
            taken.spared.extend(spares.and_then(|id| self.state.tree.find(&id)));
            taken.lines.push(Line::problem(place, cause));
        }
        Ok(taken)
    }

    /// Adds what a batch did to its crawl, and renews the lease.
    pub(super) fn record(
        &self,
        mut source: StoredSource,
        mut crawl: StoredCrawl,
        taken: Taken,
    ) -> Result<()> {
        let Taken { lines, found, spared, wanted, told } = taken;
        lines.into_iter().try_for_each(|line| crawl.add_line(self.sql, line))?;
        crawl.record.counts.unchanged += found.len() as u32;
        crawl.found.extend(found);
        crawl.spared.extend(spared);
        crawl.record.told = told;
        for area in wanted {
            let is_known = source.wanted.iter().any(|known| area.is_within(known));
            if !is_known && source.wanted.len() < limits::SOURCE_AREAS {
                source.wanted.push(area);
                source.save(self.sql)?;
            }
        }
        crawl.renew(self.now);
        crawl.save(self.sql)
    }
}
