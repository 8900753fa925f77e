//! The glossary's own views. Terms are entries, so storing and granting them needs nothing here.

mod suggestions;
mod terms;
mod uses;

pub(crate) use self::terms::check_stays_a_term;
