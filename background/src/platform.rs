//! The worker's clock, randomness and lifetime.

use async_trait::async_trait;
use gloo_timers::{callback::Interval, future::TimeoutFuture};
use protocol::Timestamp;
use serde::{Serialize, de::IgnoredAny};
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
    drop(chrome::call::<IgnoredAny, _>(path, arguments));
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
