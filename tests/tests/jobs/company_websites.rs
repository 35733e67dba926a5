//! Looking up each company of a spreadsheet on the web, and writing its address in its row.

use outrigger_tests::Reply;
use protocol::{
    approval::Decision,
    chat::Outcome,
    panel::Request,
    settings::{Search, SearchEngine, Settings},
};
use serde_json::{Value, json};

use crate::{
    desk::Desk,
    model::{Model, between, done, scripted, step},
    sites::suppliers::{self, LAPSED, UNLISTED, WEBSITE_COLUMN, companies, host},
};

const MISS: &str = "Not found";

fn work(model: &mut Model) -> Reply {
    let sheet = model.seen();
    let numbered = sheet.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
    let names: Vec<&str> = numbered.filter_map(|row| row.split(" | ").nth(1)).collect();
    let queries = names.chunks(8).map(|some| json!({ "query": some.join(" OR ") }));
    let results = model.call_each("web_search", queries).concat();
    let link = |name: &&str| {
        let title = format!("[{name}: Home](");
        results.contains(&title).then(|| json!({ "url": between(&results, &title, ")") }))
    };
    let links: Vec<Value> = names.iter().filter_map(link).collect();
    let first = model.call("open_tab", links[0].clone());
    let pages = [vec![first], model.call_each("navigate", links[1..].to_vec())].concat();
    model.call("close_tab", json!({}));

    let enter = |name: &&str| {
        let page = pages.iter().find(|page| page.contains(&format!("# Welcome to {name}")));
        let address = page.map_or(MISS, |page| between(page, " — ", "\n"));
        step("fill", &format!("cell \"Website\" in {name:?}"), address)
    };
    model.act(names.iter().map(enter));
    done("The sheet is filled in.")
}

#[tokio::test]
async fn visited_addresses_and_misses_go_into_their_own_cells_and_no_others() {
    let (sheet, web, model) = (suppliers::sheet(), suppliers::web(), scripted(work));
    model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
    let desk = Desk::at(&sheet, &model).await;
    let search = Search { engine: SearchEngine::Searxng, address: web.url_on("seeker.test", "") };
    let settings = Settings { search, ..desk.browser.request(Request::Settings).await };
    desk.browser.request::<()>(Request::SaveSettings { settings }).await;

    desk.panel.send("Find each company's website and add it to my sheet.").await;
    desk.decide(Decision::Allow, &["seeker.test", "Alder"]).await;
    assert_eq!(desk.ending().await, Outcome::Done);

    let visited = |name: &str| web.requests_to("/").iter().any(|page| page.host() == host(name));
    let edit = |(name, row): (&String, usize)| {
        let value = match name.as_str() {
            UNLISTED | LAPSED => MISS.into(),
            _ if visited(name) => web.url_on(&host(name), "/"),
            _ => panic!("the site of {name} was never visited"),
        };
        json!({ "row": row, "column": WEBSITE_COLUMN, "value": value })
    };
    assert_eq!(sheet.sent("cell"), companies().iter().zip(0..).map(edit).collect::<Vec<_>>());
    assert_eq!((sheet.posts().len(), desk.cards_shown().await), (20 + 2, 1));
}
