//! Every wait that can run out, with its reason. A call itself has no deadline here: the
//! extension sets those, and a broken link ends the call.

use std::time::Duration;

/// Long enough for a closed browser to start.
pub const CONNECT: Duration = Duration::from_secs(10);

/// In a running browser a dead worker is woken by an alarm, which Chrome may hold back for 30 s.
pub const RECONNECT: Duration = Duration::from_secs(35);

/// The pause between two attempts to connect. A failed one costs next to nothing.
pub const RETRY: Duration = Duration::from_millis(15);

/// A new profile on a busy machine starts far more slowly than a used one.
pub const LAUNCH: Duration = Duration::from_secs(45);

/// The MCP SDKs give up on a request after 60 s, and the code must reach the user before that.
pub const PAIRING: Duration = Duration::from_secs(45);

/// A round trip takes a millisecond, so after this the extension is stuck.
pub const PING: Duration = Duration::from_secs(5);

/// How long a call that is paused for an approval waits for its MCP client to come back.
pub const ELICITATION: Duration = Duration::from_secs(15 * 60);

/// Lets a last message, such as a cancellation, leave before the process ends.
pub const FAREWELL: Duration = Duration::from_millis(100);

/// How often a host looks whether it has been uninstalled or forgotten. No client could find it
/// then, so it leaves, and the extension starts another if it can.
pub const RECORD_CHECK: Duration = Duration::from_secs(2);

/// How long a relay keeps the session of a silent client of the older revision. People leave an
/// agent alone for far longer than rmcp's own five minutes.
pub const IDLE_SESSION: Duration = Duration::from_secs(60 * 60);
