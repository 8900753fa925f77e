//! Files from the company's stores, and a real runner that crawls them once the demo is open.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cairn_bundle::web::Mode;
use cairn_shared::source::{Crawl, CrawlState, Runner, Source};
use fastrand::Rng;
use fs_err as fs;
use serde::de::IgnoredAny;
use serde_json::json;

use super::cast::{ADMIN, Cast};
use crate::process::cargo;
use crate::{build, edge, project};

const SOURCE: &str = "sources/store-files";
const RUNNER_FILE: &str =
    "[sources.store-files]\nlocation = \"store-files\"\nschedule = \"*/15 * * * *\"\n";
const STORES: [&str; 6] = ["0012", "0047", "0103", "0118", "0230", "0305"];

fn write(folder: &Path, name: &str, head: &str, rows: impl Iterator<Item = String>) -> Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().context("a file has no folder")?)?;
    Ok(fs::write(
        path,
        String::from_iter([head.to_owned()].into_iter().chain(rows.map(|row| row + "\n"))),
    )?)
}

fn write_audits(folder: &Path, has_score: bool) -> Result<()> {
    let head = format!(
        "store_id,audited_on,aisle,gaps_found{}\n",
        if has_score { ",display_score" } else { "" }
    );
    let audit = |(n, store): (usize, &str)| {
        let score = if has_score { format!(",{}.5", 3 + n % 2) } else { String::new() };
        format!(
            "{store},2026-03-{:02},{},{}{score}",
            1 + n % 28,
            ["Garden", "Kitchen", "Bath"].iter().cycle().nth(n).unwrap_or(&""),
            n % 7
        )
    };
    write(
        folder,
        "shelf_audits.csv",
        &head,
        STORES.into_iter().cycle().take(90).enumerate().map(audit),
    )
}

/// As such files come: partitioned, nested, and saved by a European spreadsheet under a title.
fn write_files(folder: &Path) -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for day in 1..=14 {
        let hours = STORES.into_iter().flat_map(|store| (9..20).map(move |hour| (store, hour)));
        let reading =
            |(store, hour)| format!("{store},{hour},{:.1},{}", 20.0 + rng.f64() * 60.0, rng.bool());
        let name = format!("energy_readings/day=2026-03-{day:02}/part-0001.csv");
        write(folder, &name, "store_id,hour,kwh,is_estimated\n", hours.map(reading))?;
    }
    let lease = |store| {
        format!(
            "{store};{};{},50;01.04.{}",
            rng.u32(900..4_000),
            rng.u32(8_000..40_000),
            rng.u32(2028..2036)
        )
    };
    let head = "\u{feff}Store leases, March\n\nstore_id;floor_area_m2;monthly_rent_eur;ends_on\n";
    write(folder, "property/leases.csv", head, STORES.into_iter().map(lease))?;
    let pickup = |n: u32| {
        let locker = json!({ "store_id": rng.choice(STORES), "door": rng.u8(1..40) });
        let at = format!("2026-03-{:02}T{:02}:15:00Z", 1 + n % 14, 9 + n % 11);
        json!({ "order_id": format!("AF-{}", 20_481_000 + n), "collected_at": at, "locker": locker }).to_string()
    };
    write(folder, "locker_pickups.jsonl", "", (0..400).map(pickup))?;
    write_audits(folder, false)
}

/// A child that ends with the demo.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Lake<'a> {
    pub address: SocketAddr,
    pub admin_token: &'a str,
    pub folder: PathBuf,
    pub is_stopping: &'a AtomicBool,
}

impl Lake<'_> {
    fn wait<T>(&self, mut outcome: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        while !self.is_stopping.load(Ordering::Relaxed) {
            if let Some(value) = outcome()? {
                return Ok(value);
            }
            sleep(Duration::from_millis(100));
        }
        bail!("the demo was stopped")
    }

    fn build(&self) -> Result<PathBuf> {
        if std::env::var_os(edge::PREBUILT).is_none() {
            eprintln!("Building `cairn` meanwhile, to crawl the stores' files.");
            let mut build = cargo(&["build", "--quiet", "--package", "cairn-cli"]);
            let mut build =
                Running(build.env("CAIRN_WEB_DIR", build::web_folder(Mode::Release)).spawn()?);
            ensure!(self.wait(|| Ok(build.0.try_wait()?))?.success(), "`cairn` did not build");
        }
        Ok(project::cairn("debug"))
    }

    /// Waits for a crawl after this one to be done.
    fn crawled(&self, cast: &mut Cast, after: u32) -> Result<(Source, Crawl)> {
        self.wait(|| {
            let source = cast.get::<Source>(ADMIN, SOURCE).ok();
            let last = source.as_ref().and_then(|it| it.last.clone()).filter(|it| it.id > after);
            if let Some(error) = last.as_ref().and_then(|crawl| crawl.error.as_ref()) {
                bail!("{error}");
            }
            Ok(source.zip(last.filter(|crawl| crawl.state == CrawlState::Done)))
        })
    }

    /// Does what an admin would, and then leaves the runner to its schedule.
    pub fn run(&self) -> Result<()> {
        let (files, config) = (self.folder.join("store-files"), self.folder.join("runner.toml"));
        write_files(&files)?;
        fs::write(&config, RUNNER_FILE)?;
        let (mut cairn, mut cast) =
            (Command::new(self.build()?), Cast::new(self.address, self.admin_token));
        let runner: Runner = cast.post(ADMIN, "runners", &json!({ "name": "head-office" }))?;
        cairn.args(["runner", "--config"]).arg(config).stderr(Stdio::null());
        cairn.env("CAIRN_URL", format!("http://{}", self.address)).env("NO_PROXY", "127.0.0.1");
        let _runner = Running(cairn.env("CAIRN_TOKEN", runner.token.unwrap_or_default()).spawn()?);

        let (source, first) = self.crawled(&mut cast, 0)?;
        let viewers = ["group:analytics", "group:data-governance", "group:store-operations"];
        let setup = json!({ "viewers": viewers, "owners": ["group:data-platform"], "approve": source.wanted });
        cast.post::<IgnoredAny>(ADMIN, &format!("{SOURCE}/setup"), &setup)?;
        let (_, second) = self.crawled(&mut cast, first.id)?;
        write_audits(&files, true)?;
        cast.post::<IgnoredAny>(ADMIN, &format!("{SOURCE}/crawls"), &json!({}))?;
        self.crawled(&mut cast, second.id)?;
        println!(
            "The stores' files are crawled. Change them in {} and press Run now.",
            files.display()
        );
        self.wait(|| Ok(None))
    }
}
