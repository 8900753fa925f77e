//! A search that names a restricted aspect type shows none of its values, but can test them. So it
//! is logged, as refused if the caller lacks the type.

use cairn_shared::access::Resource;
use cairn_shared::log::AccessOutcome;
use cairn_shared::search::Mode;
use cairn_shared::syntax::{self, Predicate, Query};

use super::Access;
use crate::caller::Caller;
use crate::error::Result;
use crate::text::fold;
use crate::view::View;

/// What the query's aspect predicates name, each between dots.
fn named(query: &Query, names: &mut Vec<String>) {
    match query {
        Query::All(parts) | Query::Any(parts) => parts.iter().for_each(|part| named(part, names)),
        Query::Not(part) => named(part, names),
        Query::Predicate(Predicate::HasAspect(test)) => {
            names.push(format!(".{}.", fold(&test.text)))
        }
        Query::Predicate(Predicate::AspectValue { path, .. }) => {
            names.push(format!(".{}.", fold(path)))
        }
        Query::Predicate(_) | Query::Text(_) | Query::Phrase(_) => {}
    }
}

impl View<'_> {
    pub(crate) fn restricted_types_asked(&self, typed: &str) -> Vec<Access> {
        let types = self.state.aspect_types.values();
        let mut restricted = types.filter(|kind| kind.restricted == Some(true)).peekable();
        let mut names = Vec::new();
        // Nearly every search stops at the first test: it has no predicate.
        if typed.contains([':', '=']) && restricted.peek().is_some() {
            let readings =
                Mode::ALL.iter().filter_map(|&mode| syntax::parse(typed, mode, self.now).ok());
            readings.for_each(|query| named(&query, &mut names));
        }
        if names.is_empty() {
            return Vec::new();
        }
        let is_named = |id: &str| {
            let id = format!(".{}.", fold(id));
            names.iter().any(|name| name.contains(&id))
        };
        let access = |id: &String| Access {
            action: "aspect.search",
            target: Resource::AspectType(id.clone()).to_string(),
            detail: typed.to_owned(),
            outcome: match self.sight.aspect_types.contains(id) {
                true => AccessOutcome::Allowed,
                false => AccessOutcome::Refused,
            },
        };
        restricted.map(|kind| &kind.id).filter(|id| is_named(id)).map(access).collect()
    }
}

impl Caller {
    /// A refusal is written after the reply: neither the wait for it nor a failure to write it may
    /// tell the caller that the type exists.
    pub(crate) fn log_search(&self, asked: Vec<Access>) -> Result<()> {
        if asked.is_empty() {
            return Ok(());
        }
        let (allowed, refused): (Vec<_>, Vec<_>) =
            asked.into_iter().partition(|access| access.outcome == AccessOutcome::Allowed);
        let (catalog, credential) = (self.catalog.clone(), self.credential()?);
        catalog.log_access(&credential, &allowed)?;
        if !refused.is_empty() {
            self.catalog.host.spawn(Box::pin(async move {
                if let Err(error) = catalog.log_access(&credential, &refused) {
                    log::error!("a refused search could not be logged: {error}");
                }
            }));
        }
        Ok(())
    }
}
