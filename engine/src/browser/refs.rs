//! Hands out the numbers of refs, so that none is used twice in any tab, by any worker.

use std::cell::Cell;

use chrome::storage::LOCAL;

use crate::failure::Result;

/// Chats outlive the browser, and their old refs must not come to mean something new.
const KEY: &str = "engine:refs";
/// How far the stored mark runs ahead, so that it is seldom written.
const HEADROOM: u32 = 400;

#[derive(Default)]
pub struct RefNumbers {
    /// Zero until it has been loaded.
    next: Cell<u32>,
    /// No number at or past this has been handed out.
    mark: Cell<u32>,
}

impl RefNumbers {
    pub async fn grant(&self, count: u32) -> Result<(u32, u32)> {
        if count == 0 {
            return Ok((0, 0));
        }
        if self.next.get() == 0 {
            let stored = LOCAL.get(&[KEY.into()]).await?.get(KEY).and_then(|mark| mark.as_u64());
            self.next.update(|next| next.max(stored.unwrap_or(1) as u32));
        }
        let first = self.next.get();
        let end = first + count;
        self.next.set(end);
        // The mark also comes down after a large grant, or a restart would skip all of it.
        if end > self.mark.get() || self.mark.get() > end + 100_000 {
            self.mark.set(end + HEADROOM);
            LOCAL.set(KEY, &self.mark.get().into()).await?;
        }
        Ok((first, end))
    }

    /// Takes back what a grant did not use, which keeps refs short.
    pub fn settle(&self, (first, end): (u32, u32), used: u32) {
        if first < end && self.next.get() == end {
            self.next.set(end.min(first.saturating_add(used)));
        }
    }
}
