//! A tab, the side panel or the options page.

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use launcher::Session;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{paths, wait::Patience};

/// Where a method takes a `target`, that is a CSS selector, or `text=Save` for the control or
/// element with that whole text, label or placeholder. The first visible match is used, and is
/// waited for.
#[derive(Clone)]
pub struct Page {
    session: Session,
}

/// A script whose value is the visible element that `target` names, if there is one.
pub(crate) fn locate(target: &str) -> String {
    format!("({})({})", include_str!("locate.js"), json!(target))
}

impl Page {
    pub fn new(session: Session) -> Self {
        Page { session }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Sends a CDP command.
    pub async fn call(&self, method: &str, params: Value) -> Value {
        self.session.call(method, params).await.unwrap_or_else(|error| panic!("{error}"))
    }

    /// The value of a script in the page's own world, awaited if it is a promise.
    pub async fn eval<T: DeserializeOwned>(&self, script: &str) -> T {
        let value = self.session.evaluate(script).await.unwrap_or_else(|e| panic!("{script}\n{e}"));
        T::deserialize(&value).unwrap_or_else(|error| panic!("{script}\ngave {value}: {error}"))
    }

    /// Runs a script for its effect.
    pub async fn run(&self, script: &str) {
        self.eval::<Value>(script).await;
    }

    /// Waits, across navigations, for an expression to be truthy.
    pub async fn wait_for(&self, condition: &str) {
        self.poll(condition, &format!("(async () => !!(await ({condition})) || null)()")).await;
    }

    pub async fn wait_for_text(&self, text: &str) {
        self.wait_for(&format!("document.body.innerText.includes({})", json!(text))).await;
    }

    pub async fn wait_for_element(&self, target: &str) {
        self.poll(target, &format!("{} && true", locate(target))).await;
    }

    pub async fn wait_until_gone(&self, target: &str) {
        self.poll(&format!("{target} to go"), &format!("!{} || null", locate(target))).await;
    }

    /// Evaluates a script until it gives something other than null or an exception.
    pub(crate) async fn poll(&self, what: &str, script: &str) -> Value {
        let mut patience = Patience::new();
        loop {
            let last = match self.session.evaluate(script).await {
                Ok(value) if !value.is_null() => return value,
                other => other,
            };
            if !patience.pause().await {
                let text = self.session.evaluate("document.body.innerText.slice(0, 3000)").await;
                panic!("gave up waiting for {what}\nlast result: {last:?}\npage text: {text:?}");
            }
        }
    }

    /// Whether a target is visible now.
    pub async fn has(&self, target: &str) -> bool {
        self.eval(&format!("!!{}", locate(target))).await
    }

    /// The text shown in a target; `body` gives the whole page's.
    pub async fn text(&self, target: &str) -> String {
        self.property(target, "innerText").await
    }

    pub async fn value(&self, target: &str) -> String {
        self.property(target, "value").await
    }

    pub async fn property<T: DeserializeOwned>(&self, target: &str, name: &str) -> T {
        let script = format!("(found => found && [found[{}]])({})", json!(name), locate(target));
        let value = self.poll(target, &script).await[0].take();
        T::deserialize(&value).unwrap_or_else(|e| panic!("{name} of {target} is {value}: {e}"))
    }

    pub async fn url(&self) -> String {
        self.eval("location.href").await
    }

    /// Navigates and waits for the page to load.
    pub async fn goto(&self, url: &str) {
        self.start_loading(url).await;
        self.wait_for("document.readyState == 'complete'").await;
    }

    /// Navigates, and waits only for the response to begin.
    pub async fn start_loading(&self, url: &str) {
        let result = self.call("Page.navigate", json!({"url": url})).await;
        assert!(result["errorText"].is_null(), "cannot open {url}: {}", result["errorText"]);
    }

    pub async fn reload(&self) {
        let before: f64 = self.eval("performance.timeOrigin").await;
        self.call("Page.reload", json!({})).await;
        let new = format!("performance.timeOrigin != {before}");
        self.wait_for(&format!("{new} && document.readyState == 'complete'")).await;
    }

    pub async fn bring_to_front(&self) {
        self.call("Page.bringToFront", json!({})).await;
    }

    pub async fn set_viewport(&self, width: u32, height: u32) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics).await;
    }

    pub async fn set_dark(&self, dark: bool) {
        let value = if dark { "dark" } else { "light" };
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": value}]});
        self.call("Emulation.setEmulatedMedia", features).await;
    }

    /// Saves a PNG at a path that is absolute or relative to the checkout.
    pub async fn screenshot(&self, file: impl AsRef<Path>) {
        let shot = self.call("Page.captureScreenshot", json!({})).await;
        let file = paths::root().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap()).unwrap();
    }

    /// Closes it and waits until it has gone.
    pub async fn close(&self) {
        self.session.close().await.unwrap();
        crate::eventually("the page to close", async || {
            let targets = self.session.cdp().targets().await.unwrap();
            targets.iter().all(|target| target["targetId"] != self.session.target()).then_some(())
        })
        .await;
    }
}
