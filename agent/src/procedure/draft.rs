//! Writes a procedure from what was done, by the agent or by hand.

use protocol::{
    TabId,
    intent::Secret,
    output::Status,
    procedure::{Draft, Param, Report},
    step::{Action, Step},
    target::{Named, Target},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{outline::domain_of, template::literal, yaml::scalar};

/// One thing that was done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    Step(Report),
    Tool {
        name: String,
        arguments: Value,
    },
    /// A page opened this tab, so a replay will too.
    Popup(TabId),
}

/// Whether a call of this tool belongs in a procedure. Most of the rest only look.
pub fn is_kept(tool: &str) -> bool {
    use protocol::tools::{Reach, browser::BrowserCall};
    let declared = BrowserCall::DECLARATIONS.iter().find(|declared| declared.name == tool);
    // Tab numbers do not last, and cookies and storage hold secrets.
    let left_out = ["act", "switch_tab", "close_tab", "cookies", "storage", "site_state"];
    declared.is_some_and(|declared| declared.reach != Reach::Reads) && !left_out.contains(&tool)
}

/// `start` is the page to begin on, if no deed tells. Returns `None` if nothing was done.
pub fn write(name: &str, start: &str, deeds: &[Deed]) -> Option<Draft> {
    let mut writer = Writer { start, ..Writer::default() };
    let worked: Vec<&Deed> = deeds
        .iter()
        .filter(|deed| !matches!(deed, Deed::Step(report) if report.status != Status::Done))
        .collect();
    for (at, deed) in worked.iter().enumerate() {
        match deed {
            _ if worked.get(at + 1).is_some_and(|next| supersedes(next, deed)) => {}
            Deed::Step(report) => writer.step(report),
            Deed::Tool { name, arguments } => writer.tool(name, arguments),
            Deed::Popup(tab) => writer.tabs.push(Some(*tab)),
        }
    }
    let list = |key: &str, lines: &[String]| match lines {
        [] => String::new(),
        _ => format!(
            "{key}:\n{}",
            lines.iter().map(|line| format!("  - {line}\n")).collect::<String>()
        ),
    };
    let params: Vec<String> = writer.params.iter().map(|(param, _)| param_line(param)).collect();
    (!writer.lines.is_empty()).then(|| Draft {
        id: String::new(),
        name: name.into(),
        domain: writer.domain,
        body: list("params", &params) + &list("steps", &writer.lines),
    })
}

/// A field that is filled twice in a row needs only its last value.
fn supersedes(next: &Deed, deed: &Deed) -> bool {
    let (Deed::Step(next), Deed::Step(first)) = (next, deed) else { return false };
    let same = (next.tab, next.step.action, &next.step.target)
        == (first.tab, first.step.action, &first.step.target);
    same && first.step.action == Action::Fill && first.step.target.is_some()
}

fn braces<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let written = fields.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?)));
    format!("{{{}}}", written.collect::<Vec<_>>().join(", "))
}

fn param_line(param: &Param) -> String {
    braces([
        ("name", Some(scalar(&param.name))),
        ("example", (!param.example.is_empty()).then(|| scalar(&param.example))),
        ("default", param.default.as_deref().map(scalar)),
        ("secret", param.secret.then(|| "true".into())),
    ])
}

#[derive(Default)]
struct Writer<'a> {
    start: &'a str,
    domain: String,
    lines: Vec<String>,
    /// Each parameter, with the value that was entered for it.
    params: Vec<(Param, String)>,
    /// The run's tabs in order. One that no step has used yet is not known by number.
    tabs: Vec<Option<TabId>>,
    /// `None` once a page has opened a tab, which the executor may or may not have moved to.
    current: Option<usize>,
    counted: usize,
}

impl Writer<'_> {
    fn navigate(&mut self, url: &str) {
        if self.lines.is_empty() {
            self.domain = domain_of(url).unwrap_or_default();
            self.tabs.insert(0, None);
            (self.current, self.counted) = (Some(0), 1);
        }
        self.lines.push(braces([
            ("action", Some("navigate".into())),
            ("value", Some(scalar(&self.address(url)))),
        ]));
    }

    fn tool(&mut self, name: &str, arguments: &Value) {
        let url = arguments["url"].as_str().unwrap_or_default();
        if name == "navigate" || name == "open_tab" && self.lines.is_empty() {
            return self.navigate(url);
        }
        if self.lines.is_empty() && self.start.starts_with("http") {
            self.navigate(self.start);
        }
        if name == "open_tab" {
            self.tabs.push(None);
            (self.current, self.counted) = (Some(self.tabs.len() - 1), self.tabs.len());
        }
        let is_ref = |key: &&str| {
            matches!(arguments[*key].as_str().map(str::parse), Some(Ok(Target::Ref(_))))
        };
        if ["target", "next"].iter().any(is_ref) {
            let sentence = format!(
                "Use {name} as in this call, on the elements that its refs stood for: {arguments}"
            );
            return self.lines.push(scalar(&literal(&sentence)));
        }
        let written = |(key, value): (&String, &Value)| match value {
            Value::Null => None,
            Value::String(text) if key == "url" => Some(scalar(&self.address(text))),
            Value::String(text) => Some(scalar(&literal(text))),
            other => Some(other.to_string()),
        };
        let given = arguments
            .as_object()
            .into_iter()
            .flatten()
            .map(|entry| (entry.0.as_str(), written(entry)));
        self.lines.push(braces(std::iter::once(("tool", Some(name.into()))).chain(given)));
    }

    /// Makes the report's tab the current one.
    fn enter(&mut self, report: &Report) {
        if self.lines.is_empty() {
            self.navigate(&report.url);
        }
        let unnamed = self.current.filter(|current| self.tabs[*current].is_none());
        match (self.tabs.iter().position(|tab| *tab == report.tab), unnamed) {
            (Some(known), _) if self.current == Some(known) && self.counted == self.tabs.len() => {}
            (Some(known), _) => {
                self.lines.push(format!("{{use_tab: {}}}", known + 1));
                (self.current, self.counted) = (Some(known), self.tabs.len());
            }
            (None, Some(current)) => self.tabs[current] = report.tab,
            (None, None) => {
                self.tool("open_tab", &serde_json::json!({ "url": report.url }));
                self.enter(report);
            }
        }
    }

    fn step(&mut self, report: &Report) {
        let Step { action, target, value, timeout, .. } = &report.step;
        if *action == Action::Navigate && self.lines.is_empty() {
            self.navigate(value.as_deref().unwrap_or_default());
            return self.tabs[0] = report.tab;
        }
        self.enter(report);
        let target = target.as_deref().map(|target| self.target(target));
        let enters = matches!(
            action,
            Action::Fill | Action::Type | Action::Paste | Action::Select | Action::Upload
        );
        let is_key = matches!(action, Action::Press | Action::KeyDown | Action::KeyUp);
        let (action, value) = match (report.secret, value.as_deref()) {
            (Some(Secret::OneTimeCode), _) if enters => {
                return self.lines.push("{pause: Enter the one-time code on the page.}".into());
            }
            (Some(_), _) if enters => (Action::Fill, Some(self.param(report, ""))),
            // A character that was pressed in a secret field is a part of the secret.
            (Some(_), key) if is_key && !matches!(key, Some("Enter" | "Tab" | "Escape")) => return,
            (_, Some(value)) if enters && !value.is_empty() => {
                (*action, Some(self.param(report, value)))
            }
            (_, Some(value)) if *action == Action::Navigate => (*action, Some(self.address(value))),
            (_, Some(value)) if *action == Action::Drag => (*action, Some(self.target(value))),
            (_, value) => (*action, value.map(literal)),
        };
        let fields = [("action", Some(action.to_string())), ("target", target), ("value", value)];
        let fields = fields.map(|(key, text)| (key, text.as_deref().map(scalar)));
        self.lines.push(braces(fields.into_iter().chain([("timeout", timeout.clone())])));
    }

    /// The placeholder for a value that was entered. What was typed is only an example, so that
    /// a value left out of a later run is an error and not the old one again.
    fn param(&mut self, report: &Report, value: &str) -> String {
        let label = report.label.to_lowercase();
        let words: Vec<&str> = label
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(5)
            .collect();
        let base = if words.is_empty() { "value".into() } else { words.join("_") };
        let secret = report.secret.is_some();
        let mut names =
            std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}_{number}")));
        let fits = |name: &String| {
            self.params
                .iter()
                .all(|(param, old)| param.name != *name || old == value && param.secret == secret)
        };
        let name = names.find(fits).expect("the numbers do not run out");
        if self.params.iter().all(|(param, _)| param.name != name) {
            let default =
                (report.step.action == Action::Select && !secret).then(|| value.to_owned());
            let example =
                if default.is_none() { protocol::text::clip(value, 80) } else { String::new() };
            self.params.push((
                Param { name: name.clone(), example, default, secret, ..Param::default() },
                value.into(),
            ));
        }
        format!("{{{{{name}}}}}")
    }

    /// The parameter that was entered as `value`, if only one was and it is no coincidence.
    fn entered(&self, value: &str) -> Option<String> {
        let mut same = self.params.iter().filter(|(_, entered)| {
            entered.chars().count() >= 3 && entered.to_lowercase() == value.to_lowercase()
        });
        same.next()
            .filter(|_| same.next().is_none())
            .map(|(param, _)| format!("{{{{{}}}}}", param.name))
    }

    /// Text in which earlier entries, as whole words, are their placeholders.
    fn echoed(&self, text: &str) -> String {
        let bounded = |at: usize, value: &str| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + value.len()..].starts_with(char::is_alphanumeric)
        };
        let echoes = self.params.iter().filter_map(|(_, value)| {
            let placeholder = self.entered(value)?;
            let (at, _) = text.match_indices(value.as_str()).find(|(at, _)| bounded(*at, value))?;
            Some((at, value.len(), placeholder))
        });
        match echoes.max_by_key(|(_, length, _)| *length) {
            Some((at, length, placeholder)) => {
                self.echoed(&text[..at]) + &placeholder + &self.echoed(&text[at + length..])
            }
            None => self.entered(text).unwrap_or_else(|| literal(text)),
        }
    }

    /// After a search for "Ada", the result "Ada" is the parameter too. A field's label is not.
    fn target(&self, target: &str) -> String {
        let Ok(Target::Named(Named { role, name, within })) = target.parse() else {
            return literal(target);
        };
        let is_label = match role.as_deref() {
            Some("textbox" | "searchbox" | "combobox" | "spinbutton") => true,
            Some("button") => self.entered(&name).is_some(),
            _ => false,
        };
        let name = if is_label { literal(&name) } else { self.echoed(&name) };
        Target::Named(Named { role, name, within: within.map(|row| self.echoed(&row)) }).to_string()
    }

    /// An address in which a query's value that was entered earlier is its placeholder.
    fn address(&self, url: &str) -> String {
        let Some((page, query)) = url.split_once('?') else { return literal(url) };
        let pair = |pair: &str| {
            let (_, value) = url::form_urlencoded::parse(pair.as_bytes()).next()?;
            Some(format!("{}={}", literal(pair.split_once('=')?.0), self.entered(&value)?))
        };
        let pairs: Vec<String> =
            query.split('&').map(|text| pair(text).unwrap_or_else(|| literal(text))).collect();
        format!("{}?{}", literal(page), pairs.join("&"))
    }
}
