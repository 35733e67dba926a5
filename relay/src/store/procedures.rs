//! Synced procedures.

use protocol::relay::sync::Record;
use rusqlite::{OptionalExtension, Row, types::Type};

use super::{Account, Store, checked_name};
use crate::{Error, Result, limits::ACCOUNT_PROCEDURE_BYTES, now};

/// What a record costs beside its text, so that empty ones are limited too.
const RECORD_BYTES: i64 = 256;

fn read(row: &Row) -> rusqlite::Result<Record> {
    let (id, revision, draft): (_, i64, String) = row.try_into()?;
    let draft = serde_json::from_str(&draft)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(2, Type::Text, error.into()))?;
    Ok(Record { id, revision: revision as u64, draft })
}

impl Store {
    pub(crate) fn procedures(&self, account: &Account) -> Result<Vec<Record>> {
        let db = self.db();
        let mut select =
            db.prepare_cached("SELECT id, revision, draft FROM procedures WHERE account = ?")?;
        Ok(select.query_map([account.id], read)?.collect::<Result<_, _>>()?)
    }

    /// Stores `record` if the revision that it replaces is the latest, and returns the new one.
    pub(crate) fn put_procedure(&self, account: &Account, record: &Record) -> Result<u64> {
        let db = self.db();
        let key = (account.id, checked_name(&record.id)?);
        let select = "SELECT revision FROM procedures WHERE account = ? AND id = ?";
        let latest: i64 = db.query_row(select, key, |row| row.get(0)).optional()?.unwrap_or(0);
        if latest as u64 != record.revision {
            return Err(Error::Conflict);
        }
        let draft = serde_json::to_string(&record.draft).expect("a draft is plain data");
        let others: f64 = db.query_row(
            "SELECT total(octet_length(draft) + ?) FROM procedures WHERE account = ? AND id != ?",
            (RECORD_BYTES, key.0, key.1),
            |row| row.get(0),
        )?;
        if others as usize + draft.len() > ACCOUNT_PROCEDURE_BYTES {
            let most = ACCOUNT_PROCEDURE_BYTES >> 20;
            return Err(Error::Invalid(format!("An account syncs at most {most} MB.")));
        }
        let revision = (now() as i64).max(latest + 1);
        db.execute("REPLACE INTO procedures VALUES (?, ?, ?, ?)", (key.0, key.1, revision, draft))?;
        Ok(revision as u64)
    }
}
