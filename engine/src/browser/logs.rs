//! The requests and console messages of a tab, as the debugger reports them.

use std::collections::{BTreeMap, VecDeque};

use chrome::from_js;
use protocol::text::clip;
use serde::Deserialize;
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::now;

/// Older entries are dropped.
pub const KEPT: usize = 500;

#[derive(Default)]
pub struct Logs {
    /// The address of the top frame.
    pub page: String,
    pub network_since: Option<f64>,
    pub console_since: Option<f64>,
    pub requests: VecDeque<Exchange>,
    pub last_id: usize,
    /// The page has sent over a WebSocket, so it can write with no request.
    pub has_socket: bool,
    pub messages: VecDeque<Message>,
    /// The origin of each script context.
    contexts: BTreeMap<i64, String>,
}

#[derive(Clone, Default)]
pub struct Exchange {
    pub id: usize,
    pub request_id: String,
    pub kind: String,
    pub method: String,
    pub url: String,
    /// The document that made it.
    pub document: String,
    pub began: f64,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub ms: Option<f64>,
    pub bytes: f64,
    /// It was waited for as the effect of an action.
    pub caused: bool,
    /// The debugger's own objects, which are read only if someone asks for the details.
    pub request: JsValue,
    pub response: JsValue,
}

impl Exchange {
    pub fn is_scripted(&self) -> bool {
        matches!(self.kind.as_str(), "XHR" | "Fetch")
    }

    pub fn without_query(&self) -> &str {
        self.url.split(['?', '#']).next().unwrap_or_default()
    }
}

pub struct Message {
    pub level: String,
    pub text: String,
    /// The origin or address that it came from.
    pub source: String,
    pub page: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "documentURL")]
    document: String,
    request: Summary,
    response: Summary,
    redirect_response: Option<Summary>,
    error_text: String,
    encoded_data_length: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    url: String,
    method: String,
    status: u16,
}

fn keep<T>(log: &mut VecDeque<T>, entry: T) {
    if log.len() == KEPT {
        log.pop_front();
    }
    log.push_back(entry);
}

impl Logs {
    pub fn begin(&mut self) {
        self.network_since.get_or_insert_with(now);
    }

    /// The debugger left, so what was under way will never be reported.
    pub fn interrupt(&mut self) {
        self.console_since = None;
        self.messages.clear();
        self.requests.retain(|exchange| exchange.ms.is_some());
    }

    /// The requests made after the one numbered `id`.
    pub fn after(&self, id: usize) -> impl Iterator<Item = &Exchange> {
        self.requests.iter().filter(move |exchange| exchange.id > id)
    }

    pub fn record(&mut self, method: &str, params: &JsValue) {
        match method {
            "Network.requestWillBeSent"
            | "Network.responseReceived"
            | "Network.loadingFinished"
            | "Network.loadingFailed" => self.record_network(method, params),
            "Runtime.consoleAPICalled"
            | "Runtime.exceptionThrown"
            | "Runtime.executionContextCreated"
            | "Log.entryAdded" => {
                self.record_console(method, &from_js(params.clone()).unwrap_or_default());
            }
            "Network.webSocketFrameSent" => self.has_socket = true,
            "Runtime.executionContextsCleared" => self.contexts.clear(),
            _ => {}
        }
    }

    fn record_network(&mut self, method: &str, params: &JsValue) {
        let event: NetworkEvent = from_js(params.clone()).unwrap_or_default();
        let part = |name: &str| js_sys::Reflect::get(params, &name.into()).unwrap_or_default();
        if let Some(exchange) =
            self.requests.iter_mut().rev().find(|exchange| exchange.request_id == event.request_id)
        {
            if method == "Network.responseReceived" {
                (exchange.status, exchange.response) =
                    (Some(event.response.status), part("response"));
                return;
            }
            exchange.ms = Some(now() - exchange.began);
            exchange.bytes = event.encoded_data_length;
            exchange.error = Some(event.error_text).filter(|error| !error.is_empty());
            if let Some(redirect) = event.redirect_response {
                (exchange.status, exchange.response) =
                    (Some(redirect.status), part("redirectResponse"));
            }
        }
        if method == "Network.requestWillBeSent" && event.request.url.starts_with("http") {
            self.last_id += 1;
            let NetworkEvent {
                request_id,
                kind,
                document,
                request: Summary { url, method, .. },
                ..
            } = event;
            let exchange = Exchange {
                id: self.last_id,
                request_id,
                kind,
                method,
                url,
                document,
                began: now(),
                request: part("request"),
                ..Exchange::default()
            };
            keep(&mut self.requests, exchange);
        }
    }

    fn record_console(&mut self, method: &str, params: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let origin = |context: &Value| {
            self.contexts
                .get(&(context.as_f64().unwrap_or_default() as i64))
                .cloned()
                .unwrap_or_default()
        };
        let (level, text, source) = match method {
            "Runtime.consoleAPICalled" => {
                let arguments: Vec<String> =
                    params["args"].as_array().into_iter().flatten().map(show).collect();
                (text(&params["type"]), arguments.join(" "), origin(&params["executionContextId"]))
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                ("error".into(), thrown(details), origin(&details["executionContextId"]))
            }
            "Log.entryAdded" => {
                let entry = &params["entry"];
                (
                    text(&entry["level"]),
                    format!("{} {}", text(&entry["text"]), text(&entry["url"])),
                    text(&entry["url"]),
                )
            }
            _ => {
                let context = &params["context"];
                self.contexts.insert(
                    context["id"].as_f64().unwrap_or_default() as i64,
                    text(&context["origin"]),
                );
                return;
            }
        };
        keep(
            &mut self.messages,
            Message { level, text: clip(text.trim(), 2000), source, page: self.page.clone() },
        );
    }
}

/// The text of a `Runtime.ExceptionDetails`.
pub fn thrown(details: &Value) -> String {
    format!(
        "{} {}",
        details["text"].as_str().unwrap_or_default(),
        details.get("exception").map(show).unwrap_or_default()
    )
}

/// A `Runtime.RemoteObject` as the console would print it.
pub fn show(object: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let properties =
        object["preview"]["properties"].as_array().filter(|_| object["subtype"] != "error");
    match (object.get("value"), properties) {
        (Some(value), _) => text(value),
        (None, Some(items)) if object["subtype"] == "array" => format!(
            "[{}]",
            items.iter().map(|item| text(&item["value"])).collect::<Vec<_>>().join(", ")
        ),
        (None, Some(fields)) => format!(
            "{{{}}}",
            fields
                .iter()
                .map(|field| format!("{}: {}", text(&field["name"]), text(&field["value"])))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        (None, None) => text(object.get("description").unwrap_or(&object["type"])),
    }
}
