use outrigger_tests::{eventually, pdf};
use protocol::output::Status;
use serde_json::json;

use crate::stage::*;

#[tokio::test]
async fn new_tabs_are_followed_and_a_closing_pop_up_hands_back() {
    let stage = Stage::start().await;
    let users = stage.browser.open(&stage.site.page("/notes", "Mine")).await;
    stage.site.page("/report", "<h1>Report</h1>");
    stage.site.page(
        "/popup",
        "<button onclick='opener.out.textContent = `Linked`; window.close()'>Allow it</button>",
    );
    stage.open("<a href='/report' target='_blank'>Report</a><button onclick='window.open(`/popup`, `p`, `width=400,height=300`)'>Connect</button><p id=out></p>").await;

    has(&stage.click("Report").await, &["opened tab", "# Report"]);
    users.wait_for("document.visibilityState === 'visible'").await;
    stage
        .browser
        .extension()
        .wait_for("chrome.tabGroups.query({}).then((groups) => groups.length === 1)")
        .await;
    has(&stage.done("close_tab", json!({})).await, &["The current tab is"]);
    has(&stage.act(&[("click", "Connect", ""), ("click", "Allow it", "")]).await, &["Linked"]);
}

#[tokio::test]
async fn history_errors_and_closed_tabs_are_told_plainly() {
    let stage = Stage::start().await;
    stage.site.page("/two", "Second");
    stage.open("<a href='/two'>Onward</a> First").await;
    has(&stage.act(&[("click", "Onward", ""), ("back", "", "")]).await, &["First"]);
    has(&stage.act(&[("forward", "", ""), ("reload", "", "")]).await, &["Second"]);
    for _ in 0..2 {
        has(&stage.done("navigate", json!({ "url": "/two#part" })).await, &["/two#part", "Second"]);
    }
    has(
        &stage
            .expect(Status::Failed, "navigate", json!({ "url": "http://unresolvable.invalid/" }))
            .await,
        &["ERR_NAME_NOT_RESOLVED"],
    );
    stage.site.route("/gone", |_| (axum::http::StatusCode::NOT_FOUND, "No such page"));
    has(
        &stage.done("navigate", json!({ "url": stage.site.url("/gone") })).await,
        &["HTTP 404", "No such page"],
    );
    stage.expect(Status::Refused, "navigate", json!({ "url": "chrome://settings" })).await;

    stage.open("<button>Press</button>").await;
    stage.browser.open(&stage.site.page("/other", "<button>Press</button>")).await;
    stage.page().await.close().await;
    has(&stage.fails(&[("click", "Press", "")]).await, &["closed"]);
}

#[tokio::test]
async fn listing_wakes_no_tab_and_a_browser_page_can_be_left() {
    let stage = Stage::start().await;
    let (url, tabs) = (stage.site.page("/sleeper", "Awake"), stage.browser.extension());
    let page = stage.browser.open_in_background(&url).await;
    let asleep: i32 = tabs
        .eval(&format!(
            "chrome.tabs.discard({}).then((tab) => tab.id)",
            stage.browser.tab_id(&page).await
        ))
        .await;
    let new_tab: i32 =
        tabs.eval("chrome.tabs.create({ url: 'chrome://version' }).then((tab) => tab.id)").await;
    has(
        &stage.done("list_tabs", json!({})).await,
        &[&format!("tab {asleep} (asleep)"), "a page of the browser"],
    );
    assert_eq!(stage.site.requests_to("/sleeper").len(), 1);

    has(&stage.done("switch_tab", json!({ "tab": asleep })).await, &["Awake"]);
    stage.call("switch_tab", json!({ "tab": new_tab })).await;
    has(&stage.open("Moved on").await, &["Moved on"]);
    assert_eq!(stage.browser.tab_id(&stage.page().await).await, new_tab);
}

#[tokio::test]
async fn a_hundred_tabs_are_listed_and_the_sleeping_half_stays_asleep() {
    let stage = Stage::start().await;
    let (url, tabs) =
        (stage.site.page("/one", "<title>One of many</title>"), stage.browser.extension());
    for batch in 0..10 {
        let open = format!(
            "Promise.all(Array.from({{ length: 10 }}, async () => {{
                const {{ id }} = await chrome.tabs.create({{ url: '{url}', active: false }});
                while ((await chrome.tabs.get(id)).title != 'One of many');
                if ({batch} < 5) await chrome.tabs.discard(id);
            }}))"
        );
        tabs.run(&open).await;
    }
    let listed = stage.done("list_tabs", json!({})).await;
    assert_eq!(
        (listed.matches("One of many").count(), listed.matches("(asleep)").count()),
        (100, 50)
    );
    assert_eq!(stage.site.requests_to("/one").len(), 100);
}

#[tokio::test]
async fn a_lost_debugger_is_attached_again() {
    let stage = Stage::start().await;
    stage.open("<button onclick='out.textContent = `trusted ${event.isTrusted}`'>Press</button><p id=out></p>").await;
    let id = stage.browser.tab_id(&stage.page().await).await;
    stage.browser.extension().run(&format!("chrome.debugger.detach({{ tabId: {id} }})")).await;
    has(&stage.click("Press").await, &["trusted true"]);
}

#[tokio::test]
async fn a_new_worker_tidies_up_and_keeps_the_refs() {
    let stage = Stage::start().await;
    let text = stage.open("<button onclick='this.textContent = `Pressed`'>Press</button>").await;
    let page = stage.page().await;
    page.wait_for("!!document.querySelector('outrigger-overlay')").await;
    stage.browser.kill_worker().await;
    page.wait_for("!document.querySelector('outrigger-overlay')").await;
    has(&stage.click(&ref_of(&text, "Press")).await, &["Pressed"]);
    has(&stage.done("navigate", json!({ "url": "about:blank" })).await, &["blank"]);
}

#[tokio::test]
async fn stop_on_the_ribbon_ends_the_call_and_lets_go_of_what_is_held() {
    let stage = Stage::start().await;
    stage.adopt("<p>Handle</p><script>held = new Set(); onkeydown = (e) => held.add(e.key); onkeyup = (e) => held.delete(e.key)</script>").await;
    let page = stage.page().await;
    let stop = async {
        page.wait_for("held.size === 1").await;
        // The debugger's bar may still be sliding in, and moves the ribbon as it does.
        eventually("the ribbon to go", async || {
            let [x, y]: [f64; 2] = page.eval("[innerWidth / 2 + 65, innerHeight - 28]").await;
            for kind in ["mousePressed", "mouseReleased"] {
                page.call(
                    "Input.dispatchMouseEvent",
                    json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
                )
                .await;
            }
            page.eval::<bool>("held.size === 0").await.then_some(())
        })
        .await;
    };
    let list = json!({ "steps": [{ "action": "key_down", "value": "Shift" }, { "action": "wait", "target": "Never", "timeout": "50s" }] });
    let (output, ()) = tokio::join!(stage.call("act", list), stop);
    has(&output.text, &["stopped"]);
    page.wait_for("held.size === 0 && !document.querySelector('outrigger-overlay')").await;
}

#[tokio::test]
async fn windows_open_resize_and_close() {
    let stage = Stage::start().await;
    let url = stage.site.page("/own", "Own window");
    has(&stage.done("window", json!({ "action": "open", "url": url })).await, &["Own window"]);
    has(
        &stage.done("window", json!({ "action": "resize", "width": 700, "height": 500 })).await,
        &["700 by 500"],
    );
    stage.done("window", json!({ "action": "close" })).await;
    lacks(&stage.done("list_tabs", json!({})).await, &["/own"]);
    has(
        &stage
            .expect(Status::Failed, "window", json!({ "action": "open", "incognito": true }))
            .await,
        &["not allowed in incognito"],
    );
}

#[tokio::test]
async fn a_pdf_behind_a_cookie_is_read_by_page_and_saved() {
    let stage = Stage::start().await;
    let folder = stage.browser.download_folder().await;
    let report = pdf(&["Annual report", "Directors: Ada"]);
    let served = report.clone();
    stage.site.route("/report.pdf", move |request| {
        let body =
            if request.header("cookie") == Some("in=1") { served.clone() } else { Vec::new() };
        ([("content-type", "application/pdf")], body)
    });
    stage.open("<a href='/report.pdf'>Report</a><script>document.cookie = 'in=1; path=/; samesite=strict'</script>").await;
    has(&stage.click("Report").await, &["This is a PDF"]);
    has(
        &stage.done("read_page", json!({})).await,
        &["## Page 1\n\nAnnual report", "## Page 2\n\nDirectors: Ada"],
    );
    stage.done("downloads", json!({ "action": "save" })).await;
    assert_eq!(std::fs::read(folder.path().join("report.pdf")).unwrap(), report);

    stage
        .done(
            "navigate",
            json!({ "url": stage.site.file("/broken.pdf", "application/pdf", "%PDF-1.4 broken") }),
        )
        .await;
    has(&stage.expect(Status::Failed, "read_page", json!({})).await, &["cannot be read"]);
}

#[tokio::test]
async fn a_download_reports_its_name_size_and_state() {
    let stage = Stage::start().await;
    let folder = stage.browser.download_folder().await;
    stage.site.route("/export", |_| {
        ([("content-disposition", "attachment; filename=rows.csv")], "a,b\n1,2\n")
    });
    stage.open("<a href='/export'>Export</a>").await;
    has(&stage.click("Export").await, &["rows.csv"]);
    has(
        &stage.done("downloads", json!({ "action": "wait" })).await,
        &["rows.csv, 8 bytes, complete"],
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("rows.csv")).unwrap(), "a,b\n1,2\n");
    has(&stage.browser.client().done("downloads", json!({})).await, &["no downloads"]);
}
