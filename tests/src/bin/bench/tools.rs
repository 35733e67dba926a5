//! Times each of Outrigger's reading tools on a page and on one ten times its size.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    contender::Contender,
    pages::Fixtures,
    table::{Sample, Samples, Table, millis},
};

/// Each tool, its arguments, and something that a right result holds.
fn cases() -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("snapshot", json!({}), "Topic 1"),
        ("find", json!({"query": "Share part 20"}), "Share part 20"),
        ("read_page", json!({}), "harbour authority"),
        ("extract", json!({"kind": "links"}), "/topic/1"),
        ("inspect_element", json!({"target": "button \"Share part 1\""}), "Share part 1"),
        ("screenshot", json!({}), "image/"),
        ("list_tabs", json!({}), "Harbours"),
    ]
}

pub async fn table(ours: &mut Contender, on: &Fixtures<'_>, rounds: usize) -> Table {
    let columns = ["MCP", "MCP, ten times the page", "`call`", "`call`, ten times the page"];
    let mut table = Table::of_ours(columns.map(Into::into).into());
    for case in cases() {
        table.row(&format!("`{}`, ms", case.0), &measure(ours, on, rounds, &case).await, millis);
    }
    table
}

async fn measure(
    ours: &mut Contender,
    on: &Fixtures<'_>,
    rounds: usize,
    (tool, arguments, expected): &(&str, Value, &str),
) -> Vec<Samples> {
    let mut columns = Vec::new();
    for terminal in [false, true] {
        for url in &on.sizes {
            let mut call = async |tool: &str, arguments: &Value| match terminal {
                true => ours.call_from_terminal(tool, arguments).await,
                false => Ok(ours.raw_call(tool, arguments.clone()).await?.to_string()),
            };
            let samples = async {
                call("open_tab", &json!({"url": url})).await?;
                let mut samples = Vec::new();
                for _ in 0..rounds {
                    let began = Instant::now();
                    let result = call(tool, arguments).await?;
                    samples.push(Sample { time: began.elapsed(), ..Sample::default() });
                    let saved_image = terminal && result.contains("/screenshot-");
                    ensure!(result.contains(expected) || saved_image, "no {expected} in {result}");
                }
                call("close_tab", &json!({})).await?;
                Result::Ok(samples)
            };
            columns.push(samples.await);
        }
    }
    columns
}
