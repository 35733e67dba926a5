//! Times each of Outrigger's tools on a page and on one ten times its size.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use outrigger_tests::{Port, Reply, ScriptedModel, client::text_of};
use protocol::{
    approval::Decision,
    mode::Tier,
    panel::{Clients, Request},
    settings::{Search, SearchEngine, Settings},
};
use serde_json::{Value, json};

use crate::{
    contender::Contender,
    pages::Fixtures,
    table::{Sample, Samples, Table, millis},
};

/// A call's title, its tool and arguments, and something that a right result holds.
type Case = (String, &'static str, Value, &'static str);

/// What the model of `chat` says at once.
const ANSWER: &str = "It lists harbours.";

fn cases(url: &str, tab: &Value) -> Vec<Case> {
    let tool = |name, arguments, expected| (format!("`{name}`"), name, arguments, expected);
    let step = |action: &str, target: &str, value: &str, expected| {
        let steps = json!({"steps": [{"action": action, "target": target, "value": value}]});
        (format!("`act`: {action} by name"), "act", steps, expected)
    };
    let yaml = json!({"domain": url, "steps": [{"action": "click", "target": "Moor"}]});
    vec![
        tool("navigate", json!({"url": url}), "Topic 1"),
        tool("snapshot", json!({}), "Topic 1"),
        step("click", "Moor", "", "Moored"),
        step("fill", "Boat", "Tern", "Filled"),
        step("select", "Harbour", "South", "South"),
        step("wait", "Topic 30", "", "Topic 30"),
        tool("find", json!({"query": "Share part 20"}), "Share part 20"),
        tool("read_page", json!({}), "harbour authority"),
        tool("extract", json!({"kind": "links"}), "/topic/1"),
        tool("inspect_element", json!({"target": "button \"Moor\""}), "Moor"),
        tool("screenshot", json!({}), "Screenshot"),
        tool("list_tabs", json!({}), "Harbours"),
        tool("switch_tab", json!({"tab": tab}), "Topic 1"),
        tool("window", json!({"action": "resize", "width": 1280, "height": 720}), ""),
        tool("console", json!({}), "Moored"),
        tool("network", json!({}), "/size/"),
        tool("performance", json!({}), "ms"),
        tool("evaluate", json!({"script": "document.title"}), "Harbours"),
        tool("cookies", json!({"action": "set", "name": "berth", "value": "7"}), ""),
        tool("storage", json!({"action": "set", "name": "berth", "value": "7"}), ""),
        tool("site_state", json!({"action": "save"}), "Saved"),
        tool("emulate", json!({"color_scheme": "dark"}), ""),
        tool("edit_page", json!({"action": "css", "value": "h1 { color: teal }"}), ""),
        tool("block_resources", json!({"patterns": ["font"]}), ""),
        tool("clear_cache", json!({}), ""),
        tool("downloads", json!({}), ""),
        tool("cdp", json!({"method": "Page.getLayoutMetrics"}), "contentSize"),
        tool("save_procedure", json!({"name": "Moor", "yaml": yaml.to_string()}), "Moor"),
        tool("list_procedures", json!({}), "Moor"),
        tool("run_procedure", json!({"name": "Moor"}), "Every step ran"),
        tool("get_session_log", json!({}), "Moor"),
        tool("get_agent_state", json!({}), "your_current_tab"),
        tool("call_tool", json!({"name": "site.count_berths"}), "7 berths"),
        tool("chat", json!({"task": "What is this page about?"}), ANSWER),
        tool("web_search", json!({"query": "harbours"}), "Harbour guide"),
        tool("crawl_page", json!({"url": url, "max_pages": 4}), "harbour authority"),
    ]
}

pub async fn table(ours: &mut Contender, on: &Fixtures<'_>, rounds: usize) -> Table {
    let port = ours.browser().port().clone();
    let mut settings: Settings = port.request(Request::Settings).await;
    settings.search = Search { engine: SearchEngine::Searxng, address: on.site.url("") };
    port.request::<Value>(Request::SaveSettings { settings }).await;

    let model = ScriptedModel::start(|_| Reply::text(ANSWER));
    ours.browser().use_model(&model, Tier::Large).await;

    let mut columns = Vec::new();
    for terminal in [false, true] {
        for url in &on.sizes {
            let mut caller = Caller { ours, port: &port, terminal };
            columns.push(caller.column(url, rounds).await.into_iter());
        }
    }
    let heads = ["MCP, ms", "Ten times the page", "`call`, ms", "Ten times the page"];
    let mut table = Table::of_ours(heads.map(Into::into).into());
    for title in cases("", &Value::Null)
        .into_iter()
        .map(|case| case.0)
        .chain(["`open_tab`, `close_tab`".into()])
    {
        let row: Vec<_> = columns.iter_mut().filter_map(Iterator::next).collect();
        table.row(&title, &row, millis);
    }
    table
}

struct Caller<'a> {
    ours: &'a mut Contender,
    port: &'a Port,
    terminal: bool,
}

impl Caller<'_> {
    async fn column(&mut self, url: &str, rounds: usize) -> Vec<Samples> {
        let open = ("open_tab", json!({"url": url}), "Topic 1");
        let close = ("close_tab", json!({}), "");
        self.time(std::slice::from_ref(&open), 0).await.ok();
        let state = self.call("get_agent_state", &json!({})).await.unwrap_or_default();
        let state: Value = state.parse().unwrap_or_default();
        let mut column = Vec::new();
        for (_, tool, arguments, expected) in cases(url, &state["your_current_tab"]) {
            column.push(self.time(&[(tool, arguments, expected)], rounds).await);
        }
        column.push(self.time(&[open, close.clone()], rounds).await);
        self.time(&[close], 0).await.ok();
        column
    }

    /// Times a sequence of calls, after one round in which the user allows what they ask.
    async fn time(&mut self, calls: &[(&str, Value, &str)], rounds: usize) -> Samples {
        let mut samples = Vec::new();
        for _ in 0..=rounds {
            let began = Instant::now();
            for (tool, arguments, expected) in calls {
                let port = self.port;
                let result = tokio::select! {
                    result = self.call(tool, arguments) => result?,
                    () = allow_always(port) => unreachable!(),
                };
                ensure!(result.contains(expected), "no {expected} in {result}");
            }
            samples.push(Sample { time: began.elapsed(), ..Sample::default() });
        }
        Ok(samples.split_off(1))
    }

    async fn call(&mut self, tool: &str, arguments: &Value) -> Result<String> {
        match self.terminal {
            true => self.ours.call_from_terminal(tool, arguments).await,
            false => Ok(text_of(&self.ours.raw_call(tool, arguments.clone()).await?)),
        }
    }
}

/// Answers cards for ever. It looks seldom, so that it costs a call that asks nothing no time.
async fn allow_always(port: &Port) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let Clients { clients, .. } = port.request(Request::Clients).await;
        for approval in clients.into_iter().flat_map(|client| client.approvals) {
            let decision =
                if approval.card.grantable { Decision::AlwaysAllow } else { Decision::Allow };
            port.request::<Value>(Request::Answer { approval: approval.id, decision }).await;
        }
    }
}
