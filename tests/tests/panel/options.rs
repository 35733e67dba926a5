//! Setting up a model, and the site rules.

use axum::{Json, http::StatusCode};
use outrigger_tests::{Browser, Page, Reply, ScriptedModel, Site, panel::Panel};
use protocol::{chat::Outcome, mode::Tier, panel::Request, provider::Provider, settings::Settings};
use serde_json::json;

use crate::stage::Stage;

async fn headline(options: &Page, address: &str) -> String {
    options.fill("#address", address).await;
    options.click("text=Test connection").await;
    options.text("#result:is(.good, .problem) b").await
}

#[tokio::test]
async fn the_connection_test_tells_its_failures_apart_and_saves_nothing() {
    let (site, model) = (Site::start(), ScriptedModel::replies([Reply::text("OK")]));
    for (path, status, code) in [("key", 401, "invalid_api_key"), ("model", 404, "model_not_found")]
    {
        let body = json!({"error": {"code": code, "message": code.replace('_', " ")}});
        let refusal = move |_| (StatusCode::from_u16(status).unwrap(), Json(body.clone()));
        site.route(&format!("/{path}/v1/chat/completions"), refusal);
    }
    site.route("/api/show", |_| StatusCode::FORBIDDEN);
    let down = "MAP down.test ~NOTFOUND".to_owned();
    let browser = Browser::start_with(|options| options.host_rules.push(down)).await;
    let options = browser.open_options().await;
    options.click("a[href='#models/compatible']").await;
    options.wait_for_element("form[aria-label^=Other]").await;
    options.fill("#model", "scripted").await;
    for (address, expected) in [
        ("localhost".into(), "Check the form"),
        (site.url_on("down.test", "/v1"), "The server is not answering"),
        (site.url("/key/v1"), "The key was not accepted"),
        (site.url("/model/v1"), "The model was not found"),
        (model.address(), "The connection works"),
    ] {
        assert_eq!(headline(&options, &address).await, expected);
    }
    options.click("a[href='#models/ollama']").await;
    options.wait_for_element("form[aria-label=Ollama]").await;
    options.fill("#model", "any").await;
    assert_eq!(headline(&options, &site.url("")).await, "The server refuses this extension");
    assert_eq!(browser.request::<Settings>(Request::Settings).await, Settings::default());
}

#[tokio::test]
async fn a_first_run_leads_to_a_working_model() {
    let model = ScriptedModel::replies(["OK", "Hello."].map(Reply::text));
    let (site, browser) = (Site::start(), Browser::start().await);
    let page = browser.open(&site.page("/", "Hello")).await;
    let panel = Panel::open(&browser).await;
    panel.click("text=Another…").await;
    let options = browser.page_at("options.html").await;
    options.fill("#key", " made-up-key ").await;
    options.fill("#address", &model.address()).await;
    options.click("text=Connect").await;
    options.wait_for_element("text=Saved").await;
    options.select("#tier", "large").await;
    panel.wait_for_element("text=large").await;

    let settings: Settings = browser.request(Request::Settings).await;
    assert_eq!(settings.account(Provider::Compatible).key, "made-up-key");
    assert_eq!((settings.model, settings.tier), (Some(model.name()), Some(Tier::Large)));
    page.bring_to_front().await;
    panel.click("text=Summarise this page").await;
    panel.press("Enter").await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
}

#[tokio::test]
async fn sensitive_and_exempt_hosts_lock_and_unlock_the_page_at_once() {
    let Stage { browser, site, page, panel, .. } = &Stage::start([]).await;
    page.goto(&site.url_on("hr.corp.test", "/contacts/new")).await;
    panel.click("text=Adopt").await;
    let options = browser.open_options().await;
    options.click("text=Safety").await;
    options.wait_for_text("Nothing yet").await;
    options.fill("#sensitive", "not!a!host").await;
    options.press("Enter").await;
    options.wait_for_text("is not a host").await;
    options.fill("#sensitive", "*.Corp.test").await;
    options.press("Enter").await;
    panel.wait_for_element(".chip.locked").await;

    options.fill("#exempt", &page.url().await).await;
    options.press("Enter").await;
    panel.wait_for_element(".chip.page:not(.locked)").await;
    options.click("#exempt-hosts [aria-label=Remove]").await;
    panel.wait_for_element(".chip.locked").await;
}
