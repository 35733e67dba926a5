//! Stock Ollama, which refuses any request with an extension's origin.

use axum::{Json, http::StatusCode, response::IntoResponse};
use outrigger_tests::{Browser, Site};
use protocol::{
    chat::Outcome,
    mode::Tier,
    model::{ModelError, ModelErrorKind},
    panel::Request,
    provider::{Account, ModelInfo, ModelName, Provider},
    settings::Settings,
};
use serde_json::{Value, json};

use crate::{Stage, contact_form};

const MODEL: &str = "example:8b";

fn stock_ollama() -> Site {
    let ollama = Site::start();
    let route = |path, reply: fn(Value) -> Value| {
        ollama.route(path, move |request| {
            let body =
                if request.body.is_empty() { json!({ "model": MODEL }) } else { request.json() };
            match request.header("origin") {
                Some(_) => StatusCode::FORBIDDEN.into_response(),
                None if body["model"] != MODEL => {
                    (StatusCode::NOT_FOUND, Json(json!({ "error": "model not found" })))
                        .into_response()
                }
                None => format!("{}\n", reply(body)).into_response(),
            }
        });
    };
    route(
        "/api/tags",
        |_| json!({ "models": [{ "name": MODEL, "model": MODEL, "details": { "parameter_size": "8.0B" } }] }),
    );
    route(
        "/api/show",
        |_| json!({ "capabilities": ["completion", "tools"], "details": { "parameter_size": "8.0B" } }),
    );
    route(
        "/api/chat",
        |_| json!({ "message": { "role": "assistant", "content": "It is a form." }, "done": true, "done_reason": "stop" }),
    );
    ollama
}

#[tokio::test]
async fn a_first_run_finds_ollama_and_uses_it_with_no_setting_while_pages_gain_no_access() {
    let (site, ollama) = (Site::start(), stock_ollama());
    let rule = format!("MAP 127.0.0.1:11434 127.0.0.1:{}", ollama.port());
    let browser = Browser::start_with(|options| options.host_rules.push(rule)).await;
    let Stage { panel, page, browser } = Stage::on(browser, &contact_form(&site)).await;

    panel.wait_for_text(MODEL).await;
    assert_eq!(panel.ask("What is this page?").await, Outcome::Done);
    assert_eq!(panel.last_reply().await, "It is a form.");
    assert_eq!(
        browser.request::<Settings>(Request::Settings).await.model.unwrap().to_string(),
        "ollama/example:8b"
    );

    page.goto(&site.page("/other", "")).await;
    page.run("fetch('http://127.0.0.1:11434/from-page', { method: 'POST', mode: 'no-cors' })")
        .await;
    assert_eq!(
        ollama.wait_for_post("/from-page").await.header("origin"),
        Some(site.url("").as_str())
    );
}

#[tokio::test]
async fn the_connection_test_tells_the_failures_apart() {
    let (ollama, refusing, locked) = (stock_ollama(), Site::start(), Site::start());
    for path in ["/api/tags", "/api/show", "/api/chat"] {
        refusing.route(path, |_| StatusCode::FORBIDDEN);
        locked
            .route(path, |_| (StatusCode::UNAUTHORIZED, Json(json!({ "error": "unauthorized" }))));
    }
    let browser = Browser::start().await;
    let test = async |address: String, id: &str| {
        let model = ModelName { provider: Provider::Ollama, id: id.into() };
        let request =
            Request::TestModel { model, account: Account { address, ..Account::default() } };
        let result: Result<(ModelInfo, Tier), ModelError> = browser.request(request).await;
        result.map(|(_, tier)| tier).map_err(|error| error.kind)
    };

    assert_eq!(test(ollama.url(""), MODEL).await, Ok(Tier::Medium));
    assert_eq!(test(ollama.url(""), "absent").await, Err(ModelErrorKind::MissingModel));
    assert_eq!(test(refusing.url(""), MODEL).await, Err(ModelErrorKind::OriginRefused));
    assert_eq!(test(locked.url(""), MODEL).await, Err(ModelErrorKind::BadKey));
    assert_eq!(test("http://127.0.0.1:11434".into(), MODEL).await, Err(ModelErrorKind::ServerDown));
}
