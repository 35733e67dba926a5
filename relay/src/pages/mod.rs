//! The relay's own pages. They are plain forms, and run no script.

mod dashboard;
mod sign_in;
mod views;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::header::CONTENT_TYPE,
    response::Redirect,
    routing::{get, post},
};

pub use self::sign_in::SignIns;
use crate::{Shared, limits};

const DASHBOARD: &str = "/dashboard";
const SIGN_IN: &str = "/sign-in";

pub fn routes() -> Router<Shared> {
    let style = ([(CONTENT_TYPE, "text/css")], include_str!("style.css"));
    Router::new()
        .route("/", get(Redirect::to(DASHBOARD)))
        .route("/style.css", get(style))
        .route(SIGN_IN, get(sign_in::show).post(sign_in::submit))
        .route(DASHBOARD, get(dashboard::show).post(dashboard::create_token))
        .route("/dashboard/revoke", post(dashboard::revoke))
        .route("/dashboard/password", post(dashboard::change_password))
        .layer(DefaultBodyLimit::max(limits::FORM_BYTES))
}
