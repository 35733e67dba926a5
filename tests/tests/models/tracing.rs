//! Traces for Langfuse.

use axum::{Json, http::StatusCode, response::IntoResponse};
use outrigger_tests::{Reply, ScriptedModel, Site};
use protocol::{chat::Outcome, provider::Provider};
use serde_json::{Value, json};

use crate::{KEY, Stage, add_scripted, node};

const TRACES: &str = "/api/public/otel/v1/traces";
/// The Basic form of `pk:sk`.
const CREDENTIALS: &str = "Basic cGs6c2s=";

fn observed<'a>(span: &'a Value, name: &str) -> &'a str {
    let key = format!("langfuse.observation.{name}");
    let found = span["attributes"].as_array().unwrap().iter().find(|found| found["key"] == key);
    found.and_then(|found| found["value"]["stringValue"].as_str()).unwrap_or_default()
}

#[tokio::test]
async fn once_turned_on_a_run_is_traced_validly_and_with_none_of_its_words() {
    let langfuse = Site::start();
    langfuse.route("/api/public/projects", |request| match request.header("authorization") {
        Some(CREDENTIALS) => Json(json!({ "data": [] })).into_response(),
        _ => StatusCode::UNAUTHORIZED.into_response(),
    });
    let fill = json!({ "action": "fill", "target": "Canary field", "value": "canary-value" });
    let model = ScriptedModel::replies([
        Reply::text("Untraced."),
        Reply::call("canary_tool", json!({})),
        Reply::call("act", json!({ "steps": [fill] })),
        Reply::text("Typed canary-value."),
    ])
    .reading(100);
    let page = "<label>Canary field <input></label>";
    let stage = Stage::open(page, |s| _ = add_scripted(s, Provider::OpenRouter, &model)).await;
    assert_eq!(stage.panel.ask("What is this?").await, Outcome::Done);

    let options = stage.options("routing").await;
    options.fill("#langfuse-address", &langfuse.url("/project/abc/traces")).await;
    options.fill("#langfuse-public", "pk").await;
    for (secret, verdict) in [("wrong", "refused the keys"), (" sk ", "Tracing is on")] {
        options.fill("#langfuse-secret", secret).await;
        options.press("Enter").await;
        options.wait_for_text(verdict).await;
    }
    options.close().await;
    stage.page.bring_to_front().await;
    assert_eq!(stage.panel.ask("Type canary-value").await, Outcome::Done);

    let sent = langfuse.wait_for_post(TRACES).await;
    assert_eq!(sent.header("authorization"), Some(CREDENTIALS));
    assert!(!sent.text().to_lowercase().contains("canary") && !sent.text().contains(KEY));
    assert!(node("check-trace.js").arg(sent.text()).status().await.unwrap().success());
    let body = sent.json();
    let spans = body["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap();
    let of = |kind| spans.iter().filter(|span| observed(span, "type") == kind).collect::<Vec<_>>();
    assert_eq!([of("agent").len(), of("generation").len(), of("tool").len()], [1, 4, 2]);
    assert!(spans[1..].iter().all(|span| span["parentSpanId"] == spans[0]["spanId"]));
    assert_eq!(observed(&spans[0], "output"), r#"{"outcome":"done"}"#);
    assert!(observed(of("generation")[3], "usage_details").contains(r#""input":100"#));
    assert_eq!(observed(of("tool")[0], "level"), "ERROR");
    assert_eq!(observed(of("tool")[1], "input"), r#"{"actions":["fill"]}"#);
    assert_eq!(langfuse.posts().len(), 1);
}
