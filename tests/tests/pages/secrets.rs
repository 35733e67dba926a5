use protocol::output::Status;
use serde_json::json;

use crate::{
    screenshots::{examine, shoot},
    stage::*,
};

#[tokio::test]
async fn secret_values_appear_in_no_output_even_when_shown() {
    let stage = Stage::start().await;
    stage.site.page("/in", "{\"token\":\"canary-token\"}");
    stage
        .open(
            r#"<body style="margin:0"><input id="a" type="password" aria-label="Key phrase" style="width:200px;height:40px;background:red">
            <label>Long number <input value="4242 4242 4242 4242"></label><label>Code <input autocomplete="one-time-code" value="907153"></label>
            <button onclick="a.type = 'text'; echo.textContent = a.value; console.log('typed', a.value);
              fetch('/in?p=' + a.value, { method: 'POST', headers: { authorization: 'Bearer canary' + '-header' }, body: a.value })">Show</button><p id="echo"></p>"#,
        )
        .await;
    let mut all =
        stage.act(&[("fill", "Key phrase", "canary-phrase"), ("click", "Show", "")]).await;
    let requests = stage.done("network", json!({ "filter": "POST" })).await;
    let id: u32 = requests.lines().last().unwrap().split('.').next().unwrap().parse().unwrap();
    for (tool, arguments) in [
        ("snapshot", json!({})),
        ("read_page", json!({})),
        ("find", json!({ "query": "key number code canary" })),
        ("extract", json!({ "kind": "form" })),
        ("extract", json!({ "kind": "html" })),
        ("extract", json!({ "kind": "value", "target": "Key phrase" })),
        ("inspect_element", json!({ "target": "Code" })),
        ("console", json!({})),
        ("network", json!({ "id": id })),
        ("evaluate", json!({ "script": "a.value" })),
    ] {
        let output = stage.call(tool, arguments).await;
        assert_eq!(output.status, Status::Done);
        all += &format!("{} {:?}", output.text, output.dataset);
    }
    lacks(&(all + &requests), &["canary-", "4242", "907153"]);
    has(
        &stage.done("network", json!({ "id": id, "reveal": true })).await,
        &["canary-header", "canary-token"],
    );
    assert_eq!(
        examine::<String>(
            &stage,
            &shoot(&stage, json!({ "format": "png" })).await,
            "return at(100, 20)"
        )
        .await,
        "68,68,68"
    );
}

#[tokio::test]
async fn a_sensitive_site_gives_no_text_or_pixels_by_any_route() {
    let stage = Stage::start().await;
    stage.site.page(
        "/balance",
        "<title>canary</title><body style='background:red'><button>canary</button>",
    );
    let bank = stage.site.url_on("mybank.test", "/balance");
    let target = bank.clone();
    let hop = stage.site.route("/hop", move |_| axum::response::Redirect::to(&target));
    let text = stage.open(format!("<body style='margin:0'><iframe src='{hop}'></iframe><button onclick='this.textContent=`Works`'>Parent</button>")).await;
    has(&text, &["iframe"]);
    has(&stage.click("Parent").await, &["Works"]);
    assert_eq!(
        examine::<String>(
            &stage,
            &shoot(&stage, json!({ "format": "png" })).await,
            "return at(150, 100)"
        )
        .await,
        "68,68,68"
    );
    assert!(stage.call("act", steps(&[("click", "xy:30,20", "")])).await.is_error());

    let mut all =
        text + &stage.done("read_page", json!({})).await + &stage.done("network", json!({})).await;
    all += &stage.expect(Status::Refused, "navigate", json!({ "url": hop })).await;
    all += &stage.expect(Status::Refused, "screenshot", json!({})).await;
    all += &stage.done("list_tabs", json!({})).await;
    lacks(&all, &["canary", "/balance"]);
    has(&stage.open("Elsewhere").await, &["Elsewhere"]);
}
