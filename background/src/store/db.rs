//! An ordered map from text keys to JSON in IndexedDB.
//!
//! Writes are queued and go out together, in order, as one transaction, so a crash loses the
//! latest changes whole and damages no earlier ones.

use std::{cell::RefCell, rc::Rc};

use futures::future::{FutureExt, LocalBoxFuture, Shared};
use idb::{
    Database, KeyRange, ObjectStore, Query, TransactionMode,
    builder::{DatabaseBuilder, ObjectStoreBuilder},
};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use crate::{
    Error, Result,
    worker::{in_background, worker},
};

const NAME: &str = "outrigger";
/// The format version of everything in the database.
const VERSION: u32 = 1;
const STORE: &str = "records";

enum Write {
    Put {
        key: String,
        json: String,
    },
    /// Both ends are included.
    Delete {
        first: String,
        last: String,
    },
}

pub struct Db {
    database: Shared<LocalBoxFuture<'static, Result<Rc<Database>>>>,
    queue: RefCell<Vec<Write>>,
}

impl From<idb::Error> for Error {
    fn from(error: idb::Error) -> Self {
        Error::Storage(error.to_string())
    }
}

/// The last possible key that starts with `prefix`.
fn end_of(prefix: &str) -> String {
    format!("{prefix}\u{ffff}")
}

fn range(first: &str, last: &str) -> Result<Query> {
    Ok(KeyRange::bound(&first.into(), &last.into(), None, None)?.into())
}

fn parse<T: DeserializeOwned>(key: &str, json: &JsValue) -> Result<T> {
    serde_json::from_str(&json.as_string().unwrap_or_default())
        .map_err(|_| Error::Unreadable(key.into()))
}

impl Db {
    pub fn open() -> Self {
        let builder = DatabaseBuilder::new(NAME)
            .version(VERSION)
            .add_object_store(ObjectStoreBuilder::new(STORE));
        let database = async { Ok(Rc::new(builder.build().await?)) };
        Self { database: database.boxed_local().shared(), queue: RefCell::default() }
    }

    pub fn put(&self, key: String, value: &impl Serialize) {
        let json = serde_json::to_string(value).expect("records are plain data");
        self.enqueue(Write::Put { key, json });
    }

    pub fn delete(&self, key: &str) {
        self.delete_range(key, key);
    }

    /// Deletes the keys under `prefix` whose remainder is `from` or later.
    pub fn delete_under(&self, prefix: &str, from: &str) {
        self.delete_range(&format!("{prefix}{from}"), &end_of(prefix));
    }

    pub fn delete_range(&self, first: &str, last: &str) {
        self.enqueue(Write::Delete { first: first.into(), last: last.into() });
    }

    fn enqueue(&self, write: Write) {
        let mut queue = self.queue.borrow_mut();
        if queue.is_empty() {
            in_background(worker().db.flush());
        }
        queue.push(write);
    }

    /// Sends what is queued, and resolves once that is stored.
    pub async fn flush(&self) -> Result<()> {
        let database = self.database.clone().await;
        let writes = self.queue.take();
        if writes.is_empty() {
            return Ok(());
        }
        let transaction = database?.transaction(&[STORE], TransactionMode::ReadWrite)?;
        let store = transaction.object_store(STORE)?;
        for write in writes {
            match write {
                Write::Put { key, json } => drop(store.put(&json.into(), Some(&key.into()))?),
                Write::Delete { first, last } => drop(store.delete(range(&first, &last)?)?),
            }
        }
        match transaction.commit()?.await?.is_committed() {
            true => Ok(()),
            false => Err(Error::Storage("a write was rejected".into())),
        }
    }

    /// The store, as it is after every write so far.
    async fn reader(&self) -> Result<ObjectStore> {
        self.flush().await?;
        Ok(self
            .database
            .clone()
            .await?
            .transaction(&[STORE], TransactionMode::ReadOnly)?
            .object_store(STORE)?)
    }

    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.reader()
            .await?
            .get(JsValue::from(key))?
            .await?
            .map(|json| parse(key, &json))
            .transpose()
    }

    /// The values under `prefix`, in key order, up to `limit`.
    pub async fn list<T: DeserializeOwned>(
        &self,
        prefix: &str,
        limit: Option<u32>,
    ) -> Result<Vec<T>> {
        let values =
            self.reader().await?.get_all(Some(range(prefix, &end_of(prefix))?), limit)?.await?;
        values.iter().map(|json| parse(prefix, json)).collect()
    }

    pub async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let keys =
            self.reader().await?.get_all_keys(Some(range(prefix, &end_of(prefix))?), None)?.await?;
        Ok(keys.iter().filter_map(JsValue::as_string).collect())
    }
}
