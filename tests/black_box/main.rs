//! Tests that know Cairn only by its HTTP API and its commands. `cargo xtask test` runs them.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

/// Makes the tests `NAME::native` and `NAME::edge` of each function that takes a `Host`.
macro_rules! on_both_hosts {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn native() {
                super::$test(crate::harness::Host::Native);
            }

            #[test]
            fn edge() {
                super::$test(crate::harness::Host::Edge);
            }
        }
    )+};
}

mod access;
mod aspects;
mod bad_input;
mod command_line;
mod crawls;
mod credentials;
mod durability;
mod editing;
mod glossary;
mod governance;
mod harness;
mod home;
mod identity;
mod limits;
mod lineage;
mod meaning;
mod names;
mod odcs;
mod openapi;
mod openlineage;
mod paging;
mod predicates;
mod real_tables;
mod records;
mod round_trip;
mod sheets;
mod twin;
mod user_cases;
mod widening;
