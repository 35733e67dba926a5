//! Records in `chrome.storage`, one to a key, each with its format version.

use chrome::storage::{Area, LOCAL, SESSION};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Error, Result};

const FORMAT: u64 = 1;

#[derive(Clone, Copy)]
pub struct Records(Area);

/// Kept on this device, and never synced.
pub const KEPT: Records = Records(LOCAL);
/// Kept until the browser closes.
pub const PASSING: Records = Records(SESSION);

fn failed(error: chrome::Error) -> Error {
    Error::Storage(error.0)
}

fn open<T: DeserializeOwned>(key: String, mut record: Value) -> Result<T> {
    let value =
        (record["format"] == FORMAT).then(|| serde_json::from_value(record["value"].take()).ok());
    value.flatten().ok_or(Error::Unreadable(key))
}

impl Records {
    pub async fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.read(&[key.to_owned()]).await?.pop())
    }

    pub async fn keys(self, prefix: &str) -> Result<Vec<String>> {
        let mut keys = self.0.keys().await.map_err(failed)?;
        keys.retain(|key| key.starts_with(prefix));
        Ok(keys)
    }

    /// Every record whose key starts with `prefix`, in key order.
    pub async fn list<T: DeserializeOwned>(self, prefix: &str) -> Result<Vec<T>> {
        self.read(&self.keys(prefix).await?).await
    }

    async fn read<T: DeserializeOwned>(self, keys: &[String]) -> Result<Vec<T>> {
        self.0
            .get(keys)
            .await
            .map_err(failed)?
            .into_iter()
            .map(|(key, record)| open(key, record))
            .collect()
    }

    pub async fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.0.set(key, &json!({ "format": FORMAT, "value": value })).await.map_err(failed)
    }

    pub async fn remove(self, key: &str) -> Result<()> {
        self.0.remove(&[key.to_owned()]).await.map_err(failed)
    }
}
