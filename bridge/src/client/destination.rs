//! The one browser profile that a client talks to.

use std::sync::OnceLock;

use tokio::sync::{mpsc, oneshot};

use super::link::Link;
use crate::{
    deadlines,
    error::{Error, Result},
    home::Home,
    install,
    private::Private,
    profile::Profile,
};

/// Asks that a private browser be running, and is answered once it is.
type Demand = oneshot::Sender<Result<()>>;
pub(crate) type Demands = mpsc::UnboundedReceiver<Demand>;

#[derive(Clone, Debug)]
pub struct Destination {
    home: Home,
    name: Option<String>,
    /// Once found, the profile stays the same through renames and changes of default.
    id: OnceLock<String>,
    private: Option<Private>,
    launcher: Option<mpsc::UnboundedSender<Demand>>,
}

impl Destination {
    /// One of the user's profiles: the named one, or the default.
    pub fn profile(home: Home, name: Option<String>) -> Self {
        Self { home, name, id: OnceLock::new(), private: None, launcher: None }
    }

    pub fn launched(private: Private) -> Self {
        let own = Self::profile(private.home(), None);
        Self { private: Some(private), ..own }
    }

    /// A private browser that whoever holds the demands is to start.
    pub(crate) fn on_demand(private: Private) -> (Self, Demands) {
        let (launcher, demands) = mpsc::unbounded_channel();
        (Self { launcher: Some(launcher), ..Self::launched(private) }, demands)
    }

    pub fn private(&self) -> Option<&Private> {
        self.private.as_ref()
    }

    pub fn find(&self) -> Result<Profile> {
        let profile = self.home.choose(self.id.get().or(self.name.as_ref()).map(String::as_str))?;
        if self.private.is_none() {
            self.id.get_or_init(|| profile.id.clone());
        }
        Ok(profile)
    }

    /// Returns a link that has made a round trip. It starts the browser if that is closed, and
    /// waits for an extension that is starting or reconnecting.
    pub(crate) async fn connect(&self) -> Result<Link> {
        if let Some(launcher) = &self.launcher {
            let (demand, met) = oneshot::channel();
            launcher.send(demand).ok();
            met.await.map_err(|_| Error::PrivateGone)??;
        }
        let running = || self.find().ok().and_then(|p| p.restart).is_some_and(|b| b.is_running());
        let patience = match self.private {
            Some(_) => deadlines::LAUNCH,
            None if running() => deadlines::RECONNECT,
            None => deadlines::CONNECT,
        };
        match tokio::time::timeout(patience, self.keep_trying()).await {
            Ok(link) => link,
            Err(_) => Err(self.unreachable()),
        }
    }

    pub(super) fn unreachable(&self) -> Error {
        match self.find() {
            _ if self.private.is_some() => Error::PrivateGone,
            Ok(profile) => Error::NotConnected(profile.name),
            Err(error) => error,
        }
    }

    async fn keep_trying(&self) -> Result<Link> {
        let mut started = false;
        loop {
            match self.find() {
                Ok(profile) => {
                    if let Ok(link) = Link::open(&profile.address).await
                        && link.ping().await.is_some()
                    {
                        return Ok(link);
                    }
                    if let Some(browser) = profile.restart.filter(|b| !started && !b.is_running()) {
                        let name = profile.name;
                        browser
                            .start()
                            .map_err(|cause| Error::Start { name, cause: cause.into() })?;
                        started = true;
                    }
                }
                // Just after `install`, the extension has yet to find the host.
                Err(Error::NoProfile)
                    if self.private.is_some() || install::is_installed(&self.home)? => {}
                Err(error) => return Err(error),
            }
            tokio::time::sleep(deadlines::RETRY).await;
        }
    }
}
