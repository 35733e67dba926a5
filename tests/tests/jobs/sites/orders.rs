//! A developer's own app, in which making a shipping label is broken.

use axum::http::StatusCode;

use super::App;

pub fn start() -> App {
    let app = App::start("Parcelry");
    app.show("/", "orders.html");
    app.show("/label", "label.html");
    app.api("me", |_| "Robin".into());
    app.private("/api/labels", |_| (StatusCode::INTERNAL_SERVER_ERROR, "no rate for Courier"));
    app
}
