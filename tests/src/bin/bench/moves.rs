//! How each server does each thing, in the fewest calls that it allows short of running a script.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{contender::Contender, pages::FIELDS, peers::Kind};

impl Kind {
    /// The cheapest tool that needs the browser.
    pub fn tabs(self) -> (&'static str, Value) {
        match self {
            Self::Outrigger => ("list_tabs", json!({})),
            Self::Playwright => ("browser_tabs", json!({"action": "list"})),
            Self::DevTools => ("list_pages", json!({})),
            Self::AgentBrowser => ("agent_browser_tab_list", json!({})),
            Self::BrowserUse => ("browser_list_tabs", json!({})),
        }
    }

    /// The ref of the control with that name in a snapshot.
    pub fn reference(self, snapshot: &str, name: &str) -> Result<String> {
        let (marker, prefix) = match self {
            Self::Outrigger => ("@e", "@e"),
            Self::Playwright => ("ref=", ""),
            Self::DevTools => ("uid=", ""),
            Self::AgentBrowser => ("ref=", "@"),
            Self::BrowserUse => return index_in_state(snapshot, name),
        };
        let quoted = [format!("textbox \"{name}\""), format!("button \"{name}\"")];
        let named = snapshot.lines().filter(|line| quoted.iter().any(|name| line.contains(name)));
        let (_, rest) = named
            .filter_map(|line| line.split_once(marker))
            .next()
            .with_context(|| format!("no ref for {name} in {snapshot}"))?;
        let id = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        Ok(format!("{prefix}{id}"))
    }
}

/// browser-use gives no field's label, so it is told which field is which.
fn index_in_state(state: &str, name: &str) -> Result<String> {
    let state: Value = state.parse()?;
    let elements = state["interactive_elements"].as_array().into_iter().flatten();
    let found = match FIELDS.iter().position(|field| *field == name) {
        Some(place) => elements.filter(|element| element["tag"] == "input").nth(place),
        None => elements.into_iter().find(|element| element["text"] == name),
    };
    Ok(found.with_context(|| format!("no index for {name} in {state}"))?["index"].to_string())
}

impl Contender {
    /// Opens a page, and returns whatever comes with that.
    pub async fn go(&mut self, url: &str) -> Result<String> {
        match self.kind {
            Kind::Outrigger => self.call("navigate", json!({"url": url})).await,
            Kind::Playwright | Kind::BrowserUse => {
                self.call("browser_navigate", json!({"url": url})).await
            }
            Kind::DevTools => self.call("navigate_page", json!({"pageId": 1, "url": url})).await,
            Kind::AgentBrowser => self.call("agent_browser_open", json!({"url": url})).await,
        }
    }

    /// Opens a page and returns its controls.
    pub async fn open(&mut self, url: &str) -> Result<String> {
        match self.kind {
            Kind::Outrigger => self.go(url).await,
            Kind::AgentBrowser => self.batch(json!([["open", url], ["snapshot", "-i"]])).await,
            Kind::Playwright | Kind::DevTools | Kind::BrowserUse => {
                self.go(url).await?;
                self.snapshot(false).await
            }
        }
    }

    /// The default snapshot, or one of the `whole` page.
    pub async fn snapshot(&mut self, whole: bool) -> Result<String> {
        match self.kind {
            Kind::Outrigger if whole => {
                self.call("snapshot", json!({"max_tokens": 1_000_000})).await
            }
            Kind::Outrigger => self.call("snapshot", json!({})).await,
            Kind::Playwright => self.call("browser_snapshot", json!({})).await,
            Kind::BrowserUse => self.call("browser_get_state", json!({})).await,
            Kind::DevTools => self.call("take_snapshot", json!({"pageId": 1})).await,
            Kind::AgentBrowser => {
                self.call("agent_browser_snapshot", json!({"interactive": !whole})).await
            }
        }
    }

    /// Fills each field with its value, clicks `button`, and returns what the page then shows.
    pub async fn fill_and_click(
        &mut self,
        fields: &[(String, String)],
        button: &str,
    ) -> Result<String> {
        let each = |step: fn(&str, &str) -> Value| -> Vec<Value> {
            fields.iter().map(|(field, value)| step(field, value)).collect()
        };
        match self.kind {
            Kind::Outrigger => {
                let mut steps =
                    each(|field, value| json!({"action": "fill", "target": field, "value": value}));
                steps.push(json!({"action": "click", "target": button}));
                self.call("act", json!({"steps": steps})).await
            }
            Kind::Playwright => {
                let fields = each(
                    |field, value| json!({"target": field, "name": "field", "type": "textbox", "value": value}),
                );
                if !fields.is_empty() {
                    self.call("browser_fill_form", json!({"fields": fields})).await?;
                }
                self.call("browser_click", json!({"target": button})).await?;
                self.snapshot(false).await
            }
            Kind::DevTools => {
                let elements = each(|field, value| json!({"uid": field, "value": value}));
                if !elements.is_empty() {
                    self.call("fill_form", json!({"pageId": 1, "elements": elements})).await?;
                }
                self.call("click", json!({"pageId": 1, "uid": button, "includeSnapshot": true}))
                    .await
            }
            Kind::BrowserUse => {
                for (field, text) in fields {
                    let index: u32 = field.parse()?;
                    self.call("browser_type", json!({"index": index, "text": text})).await?;
                }
                self.call("browser_click", json!({"index": button.parse::<u32>()?})).await?;
                // Its state lists only controls, so the result has to be read from the HTML.
                self.call("browser_get_html", json!({})).await
            }
            Kind::AgentBrowser => {
                let mut commands = each(|field, value| json!(["fill", field, value]));
                commands.push(json!(["click", button]));
                if !fields.is_empty() {
                    // It waits for nothing by itself, so it is told what a form leads to.
                    commands.push(json!(["wait", "--text", crate::pages::CONFIRMATION]));
                }
                commands.push(json!(["snapshot"]));
                self.batch(commands.into()).await
            }
        }
    }

    async fn batch(&mut self, commands: Value) -> Result<String> {
        let arguments = json!({"commands": commands, "bail": true, "omitCommand": true});
        // Its snapshots come inside JSON strings.
        Ok(self
            .call("agent_browser_batch", arguments)
            .await?
            .replace("\\n", "\n")
            .replace("\\\"", "\""))
    }
}
