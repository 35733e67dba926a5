//! Procedures, end to end: written, saved from a chat or recorded, and replayed by hand, by rows
//! or on a schedule. Each is judged by what the fixture's server or page recorded.

mod manual;
mod options;
mod repair;
mod replay;
mod restyle;
mod rows;
mod saving;
mod schedules;

use outrigger_tests::{Browser, Site, eventually, html};
use protocol::{
    bridge,
    chat::{Activity, Body, ChatId, Entry, Outcome},
    panel::{self, Opened},
    procedure::{Draft, Listed, Request, Start, Values},
};
use serde::de::DeserializeOwned;

const CONTACT_FORM: &str = "<title>New contact</title><form method=post action=/save>
    <label>Name <input name=name required></label>
    <label>Email <input name=email type=email></label>
    <label>Team <select name=team><option>Sales<option>Support</select></label>
    <button>Save</button></form>";

/// Serves the contact form, which posts to `/save`, and returns its address.
fn contacts(site: &Site) -> String {
    site.route("/save", |_| html("<h1>Contact saved</h1>"));
    site.strict_page("/new", CONTACT_FORM)
}

fn add_contact(url: &str) -> String {
    format!(
        r#"params: [name, {{name: email, default: ""}}]
steps:
  - {{action: navigate, value: "{url}"}}
  - {{action: fill, target: textbox "Name", value: "{{{{name}}}}"}}
  - {{action: fill, target: textbox "Email", value: "{{{{email}}}}"}}
  - {{action: click, target: button "Save"}}
  - {{expect: Contact saved, timeout: 1000}}
"#
    )
}

/// The value of one field in each post that the site has had.
fn posted(site: &Site, field: &str) -> Vec<String> {
    site.posts().iter().map(|post| post.field(field).to_owned()).collect()
}

fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn from_file(source: &str, given: &[(&str, &str)]) -> bridge::Request {
    bridge::Request::Replay(bridge::Replay {
        source: source.into(),
        values: values(given),
        ..Default::default()
    })
}

async fn ask<T: DeserializeOwned>(browser: &Browser, request: Request) -> T {
    browser.request(panel::Request::Procedures { request }).await
}

async fn save(browser: &Browser, name: &str, body: &str) -> Draft {
    ask(browser, Request::Save(Draft { name: name.into(), body: body.into(), ..Draft::default() }))
        .await
}

async fn list(browser: &Browser) -> Vec<Listed> {
    ask(browser, Request::List { url: None }).await
}

async fn start(browser: &Browser, procedure: &Draft, given: &[(&str, &str)]) -> ChatId {
    ask(
        browser,
        Request::Replay(Start {
            id: procedure.id.clone(),
            values: values(given),
            ..Start::default()
        }),
    )
    .await
}

async fn open(browser: &Browser, chat: &ChatId) -> Opened {
    browser.request(panel::Request::Open { chat: Some(chat.clone()) }).await
}

/// Waits for a chat's run to end, and returns how it did, its note and the timeline.
async fn ending(browser: &Browser, chat: &ChatId) -> (Outcome, String, Vec<Entry>) {
    eventually("the replay to end", async || {
        let Opened { state, entries } = open(browser, chat).await;
        match entries.last()?.body.clone() {
            Body::Ending { outcome, note } if state.chat.activity == Activity::Idle => {
                Some((outcome, note, entries))
            }
            _ => None,
        }
    })
    .await
}

async fn replay_saved(browser: &Browser, procedure: &Draft, given: &[(&str, &str)]) {
    let (outcome, note, _) = ending(browser, &start(browser, procedure, given).await).await;
    assert_eq!(outcome, Outcome::Done, "{note}\n{}", procedure.body);
}

/// Waits for the card at the end of a chat's timeline.
async fn card(browser: &Browser, chat: &ChatId) -> protocol::approval::Approval {
    eventually("a card", async || match open(browser, chat).await.entries.pop()?.body {
        Body::Approval { approval, decision: None } => Some(approval),
        _ => None,
    })
    .await
}

async fn allow(browser: &Browser, approval: protocol::approval::Approval) {
    let decision = protocol::approval::Decision::Allow;
    browser.request(panel::Request::Answer { approval: approval.id, decision }).await
}
