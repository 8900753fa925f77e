//! The id that discovery gives the files at an address, worked out without listing them.

use cairn_readers::format::Format;
use cairn_readers::iceberg::METADATA_FOLDER;
use cairn_shared::file_names::{
    Belonging, belonging, is_dated, is_nameless, is_numbered, key_and_value,
};
use cairn_shared::id::EntryId;

/// What a wildcard is taken to stand for.
const COUNTER: &str = "-00001";

/// The table, or else the folder, that an address such as `gs://lake/logs/*.parquet` names.
pub(crate) fn entry_at(address: &str) -> Option<EntryId> {
    let (system, path) = match address.split_once("://")? {
        ("gs", path) => ("gcs", path),
        ("s3", path) => ("s3", path),
        _ => return None,
    };
    let mut parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let is_file = |last: &mut &str| last.contains('*') || Format::of(last).is_some();
    let file = if parts.len() > 1 { parts.pop_if(is_file) } else { None };
    let file = file.map(|name| Format::of(name).map_or(name, |(_, stem)| stem));
    let stem = file.map(|stem| stem.replace('*', COUNTER));
    let is_metadata = path.ends_with(".metadata.json");

    let bucket = *parts.first()?;
    let end = table_end(&parts, stem.as_deref(), is_metadata);
    parts.truncate(end.unwrap_or(parts.len()));
    let is_top = parts.len() == 1;
    let name = match (end, file.zip(stem)) {
        (Some(_), _) => is_top.then(|| bucket.to_owned()),
        (None, None | Some(("*", _))) => None,
        (None, Some((file, stem))) => match belonging(&stem, parts.last()?) {
            Belonging::Folder { .. } if !is_top => None,
            Belonging::Folder { is_piece: true } => Some(bucket.to_owned()),
            Belonging::Series { name, is_piece } if is_piece || !is_top => Some(name),
            _ => (!file.contains('*')).then_some(stem),
        },
    };
    EntryId::new(system, parts.into_iter().map(str::to_owned).chain(name).collect()).ok()
}

/// The position of the first folder that is a part of the table above it.
fn table_end(parts: &[&str], stem: Option<&str>, is_metadata: bool) -> Option<usize> {
    (1..parts.len()).find(|&at| {
        let ([.., table], below @ [folder, ..]) = parts.split_at(at) else { return false };
        let is_by_date = at > 1
            && is_dated(folder)
            && below.iter().all(|folder| is_numbered(folder) || key_and_value(folder).is_some())
            && stem.is_none_or(|stem| is_nameless(stem, table));
        is_by_date
            || key_and_value(folder).is_some()
            || folder.contains('*')
            || folder.starts_with('_')
            || is_metadata && below == [METADATA_FOLDER]
    })
}

#[cfg(test)]
mod tests {
    use super::entry_at;

    #[test]
    fn an_address_gives_the_id_of_its_table() {
        for (address, id) in [
            ("gs://lake/sub/customers.csv", "gcs:lake.sub.customers"),
            ("gs://lake/sales/*", "gcs:lake.sales"),
            ("gs://lake/sales/part-*.parquet", "gcs:lake.sales"),
            ("gs://lake/sales/day=2024-05-01/*.csv.gz", "gcs:lake.sales"),
            ("gs://lake/sales/2024/05/data.csv", "gcs:lake.sales"),
            ("gs://lake/sales/*/data.csv", "gcs:lake.sales"),
            ("gs://lake/sales/y2024/lookup.csv", "gcs:lake.sales.y2024.lookup"),
            ("gs://lake/exports/orders_*.csv", "gcs:lake.exports.orders"),
            ("gs://lake/ice/metadata/00001-a.metadata.json", "gcs:lake.ice"),
            ("gs://lake/delta/", "gcs:lake.delta"),
            ("gs://lake/sales_2024.csv", "gcs:lake.sales_2024"),
            ("gs://lake/part-*.avro", "gcs:lake.lake"),
            ("gs://lake/*", "gcs:lake"),
            ("s3://lake/sales/*", "s3:lake.sales"),
        ] {
            assert_eq!(entry_at(address).unwrap().to_string(), id, "{address}");
        }
        assert_eq!(entry_at("https://drive.google.com/open?id=1"), None);
        assert_eq!(entry_at("gs://"), None);
    }
}
