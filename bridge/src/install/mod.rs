//! Registers this program as the extension's native-messaging host, for this user alone.

mod browsers;
mod registry;

use std::{
    fs,
    path::{Path, PathBuf},
};

use browsers::{Place, Site, System};
use launcher::EXTENSION_ID;
use protocol::bridge::HOST_NAME;
use serde_json::{Value, json};

use crate::{
    error::{At, Error, Result},
    home::{self, Home},
};

/// How the browser names the extension that starts a host.
pub(crate) const ORIGIN_START: &str = "chrome-extension://";

fn origin(id: &str) -> String {
    format!("{ORIGIN_START}{id}/")
}

fn manifest_in(user_data: &Path) -> PathBuf {
    user_data.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json"))
}

/// Makes `program` the host of the browser whose data is in `user_data`, and returns the
/// manifest's path. Windows reads it only through the registry. The browser lets only our own
/// build start the host, and the copy that a store has given `other_id`.
pub fn register(user_data: &Path, program: &Path, other_id: Option<&str>) -> Result<PathBuf> {
    let origins: Vec<String> = [EXTENSION_ID].into_iter().chain(other_id).map(origin).collect();
    let path = manifest_in(user_data);
    let folder = path.parent().unwrap_or(user_data);
    fs::create_dir_all(folder).at(folder)?;
    let manifest = json!({
        "name": HOST_NAME,
        "description": "Lets MCP clients, scripts and terminals reach the Outrigger extension",
        "path": program.to_string_lossy(),
        "type": "stdio",
        "allowed_origins": origins,
    });
    home::write(&path, &manifest).map(|()| path)
}

/// A manifest that one browser reads.
#[derive(Debug)]
pub(crate) struct Registration {
    pub browser: &'static str,
    pub manifest: PathBuf,
}

impl Registration {
    /// The program that the browser would start, or why it would start none.
    pub fn program(&self) -> Result<PathBuf, String> {
        let manifest: Value = home::read(&self.manifest)
            .map_err(|error| error.to_string())?
            .ok_or_else(|| format!("{} is missing.", self.manifest.display()))?;
        let allowed = manifest["allowed_origins"].as_array();
        if !allowed.is_some_and(|origins| origins.contains(&origin(EXTENSION_ID).into())) {
            return Err(format!("{} does not allow the extension.", self.manifest.display()));
        }
        let program = PathBuf::from(manifest["path"].as_str().unwrap_or_default());
        let tried = std::process::Command::new(&program).arg("--version").output();
        match tried {
            Ok(output) if output.status.success() => Ok(program),
            Ok(output) => Err(format!("{} fails with {}.", program.display(), output.status)),
            Err(error) => Err(format!("{} cannot be run: {error}.", program.display())),
        }
    }
}

/// The data folders that were named with `install --user-data-dir`.
fn named_folders(home: &Home) -> Result<Vec<PathBuf>> {
    Ok(home::read(&named_file(home))?.unwrap_or_default())
}

fn named_file(home: &Home) -> PathBuf {
    home.path().join("installed.json")
}

fn sites(home: &Home) -> Result<Vec<Site>> {
    let mut sites = browsers::sites(System::CURRENT, &System::CURRENT.base().ok_or(Error::NoHome)?);
    for place in named_folders(home)?.into_iter().map(Place::Folder) {
        let wanted = matches!(&place, Place::Folder(folder) if folder.is_dir());
        sites.push(Site { browser: "--user-data-dir", place, wanted });
    }
    Ok(sites)
}

/// Registers with the `named` data folders or, if there are none, with the usual browsers.
pub(crate) fn install(
    home: &Home,
    program: &Path,
    named: &[PathBuf],
    other_id: Option<&str>,
) -> Result<Vec<Registration>> {
    let mut only = Vec::new();
    // On Windows a browser reads the registry whatever its data folder is.
    for folder in named.iter().filter(|_| !cfg!(windows)) {
        let folder = fs::create_dir_all(folder).and_then(|()| folder.canonicalize()).at(folder)?;
        let mut known = named_folders(home)?;
        if !known.contains(&folder) {
            known.push(folder.clone());
            home.folder("")?;
            home::write(&named_file(home), &known)?;
        }
        only.push(Place::Folder(folder));
    }
    let chosen =
        |site: &Site| if only.is_empty() { site.wanted } else { only.contains(&site.place) };
    let register = |site: Site| {
        let manifest = match site.place {
            Place::Folder(folder) => register(&folder, program, other_id)?,
            Place::Registry(vendor) => {
                let manifest = register(home.path(), program, other_id)?;
                registry::set(vendor, Some(&manifest)).at(registry::key(vendor).as_ref())?;
                manifest
            }
        };
        Ok(Registration { browser: site.browser, manifest })
    };
    sites(home)?.into_iter().filter(chosen).map(register).collect()
}

fn registration(site: &Site) -> Option<Registration> {
    let manifest = match &site.place {
        Place::Folder(folder) => Some(manifest_in(folder)).filter(|path| path.exists())?,
        Place::Registry(vendor) => registry::get(vendor)?,
    };
    Some(Registration { browser: site.browser, manifest })
}

pub(crate) fn registrations(home: &Home) -> Result<Vec<Registration>> {
    Ok(sites(home)?.iter().filter_map(registration).collect())
}

pub(crate) fn is_installed(home: &Home) -> Result<bool> {
    Ok(!registrations(home)?.is_empty())
}

/// Returns the registrations that it removed.
pub(crate) fn uninstall(home: &Home) -> Result<Vec<Registration>> {
    let mut removed = Vec::new();
    for site in sites(home)? {
        let Some(found) = registration(&site) else { continue };
        if let Place::Registry(vendor) = site.place {
            registry::set(vendor, None).at(registry::key(vendor).as_ref())?;
        }
        home::remove(&found.manifest)?;
        removed.push(found);
    }
    home::remove(&named_file(home))?;
    Ok(removed)
}
