//! Opens a browser in which to try the extension.

use std::path::PathBuf;

use anyhow::Result;
use launcher::{Browser, Options};

use crate::{
    build::{self, EXTENSION, Profile},
    demo, setup,
};

/// Outside `target`, so that `cargo clean` does not take settings and chats with it.
const PROFILE: &str = ".dev-profile";

pub fn run(headless: bool) -> Result<()> {
    let executable = setup::browser()?;
    build::all(Profile::Quick)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        // Leaving either way drops the browser, which closes it.
        tokio::select! {
            result = browse(executable, headless) => result,
            interrupted = tokio::signal::ctrl_c() => Ok(interrupted?),
        }
    })
}

async fn browse(executable: PathBuf, headless: bool) -> Result<()> {
    let url = demo::serve().await?;
    let usual = Options::new(EXTENSION, launcher::Profile::kept(PROFILE)?);
    let options = Options { executable: Some(executable), headless, url, ..usual };
    let browser = Browser::launch(&options).await?;
    browser.open_side_panel().await?;
    println!("Outrigger is open beside the demo site, {}", options.url);
    println!(
        "Settings and chats are kept in {PROFILE}. Close the browser or press Ctrl-C to stop."
    );
    browser.closed().await;
    Ok(())
}
