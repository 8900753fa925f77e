//! The Durable Object.
//!
//! It is exported by hand because `worker`'s wrappers parse and copy much of each request that the
//! router would then parse again.

use std::cell::OnceCell;
use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use cairn_api::Failure;
use cairn_catalog::{Catalog, Settings};
use tower_service::Service;
use wasm_bindgen::prelude::*;
use worker::js_sys::{Promise, Reflect};
use worker::wasm_bindgen_futures::future_to_promise;
use worker::worker_sys::DurableObjectState;
use worker::{console_error, console_log, web_sys};

use crate::host::{ObjectHost, storage_error};
use crate::model::ModelWorker;
use crate::{request, response};

#[wasm_bindgen(js_name = Catalog)]
pub struct CatalogObject {
    state: DurableObjectState,
    env: JsValue,
    opened: OnceCell<Opened>,
    /// Whether the first admin's link has been logged, if there is one.
    greeted: OnceCell<()>,
}

#[derive(Clone)]
struct Opened {
    host: Arc<ObjectHost>,
    catalog: Arc<Catalog>,
    router: Router,
}

#[wasm_bindgen(js_class = Catalog)]
impl CatalogObject {
    #[wasm_bindgen(constructor)]
    pub fn new(state: DurableObjectState, env: JsValue) -> Self {
        Self { state, env, opened: OnceCell::new(), greeted: OnceCell::new() }
    }

    pub fn fetch(&self, request: web_sys::Request) -> Promise {
        let opened = self.open().and_then(|opened| {
            self.greet(&opened.catalog, &request)?;
            opened.host.note_request(&request);
            Ok(opened.clone())
        });
        future_to_promise(async move {
            let answer = match (opened, request::read(&request).await) {
                (Ok(Opened { mut router, host, .. }), Some(read)) => {
                    let answer = router.call(read).await.unwrap_or_else(|e| match e {});
                    host.note_request(&request);
                    answer
                }
                (Ok(_), None) => {
                    let detail = "the request is malformed or was cut short";
                    Failure::new(StatusCode::BAD_REQUEST, detail).into_response()
                }
                (Err(error), _) => {
                    console_error!("could not open the catalog: {error}");
                    let detail = "the catalog could not be opened; the server's log says why";
                    Failure::new(StatusCode::SERVICE_UNAVAILABLE, detail).into_response()
                }
            };
            response::write(answer).await
        })
    }

    /// Does one slice of background work. The runtime tries again after an error.
    pub fn alarm(&self) -> Result<Promise, JsError> {
        let Opened { host, catalog, .. } = self.open()?.clone();
        Ok(future_to_promise(async move {
            host.work(catalog.work()).await.map_err(JsError::from)?;
            Ok(JsValue::UNDEFINED)
        }))
    }
}

impl CatalogObject {
    /// A failure is not remembered, so a passing fault ends with the next request.
    fn open(&self) -> cairn_catalog::Result<&Opened> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let settings =
            Settings::read(|name| Reflect::get(&self.env, &name.into()).ok()?.as_string())?;
        let model = ModelWorker::bound_in(&self.env).filter(|_| settings.semantic);
        let host = Arc::new(ObjectHost::new(self.state.storage().map_err(storage_error)?, model));
        let catalog = Arc::new(Catalog::open(host.clone(), settings)?);
        let router = cairn_api::router(catalog.clone());
        Ok(self.opened.get_or_init(|| Opened { host, catalog, router }))
    }

    /// Only a request says at which address the worker is reached.
    fn greet(&self, catalog: &Catalog, request: &web_sys::Request) -> cairn_catalog::Result<()> {
        if self.greeted.set(()).is_ok()
            && let Some(link) = catalog.first_admin_link()?
        {
            let url = request.url();
            let origin = url.split('/').take(3).collect::<Vec<_>>().join("/");
            console_log!("Sign in as the first admin (works once): {origin}{}", link.path);
        }
        Ok(())
    }
}
