//! Routines and models as entries. Both describe their values by GoogleSQL's types.

use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;
use cairn_shared::record::ColumnRecord;
use serde_json::Value;

use super::table;
use crate::google::Resource;

pub fn describe(id: EntryId, routine: &Value) -> Crawled {
    let mut found = routine.entry(id, "routine");
    found.entry.columns = routine.items("/returnTableType/columns").filter_map(column).collect();
    let arguments: Vec<_> = routine.items("/arguments").map(argument).collect();
    let details = &mut found.details;
    details.fact("Kind", routine.text("/routineType").map(in_words));
    details.fact("Language", routine.string("/language"));
    details.fact("Arguments", arguments.join(", "));
    details.fact("Returns", routine.get("returnType").map(type_name));
    details.sql = routine.string("/definitionBody");
    found
}

pub fn describe_model(id: EntryId, model: &Value) -> Crawled {
    let mut found = model.entry(id, "model");
    for (at, role) in [("/featureColumns", "feature"), ("/labelColumns", "label")] {
        for mut column in model.items(at).filter_map(column) {
            if found.entry.columns.iter().all(|other| other.name != column.name) {
                column.labels.insert("role".to_owned(), Some(role.to_owned()));
                found.entry.columns.push(column);
            }
        }
    }
    found.details.fact("Kind", model.text("/modelType").map(in_words));
    table::lifetime(&mut found.details, model);
    found.details.figures.modified = model.time("/lastModifiedTime");
    found
}

fn in_words(constant: &str) -> String {
    constant.to_lowercase().replace('_', " ")
}

fn column(field: &Value) -> Option<ColumnRecord> {
    let (name, kind) = (field.string("/name")?, field.get("type").map(type_name).into());
    Some(ColumnRecord { name, kind, ..ColumnRecord::default() })
}

fn argument(argument: &Value) -> String {
    let untyped = if argument.get("tableType").is_some() { "TABLE" } else { "ANY TYPE" };
    let kind = argument.get("dataType").map_or_else(|| untyped.to_owned(), type_name);
    let mode = argument.text("/mode").filter(|mode| matches!(*mode, "OUT" | "INOUT"));
    [mode, argument.text("/name"), Some(&kind)].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn type_name(kind: &Value) -> String {
    let name = kind.text("/typeKind").unwrap_or("ANY TYPE");
    let element = kind.get("arrayElementType").or(kind.get("rangeElementType"));
    let fields = kind.items("/structType/fields").map(|field| {
        let kind = field.get("type").map(type_name).unwrap_or_default();
        field.text("/name").map_or_else(|| kind.clone(), |name| format!("{name} {kind}"))
    });
    let inner: Vec<_> = element.map(type_name).into_iter().chain(fields).collect();
    if inner.is_empty() { name.to_owned() } else { format!("{name}<{}>", inner.join(", ")) }
}
