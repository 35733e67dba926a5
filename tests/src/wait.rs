//! Waiting for a condition.

use std::time::{Duration, Instant};

/// How long anything may take before a test fails. It allows for a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(45);

/// Asks `check` until it has a value, and panics naming `what` if it never does.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let mut patience = Patience::new();
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(patience.pause().await, "gave up waiting for {what}");
    }
}

/// Paces a polling loop that words its own failure.
pub(crate) struct Patience(Instant);

impl Patience {
    pub fn new() -> Self {
        Patience(Instant::now())
    }

    /// Returns whether another try is due.
    pub async fn pause(&mut self) -> bool {
        tokio::time::sleep(Duration::from_millis(15)).await;
        self.0.elapsed() < PATIENCE
    }
}
