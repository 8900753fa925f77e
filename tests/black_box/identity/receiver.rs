//! A server on this machine that keeps what it is sent, and answers as it is told to.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;

use tiny_http::{Response, Server};

#[derive(Debug, Clone)]
pub struct Received {
    pub headers: BTreeMap<String, String>,
    pub body: String,
    /// What it was answered.
    pub status: u16,
}

pub struct Receiver {
    pub url: String,
    server: Arc<Server>,
    answer: Arc<Mutex<(u16, String)>>,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (answer, received) =
            (Arc::new(Mutex::new((200, String::new()))), Arc::<Mutex<Vec<_>>>::default());
        let url = format!("http://{}", server.server_addr());
        let receiver = Self {
            url,
            server: server.clone(),
            answer: answer.clone(),
            received: received.clone(),
        };
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let headers = request
                    .headers()
                    .iter()
                    .map(|it| (it.field.to_string().to_lowercase(), it.value.to_string()));
                let headers = headers.collect();
                let body = std::io::read_to_string(request.as_reader()).unwrap();
                let (status, text) = answer.lock().unwrap().clone();
                received.lock().unwrap().push(Received { headers, body, status });
                // The catalog may have been stopped meanwhile.
                let _ = request.respond(Response::from_string(text).with_status_code(status));
            }
        });
        receiver
    }

    pub fn answer(&self, status: u16, body: &str) {
        *self.answer.lock().unwrap() = (status, body.to_owned());
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
