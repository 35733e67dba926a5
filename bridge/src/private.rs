//! The state of a browser that we started ourselves, kept apart from the user's profiles.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use relay::generate_secret;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    home::{self, Home},
};

/// Set by the launcher in the browser's environment, which its host inherits. No client can
/// reach that, so no client can claim that a profile is throwaway.
const VARIABLE: &str = "OUTRIGGER_PRIVATE";

const OWNER: &str = "owner.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Private {
    folder: PathBuf,
    pub throwaway: bool,
    pub headless: bool,
    /// Lets the launcher's own clients in without pairing.
    pub secret: String,
}

impl Private {
    /// Keeps its state in `folder`, which the caller removes.
    pub fn create(folder: &Path, throwaway: bool, headless: bool) -> Result<Self> {
        let private =
            Self { folder: folder.to_owned(), throwaway, headless, secret: generate_secret() };
        private.home().folder("")?;
        home::write(&folder.join("private.json"), &private)?;
        Ok(private)
    }

    pub(crate) fn open(folder: &Path) -> Result<Option<Self>> {
        home::read(&folder.join("private.json"))
    }

    /// The variable to start the browser with.
    pub fn variable(&self) -> (OsString, OsString) {
        (VARIABLE.into(), self.folder.clone().into())
    }

    pub fn home(&self) -> Home {
        Home::new(&self.folder)
    }

    /// Makes way for a new start of the browser.
    pub(crate) fn reset(&self) -> Result<()> {
        home::remove(&self.folder.join(OWNER))?;
        self.home().clear()
    }

    /// Tells a host whether the profile `id` is the one that was launched. Only the first to
    /// ask is, because a program that the private browser opens inherits the variable too,
    /// and may be the user's real browser.
    pub(crate) fn claim(id: &str) -> Result<Option<Self>> {
        let Some(folder) = std::env::var_os(VARIABLE).map(PathBuf::from) else { return Ok(None) };
        let Some(private) = Self::open(&folder)? else { return Ok(None) };
        let owner = home::write_once(&folder.join(OWNER), id.to_owned())?;
        Ok((owner == id).then_some(private))
    }
}
