//! Starts a private browser with the extension, and leaves nothing of it behind.

use std::{
    convert::Infallible,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use launcher::{Browser, Options, Profile};
use tempfile::TempDir;

use crate::{client::Demands, home::Home, install, private::Private};

/// Left alone, a headless window is 780 pixels wide, and sites show their tablet layout.
const HEADLESS_SCREEN: [&str; 2] = ["--window-size=1280,720", "--screen-info={1280x720}"];

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Private browser")]
#[group(skip)]
pub struct Launch {
    /// Show no window
    #[arg(long)]
    pub headless: bool,
    /// The unpacked extension [default: `extension` beside this program]
    #[arg(long, value_name = "DIR")]
    extension: Option<PathBuf>,
    /// Keep the profile in this folder instead of throwing it away
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Resolve only localhost and names under .test
    #[arg(long)]
    loopback_only: bool,
    /// Pass a switch to the browser
    #[arg(long, value_name = "SWITCH", allow_hyphen_values = true)]
    browser_arg: Vec<OsString>,
}

/// A private browser that can be started. Dropping it removes its folders.
pub struct Prepared {
    options: Options,
    pub private: Private,
    _state: TempDir,
}

impl Prepared {
    /// Dropping the browser closes it.
    pub async fn start(&self) -> crate::Result<Browser> {
        self.private.reset()?;
        Ok(Browser::launch(&self.options).await?)
    }

    /// Starts the browser when a call needs it, and again if it has been closed. MCP clients
    /// start their servers long before using them, and some start one only to probe it.
    pub async fn on_demand(&self, mut demands: Demands) -> Infallible {
        let mut browser: Option<Browser> = None;
        while let Some(demand) = demands.recv().await {
            if let Some(running) = &browser
                && running.cdp().targets().await.is_ok()
            {
                demand.send(Ok(())).ok();
                continue;
            }
            drop(browser.take());
            demand.send(self.start().await.map(|started| browser = Some(started))).ok();
        }
        std::future::pending().await
    }
}

impl Launch {
    pub fn is_throwaway(&self) -> bool {
        self.user_data_dir.is_none()
    }

    pub fn prepare(&self, home: &Home) -> Result<Prepared> {
        let program = std::env::current_exe()?;
        let extension = self.extension(&program)?;
        ensure!(
            !cfg!(windows) || install::is_installed(home)?,
            "On Windows a browser finds its hosts in the registry. Run `outrigger install` once."
        );
        let profile = self.user_data_dir.as_ref().map_or_else(Profile::throwaway, Profile::kept)?;
        install::register(profile.path(), &program, None)?;
        let state = tempfile::Builder::new().prefix("outrigger-").tempdir()?;
        let private = Private::create(state.path(), self.is_throwaway(), self.headless)?;
        let screen = HEADLESS_SCREEN.iter().filter(|_| self.headless).map(OsString::from);
        let options = Options {
            executable: Some(launcher::find_browser()?),
            headless: self.headless,
            loopback_only: self.loopback_only,
            args: screen.chain(self.browser_arg.clone()).collect(),
            env: vec![private.variable()],
            ..Options::new(extension, profile)
        };
        Ok(Prepared { options, private, _state: state })
    }

    fn extension(&self, program: &Path) -> Result<PathBuf> {
        let folder = match &self.extension {
            Some(folder) => folder.clone(),
            None => program.canonicalize()?.with_file_name("extension"),
        };
        ensure!(
            folder.join("manifest.json").is_file(),
            "There is no extension in {}. Name its folder with --extension DIR.",
            folder.display()
        );
        Ok(folder)
    }
}
