//! The journal of steps, which is also the user's audit log.

use std::cell::Cell;

use protocol::{
    audit::{MAX_RECORDS, Record},
    output::Status,
};

use crate::{
    Result,
    worker::{in_background, worker},
};

const PREFIX: &str = "log/";
/// How many records are written between two prunings.
const PRUNE_EVERY: u32 = 1_000;

thread_local! {
    static WRITTEN: Cell<u32> = const { Cell::new(0) };
}

/// A record whose outcome is still to come.
pub struct Open {
    key: String,
    record: Record,
}

impl Open {
    pub fn close(mut self, outcome: Status) {
        self.record.outcome = outcome;
        worker().db.put_soon(self.key, &self.record);
    }
}

pub fn write(record: Record) -> Open {
    let count = WRITTEN.get() + 1;
    WRITTEN.set(count);
    if count.is_multiple_of(PRUNE_EVERY) {
        in_background(prune());
    }
    // Counting down puts the newest first, so that the latest can be read without the rest.
    let key = format!("{PREFIX}{:016x}{:08x}", u64::MAX - record.at, u32::MAX - count);
    match record.outcome {
        // The step is about to run.
        Status::Unknown => worker().db.put(key.clone(), &record),
        _ => worker().db.put_soon(key.clone(), &record),
    }
    Open { key, record }
}

/// Newest first.
pub async fn latest(limit: u32) -> Result<Vec<Record>> {
    worker().db.sound(PREFIX, Some(limit)).await
}

pub async fn clear() -> Result<()> {
    worker().db.delete_under(PREFIX, "");
    worker().db.flush().await
}

pub async fn prune() -> Result<()> {
    let db = &worker().db;
    if let Some(first_too_old) = db.keys(PREFIX).await?.get(MAX_RECORDS as usize) {
        db.delete_under(PREFIX, &first_too_old[PREFIX.len()..]);
    }
    Ok(())
}
