//! Stored chats for the panel to open.

use protocol::chat::{Body, Chat, Entry, ToolRow};
use serde_json::{Value, json};

use crate::Browser;

/// Writes a chat as the worker would have, which is far quicker than playing it through.
pub async fn store(browser: &Browser, chat: Chat, bodies: Vec<Body>, mut records: Value) {
    records["last-chat"] = "stored".into();
    records["chat/stored"] = json!(Chat { id: "stored".into(), updated: NOON, ..chat });
    for (index, body) in (0..).zip(bodies) {
        let entry = Entry { index, at: NOON + u64::from(index) * 1000, body };
        records[format!("part/stored/entry/{index:08}")] = json!(entry);
    }
    browser.store_rows(&records).await;
}

const NOON: u64 = 1_780_315_200_000;

/// A finished tool row, with the fields of `changes` in place of its own.
pub fn tool(name: &str, changes: Value) -> Body {
    let mut row = json!({
        "name": name, "arguments": {}, "status": "done", "result": "", "duration_ms": 84,
        "images": [], "dataset": null,
    });
    row.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Body::Tool(serde_json::from_value::<ToolRow>(row).unwrap())
}

pub fn long_chat(rows: usize) -> Vec<Body> {
    let row = |number| match number % 3 {
        0 => Body::user(format!("Question {number}")),
        1 => tool("snapshot", json!({"result": "A line of the page\n".repeat(20)})),
        _ => Body::Assistant { text: format!("**Answer {number}**\n\n- one\n- two") },
    };
    (0..rows).map(row).collect()
}
