//! The adapters, as the real worker uses them.

use std::{process::Stdio, time::Duration};

use axum::{
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use outrigger_tests::{Reply, ScriptedModel, Site};
use protocol::{chat::Outcome, provider::Provider, routing::Template};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{COUNTER, KEY, Stage, add, add_scripted, node, ollama};

#[tokio::test]
async fn anthropic_openai_and_gemini_take_turns_in_one_chat_each_with_its_own_judge() {
    let mut aimock = node("aimock.js").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(aimock.stdout.take().unwrap()).lines();
    let address = lines.next_line().await.unwrap().expect("aimock starts after `npm ci`");
    let mut models = Vec::new();
    let stage = Stage::open(COUNTER, |settings| {
        let names =
            ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol", "gemini/gemini-pro-latest"];
        models.extend(names.map(|name| add(settings, name, address.clone())));
        settings.apply_template(Some(Template::Balanced), &[]);
    })
    .await;

    for (done, model) in models.iter().enumerate() {
        stage.pick(model).await;
        assert_eq!(stage.panel.ask("Press Next").await, Outcome::Done, "{}", stage.ending().await);
        assert_eq!(stage.panel.last_reply().await, "Pressed ✓");
        assert_eq!(stage.page.eval::<usize>("clicks").await, done + 1);
    }
    let journal = format!("fetch('{address}/__aimock/journal').then(reply => reply.json())");
    let journal: Vec<Value> = stage.browser.extension().eval(&journal).await;
    let calls = |id: &str| journal.iter().filter(|entry| entry["body"]["model"] == id).count();
    for model in &models {
        assert_eq!(
            (calls(&model.id), calls(model.provider.lineup().unwrap()[0])),
            (2, 1),
            "{model}"
        );
    }
}

#[tokio::test]
async fn a_thought_signature_returns_on_its_call_after_the_worker_is_killed() {
    let gemini = Site::start();
    gemini.route("/v1beta/models/m:streamGenerateContent", |request| {
        let body = request.json();
        let function = json!({ "name": "snapshot", "args": {} });
        let call = json!({ "functionCall": function, "thoughtSignature": "c2ln" });
        let part = match &body["contents"][1]["parts"][0] {
            _ if body["tools"].is_null() => json!({ "text": "{}" }),
            Value::Null => call,
            echoed if *echoed == call => json!({ "text": "Seen." }),
            _ => return StatusCode::BAD_REQUEST.into_response(),
        };
        let content = json!({ "role": "model", "parts": [part] });
        let candidate = json!({ "content": content, "finishReason": "STOP" });
        let event = format!("data: {}\n\n", json!({ "candidates": [candidate] }));
        ([("content-type", "text/event-stream")], event).into_response()
    });
    let stage =
        Stage::open(COUNTER, |settings| _ = add(settings, "gemini/m", gemini.url(""))).await;

    assert_eq!(stage.panel.ask("Look").await, Outcome::Done);
    stage.panel.close().await;
    stage.browser.kill_worker().await;
    let panel = outrigger_tests::panel::Panel::open(&stage.browser).await;
    assert_eq!(panel.ask("And again").await, Outcome::Done);
    let turns = gemini.posts().into_iter().filter(|post| post.json()["tools"].is_array());
    let last = turns.last().unwrap();
    assert!(last.text().contains("And again") && last.text().contains("c2ln"));
    assert_eq!(last.header("x-goog-api-key"), Some(KEY));
}

#[tokio::test]
async fn neither_key_nor_page_follows_a_redirect() {
    let (provider, elsewhere) = (Site::start(), Site::start());
    let target = elsewhere.url("/moved");
    provider.route("/*", move |_| Redirect::temporary(&target));
    let stage = Stage::open(COUNTER, |settings| {
        add(settings, "gemini/m", provider.url(""));
        let account = settings.accounts.get_mut(&Provider::Gemini).unwrap();
        account.headers.insert("x-team-token".into(), "team-secret".into());
    })
    .await;

    assert_eq!(stage.panel.ask("What is this?").await, Outcome::Failed);
    assert!(stage.ending().await.contains("redirects elsewhere"));
    assert_eq!(provider.posts()[0].header("x-team-token"), Some("team-secret"));
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_chat_with_a_screenshot_goes_on_with_a_model_that_cannot_see() {
    let seeing =
        ScriptedModel::replies([Reply::call("screenshot", json!({})), Reply::text("A button.")]);
    let blind = ollama::serve(70, |_| ollama::say("Still a button."));
    let mut names = Vec::new();
    let stage = Stage::open(COUNTER, |settings| {
        add_scripted(settings, Provider::Compatible, &seeing);
        settings.tier = Some(protocol::mode::Tier::Medium);
        names.push(add(settings, ollama::MODEL, blind.url("")));
    })
    .await;

    assert_eq!(stage.panel.ask("How does it look?").await, Outcome::Done);
    assert!(seeing.requests()[1].body.to_string().contains("data:image/"));
    stage.pick(&names[0]).await;
    assert_eq!(stage.panel.ask("And now?").await, Outcome::Done);
    let turns = ollama::turns(&blind);
    let sent = turns[0].to_string();
    assert!(
        turns.len() == 1 && sent.contains("An image was left out") && !sent.contains("\"images\"")
    );
}

#[tokio::test]
async fn stop_closes_a_request_that_has_had_no_answer() {
    let model = ScriptedModel::replies([Reply::hang()]);
    let stage = Stage::open(COUNTER, |s| _ = add_scripted(s, Provider::Compatible, &model)).await;
    stage.panel.send("What is this?").await;
    model.wait_for_turn(1).await;
    stage.panel.wait_for_text("Waiting for the model").await;
    stage.panel.stop().await;
    model.wait_for_abort().await;
    assert_eq!(stage.panel.wait_for_ending().await, Outcome::Stopped);
}

#[tokio::test]
#[ignore = "waits for two minutes"]
async fn a_model_that_is_silent_for_two_minutes_while_it_loads_still_answers() {
    const SILENCE: Duration = Duration::from_secs(125);
    let server = ollama::serve(8, |_| Value::Null);
    server.route_async("/api/chat", async |_| {
        tokio::time::sleep(SILENCE).await;
        ollama::finished(ollama::say("Loaded at last."))
    });
    // An empty tab needs no debugger, which would keep the worker alive by itself.
    let stage = Stage::open("", |settings| _ = add(settings, ollama::MODEL, server.url(""))).await;
    stage.page.goto("about:blank").await;

    stage.panel.send("Are you there?").await;
    stage.panel.wait_for_text("Waiting for the model").await;
    tokio::time::sleep(SILENCE).await;
    assert_eq!(stage.panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(stage.panel.last_reply().await, "Loaded at last.");
    assert_eq!(ollama::turns(&server).len(), 1);
}
