//! `console` and `network`.

use protocol::{
    intent::Deed,
    page::MASK,
    secrets::names_credential,
    text::clip,
    tools::browser::{Console, Network},
};
use serde_json::{Value, json};

use super::shortened;
use crate::{
    browser::{
        logs::{Exchange, Message},
        now,
    },
    call::{Call, origin_of},
    failure::{Failure, Result},
    page::frame::Frame,
    redact::credentials,
    tools::read::given,
};

const SHOWN: usize = 60;

fn began(since: Option<f64>) -> String {
    format!("Capture began {} s ago", ((now() - since.unwrap_or_else(now)) / 1000.0).round())
}

fn listing(title: String, mut lines: Vec<String>, filter: Option<&str>) -> String {
    let wanted = filter.unwrap_or_default().to_lowercase();
    lines.retain(|line| line.to_lowercase().contains(&wanted));
    let older = lines.len().saturating_sub(SHOWN);
    let body = match older {
        _ if lines.is_empty() => "Nothing so far.".into(),
        0 => lines.join("\n"),
        _ => format!("[{older} older left out: give a filter]\n{}", lines[older..].join("\n")),
    };
    format!("{title}\n{body}")
}

/// The sources among `addresses` whose content may be handed over.
async fn readable(call: &Call<'_>, top: &Frame, addresses: Vec<String>) -> Vec<String> {
    let mut cleared = Vec::new();
    for address in addresses.into_iter().collect::<std::collections::BTreeSet<_>>() {
        if !address.starts_with("http") || call.clear_read(&top.tab, &address).await.is_ok() {
            cleared.push(address);
        }
    }
    cleared
}

pub async fn console(call: &Call<'_>, arguments: Console) -> Result<String> {
    let top = call.page().await?;
    let tab = &top.tab;
    tab.attach().await?;
    // Sites can detect these domains, so they stay off until wanted. Enabling replays what the
    // page has logged so far.
    if tab.state().logs.console_since.is_none() {
        tab.update(|state| {
            (state.watched, state.logs.console_since, state.logs.page) =
                (true, Some(now()), top.url.clone())
        });
        tab.order("Runtime.enable", json!({})).await?;
        tab.order("Log.enable", json!({})).await?;
    }
    tab.order("Runtime.getIsolateId", json!({})).await.ok();
    let pages = tab.state().logs.messages.iter().map(|message| message.page.clone()).collect();
    let pages = readable(call, &top, pages).await;
    let may_show = |message: &&Message| {
        let own = !message.source.starts_with("chrome-extension");
        own && pages.contains(&message.page)
            && (!message.source.starts_with("http")
                || call.supervisor.admit(&message.source).is_ok())
    };
    let logs = &tab.state().logs;
    let lines = logs
        .messages
        .iter()
        .filter(may_show)
        .map(|message| format!("{}: {}", message.level, clip(&credentials(&message.text), 500)))
        .collect();
    Ok(listing(
        format!("{}, with what this page had logged before.", began(logs.console_since)),
        lines,
        given(&arguments.filter),
    ))
}

fn summary(exchange: &Exchange, url: &str) -> String {
    let outcome = match (&exchange.error, exchange.status) {
        (_, Some(status)) => status.to_string(),
        (Some(error), None) => error.clone(),
        (None, None) => "pending".into(),
    };
    let timing =
        exchange.ms.map(|ms| format!(", {ms} ms, {} bytes", exchange.bytes)).unwrap_or_default();
    format!(
        "{}. {} {url} {outcome} ({}{timing})",
        exchange.id,
        exchange.method,
        exchange.kind.to_lowercase()
    )
}

pub async fn network(call: &Call<'_>, arguments: Network) -> Result<String> {
    let top = call.page().await?;
    top.tab.attach().await?;
    top.tab.update(|state| state.watched = true);
    let mut requests: Vec<Exchange> = top.tab.state().logs.requests.iter().cloned().collect();
    let documents = readable(
        call,
        &top,
        requests.iter().map(|exchange| origin_of(&exchange.document)).collect(),
    )
    .await;
    requests.retain(|exchange| {
        documents.contains(&origin_of(&exchange.document))
            && call.supervisor.admit(&exchange.url).is_ok()
    });
    let Some(id) = arguments.id else {
        let title = format!(
            "{}. Reload to see a page's earlier requests.",
            began(top.tab.state().logs.network_since)
        );
        let lines = requests
            .iter()
            .map(|exchange| summary(exchange, &clip(&credentials(&exchange.url), 160)))
            .collect();
        return Ok(listing(title, lines, given(&arguments.filter)));
    };
    let exchange = requests.iter().find(|exchange| exchange.id == id).ok_or_else(|| {
        Failure::invalid(format!(
            "There is no request {id}. Call network without an id for the list."
        ))
    })?;
    call.clear_read(&top.tab, &exchange.url).await?;
    if arguments.reveal {
        let what =
            format!("Read the credentials in {} {}", exchange.method, exchange.without_query());
        call.clear(protocol::intent::Intent {
            url: exchange.url.clone(),
            ..top.intent(Deed::SiteData { what, writes: false })
        })
        .await?;
    }
    Ok(details(&top, exchange, arguments.reveal).await)
}

async fn details(top: &Frame, exchange: &Exchange, reveal: bool) -> String {
    let shown = |text: &str| if reveal { text.to_owned() } else { credentials(text) };
    let headers = |message: &Value| {
        let line = |(name, value): (&String, &Value)| {
            format!(
                "\n  {name}: {}",
                if names_credential(name) && !reveal {
                    MASK.into()
                } else {
                    clip(&shown(value.as_str().unwrap_or_default()), 300)
                }
            )
        };
        message["headers"].as_object().into_iter().flatten().map(line).collect::<String>()
    };
    let [request, response]: [Value; 2] = [&exchange.request, &exchange.response]
        .map(|part| chrome::from_js(part.clone()).unwrap_or_default());
    let mut parts = vec![
        summary(exchange, &clip(&shown(&exchange.url), 2000)),
        format!("Request headers:{}", headers(&request)),
    ];
    parts.extend(
        request["postData"]
            .as_str()
            .map(|body| format!("Request body:\n{}", shortened(&shown(body)))),
    );
    parts.push(format!("Response headers:{}", headers(&response)));
    // A redirect shares its id with the request that it leads to, which may be another site's.
    let is_last_hop = top
        .tab
        .state()
        .logs
        .after(exchange.id)
        .all(|later| later.request_id != exchange.request_id);
    let body = top
        .tab
        .command::<Value>("Network.getResponseBody", json!({ "requestId": exchange.request_id }))
        .await
        .ok()
        .filter(|_| is_last_hop);
    parts.push(match body {
        Some(body) if body["base64Encoded"] == true => "The response body is not text.".into(),
        Some(body) => format!(
            "Response body:\n{}",
            shortened(&shown(body["body"].as_str().unwrap_or_default()))
        ),
        None => "The browser has no response body for it.".into(),
    });
    parts.join("\n")
}
