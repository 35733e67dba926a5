//! Finds a Chromium browser on this machine.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::{Error, Result};

const COMMANDS: [&str; 7] = [
    "chromium",
    "google-chrome",
    "google-chrome-stable",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "brave-browser",
];

/// The browser named by `OUTRIGGER_BROWSER`, else one on `PATH`, else one in a usual place.
pub fn find_browser() -> Result<PathBuf> {
    if let Some(named) = env::var_os("OUTRIGGER_BROWSER").filter(|name| !name.is_empty()) {
        return which::which(&named).map_err(|_| Error::BadBrowser(named.into()));
    }
    COMMANDS
        .iter()
        .find_map(|command| which::which(command).ok())
        .or_else(|| usual_places().into_iter().find(|path| path.is_file()))
        .ok_or(Error::NoBrowser)
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<PathBuf>, &[&str]) = if cfg!(target_os = "macos") {
        (
            [Some("/".into()), env::home_dir()].into_iter().flatten().collect(),
            &[
                "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "Applications/Chromium.app/Contents/MacOS/Chromium",
                "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
                "Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
            ],
        )
    } else if cfg!(windows) {
        let variables = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
        (
            variables.iter().filter_map(env::var_os).map(PathBuf::from).collect(),
            &[
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"Microsoft\Edge\Application\msedge.exe",
                r"BraveSoftware\Brave-Browser\Application\brave.exe",
            ],
        )
    } else {
        (
            vec![Path::new("/").into()],
            &[
                "usr/bin/chromium",
                "opt/google/chrome/chrome",
                "snap/bin/chromium",
                "opt/microsoft/msedge/msedge",
                "opt/brave.com/brave/brave",
            ],
        )
    };
    programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
}
