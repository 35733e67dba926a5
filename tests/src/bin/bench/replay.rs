//! Replay, which the peers lack: its time beside the same steps as one `act`, and its memory.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use outrigger_tests::{
    Page,
    client::{self, Bridge, Client},
};
use protocol::bridge::{Replay, Request};
use serde_json::{Value, json};

use crate::{
    pages::{CONFIRMATION, FIELDS, Fixtures},
    table::{Sample, Table, median},
};

const ROWS: usize = 1000;
/// Memory is compared from this row on, by when every buffer has reached its working size.
const WARM_ROWS: usize = 200;

pub async fn table(on: &Fixtures<'_>, rounds: usize) -> Table {
    let mut table = Table::of_ours(vec!["Replay".into()]);
    let bridge = Bridge::start().await;
    let client = bridge.client();
    let mut rows = |titles: &[&str], figures: Result<Vec<f64>>| {
        for (at, title) in titles.iter().enumerate() {
            let own = figures
                .as_ref()
                .map(|_| vec![Sample::default()])
                .map_err(|error| anyhow::anyhow!("{error:#}"));
            table.row(title, &[own], |_| figures.as_ref().map_or(f64::NAN, |figures| figures[at]));
        }
    };
    let titles = [
        "Ten-field form as one `act`, ms",
        "The same steps as a procedure, ms",
        "The same: % of the `act`",
    ];
    rows(&titles, beside_act(&client, on, rounds).await);
    let titles = [
        "1,000 rows through a form, ms a row",
        "The same: worker's memory at row 200, KB",
        "The same: at row 1,000, KB",
    ];
    rows(&titles, by_rows(&bridge, &client, on).await);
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

async fn beside_act(client: &Client, on: &Fixtures<'_>, rounds: usize) -> Result<Vec<f64>> {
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
    Ok(vec![act, replay, 100.0 * replay / act])
}

async fn by_rows(bridge: &Bridge, client: &Client, on: &Fixtures<'_>) -> Result<Vec<f64>> {
    let source =
        json!({"domain": on.form, "params": ["who"], "steps": steps(on, &FIELDS[..1], "{{who}}")})
            .to_string();
    let names: Vec<String> = (0..ROWS).map(|row| format!("Person {row}")).collect();
    let rows = Some(client::file("rows.csv", "text/csv", format!("who\n{}", names.join("\n"))));
    let targets = bridge.cdp().targets().await?;
    let worker =
        targets.iter().find(|target| target["type"] == "service_worker").context("no worker")?;
    let worker =
        Page::new(bridge.cdp().attach(worker["targetId"].as_str().unwrap_or_default()).await?);
    let (before, began) = (on.site.posts().len(), Instant::now());
    let run =
        client.finish(client.start(Request::Replay(Replay { source, rows, ..Replay::default() })));
    let watch = async {
        let mut sizes = Vec::new();
        for row in [WARM_ROWS, ROWS] {
            while on.site.posts().len() < before + row - 5 {
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
            sizes.push(kilobytes(&worker).await);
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
    [Ok(began.elapsed().as_secs_f64() * 1e3 / ROWS as f64)].into_iter().chain(sizes).collect()
}

/// The worker's live JavaScript heap and its WebAssembly memory.
async fn kilobytes(worker: &Page) -> Result<f64> {
    let prototype = worker
        .call("Runtime.evaluate", json!({"expression": "WebAssembly.Memory.prototype"}))
        .await;
    // This also collects garbage.
    let memories = worker
        .call("Runtime.queryObjects", json!({"prototypeObjectId": prototype["result"]["objectId"]}))
        .await;
    let sum =
        "function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }";
    let linear = worker
        .call(
            "Runtime.callFunctionOn",
            json!({"objectId": memories["objects"]["objectId"], "functionDeclaration": sum}),
        )
        .await;
    let heap = worker.call("Runtime.getHeapUsage", json!({})).await;
    let bytes = linear["result"]["value"]
        .as_f64()
        .zip(heap["usedSize"].as_f64())
        .context("the worker gave no sizes")?;
    Ok((bytes.0 + bytes.1) / 1024.0)
}
