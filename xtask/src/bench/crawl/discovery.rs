//! The time and memory that it takes to discover 100,000 files, however they lie.

use anyhow::{Context, Result, ensure};
use cairn_shared::search::Mode;
use fs_err as fs;

use super::{ingest, searchable_tables};
use crate::bench::catalog::{Catalog, data_folder};
use crate::bench::report::{Target, print_table};
use crate::build;

const FILES: usize = 100_000;
const TARGET: Target = Target::Under(200.0);

/// A name without digits, which would make files parts of one table.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

type Layout = (&'static str, usize, fn(usize) -> String);

const LAYOUTS: [Layout; 3] = [
    ("parts in one folder", 1, |n| format!("sales/part-{n:06}.csv")),
    ("100 tables of 1,000 partitions", 100, |n| {
        format!("t_{}/day={}/part-0.csv", word(n % 100), n / 100)
    }),
    ("a table each", FILES, |n| format!("team_{}/t_{}.csv", word(n % 10), word(n))),
];

pub fn run() -> Result<()> {
    let cairn = build::cairn()?;
    let titles = ["100,000 files", "crawled and searchable (s)", "command's memory (MB)"];
    let mut rows = vec![titles.map(str::to_owned).to_vec()];
    for (name, tables, path) in LAYOUTS {
        let (lake, data) = (data_folder()?, data_folder()?);
        for number in 0..FILES {
            let file = lake.path().join("lake").join(path(number));
            fs::create_dir_all(file.parent().context("no folder")?)?;
            let row = |row| format!("{row},2026-03-01,0{number},{row}.50\n");
            fs::write(
                file,
                "id,sold_on,store,total\n".to_owned() + &String::from_iter((0..20).map(row)),
            )?;
        }
        let catalog = Catalog::serve(&cairn, data.path(), Mode::Keyword)?;
        let crawl = ingest(&cairn, &catalog, &lake.path().join("lake").to_string_lossy())?;
        ensure!(searchable_tables(&catalog)? == tables, "{name}: not {tables} tables");
        let memory = crawl.peak_bytes.and_then(|bytes| TARGET.verdict(bytes as f64 / 1e6, None));
        rows.push(vec![
            name.to_owned(),
            format!("{:.1}", crawl.time.as_secs_f64()),
            memory.unwrap_or_default(),
        ]);
    }
    print_table(&rows);
    Ok(())
}
