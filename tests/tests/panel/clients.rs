//! Outside programs, as the panel and Options show them.

use outrigger::{
    client::{Destination, Event},
    private::Private,
};
use outrigger_tests::{
    Browser, Site,
    client::{Client, hello},
    panel::Panel,
    paths,
};
use protocol::{
    approval::Decision,
    bridge::{Hello, Request},
};
use serde_json::json;

use crate::stage::FORM;

#[tokio::test]
async fn a_client_is_paired_asks_for_approval_and_is_revoked() {
    let state = tempfile::tempdir().unwrap();
    let private = Private::create(state.path(), false, false).unwrap();
    let browser = Browser::start_with(|options| {
        outrigger::install::register(options.profile.path(), &paths::program(), None).unwrap();
        options.env.push(private.variable());
    })
    .await;
    let options = browser.open_options().await;
    options.click("text=Bridge").await;
    options.wait_for_element("#bridge-state .good").await;
    let panel = Panel::open(&browser).await;

    let greeting = Hello { headless: false, ..hello("Editor") };
    let client = Client::new(Destination::launched(private), greeting);
    let site = Site::start();
    let arguments = json!({"url": site.page("/", FORM.replace("Save", "Pay now"))});
    let mut call =
        client.start(Request::Call { tool: "open_tab".into(), arguments, files: vec![] });
    let Event::Pairing(code) = call.next().await else { panic!("it was not asked to pair") };
    assert_eq!(panel.text(".pairing .code").await, code);
    panel.review("pairing").await;
    panel.click("text=Pair").await;
    assert!(!client.finish(call).await.is_error());

    let pay = || client.call("act", json!({"steps": [{"action": "click", "target": "Pay now"}]}));
    let deny = async {
        assert!(panel.wait_for_card().await.contains("Pay now"));
        panel.click("#clients-button").await;
        assert!(panel.text("#clients").await.contains("Running act"));
        panel.review("clients").await;
        panel.press("Escape").await;
        panel.answer(Decision::Deny).await;
    };
    assert!(tokio::join!(pay(), deny).0.is_error() && site.posts().is_empty());

    panel.click("#clients-button").await;
    panel.click("#clients [type=checkbox]").await;
    options.wait_for_element(".clients :checked").await;
    pay().await;
    site.wait_for_post("/save").await;
    assert_eq!(client.approvals().len(), 1);

    panel.click("text=Take this tab back").await;
    panel.wait_until_gone("text=Take this tab back").await;
    panel.click("text=Revoke").await;
    panel.wait_until_gone("#clients-button").await;
    options.wait_for_text("No program is paired").await;
}
