//! A site, a browser and a client, with short ways to use them.

use std::sync::atomic::{AtomicU32, Ordering};

use outrigger_tests::{
    Page, Site,
    client::{Bridge, Client},
};
use protocol::output::{Output, Status};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// An action, a target and a value. An empty target or value is left out, except for `fill`.
pub type Step<'a> = (&'a str, &'a str, &'a str);

pub struct Stage {
    pub site: Site,
    pub client: Client,
    pub browser: Bridge,
    pages: AtomicU32,
}

impl Stage {
    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    pub async fn start_with(prepare: impl FnOnce(&mut launcher::Options)) -> Self {
        let browser = Bridge::start_with(prepare).await;
        Stage { site: Site::start(), client: browser.client(), browser, pages: AtomicU32::new(0) }
    }

    /// Serves these packages under `/npm/NAME`.
    pub fn serve(&self, packages: &[&str]) {
        for package in packages {
            self.site.npm_package(&format!("/npm/{package}"), "pages", package);
        }
    }

    fn publish(&self, markup: &str) -> String {
        self.site.page(&format!("/{}/page", self.pages.fetch_add(1, Ordering::Relaxed) + 1), markup)
    }

    /// Navigates to a page with this markup, and returns its snapshot.
    pub async fn open(&self, markup: impl AsRef<str>) -> String {
        self.done("navigate", json!({ "url": self.publish(markup.as_ref()) })).await
    }

    /// Has the user open the page, and only then takes it on. Returns its snapshot.
    pub async fn adopt(&self, markup: impl AsRef<str>) -> String {
        let page = self.browser.open(&self.publish(markup.as_ref())).await;
        self.done("switch_tab", json!({ "tab": self.browser.tab_id(&page).await })).await
    }

    /// The page last opened, as the test's own driver sees it.
    pub async fn page(&self) -> Page {
        self.browser.page_at(&format!("/{}/page", self.pages.load(Ordering::Relaxed))).await
    }

    pub async fn eval<T: DeserializeOwned>(&self, script: &str) -> T {
        self.page().await.eval(script).await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Output {
        let began = std::time::Instant::now();
        let output = self.client.call(tool, arguments.clone()).await;
        // The harness shows this only if the test fails.
        let text = protocol::text::clip(&output.text, 1500);
        println!("> {tool} {arguments}\n{:?} in {:.0?}: {text}\n", output.status, began.elapsed());
        output
    }

    pub async fn expect(&self, status: Status, tool: &str, arguments: Value) -> String {
        let output = self.call(tool, arguments).await;
        assert_eq!(output.status, status, "{}", output.text);
        output.text
    }

    pub async fn done(&self, tool: &str, arguments: Value) -> String {
        self.expect(Status::Done, tool, arguments).await
    }

    pub async fn snapshot(&self) -> String {
        self.done("snapshot", json!({})).await
    }

    pub async fn act(&self, list: &[Step<'_>]) -> String {
        self.done("act", steps(list)).await
    }

    pub async fn click(&self, target: &str) -> String {
        self.act(&[("click", target, "")]).await
    }

    pub async fn fails(&self, list: &[Step<'_>]) -> String {
        self.expect(Status::Failed, "act", steps(list)).await
    }
}

pub fn steps(list: &[Step<'_>]) -> Value {
    let step = |(action, target, value): &Step| {
        let value = Some(value).filter(|value| !value.is_empty() || *action == "fill");
        json!({ "action": action, "target": Some(target).filter(|target| !target.is_empty()), "value": value })
    };
    json!({ "steps": list.iter().map(step).collect::<Vec<_>>() })
}

/// The ref on the first line that has `part`.
#[track_caller]
pub fn ref_of(text: &str, part: &str) -> String {
    let line = text.lines().find(|line| line.contains(part) && line.contains("@e"));
    let line = line.unwrap_or_else(|| panic!("no control has {part} in:\n{text}"));
    let digits = line.split("@e").nth(1).unwrap().chars().take_while(char::is_ascii_digit);
    format!("@e{}", digits.collect::<String>())
}

/// The quoted word after the last "cursor".
pub fn cursor_of(text: &str) -> Option<String> {
    Some(text.rsplit_once("cursor \"")?.1.split('"').next()?.to_owned())
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
    }
}
