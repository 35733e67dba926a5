//! An Ollama with one text-only model and a window of 8k, and a whole job done with it alone.

use axum::{Json, http::StatusCode, response::IntoResponse};
use base64::{Engine, prelude::BASE64_STANDARD};
use outrigger_tests::{ScriptedModel, Site};
use protocol::{
    chat::Outcome,
    provider::Provider,
    routing::{Langfuse, Template, Workload},
};
use serde_json::{Value, json};

use crate::{Stage, add, add_scripted, change_settings};

pub const MODEL: &str = "ollama/example:latest";
const WINDOW: usize = 8192;
/// Fewer than real tokenizers manage on English prose and JSON.
const BYTES_PER_TOKEN: f64 = 3.5;

/// `reply` writes the message of each turn. A prompt that overflows its window is refused.
pub fn serve(billions: u64, reply: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Site {
    let server = Site::start();
    server.route("/api/tags", |_| Json(json!({ "models": [{ "name": "example:latest" }] })));
    server.route("/api/show", move |_| {
        let info = json!({
            "general.architecture": "llama",
            "general.parameter_count": billions * 1_000_000_000,
            "llama.context_length": WINDOW,
        });
        Json(json!({ "capabilities": ["completion", "tools"], "model_info": info }))
    });
    server.route("/api/chat", move |request| {
        let (body, tokens) = (request.json(), request.body.len() as f64 / BYTES_PER_TOKEN);
        if tokens > body["options"]["num_ctx"].as_f64().unwrap_or(4096.0).min(WINDOW as f64) {
            let error = json!({ "error": "the input length exceeds the context length" });
            return (StatusCode::BAD_REQUEST, Json(error)).into_response();
        }
        let scope = r#"{"change":true,"submit":false,"sites":[]}"#;
        finished(if body["tools"].is_null() { say(scope) } else { reply(&body) }).into_response()
    });
    server
}

pub fn finished(message: Value) -> String {
    format!("{}\n", json!({ "message": message, "done": true, "done_reason": "stop" }))
}

pub fn say(text: &str) -> Value {
    json!({ "role": "assistant", "content": text })
}

pub fn call(name: &str, arguments: Value) -> Value {
    let function = json!({ "name": name, "arguments": arguments });
    json!({ "role": "assistant", "tool_calls": [{ "function": function }] })
}

/// The requests for turns, without the gate's side calls.
pub fn turns(server: &Site) -> Vec<Value> {
    let bodies = server.requests_to("/api/chat").into_iter().map(|request| request.json());
    bodies.filter(|body| body["tools"].is_array()).collect()
}

const DIRECTORS: [(&str, usize); 2] = [("Ines Okafor", 17), ("Tomas Lindqvist", 31)];

/// Forty pages, several times the window, in which two name a director.
fn annual_report() -> String {
    let filler =
        "Revenue from the coastal routes grew steadily, and the fleet was renewed. ".repeat(30);
    let page = |number: usize| {
        let director = DIRECTORS.iter().find(|(_, page)| *page == number);
        let named = director.map(|(name, _)| format!("<p>Among the directors is {name}."));
        format!(
            "<section style='break-after: page'><p>{filler}{}</section>",
            named.unwrap_or_default()
        )
    };
    (1..=40).map(page).collect()
}

/// Answers from the latest result alone, taking each name's page from the mark before it.
fn read_the_report(request: &Value) -> Value {
    let messages = request["messages"].as_array().unwrap();
    let last = messages.last().unwrap();
    let text = last["content"].as_str().unwrap().to_lowercase();
    match last["tool_name"].as_str() {
        None => call("act", json!({ "steps": [{ "action": "click", "target": "Annual report" }] })),
        Some("act") => call("read_page", json!({ "query": "directors" })),
        Some(_) => {
            let found = DIRECTORS.iter().filter_map(|(name, _)| {
                let (_, mark) = text[..text.find(&name.to_lowercase())?].rsplit_once("page ")?;
                Some(format!("{name} {}", mark.split(|c: char| !c.is_ascii_digit()).next()?))
            });
            say(&found.collect::<Vec<_>>().join(", "))
        }
    }
}

#[tokio::test]
async fn ollama_alone_lists_the_directors_of_a_long_report_and_no_other_host_hears_of_it() {
    let (server, cloud) = (serve(8, read_the_report), ScriptedModel::replies([]));
    let stage = Stage::open("<a href=/report.pdf>Annual report</a>", |_| {}).await;
    let printed = stage.browser.open(&stage.site.page("/print", annual_report())).await;
    let pdf = printed.call("Page.printToPDF", json!({})).await;
    let pdf = BASE64_STANDARD.decode(pdf["data"].as_str().unwrap()).unwrap();
    stage.site.file("/report.pdf", "application/pdf", pdf);
    printed.close().await;
    stage.page.bring_to_front().await;
    change_settings(&stage.browser, |settings| {
        let elsewhere = add_scripted(settings, Provider::OpenRouter, &cloud);
        let local = add(settings, MODEL, server.url(""));
        settings.apply_template(Some(Template::Local), &[local]);
        settings.routing.routes =
            Workload::ALL.map(|workload| (workload, elsewhere.clone())).into();
        let address = cloud.site().url_on("langfuse.test", "");
        settings.routing.langfuse = Some(Langfuse { address, ..Langfuse::default() });
    })
    .await;

    let outcome = stage.panel.ask("Open the annual report and list the directors.").await;
    let turns = turns(&server);
    assert_eq!(outcome, Outcome::Done, "{:#}", turns.last().unwrap()["messages"]);
    let reply = stage.panel.last_reply().await;
    assert_eq!(
        reply,
        "Ines Okafor 17, Tomas Lindqvist 31",
        "{:#}",
        turns.last().unwrap()["messages"]
    );
    assert!(turns.len() == 3 && turns.iter().all(|turn| turn["options"]["num_ctx"] == WINDOW));
    assert!(cloud.site().posts().is_empty());
}
