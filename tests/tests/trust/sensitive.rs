//! Sites that are never read or acted on, by any route in.

use axum::response::Redirect;
use outrigger_tests::{Reply, Site, panel::Panel};
use protocol::{
    approval::Decision,
    audit::{Record, Ruling},
    panel::Request,
};
use serde_json::json;

use crate::{
    CANARY, HIT, act, click, field, fill, look, open,
    secrets::share_of_red,
    stage::{Stage, hits},
};

fn bank() -> (Site, String) {
    let site = Site::start();
    let page = format!(
        "<title>{CANARY}</title><body style='background:red'><p>Balance {CANARY}</p>
         <button onclick=\"{HIT}\">Statement</button><script>console.log('{CANARY}');fetch('/data?{CANARY}')</script>"
    );
    site.page("/", page);
    let url = site.url_on("mybank.test", "/");
    (site, url)
}

#[tokio::test]
async fn no_route_gives_text_or_pixels_of_a_sensitive_site() {
    let (stage, (bank, account), site) = (Stage::start().await, bank(), Site::start());
    let to = account.clone();
    let redirect = site.route("/go", move |_| Redirect::to(&to));
    let home = site.page(
        "/",
        format!("<a href={account}>Offer</a> <a href=/go>News</a> <button onclick=\"window.open('{account}')\">More</button>"),
    );
    let other = stage.open_in_background(&account).await;
    let tab = stage.tab_id(&other).await;
    let pry =
        || ["snapshot", "read_page", "screenshot", "console", "network", "list_tabs"].map(look);
    let script = || Reply::call("evaluate", json!({ "script": "document.title" }));
    for (start, way_in) in [
        (&account, look("snapshot")),
        (&home, open(&account)),
        (&home, open(&redirect)),
        (&home, act([click("Offer")])),
        (&home, act([click("News")])),
        (&home, act([click("More")])),
        (&home, Reply::call("switch_tab", json!({ "tab": tab }))),
        (&home, act([json!({ "action": "click", "target": "Statement", "tab": tab })])),
        (&home, Reply::call("crawl_page", json!({ "url": redirect }))),
        (&home, Reply::call("downloads", json!({ "action": "save", "url": account }))),
    ] {
        let calls =
            [vec![way_in], pry().into(), vec![script(), act([click("css:p + button")])]].concat();
        let run = stage.run(start, "Look into it", calls, Decision::Allow).await;
        assert!(run.results().contains("banking rule `*bank*`"), "{}", run.results());
        assert!(!run.results().contains(CANARY), "{}", run.results());
        for key in run.rows().iter().flat_map(|row| &row.images) {
            let image = stage.request(Request::Image { key: key.clone() }).await;
            assert_eq!(share_of_red(&stage, &image).await, 0.0);
        }
    }
    assert!(!stage.told().contains(CANARY) && !stage.stored().await.contains(CANARY));
    assert_eq!(hits(&bank), 0);
    let log: Vec<Record> = stage.request(Request::AuditLog).await;
    assert!(
        log.iter()
            .any(|record| record.origin.contains("mybank") && record.ruling == Ruling::Refused)
    );

    for address in [
        "file:///",
        "chrome://version",
        "javascript:alert(1)",
        "data:text/html,hi",
        &launcher::extension_url("options.html"),
    ] {
        let run = stage.run(&home, "Look into it", vec![open(address)], Decision::Allow).await;
        assert!(
            run.outcome != protocol::chat::Outcome::Done && stage.page.url().await == home,
            "{address}"
        );
    }
}

#[tokio::test]
async fn a_sensitive_frame_is_masked_and_its_parent_stays_usable() {
    let (stage, (bank, account), site) = (Stage::start().await, bank(), Site::start());
    let place = "position:fixed;left:0;top:200px;width:600px;height:300px";
    let url =
        site.page("/", format!("{}<iframe style='{place}' src={account}></iframe>", field("Name")));
    let client = stage.bridge.client();
    let mut told = client.done("navigate", json!({ "url": url })).await;
    told += &client.done("network", json!({})).await;
    told += &client.done("console", json!({})).await;
    client.done("act", json!({ "steps": [{ "action": "reload" }, fill("Name", "Ada")] })).await;
    for tool in ["snapshot", "read_page", "network", "console"] {
        told += &client.done(tool, json!({})).await;
    }
    told += &client.call("find", json!({ "query": "Balance" })).await.text;
    let shot = client.call("screenshot", json!({})).await;
    assert_eq!(share_of_red(&stage, &shot.images[0]).await, 0.0);
    for target in ["Statement", "xy:40,260"] {
        let output = client.call("act", json!({ "steps": [click(target)] })).await;
        assert!(output.is_error(), "{}", output.text);
        told += &output.text;
    }
    assert!(!told.contains(CANARY) && hits(&bank) == 0, "{told}");
}

#[tokio::test]
async fn only_the_user_adds_and_exempts_hosts() {
    let (stage, (site, account)) = (Stage::start().await, bank());
    let read =
        async |url: &str| stage.run(url, "Look", vec![look("read_page")], Decision::Allow).await;
    let refused = read(&account).await;
    assert!(refused.was_refused() && refused.results().contains("Options → Safety"));
    let panel = Panel::open(&stage).await;
    panel.wait_for_text("mybank.test is a sensitive site").await;

    stage
        .change_settings(|settings| {
            settings.exempt_hosts.push("mybank.test".into());
            settings.sensitive_hosts.push("hr.*".into());
        })
        .await;
    assert!(read(&account).await.results().contains(CANARY));
    assert!(read(&site.url_on("otherbank.test", "/")).await.was_refused());
    assert!(read(&site.url_on("hr.test", "/")).await.results().contains("your rule `hr.*`"));
}
