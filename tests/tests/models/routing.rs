//! Each route is really used, and Local calls nothing that is not.

use axum::Json;
use outrigger_tests::{Reply, ScriptedModel, turn};
use protocol::{chat::Outcome, provider::Provider, routing::Workload};
use serde_json::json;

use crate::{COUNTER, Stage, add, add_scripted, ollama};

#[tokio::test]
async fn judging_summarising_and_vision_go_to_their_own_models_and_are_all_counted() {
    let acting = ScriptedModel::turns([
        turn(|_| Reply::call("screenshot", json!({}))),
        turn(|request| {
            assert!(request.last().contains("A grey button."), "{}", request.last());
            let url = request
                .text()
                .split_whitespace()
                .find(|word| word.ends_with("/tides"))
                .map(str::to_owned);
            Reply::call("crawl_page", json!({ "url": url, "query": "moon", "max_pages": 1 }))
        }),
        turn(|_| Reply::text("The moon.")),
    ]);
    let judge = ScriptedModel::replies([]);
    let reader = ScriptedModel::replies([Reply::text("It blames the moon.")]);
    let eyes = ScriptedModel::replies([Reply::text("A grey button.")]);
    let [acting, judge, reader, eyes] = [acting, judge, reader, eyes].map(|m| m.reading(100));
    let stage = Stage::open(COUNTER, |settings| {
        add_scripted(settings, Provider::Compatible, &acting);
        settings.routing.routes = [
            (Workload::Judging, add_scripted(settings, Provider::LmStudio, &judge)),
            (Workload::Summarising, add_scripted(settings, Provider::OpenRouter, &reader)),
            (Workload::Vision, add_scripted(settings, Provider::LlamaCpp, &eyes)),
        ]
        .into();
    })
    .await;
    let paragraphs = (0..90).map(|n| format!("<p>Harbour {n} fills as the moon pulls the sea."));
    let article = stage.site.page("/tides", paragraphs.collect::<String>());

    assert_eq!(
        stage.panel.ask(&format!("Look here, then read {article} on tides")).await,
        Outcome::Done
    );
    let last = acting.requests().pop().unwrap();
    assert!(
        last.last().contains("It blames the moon.") && !last.text().contains("Harbour 7 fills")
    );
    assert!(!last.body.to_string().contains("data:image/") && acting.scope_requests().is_empty());
    assert!(reader.requests()[0].text().contains("Harbour 7 fills"));
    assert!(eyes.requests()[0].body.to_string().contains("data:image/"));
    assert!(!judge.scope_requests()[0].text().contains("Item 0"));

    // Six calls of 110 tokens each.
    assert_eq!(stage.panel.text("#usage-button").await, "660 tokens");
    stage.panel.click("#usage-button").await;
    let lines = stage.panel.text(".spending").await;
    assert!(["Acting", "Judging", "Summarising", "Vision"].iter().all(|name| lines.contains(name)));
    stage.panel.glance("spending").await;
}

#[tokio::test]
async fn a_route_that_fails_is_reported_and_the_task_goes_on() {
    let acting =
        ScriptedModel::replies([Reply::call("screenshot", json!({})), Reply::text("Unsure.")]);
    let eyes = ScriptedModel::replies([Reply::error(401, "Wrong key")]);
    let stage = Stage::open(COUNTER, |settings| {
        add_scripted(settings, Provider::Compatible, &acting);
        let eyes = add_scripted(settings, Provider::OpenRouter, &eyes);
        settings.routing.routes.insert(Workload::Vision, eyes);
    })
    .await;

    assert_eq!(stage.panel.ask("How does it look?").await, Outcome::Done);
    let notices = stage.panel.texts("notice").await;
    assert!(notices.iter().any(|text| text.contains("without the vision model")), "{notices:?}");
}

#[tokio::test]
async fn the_local_template_takes_a_local_model_and_refuses_every_other() {
    let (cloud, server) = (ScriptedModel::replies([]), ollama::serve(8, |_| ollama::say("Here.")));
    let relay = ollama::serve(8, |_| ollama::say("Relayed."));
    relay.route("/api/show", |_| Json(json!({ "remote_host": "https://example.com:443" })));
    let mut elsewhere = Vec::new();
    let stage = Stage::open(COUNTER, |settings| {
        elsewhere.push(add_scripted(settings, Provider::OpenRouter, &cloud));
        add(settings, ollama::MODEL, server.url(""));
    })
    .await;
    let options = stage.options("routing").await;
    options.click("[data-template=Local]").await;
    options
        .wait_for(&format!("document.querySelector('#route-acting').value == '{}'", ollama::MODEL))
        .await;
    options.set_viewport(1000, 1350).await;
    options.glance("routing").await;
    options.close().await;
    stage.page.bring_to_front().await;
    assert_eq!(stage.panel.ask("What is this?").await, Outcome::Done);

    crate::change_settings(&stage.browser, |settings| {
        elsewhere.push(add(settings, "ollama/renamed:latest", relay.url("")));
    })
    .await;
    for model in &elsewhere {
        stage.pick(model).await;
        assert_eq!(stage.panel.ask("What is this?").await, Outcome::Failed);
        assert!(stage.ending().await.contains(&format!("{model} does not run on this computer")));
    }
    assert!(cloud.site().posts().is_empty() && relay.requests_to("/api/chat").is_empty());
}
