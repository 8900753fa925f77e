//! The stored format, as the steps that lead to it.

use crate::error::{Error, Result};
use crate::host::Sql;
use crate::lineage::FLOW_TRIGGERS;

type Migration = fn(&dyn Sql) -> Result<()>;

/// Step `n` takes a catalog from format `n` to `n + 1`. A released step never changes.
const MIGRATIONS: &[Migration] = &[|sql| {
    run_script(sql, include_str!("format_1/entries.sql"))?;
    run_script(sql, include_str!("format_1/people.sql"))?;
    run_script(sql, include_str!("format_1/access.sql"))?;
    run_script(sql, include_str!("format_1/sources.sql"))?;
    run_script(sql, include_str!("format_1/openlineage.sql"))?;
    run_script(sql, include_str!("format_1/logs.sql"))?;
    FLOW_TRIGGERS.into_iter().try_for_each(|trigger| sql.execute(trigger, &[]))
}];

pub(crate) const FORMAT: u32 = MIGRATIONS.len() as u32;

fn run_script(sql: &dyn Sql, script: &'static str) -> Result<()> {
    let mut statements = script.split(';').map(str::trim).filter(|text| !text.is_empty());
    statements.try_for_each(|statement| sql.execute(statement, &[]))
}

/// Brings the store to the current format, inside the caller's transaction. True if it was new.
pub(crate) fn migrate(sql: &dyn Sql) -> Result<bool> {
    let has_meta = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'meta'";
    let found = match sql.one(has_meta, &[], |_| Ok(()))? {
        Some(()) => {
            sql.meta("format")?.ok_or_else(|| Error::storage("this is not a Cairn catalog"))?
        }
        None => 0,
    };
    let pending = usize::try_from(found).ok().and_then(|found| MIGRATIONS.get(found..));
    let pending = pending.ok_or_else(|| {
        Error::storage(format!(
            "this catalog has format {found}, from a newer version of Cairn; this one reads up to \
             format {FORMAT}. Nothing was changed. Upgrade Cairn to open it"
        ))
    })?;
    if !pending.is_empty() {
        pending.iter().try_for_each(|migration| migration(sql))?;
        sql.set_meta("format", FORMAT.into())?;
    }
    Ok(found == 0)
}
