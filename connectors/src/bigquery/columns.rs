//! A table's schema as columns.

use anyhow::{Context, Result};
use cairn_shared::record::ColumnRecord;
use serde_json::Value;

use super::names;
use crate::google::Resource;

/// Gives the catalog's name for a policy tag's resource name.
pub type TagNames<'a> = &'a dyn Fn(&str) -> Result<String>;

pub fn of_table(table: &Value, tag_names: TagNames) -> Result<Vec<ColumnRecord>> {
    let fields = table.items("/schema/fields").map(|field| column(field, tag_names));
    let mut columns = fields.collect::<Result<Vec<_>>>()?;

    for name in table.texts("/tableConstraints/primaryKey/columns") {
        label(&mut columns, name, "key", "primary");
    }
    for key in table.items("/tableConstraints/foreignKeys") {
        let Some(target) = key.get("referencedTable").and_then(names::referenced_table) else {
            continue;
        };
        let target = names::place(&target);
        let own_project = format!("{}.", table.text("/tableReference/projectId").unwrap_or(""));
        let target = target.strip_prefix(&own_project).unwrap_or(&target);
        for pair in key.items("/columnReferences") {
            if let Some(from) = pair.text("/referencingColumn")
                && let Some(to) = pair.text("/referencedColumn")
            {
                label(&mut columns, from, "references", &format!("{target}.{to}"));
            }
        }
    }
    if let Some(name) = table.text("/timePartitioning/field") {
        label(&mut columns, name, "partition", &time_unit(table));
    }
    if let Some(name) = table.text("/rangePartitioning/field") {
        label(&mut columns, name, "partition", "range");
    }
    for name in table.texts("/externalDataConfiguration/hivePartitioningOptions/fields") {
        label(&mut columns, name, "partition", "hive");
    }
    Ok(columns)
}

pub fn time_unit(table: &Value) -> String {
    table.text("/timePartitioning/type").unwrap_or("DAY").to_lowercase()
}

/// BigQuery ignores the case of column names.
fn label(columns: &mut [ColumnRecord], name: &str, key: &str, value: &str) {
    if let Some(column) = columns.iter_mut().find(|column| column.name.eq_ignore_ascii_case(name)) {
        column.labels.insert(key.to_owned(), Some(value.to_owned()));
    }
}

fn column(field: &Value, tag_names: TagNames) -> Result<ColumnRecord> {
    let name = field.string("/name").context("a column has no name")?;
    // A column has at most one.
    let tag = field.text("/policyTags/names/0").map(tag_names).transpose();
    let tag = tag.with_context(|| format!("the policy tag of the column {name} cannot be read"))?;
    let fields = field.items("/fields").map(|field| column(field, tag_names));
    let mut column = ColumnRecord {
        name,
        kind: type_name(field).into(),
        mode: field.string("/mode").filter(|mode| mode != "NULLABLE").into(),
        description: field.string("/description").into(),
        policy_tag: tag.into(),
        fields: fields.collect::<Result<_>>()?,
        ..ColumnRecord::default()
    };
    let mut policies =
        field.items("/dataPolicies").chain(field.items("/dataPolicyList/dataPolicies"));
    if let Some(policy) = policies.find_map(|policy| policy.text("/name")?.rsplit('/').next()) {
        column.labels.insert("data_policy".to_owned(), Some(policy.to_owned()));
    }
    Ok(column)
}

/// With its parameters, such as `NUMERIC(5, 3)`.
fn type_name(field: &Value) -> Option<String> {
    let kind = field.text("/type")?;
    if let Some(element) = field.text("/rangeElementType/type") {
        return Some(format!("{kind}<{element}>"));
    }
    let parameters = ["/maxLength", "/precision", "/scale"].map(|at| field.number(at));
    let parameters: Vec<_> = parameters.iter().flatten().map(u64::to_string).collect();
    Some(match parameters.is_empty() {
        true => kind.to_owned(),
        false => format!("{kind}({})", parameters.join(", ")),
    })
}
