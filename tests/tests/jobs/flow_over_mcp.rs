//! A coding agent tests a flow of the user's own app, over MCP.

use base64::prelude::*;
use outrigger_tests::{
    Browser,
    client::{User, text_of},
    eventually,
};
use protocol::{panel::Request, settings::Settings};
use serde_json::json;

use crate::{
    desk::{assert_shows, sign_in},
    model::{click, reference, step},
    sites::orders,
};

const JPEG: &[u8] = b"\xff\xd8\xff";

/// What ten idle minutes do: the browser stops the worker, and the client's lease ends.
async fn leave_idle(browser: &Browser, page: &str) {
    let find = format!("all => all.find(target => target.url == {})", json!(page));
    let attached = format!("chrome.debugger.getTargets().then({find}).then(tab => tab.attached)");
    let is_leased = async || browser.extension().eval::<bool>(&attached).await;
    assert!(is_leased().await);
    browser.kill_worker().await;
    eventually("the lease to end", async || (!is_leased().await).then_some(())).await;
}

#[tokio::test]
async fn after_idling_a_client_follows_a_new_tab_and_gets_the_failing_step_and_a_screenshot() {
    let (app, user) = (orders::start(), User::default());
    // The first profile is the default one, and is not signed in to the app.
    let (home, work) = (user.browser().await, user.browser().await);
    let settings =
        Settings { profile_name: "Work".into(), ..work.request(Request::Settings).await };
    work.request::<()>(Request::SaveSettings { settings }).await;
    eventually("the profile's name", async || user.state().choose(Some("Work")).ok()).await;
    sign_in(&work, &app).await;
    let mut coder = user.paired_mcp(&work, "Coder", &["--profile", "Work"]).await;
    let mut other = user.paired_mcp(&work, "Other", &["--profile", "Work"]).await;
    other.done("open_tab", json!({ "url": app.address("/?other") })).await;
    let orders = coder.done("navigate", json!({ "url": app.address("/") })).await;
    coder.done("act", json!({ "steps": [step("wait", "Signed in as Robin", "visible")] })).await;

    leave_idle(&work, &app.address("/")).await;
    let open = json!({ "steps": [click(&reference(&orders, &["Shipping label", "1042"]))] });
    let (form, others) = tokio::join!(coder.done("act", open), other.done("snapshot", json!({})));
    assert_shows(&form, &["opened tab", "/label?order=1042"]);
    assert_shows(&others, &["/?other"]);
    let steps = [
        step("fill", &reference(&form, &["Weight"]), "2.5"),
        step("select", &reference(&form, &["Carrier"]), "Courier"),
        click(&reference(&form, &["Create label"])),
        click("Print"),
    ];
    let failure = coder.failed("act", json!({ "steps": steps })).await;
    let cause = ["3. Stopped here", "POST /api/labels", "HTTP 500", "Step 4 was not run"];
    assert_shows(&failure, &cause);

    let shot = coder.call("screenshot", json!({})).await;
    let image = shot["content"][1]["data"].as_str().unwrap_or_else(|| panic!("{}", text_of(&shot)));
    assert!(BASE64_STANDARD.decode(image).unwrap().starts_with(JPEG));
    let sent = [("order", "1042"), ("weight", "2.5"), ("carrier", "Courier")];
    assert_eq!(app.posts().iter().map(|post| post.form()).collect::<Vec<_>>(), [sent]);
    let in_home = home.cdp().targets().await.unwrap();
    assert!(!json!(in_home).to_string().contains(&app.address("")));
    assert!(app.requests_to("/sign-in").is_empty());
}
