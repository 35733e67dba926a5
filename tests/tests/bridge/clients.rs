//! Pairing, and several clients in one browser.

use outrigger_tests::{
    Reply, ScriptedModel, Site,
    client::{Mcp, User},
};
use protocol::{
    approval::Decision,
    mode::Tier,
    panel::{Opened, Request, UserMessage},
};
use serde_json::{Value, json};

use crate::fixtures::{click, form, message, reference, save};

#[tokio::test]
async fn a_client_is_paired_once_and_known_by_its_secret() {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let start =
        async |options: &[&str]| Mcp::start(user.outrigger(&["mcp"]).args(options), "Editor").await;
    let label = ["--client", "Editor"];
    assert!(user.paired_mcp(&browser, "Editor", &label).await.close().await.success());
    let mut again = start(&label).await;
    again.done("get_agent_state", json!({})).await;
    let paired = User::client(&browser, |client| client.connected).await;

    let open = json!({"url": form(&site)});
    let mut namesake = start(&[]).await;
    let (refusal, asking) =
        tokio::join!(namesake.failed("navigate", open.clone()), User::pair(&browser, false));
    assert!(refusal.contains("turned this client away"), "{refusal}");
    assert!(asking.name == paired.name && asking.id != paired.id);

    browser.request::<Value>(Request::RevokeClient { client: paired.id }).await;
    let mut revoked = start(&label).await;
    tokio::join!(revoked.failed("navigate", open), User::pair(&browser, false));
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn two_clients_and_the_panel_work_at_once_on_tabs_of_their_own() {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let mut first = user.paired_mcp(&browser, "First", &[]).await;
    let mut second = user.paired_mcp(&browser, "Second", &[]).await;
    let url = form(&site);

    let model = ScriptedModel::replies([Reply::call("act", save("Panel")), Reply::text("Saved.")]);
    model.set_scope(json!({"sites": [], "change": true, "submit": true}));
    browser.use_model(&model, Tier::Large).await;
    let shown = Some(browser.tab_id(&browser.open(&url).await).await);
    let chat = browser.request::<Opened>(Request::NewChat).await.state.chat.id;
    let message = UserMessage { text: "Save a contact".into(), shown, ..UserMessage::default() };

    let work = async |mcp: &mut Mcp, name: &str| {
        let snapshot = mcp.done("open_tab", json!({"url": url})).await;
        let fill = json!({"action": "fill", "target": reference(&snapshot, "Name"), "value": name});
        mcp.done("act", json!({"steps": [fill]})).await;
        mcp.done("act", click("Save")).await;
    };
    let panel = async {
        browser.request::<Value>(Request::Send { chat, message }).await;
        model.wait_for_turn(2).await;
    };
    tokio::join!(work(&mut first, "First"), work(&mut second, "Second"), panel);
    let mut saved: Vec<_> = site.posts().iter().map(|post| post.field("name").to_owned()).collect();
    saved.sort();
    assert_eq!(saved, ["First", "Panel", "Second"]);

    assert!(first.close().await.success());
    second.done("snapshot", json!({})).await;
}

#[tokio::test]
async fn a_second_writer_is_told_that_a_tab_is_busy_until_it_is_taken_from_the_first() {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let mut first = user.paired_mcp(&browser, "First", &[]).await;
    let mut second = user.paired_mcp(&browser, "Second", &[]).await;
    first.done("open_tab", json!({"url": form(&site)})).await;
    let holder = User::client(&browser, |client| client.name == "First").await;
    let tab = *holder.tabs.last().unwrap();

    let steps = json!({"steps": [{"action": "click", "target": "Save", "tab": tab.to_string()}]});
    let refusal = second.failed("act", steps.clone()).await;
    assert!(refusal.to_lowercase().contains("busy"), "{refusal}");
    browser.request::<Value>(Request::RevokeTab { client: holder.id, tab }).await;
    first.failed("act", steps).await;
    assert!(site.posts().is_empty());
}

#[tokio::test]
async fn an_approval_goes_to_the_panel_until_the_user_lets_the_client_answer() {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let mut hello = outrigger_tests::client::hello("Editor");
    hello.headless = false;
    let destination = outrigger::client::Destination::profile(user.state(), None);
    let client = outrigger_tests::client::Client::new(destination, hello);
    let (_, paired) = tokio::join!(
        client.done("navigate", json!({"url": message(&site)})),
        User::pair(&browser, true)
    );

    let deny = async {
        let mut asking = User::client(&browser, |client| !client.approvals.is_empty()).await;
        let approval = asking.approvals.remove(0).id;
        browser.request::<Value>(Request::Answer { approval, decision: Decision::Deny }).await;
    };
    let (denied, ()) = tokio::join!(client.call("act", click("Send")), deny);
    assert!(denied.is_error() && client.approvals().is_empty() && site.posts().is_empty());

    browser
        .request::<Value>(Request::TrustClient { client: paired.id, answers_approvals: true })
        .await;
    client.done("act", click("Send")).await;
    assert_eq!((client.approvals().len(), site.posts().len()), (1, 1));
}
