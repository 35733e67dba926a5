//! Saved logins. A password goes from here to a page of its own origin, and nowhere else.

mod cipher;
mod page;
mod vault;

use protocol::{
    TabId,
    intent::Refusal,
    login::{Credentials, Logins, Request, SHORTEST_PASSPHRASE},
    panel::Access,
};
use serde::Deserialize;
use serde_json::Value;
use url::{Host, Url};

use self::{
    cipher::{Recipe, Sealed},
    vault::{State, Vault},
};
pub use self::{page::autofill, vault::KEY};
use crate::{
    Error, Result,
    store::records::{KEPT, PASSING},
    worker::worker,
};

fn invalid<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(reason.into()))
}

/// The origin of `address`, if a password may be sent there.
fn site(address: &str) -> Result<String> {
    let address = address.trim();
    let whole = if address.contains("://") { address.into() } else { format!("https://{address}") };
    let Ok(url) = Url::parse(&whole) else {
        return invalid(format!("“{address}” is not a site. Write it like https://example.com."));
    };
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        None => false,
    };
    match worker().settings.access(url.as_str()) {
        Access::Internal { reason } | Access::Sensitive { reason } => invalid(reason),
        _ if url.scheme() == "https" || (url.scheme() == "http" && is_loopback) => {
            Ok(url.origin().ascii_serialization())
        }
        _ => invalid("Logins are used only over HTTPS or on this computer."),
    }
}

pub async fn handle(request: Request) -> Result<Logins> {
    let _turn = vault::take_turn().await;
    let vault = match request {
        Request::List => return Ok(listing(State::load().await?)),
        Request::Lock | Request::Reset => {
            if matches!(request, Request::Reset) {
                KEPT.remove(KEY).await?;
            }
            PASSING.remove(KEY).await?;
            page::watch_sites(&[]).await?;
            return Ok(listing(State::load().await?));
        }
        request => changed(State::load().await?, request).await?,
    };
    vault.store().await?;
    page::watch_sites(&vault.saved).await?;
    Ok(listing(State::Unlocked(vault)))
}

fn listing(state: State) -> Logins {
    match state {
        State::NoPassphrase => Logins::NoPassphrase,
        State::Locked(_) => Logins::Locked,
        State::Unlocked(vault) => {
            Logins::Unlocked(vault.saved.into_iter().map(|saved| saved.login).collect())
        }
    }
}

async fn changed(state: State, request: Request) -> Result<Vault> {
    match (state, request) {
        (State::Locked(sealed), Request::Unlock { passphrase }) => {
            Vault::open(&sealed, sealed.recipe.key(&passphrase).await?).await
        }
        (state, Request::SetPassphrase { passphrase }) => {
            if passphrase.chars().count() < SHORTEST_PASSPHRASE {
                return invalid(format!("Use at least {SHORTEST_PASSPHRASE} characters."));
            }
            let saved = match state {
                State::NoPassphrase => Vec::new(),
                state => state.unlocked()?.saved,
            };
            Ok(Vault { key: Recipe::fresh()?.key(&passphrase).await?, saved })
        }
        (state, request) => {
            let mut vault = state.unlocked()?;
            edit(&mut vault, request).await?;
            Ok(vault)
        }
    }
}

async fn edit(vault: &mut Vault, request: Request) -> Result<()> {
    match request {
        Request::Add { credentials, .. } if credentials.password.is_empty() => {
            return invalid("The password is empty.");
        }
        Request::Add { site: address, name, credentials } => {
            vault.put(site(&address)?, &name, credentials)
        }
        Request::Capture { tab } => {
            let (origin, credentials) = page::typed_login(tab).await?;
            vault.put(origin, "", credentials);
        }
        Request::SetAutomatic { id, automatic } => {
            let chosen = vault.saved.iter().find(|saved| saved.login.id == id);
            let origin = chosen.map(|saved| saved.login.origin.clone());
            // A form takes one login, so a site has one that is automatic.
            let logins = vault.saved.iter_mut().map(|saved| &mut saved.login);
            for login in logins.filter(|login| Some(&login.origin) == origin.as_ref()) {
                login.automatic = automatic && login.id == id;
            }
        }
        Request::Delete { id } => vault.saved.retain(|saved| saved.login.id != id),
        _ => {}
    }
    Ok(())
}

/// Tells a model the names of the logins for a page, which is all that it learns of them.
pub async fn note(address: &str) -> Option<String> {
    let (origin, vault) = (site(address).ok()?, State::load().await.ok()?.unlocked().ok()?);
    let names: Vec<_> = vault.on(&origin).map(|saved| &saved.login.name).collect();
    (!names.is_empty()).then(|| format!("Saved logins here, for the `login` step: {names:?}"))
}

/// The login that a `login` step fills in on `origin` in `tab`.
pub async fn for_step(
    tab: Option<TabId>,
    origin: &str,
    name: Option<&str>,
) -> Result<Credentials, Refusal> {
    let refuse = |why: String| Refusal(format!("{why} Ask the user to sign in."));
    let origin = site(origin).map_err(|error| refuse(error.to_string()))?;
    let tab = futures::future::OptionFuture::from(tab.map(chrome::tabs::get)).await;
    if tab.and_then(Result::ok).is_none_or(|tab| tab.incognito) {
        return Err(refuse("Saved logins are never used in incognito windows.".into()));
    }
    let vault = match State::load().await.map_err(|error| refuse(error.to_string()))? {
        State::NoPassphrase => return Err(refuse(format!("No login is saved for {origin}."))),
        State::Locked(_) => {
            return Err(Refusal(
                "Saved logins are locked. \
                 Ask the user to unlock them in Options → Logins, or to sign in."
                    .into(),
            ));
        }
        State::Unlocked(vault) => vault,
    };
    let name = name.map(str::trim).filter(|name| !name.is_empty());
    let all: Vec<_> = vault.on(&origin).collect();
    let named = all
        .iter()
        .filter(|saved| name.is_none_or(|name| saved.login.name.eq_ignore_ascii_case(name)));
    match named.collect::<Vec<_>>()[..] {
        [only] => Ok(only.credentials()),
        _ if all.is_empty() => Err(refuse(format!("No login is saved for {origin}."))),
        _ => {
            let names: Vec<_> = all.iter().map(|saved| &saved.login.name).collect();
            Err(Refusal(format!("Give one of the logins for {origin} as the value: {names:?}.")))
        }
    }
}

fn sealed_in(file: &Value) -> Result<Sealed> {
    Sealed::deserialize(file)
        .or_else(|_| invalid("The logins in the file are damaged. Export them again."))
}

/// Whether the logins of a file need its passphrase before they can join ours.
pub async fn needs_passphrase(file: &Value) -> Result<bool> {
    let theirs = sealed_in(file)?;
    Ok(match State::load().await? {
        State::Unlocked(vault) => vault.key.recipe != theirs.recipe,
        State::NoPassphrase | State::Locked(_) => true,
    })
}

/// Adds the logins of a file that are not here yet, none of them automatic. Where there were
/// none, the file's passphrase becomes ours.
pub async fn import(file: &Value, passphrase: &str) -> Result<()> {
    let _turn = vault::take_turn().await;
    let (sealed, state) = (sealed_in(file)?, State::load().await?);
    let key = match &state {
        State::Unlocked(vault) if vault.key.recipe == sealed.recipe => vault.key.clone(),
        _ => sealed.recipe.key(passphrase).await?,
    };
    let Vault { key, saved } = Vault::open(&sealed, key).await?;
    let mut vault = match state {
        State::NoPassphrase => Vault { key, saved: Vec::new() },
        State::Locked(ours) if ours.recipe == key.recipe => Vault::open(&ours, key).await?,
        state => state.unlocked()?,
    };
    for theirs in saved {
        if vault.find(&theirs.login.origin, &theirs.login.username).is_none() {
            vault.put(theirs.login.origin.clone(), &theirs.login.name, theirs.credentials());
        }
    }
    vault.store().await?;
    page::watch_sites(&vault.saved).await
}
