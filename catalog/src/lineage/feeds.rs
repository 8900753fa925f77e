//! How the columns of the tables upstream feed those of one table.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::lineage::ColumnPair;
use cairn_sql::{Dialect, Field, Table};

use super::steps::Way;
use super::{JobAccount, OPENLINEAGE, StatedColumn};
use crate::entries::Column;
use crate::error::Result;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

const NOTHING_SAID: &str = "Neither SQL nor columns were reported for this edge.";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub from: String,
    /// `None` if it only filters, joins, groups or sorts.
    pub to: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Feed {
    pub links: BTreeSet<Link>,
    /// Why there may be more.
    pub unresolved: Option<String>,
    /// Whether anybody has said anything of its columns.
    is_accounted_for: bool,
}

impl Feed {
    pub fn pairs<'a>(links: impl IntoIterator<Item = &'a Link>) -> Vec<ColumnPair> {
        let pair = |link: &Link| Some(ColumnPair { from: link.from.clone(), to: link.to.clone()? });
        links.into_iter().filter_map(pair).collect()
    }
}

/// The jobs that have been read, since one may write many tables.
pub(super) type Jobs = BTreeMap<Key, JobAccount>;

/// By upstream table.
#[derive(Default)]
pub(super) struct Feeds {
    pub of: BTreeMap<Key, Feed>,
    /// How much SQL and schema was read for them.
    pub bytes: usize,
}

impl Feeds {
    fn state(&mut self, input: Key, links: impl IntoIterator<Item = Link>) {
        if let Some(feed) = self.of.get_mut(&input) {
            feed.links.extend(links);
            feed.is_accounted_for = true;
        }
    }
}

fn fields(columns: &[Column]) -> Vec<Field> {
    columns.iter().map(|it| Field { name: it.name.clone(), fields: fields(&it.fields) }).collect()
}

impl View<'_> {
    fn sql_table(&self, key: Key, bytes: &mut usize) -> Result<Table> {
        let layers = self.layers(key)?;
        let merged = layers.merged();
        *bytes += merged.estimated_bytes() / 16;
        // Columns without a type are only those that someone has described, and not all.
        let is_whole = merged.columns.iter().all(|column| column.kind.is_some())
            || (!merged.secondary && layers.reporters().next().is_some());
        let name = self.state.tree.id(key)?.segments().to_vec();
        Ok(Table { name, fields: if is_whole { fields(&merged.columns) } else { Vec::new() } })
    }

    fn read_sql(
        &self,
        (sql, dialect): (&[String], Option<&str>),
        (inputs, output): (&[Key], Key),
        feeds: &mut Feeds,
    ) -> Result<()> {
        if sql.is_empty() || inputs.is_empty() {
            return Ok(());
        }
        let tables = inputs.iter().map(|&input| self.sql_table(input, &mut feeds.bytes));
        let (tables, target) =
            (tables.collect::<Result<Vec<_>>>()?, self.sql_table(output, &mut feeds.bytes)?);
        // An ephemeral dbt model is in no warehouse, and speaks the SQL of what it reads.
        let systems = [output].into_iter().chain(inputs.iter().copied());
        let mut systems = systems.filter_map(|key| self.state.tree.path(key).first().copied());
        let dialect =
            Dialect::named(dialect.or(systems.find(|it| *it != "dbt")).unwrap_or_default());
        let mut doubts: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for text in sql {
            feeds.bytes += text.len();
            let found = cairn_sql::columns(text, dialect, &target, &tables);
            for cairn_sql::Link { input, from, to } in found.links {
                inputs
                    .get(input)
                    .into_iter()
                    .for_each(|&it| feeds.state(it, [Link { from: from.clone(), to: to.clone() }]));
            }
            found
                .unresolved
                .into_iter()
                .for_each(|(input, why)| doubts.entry(input).or_default().push(why));
        }
        for (position, input) in inputs.iter().enumerate() {
            feeds.state(*input, []);
            let mut doubts = doubts.remove(&position).unwrap_or_default();
            doubts.retain(|why| why != cairn_sql::NEVER_READ || sql.len() == 1);
            if let Some(feed) = feeds.of.get_mut(input) {
                feed.unresolved = feed.unresolved.take().or(doubts.pop());
            }
        }
        Ok(())
    }

    /// The visible inputs of an OpenLineage job.
    pub(super) fn job_inputs(&self, job: Key) -> Result<Vec<Key>> {
        let statement =
            "SELECT upstream FROM lineage WHERE downstream = ?1 AND source = ?2 AND teller = ?1";
        Ok(self.visible_in_order(
            self.sql.all(statement, params![job, OPENLINEAGE], |row| row.integer())?,
        ))
    }

    fn read_job(&self, job: Key, output: Key, jobs: &mut Jobs, feeds: &mut Feeds) -> Result<()> {
        let account = match jobs.entry(job) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let account = JobAccount::load(self.sql, job)?.unwrap_or_default();
                feeds.bytes += account.columns.len() * size_of::<StatedColumn>();
                feeds.bytes += account.sql.iter().map(String::len).sum::<usize>();
                place.insert(account)
            }
        };
        let mut inputs = BTreeSet::from_iter(self.job_inputs(job)?);
        let first = StatedColumn { output, to: None, input: 0, from: String::new() };
        for stated in account.columns.range(first..).take_while(|stated| stated.output == output) {
            feeds.state(stated.input, [Link { from: stated.from.clone(), to: stated.to.clone() }]);
            inputs.remove(&stated.input);
        }
        let inputs = self.visible_in_order(inputs);
        self.read_sql((&account.sql, account.dialect.as_deref()), (&inputs, output), feeds)
    }

    pub(super) fn feeds(&self, key: Key, known: &mut Jobs) -> Result<Feeds> {
        let upstream = self.table_steps(&[key], Way::Up)?.into_iter();
        let mut feeds =
            Feeds { of: upstream.map(|(_, from)| (from, Feed::default())).collect(), bytes: 0 };
        let (mut crawled, mut jobs) = (BTreeMap::<String, Vec<Key>>::new(), Vec::new());
        for row in self.rows_into(key)? {
            if row.source == OPENLINEAGE {
                jobs.extend(Some(row.teller).filter(|&job| self.state.tree.node(job).is_entry()));
            } else if row.teller == key && feeds.of.contains_key(&row.upstream) {
                crawled.entry(row.source).or_default().push(row.upstream);
            } else if !row.columns.is_empty() {
                let links =
                    row.columns.into_iter().map(|it| Link { from: it.from, to: Some(it.to) });
                feeds.state(row.upstream, links);
            }
        }
        for (source, inputs) in crawled {
            let sql = self.crawled_sql(&source, key)?;
            self.read_sql((&sql, None), (&self.visible_in_order(inputs), key), &mut feeds)?;
        }
        jobs.sort_by_key(|&job| self.rank(job));
        jobs.into_iter().try_for_each(|job| self.read_job(job, key, known, &mut feeds))?;
        for feed in feeds.of.values_mut().filter(|feed| !feed.is_accounted_for) {
            feed.unresolved = Some(NOTHING_SAID.to_owned());
        }
        Ok(feeds)
    }
}
