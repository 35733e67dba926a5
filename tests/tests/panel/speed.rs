//! Prints the panel's timings. They depend on the machine, so this runs only when asked for.

use outrigger_tests::{Reply, panel::Panel};
use protocol::chat::Chat;
use serde_json::json;

use crate::stage::{Stage, long_chat};

/// The median time from the start of the panel's navigation to its composer, and to its chat.
async fn opening(stage: &Stage) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..7 {
        let panel = Panel::open(&stage.browser).await;
        for (mark, times) in ["mounted", "opened"].iter().zip(&mut times) {
            times.push(
                panel.eval(&format!("performance.getEntriesByName('{mark}')[0].startTime")).await,
            );
        }
        panel.close().await;
    }
    times.map(|mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

#[tokio::test]
#[ignore = "a measurement"]
async fn opening_and_streaming() {
    for rows in [3, 2000] {
        let reply = Reply::text("A paragraph with **bold** text.\n\n- one\n- two\n\n".repeat(200));
        let stage = Stage::with_chat([reply], Chat::default(), long_chat(rows), json!({})).await;
        stage.panel.close().await;
        let [composer, chat] = opening(&stage).await;

        let panel = Panel::open(&stage.browser).await;
        let watch = "window.long = []; new PerformanceObserver(list =>
            long.push(...list.getEntries().map(frame => frame.duration))
        ).observe({type: 'long-animation-frame'})";
        panel.run(watch).await;
        panel.ask("Write at length").await;
        let long: Vec<f64> = panel.eval("long").await;
        println!(
            "{rows} rows: composer {composer:.0} ms, chat {chat:.0} ms, frames over 50 ms: \
            {long:.0?}"
        );
    }
}
