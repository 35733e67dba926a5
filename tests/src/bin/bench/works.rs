//! What is measured. A new feature adds a variant here, with its rows and its check.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{
    contender::Contender,
    pages::{ARRIVAL, CONFIRMATION, FIELDS, Fixtures, LateEffect},
    peers::Kind,
    table::{Sample, Samples, Table, median, millis, tokens},
};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Work {
    Start,
    Click,
    Late,
    Form,
    Snapshot,
    Whole,
    Table,
    Schemas,
    // The rest are Outrigger's alone, and each has a table of its own.
    Tools,
    Agent,
    Panel,
    Memory,
    Replay,
    Relay,
}

fn returned(samples: &[Sample]) -> f64 {
    median(samples.iter().map(|sample| sample.tokens as f64))
}

impl Work {
    /// Adds rows to `table`, or returns a table that has other columns.
    pub async fn measure(
        self,
        all: &mut [Contender],
        on: &Fixtures<'_>,
        rounds: usize,
        table: &mut Table,
    ) -> Option<Table> {
        match self {
            Work::Start => {
                let samples = warm(all, rounds, async |one, _| start(one).await).await;
                table.row("Start of the server to its first result, ms", &samples, millis);
            }
            Work::Click => {
                let samples = warm(all, rounds, async |one, _| click(one, on).await).await;
                table.row("Click and see the result, ms", &samples, millis);
            }
            Work::Late => {
                let samples =
                    interleave(all, on.late.len(), async |one, n| late(one, &on.late[n]).await)
                        .await;
                let missed =
                    |samples: &[Sample]| samples.iter().filter(|s| s.missed).count() as f64;
                table.row("Late effects missed, of 5", &samples, missed);
                table.row("The same: longest wait after one arrived, ms", &samples, |samples| {
                    let seen = samples.iter().filter(|sample| !sample.missed);
                    seen.map(|sample| sample.time.as_secs_f64() * 1e3).fold(f64::NAN, f64::max)
                });
            }
            Work::Form => {
                let samples =
                    warm(all, rounds, async |one, round| form(one, on, round).await).await;
                table.row("Ten-field form, open to confirmation, ms", &samples, millis);
                table.row("The same: calls", &samples, |samples| samples[0].calls as f64);
                table.row("The same: tokens returned", &samples, returned);
            }
            Work::Snapshot | Work::Whole => {
                let (whole, pages) = (matches!(self, Work::Whole), &on.documents);
                let one_page =
                    async |one: &mut Contender, n: usize| snapshot(one, &pages[n], whole).await;
                // browser-use, which comes last, has no whole-page snapshot.
                let able = all.iter().filter(|one| !whole || one.kind != Kind::BrowserUse).count();
                let mut samples = interleave(&mut all[..able], pages.len(), one_page).await;
                samples.resize_with(all.len(), || Ok(Vec::new()));
                let kind = if whole { "Whole-page" } else { "Default" };
                table.row(
                    &format!("{kind} snapshot, median of {} pages, ms", pages.len()),
                    &samples,
                    millis,
                );
                table.row("The same: median tokens", &samples, returned);
                if whole {
                    table.row("The same beyond the page's visible text", &samples, |samples| {
                        median(samples.iter().map(|one| one.tokens as f64 - one.page_tokens as f64))
                    });
                    return None;
                }
                table.row("The same: most tokens", &samples, |samples| {
                    samples.iter().map(|sample| sample.tokens as f64).fold(0.0, f64::max)
                });
            }
            Work::Table => {
                let samples =
                    interleave(all, 1, async |one, _| snapshot(one, &on.table, false).await).await;
                table.row("Default snapshot, 5,000-row table, ms", &samples, millis);
                table.row("The same: tokens", &samples, returned);
            }
            Work::Replay => return Some(crate::replay::table(on, rounds).await),
            Work::Agent => return Some(crate::agent::table(on).await),
            Work::Panel => return Some(crate::panel::table(on, rounds).await),
            Work::Memory => return Some(crate::memory::table(on).await),
            Work::Tools => return Some(crate::tools::table(&mut all[0], on, rounds).await),
            Work::Relay => return Some(crate::tunnels::table().await),
            Work::Schemas => {
                let samples = interleave(all, 1, async |one, _| schemas(one, &[]).await).await;
                table.row("Tool schemas, tokens", &samples, returned);
                let core = async |one: &mut Contender, _| schemas(one, &["--tools", "core"]).await;
                let mut samples = interleave(&mut all[..1], 1, core).await;
                samples.resize_with(all.len(), || Ok(Vec::new()));
                table.row("The same with `--tools core`", &samples, returned);
            }
        }
        None
    }
}

/// Takes turns, so that a busy moment on the machine falls on all the contenders alike.
async fn interleave(
    all: &mut [Contender],
    rounds: usize,
    work: impl AsyncFn(&mut Contender, usize) -> Result<Sample>,
) -> Vec<Samples> {
    let mut results: Vec<Samples> = all.iter().map(|_| Ok(Vec::new())).collect();
    for round in 0..rounds {
        for (one, result) in all.iter_mut().zip(&mut results) {
            let Ok(samples) = result else { continue };
            match work(one, round).await {
                Ok(sample) => samples.push(sample),
                Err(error) => *result = Err(error),
            }
        }
    }
    results
}

/// Like [`interleave`], with one more round first, which is not counted.
async fn warm(
    all: &mut [Contender],
    rounds: usize,
    work: impl AsyncFn(&mut Contender, usize) -> Result<Sample>,
) -> Vec<Samples> {
    let results = interleave(all, rounds + 1, work).await;
    results.into_iter().map(|samples| Ok(samples?.split_off(1))).collect()
}

/// Returns the sample of `work`, and the text that it ended with.
async fn timed(
    one: &mut Contender,
    work: impl AsyncFnOnce(&mut Contender) -> Result<String>,
) -> Result<(Sample, String)> {
    one.results.clear();
    let began = Instant::now();
    let text = work(one).await?;
    let time = began.elapsed();
    let tokens = one.results.iter().map(|result| tokens(result)).sum();
    Ok((Sample { time, calls: one.results.len(), tokens, ..Sample::default() }, text))
}

async fn start(one: &mut Contender) -> Result<Sample> {
    let (tool, arguments) = one.kind.tabs();
    let began = Instant::now();
    let mut server = one.another_server(&[]).await;
    let result = server.call(tool, arguments).await;
    let time = began.elapsed();
    one.kind.end(server).await;
    ensure!(result["content"].is_array() && result["isError"] != true, "{result}");
    Ok(Sample { time, ..Sample::default() })
}

/// The first click after a page loads is not timed.
async fn click(one: &mut Contender, on: &Fixtures<'_>) -> Result<Sample> {
    let button = one.kind.reference(&one.open(&on.counter).await?, "Add one")?;
    one.fill_and_click(&[], &button).await?;
    let (sample, shown) = timed(one, async |one| one.fill_and_click(&[], &button).await).await?;
    ensure!(shown.contains("Count is 2."), "the click's result is missing from {shown}");
    Ok(sample)
}

async fn late(one: &mut Contender, effect: &LateEffect) -> Result<Sample> {
    let button = one.kind.reference(&one.open(&effect.url).await?, "Load")?;
    let (sample, shown) = timed(one, async |one| one.fill_and_click(&[], &button).await).await?;
    // Left open, the page would go on taking time from the next contender.
    one.in_page(&effect.url, "for (let id = setTimeout(''); id; id--) clearInterval(id)").await?;
    Ok(Sample {
        time: sample.time.saturating_sub(effect.after),
        missed: !shown.contains(ARRIVAL),
        ..sample
    })
}

async fn form(one: &mut Contender, on: &Fixtures<'_>, round: usize) -> Result<Sample> {
    let value = |name: &str| format!("{name} {round}");
    let before = on.site.posts().len();
    let (sample, shown) = timed(one, async |one| {
        let controls = one.open(&on.form).await?;
        let field = |name: &&str| Ok((one.kind.reference(&controls, name)?, value(name)));
        let fields: Vec<_> = FIELDS.iter().map(field).collect::<Result<_>>()?;
        one.fill_and_click(&fields, &one.kind.reference(&controls, "Save")?).await
    })
    .await?;
    ensure!(shown.contains(CONFIRMATION), "the confirmation is missing from {shown}");
    let posts = on.site.posts().split_off(before);
    let expected = FIELDS.map(|name| (name.to_owned(), value(name)));
    ensure!(posts.len() == 1 && posts[0].fields == expected, "the site received {posts:?}");
    Ok(sample)
}

/// The middle of three snapshots. The page gains a button before each, which must be in it.
async fn snapshot(one: &mut Contender, url: &str, whole: bool) -> Result<Sample> {
    one.go(url).await?;
    let mut samples = Vec::new();
    for number in 1..=3 {
        let name = format!("Change {number}");
        let add = format!(
            "document.body.prepend(Object.assign(document.createElement('button'), {{
               textContent: '{name}', style: 'position:fixed;z-index:2147483647;left:0;top:{number}em;height:1em'
             }})); document.body.offsetHeight"
        );
        one.in_page(url, &add).await?;
        let (sample, shown) = timed(one, async |one| one.snapshot(whole).await).await?;
        ensure!(shown.contains(&name), "the snapshot of {url} lacks the latest change");
        samples.push(sample);
    }
    samples.sort_by_key(|sample| sample.time);
    let text = one.in_page(url, "document.body.innerText").await?;
    Ok(Sample { page_tokens: tokens(text.as_str().unwrap_or_default()), ..samples.swap_remove(1) })
}

/// Counts what a client passes to its model: each tool's name, description and input schema.
async fn schemas(one: &mut Contender, options: &[&str]) -> Result<Sample> {
    let mut server = one.another_server(options).await;
    let (mut tools, mut params) = (Vec::<Value>::new(), json!({}));
    loop {
        let page = server.request("tools/list", params).await;
        tools.extend(page["tools"].as_array().context("no tools")?.iter().map(|tool| {
            json!({"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]})
        }));
        let Some(cursor) = page["nextCursor"].as_str() else { break };
        params = json!({"cursor": cursor});
    }
    one.kind.end(server).await;
    Ok(Sample { tokens: tokens(&Value::from(tools).to_string()), ..Sample::default() })
}
