//! The SQL of views: the one thing that PostgreSQL only tells under a lock on their tables.

use std::collections::{HashMap, HashSet};

use postgres::error::SqlState;
use postgres::{Error, Transaction};

use super::snapshot::Oid;
use crate::database::inventory::{Fault, Object};

/// The server has room for only a few thousand locks, so they are given back after each batch.
const BATCH: usize = 200;
const ATTEMPTS: usize = 3;
/// A lock that is only waited for blocks as well, since requests queue behind it.
const LOCKED: &str = "
    SELECT relation FROM pg_locks WHERE locktype = 'relation' AND mode = 'AccessExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
const DEFINITIONS: &str = "SELECT oid, pg_get_viewdef(oid, true) FROM unnest($1::oid[]) AS oid";

fn unlocked_definitions(
    transaction: &mut Transaction,
    views: &[(Oid, Vec<Oid>)],
) -> Result<HashMap<Oid, Option<String>>, Error> {
    // Dropping it rolls back to it, which frees the locks.
    let mut savepoint = transaction.transaction()?;
    let locked = savepoint.query(LOCKED, &[])?;
    let locked: HashSet<Oid> = locked.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
    let free = views.iter().filter(|(view, tables)| {
        !locked.contains(view) && !tables.iter().any(|table| locked.contains(table))
    });
    let free: Vec<Oid> = free.map(|&(view, _)| view).collect();
    let rows = savepoint.query(DEFINITIONS, &[&free])?;
    rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
}

/// `views` has each view with the relations that it reads.
pub fn define(
    transaction: &mut Transaction,
    views: &[(Oid, Vec<Oid>)],
    relations: &mut HashMap<Oid, Object>,
) -> Result<(), Error> {
    // A lock was taken, or a table dropped, between looking and asking.
    let is_passing = |error: &Error| {
        let passing = [SqlState::LOCK_NOT_AVAILABLE, SqlState::INTERNAL_ERROR];
        error.code().is_some_and(|code| passing.contains(code))
    };
    for batch in views.chunks(BATCH) {
        let mut attempts = (0..ATTEMPTS).map(|_| unlocked_definitions(transaction, batch));
        let settled = attempts.find(|attempt| !attempt.as_ref().is_err_and(is_passing));
        let mut definitions = settled.transpose()?.unwrap_or_default();
        for (oid, _) in batch {
            let Some(view) = relations.get_mut(oid) else { continue };
            view.details.sql = definitions.remove(oid).flatten().map(|sql| sql.trim().to_owned());
            if view.details.sql.is_none() {
                let cause = "its SQL was not read, because it or one of its tables is locked";
                view.fault = Some(Fault::Partial(cause.to_owned()));
            }
        }
    }
    Ok(())
}
