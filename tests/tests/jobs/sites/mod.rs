//! The sites on which the jobs are done. Their pages are in `../pages`.

pub mod blog;
pub mod careers;
pub mod contacts;
pub mod flights;
pub mod mail;
pub mod orders;
pub mod services;
pub mod suppliers;

use std::{fs, ops::Deref, sync::Arc};

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use outrigger_tests::{Received, Site, html, paths};
use serde_json::Value;

pub const SESSION: &str = "session";

pub fn fixture(name: &str) -> String {
    fs::read_to_string(paths::root().join("tests/tests/jobs/pages").join(name)).unwrap()
}

/// `main` with a site's header and footer around it.
fn laid_out(brand: &str, main: &str) -> String {
    fixture("layout.html").replace("{{brand}}", brand).replace("{{main}}", main)
}

fn is_signed_in(request: &Received) -> bool {
    request.header("cookie").is_some_and(|cookies| cookies.contains(SESSION))
}

/// A site with a name of its own, whose pages and data need a sign-in.
#[derive(Clone)]
pub struct App {
    site: Arc<Site>,
    brand: &'static str,
}

impl Deref for App {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl App {
    fn start(brand: &'static str) -> Self {
        let site = Site::start();
        site.route("/sign-in", move |request| match request.method.as_str() {
            "POST" => {
                let cookie = [("set-cookie", format!("{SESSION}=renewed; HttpOnly"))];
                (cookie, Redirect::to("/")).into_response()
            }
            _ => html(laid_out(brand, &fixture("sign-in.html"))),
        });
        App { site: Arc::new(site), brand }
    }

    pub fn brand(&self) -> &'static str {
        self.brand
    }

    pub fn address(&self, path: &str) -> String {
        self.url_on(&format!("{}.test", self.brand.to_lowercase()), path)
    }

    fn show(&self, path: &str, page: &str) {
        let (brand, page) = (self.brand, page.to_owned());
        self.private(path, move |_| html(laid_out(brand, &fixture(&page))));
    }

    fn private<R: IntoResponse>(
        &self,
        path: &str,
        answer: impl Fn(&Received) -> R + Send + Sync + 'static,
    ) {
        self.route(path, move |request| match is_signed_in(&request) {
            true => answer(&request).into_response(),
            false if request.path.starts_with("/api/") => StatusCode::UNAUTHORIZED.into_response(),
            false => Redirect::to("/sign-in").into_response(),
        });
    }

    fn api(&self, name: &str, answer: impl Fn(&Received) -> Value + Send + Sync + 'static) {
        self.private(&format!("/api/{name}"), move |request| Json(answer(request)));
    }

    /// The body of each request to one of its endpoints.
    pub fn sent(&self, name: &str) -> Vec<Value> {
        self.requests_to(&format!("/api/{name}")).iter().map(Received::json).collect()
    }

    /// Every path that was posted to, in order.
    pub fn written(&self) -> Vec<String> {
        self.posts().into_iter().map(|post| post.path).collect()
    }
}
