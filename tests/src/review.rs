//! Checks a screen at each width and in each theme.
//!
//! With `OUTRIGGER_SCREENSHOTS` set to a folder, a picture of each is saved there.

use std::{env, fs, path::PathBuf};

use serde_json::json;

use crate::{Page, paths};

const SERIOUS_VIOLATIONS: &str =
    "axe.run({resultTypes: ['violations'], preload: false}).then(({violations}) => violations
    .filter(rule => ['serious', 'critical'].includes(rule.impact))
    .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html}: ${node.failureSummary}`)))";
const OVERFLOWING: &str = "[...document.querySelectorAll('html, main, .rows, .popover, dialog')]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.cloneNode().outerHTML)";

fn folder() -> Option<PathBuf> {
    env::var_os("OUTRIGGER_SCREENSHOTS").map(Into::into)
}

impl Page {
    /// Fails on a serious accessibility violation, or on anything too wide for its box.
    pub async fn review(&self, name: &str) {
        if self.eval("!window.axe").await {
            let axe = paths::root().join("tests/tests/panel/node_modules/axe-core/axe.min.js");
            let axe = fs::read_to_string(axe).expect("run `npm ci` in tests/tests/panel");
            self.run(&format!("{axe}; null")).await;
        }
        let wide = if self.url().await.contains("/panel.html") { 500 } else { 1000 };
        for (width, theme) in [(320, "light"), (wide, "dark")] {
            self.show_as(name, width, theme).await;
            for check in [SERIOUS_VIOLATIONS, OVERFLOWING] {
                self.assert_none(check, &format!("{name}, {theme}")).await;
            }
        }
        if folder().is_some() {
            self.show_as(name, 320, "dark").await;
            self.show_as(name, wide, "light").await;
        }
        self.call("Emulation.clearDeviceMetricsOverride", json!({})).await;
    }

    /// A quick check that nothing is too wide. When pictures are wanted, it is a whole review.
    pub async fn glance(&self, name: &str) {
        match folder() {
            Some(_) => self.review(name).await,
            None => self.assert_none(OVERFLOWING, name).await,
        }
    }

    async fn show_as(&self, name: &str, width: u32, theme: &str) {
        // Options is a long page, and a picture should have all of it.
        let is_long = folder().is_some() && self.url().await.contains("/options.html");
        self.set_viewport(width, if is_long { 1800 } else { 720 }).await;
        self.set_dark(theme == "dark").await;
        if let Some(folder) = folder() {
            self.screenshot(folder.join(format!("{name}-{width}-{theme}.png"))).await;
        }
    }

    async fn assert_none(&self, check: &str, screen: &str) {
        let faults: Vec<String> = self.eval(check).await;
        assert!(faults.is_empty(), "{screen}: {faults:#?}");
    }
}
