//! The panel's agent, with a scripted model that answers at once: its prompt and its own time.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use outrigger_tests::{Browser, ModelRequest, Reply, ScriptedModel, panel::Panel};
use protocol::{
    chat::{Body, Outcome},
    mode::Tier,
    panel::{Opened, Request},
};
use serde_json::json;

use crate::{
    pages::Fixtures,
    table::{Figures, Table, median, tokens},
};

/// The turns that are reported. Each figure is the median of the five turns around it.
const TURNS: [usize; 2] = [5, 100];
const LAST_TURN: usize = 104;

pub async fn table(on: &Fixtures<'_>) -> Table {
    let browser = Browser::start().await;
    browser.open(&on.counter).await;
    let panel = Panel::open(&browser).await;
    let mut table = Table::of_ours(vec!["Agent".into()]);
    table.figures(turns(&browser, &panel).await);
    table.figures(small_prompt(&browser, &panel).await);
    table
}

/// The tokens that every request repeats.
fn standing(request: &ModelRequest) -> usize {
    let tools = request.body.get("tools").map(ToString::to_string);
    tokens(&request.system()) + tokens(&tools.unwrap_or_default())
}

async fn turns(browser: &Browser, panel: &Panel) -> Result<Figures> {
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let record = arrivals.clone();
    let model = ScriptedModel::start(move |_| {
        let mut arrivals = record.lock().unwrap();
        arrivals.push(Instant::now());
        match arrivals.len() {
            LAST_TURN => Reply::call("done", json!({"summary": "Counted."})),
            _ => Reply::call("act", json!({"steps": [{"action": "click", "target": "Add one"}]})),
        }
    });
    browser.use_model(&model, Tier::Large).await;
    panel.send("Keep adding one").await;
    while arrivals.lock().unwrap().len() < LAST_TURN {
        let seen = arrivals.lock().unwrap().len();
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        ensure!(arrivals.lock().unwrap().len() > seen, "the agent stopped in turn {seen}");
    }
    ensure!(panel.wait_for_ending().await == Outcome::Done, "the run did not end as done");
    let requests = model.requests();
    let counted = format!("Count is {}.", LAST_TURN - 1);
    ensure!(requests[LAST_TURN - 1].last().contains(&counted), "a click was lost");

    let Opened { entries, .. } =
        browser.request(Request::Open { chat: Some(panel.chat_id().await) }).await;
    let in_tool: Vec<f64> = entries
        .iter()
        .filter_map(|entry| match &entry.body {
            Body::Tool(row) if row.name == "act" => Some(row.duration_ms as f64),
            _ => None,
        })
        .collect();
    let arrivals = arrivals.lock().unwrap();
    let whole = |turn: usize| (arrivals[turn] - arrivals[turn - 1]).as_secs_f64() * 1e3;
    let mut figures = vec![(
        "Prompt and tools of every turn, large tier, tokens".into(),
        standing(&requests[0]) as f64,
    )];
    for turn in TURNS {
        let near = || turn - 2..=turn + 2;
        figures.push((format!("Turn {turn} with its click, ms"), median(near().map(whole))));
        let own = median(near().map(|turn| whole(turn) - in_tool[turn - 1]));
        figures.push(("The same without the click, ms".into(), own));
    }
    Ok(figures)
}

async fn small_prompt(browser: &Browser, panel: &Panel) -> Result<Figures> {
    let model = ScriptedModel::start(|_| Reply::hang());
    browser.use_model(&model, Tier::Small).await;
    panel.new_chat().await;
    panel.send("Click Add one").await;
    let request = model.wait_for_turn(1).await;
    panel.stop().await;
    // The worked examples are the messages before the user's own.
    let (_, earlier) = request.messages().split_last().context("no message")?;
    let examples = earlier.iter().filter(|message| message["role"] != "system");
    let examples: usize =
        examples.map(|message| tokens(message["content"].as_str().unwrap_or_default())).sum();
    let title = "Prompt and examples of every turn, small tier, tokens";
    Ok(vec![(title.into(), (standing(&request) + examples) as f64)])
}
