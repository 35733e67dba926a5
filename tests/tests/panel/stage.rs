//! What most tests start from.

use std::{fs, path::Path};

use outrigger_tests::{
    Browser, Page, Reply, ScriptedModel, Site, chats::store, eventually, panel::Panel,
};
use protocol::{
    chat::{Body, Chat},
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

/// The text of the file called `name` that pressing `button` downloads.
pub async fn download(browser: &Browser, panel: &Page, button: &str, name: &str) -> String {
    let folder = browser.download_folder().await;
    panel.click(button).await;
    let read = |file: &Path| fs::read_to_string(file).ok().filter(|text| !text.is_empty());
    eventually(name, async || read(&folder.path().join(name))).await
}
