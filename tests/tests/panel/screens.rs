//! Every screen, narrow and light, then wide and dark.

use std::fs;

use outrigger_tests::{Browser, Reply, chats::tool, panel::Panel, paths};
use protocol::chat::{Body, Chat, Outcome, PlanStep};
use serde_json::{Value, json};

use crate::stage::Stage;

#[tokio::test]
async fn the_first_run_and_options_are_accessible() {
    let browser = Browser::start().await;
    let panel = Panel::open(&browser).await;
    panel.wait_for_text("Choose a model").await;
    panel.review("first-run").await;
    panel.close().await;
    let options = browser.open_options().await;
    options.click("text=Connect").await;
    let sections = "[...document.querySelectorAll('nav a')].map(link => link.innerText)";
    for section in options.eval::<Vec<String>>(sections).await {
        options.click(&format!("text={section}")).await;
        options.wait_for(&format!("document.querySelector('h1').innerText == '{section}'")).await;
        options.review(&format!("options-{section}")).await;
    }
}

fn card(effect: &str, action: &str, decision: Value) -> Body {
    let field = |label, value| json!({"label": label, "value": value});
    let card = json!({
        "effect": effect, "origin": "https://crm.example.com", "action": action,
        "reason": "You did not ask for this form to be submitted.", "grantable": true,
        "details": [field("Name", "Ada Lovelace"), field("Email", "ada@example.com")],
    });
    let approval = json!({"id": action, "card": card});
    serde_json::from_value(json!({"kind": "approval", "approval": approval, "decision": decision}))
        .unwrap()
}

fn every_kind_of_row() -> Vec<Body> {
    let ending = |outcome, note: &str| Body::Ending { outcome, note: note.into() };
    let reply = "## Three contacts\n\nTwo lack an **email**; see [the \
    guide](https://docs.example.com/a) or `import.csv`.\n\n\
        1. Ada\n2. Grace\n\n| Name | Orders |\n|---|--:|\n| Ada | 12 |\n\n```\nlet line = \"long \
        enough to need scrolling in a narrow panel\";\n```";
    vec![
        Body::User {
            text: "Collect the contacts".into(),
            attachments: vec!["import.csv".into()],
            mentions: Vec::new(),
            quote: None,
        },
        tool("navigate", json!({"arguments": {"url": "https://crm.example.com/contacts/all"}})),
        tool("screenshot", json!({"images": ["image"]})),
        tool("extract", json!({"arguments": {"kind": "table"}, "dataset": "rows"})),
        Body::Assistant { text: reply.into() },
        ending(Outcome::Done, ""),
        Body::user("Add the missing ones"),
        tool("act", json!({"status": "failed", "result": "No button is named Add."})),
        tool("act", json!({"status": "unknown", "duration_ms": 3200})),
        card("submit", "Click button \"Add\"", json!("deny")),
        Body::Notice { text: "Earlier steps were summarised to fit the model's context.".into() },
        ending(Outcome::Partial, "One step failed."),
        Body::Assistant { text: "Which of them?\n\n1. [ ] Ada\n2. [ ] Grace".into() },
        card("submit", "Click button \"Save\"", Value::Null),
    ]
}

#[tokio::test]
async fn every_state_of_a_chat_is_accessible() {
    use base64::prelude::*;
    let picture =
        BASE64_STANDARD.encode(fs::read(paths::extension().join("icons/128.png")).unwrap());
    let kept = json!({
        "image": {"mime": "image/png", "base64": picture},
        "rows": {"name": "Contacts", "columns": ["Name", "Email"], "rows": [["Ada", "ada@example.com"]], "partial": false},
    });
    let step = |text: &str, done| PlanStep { text: text.into(), done };
    let plan = vec![step("Read the list", true), step("Add the missing contacts", false)];
    let chat = Chat { title: "Collect the contacts".into(), plan, ..Chat::default() };
    let replies =
        [Reply::text("Reading the form.").then_hang(), Reply::error(401, "Invalid API key")];
    let Stage { panel, .. } = &Stage::with_chat(replies, chat, every_kind_of_row(), kept).await;
    panel.wait_for_element(".dataset").await;
    panel.review("approval").await;
    for (name, row) in [("reply", 4), ("rows", 0)] {
        panel
            .run(&format!("document.querySelector('[data-index=\"{row}\"]').scrollIntoView()"))
            .await;
        panel.review(name).await;
    }
    for (name, button) in [
        ("modes", "#modes-button"),
        ("plan", "#plan-button"),
        ("call", "#call-button"),
        ("tools", "#tools-button"),
        ("picker", "#models-button"),
        ("history", "text=History"),
    ] {
        panel.click(button).await;
        panel.wait_for_element(":popover-open > :not(h2), .history li").await;
        panel.review(name).await;
        panel.press("Escape").await;
    }

    panel.new_chat().await;
    panel.review("empty").await;
    panel.send("What is on this page?").await;
    panel.wait_for_text("Reading the form.").await;
    panel.type_text("Compare @").await;
    panel.review("working").await;
    assert_eq!(panel.ask("Go on").await, Outcome::Failed);
    panel.review("failed").await;
}
