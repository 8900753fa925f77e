//! The warehouse table that a view's `sql_table_name` means on a connection.

use cairn_shared::id::EntryId;
use serde::Deserialize;

use crate::relations::{self, Part, Roots};

pub const CONNECTION_FIELDS: &str = "dialect_name,host,database,schema,bq_storage_project_id";

#[derive(Deserialize)]
pub struct Connection {
    dialect_name: Option<String>,
    host: Option<String>,
    database: Option<String>,
    schema: Option<String>,
    bq_storage_project_id: Option<String>,
}

struct Warehouse<'a> {
    system: &'static str,
    /// The names above a table's, for those that it leaves out.
    defaults: Vec<Option<&'a str>>,
    /// How the warehouse reads a name without quotes.
    fold: fn(&str) -> String,
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// The parts of a plain name, perhaps with an alias. `None` for SQL, Liquid, constants and the like.
fn plain_name(sql: &str) -> Option<Vec<Part>> {
    let is_bare = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let (parts, rest) = relations::dotted(sql.trim(), is_bare);
    let ends_well = match rest.split_whitespace().collect::<Vec<_>>().as_slice() {
        [] => true,
        [word, _alias] => word.eq_ignore_ascii_case("as"),
        _ => false,
    };
    (ends_well && !sql.contains(['{', '*'])).then_some(parts)
}

impl Connection {
    fn warehouse(&self) -> Option<Warehouse<'_>> {
        let dialect = self.dialect_name.as_deref()?;
        let is = |words: &[&str]| words.iter().any(|word| dialect.contains(word));
        let (database, schema) = (given(&self.database), given(&self.schema));
        let of = |system, defaults, fold| Some(Warehouse { system, defaults, fold });
        let or_public = schema.or(Some("public"));
        if is(&["bigquery"]) {
            // Looker keeps the project in `host`, and the dataset in `database`.
            let project = given(&self.bq_storage_project_id).or(given(&self.host));
            of("bigquery", vec![project, database], str::to_owned)
        } else if is(&["postgres", "alloydb"]) {
            of("postgres", vec![database, or_public], str::to_lowercase)
        } else if is(&["redshift"]) {
            of("redshift", vec![database, or_public], str::to_lowercase)
        } else if is(&["snowflake"]) {
            of("snowflake", vec![database, or_public], str::to_uppercase)
        } else if is(&["mysql", "mariadb"]) {
            of("mysql", vec![database], str::to_owned)
        } else {
            None
        }
    }

    pub fn table(&self, sql: &str, view: &str, roots: &Roots) -> Option<EntryId> {
        let Warehouse { system, defaults, fold } = self.warehouse()?;
        let parts = plain_name(sql)?;
        // A derived table also goes by its view's name, and the API does not tell the two apart.
        if matches!(parts.as_slice(), [only] if only.text == view) {
            return None;
        }
        let mut names: Vec<String> = Vec::new();
        for Part { text, is_quoted } in parts {
            match is_quoted {
                true if system == "bigquery" => names.extend(text.split('.').map(str::to_owned)),
                true => names.push(text),
                false => names.push(fold(&text)),
            }
        }
        let left_out = defaults.get(..(defaults.len() + 1).checked_sub(names.len())?)?;
        // Of these warehouses only Snowflake folds the names in a connection's settings too.
        let spell = |name: &str| if system == "snowflake" { fold(name) } else { name.to_owned() };
        let above = left_out.iter().map(|name| name.map(spell));
        roots.id(system, above.chain(names.into_iter().map(Some)).collect::<Option<_>>()?).ok()
    }
}
