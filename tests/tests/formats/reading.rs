//! Asks the worker for each stored thing, and compares its answer with the sample.

use outrigger_tests::Browser;
use protocol::{library, login, memory, outside, panel::Request, procedure};
use serde_json::{Value, json};

use crate::PASSPHRASE;

pub fn under<'a>(all: &'a Value, prefix: &'a str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    all.as_object().unwrap().iter().filter(move |(key, _)| key.starts_with(prefix))
}

/// Whether nothing of `old` is missing from `now`. A field that was renamed would otherwise fall
/// back to its default unnoticed.
fn holds(now: &Value, old: &Value) -> bool {
    match (now, old) {
        (Value::Object(_), Value::Object(old)) => {
            old.iter().all(|(name, old)| holds(&now[name], old))
        }
        (Value::Array(now), Value::Array(old)) => {
            now.len() == old.len() && now.iter().zip(old).all(|(now, old)| holds(now, old))
        }
        // The browser's storage keeps no difference between 1 and 1.0.
        (Value::Number(now), Value::Number(old)) => now.as_f64() == old.as_f64(),
        _ => now == old,
    }
}

fn holds_anywhere(now: &Value, old: &Value) -> bool {
    holds(now, old)
        || now.as_array().into_iter().flatten().any(|part| holds_anywhere(part, old))
        || now.as_object().into_iter().flatten().any(|(_, part)| holds_anywhere(part, old))
}

async fn assert_reply_holds(browser: &Browser, request: Request, key: &str, old: &Value) {
    let now: Value = browser.request(request).await;
    assert!(holds_anywhere(&now, old), "{key} was {old:#}\nand is now read as {now:#}");
}

/// `records` has the values of `chrome.storage.local`.
pub async fn assert_records(browser: &Browser, records: &Value) {
    for (key, old) in under(records, "") {
        let (request, old) = match key.split('/').next().unwrap() {
            "settings" => (Request::Settings, old.clone()),
            "grant" => (Request::ListGrants, old.clone()),
            "client" => (Request::Clients, old.clone()),
            "memory" => (Request::Memory { request: memory::Request::List }, old.clone()),
            "notes" => (Request::Memory { request: memory::Request::Notes }, old.clone()),
            "procedure" | "schedule" => (
                Request::Procedures { request: procedure::Request::List { url: None } },
                old.clone(),
            ),
            "outside-tools" => {
                let setup =
                    json!({"sites": old["sites_off"] == false, "servers": [old["servers"][0][0]]});
                (Request::Outside { request: outside::Request::Setup }, setup)
            }
            // Logins are sealed, and are checked below. The rest show in the work that goes on.
            "logins" | "profile-id" | "relay" | "relay-sync" | "engine:refs" => continue,
            _ => panic!("nothing reads the sample {key}"),
        };
        assert_reply_holds(browser, request, key, &old).await;
    }
    let request = login::Request::Unlock { passphrase: PASSPHRASE.into() };
    let login = json!({"name": "CRM", "origin": "https://crm.test", "username": "ada"});
    assert_reply_holds(browser, Request::Logins { request }, "logins", &login).await;
}

/// `rows` has the values of the database.
pub async fn assert_rows(browser: &Browser, rows: &Value) {
    for (key, old) in under(rows, "") {
        let request = match key.split('/').collect::<Vec<_>>()[..] {
            ["chat", chat] | ["part", chat, "entry", _] => {
                Request::Open { chat: Some(chat.into()) }
            }
            ["part", chat, "enclosures"] => Request::Enclosures { chat: chat.into() },
            ["part", _, "kept", _] if old["mime"].is_string() => {
                Request::Image { key: key.clone() }
            }
            ["part", _, "kept", _] => Request::Dataset { key: key.clone() },
            ["log", _] => Request::AuditLog,
            // These show in the work that goes on.
            ["part", _, "message" | "file" | "trail" | "job", ..] | ["rows", ..] => continue,
            ["last-chat"] | ["install", ..] => continue,
            _ => panic!("nothing reads the sample {key}"),
        };
        assert_reply_holds(browser, request, key, old).await;
    }
}

pub async fn assert_installs(browser: &Browser, rows: &Value) {
    let (key, old) = under(rows, "install/").next().unwrap();
    assert_reply_holds(browser, Request::Library { request: library::Request::List }, key, old)
        .await;
}
