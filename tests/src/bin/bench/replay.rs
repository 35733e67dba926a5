//! Replay, which the peers lack: its time beside the same steps as one `act`, and its memory.

use std::time::Instant;

use anyhow::{Result, ensure};
use outrigger_tests::client::{self, Bridge, Client};
use protocol::bridge::{Replay, Request};
use serde_json::{Value, json};

use crate::{
    memory::of_worker,
    pages::{CONFIRMATION, FIELDS, Fixtures},
    table::{Figures, Table, median},
};

const ROWS: usize = 1000;
/// Memory is compared from this row on, by when every buffer has reached its working size.
const WARM_ROWS: usize = 200;

pub async fn table(on: &Fixtures<'_>, rounds: usize) -> Table {
    let mut table = Table::of_ours(vec!["Replay".into()]);
    let bridge = Bridge::start().await;
    let client = bridge.client();
    table.figures(beside_act(&client, on, rounds).await);
    table.figures(by_rows(&bridge, &client, on).await);
    table
}

fn steps(on: &Fixtures<'_>, fields: &[&str], value: &str) -> Vec<Value> {
    let fill = |name: &&str| json!({"action": "fill", "target": format!("textbox \"{name}\""), "value": value});
    let open = json!({"action": "navigate", "value": on.form});
    let finish = [
        json!({"action": "click", "target": "button \"Save\""}),
        json!({"action": "wait", "target": CONFIRMATION}),
    ];
    [open].into_iter().chain(fields.iter().map(fill)).chain(finish).collect()
}

async fn beside_act(client: &Client, on: &Fixtures<'_>, rounds: usize) -> Result<Figures> {
    let steps = steps(on, &FIELDS, "Text");
    let source = json!({"domain": on.form, "steps": steps}).to_string();
    let act =
        Request::Call { tool: "act".into(), arguments: json!({"steps": steps}), files: Vec::new() };
    let requests = [act, Request::Replay(Replay { source, ..Replay::default() })];
    let mut times = [Vec::new(), Vec::new()];
    client.done("navigate", json!({"url": on.form})).await;
    for _ in 0..=rounds {
        for (request, times) in requests.iter().zip(&mut times) {
            let (before, began) = (on.site.posts().len(), Instant::now());
            let output = client.request(request.clone()).await;
            times.push(began.elapsed().as_secs_f64() * 1e3);
            ensure!(!output.is_error() && on.site.posts().len() == before + 1, "{}", output.text);
        }
    }
    let [act, replay] = times.map(|times| median(times.into_iter().skip(1)));
    Ok(vec![
        ("Ten-field form as one `act`, ms".into(), act),
        ("The same steps as a procedure, ms".into(), replay),
        ("The same: % of the `act`".into(), 100.0 * replay / act),
    ])
}

async fn by_rows(bridge: &Bridge, client: &Client, on: &Fixtures<'_>) -> Result<Figures> {
    let source =
        json!({"domain": on.form, "params": ["who"], "steps": steps(on, &FIELDS[..1], "{{who}}")})
            .to_string();
    let names: Vec<String> = (0..ROWS).map(|row| format!("Person {row}")).collect();
    let rows = Some(client::file("rows.csv", "text/csv", format!("who\n{}", names.join("\n"))));
    let (before, began) = (on.site.posts().len(), Instant::now());
    let run =
        client.finish(client.start(Request::Replay(Replay { source, rows, ..Replay::default() })));
    let watch = async {
        let mut sizes = Vec::new();
        for row in [WARM_ROWS, ROWS] {
            while on.site.posts().len() < before + row - 5 {
                tokio::time::sleep(std::time::Duration::from_millis(250)).await;
            }
            sizes.push(of_worker(bridge).await);
        }
        sizes
    };
    let (mut run, mut watch) = (std::pin::pin!(run), std::pin::pin!(watch));
    let (output, sizes) = tokio::select! {
        sizes = &mut watch => (run.await, sizes),
        output = &mut run => {
            ensure!(!output.is_error(), "{}", output.text);
            (output, watch.await)
        }
    };
    let posts = on.site.posts().split_off(before);
    ensure!(
        !output.is_error()
            && posts.iter().map(|post| post.field(FIELDS[0])).eq(names.iter().map(String::as_str)),
        "{}",
        output.text
    );
    let each = began.elapsed().as_secs_f64() * 1e3 / ROWS as f64;
    let mut figures = vec![("1,000 rows through a one-field form, ms a row".into(), each)];
    for (row, size) in [WARM_ROWS, ROWS].into_iter().zip(sizes) {
        figures.push((format!("The same: worker at row {row}, MB"), size?));
    }
    Ok(figures)
}
