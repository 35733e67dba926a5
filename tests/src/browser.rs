//! A headless browser with the extension, confined to loopback.

use launcher::{Cdp, Options, Profile, extension_url};
use protocol::{
    TabId,
    mode::Tier,
    panel::Request,
    provider::{Account, Provider},
    settings::Settings,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Page, Port, ScriptedModel, eventually, paths};

/// Background throttling stays on and nothing attaches to the worker, so hidden tabs are slow and
/// the worker is mortal, as they are for a user. Dropping it leaves no process or folder.
pub struct Browser {
    inner: launcher::Browser,
    options: Options,
    context: Page,
    port: Port,
}

impl Browser {
    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    /// `prepare` may put files in `options.profile.path()` and change any of the options.
    pub async fn start_with(prepare: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::new(paths::extension(), Profile::throwaway().unwrap());
        options.headless = true;
        options.loopback_only = true;
        options.args = ["--window-size=1280,720", "--screen-info={1280x720}", "--disable-gpu"]
            .map(Into::into)
            .into();
        prepare(&mut options);
        // A first run looks for local model servers, and must not find those of the machine.
        for provider in Provider::ALL {
            if let Some(address) = provider.preset().address.strip_prefix("http://127.0.0.1:") {
                let port = address.split('/').next().unwrap_or_default();
                let hosts = ["127.0.0.1", "localhost"];
                options.host_rules.extend(hosts.map(|host| format!("MAP {host}:{port} ~NOTFOUND")));
            }
        }
        Self::launch(options).await
    }

    async fn launch(options: Options) -> Self {
        let inner = launcher::Browser::launch(&options).await.unwrap_or_else(|e| panic!("{e}"));
        let context = Page::new(inner.open_extension_context().await.unwrap());
        let port = Port::new(context.clone()).await;
        Browser { inner, options, context, port }
    }

    /// Closes the browser and starts it again on the same profile.
    pub async fn restart(self) -> Self {
        self.inner.close().await;
        Self::launch(self.options).await
    }

    pub fn cdp(&self) -> &Cdp {
        self.inner.cdp()
    }

    pub fn launched(&self) -> &launcher::Browser {
        &self.inner
    }

    /// A background tab in which scripts have the extension's `chrome` APIs.
    pub fn extension(&self) -> &Page {
        &self.context
    }

    /// Opens a tab in front and waits for its page to load.
    pub async fn open(&self, url: &str) -> Page {
        self.open_tab(url, false).await
    }

    /// Opens a hidden tab and waits for its page to load.
    pub async fn open_in_background(&self, url: &str) -> Page {
        self.open_tab(url, true).await
    }

    async fn open_tab(&self, url: &str, background: bool) -> Page {
        let params = json!({"url": "about:blank", "background": background});
        let created = self.cdp().call("Target.createTarget", params).await.unwrap();
        let page = self.attach(created["targetId"].as_str().unwrap()).await;
        page.goto(url).await;
        page
    }

    /// Waits for a page that something else opened, with `part` in its address.
    pub async fn page_at(&self, part: &str) -> Page {
        let target = eventually(&format!("a page at {part}"), async || {
            let targets = self.cdp().targets().await.unwrap();
            targets.into_iter().find(|target| {
                target["type"] == "page" && target["url"].as_str().is_some_and(|u| u.contains(part))
            })
        })
        .await;
        self.attach(target["targetId"].as_str().unwrap()).await
    }

    /// Opens the real side panel. [`Page::close`] closes it.
    pub async fn open_panel(&self) -> Page {
        let panel = self.attach(&self.inner.open_side_panel().await.unwrap()).await;
        // The panel slides open, and a click aimed while it does would miss.
        let open = "location.protocol == 'chrome-extension:' && innerWidth >= 320";
        panel.wait_for(&format!("{open} && document.readyState == 'complete'")).await;
        panel
    }

    pub async fn open_options(&self) -> Page {
        self.open(&extension_url("options.html")).await
    }

    async fn attach(&self, target: &str) -> Page {
        Page::new(self.cdp().attach(target).await.unwrap())
    }

    /// Sends downloads to a new folder, for as long as that is kept.
    pub async fn download_folder(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        let behaviour = json!({"behavior": "allow", "downloadPath": folder.path()});
        self.cdp().call("Browser.setDownloadBehavior", behaviour).await.unwrap();
        folder
    }

    /// The number by which the extension knows a page's tab.
    pub async fn tab_id(&self, page: &Page) -> TabId {
        let target = json!(page.session().target());
        let find = format!("all => all.find(target => target.id == {target}).tabId");
        self.context.eval(&format!("chrome.debugger.getTargets().then({find})")).await
    }

    /// Stops the worker as the browser may at any moment. The next event starts a new one.
    pub async fn kill_worker(&self) {
        for method in ["enable", "stopAllWorkers", "disable"] {
            self.context.call(&format!("ServiceWorker.{method}"), json!({})).await;
        }
        // The page may not have heard yet that its port is dead.
        self.port.disconnect().await;
    }

    /// The port that [`Browser::request`] uses, which also has the events sent to it.
    pub fn port(&self) -> &Port {
        &self.port
    }

    /// Asks the worker as the panel would, and panics if it refuses.
    pub async fn request<T: DeserializeOwned>(&self, request: Request) -> T {
        self.port.request(request).await
    }

    pub async fn try_request(&self, request: Request) -> Result<Value, String> {
        self.port.try_request(request).await
    }

    /// Makes `model` the default, and leaves the other settings as they are.
    pub async fn use_model(&self, model: &ScriptedModel, tier: Tier) {
        let mut settings: Settings = self.request(Request::Settings).await;
        settings.model = Some(model.name());
        settings.tier = Some(tier);
        let account = Account { address: model.address(), ..Account::default() };
        settings.accounts.insert(Provider::Compatible, account);
        self.request::<Value>(Request::SaveSettings { settings }).await;
    }
}
