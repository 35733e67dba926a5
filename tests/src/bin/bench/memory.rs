//! What Outrigger holds in the worker and in pages.

use anyhow::{Context, Result, ensure};
use outrigger_tests::{
    Browser, Page,
    client::{Bridge, Client},
};
use serde_json::{Value, json};

use crate::{
    pages::Fixtures,
    table::{Figures, Table},
};

const STEPS_PER_CALL: usize = 10;
/// By the first of these, every buffer has reached its working size.
const STEPS: [usize; 2] = [200, 1000];

pub async fn table(on: &Fixtures<'_>) -> Table {
    let bridge = Bridge::start().await;
    let client = bridge.client();
    let mut table = Table::of_ours(vec!["Memory".into()]);
    let bystander = bridge.open(&on.form).await;
    table.figures(over_steps(&bridge, &client, on).await);
    table.figures(in_page(&bridge, &client, on).await);
    let title = "Scripts in a tab that is not under control";
    table.figures(Ok(vec![(title.into(), scripts_of_ours(&bystander).await as f64)]));
    table
}

async fn over_steps(browser: &Browser, client: &Client, on: &Fixtures<'_>) -> Result<Figures> {
    client.done("open_tab", json!({"url": on.counter})).await;
    let steps = vec![json!({"action": "click", "target": "Add one"}); STEPS_PER_CALL];
    let mut figures = Vec::new();
    for done in (STEPS_PER_CALL..=STEPS[1]).step_by(STEPS_PER_CALL) {
        let shown = client.done("act", json!({"steps": steps})).await;
        ensure!(shown.contains(&format!("Count is {done}.")), "after {done} clicks: {shown}");
        if STEPS.contains(&done) {
            figures.push((format!("Worker after {done} steps, MB"), of_worker(browser).await?));
        }
    }
    Ok(figures)
}

/// How much a page's heap grows when it comes under control, and then when it is read whole.
async fn in_page(browser: &Browser, client: &Client, on: &Fixtures<'_>) -> Result<Figures> {
    let page = browser.open(&on.huge).await;
    let before = heap(&page).await?;
    client.done("switch_tab", json!({"tab": browser.tab_id(&page).await.to_string()})).await;
    let usual = heap(&page).await? - before;
    ensure!(scripts_of_ours(&page).await > 0, "the count of scripts sees none");
    let found = client.done("find", json!({"query": "Order 7000"})).await;
    ensure!(found.contains("Order 7000"), "{found}");
    Ok(vec![
        ("Content script on a 50,000-element page, MB".into(), usual),
        ("The same after searching all of it, MB".into(), heap(&page).await? - before),
    ])
}

/// The extension's worlds in a page, and its probe in the page's own.
async fn scripts_of_ours(page: &Page) -> usize {
    let mut events = page.session().cdp().events();
    page.call("Runtime.enable", json!({})).await;
    page.call("Runtime.disable", json!({})).await;
    let is_ours = |event: &launcher::Event| {
        let origin = event.params["context"]["origin"].as_str().unwrap_or_default();
        event.session.as_deref() == Some(page.session().id())
            && origin.starts_with("chrome-extension:")
    };
    let worlds = std::iter::from_fn(|| events.try_recv().ok()).filter(is_ours).count();
    worlds + usize::from(page.eval::<bool>("Symbol.for('outrigger.probe') in window").await)
}

/// Live JavaScript objects and buffers, in megabytes.
async fn heap(target: &Page) -> Result<f64> {
    target.call("HeapProfiler.collectGarbage", json!({})).await;
    let usage = target.call("Runtime.getHeapUsage", json!({})).await;
    let part = |name: &str| usage[name].as_f64().context("the browser gave no size");
    Ok((part("usedSize")? + part("backingStorageSize")?) / 1e6)
}

/// The worker's heap and its WebAssembly memory, in megabytes.
pub async fn of_worker(browser: &Browser) -> Result<f64> {
    let targets = browser.cdp().targets().await?;
    let is_ours = |target: &&Value| target["url"] == launcher::extension_url("worker.js");
    let id = targets.iter().find(is_ours).and_then(|target| target["targetId"].as_str());
    let worker = Page::new(browser.cdp().attach(id.context("no worker")?).await?);
    let prototype = json!({"expression": "WebAssembly.Memory.prototype"});
    let prototype = worker.call("Runtime.evaluate", prototype).await;
    let query = json!({"prototypeObjectId": prototype["result"]["objectId"]});
    let memories = worker.call("Runtime.queryObjects", query).await;
    let sum = "function () { return this.reduce((sum, one) => sum + one.buffer.byteLength, 0) }";
    let sum = json!({"objectId": memories["objects"]["objectId"], "functionDeclaration": sum});
    let linear = worker.call("Runtime.callFunctionOn", sum).await["result"]["value"].as_f64();
    let megabytes = heap(&worker).await? + linear.context("the worker gave no size")? / 1e6;
    worker.session().detach().await?;
    Ok(megabytes)
}
