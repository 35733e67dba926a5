//! The browser profiles that have connected, and which of them a client means.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    error::{At, Error, Result},
    home::{self, Home, PROFILES, file_name},
    restart::Restart,
};

/// What a host records about its browser profile. The record outlives the browser.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub id: String,
    pub name: String,
    pub address: PathBuf,
    /// The host's process id.
    pub host: u32,
    pub restart: Option<Restart>,
}

impl Home {
    pub(crate) fn profile_file(&self, id: &str, extension: &str) -> PathBuf {
        self.path().join(PROFILES).join(format!("{}.{extension}", file_name(id)))
    }

    fn default_file(&self) -> PathBuf {
        self.path().join("default.json")
    }

    pub fn profile(&self, id: &str) -> Result<Option<Profile>> {
        home::read(&self.profile_file(id, "json"))
    }

    pub fn profiles(&self) -> Result<Vec<Profile>> {
        let folder = self.path().join(PROFILES);
        if !folder.exists() {
            return Ok(Vec::new());
        }
        let mut profiles = Vec::<Profile>::new();
        for entry in fs::read_dir(&folder).at(&folder)? {
            let path = entry.at(&folder)?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                profiles.extend(home::read(&path)?);
            }
        }
        profiles.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(profiles)
    }

    /// The first profile ever recorded becomes the default, and stays so while it is closed:
    /// a command must never land in whichever browser happens to be open.
    pub(crate) fn record(&self, profile: &Profile) -> Result<()> {
        self.folder(PROFILES)?;
        home::write_once(&self.default_file(), profile.id.clone())?;
        home::write(&self.profile_file(&profile.id, "json"), profile)
    }

    pub fn default_id(&self) -> Result<Option<String>> {
        home::read(&self.default_file())
    }

    pub fn set_default(&self, profile: &Profile) -> Result<()> {
        home::write(&self.default_file(), &profile.id)
    }

    /// Forgetting the default profile makes no other one the default.
    pub fn forget(&self, profile: &Profile) -> Result<()> {
        home::remove(&self.profile_file(&profile.id, "json"))?;
        if self.profiles()?.is_empty() {
            home::remove(&self.default_file())?;
        }
        Ok(())
    }

    /// Forgets every profile and secret, which also makes running hosts leave.
    pub(crate) fn clear(&self) -> Result<()> {
        for folder in [PROFILES, home::SECRETS, home::SOCKETS].map(|name| self.path().join(name)) {
            if folder.exists() {
                fs::remove_dir_all(&folder).at(&folder)?;
            }
        }
        home::remove(&self.default_file()).map(drop)
    }

    /// Finds a profile by name or id, or else the default one.
    pub fn choose(&self, name: Option<&str>) -> Result<Profile> {
        let all = self.profiles()?;
        if all.is_empty() {
            return Err(Error::NoProfile);
        }
        let known = list(&all, |profile| &profile.name);
        let Some(name) = name else {
            let id = self.default_id()?;
            let default = all.into_iter().find(|profile| Some(&profile.id) == id.as_ref());
            return default.ok_or(Error::NoDefault { known });
        };
        let named = |p: &Profile| p.id == name || p.name.to_lowercase() == name.to_lowercase();
        let mut found: Vec<_> = all.into_iter().filter(named).collect();
        if found.len() > 1 {
            let ids = list(&found, |profile| &profile.id);
            return Err(Error::AmbiguousProfile { name: name.into(), ids });
        }
        found.pop().ok_or(Error::UnknownProfile { name: name.into(), known })
    }
}

fn list(profiles: &[Profile], label: fn(&Profile) -> &String) -> String {
    profiles.iter().map(|profile| format!("\"{}\"", label(profile))).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(home: &Home, id: &str, name: &str) -> Profile {
        let (id, name) = (id.into(), name.into());
        let profile = Profile { id, name, address: PathBuf::new(), host: 0, restart: None };
        home.record(&profile).unwrap();
        profile
    }

    #[test]
    fn the_default_never_moves_by_itself() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        let work = record(&home, "1", "Work");
        let personal = record(&home, "2", "Personal");
        assert_eq!(home.choose(None).unwrap().name, "Work");
        home.forget(&work).unwrap();
        record(&home, "2", "Personal");
        assert!(matches!(home.choose(None), Err(Error::NoDefault { .. })));
        home.set_default(&personal).unwrap();
        assert_eq!(home.choose(None).unwrap().name, "Personal");
    }

    #[test]
    fn a_name_must_match_exactly_one_profile() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        record(&home, "1", "Work");
        assert_eq!(home.choose(Some("work")).unwrap().id, "1");
        assert!(matches!(home.choose(Some("Wor")), Err(Error::UnknownProfile { .. })));
        record(&home, "2", "Work");
        assert!(matches!(home.choose(Some("Work")), Err(Error::AmbiguousProfile { .. })));
        assert_eq!(home.choose(Some("2")).unwrap().id, "2");
    }
}
