//! The worker's clock, randomness and lifetime, and shorthands for browser calls.

use std::pin::pin;

use async_trait::async_trait;
use futures::future::{self, Either};
use gloo_timers::{callback::Interval, future::TimeoutFuture};
use protocol::{TabId, Timestamp};
use serde::Serialize;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Crypto, WorkerGlobalScope};

/// Chrome ends a worker that has called no extension API for 30 s.
const KEEP_AWAKE_MS: u32 = 20_000;

pub fn now() -> Timestamp {
    js_sys::Date::now() as Timestamp
}

pub async fn sleep(ms: u64) {
    TimeoutFuture::new(ms.min(i32::MAX as u64) as u32).await;
}

/// Runs `work` for up to `ms`.
pub async fn within<T>(ms: u64, work: impl Future<Output = T>) -> Option<T> {
    match future::select(pin!(work), pin!(sleep(ms))).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}

/// The local date, such as `Sat Jan 02 2027`.
pub fn today() -> String {
    js_sys::Date::new_0().to_date_string().into()
}

pub fn crypto() -> Crypto {
    js_sys::global().unchecked_into::<WorkerGlobalScope>().crypto().unwrap_throw()
}

/// An id that nobody can guess.
pub fn new_id() -> String {
    crypto().random_uuid()
}

/// Keeps the worker alive until the result is dropped.
pub fn keep_awake() -> Interval {
    Interval::new(KEEP_AWAKE_MS, || tell("runtime.getPlatformInfo", [(); 0]))
}

/// Calls an extension API whose result does not matter.
pub fn tell(path: &str, arguments: impl Serialize) {
    drop(chrome::run(path, arguments));
}

/// A tab's address, which is empty if there is no such tab.
pub async fn address_of(tab: Option<TabId>) -> String {
    let Some(tab) = tab else { return String::new() };
    chrome::tabs::get(tab).await.map(|tab| tab.url).unwrap_or_default()
}

pub struct Clock;

#[async_trait(?Send)]
impl agent::Clock for Clock {
    fn now(&self) -> Timestamp {
        now()
    }

    async fn sleep(&self, ms: u64) {
        sleep(ms).await;
    }
}
