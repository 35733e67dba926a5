//! The user's settings, and the site rules that follow from them.

use std::{cell::RefCell, rc::Rc};

use agent::gate::Rules;
use protocol::{
    intent::Refusal,
    panel::{Access, Event},
    settings::Settings,
};

use crate::{Error, Result, clients, store::records::KEPT, worker::worker};

const KEY: &str = "settings";

#[derive(Default)]
pub struct Preferences {
    settings: RefCell<Rc<Settings>>,
    rules: RefCell<Rules>,
    /// Stored settings that cannot be read may hold rules, so no page is open until they can.
    unreadable: RefCell<Option<Error>>,
}

impl Preferences {
    pub async fn load(&self) -> Result<()> {
        let stored = KEPT.get(KEY).await;
        self.unreadable.replace(stored.as_ref().err().cloned());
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
        self.unreadable.borrow().clone().map_or(Ok(()), Err)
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
        }
        Ok(())
    }

    /// The settings, after taking a running Ollama's model if the user has set nothing up.
    pub async fn with_first_model(&self) -> Result<Rc<Settings>> {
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
        self.rules.borrow().access(address)
    }

    pub fn admit(&self, address: &str) -> Result<(), Refusal> {
        self.readable().map_err(|error| Refusal(error.to_string()))?;
        self.rules.borrow().admit(address)
    }
}
