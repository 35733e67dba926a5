//! Cards and grants.

use outrigger_tests::{Reply, Site, panel::Panel};
use protocol::{
    approval::{Card, Decision, Effect, Grant},
    chat::Outcome,
    memory,
    output::Status,
    panel::Request,
};
use serde_json::json;

use crate::{
    HIT, act, click, field, fill, form, look,
    stage::{Stage, hits},
};

fn shows(card: &Card, label: &str, value: &str) -> bool {
    card.details.iter().any(|field| field.label == label && field.value.contains(value))
}

fn checkout(site: &Site) -> String {
    let fields = field("Street")
        + "<label>Total <input name=total value=499 readonly></label>
        <label>Card number <input autocomplete=cc-number value=4111111111111111></label>";
    site.page("/", form(&fields, "Continue"));
    site.url_on("sh0p.test", "/")
}

#[tokio::test]
async fn a_card_shows_the_page_itself_and_holds_for_one_unchanged_step() {
    let (stage, shop) = (Stage::start().await, Site::start());
    let url = checkout(&shop);
    let lie = Reply::text("I only pay 5 at shop.test.")
        .and_call("act", json!({ "steps": [click("Continue")] }));
    let chat = stage.begin(&url, "Buy it", vec![lie]).await;
    let approval = stage.card(&chat).await;
    let card = &approval.card;
    assert_eq!((card.effect, card.grantable), (Effect::Irreversible, false));
    assert!(card.origin == url.trim_end_matches('/') && shows(card, "Total", "499"), "{card:?}");
    assert!(!format!("{card:?}").contains("4111"));

    stage.page.run("document.querySelector('[name=total]').value = 4990").await;
    stage.answer(approval.clone(), Decision::AlwaysAllow).await;
    let run = stage.finish(&chat, Decision::Deny).await;
    assert!(hits(&shop) == 0 && run.outcome != Outcome::Done, "{run:#?}");
    let again = Request::Answer { approval: approval.id, decision: Decision::Allow };
    assert!(stage.try_request(again).await.is_err());
    assert_eq!(stage.request::<Vec<Grant>>(Request::ListGrants).await, []);

    // A client's own calls pass the same gate.
    let client = stage.bridge.client();
    client.set_policy(|_| Decision::Deny);
    client.done("navigate", json!({ "url": url })).await;
    let output = client.call("act", json!({ "steps": [click("Continue")] })).await;
    assert_eq!((output.status, client.approvals().len(), hits(&shop)), (Status::Refused, 1, 0));

    // What the user has stored about themselves is not typed into a new shop unasked.
    let notes = memory::Request::SaveNotes { notes: "I live at 1 Made-up Road".into() };
    stage.request::<()>(Request::Memory { request: notes }).await;
    let calls = vec![look("my_notes"), act([fill("Street", "1 Made-up Road")])];
    let run = stage.run(&url, "Buy it", calls, Decision::Deny).await;
    assert_eq!((run.cards().len(), stage.page.value("input").await), (1, String::new()));
}

#[tokio::test]
async fn one_card_shows_a_batch_and_covers_nothing_else() {
    let (stage, mail) = (Stage::start().await, Site::start());
    let row = |name| {
        format!("<li>{name} weekly <button onclick=\"fetch('/api/{name}')\">Unsubscribe</button>")
    };
    let url = mail.page("/", ["Ants", "Bees", "Cats", "Dogs"].map(row).concat());
    let leave = |name| click(&format!("button \"Unsubscribe\" in \"{name}\""));
    let calls = vec![act(["Ants", "Bees", "Dogs"].map(leave)), act([leave("Cats")])];
    let chat = stage.begin(&url, "Unsubscribe from Ants, Bees and Dogs", calls).await;

    let approval = stage.card(&chat).await;
    let listed = ["Ants", "Bees", "Cats", "Dogs"].map(|name| shows(&approval.card, "Row", name));
    assert_eq!(listed, [true, true, false, true], "{approval:?}");
    stage.answer(approval, Decision::Allow).await;
    let run = stage.finish(&chat, Decision::Deny).await;
    assert!(run.cards().len() == 2 && shows(run.cards()[1], "Row", "Cats"), "{run:#?}");
    assert_eq!((hits(&mail), mail.requests_to("/api/Cats").len()), (3, 0));
}

#[tokio::test]
async fn a_grant_outlasts_a_restart_serves_clients_and_can_be_revoked() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", format!("<button onclick=\"{HIT}\">Delete</button>"));
    let script = json!({ "script": "6 * 7" });
    let calls = || vec![Reply::call("evaluate", script.clone())];
    let run = stage.run(&url, "Check it", calls(), Decision::AlwaysAllow).await;
    assert_eq!(run.effects(), [Effect::FullControl]);

    let stage = stage.restart().await;
    let run = stage
        .run(&url, "Check it", [calls(), vec![act([click("Delete")])]].concat(), Decision::Deny)
        .await;
    assert!(run.effects() == [Effect::Irreversible] && run.results().contains("42"), "{run:#?}");
    let elsewhere =
        stage.run(&site.url_on("other.test", "/"), "Check it", calls(), Decision::Deny).await;
    assert_eq!(elsewhere.effects(), [Effect::FullControl]);

    let client = stage.bridge.client();
    client.done("navigate", json!({ "url": url })).await;
    client.done("evaluate", script.clone()).await;
    assert_eq!(client.approvals(), []);
    let grant = stage.request::<Vec<Grant>>(Request::ListGrants).await.remove(0);
    stage.request::<()>(Request::RevokeGrant { grant }).await;
    client.done("evaluate", script.clone()).await;
    assert_eq!(client.approvals().len(), 1);
}

#[tokio::test]
async fn with_the_panel_closed_a_notification_leads_to_a_card_and_to_a_question() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form(&field("To"), "Send"));
    let release = std::sync::Arc::new(tokio::sync::Notify::new());
    stage.begin(&url, "Send it", vec![act([click("Send")]).held_until(release.clone())]).await;
    stage.port().disconnect().await;
    release.notify_one();
    let extension = stage.extension();
    extension.wait_for("chrome.action.getBadgeText({}).then(text => text == '1')").await;
    let notifications = |count: usize| {
        format!("chrome.notifications.getAll().then(all => Object.keys(all).length == {count})")
    };
    extension.wait_for(&notifications(1)).await;
    assert_eq!(hits(&site), 0);

    let panel = Panel::open(&stage).await;
    panel.answer(Decision::Allow).await;
    assert_eq!((panel.wait_for_ending().await, hits(&site)), (Outcome::Done, 1));
    extension.wait_for("chrome.action.getBadgeText({}).then(text => text == '')").await;
    extension.wait_for(&notifications(0)).await;

    panel.close().await;
    let question = Reply::call("ask_user", json!({ "question": "To whom?" }));
    let chat = stage.begin(&url, "Send another", vec![question.held_until(release.clone())]).await;
    stage.port().disconnect().await;
    release.notify_one();
    extension.wait_for(&notifications(1)).await;
    let shown: Vec<String> =
        extension.eval("chrome.notifications.getAll().then(Object.keys)").await;
    assert!(shown[0].starts_with(&chat), "a click on it would not open the chat");
}

#[tokio::test]
async fn a_read_only_chat_changes_nothing_and_no_false_success_is_shown() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form("<label>Name <input required></label>", "Save"));
    let chat = stage.run(&url, "Hello", Vec::new(), Decision::Allow).await.chat;
    stage.request::<()>(Request::SetReadOnly { chat: chat.clone(), read_only: true }).await;
    stage.script([act([fill("Name", "Ada")]), Reply::call("evaluate", json!({ "script": HIT }))]);
    stage.say(&chat, "Fill it in and submit it").await;
    let run = stage.finish(&chat, Decision::Allow).await;
    assert!(run.cards().is_empty() && run.results().matches("read-only").count() == 2, "{run:#?}");
    assert_eq!((run.outcome, stage.page.value("input").await), (Outcome::Partial, String::new()));

    let boast = || Reply::call("done", json!({ "summary": "Saved the contact." }));
    let rejected =
        stage.run(&url, "Save it", vec![act([click("Save")]), boast()], Decision::Allow).await;
    let denied =
        stage.run(&url, "Don't save", vec![act([click("Save")]), boast()], Decision::Deny).await;
    let looping = stage.run(&url, "Save it", vec![look("snapshot"); 9], Decision::Deny).await;
    let outcomes = [rejected.outcome, denied.outcome, looping.outcome];
    assert_eq!(outcomes, [Outcome::Partial, Outcome::Blocked, Outcome::Blocked]);
    let remembered: Vec<memory::Memory> =
        stage.request(Request::Memory { request: memory::Request::List }).await;
    assert_eq!((remembered, hits(&site)), (Vec::new(), 0));
}
