//! Installing and removing Ollama's models.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{Json, body::Body};
use futures::{StreamExt, stream};
use outrigger_tests::{Site, eventually};
use protocol::{chat::Outcome, provider::Provider};
use serde_json::json;

use crate::{Stage, ollama};

#[derive(Default)]
struct Library {
    installed: Mutex<Vec<String>>,
    /// Each download that is still connected holds a reference.
    downloads: Arc<()>,
}

/// A model's first pull stalls at 40%, and its next one finishes.
fn serve() -> (Site, Arc<Library>) {
    let (server, library) =
        (ollama::serve(8, |_| ollama::say("Hello.")), Arc::<Library>::default());
    let (listing, pulling, removing) = (library.clone(), library.clone(), library.clone());
    server.route("/api/tags", move |_| {
        let installed = listing.installed.lock().unwrap();
        let models: Vec<_> = installed.iter().map(|name| json!({ "name": name })).collect();
        Json(json!({ "models": models }))
    });
    let begun = Mutex::new(Vec::new());
    server.route("/api/pull", move |request| {
        let name = request.json()["model"].as_str().unwrap().to_owned();
        if name.starts_with("absent") {
            return Body::from(r#"{"error":"pull model manifest: file does not exist"}"#);
        }
        if begun.lock().unwrap().contains(&name) {
            pulling.installed.lock().unwrap().push(name);
            return Body::from(r#"{"status":"success"}"#);
        }
        begun.lock().unwrap().push(name);
        let line =
            json!({ "status": "pulling 1a", "digest": "1a", "total": 1000, "completed": 400 });
        let connected = pulling.downloads.clone();
        Body::from_stream(stream::iter([format!("{line}\n")]).chain(stream::pending()).map(
            move |line| {
                let _held = &connected;
                Ok::<_, Infallible>(line)
            },
        ))
    });
    server.route("/api/delete", move |request| {
        removing.installed.lock().unwrap().retain(|name| request.json()["model"] != *name);
    });
    (server, library)
}

async fn stage(server: &Site) -> Stage {
    let address = server.url("");
    Stage::open("", |settings| {
        settings.accounts.entry(Provider::Ollama).or_default().address = address
    })
    .await
}

#[tokio::test]
async fn options_pulls_cancels_resumes_after_a_crash_and_removes() {
    let (server, library) = serve();
    let stage = stage(&server).await;
    let options = stage.options("models/ollama").await;
    for (typed, shown) in
        [("absent", "has no model `absent:latest`"), ("ollama run phi4", "Downloading, 40%")]
    {
        options.fill("#pull", typed).await;
        options.press("Enter").await;
        options.wait_for_text(shown).await;
    }
    assert!(!options.has("text=Get Ollama").await, "it is running");
    options.glance("ollama").await;

    options.click("text=Cancel").await;
    let closed = async || (Arc::strong_count(&library.downloads) == 1).then_some(());
    eventually("the download to be closed", closed).await;
    options.wait_for_text("Stopped, 40%").await;
    stage.browser.kill_worker().await;
    options.reload().await;
    options.click("text=Resume").await;
    options.wait_for_element("[data-model='phi4:latest'] .danger").await;
    assert_eq!(options.text("#default-model").await, "ollama/phi4:latest");

    options.click("[data-model='phi4:latest'] .danger").await;
    options.click("text=Delete its files").await;
    options.wait_until_gone("[data-model='phi4:latest']").await;
    assert!(library.installed.lock().unwrap().is_empty());
    options.wait_for_text("None yet").await;
}

#[tokio::test]
async fn a_preset_in_the_picker_says_what_it_is_good_for_and_installs_when_chosen() {
    let (server, _) = serve();
    let Stage { panel, browser: _browser, site: _site, .. } = stage(&server).await;
    let preset = "#models [data-model='qwen3.5:9b']";
    panel.click("#models-button").await;
    let offered = panel.text(preset).await;
    assert!(offered.contains("needs setup") && offered.contains("Forms and jobs of a few pages"));

    panel.click(&format!("{preset} .choice")).await;
    panel.wait_for_text("Downloading, 40%").await;
    assert!(panel.text("#models-button").await.contains("40%"));
    panel.glance("picker-installing").await;
    panel.click("text=Cancel").await;
    panel.click("text=Resume").await;
    panel.wait_until_gone(".install").await;
    panel.press("Escape").await;
    assert_eq!(panel.ask("Hello?").await, Outcome::Done);
    assert_eq!(ollama::turns(&server)[0]["model"], "qwen3.5:9b");
}
