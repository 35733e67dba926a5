//! The relay's model, which is set up as an ordinary account with a key that is good for no more.

use protocol::{
    provider::Account,
    relay::{Credentials, SharedModel},
    settings::Settings,
};

use super::{LIVE, stored};
use crate::{Error, Result, worker::worker};

/// Makes it the default model. It never takes the place of the user's own key or address.
pub async fn adopt() -> Result<()> {
    let (stored, offered) = (stored(), LIVE.with_borrow(|live| live.model.clone()));
    let (Some(credentials), Some(SharedModel { name, path })) = (stored.credentials, offered)
    else {
        return Err(Error::Invalid("The relay offers no model.".into()));
    };
    let address = format!("{}/{}", stored.address, path.trim_start_matches('/'));
    let account = Account { address, key: credentials.model_key, ..Account::default() };
    let mut settings = Settings::clone(&worker().settings.get());
    let before = settings.account(name.provider);
    if before != Account::default() && before.address != account.address {
        return Err(Error::Invalid(format!(
            "You have set up {} yourself. Clear its key and address in Models to use the relay's.",
            name.provider.preset().label
        )));
    }
    settings.accounts.insert(name.provider, account);
    settings.model = Some(name);
    worker().settings.save(settings).await
}

/// Someone who has set nothing up can start at once.
pub async fn adopt_if_needed() -> Result<()> {
    let settings = worker().settings.get();
    let offered = LIVE.with_borrow(|live| live.model.is_some());
    match offered && settings.model.is_none() && settings.accounts.is_empty() {
        true => adopt().await,
        false => Ok(()),
    }
}

pub async fn give_up(credentials: &Credentials) -> Result<()> {
    let mut settings = Settings::clone(&worker().settings.get());
    let lent = settings.accounts.iter().find(|(_, account)| account.key == credentials.model_key);
    let Some(provider) = lent.map(|(provider, _)| *provider) else { return Ok(()) };
    settings.accounts.remove(&provider);
    settings.model.take_if(|model| model.provider == provider);
    worker().settings.save(settings).await
}
