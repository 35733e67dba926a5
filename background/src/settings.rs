//! The user's settings, and the site rules that follow from them.

use std::{cell::RefCell, rc::Rc};

use agent::gate::Rules;
use protocol::{
    intent::Refusal,
    panel::{Access, Event},
    settings::Settings,
};

use crate::{Error, Result, clients, relay, store::records::KEPT, worker::worker};

pub const KEY: &str = "settings";
const DAMAGED: &str = "The settings are damaged or from a newer Outrigger, \
    so every site is closed. Update Outrigger, or import settings in Options → Your data.";
const RELAY: &str = "The relay's own pages are closed to the agent.";

#[derive(Default)]
pub struct Preferences {
    settings: RefCell<Rc<Settings>>,
    rules: RefCell<Rules>,
    /// How loading went. The stored settings may hold rules, so no page is open until it worked.
    loaded: RefCell<Option<Result<()>>>,
}

impl Preferences {
    pub async fn load(&self) -> Result<()> {
        let stored = KEPT.get(KEY).await;
        self.loaded.replace(Some(stored.as_ref().map(drop).map_err(Clone::clone)));
        self.apply(stored?.unwrap_or_default());
        Ok(())
    }

    fn apply(&self, settings: Settings) {
        self.rules.replace(Rules::new(&settings));
        self.settings.replace(settings.into());
    }

    pub fn get(&self) -> Rc<Settings> {
        self.settings.borrow().clone()
    }

    fn readable(&self) -> Result<()> {
        match self.loaded.borrow().clone() {
            None => Err(Error::Invalid("The settings are not loaded yet. Try again.".into())),
            Some(Err(Error::Unreadable(_))) => Err(Error::Invalid(DAMAGED.into())),
            Some(loaded) => loaded,
        }
    }

    /// Lets an import take the place of settings that cannot be read. They are kept as they were.
    pub async fn set_aside_if_damaged(&self) -> Result<()> {
        if matches!(*self.loaded.borrow(), Some(Err(Error::Unreadable(_)))) {
            KEPT.set_aside(KEY).await?;
            self.loaded.replace(Some(Ok(())));
        }
        Ok(())
    }

    pub async fn save(&self, settings: Settings) -> Result<()> {
        self.readable()?;
        KEPT.set(KEY, &settings).await?;
        let renamed = settings.profile_name != self.get().profile_name;
        self.apply(settings.clone());
        worker().views.broadcast(&Event::Settings { settings });
        worker().chats.refresh_profiles();
        if renamed {
            clients::host::introduce();
            relay::tunnel::introduce();
        }
        Ok(())
    }

    /// The settings, after taking a running Ollama's model if the user has set nothing up.
    pub async fn with_first_model(&self) -> Result<Rc<Settings>> {
        if self.readable().is_err() {
            // The storage may have recovered, and if not, the next line says why.
            self.load().await.ok();
        }
        self.readable()?;
        let untouched = || self.get().model.is_none() && self.get().accounts.is_empty();
        if untouched()
            && let Some(model) = worker().providers.find_local_model().await
            && untouched()
        {
            self.save(Settings { model: Some(model), ..Settings::clone(&self.get()) }).await?;
        }
        Ok(self.get())
    }

    pub fn access(&self, address: &str) -> Access {
        match self.readable() {
            Ok(()) if relay::owns(address) => Access::Internal { reason: RELAY.into() },
            Ok(()) => self.rules.borrow().access(address),
            Err(error) => Access::Internal { reason: error.to_string() },
        }
    }

    pub fn admit(&self, address: &str) -> Result<(), Refusal> {
        self.readable().map_err(|error| Refusal(error.to_string()))?;
        if relay::owns(address) {
            return Err(Refusal(RELAY.into()));
        }
        self.rules.borrow().admit(address)
    }
}
