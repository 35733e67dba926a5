//! An ordered map from text keys to JSON in IndexedDB.
//!
//! Writes are queued and go out together, in order, as one transaction, so a crash loses the
//! latest changes whole and damages no earlier ones. Writes that fail go out again with the next.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    future::{FutureExt, LocalBoxFuture, Shared},
    lock::Mutex,
};
use idb::{
    Database, KeyRange, ObjectStore, Query, TransactionMode,
    builder::{DatabaseBuilder, ObjectStoreBuilder},
};
use protocol::backup::{BATCH_BYTES, Rows};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use crate::{
    Error, Result, platform,
    worker::{in_background, worker},
};

const NAME: &str = "outrigger";
/// The format version of everything in the database.
const VERSION: u32 = 1;
const STORE: &str = "records";
const LINGER_MS: u64 = 100;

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

impl Write {
    fn put(key: String, value: &impl Serialize) -> Self {
        Write::Put { key, json: serde_json::to_string(value).expect("records are plain data") }
    }
}

pub struct Db {
    database: Shared<LocalBoxFuture<'static, Result<Rc<Database>>>>,
    queue: RefCell<Vec<Write>>,
    /// A flush is on its way that will take what is queued.
    due: Cell<bool>,
    /// The same, after [`LINGER_MS`].
    lingering: Cell<bool>,
    /// One transaction writes at a time, so that a retry never overwrites something newer.
    writing: Mutex<()>,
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
        Self {
            database: database.boxed_local().shared(),
            queue: RefCell::default(),
            due: Cell::new(false),
            lingering: Cell::new(false),
            writing: Mutex::new(()),
        }
    }

    pub fn put(&self, key: String, value: &impl Serialize) {
        self.enqueue(Write::put(key, value));
    }

    /// Writes with the next transaction, or after a moment, what a crash can afford to lose.
    pub fn put_soon(&self, key: String, value: &impl Serialize) {
        self.queue.borrow_mut().push(Write::put(key, value));
        if !self.lingering.replace(true) {
            in_background(async {
                platform::sleep(LINGER_MS).await;
                worker().db.lingering.set(false);
                worker().db.flush().await
            });
        }
    }

    pub fn delete(&self, key: &str) {
        self.delete_range(key, key);
    }

    /// Deletes the keys under `prefix` whose remainder is `from` or later.
    pub fn delete_under(&self, prefix: &str, from: &str) {
        self.delete_range(&format!("{prefix}{from}"), &end_of(prefix));
    }

    fn delete_range(&self, first: &str, last: &str) {
        self.enqueue(Write::Delete { first: first.into(), last: last.into() });
    }

    fn enqueue(&self, write: Write) {
        if !self.due.replace(true) {
            in_background(worker().db.flush());
        }
        self.queue.borrow_mut().push(write);
    }

    /// Resolves once everything written so far is stored.
    pub async fn flush(&self) -> Result<()> {
        let _turn = self.writing.lock().await;
        self.due.set(false);
        let count = self.queue.borrow().len();
        if count > 0 {
            self.store(count).await?;
            self.queue.borrow_mut().drain(..count);
        }
        Ok(())
    }

    /// Sends the first `count` writes of the queue.
    async fn store(&self, count: usize) -> Result<()> {
        let transaction =
            self.database.clone().await?.transaction(&[STORE], TransactionMode::ReadWrite)?;
        let store = transaction.object_store(STORE)?;
        for write in &self.queue.borrow()[..count] {
            match write {
                Write::Put { key, json } => drop(store.put(&json.into(), Some(&key.into()))?),
                Write::Delete { first, last } => drop(store.delete(range(first, last)?)?),
            }
        }
        match transaction.commit()?.await?.is_committed() {
            true => Ok(()),
            false => Err(Error::Storage("a write was rejected".into())),
        }
    }

    /// The store, as it is after every write so far.
    async fn reader(&self) -> Result<ObjectStore> {
        // A failed write is reported by itself, and must not shut the user out of what is stored.
        self.flush().await.ok();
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
        self.values(prefix, limit).await?.iter().map(|json| parse(prefix, json)).collect()
    }

    /// Like [`Db::list`], for values that stand alone: a damaged one is reported and left out.
    pub async fn sound<T: DeserializeOwned>(
        &self,
        prefix: &str,
        limit: Option<u32>,
    ) -> Result<Vec<T>> {
        let values = self.values(prefix, limit).await?;
        Ok(values.iter().map(|json| parse(prefix, json)).filter_map(super::or_report).collect())
    }

    async fn values(&self, prefix: &str, limit: Option<u32>) -> Result<Vec<JsValue>> {
        Ok(self.reader().await?.get_all(Some(range(prefix, &end_of(prefix))?), limit)?.await?)
    }

    /// As many of the rows after `key` as suit one message. A damaged value comes as its text.
    pub async fn batch_after(&self, key: &str) -> Result<Rows> {
        const MOST_ROWS: Option<u32> = Some(200);
        let after = || Ok::<_, Error>(Some(KeyRange::lower_bound(&key.into(), Some(true))?.into()));
        let store = self.reader().await?;
        let (keys, values) = futures::try_join!(
            store.get_all_keys(after()?, MOST_ROWS)?.into_future(),
            store.get_all(after()?, MOST_ROWS)?.into_future()
        )?;
        let (mut rows, mut bytes) = (Rows::new(), 0);
        for (key, json) in keys.iter().zip(&values) {
            let json = json.as_string().unwrap_or_default();
            bytes += json.len();
            if bytes > BATCH_BYTES && !rows.is_empty() {
                break;
            }
            let value = serde_json::from_str(&json).unwrap_or_else(|_| json.into());
            rows.push((key.as_string().unwrap_or_default(), value));
        }
        Ok(rows)
    }

    pub async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let keys =
            self.reader().await?.get_all_keys(Some(range(prefix, &end_of(prefix))?), None)?.await?;
        Ok(keys.iter().filter_map(JsValue::as_string).collect())
    }
}
