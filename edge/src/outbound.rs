//! The catalog's calls to other servers.

use cairn_catalog::host::{HttpReply, HttpRequest, NoReply};
use futures_util::StreamExt;
use futures_util::future::{Either, select};
use worker::{
    AbortController, AbortSignal, Delay, Fetch, Headers, Method, Request, RequestInit,
    RequestRedirect,
};

async fn exchange(request: HttpRequest, signal: &AbortSignal) -> worker::Result<HttpReply> {
    let HttpRequest { url, headers: given, body, reply_bytes } = request;
    let headers = Headers::new();
    given.iter().try_for_each(|(name, value)| headers.set(name, value))?;
    let mut init = RequestInit::new();
    init.with_method(if body.is_some() { Method::Post } else { Method::Get })
        .with_headers(headers)
        .with_redirect(RequestRedirect::Manual)
        .with_body(body.map(Into::into));
    let mut response =
        Fetch::Request(Request::new_with_init(&url, &init)?).send_with_signal(signal).await?;
    let mut body = Vec::new();
    // A reply without a body has no stream.
    if let Ok(mut chunks) = response.stream() {
        while body.len() < reply_bytes
            && let Some(chunk) = chunks.next().await
        {
            body.extend(chunk?);
        }
    }
    body.truncate(reply_bytes);
    Ok(HttpReply { status: response.status_code(), body })
}

pub async fn call(request: HttpRequest) -> Result<HttpReply, NoReply> {
    let controller = AbortController::default();
    let signal = controller.signal();
    match select(Box::pin(exchange(request, &signal)), Delay::from(HttpRequest::PATIENCE)).await {
        Either::Left((reply, _)) => reply.map_err(|_| NoReply::Broken),
        Either::Right(_) => {
            controller.abort();
            Err(NoReply::TimedOut)
        }
    }
}
