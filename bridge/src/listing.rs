//! Lets other commands find a private browser by its name.

use std::{
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};

use crate::{
    home::{self, Home, file_name},
    private::Private,
};

/// The name under which other commands find a private browser, for as long as this is held.
pub struct Listing {
    path: PathBuf,
    _lock: File,
}

impl Listing {
    pub fn reserve(home: &Home, name: &str) -> Result<Self> {
        if home.choose(Some(name)).is_ok() {
            bail!("One of your own browser profiles is named \"{name}\". Choose another --name.");
        }
        home.folder("private")?;
        let path = listing_file(home, name);
        let lock = File::create(path.with_extension("lock"))?;
        lock.try_lock().ok().with_context(|| format!("A browser named \"{name}\" is running."))?;
        home::remove(&path)?;
        Ok(Self { path, _lock: lock })
    }

    pub fn publish(&self, private: &Private) -> Result<()> {
        Ok(home::write(&self.path, private)?)
    }

    /// A listing counts only while its launcher holds the lock: a killed one leaves its files.
    pub fn find(home: &Home, name: &str) -> Result<Option<Private>> {
        let path = listing_file(home, name);
        let held =
            File::open(path.with_extension("lock")).is_ok_and(|f| f.try_lock_shared().is_err());
        Ok(if held { home::read(&path)? } else { None })
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
        fs::remove_file(self.path.with_extension("lock")).ok();
    }
}

fn listing_file(home: &Home, name: &str) -> PathBuf {
    home.path().join("private").join(format!("{}.json", file_name(&name.to_lowercase())))
}
