//! Times Outrigger through MCP, alone or beside its peers, and prints a Markdown table.

mod agent;
mod contender;
mod memory;
mod moves;
mod pages;
mod panel;
mod peers;
mod replay;
mod table;
mod tools;
mod tunnels;
mod works;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use contender::Contender;
use outrigger_tests::Site;
use peers::Kind;
use table::Table;
use works::Work;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// Also install and measure the peers pinned in tests/bench/package.json
    #[arg(long)]
    peers: bool,
    /// Also install and measure browser-use, which needs Python 3.11 or later
    #[arg(long)]
    browser_use: bool,
    /// Take snapshots of the HTML files in this folder, instead of generated pages
    #[arg(long, value_name = "DIR")]
    pages: Option<PathBuf>,
    /// How many times each quick work is timed, after one run to warm up
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Measure only these works
    #[arg(long, value_delimiter = ',')]
    only: Vec<Work>,
    /// Print every tool result on stderr
    #[arg(long)]
    verbose: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let site = Site::start();
    let fixtures = pages::Fixtures::serve(&site, arguments.pages.as_deref())?;
    let mut kinds = vec![Kind::Outrigger];
    if arguments.peers {
        peers::install_from_npm().await?;
        kinds.extend([Kind::Playwright, Kind::DevTools, Kind::AgentBrowser]);
    }
    if arguments.browser_use {
        peers::install_browser_use().await?;
        kinds.push(Kind::BrowserUse);
    }
    let mut contenders = Vec::new();
    for &kind in &kinds {
        contenders.push(Contender::start(kind, arguments.verbose).await?);
    }

    let mut table = Table::new(kinds.iter().map(|kind| kind.label()).collect::<Result<_>>()?);
    let works = if arguments.only.is_empty() { Work::value_variants() } else { &arguments.only };
    let mut others = Vec::new();
    for work in works {
        eprintln!("Measuring {work:?}");
        others.extend(
            work.measure(&mut contenders, &fixtures, arguments.rounds.into(), &mut table).await,
        );
    }
    for contender in contenders {
        contender.end().await;
    }
    let tables: Vec<_> = std::iter::once(table).chain(others).collect();
    tables.iter().for_each(|table| println!("{table}"));
    ensure!(tables.iter().all(Table::ours_are_right), "Outrigger gave a wrong result.");
    Ok(())
}
