//! A small site to try the agent on: a form, a table and an article.

use anyhow::Result;
use axum::{
    Form, Router,
    response::Html,
    routing::{get, post},
};
use html_escape::encode_text;
use tokio::net::TcpListener;

/// The same port each time keeps what the agent has learnt of the site valid.
const USUAL_PORT: u16 = 4680;

const PAGES: [(&str, &str, &str); 3] = [
    ("/", "Rent a canoe", include_str!("../demo/rent.html")),
    ("/fleet", "The fleet", include_str!("../demo/fleet.html")),
    ("/guide", "Your first paddle", include_str!("../demo/guide.html")),
];

/// Serves the site in the background and returns its address.
pub async fn serve() -> Result<String> {
    let listener = match TcpListener::bind(("127.0.0.1", USUAL_PORT)).await {
        Ok(listener) => listener,
        Err(_) => TcpListener::bind(("127.0.0.1", 0)).await?,
    };
    let url = format!("http://{}/", listener.local_addr()?);
    let style = ([("content-type", "text/css")], include_str!("../demo/style.css"));
    let mut app = Router::new().route("/style.css", get(style)).route("/requests", post(receipt));
    for (path, title, main) in PAGES {
        app = app.route(path, get(page(title, main)));
    }
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(url)
}

async fn receipt(Form(fields): Form<Vec<(String, String)>>) -> Html<String> {
    let row = |(name, value): &(String, String)| {
        format!("<tr><th scope=row>{}<td>{}", encode_text(name), encode_text(value))
    };
    let rows: String = fields.iter().map(row).collect();
    page("Request received", &format!("<p>This is what the server got.</p><table>{rows}</table>"))
}

fn page(title: &str, main: &str) -> Html<String> {
    let link = |(path, name, _): (&str, &str, &str)| {
        let current = if name == title { " aria-current=page" } else { "" };
        format!("<a href=\"{path}\"{current}>{name}</a>")
    };
    let links = PAGES.map(link).concat();
    Html(format!(include_str!("../demo/layout.html"), title = title, links = links, main = main))
}
