use protocol::output::Status;
use serde_json::json;

use crate::stage::*;

async fn evaluate(stage: &Stage, script: &str) -> String {
    stage.done("evaluate", json!({ "script": script })).await
}

#[tokio::test]
async fn logs_metrics_and_scripts_work_under_a_strict_policy() {
    let stage = Stage::start().await;
    stage.site.file(
        "/app.js",
        "text/javascript",
        "console.warn('careful', { a: 1 }); fetch('/data').then((r) => r.text()); null.boom",
    );
    stage.site.file("/data", "application/json", r#"{"rows":3}"#);
    let url = stage.site.strict_page(
        "/app",
        "<h1>App</h1><p class=ad>Advert</p><button>Go</button><script src=/app.js></script>",
    );
    stage.done("navigate", json!({ "url": url })).await;
    has(
        &stage.done("console", json!({})).await,
        &["Capture began", "warning: careful", "TypeError"],
    );
    has(&stage.done("network", json!({})).await, &["Capture began", "/data 200"]);
    has(
        &stage.done("network", json!({ "id": 3 })).await,
        &["content-type: application/json", r#"{"rows":3}"#],
    );
    has(&stage.done("performance", json!({})).await, &["first byte", "DOMContentLoaded"]);

    for (script, value) in [
        ("1 + 1", "2"),
        ("await Promise.resolve({ a: [1] })", r#"{"a":[1]}"#),
        ("return document.querySelector('h1').textContent", "App"),
        ("async () => 7", "7"),
    ] {
        assert_eq!(evaluate(&stage, script).await, value);
    }
    has(
        &stage.expect(Status::Failed, "evaluate", json!({ "script": "missing()" })).await,
        &["ReferenceError"],
    );
    has(
        &stage.done("cdp", json!({ "method": "Page.getLayoutMetrics" })).await,
        &["cssContentSize"],
    );
    stage.expect(Status::Refused, "cdp", json!({ "method": "Network.getAllCookies" })).await;

    stage.done("edit_page", json!({ "action": "css", "value": "h1 { display: none }" })).await;
    stage.done("edit_page", json!({ "action": "remove", "target": "Advert" })).await;
    stage.done("edit_page", json!({ "action": "set_attribute", "target": "Go", "name": "aria-label", "value": "Renamed" })).await;
    let text = stage.snapshot().await;
    has(&text, &["Renamed"]);
    lacks(&text, &["# App", "Advert"]);
    let asked = stage.client.approvals().len();
    stage.click("Renamed").await;
    assert_eq!(stage.client.approvals().len(), asked + 1);
}

#[tokio::test]
async fn site_data_is_read_changed_saved_and_restored() {
    let stage = Stage::start().await;
    stage.open("<script>document.cookie = 'a=1'; localStorage.k = 'v'; sessionStorage.s = 't'</script>Data").await;
    stage.done("cookies", json!({ "action": "set", "name": "b", "value": "2" })).await;
    has(&stage.done("cookies", json!({})).await, &["a=1", "b=2"]);
    has(&stage.done("storage", json!({ "area": "session" })).await, &["s=t"]);
    stage.done("site_state", json!({ "action": "save" })).await;
    stage.done("cookies", json!({ "action": "clear" })).await;
    stage.done("storage", json!({ "action": "remove", "name": "k" })).await;
    stage.done("clear_cache", json!({})).await;
    let held = "[document.cookie.split('; ').sort(), localStorage.k].join()";
    assert_eq!(stage.eval::<String>(held).await, ",");
    stage.done("site_state", json!({ "action": "restore" })).await;
    assert_eq!(stage.eval::<String>(held).await, "a=1,b=2,v");

    stage.client.set_policy(|_| protocol::approval::Decision::Deny);
    lacks(&stage.expect(Status::Refused, "cookies", json!({})).await, &["a=1"]);
}

#[tokio::test]
async fn emulation_and_blocking_end_with_the_lease() {
    let stage = Stage::start().await;
    let markup = "<meta name=viewport content='width=device-width'><p id=out>No script</p><a href='/1/page'>Back</a><img src=/pixel><script>out.textContent = 'Script ran'</script>";
    stage.done("block_resources", json!({ "patterns": ["images"] })).await;
    stage.done("emulate", json!({ "device": "iphone", "color_scheme": "dark" })).await;
    stage.open(markup).await;
    let traits = "[innerWidth === 393, /iPhone/.test(navigator.userAgent), matchMedia('(prefers-color-scheme: dark)').matches].join()";
    assert_eq!(evaluate(&stage, traits).await, "true,true,true");
    assert!(stage.site.requests_to("/pixel").is_empty());
    stage.done("emulate", json!({ "javascript": false })).await;
    has(&stage.open(markup).await, &["No script"]);
    has(&stage.click("Back").await, &["/1/page"]);

    let page = stage.browser.page_at("/1/page").await;
    drop(stage.client);
    page.wait_for("!document.querySelector('outrigger-overlay') && innerWidth !== 393").await;
    page.reload().await;
    assert_eq!(page.eval::<String>(traits).await, "false,false,false");
    stage.site.wait_for_request("/pixel").await;
}
