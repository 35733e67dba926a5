//! What the executor needs from whoever it works for.

use async_trait::async_trait;
use protocol::{
    file::File,
    intent::{Clearance, Intent, Refusal},
    output::Status,
    procedure::Report,
};

/// The gate, the journal and the caller's files, as one call sees them.
#[async_trait(?Send)]
pub trait Supervisor {
    /// Refuses a sensitive site or a page that is not on the web. It never asks, so it suits
    /// each frame of a snapshot, each title in a list of tabs and each logged request.
    fn admit(&self, url: &str) -> Result<(), Refusal>;

    /// Judges and journals a deed, just before it is done. It may wait for a person.
    async fn clear(&self, intent: &Intent) -> Result<Clearance, Refusal>;

    /// Records how the deed that was last cleared went. Reads need no report.
    fn report(&self, status: Status);

    /// Tells whoever is watching which step has begun.
    fn progress(&self, text: &str);

    /// Tells a recorder how each step of `act` ended, with a target that finds its control again.
    fn stepped(&self, _report: Report) {}

    /// A file that the user attached or the client sent.
    async fn file(&self, name: &str) -> Result<File, Refusal>;

    /// The user name and password of a saved login for exactly `origin`.
    async fn login(&self, origin: &str, name: Option<&str>) -> Result<(String, String), Refusal>;
}
