//! Every limit of size, count, rate and time, with its reason.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{Error, Result, lock};

const MINUTE: Duration = Duration::from_secs(60);

/// A remote call carries no files, so this is many times the longest script or text.
pub const MCP_BODY_BYTES: usize = 4 << 20;
/// The most that any provider takes.
pub const MODEL_BODY_BYTES: usize = 32 << 20;
pub const FORM_BYTES: usize = 16 << 10;
pub const PROCEDURE_BYTES: usize = 1 << 20;
/// Each sync reads all of an account's procedures.
pub const ACCOUNT_PROCEDURE_BYTES: usize = 16 << 20;
pub const NAME_CHARS: usize = 60;
pub const SHORTEST_PASSWORD: usize = 10;

/// Of each kind, for one account.
pub const TOKENS: usize = 200;
/// Combinations of browser, session and tool set, for one client token.
pub const ENDPOINTS: usize = 32;
/// A browser that leaves this many messages unread has stopped reading.
pub const UNREAD_MESSAGES: usize = 256;

/// Three missed heartbeats.
pub const SILENCE: Duration = Duration::from_millis(3 * protocol::relay::HEARTBEAT_MS);
/// A dead worker is woken by an alarm, which Chrome may hold back for 30 s.
pub const RECONNECT: Duration = Duration::from_secs(35);
/// After this a client's tabs and refs are let go.
pub const IDLE_CLIENT: Duration = Duration::from_secs(60 * 60);
/// The extension claims a sign-in's code at once.
pub const CODE_LIFE: Duration = MINUTE;
pub const DASHBOARD_LIFE: Duration = Duration::from_secs(8 * 60 * 60);
pub const SWEEP: Duration = Duration::from_secs(5);
/// Lets the last replies leave before the process ends.
pub const FAREWELL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Rate {
    pub what: &'static str,
    pub most: u32,
    pub window: Duration,
}

const fn sign_ins(most: u32) -> Rate {
    Rate { what: "attempts to sign in", most, window: Duration::from_secs(15 * 60) }
}

pub const SIGN_INS_BY_ADDRESS: Rate = sign_ins(30);
pub const SIGN_INS_BY_NAME_AND_ADDRESS: Rate = sign_ins(5);
/// It is higher, so that one stranger cannot lock a user out.
pub const SIGN_INS_BY_NAME: Rate = sign_ins(50);
/// Far more than a browser can carry out.
pub const MCP_REQUESTS: Rate = Rate { what: "requests", most: 3_000, window: MINUTE };

/// Counts events by key, in windows that start with a key's first event.
#[derive(Default)]
pub struct Counter(Mutex<HashMap<String, (Instant, u32)>>);

impl Counter {
    pub fn count(&self, key: &str, rate: Rate) -> Result<()> {
        self.count_at(Instant::now(), key, rate)
    }

    fn count_at(&self, now: Instant, key: &str, rate: Rate) -> Result<()> {
        let mut windows = lock(&self.0);
        if windows.len() == windows.capacity() {
            windows.retain(|_, (end, _)| *end > now);
        }
        let (end, count) = windows.entry(key.to_owned()).or_insert((now, 0));
        if *end <= now {
            (*end, *count) = (now + rate.window, 0);
        }
        if *count >= rate.most {
            return Err(Error::TooMany { what: rate.what, seconds: (*end - now).as_secs() + 1 });
        }
        *count += 1;
        Ok(())
    }

    /// Takes back one event that turned out to be harmless.
    pub fn refund(&self, key: &str) {
        if let Some((_, count)) = lock(&self.0).get_mut(key) {
            *count = count.saturating_sub(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_window_refuses_only_its_own_key_and_only_until_it_ends() {
        let (counter, rate, start) = (Counter::default(), sign_ins(2), Instant::now());
        let allowed = |at, key| counter.count_at(at, key, rate).is_ok();
        assert_eq!(["a", "a", "a", "b"].map(|key| allowed(start, key)), [true, true, false, true]);
        assert!(!allowed(start + rate.window / 2, "a"));
        assert!(allowed(start + rate.window, "a"));
    }
}
