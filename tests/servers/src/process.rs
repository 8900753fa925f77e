//! What running any server takes.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

const NOBODY: u32 = 65534;
const PATIENCE: Duration = Duration::from_secs(120);

/// The first of `candidates` that exists. Without one a test is skipped, except in CI.
pub fn installed(package: &str, mut candidates: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let found = candidates.find(|path| path.exists());
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{package} is not installed");
        eprintln!("skipped: {package} is not installed");
    }
    found
}

pub fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<_> = std::env::split_paths(&path).chain(["/usr/sbin".into()]).collect();
    folders.into_iter().map(move |folder| folder.join(program))
}

/// Runs a command to its end, which must be a success, and gives what it printed.
pub fn run(command: &mut Command, input: &str) -> String {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("room for the input");
    let output = command.stdin(file).output().unwrap_or_else(|e| panic!("{command:?}: {e}"));
    let [printed, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
    assert!(output.status.success(), "{command:?} failed: {errors}{printed}");
    printed.trim_end().to_owned()
}

/// A server's temporary folder. Under root it belongs to `nobody`, as whom the server runs.
pub struct Home {
    folder: TempDir,
    is_lent: bool,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let is_lent = folder.path().metadata().is_ok_and(|folder| folder.uid() == 0);
        if is_lent {
            chown(&folder, Some(NOBODY), Some(NOBODY)).expect("root can give a folder away");
        }
        Self { folder, is_lent }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A command that runs in the folder, as its owner, untouched by the caller's settings.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path()).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        if self.is_lent {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Starts a server and waits until `probe` succeeds. Another process may take the port first,
    /// so a server that ends is started again on another.
    pub fn serve(
        &self,
        server: impl Fn(u16) -> Command,
        probe: impl Fn(u16) -> Command,
    ) -> (Child, u16) {
        let log = self.path().join("server.log");
        let deadline = Instant::now() + PATIENCE;
        for _ in 0..3 {
            let free = TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr());
            let port = free.expect("a free port").port();
            let mut command = server(port);
            command.stdin(Stdio::null()).stdout(Stdio::null());
            command.stderr(File::create(&log).expect("a log file"));
            let mut child = command.spawn().expect("the server starts");
            while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
                if probe(port).output().is_ok_and(|output| output.status.success()) {
                    return (child, port);
                }
                sleep(Duration::from_millis(50));
            }
            child.kill().and_then(|()| child.wait()).expect("the server ends");
        }
        panic!("the server did not start: {}", fs::read_to_string(log).unwrap_or_default())
    }
}
