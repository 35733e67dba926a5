//! Providers, routing, cost and local models, from the real worker against mocks.

mod cost;
mod in_browser;
mod library;
mod limits;
mod ollama;
mod providers;
mod routing;
mod tracing;

use launcher::extension_url;
use outrigger_tests::{Browser, Page, Reply, ScriptedModel, Site, panel::Panel, paths};
use protocol::{
    panel::Request,
    provider::{Account, ModelName, Provider},
    settings::Settings,
};
use serde_json::json;
use tokio::process::Command;

/// A browser that shows one page, with the panel open beside it.
struct Stage {
    browser: Browser,
    page: Page,
    panel: Panel,
    site: Site,
}

impl Stage {
    async fn open(markup: &str, set_up: impl FnOnce(&mut Settings)) -> Self {
        let (site, browser) = (Site::start(), Browser::start().await);
        change_settings(&browser, set_up).await;
        let page = browser.open(&site.page("/", markup)).await;
        let panel = Panel::open(&browser).await;
        Self { browser, page, panel, site }
    }

    async fn pick(&self, model: &ModelName) {
        let (chat, model) = (self.panel.chat_id().await, Some(model.clone()));
        self.browser.request::<()>(Request::SetModel { chat, model }).await;
    }

    async fn options(&self, place: &str) -> Page {
        self.browser.open(&extension_url(&format!("options.html#{place}"))).await
    }

    /// The text of the row that ended the latest run.
    async fn ending(&self) -> String {
        self.panel.texts("ending").await.pop().expect("a run has ended")
    }
}

async fn change_settings(browser: &Browser, change: impl FnOnce(&mut Settings)) {
    let mut settings: Settings = browser.request(Request::Settings).await;
    change(&mut settings);
    browser.request::<()>(Request::SaveSettings { settings }).await;
}

const KEY: &str = "sk-test-0123456789";

/// Sets a provider up at `address`. The first model to be added is the default.
fn add(settings: &mut Settings, model: &str, address: String) -> ModelName {
    let model: ModelName = model.parse().unwrap();
    let key = if model.provider.preset().key_page.is_some() { KEY } else { "" };
    let account = Account { address, key: key.into(), ..Account::default() };
    settings.accounts.insert(model.provider, account);
    settings.model.get_or_insert(model.clone());
    model
}

/// Several scripted models can be set up at once, each under another Chat Completions preset.
fn add_scripted(settings: &mut Settings, provider: Provider, model: &ScriptedModel) -> ModelName {
    add(settings, &ModelName { provider, ..model.name() }.to_string(), model.address())
}

fn click(target: &str) -> Reply {
    Reply::call("act", json!({ "steps": [{ "action": "click", "target": target }] }))
}

/// A button whose every click changes the page and is counted in `window.clicks`.
const COUNTER: &str = "<script>clicks = 0</script><p id=count>Item 0</p>
    <button onclick='count.textContent = `Item ${++clicks}`'>Next</button>";

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(paths::root().join("tests/tests/models").join(script)).kill_on_drop(true);
    command
}
