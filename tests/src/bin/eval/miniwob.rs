//! MiniWoB++'s pages, which set their own task and give their own verdict.

use std::{path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use outrigger_tests::{Page, paths};

const VERSION: &str = "1.1.0";

/// The folder of the pages. The first call downloads PyPI's `miniwob`, and runs nothing of it.
pub fn pages() -> Result<PathBuf> {
    let folder = paths::root().join(format!("target/eval/miniwob-{VERSION}"));
    if !folder.exists() {
        let parent = paths::root().join("target/eval");
        std::fs::create_dir_all(&parent)?;
        let download = tempfile::tempdir_in(parent)?;
        let python = |arguments: &str| {
            let mut command = Command::new("python3");
            let status = command.args(arguments.split(' ')).current_dir(&download).status();
            ensure!(status.context("cannot run python3")?.success(), "python3 {arguments} failed");
            Ok(())
        };
        python(&format!(
            "-m pip download --quiet --no-deps --only-binary :all: miniwob=={VERSION}"
        ))?;
        python(&format!("-m zipfile --extract miniwob-{VERSION}-py3-none-any.whl ."))?;
        std::fs::rename(download.path().join("miniwob/html"), &folder)?;
    }
    Ok(folder)
}

/// Starts an episode with no time limit, and returns its request. The scoreboard and the page's
/// copy of the request are hidden, and no second episode can replace the verdict.
pub async fn start(page: &Page, seed: u64) -> String {
    page.wait_for("core.cover_div").await;
    page.run(&format!(
        "Math.seedrandom('{seed}');
         core.EPISODE_MAX_TIME = 864e5;
         core.countdownTimer = core.startEpisode = () => {{}};
         core.startEpisodeReal();
         for (const id of ['query', 'reward-display', 'click-canvas'])
           document.getElementById(id).style.display = 'none';"
    ))
    .await;
    page.wait_for("WOB_TASK_READY").await;
    page.eval("(said => said.utterance ?? said)(core.getUtterance())").await
}

/// Only the full reward counts as success.
pub async fn verdict(page: &Page) -> Option<bool> {
    page.eval("window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL == 1 : null").await
}
