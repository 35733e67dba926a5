//! Reads catalogues and server cards. They name addresses that the extension will call, with
//! rights that the site itself lacks, so those are confined.

use serde_json::Value;
use url::Url;

pub const MEDIA_TYPE: &str = "application/mcp-server-card+json";
/// A catalogue of cards, and a card at the place that came before catalogues.
const WELL_KNOWN: [&str; 2] = ["/.well-known/ai-catalog.json", "/.well-known/mcp.json"];
const MAX_SERVERS: usize = 5;

pub fn well_known(site: &Url) -> Vec<Url> {
    WELL_KNOWN.iter().filter_map(|path| site.join(path).ok()).collect()
}

/// A site may name its own origin, or a public host over https. It may not point at the user's
/// computer or network.
fn confined<'a>(site: &Url, addresses: impl Iterator<Item = &'a Value>) -> Vec<Url> {
    let is_public = |url: &Url| {
        let name = url.domain().unwrap_or("localhost").trim_end_matches('.');
        url.scheme() == "https"
            && name.rsplit('.').next() != Some("localhost")
            && !crate::gate::is_on_local_network(url.as_str())
    };
    let mut allowed: Vec<Url> = Vec::new();
    for url in addresses.filter_map(|address| site.join(address.as_str()?).ok()) {
        let is_fit =
            (url.origin() == site.origin() || is_public(&url)) && url.scheme().starts_with("http");
        if is_fit && allowed.len() < MAX_SERVERS && !allowed.contains(&url) {
            allowed.push(url);
        }
    }
    allowed
}

fn entries(documents: &[Value]) -> impl Iterator<Item = &Value> {
    let entries = documents.iter().filter_map(|document| document["entries"].as_array()).flatten();
    entries.filter(|entry| entry["type"] == MEDIA_TYPE || entry["mediaType"] == MEDIA_TYPE)
}

/// The cards that the catalogues among `documents` link to.
pub fn linked_cards(site: &Url, documents: &[Value]) -> Vec<Url> {
    confined(site, entries(documents).map(|entry| &entry["url"]))
}

/// The Streamable HTTP endpoint of each card among `documents`, or written out in a catalogue.
pub fn endpoints(site: &Url, documents: &[Value]) -> Vec<Url> {
    let cards = documents.iter().chain(entries(documents).map(|entry| &entry["data"]));
    let endpoints = cards.filter_map(|card| {
        let mut remotes =
            card["remotes"].as_array().into_iter().flatten().chain([&card["transport"]]);
        let remote = remotes.find(|remote| remote["type"] == "streamable-http")?;
        remote.get("url").or(remote.get("endpoint"))
    });
    confined(site, endpoints)
}
