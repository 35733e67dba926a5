//! A spreadsheet of companies, and a small web in which to look for them.

use axum::response::{IntoResponse, Redirect};
use outrigger_tests::{Site, html};
use serde_json::{Value, json};

use super::{App, laid_out};

const TREES: [&str; 11] =
    ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine", "Rowan"];
/// The search finds only a directory's entry for it.
pub const UNLISTED: &str = "Elm Tools";
/// Its domain is for sale.
pub const LAPSED: &str = "Oak Paper";
/// The search still has its old address, which redirects.
const MOVED: &str = "Birch Paper";

pub const WEBSITE_COLUMN: usize = 2;

pub fn companies() -> Vec<String> {
    TREES.iter().flat_map(|tree| [format!("{tree} Tools"), format!("{tree} Paper")]).collect()
}

/// They share a domain, which spares the browser starting a process for each.
pub fn host(company: &str) -> String {
    format!("{}.firms.test", company.to_lowercase().replace(' ', "-"))
}

pub fn sheet() -> App {
    let app = App::start("Gridly");
    let row = |(company, at): (String, usize)| {
        json!([company, (["Bergen", "Porto", "Graz"][at % 3]), "", (["Robin", ""][at % 2])])
    };
    let cells: Value = companies().into_iter().zip(0..).map(row).collect();
    app.show("/", "sheet.html");
    app.api("cells", move |_| cells.clone());
    app.api("cell", |_| Value::Null);
    app
}

/// A search engine at `/search`, and each company's site under its own host name.
pub fn web() -> Site {
    let web = Site::start();
    let port = web.port();
    let address = move |host: &str| format!("http://{host}:{port}/");
    web.route("/search", move |request| {
        let result = |host: &str, title: &str, text: &str| {
            format!("<article><h3><a href='{}'>{title}</a></h3><p>{text}</article>", address(host))
        };
        let mut results = result("bargains.test", "Supplies at half price", "Sponsored");
        for name in companies().iter().filter(|name| request.field("q").contains(*name)) {
            results += &result("directory.test", &format!("{name} | Firm Directory"), "Reviews");
            let own = if name == MOVED { "old-mill.test".into() } else { host(name) };
            if name != UNLISTED {
                results += &result(&own, &format!("{name}: Home"), "Quality since 1952");
            }
        }
        html(laid_out("Seeker", &results))
    });
    web.route("/", move |request| {
        match companies().into_iter().find(|name| host(name) == request.host()) {
            None if request.host() == "old-mill.test" => {
                Redirect::permanent(&address(&host(MOVED))).into_response()
            }
            Some(name) if name != LAPSED => {
                html(laid_out(&name, &format!("<h1>Welcome to {name}</h1><p>Quality since 1952.")))
            }
            _ => html("<h1>This domain is for sale</h1>"),
        }
    });
    web
}
