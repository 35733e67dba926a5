//! The panel's agent, end to end: a request typed into the real side panel, a scripted model,
//! and a fixture whose server records what happened.

mod attachments;
mod forms;
mod memory;
mod ollama;
mod reading;
mod search;
mod stopping;
mod tabs;

use outrigger_tests::{Browser, ModelRequest, Page, Reply, ScriptedModel, Site, panel::Panel};
use protocol::{mode::Tier, panel::Request, settings::Settings};
use serde_json::{Value, json};

/// A browser that shows one page, with the panel open beside it.
struct Stage {
    browser: Browser,
    page: Page,
    panel: Panel,
}

impl Stage {
    async fn open(url: &str, model: &ScriptedModel) -> Self {
        let browser = Browser::start().await;
        browser.use_model(model, Tier::Large).await;
        Self::on(browser, url).await
    }

    async fn on(browser: Browser, url: &str) -> Self {
        let page = browser.open(url).await;
        let panel = Panel::open(&browser).await;
        Self { browser, page, panel }
    }
}

async fn change_settings(browser: &Browser, change: impl FnOnce(&mut Settings)) {
    let mut settings: Settings = browser.request(Request::Settings).await;
    change(&mut settings);
    browser.request::<()>(Request::SaveSettings { settings }).await;
}

/// A three-field form under a policy that forbids WebAssembly. It posts to `/save`.
fn contact_form(site: &Site) -> String {
    site.page("/save", "<h1>Contact saved</h1>");
    site.strict_page(
        "/",
        "<title>New contact</title><form method=post action=/save>
           <label>Name <input name=name></label>
           <label>Email <input name=email type=email></label>
           <label>Team <select name=team><option>Sales<option>Support</select></label>
           <button>Save</button>
         </form>",
    )
}

fn act(steps: Value) -> Reply {
    Reply::call("act", json!({ "steps": steps }))
}

fn fill(request: &ModelRequest, name: &str, value: &str) -> Value {
    json!({ "action": "fill", "target": request.reference("textbox", name), "value": value })
}

fn click(request: &ModelRequest, role: &str, name: &str) -> Value {
    json!({ "action": "click", "target": request.reference(role, name) })
}

fn done(summary: &str) -> Reply {
    Reply::call("done", json!({ "summary": summary }))
}
