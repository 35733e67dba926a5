//! Measures how often a real model finishes seeded tasks through the real extension.

mod baseline;
mod episode;
mod jobs;
mod kinds;
mod miniwob;
mod product;
mod results;

use std::{path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use episode::{Attempt, Episode};
use kinds::{Half, Kind};
use outrigger_tests::{client::Bridge, panel::Panel};
use protocol::{
    mode::Tier,
    panel::Request,
    provider::{Account, ModelName},
    settings::Settings,
};
use results::{Record, Results};

#[derive(Parser)]
#[command(bin_name = "cargo xtask eval")]
struct Arguments {
    /// The model, as PROVIDER/ID
    #[arg(long)]
    model: ModelName,
    /// The provider's address, if it is not the usual one
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The provider's key
    #[arg(long, env = "OUTRIGGER_API_KEY", hide_env_values = true)]
    key: Option<String>,
    /// small, medium or large, instead of the tier that follows from the model
    #[arg(long, value_parser = |name: &str| serde_json::from_value::<Tier>(name.into()))]
    tier: Option<Tier>,
    /// Run the plain prompt instead of Outrigger's agent
    #[arg(long, conflicts_with = "tier")]
    baseline: bool,
    #[arg(long, default_value = "tuning")]
    half: Half,
    /// Run only these kinds of task
    #[arg(long, value_delimiter = ',', value_name = "KINDS")]
    only: Vec<String>,
    /// One episode of each kind is run for each seed
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    seeds: Vec<u64>,
    /// Episodes that this file already holds are not run again
    #[arg(long, value_name = "FILE", default_value = "target/eval/results.jsonl")]
    results: PathBuf,
    /// Print each episode's transcript on stderr
    #[arg(long)]
    verbose: bool,
}

impl Arguments {
    fn account(&self) -> Account {
        let [address, key] =
            [&self.base_url, &self.key].map(|text| text.clone().unwrap_or_default());
        Account { address, key, ..Account::default() }
    }

    fn contender(&self) -> String {
        match (self.baseline, self.tier) {
            (true, _) => format!("{}, plain prompt", self.model),
            (_, Some(tier)) => format!("{}, {tier:?} tier", self.model),
            _ => self.model.to_string(),
        }
    }

    fn kinds(&self) -> Result<Vec<Kind>> {
        let mut kinds = self.half.kinds();
        let names: Vec<_> = kinds.iter().map(|kind| kind.name).collect();
        for name in &self.only {
            ensure!(
                names.contains(&name.as_str()),
                "This half has no {name}: {}.",
                names.join(", ")
            );
        }
        kinds.retain(|kind| self.only.is_empty() || self.only.iter().any(|name| name == kind.name));
        Ok(kinds)
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (kinds, contender) = (arguments.kinds()?, arguments.contender());
    let mut results = Results::open(&arguments.results)?;
    let of_seed = |&seed: &u64| kinds.iter().map(move |&kind| (kind, seed));
    let episodes: Vec<(Kind, u64)> = arguments.seeds.iter().flat_map(of_seed).collect();

    let pages = miniwob::pages()?;
    let browser = start_browser(&arguments).await;
    let panel = if arguments.baseline { None } else { Some(Panel::open(&browser).await) };
    for &(kind, seed) in &episodes {
        if results.find(&contender, kind, seed).is_some() {
            continue;
        }
        let episode = Episode::open(&browser, kind, seed, &pages).await;
        let started = Instant::now();
        let Attempt { reply, claimed, approvals, transcript } = match &panel {
            Some(panel) => product::attempt(&browser, panel, &episode).await?,
            None => {
                let models = models::Client::new(arguments.model.provider, &arguments.account());
                let (tab, model) =
                    (browser.tab_id(&episode.page).await, arguments.model.id.as_str());
                baseline::attempt(&browser.client(), tab, (&models, model), &episode).await?
            }
        };
        let seconds = started.elapsed().as_secs_f64();
        let success = episode.verdict(reply.as_deref()).await == Some(true);
        episode.page.close().await;
        let verdict = if success { "succeeded" } else { "failed" };
        eprintln!("{} with seed {seed} {verdict} in {seconds:.0} s", kind.name);
        if arguments.verbose {
            eprintln!("  {}\n  {}", episode.request, transcript.join("\n  "));
        }
        results.add(Record {
            contender: contender.clone(),
            suite: kind.suite,
            kind: kind.name.into(),
            seed,
            success,
            claimed,
            approvals,
            seconds,
            request: episode.request,
            transcript,
        })?;
    }
    let records = episodes.iter().filter_map(|&(kind, seed)| results.find(&contender, kind, seed));
    print!("{contender}\n\n{}", results::table(&kinds, &records.collect::<Vec<_>>()));
    Ok(())
}

/// Memory is off, so that no episode helps another.
async fn start_browser(arguments: &Arguments) -> Bridge {
    let (provider, account) = (arguments.model.provider, arguments.account());
    let browser = Bridge::start_with(|options| {
        // Test browsers reach neither a hosted model nor the usual ports of local ones.
        let address = url::Url::parse(account.address_for(provider)).ok();
        options.host_rules.extend(address.and_then(|address| {
            let server = format!("{}:{}", address.host_str()?, address.port_or_known_default()?);
            Some(format!("MAP {server} {server}"))
        }));
    })
    .await;
    let settings = Settings {
        model: Some(arguments.model.clone()),
        tier: arguments.tier,
        accounts: [(provider, account)].into(),
        memory_off: true,
        ..Settings::default()
    };
    browser.request::<()>(Request::SaveSettings { settings }).await;
    browser
}
