//! The side panel: how soon it is usable, and whether it stays smooth while a reply streams in.

use anyhow::{Result, ensure};
use outrigger_tests::{Browser, Reply, ScriptedModel, chats, panel::Panel};
use protocol::{chat::Chat, mode::Tier};
use serde_json::json;

use crate::{
    pages::Fixtures,
    table::{Figures, Table, median},
};

const PARAGRAPHS: usize = 200;

/// Keeps the length of each frame that takes over 50 ms.
const WATCH_FRAMES: &str = "window.long = []; new PerformanceObserver(list =>
    long.push(...list.getEntries().map(frame => frame.duration))
).observe({type: 'long-animation-frame'})";

pub async fn table(on: &Fixtures<'_>, rounds: usize) -> Table {
    let mut table = Table::of_ours(vec!["Panel".into()]);
    for (rows, chat) in [(3, "a short chat"), (2000, "a 2,000-row chat")] {
        table.figures(measure(on, rounds, rows, chat).await);
    }
    table
}

async fn measure(on: &Fixtures<'_>, rounds: usize, rows: usize, chat: &str) -> Result<Figures> {
    let browser = Browser::start().await;
    let text = "A paragraph with **bold** text.\n\n- one\n- two\n\n".repeat(PARAGRAPHS);
    let model = ScriptedModel::replies([Reply::text(text)]);
    browser.use_model(&model, Tier::Large).await;
    chats::store(&browser, Chat::default(), chats::long_chat(rows), json!({})).await;
    browser.open(&on.counter).await;

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        let panel = Panel::open(&browser).await;
        for (mark, times) in ["mounted", "opened"].iter().zip(&mut times) {
            let script = format!("performance.getEntriesByName('{mark}')[0].startTime");
            times.push(panel.eval::<f64>(&script).await);
        }
        panel.close().await;
    }
    let [composer, shown] = times.map(|times| median(times.into_iter()));

    let panel = Panel::open(&browser).await;
    panel.run(WATCH_FRAMES).await;
    panel.ask("Write at length").await;
    let long: Vec<f64> = panel.eval("long").await;
    let reply = panel.last_reply().await;
    ensure!(reply.matches("A paragraph").count() == PARAGRAPHS, "the reply is not whole");
    Ok(vec![
        (format!("Opening on {chat}, until one can type, ms"), composer),
        ("The same until the chat is shown, ms".into(), shown),
        ("The same: frames over 50 ms while a reply streams in".into(), long.len() as f64),
    ])
}
