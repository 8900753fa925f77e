//! Opening a catalog, and the locking that makes each change appear at once and whole.

use std::sync::Arc;
use std::time::Duration;

use cairn_shared::Time;
use cairn_shared::access::{FIRST_ADMIN, Principal, Role};
use chrono::TimeDelta;
use parking_lot::{Mutex, RwLock};

use crate::access::{Actor, Held, Sight, Target};
use crate::change::Change;
use crate::entries::Cards;
use crate::error::{Error, Result};
use crate::host::{Host, Model, Sql};
use crate::index::{Merge, Storage};
use crate::lineage::has_unjudged_flows;
use crate::logs::Pruning;
use crate::oidc::Discovered;
use crate::settings::Settings;
use crate::state::{Snapshot, State};
use crate::store::{as_stored, migrate, params};
use crate::tasks::Rounds;
use crate::view::View;
use crate::webhooks::Deliveries;

/// While writes come faster than this, only merges that pay for themselves are made.
const LULL: Duration = Duration::from_millis(500);

pub struct Catalog {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) settings: Settings,
    /// A read holds this throughout, and a change takes it only to commit. So a read never mixes
    /// the memory of one moment with the rows of another, and is not held up by a long import.
    pub(crate) snapshot: RwLock<Snapshot>,
    /// Held by the one change in progress. It says when entries were last indexed.
    writer: Mutex<Time>,
    merge: Mutex<Option<Merge>>,
    cards: Cards,
    pub(crate) rounds: Rounds,
    pub(crate) pruning: Pruning,
    pub(crate) deliveries: Deliveries,
    pub(crate) discovered: Discovered,
}

/// Runs `work` in a transaction and hands back its value.
fn transact<T>(host: &dyn Host, work: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
    let (mut work, mut value) = (Some(work), None);
    host.transaction(&mut |sql| {
        value = work.take().map(|work| work(sql)).transpose()?;
        Ok(())
    })?;
    value.ok_or_else(|| Error::storage("the host did not run the transaction"))
}

impl Catalog {
    /// Opens the host's catalog, making or migrating it as needed.
    pub fn open(host: Arc<dyn Host>, mut settings: Settings) -> Result<Self> {
        let storage = Arc::new(Storage::new(host.clone(), settings.cache_bytes / 4 * 3));
        let cards = Cards::new(settings.cache_bytes / 4);
        let state = transact(&*host, |sql| {
            let is_new = migrate(sql)?;
            Self::end_outdated_sessions(sql, settings.admin_token.as_deref())?;
            let state = State::load(sql, storage)?;
            if !is_new {
                return Ok(state);
            }
            sql.set_meta("demo", (!settings.demo_accounts.is_empty()).into())?;
            sql.execute("INSERT INTO users VALUES (?, 'Admin', 0, 0)", params![FIRST_ADMIN])?;
            let state = State { people: Arc::new(crate::access::People::load(sql)?), ..state };
            let actor = Actor::new(&state, FIRST_ADMIN, host.now());
            let mut change = Change::new(sql, &state, actor, None, host.now());
            let principal = Principal::User(FIRST_ADMIN.into());
            let held =
                Held { target: Target::CATALOG, principal, role: Role::Admin, expires: None };
            change.put_grant(&held, true)?;
            Ok(change.finish()?.state)
        })?;
        if <dyn Sql>::meta(&*host, "demo")? != Some(1) {
            settings.demo_accounts.clear();
            settings.demo_days = 0;
        }
        let snapshot = RwLock::new(Snapshot::new(state));
        let (writer, merge, rounds, pruning, deliveries, discovered) = Default::default();
        let catalog = Self {
            host,
            settings,
            snapshot,
            writer,
            merge,
            cards,
            rounds,
            pruning,
            deliveries,
            discovered,
        };
        catalog.host.wake();
        Ok(catalog)
    }

    pub(crate) fn loaded_model(&self) -> Option<&dyn Model> {
        self.host.model().filter(|model| model.is_loaded())
    }

    pub(crate) fn now(&self) -> Time {
        as_stored(self.host.now() + TimeDelta::days(self.settings.demo_days.into()))
    }

    pub(crate) fn view<'a>(&'a self, snapshot: &'a Snapshot, user: &str, now: Time) -> View<'a> {
        let outline = snapshot.outline(now);
        let sight = snapshot.sight(&outline, user, now);
        View { sql: &*self.host, state: &snapshot.state, cards: &self.cards, outline, sight, now }
    }

    /// The view that each member of a group has through it. A user's is their own.
    pub(crate) fn view_for<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        who: &Principal,
        now: Time,
    ) -> View<'a> {
        let (state, outline) = (&snapshot.state, snapshot.outline(now));
        let sight = Arc::new(Sight::new(state, &outline, Actor::of(state, who, now), now));
        View { sql: &*self.host, state, cards: &self.cards, outline, sight, now }
    }

    /// Makes one change as the user that `identify` names, with who issued their credential.
    pub(crate) fn change<T>(
        &self,
        identify: impl FnOnce(&Snapshot, Time) -> Result<(String, Option<String>)>,
        work: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut last_indexed = self.writer.lock();
        let now = self.now();
        let (before, (user, issued_by)) = {
            let snapshot = self.snapshot.read();
            (snapshot.state.clone(), identify(&snapshot, now)?)
        };
        let (value, finished, has_flows, mut snapshot) = transact(&*self.host, |sql| {
            let mut change =
                Change::new(sql, &before, Actor::new(&before, &user, now), issued_by, now);
            let value = work(&mut change)?;
            Ok((value, change.finish()?, has_unjudged_flows(sql)?, self.snapshot.write()))
        })?;
        self.cards.forget(&finished.rewritten);
        *snapshot = snapshot.followed_by(finished.state, finished.owners_changed);
        if finished.owners_changed {
            // The one who changes an owner waits for this, and not the next to search.
            snapshot.outline(now);
        }
        if (snapshot.state.may_need_tasks_since(&before) && self.rounds.hasten(now)) || has_flows {
            self.host.wake();
        }
        self.nudge_webhooks();
        let may_have_work = snapshot.state.index.has_work() || self.host.model().is_some();
        if !finished.rewritten.is_empty() && may_have_work {
            *last_indexed = self.now();
            self.host.wake();
        }
        Ok(value)
    }

    /// Works out a change as [`Self::change`] does, and then rolls it back.
    pub(crate) fn rehearse<T>(
        &self,
        identify: impl FnOnce(&Snapshot, Time) -> Result<(String, Option<String>)>,
        work: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut outcome = None;
        let rolled_back = self.change(identify, |change| {
            outcome = Some(work(change)?);
            Err(Error::invalid("only a rehearsal"))
        });
        outcome.map_or(rolled_back, Ok)
    }

    /// Changes what is derived from the entries, which leaves every cache of the snapshot true.
    pub(crate) fn derive<T>(
        &self,
        work: impl FnOnce(&dyn Sql, &mut State) -> Result<T>,
    ) -> Result<T> {
        let _writer = self.writer.lock();
        let mut state = self.snapshot.read().state.clone();
        let (value, mut snapshot) =
            transact(&*self.host, |sql| Ok((work(sql, &mut state)?, self.snapshot.write())))?;
        snapshot.state = state;
        Ok(value)
    }

    /// Does one short slice of background work, and says when to call again. It waits
    /// for nothing but the model.
    pub async fn work(self: &Arc<Self>) -> Result<Duration> {
        let (next_round, next_delivery) = (self.make_round()?, self.start_deliveries()?);
        // One kind of work that fails must not stop the others.
        let (settled, judged, next_merge) =
            (self.settle_crawls(), self.judge_flows(), self.merge()?);
        let has_worked = matches!(settled, Ok(true)) || matches!(judged, Ok(true));
        if has_worked
            || next_merge == Some(Duration::ZERO)
            || self.prune_logs()?
            || self.embed().await?
        {
            return Ok(Duration::ZERO);
        }
        settled.and(judged)?;
        Ok(next_merge.into_iter().chain(next_delivery).fold(next_round, Duration::min))
    }

    fn merge(&self) -> Result<Option<Duration>> {
        let mut in_progress = self.merge.lock();
        let quiet_since = *self.writer.lock();
        let index = self.snapshot.read().state.index.clone();
        let is_quiet =
            (self.now() - quiet_since).abs() >= TimeDelta::from_std(LULL).unwrap_or_default();
        let mut merge = in_progress.take().or_else(|| index.plan_merge(is_quiet));
        if merge.is_none() && !index.has_garbage() {
            return Ok(index.has_work().then_some(LULL));
        }
        // The costly part needs no lock, so on a host with threads it runs beside imports.
        let slice = merge.as_mut().map(Merge::next_slice).transpose()?;

        *in_progress = self.derive(|sql, State { index, .. }| {
            let unfinished = match merge.zip(slice) {
                Some((merge, slice)) => index.save_slice(sql, merge, slice)?,
                None => None,
            };
            index.collect_some_garbage(sql)?;
            Ok(unfinished)
        })?;
        Ok(Some(Duration::ZERO))
    }
}
