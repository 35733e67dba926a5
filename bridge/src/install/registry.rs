//! The Windows registry entries that lead a browser to the host's manifest.

use std::{
    io,
    path::{Path, PathBuf},
};

use protocol::bridge::HOST_NAME;

pub fn key(vendor: &str) -> String {
    format!(r"Software\{vendor}\NativeMessagingHosts\{HOST_NAME}")
}

#[cfg(windows)]
pub fn get(vendor: &str) -> Option<PathBuf> {
    let key = windows_registry::CURRENT_USER.open(key(vendor)).ok()?;
    key.get_string("").ok().map(PathBuf::from)
}

/// `None` removes the entry.
#[cfg(windows)]
pub fn set(vendor: &str, manifest: Option<&Path>) -> io::Result<()> {
    let user = windows_registry::CURRENT_USER;
    match manifest {
        Some(manifest) => user.create(key(vendor))?.set_string("", manifest.to_string_lossy())?,
        None => user.remove_tree(key(vendor))?,
    }
    Ok(())
}

#[cfg(not(windows))]
pub fn get(_vendor: &str) -> Option<PathBuf> {
    None
}

#[cfg(not(windows))]
pub fn set(_vendor: &str, _manifest: Option<&Path>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
