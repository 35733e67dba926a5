//! A running browser with the extension in it.

use std::{fs, io, path::Path, time::Duration};

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{
    Cdp, Error, Options, Profile, Result, Session, extension_url, find_browser, process::Process,
};

/// How long a page of the extension may take to appear on a loaded machine.
const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

/// The file in a profile that says which build of the extension it last ran.
const BUILD_NOTE: &str = "Outrigger Build";

/// Dropping it closes the browser, waits for it to exit, and removes a throwaway profile.
pub struct Browser {
    cdp: Cdp,
    // Fields are dropped in order, and the process must be gone before its profile is.
    process: Process,
    profile: Profile,
}

impl Browser {
    /// Starts a browser and returns once the extension is installed in it.
    pub async fn launch(options: &Options) -> Result<Self> {
        let executable = options.executable.clone().map_or_else(find_browser, Ok)?;
        let (process, replies, commands) = Process::spawn(&executable, options)?;
        let cdp = Cdp::new(replies, commands);
        let browser = Browser { cdp, process, profile: options.profile.clone() };
        match browser.cdp.call("Browser.getVersion", json!({})).await {
            Err(Error::Closed) => return Err(Error::Start { executable, log: browser.log() }),
            other => other?,
        };
        if let Some(folder) = &options.extension {
            browser.load_current_build(folder).await?;
        }
        Ok(browser)
    }

    /// Installs an unpacked extension until the browser closes, and returns its id. Unlike
    /// `--load-extension`, this works in branded Chrome and says why a manifest is refused.
    pub async fn load_extension(&self, folder: &Path) -> Result<String> {
        let folder = std::path::absolute(folder).map_err(Error::at(folder))?;
        let manifest = folder.join("manifest.json");
        manifest.metadata().map_err(Error::at(&manifest))?;
        let params = json!({"path": folder.to_string_lossy()});
        let loaded = self.cdp.call("Extensions.loadUnpacked", params).await?;
        Ok(loaded["id"].as_str().unwrap_or_default().to_owned())
    }

    /// A profile caches the worker's scripts, and would run the old ones against a new build's
    /// modules. Installing over the running extension is what makes it read them again.
    async fn load_current_build(&self, folder: &Path) -> Result<()> {
        self.load_extension(folder).await?;
        let (note, build) = (self.profile.path().join(BUILD_NOTE), fingerprint(folder)?);
        if fs::read_to_string(&note).is_ok_and(|last| last != build) {
            self.load_extension(folder).await?;
        }
        fs::write(&note, build).map_err(Error::at(&note))
    }

    pub fn cdp(&self) -> &Cdp {
        &self.cdp
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// The last lines of the browser's standard error.
    pub fn log(&self) -> String {
        self.process.log()
    }

    /// Opens a background tab that has the extension's APIs and runs none of its code.
    pub async fn open_extension_context(&self) -> Result<Session> {
        let params = json!({"url": extension_url("manifest.json"), "background": true});
        let created = self.cdp.call("Target.createTarget", params).await?;
        let page = self.cdp.attach(created["targetId"].as_str().unwrap_or_default()).await?;
        poll("the extension's APIs", || async {
            // The script fails if it meets the moment when the blank document is replaced.
            let ready = page.evaluate("!!globalThis.chrome?.runtime?.id").await;
            Ok(matches!(ready, Ok(Value::Bool(true))).then_some(()))
        })
        .await?;
        Ok(page)
    }

    /// Opens the real side panel in the current window and returns its target's id.
    pub async fn open_side_panel(&self) -> Result<String> {
        let opener = self.open_extension_context().await?;
        let window = opener.evaluate("chrome.windows.getCurrent().then(w => w.id)").await?;
        let open = format!("chrome.sidePanel.open({{windowId: {window}}})");
        opener.evaluate_with_gesture(&open).await?;
        let panel = poll("the side panel", || async {
            // The panel's page may also be open in a tab, which has a tab id.
            let find = "chrome.debugger.getTargets().then(targets => targets.find(target =>
                !target.tabId && target.url.startsWith(chrome.runtime.getURL('panel.html')))?.id)";
            Ok(opener.evaluate(find).await?.as_str().map(str::to_owned))
        })
        .await?;
        opener.close().await?;
        Ok(panel)
    }

    /// Resolves when the browser has gone, as when the user closes its last window.
    pub async fn closed(&self) {
        let mut events = self.cdp.events();
        while events.recv().await.is_some() {}
    }

    /// Does what dropping does, without blocking the caller's thread.
    pub async fn close(self) {
        let _ = tokio::task::spawn_blocking(move || drop(self)).await;
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.cdp.send(None, "Browser.close", json!({}));
    }
}

/// Changes whenever a file in the folder does.
fn fingerprint(folder: &Path) -> io::Result<String> {
    let mut lines = String::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let facts = entry.metadata()?;
        lines += &format!("{} {} {:?}\n", entry.path().display(), facts.len(), facts.modified()?);
    }
    Ok(lines)
}

async fn poll<T, F>(what: &str, check: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = Result<Option<T>>>,
{
    let found = async {
        loop {
            if let Some(value) = check().await? {
                return Ok(value);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PAGE_TIMEOUT, found).await.map_err(|_| Error::Timeout(what.into()))?
}
