//! What the crawled sources say of an entry beyond its fields, as far as the caller may see it.

use cairn_shared::Time;
use cairn_shared::access::Role;
use cairn_shared::crawled::Details;
use cairn_shared::id::EntryId;
use cairn_shared::source::{Origin, Origins};
use hashbrown::HashMap;

use super::crawl::{StoredCrawl, crawls_where};
use super::registry::StoredSource;
use super::statement::{Extras, Reported};
use crate::access::Target;
use crate::caller::Caller;
use crate::error::Result;
use crate::lineage::OPENLINEAGE;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

impl View<'_> {
    fn details(&self, key: Key) -> Result<Vec<(String, Details)>> {
        self.sql.all(
            "SELECT source, extras FROM reported WHERE entry = ? AND extras IS NOT NULL ORDER BY 1",
            params![key],
            |row| Ok((row.string()?, row.json::<Extras>()?.details)),
        )
    }

    pub(crate) fn crawled_sql(&self, source: &str, key: Key) -> Result<Vec<String>> {
        let extras = Reported::load(self.sql, source, key)?.extras.unwrap_or_default();
        Ok(extras.details.all_sql().cloned().collect())
    }

    pub(crate) fn confirmed(&self, source: &str, key: Key) -> Result<Option<Time>> {
        let statement =
            crawls_where!("source = ? AND id < ? AND NOT preview ORDER BY id DESC LIMIT ?");
        let (mut before, mut count) = (u32::MAX, 2_u32);
        loop {
            let crawls = StoredCrawl::all(self.sql, statement, params![source, before, count])?;
            if let Some(crawl) = crawls.iter().find(|crawl| crawl.found.contains(key)) {
                return Ok(Some(crawl.record.started));
            }
            let Some(oldest) = crawls.last() else { return Ok(None) };
            (before, count) = (oldest.id, 50);
        }
    }

    fn origins(&self, id: &EntryId) -> Result<Origins> {
        let key = self.find(id)?;
        let may = |role| self.may(role, &Target::Entry(key));
        let (is_steward, has_row_policy) =
            (may(Role::Steward), !self.row_policies(key)?.is_empty());
        let as_seen = |mut origin: Origin| {
            let details = &mut origin.details;
            if !self.may_see_sql(key) {
                (details.sql, details.statements) = Default::default();
            }
            let figures = &mut details.figures;
            if !is_steward {
                figures.usage.iter_mut().for_each(|usage| usage.users.clear());
            }
            // These would count rows that the caller may not read.
            if !is_steward && has_row_policy {
                (figures.rows, figures.bytes) = (None, None);
                figures.tests.iter_mut().for_each(|test| test.failures = None);
            }
            origin
        };
        let mut origins = Vec::new();
        for (source, details) in self.details(key)? {
            let kind = StoredSource::load(self.sql, &source)?.kind;
            origins.push(Origin {
                confirmed: self.confirmed(&source, key)?,
                source,
                kind,
                details,
            });
        }
        origins.extend(self.quality_from_events(key)?.map(|(at, details)| {
            let (source, kind) = (OPENLINEAGE.to_owned(), "OpenLineage".to_owned());
            Origin { source, kind, confirmed: Some(at), details }
        }));
        Ok(Origins { origins: origins.into_iter().map(as_seen).collect() })
    }

    /// When each user last queried any of some tables, by their sources' job history.
    pub(crate) fn last_uses(&self, tables: &[Key]) -> Result<HashMap<String, Time>> {
        let mut uses: HashMap<String, Time> = HashMap::new();
        for &table in tables {
            let usages = self.details(table)?.into_iter().filter_map(|(_, it)| it.figures.usage);
            for used in usages.flat_map(|usage| usage.users) {
                let last = uses.entry(used.user.to_lowercase()).or_insert(used.last);
                *last = used.last.max(*last);
            }
        }
        Ok(uses)
    }
}

impl Caller {
    pub fn origins(&self, id: &EntryId) -> Result<Origins> {
        self.read(|view| view.origins(id))
    }
}
