//! The saved logins, as one encrypted record, so that not even their sites can be read from disk.

use futures::lock::{Mutex, MutexGuard};
use protocol::login::{Credentials, Login};
use serde::{Deserialize, Serialize};

use super::cipher::{Key, Sealed};
use crate::{
    Error, Result, platform,
    store::records::{KEPT, PASSING},
};

/// Of the sealed logins on disk, and of their key in memory until the browser closes.
pub const KEY: &str = "logins";

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    #[serde(flatten)]
    pub login: Login,
    pub password: String,
}

impl Saved {
    pub fn credentials(&self) -> Credentials {
        Credentials { username: self.login.username.clone(), password: self.password.clone() }
    }
}

/// The logins, decrypted.
pub struct Vault {
    pub key: Key,
    pub saved: Vec<Saved>,
}

pub enum State {
    NoPassphrase,
    Locked(Sealed),
    Unlocked(Vault),
}

impl State {
    pub async fn load() -> Result<Self> {
        let (sealed, key) = futures::try_join!(KEPT.get::<Sealed>(KEY), PASSING.get::<Key>(KEY))?;
        Ok(match (sealed, key) {
            (None, _) => State::NoPassphrase,
            (Some(sealed), Some(key)) if key.recipe == sealed.recipe => {
                State::Unlocked(Vault::open(&sealed, key).await?)
            }
            (Some(sealed), _) => State::Locked(sealed),
        })
    }

    pub fn unlocked(self) -> Result<Vault> {
        match self {
            State::Unlocked(vault) => Ok(vault),
            _ => Err(Error::Invalid("Unlock your saved logins first, in Options → Logins.".into())),
        }
    }
}

impl Vault {
    pub async fn open(sealed: &Sealed, key: Key) -> Result<Self> {
        let saved = serde_json::from_slice(&key.open(sealed).await?);
        Ok(Self { key, saved: saved.map_err(|_| Error::Unreadable(KEY.into()))? })
    }

    pub async fn store(&self) -> Result<()> {
        let plain = serde_json::to_vec(&self.saved).expect("logins are plain data");
        KEPT.set(KEY, &self.key.seal(&plain).await?).await?;
        PASSING.set(KEY, &self.key).await
    }

    pub fn on<'a>(&'a self, origin: &'a str) -> impl Iterator<Item = &'a Saved> {
        self.saved.iter().filter(move |saved| saved.login.origin == origin)
    }

    pub fn find(&mut self, origin: &str, username: &str) -> Option<&mut Saved> {
        let is_it = |login: &Login| login.origin == origin && login.username == username;
        self.saved.iter_mut().find(|saved| is_it(&saved.login))
    }

    /// Adds a login, or gives the one for that site and user its new password.
    pub fn put(&mut self, origin: String, name: &str, credentials: Credentials) {
        let Credentials { username, password } = credentials;
        if let Some(known) = self.find(&origin, &username) {
            known.password = password;
            return;
        }
        // Models see the name, so by default it tells nothing of the user.
        let stem = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("Login");
        let mut names =
            std::iter::once(stem.to_owned()).chain((2..).map(|n| format!("{stem} {n}")));
        let is_free = |name: &String| {
            self.on(&origin).all(|saved| !saved.login.name.eq_ignore_ascii_case(name))
        };
        let name = names.find(is_free).unwrap_or_default();
        let login = Login { id: platform::new_id(), name, origin, username, automatic: false };
        self.saved.push(Saved { login, password });
    }
}

/// Two changes at once would each store a record that lacks the other.
pub async fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().await
}
