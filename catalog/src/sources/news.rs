//! Saying in words what a crawl changed, and telling owners and followers of a new schema.

use std::collections::BTreeMap;
use std::convert::Infallible;

use cairn_shared::access::Principal;

use super::statement::Extras;
use crate::change::Change;
use crate::entries::{Column, Layer, pair_columns};
use crate::error::Result;
use crate::tasks::Routing;
use crate::text::head;
use crate::tree::Key;

const COLUMNS_NAMED: usize = 5;
/// A migration that touches every table must not bury an owner's other notifications.
const NOTICES_AN_OWNER: u32 = 10;

fn listed(verb: &str, items: &[String]) -> Option<String> {
    let (named, more) = items.split_at(items.len().min(COLUMNS_NAMED));
    let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
    (!named.is_empty()).then(|| format!("{verb} {}{more}", named.join(", ")))
}

fn type_of(column: &Column) -> String {
    let repeated = column.mode.as_deref().filter(|mode| mode.eq_ignore_ascii_case("repeated"));
    let kind = head(column.kind.as_deref().unwrap_or("no type"), 60);
    repeated.map_or_else(|| kind.to_owned(), |_| format!("repeated {kind}"))
}

/// Such as "added tier; dropped fax; changed zip from INT64 to STRING".
pub(super) fn schema_change(was: &Layer, is: &Layer) -> Option<String> {
    let (mut added, mut dropped, mut retyped) = (Vec::new(), Vec::new(), Vec::new());
    let Ok(()) =
        pair_columns::<Infallible>("", &is.columns, &was.columns, &mut |path, new, old| {
            match old.map(type_of) {
                None => added.push(path()),
                Some(old) if old != type_of(new) => {
                    retyped.push(format!("{} from {old} to {}", path(), type_of(new)));
                }
                Some(_) => {}
            }
            Ok(old.is_some())
        });
    let Ok(()) = pair_columns::<Infallible>("", &was.columns, &is.columns, &mut |path, _, new| {
        dropped.extend(new.is_none().then(path));
        Ok(new.is_some())
    });
    let parts = [listed("added", &added), listed("dropped", &dropped), listed("changed", &retyped)];
    Some(Vec::from_iter(parts.into_iter().flatten()).join("; ")).filter(|text| !text.is_empty())
}

/// How a source's statement differs from its last. Empty if only figures moved.
pub(super) fn summary(was: (&Layer, &Extras), is: (&Layer, &Extras)) -> String {
    let ((old, before), (new, after)) = (was, is);
    let schema = schema_change(old, new);
    let (a, b) = (&before.details, &after.details);
    let others = [
        ("type", old.kind != new.kind),
        ("name", old.name != new.name),
        ("description", old.description != new.description),
        ("location", old.location != new.location),
        ("labels or notes", old.notes != new.notes),
        ("column details", schema.is_none() && old.columns != new.columns),
        ("SQL", a.sql != b.sql),
        (
            "settings",
            (&a.facts, &a.url, &a.suggested_owners) != (&b.facts, &b.url, &b.suggested_owners),
        ),
        ("lineage", before.edges != after.edges),
        ("row policies", before.policies != after.policies),
    ];
    let others = Vec::from_iter(others.into_iter().filter(|it| it.1).map(|it| it.0)).join(", ");
    let others = match others.as_str() {
        "" => (schema.is_none() && old != new).then(|| "new details".to_owned()),
        _ => Some(format!("new {others}")),
    };
    Vec::from_iter(schema.into_iter().chain(others)).join("; ")
}

impl Change<'_> {
    /// `told` counts, for each owner, the changes of this crawl.
    pub(super) fn tell_of_schema(
        &self,
        key: Key,
        change: &str,
        told: &mut BTreeMap<String, u32>,
    ) -> Result<()> {
        let owners = Routing { state: &self.state, now: self.now }.nearest_owners(key, None, 1);
        for owner in owners {
            let count = told.entry(owner.to_string()).or_default();
            *count += 1;
            if *count < NOTICES_AN_OWNER {
                self.notify_of_entry(owner, key, change)?;
            } else if *count == NOTICES_AN_OWNER {
                let last = "Any more changes from this crawl are in each table's history";
                self.notify_of_entry(owner, key, &format!("{change}. {last}"))?;
            }
        }
        let followers = self.starrers(key)?.into_iter().map(Principal::User);
        followers.into_iter().try_for_each(|user| self.notify_of_entry(&user, key, change))
    }
}
