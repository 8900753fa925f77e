//! The ways in which systems read the same SQL differently.

use sqlparser::ast::Ident;
use sqlparser::dialect as grammars;

use crate::relation::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect(pub(crate) System);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum System {
    BigQuery,
    Databricks,
    DuckDb,
    Generic,
    MySql,
    Postgres,
    Redshift,
    Snowflake,
    Spark,
    SqlServer,
}

impl Dialect {
    /// From an id's system or an OpenLineage dialect. Any other name gives generic SQL.
    pub fn named(name: &str) -> Self {
        Self(match name.to_ascii_lowercase().as_str() {
            "bigquery" => System::BigQuery,
            "databricks" => System::Databricks,
            // The nearest grammar that has Trino's lambdas.
            "duckdb" | "trino" | "presto" | "athena" => System::DuckDb,
            "mysql" | "mariadb" => System::MySql,
            "postgres" | "postgresql" => System::Postgres,
            "redshift" => System::Redshift,
            "snowflake" => System::Snowflake,
            "spark" | "sparksql" | "hive" => System::Spark,
            "sqlserver" | "mssql" | "tsql" | "synapse" | "fabric" => System::SqlServer,
            _ => System::Generic,
        })
    }
}

impl System {
    pub fn grammar(self) -> &'static dyn grammars::Dialect {
        match self {
            Self::BigQuery => &grammars::BigQueryDialect,
            Self::Databricks => &grammars::DatabricksDialect,
            Self::DuckDb => &grammars::DuckDbDialect,
            Self::Generic => &grammars::GenericDialect,
            Self::MySql => &grammars::MySqlDialect {},
            Self::Postgres => &grammars::PostgreSqlDialect {},
            Self::Redshift => &grammars::RedshiftSqlDialect {},
            Self::Snowflake => &grammars::SnowflakeDialect,
            Self::Spark => &grammars::SparkSqlDialect {},
            Self::SqlServer => &grammars::MsSqlDialect {},
        }
    }

    /// The name that an identifier stands for, once the system has folded its case.
    pub fn name(self, ident: &Ident) -> Name {
        match (self, ident.quote_style) {
            (Self::Postgres | Self::Redshift, None) => Name::new(&ident.value.to_lowercase()),
            (Self::Snowflake, None) => Name::new(&ident.value.to_uppercase()),
            _ => Name::new(&ident.value),
        }
    }

    /// Whether a select item may use the alias of an earlier one.
    pub fn has_lateral_aliases(self) -> bool {
        !matches!(self, Self::BigQuery | Self::MySql | Self::Postgres | Self::SqlServer)
    }

    /// Whether a CTE may read itself without the word RECURSIVE.
    pub fn recurses_implicitly(self) -> bool {
        matches!(self, Self::Snowflake | Self::SqlServer)
    }

    /// Whether `FROM t, t.items` unnests an array.
    pub fn unnests_implicitly(self) -> bool {
        matches!(self, Self::BigQuery | Self::Redshift)
    }
}
