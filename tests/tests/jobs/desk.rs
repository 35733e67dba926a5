//! The user's side of a job: their browser, their panel and their downloads.

use std::fs;

use outrigger_tests::{Browser, Page, ScriptedModel, eventually, panel::Panel};
use protocol::{approval::Decision, chat::Outcome, mode::Tier};
use serde_json::json;
use tempfile::TempDir;

use crate::sites::{App, SESSION};

pub struct Desk {
    pub browser: Browser,
    pub page: Page,
    pub panel: Panel,
    app: App,
    downloads: TempDir,
    files: TempDir,
}

pub async fn sign_in(browser: &Browser, app: &App) {
    let cookie = json!({ "name": SESSION, "value": "made-up", "url": app.address("/") });
    browser.cdp().call("Storage.setCookies", json!({ "cookies": [cookie] })).await.unwrap();
}

#[track_caller]
pub fn assert_shows(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

impl Desk {
    /// Signs in to `app`, and shows it with the panel beside it.
    pub async fn at(app: &App, model: &ScriptedModel) -> Self {
        // The browser holds back downloads from sites that it does not count as secure.
        let secure = "--unsafely-treat-insecure-origin-as-secure=*.test";
        let browser = Browser::start_with(|options| options.args.push(secure.into())).await;
        let (downloads, files) = (browser.download_folder().await, TempDir::new().unwrap());
        browser.use_model(model, Tier::Large).await;
        sign_in(&browser, app).await;
        let page = browser.open(&app.address("/")).await;
        page.wait_for("!document.body.innerText.includes('Loading')").await;
        let panel = Panel::open(&browser).await;
        Desk { browser, page, panel, app: app.clone(), downloads, files }
    }

    pub async fn attach(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.files.path().join(name);
        fs::write(&path, contents).unwrap();
        self.panel.attach(&path).await;
    }

    /// Waits until the run needs the user. A job is long, so each new row of the timeline and
    /// each request to its site renews the patience.
    async fn follow(&self) {
        let state = "[
            !!document.querySelector(
                '.card.waiting, .panel:not([data-running]) .row:not(:has(~ .row)) > .ending'),
            [...document.querySelectorAll('.row')].pop().dataset.index,
        ]";
        let mut seen = ((false, String::new()), 0);
        while !seen.0.0 {
            let now = async || (self.panel.eval(state).await, self.app.requests().len());
            let news = async || Some(now().await).filter(|now| *now != seen);
            seen = eventually("the run's next step", news).await;
        }
    }

    pub async fn card(&self) -> String {
        self.follow().await;
        self.panel.wait_for_card().await
    }

    pub async fn ending(&self) -> Outcome {
        self.follow().await;
        self.panel.wait_for_ending().await
    }

    pub async fn ask(&self, text: &str) -> Outcome {
        self.panel.send(text).await;
        self.ending().await
    }

    /// Waits for a card that shows all of `parts`, answers it, and returns its text.
    pub async fn decide(&self, decision: Decision, parts: &[&str]) -> String {
        let card = self.card().await;
        assert_shows(&card, parts);
        self.panel.answer(decision).await;
        card
    }

    pub async fn cards_shown(&self) -> usize {
        self.panel.texts("card").await.len()
    }

    /// The name and contents of each download, in order of name, once there are `count`.
    pub async fn downloaded(&self, count: usize) -> Vec<(String, Vec<u8>)> {
        eventually("the downloads", async || {
            let mut files = Vec::new();
            for entry in fs::read_dir(self.downloads.path()).unwrap().flatten() {
                let name = entry.file_name().into_string().unwrap();
                let is_whole = !name.starts_with('.') && !name.ends_with(".crdownload");
                let contents = fs::read(entry.path()).ok().filter(|bytes| !bytes.is_empty());
                files.push((name, contents.filter(|_| is_whole)?));
            }
            files.sort();
            (files.len() >= count).then_some(files)
        })
        .await
    }
}
