//! `chrome.cookies`.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Result, call, run};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub host_only: bool,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
    pub same_site: Option<String>,
    pub expiration_date: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Store {
    id: String,
    tab_ids: Vec<i32>,
}

/// The store that a tab uses, which for an incognito tab is not the profile's.
pub async fn store_of(tab: i32) -> Result<String> {
    let stores: Vec<Store> = call("cookies.getAllCookieStores", [(); 0]).await?;
    let store = stores.into_iter().find(|store| store.tab_ids.contains(&tab));
    store.map(|store| store.id).ok_or_else(|| crate::Error("The tab has no cookie store.".into()))
}

pub async fn for_url(store: &str, url: &str) -> Result<Vec<Cookie>> {
    call("cookies.getAll", (json!({ "storeId": store, "url": url }),)).await
}

/// The cookies of a domain and its subdomains, on every path.
pub async fn for_domain(store: &str, domain: &str) -> Result<Vec<Cookie>> {
    call("cookies.getAll", (json!({ "storeId": store, "domain": domain }),)).await
}

pub async fn set(store: &str, origin: &str, cookie: &Cookie) -> Result<()> {
    // A null is passed as an omitted option.
    let details = json!({
        "storeId": store,
        "url": format!("{origin}{}", cookie.path),
        "name": cookie.name,
        "value": cookie.value,
        "domain": (!cookie.host_only).then_some(&cookie.domain),
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
        "sameSite": cookie.same_site,
        "expirationDate": cookie.expiration_date,
    });
    run("cookies.set", (details,)).await
}

pub async fn remove(store: &str, origin: &str, cookie: &Cookie) -> Result<()> {
    let url = format!("{origin}{}", cookie.path);
    run("cookies.remove", (json!({ "storeId": store, "url": url, "name": cookie.name }),)).await
}
