//! How a browser is to be started.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use tempfile::TempDir;

use crate::{Error, Result};

/// A user data folder. It exists from the moment it is made, so files can be put in it before
/// the browser starts.
#[derive(Clone, Debug)]
pub enum Profile {
    Kept(PathBuf),
    /// Removed when its last clone is dropped. A running browser holds one.
    Throwaway(Arc<TempDir>),
}

impl Profile {
    pub fn kept(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = std::path::absolute(&folder).map_err(Error::at(folder.as_ref()))?;
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        Ok(Profile::Kept(folder))
    }

    pub fn throwaway() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("outrigger-profile-").tempdir()?;
        Ok(Profile::Throwaway(Arc::new(folder)))
    }

    pub fn path(&self) -> &Path {
        match self {
            Profile::Kept(folder) => folder,
            Profile::Throwaway(folder) => folder.path(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `None` uses [`crate::find_browser`].
    pub executable: Option<PathBuf>,
    /// The unpacked extension. `None` starts a plain browser.
    pub extension: Option<PathBuf>,
    pub profile: Profile,
    pub headless: bool,
    /// Only `127.0.0.1`, `localhost` and names under `.test` resolve, all to `127.0.0.1`.
    pub loopback_only: bool,
    /// Rules such as `MAP example.com 127.0.0.1:8080`. The first that matches wins, and they come
    /// before those of `loopback_only`.
    pub host_rules: Vec<String>,
    pub args: Vec<OsString>,
    /// Added to the environment of the browser, and so of the native hosts that it starts.
    pub env: Vec<(OsString, OsString)>,
    /// The page of the first tab.
    pub url: String,
}

impl Options {
    /// A browser with a window, a blank tab and the extension in the given folder.
    pub fn new(extension: impl Into<PathBuf>, profile: Profile) -> Self {
        Options {
            executable: None,
            extension: Some(extension.into()),
            profile,
            headless: false,
            loopback_only: false,
            host_rules: Vec::new(),
            args: Vec::new(),
            env: Vec::new(),
            url: "about:blank".into(),
        }
    }

    pub(crate) fn arguments(&self) -> Vec<OsString> {
        let mut flags = vec![
            "--remote-debugging-pipe",
            // This allows `Extensions.loadUnpacked`, and only over the pipe.
            "--enable-unsafe-extension-debugging",
            "--no-first-run",
            "--no-default-browser-check",
            "--hide-crash-restore-bubble",
        ];
        if self.headless {
            // Nobody sees the address bar's pop-ups, and loading them is a third of a start.
            flags.extend([
                "--headless",
                "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
            ]);
        }
        if crate::process::is_root() {
            flags.push("--no-sandbox");
        }
        if matches!(self.profile, Profile::Throwaway(_)) {
            // The system's keyring would prompt, for secrets that are about to be deleted.
            flags.extend(["--password-store=basic", "--use-mock-keychain"]);
        }
        let mut rules: Vec<&str> = self.host_rules.iter().map(String::as_str).collect();
        if self.loopback_only {
            flags.extend([
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-quic",
            ]);
            rules.extend([
                "MAP 127.0.0.1 127.0.0.1",
                "MAP localhost 127.0.0.1",
                "MAP *.test 127.0.0.1",
                "MAP * ~NOTFOUND",
            ]);
        }

        let mut arguments: Vec<OsString> = flags.into_iter().map(OsString::from).collect();
        if !rules.is_empty() {
            arguments.push(format!("--host-resolver-rules={}", rules.join(",")).into());
        }
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(self.profile.path());
        arguments.push(profile);
        arguments.extend(self.args.iter().cloned());
        arguments
    }
}
