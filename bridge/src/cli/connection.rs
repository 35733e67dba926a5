//! Chooses or starts the browser that a command drives, and cleans up however the command ends.

use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::terminal;
use crate::{
    client::{Caller, Destination},
    deadlines,
    home::Home,
    launch::Launch,
    listing::Listing,
};

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(next_help_heading = "Browser")]
pub struct Connection {
    /// Drive this browser profile instead of the default one
    #[arg(long, value_name = "NAME", env = "OUTRIGGER_PROFILE")]
    profile: Option<String>,
    /// Pair under this name, with a secret of its own
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Allow every approval; only in a throwaway profile
    #[arg(long)]
    yes: bool,
    /// Start a private browser in a throwaway profile
    #[arg(long)]
    launch: bool,
    #[command(flatten)]
    options: Launch,
}

impl Connection {
    pub async fn with(
        &self,
        home: &Home,
        work: impl AsyncFnOnce(Caller) -> Result<ExitCode>,
    ) -> Result<ExitCode> {
        let caller = |destination| Caller {
            destination,
            home: home.clone(),
            label: self.client.clone(),
            yes: self.yes,
        };
        interruptible(async {
            if !self.launch {
                return work(caller(self.running(home)?)).await;
            }
            self.check_yes(self.options.is_throwaway())?;
            let prepared = self.options.prepare(home)?;
            let (destination, demands) = Destination::on_demand(prepared.private.clone());
            tokio::select! {
                outcome = work(caller(destination)) => outcome,
                never = prepared.on_demand(demands) => match never {},
            }
        })
        .await
    }

    fn running(&self, home: &Home) -> Result<Destination> {
        ensure!(
            self.options == Launch::default(),
            "--headless and the other options of a private browser need --launch."
        );
        let listed = self.profile.as_ref().map(|name| Listing::find(home, name));
        let private = listed.transpose()?.flatten();
        self.check_yes(private.as_ref().is_some_and(|private| private.throwaway))?;
        let own = || Destination::profile(home.clone(), self.profile.clone());
        Ok(private.map_or_else(own, Destination::launched))
    }

    fn check_yes(&self, throwaway: bool) -> Result<()> {
        ensure!(
            throwaway || !self.yes,
            "--yes is accepted only for a throwaway profile: use --launch, without --user-data-dir."
        );
        Ok(())
    }
}

/// Keeps a private browser open under `name` until it is closed or we are told to end.
pub async fn keep(home: &Home, name: &str, launch: &Launch) -> Result<ExitCode> {
    interruptible(async {
        let listing = Listing::reserve(home, name)?;
        let prepared = launch.prepare(home)?;
        let browser = prepared.start().await?;
        listing.publish(&prepared.private)?;
        Destination::launched(prepared.private.clone()).connect().await?;
        terminal::print(&format!(
            "Ready. Reach it with --profile {name}, and end it with Ctrl-C."
        ))?;
        browser.closed().await;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

/// Drops `work` on a signal, which cancels its calls and closes its browser.
async fn interruptible(work: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    let signal = signals()?;
    tokio::select! {
        outcome = work => return outcome,
        () = signal => {}
    }
    tokio::time::sleep(deadlines::FAREWELL).await;
    Ok(INTERRUPTED.into())
}

#[cfg(unix)]
pub(super) fn signals() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
        }
    })
}

#[cfg(windows)]
pub(super) fn signals() -> Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {} _ = stop.recv() => {} _ = close.recv() => {} }
    })
}
