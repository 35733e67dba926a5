//! The folder of per-user state, which nobody else may read.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

use crate::error::{At, Error, Result};

/// Relocates all per-user state. The browser and its clients must see the same value.
pub const HOME_VARIABLE: &str = "OUTRIGGER_HOME";

// `uninstall` removes these folders whole, so their names must not be ones that a user's own
// folders have, wherever the variable points.
pub(crate) const SECRETS: &str = "pairing-secrets";
pub(crate) const PROFILES: &str = "known-profiles";
pub(crate) const SOCKETS: &str = "host-sockets";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The XDG variables are ignored, because MCP clients strip them from a server's
    /// environment and it would then disagree with the host.
    pub fn of_user() -> Result<Self> {
        let chosen = std::env::var_os(HOME_VARIABLE).filter(|path| !path.is_empty());
        let usual = || Some(std::env::home_dir()?.join(".outrigger"));
        let path = chosen.map(PathBuf::from).or_else(usual).ok_or(Error::NoHome)?;
        std::path::absolute(&path).at(&path).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Returns a subfolder that exists and that only this user can enter.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        fs::create_dir_all(&path).at(&path)?;
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .at(&path)?;
        Ok(path)
    }

    /// The secret that `client` is known by, made on first use.
    pub fn secret(&self, client: &str) -> Result<String> {
        let path = self.folder(SECRETS)?.join(format!("{}.json", file_name(client)));
        match read(&path)? {
            Some(secret) => Ok(secret),
            None => write_once(&path, relay::generate_secret()),
        }
    }
}

/// Escapes `name` so that it is one path component, and differs from every other name's even
/// where file names ignore case.
pub(crate) fn file_name(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'0'..=b'9' | b'-' => char::from(byte).to_string(),
        _ => format!("_{byte:02x}"),
    };
    name.bytes().map(escape).collect()
}

/// Reads a JSON file that may not exist.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).at(path),
    }
}

/// Replaces a JSON file in one step, so that no reader sees half of it.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    draft(path, value).and_then(|file| Ok(file.persist(path).map(drop)?)).at(path)
}

/// Writes a JSON file unless it exists, and returns what it then holds.
pub(crate) fn write_once<T: Serialize + DeserializeOwned>(path: &Path, value: T) -> Result<T> {
    match draft(path, &value).and_then(|file| Ok(file.persist_noclobber(path)?)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => read(path)?.ok_or(error).at(path),
        written => written.map(|_| value).at(path),
    }
}

/// Removes a file, and tells whether there was one.
pub(crate) fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).at(path),
    }
}

/// A temporary file, which only its owner can read, beside `path`.
fn draft(path: &Path, value: &impl Serialize) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(&serde_json::to_vec_pretty(value)?)?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_keeps_one_secret_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        let secrets = ["cursor", "Cursor", "../cursor", ""].map(|name| home.secret(name).unwrap());
        assert_eq!(secrets.iter().collect::<std::collections::HashSet<_>>().len(), 4);
        assert_eq!(home.secret("cursor").unwrap(), secrets[0]);
        assert_eq!(fs::read_dir(folder.path().join(SECRETS)).unwrap().count(), 4);
    }
}
