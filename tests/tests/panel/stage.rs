//! What most tests start from.

use std::{fs, path::Path};

use outrigger_tests::{Browser, Page, Reply, ScriptedModel, Site, eventually, panel::Panel};
use protocol::{
    chat::{Body, Chat, Entry, ToolRow},
    mode::Tier,
};
use serde_json::{Value, json};

pub const FORM: &str = "<title>New contact</title><form method=post action=/save>
    <label>Name <input name=name></label><button>Save</button></form>";

/// The panel, open beside a form.
pub struct Stage {
    pub browser: Browser,
    pub site: Site,
    pub model: ScriptedModel,
    pub page: Page,
    pub panel: Panel,
}

impl Stage {
    pub async fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::with_chat(replies, Chat::default(), Vec::new(), json!({})).await
    }

    /// Opens on a stored chat of `bodies`. `kept` holds its screenshots and datasets by key.
    pub async fn with_chat(
        replies: impl IntoIterator<Item = Reply>,
        chat: Chat,
        bodies: Vec<Body>,
        kept: Value,
    ) -> Self {
        let (browser, site) = (Browser::start().await, Site::start());
        let model = ScriptedModel::replies(replies);
        browser.use_model(&model, Tier::Large).await;
        if !bodies.is_empty() {
            store(&browser, chat, bodies, kept).await;
        }
        let page = browser.open(&site.page("/contacts/new", FORM)).await;
        let panel = Panel::open(&browser).await;
        Stage { browser, site, model, page, panel }
    }
}

/// Writes a chat as the worker would have, which is far quicker than playing it through.
async fn store(browser: &Browser, chat: Chat, bodies: Vec<Body>, mut records: Value) {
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

/// The text of the file called `name` that pressing `button` downloads.
pub async fn download(browser: &Browser, panel: &Page, button: &str, name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let behaviour = json!({"behavior": "allow", "downloadPath": folder.path()});
    browser.cdp().call("Browser.setDownloadBehavior", behaviour).await.unwrap();
    panel.click(button).await;
    let read = |file: &Path| fs::read_to_string(file).ok().filter(|text| !text.is_empty());
    eventually(name, async || read(&folder.path().join(name))).await
}
