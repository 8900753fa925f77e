use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rusqlite::Connection;
use tempfile::TempDir;

use super::{Caller, Value, json};

pub const ADMIN_TOKEN: &str = "the-first-admins-token-in-these-tests";
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Native,
    Edge,
}

pub fn program(variable: &str) -> Command {
    let path = env::var_os(variable).unwrap_or_else(|| {
        panic!("{variable} is not set; run these tests with `cargo xtask test`")
    });
    let mut command = Command::new(path);
    for inherited in ["CAIRN_ADMIN_TOKEN", "CAIRN_DEMO_ACCOUNTS", "CAIRN_TOKEN", "CAIRN_URL"] {
        command.env_remove(inherited);
    }
    command
}

#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(25));
    }
}

impl Host {
    pub fn command(self, data: &Path) -> Command {
        let (variable, subcommand) = match self {
            Self::Native => ("CAIRN_BIN", "serve"),
            Self::Edge => ("CAIRN_XTASK", "edge"),
        };
        let mut command = program(variable);
        command.args([subcommand, "--port", "0", "--data"]).arg(data).stdin(Stdio::null());
        command.env("CAIRN_SEMANTIC", "off");
        command
    }

    /// Starts an empty catalog that searches by keywords alone.
    pub fn start(self) -> Server {
        self.start_as(Some(ADMIN_TOKEN))
    }

    pub fn start_as(self, admin_token: Option<&str>) -> Server {
        self.launch(admin_token, false, &[])
    }

    /// Starts an empty catalog with the embedding model.
    pub fn start_with_meaning(self) -> Server {
        self.launch(Some(ADMIN_TOKEN), true, &[])
    }

    /// Starts an empty catalog with these variables set. They last through restarts.
    pub fn start_with_env(self, variables: &[(&str, &str)]) -> Server {
        self.launch(Some(ADMIN_TOKEN), false, variables)
    }

    fn launch(self, admin_token: Option<&str>, meaning: bool, env: &[(&str, &str)]) -> Server {
        let folder = tempfile::tempdir().unwrap();
        let mut variables = Variables::new();
        set_variables(&mut variables, env);
        let data = folder.path().join("data");
        let process = Process::start(self, &data, admin_token, meaning, &variables);
        Server { host: self, meaning, variables, process, folder }
    }

    #[track_caller]
    pub fn start_with(self, records: &[Value]) -> Server {
        let server = self.start();
        server.admin().import(records).ok();
        server
    }
}

type Variables = BTreeMap<String, String>;

fn set_variables(variables: &mut Variables, to: &[(&str, &str)]) {
    variables.extend(to.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
}

struct Process {
    child: Child,
    url: String,
    printed: Vec<String>,
    output: Receiver<String>,
}

impl Process {
    fn start(
        host: Host,
        data: &Path,
        admin_token: Option<&str>,
        meaning: bool,
        variables: &Variables,
    ) -> Self {
        let mut command = host.command(data);
        if meaning {
            command.env_remove("CAIRN_SEMANTIC");
        }
        command.envs(admin_token.map(|token| ("CAIRN_ADMIN_TOKEN", token))).envs(variables);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, output) = mpsc::channel();
        thread::spawn(move || lines.for_each(|line| drop(sender.send(line))));
        let mut process = Self { child, url: String::new(), printed: Vec::new(), output };
        process.url = process.printed_after("running at ");
        process
    }

    /// The word that follows `marker` in what the server prints.
    fn printed_after(&mut self, marker: &str) -> String {
        loop {
            if let Some((_, rest)) = self.printed.iter().find_map(|line| line.split_once(marker)) {
                return rest.split_whitespace().next().unwrap().to_owned();
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(line) => self.printed.push(line),
                Err(_) => panic!("the server never printed {marker:?}, only {:?}", self.printed),
            }
        }
    }

    fn stop(&mut self) -> ExitStatus {
        if self.child.try_wait().unwrap().is_none() {
            signal("TERM", &self.child.id().to_string());
        }
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

fn signal(name: &str, pid: &str) {
    Command::new("kill").args(["-s", name, pid]).status().unwrap();
}

/// A running host with a data folder of its own. Both go when it is dropped.
pub struct Server {
    pub host: Host,
    meaning: bool,
    variables: Variables,
    process: Process,
    folder: TempDir,
}

impl Server {
    pub fn url(&self) -> &str {
        &self.process.url
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn anonymous(&self) -> Caller {
        Caller::new(self.url())
    }

    pub fn bearer(&self, token: &str) -> Caller {
        self.anonymous().with_token(token)
    }

    pub fn admin(&self) -> Caller {
        self.bearer(ADMIN_TOKEN)
    }

    #[track_caller]
    pub fn token(&self, user: &str) -> String {
        let token = self.admin().post("tokens", &json!({ "user": user })).ok();
        token["token"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn user(&self, user: &str) -> Caller {
        self.bearer(&self.token(user))
    }

    /// The web app, signed out.
    pub fn app(&self) -> Caller {
        self.anonymous().with_header("x-cairn-app", "1")
    }

    #[track_caller]
    pub fn link_code(&self, user: &str) -> String {
        let link = self.admin().post("sign-in-links", &json!({ "user": user })).ok();
        link["path"].as_str().unwrap().strip_prefix("/sign-in#").unwrap().to_owned()
    }

    /// The web app, signed in by a link.
    #[track_caller]
    pub fn browser(&self, user: &str) -> Caller {
        self.app()
            .with_cookie_of(&self.app().post("session", &json!({ "code": self.link_code(user) })))
    }

    /// The code of the link that a new catalog prints.
    pub fn first_sign_in_code(&mut self) -> String {
        self.process.printed_after("/sign-in#")
    }

    pub fn stop(&mut self) -> ExitStatus {
        self.process.stop()
    }

    /// Stops the server if it runs, and starts another on the same data.
    pub fn restart(&mut self) {
        self.restart_with_env(&[]);
    }

    /// Restarts with these variables set, over those that it had. An empty value unsets one.
    pub fn restart_with_env(&mut self, variables: &[(&str, &str)]) {
        self.stop();
        set_variables(&mut self.variables, variables);
        let (data, token) = (self.data(), Some(ADMIN_TOKEN));
        self.process = Process::start(self.host, &data, token, self.meaning, &self.variables);
    }

    /// `kill -9` of the process that holds the catalog. On the edge that is xtask's workerd.
    pub fn crash(&mut self) {
        match self.host {
            Host::Native => {
                self.process.child.kill().unwrap();
                self.process.child.wait().unwrap();
            }
            Host::Edge => {
                let parent = self.process.child.id().to_string();
                let child = Command::new("pgrep").args(["-P", &parent]).output().unwrap().stdout;
                let workerd: u32 = str::from_utf8(&child).unwrap().trim().parse().unwrap();
                signal("KILL", &workerd.to_string());
            }
        }
    }

    /// Waits for background work to end, and returns the status.
    pub fn settled(&self) -> Value {
        let admin = self.admin();
        wait_until("merging ends", || admin.get("status").ok()["merging"] == false);
        admin.get("status").ok()
    }

    /// Stops the server and opens the SQLite file that holds its catalog.
    pub fn database(&mut self) -> Connection {
        self.stop();
        let files = files_below(&self.data()).into_iter();
        files
            .filter(|path| path.extension().is_some_and(|extension| extension == "sqlite"))
            .map(|path| Connection::open(path).unwrap())
            .find(|database| database.table_exists(None, "meta").unwrap())
            .expect("no SQLite file holds a catalog")
    }

    pub fn files(&self) -> Vec<PathBuf> {
        files_below(&self.data())
    }
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}
