//! The MCP servers that a site publishes in server cards.

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use agent::outside::{self, cards};
use futures::future::{FutureExt, LocalBoxFuture, Shared, join_all};
use http::{Method, header::ACCEPT};
use models::transport;
use protocol::{
    Timestamp,
    outside::{Source, Tool},
};
use serde_json::Value;
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::{LOOK_MS, mcp};
use crate::{
    platform::{self, within},
    providers::network,
    worker::worker,
};

/// A site's answer, which is mostly that it has none, is good for this long.
const FRESH_MS: u64 = 60 * 60 * 1000;
/// How long the first turn on a site waits. What comes later is told with a later result.
const FIRST_WAIT_MS: u64 = 100;
const LARGEST_CARD: usize = 256 << 10;

type Found = Vec<(Tool, Rc<mcp::Client>)>;
type Search = Shared<LocalBoxFuture<'static, Found>>;

thread_local! {
    static SEARCHES: RefCell<HashMap<String, (Timestamp, Search)>> = RefCell::default();
}

pub async fn tools(origin: &str, patient: bool) -> Found {
    let (started, search) = SEARCHES.with_borrow_mut(|searches| {
        searches.retain(|_, (started, _)| platform::now() < *started + FRESH_MS);
        let start = || {
            let search = discover(origin.to_owned()).boxed_local().shared();
            spawn_local(search.clone().map(drop));
            (platform::now(), search)
        };
        searches.entry(origin.to_owned()).or_insert_with(start).clone()
    });
    match if patient { LOOK_MS } else { (started + FIRST_WAIT_MS).saturating_sub(platform::now()) }
    {
        0 => search.peek().cloned(),
        wait => within(wait, search).await,
    }
    .unwrap_or_default()
}

async fn fetch(url: &Url) -> Option<Value> {
    worker().settings.admit(url.as_str()).ok()?;
    let mut request = transport::request(Method::GET, url, None)?;
    let kinds = format!("{}, application/json, */*;q=0.1", cards::MEDIA_TYPE);
    request.headers_mut().insert(ACCEPT, kinds.parse().ok()?);
    let response =
        transport::send(&network(), request, Duration::from_millis(LOOK_MS)).await.ok()?;
    let body = Some(response).filter(|response| response.status().is_success())?.into_body();
    serde_json::from_slice(&mcp::read(body, LARGEST_CARD).await.ok()?).ok()
}

async fn fetch_all(urls: &[Url]) -> Vec<Value> {
    join_all(urls.iter().map(fetch)).await.into_iter().flatten().collect()
}

async fn discover(origin: String) -> Found {
    let Ok(site) = Url::parse(&origin) else { return Vec::new() };
    let mut documents = fetch_all(&cards::well_known(&site)).await;
    documents.extend(fetch_all(&cards::linked_cards(&site, &documents)).await);
    let endpoints = cards::endpoints(&site, &documents).into_iter();
    let open = endpoints.filter(|url| worker().settings.admit(url.as_str()).is_ok());
    let source = &Source::Site(origin);
    let list = async |url| {
        let client = Rc::new(mcp::Client::new(url, String::new()));
        let tools = outside::tools(&client.list().await.unwrap_or_default(), source);
        tools.into_iter().map(|tool| (tool, client.clone())).collect::<Found>()
    };
    join_all(open.map(list)).await.concat()
}
