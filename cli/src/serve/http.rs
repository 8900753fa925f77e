//! Takes connections, and decides on which threads each request runs.

use std::convert::Infallible;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Router, ServiceExt as _};
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tower::ServiceExt as _;

use super::linger::Lingering;
use super::web;
use crate::terminal::note;

/// How long a stopping server waits for the requests under way.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Site {
    pub api: Router,
    /// Changes take long and wait for the disk, so they have threads of their own. Reads are
    /// short, and run on the thread that holds their connection.
    pub changes: Handle,
    pub web_folder: Option<Arc<Path>>,
}

impl Site {
    async fn answer(self, request: Request) -> Result<Response, Infallible> {
        if !cairn_api::is_api_path(request.uri().path()) {
            return Ok(web::respond(&request, self.web_folder.as_deref()));
        }
        if request.method().is_safe() {
            return self.api.oneshot(request).await;
        }
        let change = self.changes.spawn(self.api.oneshot(request.map(Lingering)));
        change.await.unwrap_or_else(|_| Ok(StatusCode::INTERNAL_SERVER_ERROR.into_response()))
    }

    pub async fn serve(self, listener: TcpListener, stop: impl Future) -> io::Result<()> {
        let listener = listener.tap_io(|connection| {
            // This fails only on a connection that is closed already.
            let _ = connection.set_nodelay(true);
        });
        let service = tower::service_fn(move |request| self.clone().answer(request));
        let (keep_listening, stopped) = oneshot::channel::<()>();
        let server = axum::serve(listener, service.into_make_service())
            .with_graceful_shutdown(async { drop(stopped.await) });
        let deadline = async {
            stop.await;
            drop(keep_listening);
            tokio::time::sleep(GRACE).await;
            note("Stopping without waiting any longer for open requests.");
        };
        tokio::select! {
            outcome = server => outcome,
            () = deadline => Ok(()),
        }
    }
}

/// Catches the signals from this call on, not from when the future is first awaited.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}
