//! Records in `chrome.storage`, one to a key, each with its format version.

use std::collections::BTreeMap;

use chrome::storage::{Area, LOCAL, SESSION};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Error, Result, platform};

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

fn open<T: DeserializeOwned>(key: &str, mut record: Value) -> Result<T> {
    let value =
        (record["format"] == FORMAT).then(|| serde_json::from_value(record["value"].take()).ok());
    value.flatten().ok_or_else(|| Error::Unreadable(key.into()))
}

impl Records {
    pub async fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        self.raw(key).await?.map(|record| open(key, record)).transpose()
    }

    async fn raw(self, key: &str) -> Result<Option<Value>> {
        Ok(self.0.get(&[key.to_owned()]).await.map_err(failed)?.remove(key))
    }

    pub async fn keys(self, prefix: &str) -> Result<Vec<String>> {
        let mut keys = self.0.keys().await.map_err(failed)?;
        keys.retain(|key| key.starts_with(prefix));
        Ok(keys)
    }

    /// Every record whose key starts with `prefix`, in key order.
    pub async fn list<T: DeserializeOwned>(self, prefix: &str) -> Result<Vec<T>> {
        Ok(self.sound(&self.keys(prefix).await?).await?.into_values().collect())
    }

    /// The records of these keys. A damaged record is reported and left alone, and hides no other.
    pub async fn sound<T: DeserializeOwned>(self, keys: &[String]) -> Result<BTreeMap<String, T>> {
        let records = self.0.get(keys).await.map_err(failed)?;
        let opened =
            records.into_iter().map(|(key, record)| Ok((key.clone(), open(&key, record)?)));
        Ok(opened.filter_map(super::or_report).collect())
    }

    /// Keeps a copy of a record that cannot be read, so that its key can be written to.
    pub async fn set_aside(self, key: &str) -> Result<()> {
        match self.raw(key).await? {
            Some(record) => self.set(&format!("damaged/{key}/{}", platform::now()), &record).await,
            None => Ok(()),
        }
    }

    pub async fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.0.set(key, &json!({ "format": FORMAT, "value": value })).await.map_err(failed)
    }

    pub async fn remove(self, key: &str) -> Result<()> {
        self.0.remove(&[key.to_owned()]).await.map_err(failed)
    }
}
