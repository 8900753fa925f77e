//! A server on a free loopback port that answers as a test says, and keeps each call.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use percent_encoding::percent_decode_str;
use tiny_http::{HTTPVersion, Header, Request, Response, Server};

#[derive(Debug, Clone)]
pub struct Call {
    pub method: String,
    /// The path and query as they were sent.
    pub target: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    /// By names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Call {
    fn read(request: &mut Request) -> Self {
        let target = request.url().to_owned();
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let header = |h: &Header| (h.field.to_string().to_lowercase(), h.value.to_string());
        Self {
            method: request.method().to_string(),
            path: percent_decode_str(path).decode_utf8().unwrap().into_owned(),
            query: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers: request.headers().iter().map(header).collect(),
            body: std::io::read_to_string(request.as_reader()).unwrap(),
            target,
        }
    }
}

pub type Answer = Response<std::io::Cursor<Vec<u8>>>;

/// It asks to be tried again at once, so that no test waits.
pub fn answer(status: u16, body: impl ToString) -> Answer {
    let answer = Response::from_string(body.to_string()).with_status_code(status);
    answer.with_header(header("retry-after", "0"))
}

pub fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).unwrap()
}

pub struct Loopback {
    pub url: String,
    server: Arc<Server>,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Loopback {
    pub fn start(mut answer: impl FnMut(&Call) -> Answer + Send + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let calls = Arc::<Mutex<Vec<Call>>>::default();
        let (serving, kept) = (server.clone(), calls.clone());
        std::thread::spawn(move || {
            for mut request in serving.incoming_requests() {
                let call = Call::read(&mut request);
                let answer = answer(&call);
                kept.lock().unwrap().push(call);
                // HTTP/1.0 ends the connection. Open ones can starve tiny_http's pool of threads.
                let mut writer = request.into_writer();
                let sent = answer.raw_print(&mut writer, HTTPVersion(1, 0), &[], false, None);
                sent.and_then(|()| writer.flush()).ok();
            }
        });
        Self { url, server, calls }
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
