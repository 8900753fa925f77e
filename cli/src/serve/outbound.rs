//! The catalog's calls to other servers.

use std::io::Read;
use std::sync::LazyLock;

use cairn_catalog::host::{HttpReply, HttpRequest, NoReply};
use ureq::Agent;
use ureq::http::Request;

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    cairn_readers::http::agent().timeout_global(Some(HttpRequest::PATIENCE)).build().new_agent()
});

fn exchange(
    HttpRequest { url, headers, body, reply_bytes }: HttpRequest,
) -> Result<HttpReply, ureq::Error> {
    let request = headers
        .into_iter()
        .fold(Request::builder().uri(url), |request, (name, value)| request.header(name, value));
    let response = match body {
        Some(body) => AGENT.run(request.method("POST").body(body)?),
        None => AGENT.run(request.body(())?),
    };
    let (head, reply) = response?.into_parts();
    let mut body = Vec::new();
    reply.into_reader().take(reply_bytes as u64).read_to_end(&mut body)?;
    Ok(HttpReply { status: head.status.as_u16(), body })
}

pub async fn call(request: HttpRequest) -> Result<HttpReply, NoReply> {
    let outcome =
        tokio::task::spawn_blocking(|| exchange(request)).await.map_err(|_| NoReply::Broken)?;
    outcome.map_err(|error| match error {
        ureq::Error::Timeout(_) => NoReply::TimedOut,
        _ => NoReply::Broken,
    })
}
