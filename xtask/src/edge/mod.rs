//! `cargo xtask edge`: the worker in workerd, supervised.

mod config;
mod workerd;

use std::env;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;
use cairn_bundle::web::Mode;
use clap::Args;

pub use self::workerd::{Variables, Workerd};
use crate::process::{Server, free_address};
use crate::{build, tools};

/// Set by a caller that has just built, to start without asking cargo.
pub const PREBUILT: &str = "CAIRN_PREBUILT";

pub const DEFAULT_PORT: u16 = 8787;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Options {
    /// The catalog's folder; a new one starts empty
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// 0 picks a free port
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
}

pub fn run(options: &Options) -> Result<()> {
    let program = prepare()?;
    let workerd = Workerd::new(program, &options.data, inherited_variables())?;
    let address = free_address(options.port)?;
    let supervisor = Supervisor::new()?;
    let server = workerd.start(address)?;
    println!("Cairn is running at http://{address}");
    supervisor.keep_running(&workerd, server)
}

/// Gets workerd and builds what it serves. Returns the program.
pub fn prepare() -> Result<PathBuf> {
    let program = tools::workerd()?;
    if env::var_os(PREBUILT).is_none() {
        build::worker()?;
        build::model_worker()?;
        build::web(Mode::Release)?;
    }
    Ok(program)
}

/// Whether a value of `CAIRN_SEMANTIC` turns the model off.
pub fn is_off(value: &str) -> bool {
    value.trim().eq_ignore_ascii_case("off")
}

pub fn inherited_variables() -> Variables {
    let text = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    text.filter(|(name, _)| name.starts_with("CAIRN_") || name.starts_with("AWS_")).collect()
}

/// Made before workerd starts, so that a signal to xtask alone cannot leave workerd behind.
pub struct Supervisor {
    stop: Receiver<()>,
}

impl Supervisor {
    pub fn new() -> Result<Self> {
        let (signal, stop) = mpsc::channel();
        ctrlc::set_handler(move || _ = signal.send(()))?;
        Ok(Self { stop })
    }

    /// Restarts workerd whenever it ends, until xtask is told to stop.
    pub fn keep_running(&self, workerd: &Workerd, server: Server) -> Result<()> {
        let address = server.address;
        let mut attempt = Ok(server);
        let mut pause = FIRST_PAUSE;
        loop {
            let started = Instant::now();
            let fault = match &mut attempt {
                Err(error) => format!("{error:#}"),
                Ok(server) => loop {
                    if self.stopped_within(FIRST_PAUSE) {
                        return Ok(());
                    }
                    if let Some(status) = server.ended()? {
                        break format!("workerd ended ({status})");
                    }
                },
            };
            if started.elapsed() > LONGEST_PAUSE {
                pause = FIRST_PAUSE;
            }
            if self.stopped_within(pause) {
                return Ok(());
            }
            eprintln!("{fault}; starting it again");
            pause = LONGEST_PAUSE.min(pause * 2);
            attempt = workerd.start(address);
        }
    }

    fn stopped_within(&self, time: Duration) -> bool {
        self.stop.recv_timeout(time).is_ok()
    }
}
