//! Other people's servers that stand in for S3 and Cloud Storage, each on a free loopback port.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use cairn_readers::{Environment, http};
use cairn_shared::id::url_encode;
use tempfile::TempDir;
use ureq::http::Request;

use crate::support::python_program;

pub fn environment(variables: &[(&str, &str)]) -> Environment {
    variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// A program of the tests' Python environment. It ends when this is dropped.
pub struct Server {
    process: Child,
    pub url: String,
    _home: TempDir,
}

impl Server {
    /// The port is added to the arguments.
    pub fn start(program: &str, arguments: &[&str], env: &[(&str, &str)]) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let home = tempfile::tempdir().unwrap();
        let process = Command::new(python_program(program))
            .args(arguments)
            .args(["--port", &address.port().to_string()])
            .current_dir(home.path())
            .env_clear()
            .env("HOME", home.path())
            .envs(env.iter().copied())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap_or_else(|error| panic!("{program} does not start: {error}"));
        let mut server = Self { process, url: format!("http://{address}"), _home: home };
        let started = Instant::now();
        while TcpStream::connect(address).is_err() {
            assert!(server.process.try_wait().unwrap().is_none(), "{program} ended at its start");
            assert!(started.elapsed() < Duration::from_secs(120), "{program} does not listen");
            std::thread::sleep(Duration::from_millis(50));
        }
        server
    }

    /// Sends a call that must succeed.
    pub fn call(&self, method: &str, target: &str, content_type: &str, body: &[u8]) -> Vec<u8> {
        let request = || {
            let head = Request::builder().method(method).uri(format!("{}{target}", self.url));
            // moto reads the service from it, and checks nothing.
            let scope = "AWS4-HMAC-SHA256 Credential=test/20270101/eu-west-1/s3/aws4_request";
            let head = head.header("authorization", scope).header("content-type", content_type);
            Ok(head.body(body.to_vec())?)
        };
        let reply = http::send(request, |_| false).unwrap();
        http::success(reply, |body| Some(String::from_utf8_lossy(body).into())).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// An emulator with one empty bucket, named `lake`.
pub struct Lake {
    pub server: Server,
    /// `s3://lake` or `gs://lake`.
    pub location: &'static str,
    /// Its address and dummy credentials, for `Config::env`.
    pub env: Environment,
}

impl Lake {
    pub fn s3() -> Self {
        let quiet = [("AWS_EC2_METADATA_DISABLED", "true")];
        let server = Server::start("moto_server", &["--host", "127.0.0.1"], &quiet);
        let region = "<CreateBucketConfiguration><LocationConstraint>eu-west-1\
                      </LocationConstraint></CreateBucketConfiguration>";
        server.call("PUT", "/lake", "application/xml", region.as_bytes());
        let env = s3_environment(&server.url);
        Self { server, location: "s3://lake", env }
    }

    pub fn gcs() -> Self {
        let arguments = ["start", "--host", "127.0.0.1", "--in-memory", "--quiet"];
        let server = Server::start("gcp-storage-emulator", &arguments, &[]);
        server.call(
            "POST",
            "/storage/v1/b?project=shop",
            "application/json",
            br#"{"name":"lake"}"#,
        );
        let env = environment(&[
            ("STORAGE_EMULATOR_HOST", &server.url),
            ("GOOGLE_OAUTH_ACCESS_TOKEN", "dummy-token"),
        ]);
        Self { server, location: "gs://lake", env }
    }

    pub fn put(&self, key: &str, content: impl AsRef<[u8]>) {
        if self.location == "gs://lake" && content.as_ref().is_empty() {
            // The emulator fails on a plain upload of nothing.
            let name = serde_json::json!({"name": key});
            let parts = format!(
                "--b\r\nContent-Type: application/json\r\n\r\n{name}\r\n\
                 --b\r\nContent-Type: text/plain\r\n\r\n\r\n--b--"
            );
            let target = "/upload/storage/v1/b/lake/o?uploadType=multipart";
            self.server.call("POST", target, "multipart/related; boundary=b", parts.as_bytes());
            return;
        }
        let key = url_encode(key);
        let (method, target) = match self.location {
            "s3://lake" => ("PUT", format!("/lake/{}", key.replace("%2F", "/"))),
            _ => ("POST", format!("/upload/storage/v1/b/lake/o?uploadType=media&name={key}")),
        };
        self.server.call(method, &target, "application/octet-stream", content.as_ref());
    }

    /// Uploads all below a folder, to keys that start with `prefix/`.
    pub fn put_folder(&self, prefix: &str, folder: &Path) {
        for item in folder.read_dir().unwrap().map(Result::unwrap) {
            let key = format!("{prefix}/{}", item.file_name().to_string_lossy());
            match item.path().is_dir() {
                true => self.put_folder(&key, &item.path()),
                false => self.put(&key, std::fs::read(item.path()).unwrap()),
            }
        }
    }
}

pub fn s3_environment(endpoint: &str) -> Environment {
    environment(&[
        ("AWS_ENDPOINT_URL", endpoint),
        ("AWS_ACCESS_KEY_ID", "dummy-key"),
        ("AWS_SECRET_ACCESS_KEY", "dummy-secret"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ])
}
