//! Real database servers, each on a free loopback port with its data in a temporary folder.

#![allow(clippy::expect_used, clippy::panic)]

mod certificates;
mod mariadb;
mod postgres;
mod process;

pub use self::mariadb::MariaDb;
pub use self::postgres::Postgres;

/// The password in every server's `url`.
pub const PASSWORD: &str = "test-server-password";
