//! The one browser profile that a client talks to.

use std::{sync::OnceLock, time::Duration};

use super::link::Link;
use crate::{
    deadlines,
    error::{Error, Result},
    home::Home,
    private::Private,
    profile::Profile,
};

#[derive(Clone, Debug)]
pub struct Destination {
    home: Home,
    name: Option<String>,
    /// Once found, the profile stays the same through renames and changes of default.
    id: OnceLock<String>,
    private: Option<Private>,
}

impl Destination {
    /// One of the user's profiles: the named one, or the default.
    pub fn profile(home: Home, name: Option<String>) -> Self {
        Self { home, name, id: OnceLock::new(), private: None }
    }

    pub fn launched(private: Private) -> Self {
        Self { home: private.home(), name: None, id: OnceLock::new(), private: Some(private) }
    }

    pub fn private(&self) -> Option<&Private> {
        self.private.as_ref()
    }

    pub fn find(&self) -> Result<Profile> {
        let profile = self.home.choose(self.id.get().or(self.name.as_ref()).map(String::as_str))?;
        self.id.get_or_init(|| profile.id.clone());
        Ok(profile)
    }

    /// Returns a link that has made a round trip. It starts the browser if that is closed, and
    /// waits for an extension that is starting or reconnecting.
    pub(crate) async fn connect(&self) -> Result<Link> {
        let running = || self.find().ok().and_then(|p| p.restart).is_some_and(|b| b.is_running());
        let patience = match self.private {
            Some(_) => deadlines::LAUNCH,
            None if running() => deadlines::RECONNECT,
            None => deadlines::CONNECT,
        };
        match tokio::time::timeout(patience, self.keep_trying()).await {
            Ok(link) => link,
            Err(_) => Err(Error::NotConnected(self.find()?.name)),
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
                        browser.start()?;
                        started = true;
                    }
                }
                // Just after `install`, the extension has yet to find the host.
                Err(Error::NoProfile) => {}
                Err(error) => return Err(error),
            }
            tokio::time::sleep(Duration::from_millis(15)).await;
        }
    }
}
