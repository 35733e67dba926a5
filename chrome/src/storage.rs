//! `chrome.storage`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Result, call, run};

#[derive(Clone, Copy, Debug)]
pub struct Area(&'static str);

/// Kept on this device.
pub const LOCAL: Area = Area("storage.local");
/// Kept until the browser closes, so it outlives the worker.
pub const SESSION: Area = Area("storage.session");

impl Area {
    fn path(self, function: &str) -> String {
        format!("{}.{function}", self.0)
    }

    pub async fn get(self, keys: &[String]) -> Result<BTreeMap<String, Value>> {
        call(&self.path("get"), (keys,)).await
    }

    pub async fn keys(self) -> Result<Vec<String>> {
        call(&self.path("getKeys"), [(); 0]).await
    }

    pub async fn set(self, key: &str, value: &Value) -> Result<()> {
        run(&self.path("set"), (json!({ key: value }),)).await
    }

    pub async fn remove(self, keys: &[String]) -> Result<()> {
        run(&self.path("remove"), (keys,)).await
    }

    /// Closes the area to content scripts.
    pub async fn restrict(self) -> Result<()> {
        let level = json!({ "accessLevel": "TRUSTED_CONTEXTS" });
        run(&self.path("setAccessLevel"), (level,)).await
    }
}
