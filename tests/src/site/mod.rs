//! A web site on its own loopback port that records what it is sent.

mod received;

use std::{
    net::TcpListener,
    path::Path,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, StatusCode},
    response::{Html, IntoResponse, Response},
};
use futures::{FutureExt, future::BoxFuture};
pub use received::{Received, Upload};
use tokio::task::JoinHandle;
use tower_http::services::ServeDir;

use crate::{paths, wait::Patience};

/// Forbids inline scripts, inline styles, `eval` and WebAssembly.
pub const STRICT_CSP: &str = "default-src 'self'; script-src 'self'; style-src 'self'";

type Handler = Arc<dyn Fn(Received) -> BoxFuture<'static, Response> + Send + Sync>;

#[derive(Default)]
struct Shared {
    routes: Mutex<Vec<(String, Handler)>>,
    received: Mutex<Vec<Received>>,
}

/// The route added last wins, and a path that ends in `*` is a prefix. A POST that has no route is
/// answered with a page that says "Received"; any other request gets a 404.
pub struct Site {
    port: u16,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

/// A response with markup in it, in standards mode and UTF-8.
pub fn html(markup: impl AsRef<str>) -> Response {
    Html(format!("<!doctype html>{}", markup.as_ref())).into_response()
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        // Without this, a small streamed chunk can wait 40 ms for an acknowledgement.
        let listener = axum::serve::ListenerExt::tap_io(listener, |s| drop(s.set_nodelay(true)));
        let shared = Arc::new(Shared::default());
        let app = Router::new().fallback(serve).with_state(shared.clone());
        let server = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Site { port, shared, server }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self, path: &str) -> String {
        self.url_on("127.0.0.1", path)
    }

    /// The same site as another origin. In test browsers any name under `.test` leads here.
    pub fn url_on(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.port)
    }

    /// Serves markup and returns its address, as do the other methods that add a route.
    pub fn page(&self, path: &str, markup: impl AsRef<str>) -> String {
        self.page_with_headers(path, &[], markup)
    }

    /// A page under [`STRICT_CSP`].
    pub fn strict_page(&self, path: &str, markup: impl AsRef<str>) -> String {
        self.page_with_headers(path, &[("content-security-policy", STRICT_CSP)], markup)
    }

    pub fn page_with_headers(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        markup: impl AsRef<str>,
    ) -> String {
        let headers: HeaderMap = headers
            .iter()
            .map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.parse().unwrap()))
            .collect();
        let markup = markup.as_ref().to_owned();
        self.route(path, move |_| (headers.clone(), html(&markup)))
    }

    /// Serves a script, a style sheet or any other fixed content.
    pub fn file(&self, path: &str, content_type: &str, contents: impl Into<Vec<u8>>) -> String {
        let response = ([("content-type", content_type.to_owned())], contents.into());
        self.route(path, move |_| response.clone())
    }

    /// Answers requests of any method with a function.
    pub fn route<R: IntoResponse>(
        &self,
        path: &str,
        handler: impl Fn(Received) -> R + Send + Sync + 'static,
    ) -> String {
        self.route_async(path, move |request| std::future::ready(handler(request).into_response()))
    }

    /// Like [`Site::route`], for answers that come late or never.
    pub fn route_async<F>(
        &self,
        path: &str,
        handler: impl Fn(Received) -> F + Send + Sync + 'static,
    ) -> String
    where
        F: Future<Output: IntoResponse> + Send + 'static,
    {
        let handler: Handler =
            Arc::new(move |request| handler(request).map(IntoResponse::into_response).boxed());
        self.shared.routes.lock().unwrap().push((path.to_owned(), handler));
        self.url(path.trim_end_matches('*'))
    }

    /// Serves a folder, absolute or relative to the checkout, under a prefix such as `/docs`.
    /// The address returned ends in a slash.
    pub fn folder(&self, prefix: &str, folder: impl AsRef<Path>) -> String {
        let folder = paths::root().join(folder);
        assert!(folder.is_dir(), "{} is not a folder", folder.display());
        let prefix = prefix.trim_end_matches('/').to_owned();
        self.route_async(&format!("{prefix}/*"), move |request| {
            let mut files = ServeDir::new(&folder);
            let inner = Request::get(&request.path[prefix.len()..]).body(Body::empty()).unwrap();
            async move {
                match request.method.as_str() {
                    "POST" => acknowledgement(),
                    _ => files
                        .try_call(inner)
                        .await
                        .map_err(|_| StatusCode::NOT_FOUND)
                        .into_response(),
                }
            }
        })
    }

    /// Serves a package from the `package.json` of `tests/tests/AREA`.
    pub fn npm_package(&self, prefix: &str, area: &str, package: &str) -> String {
        let folder = paths::root().join(format!("tests/tests/{area}/node_modules/{package}"));
        assert!(folder.is_dir(), "{package} is missing: run `npm ci` in tests/tests/{area}");
        self.folder(prefix, folder)
    }

    /// Every request so far, oldest first, but for the browser's own for an icon and the
    /// extension's for a server card.
    pub fn requests(&self) -> Vec<Received> {
        self.shared.received.lock().unwrap().clone()
    }

    pub fn requests_to(&self, path: &str) -> Vec<Received> {
        self.requests().into_iter().filter(|request| request.path == path).collect()
    }

    /// Every POST so far, to any path.
    pub fn posts(&self) -> Vec<Received> {
        self.requests().into_iter().filter(|request| request.method == "POST").collect()
    }

    /// The first request that passes `test`, whether it has come already or is yet to.
    pub async fn wait_for(&self, test: impl Fn(&Received) -> bool) -> Received {
        let mut patience = Patience::new();
        loop {
            let requests = self.requests();
            if let Some(request) = requests.iter().find(|request| test(request)) {
                return request.clone();
            }
            let seen: Vec<_> = requests.iter().map(|r| (&r.method, &r.path)).collect();
            assert!(patience.pause().await, "the request never came; the site got {seen:?}");
        }
    }

    pub async fn wait_for_request(&self, path: &str) -> Received {
        self.wait_for(|request| request.path == path).await
    }

    pub async fn wait_for_post(&self, path: &str) -> Received {
        self.wait_for(|request| request.method == "POST" && request.path == path).await
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn serve(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let request = match Received::read(request).await {
        Ok(request) => request,
        Err(error) => return (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    };
    if request.path != "/favicon.ico" && !request.path.starts_with("/.well-known/") {
        shared.received.lock().unwrap().push(request.clone());
    }
    let matches = |route: &str| match route.strip_suffix('*') {
        Some(prefix) => request.path.starts_with(prefix),
        None => request.path == route,
    };
    let route = shared.routes.lock().unwrap().iter().rfind(|(path, _)| matches(path)).cloned();
    match route {
        Some((_, handler)) => handler(request).await,
        None if request.method == "POST" => acknowledgement(),
        None => (StatusCode::NOT_FOUND, html("<h1>Not found</h1>")).into_response(),
    }
}

fn acknowledgement() -> Response {
    html("<title>Received</title><h1>Received</h1>")
}
