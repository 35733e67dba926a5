//! Messages between the worker and our own pages, as JSON text over a runtime port.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    TabId,
    approval::{Approval, Decision, Grant},
    chat::{ChatId, ChatState, Entry, Mention, Quote},
    file::File,
    provider::{Account, ModelName, Provider},
    settings::Settings,
};

/// The name of the port.
pub const PORT: &str = "panel";
/// The port that the panel's loader opens first. It carries nothing.
pub const OPENING_PORT: &str = "opening";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Envelope {
    pub id: u32,
    pub request: Request,
}

/// Each variant names the type of its reply; the others reply with null.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Shows a chat, or with `None` the one last shown, and subscribes to it. Replies [`Opened`].
    Open {
        chat: Option<ChatId>,
    },
    /// Starts a chat and subscribes to it. Replies [`Opened`].
    NewChat,
    /// Replies `Vec<Chat>`, newest first. `query` is looked for in titles and messages.
    ListChats {
        query: String,
    },
    RenameChat {
        chat: ChatId,
        title: String,
    },
    DeleteChat {
        chat: ChatId,
    },
    SaveDraft {
        chat: ChatId,
        draft: String,
    },
    SaveEnclosures {
        chat: ChatId,
        enclosures: Enclosures,
    },
    /// Replies [`Enclosures`].
    Enclosures {
        chat: ChatId,
    },
    SetModel {
        chat: ChatId,
        model: Option<ModelName>,
    },
    SetReadOnly {
        chat: ChatId,
        read_only: bool,
    },
    /// Starts a run or, during one, adds a correction.
    Send {
        chat: ChatId,
        message: UserMessage,
    },
    /// Replaces the timeline from the user's message at `entry` on with that message, reworded.
    Resend {
        chat: ChatId,
        entry: u32,
        text: String,
        shown: Option<TabId>,
    },
    /// Replies `Option<Quote>`: the selection that waits for the panel of a window.
    TakeQuote {
        window: i32,
    },
    /// Makes sure that the chat is seen, after a page has tried to open the side panel.
    Reveal {
        refused: bool,
    },
    Stop {
        chat: ChatId,
    },
    Pause {
        chat: ChatId,
    },
    /// Continues a paused, stopped or interrupted run.
    Resume {
        chat: ChatId,
        shown: Option<TabId>,
    },
    /// Pins the chat to a tab: later messages go there, whichever tab is shown.
    Adopt {
        chat: ChatId,
        tab: TabId,
    },
    Release {
        chat: ChatId,
    },
    Answer {
        approval: String,
        decision: Decision,
    },
    /// Replies [`Access`].
    CheckAccess {
        url: String,
    },
    /// Replies `Image`.
    Image {
        key: String,
    },
    /// Replies `Dataset`.
    Dataset {
        key: String,
    },

    /// Replies `Settings`. On a first run it looks for a running Ollama.
    Settings,
    SaveSettings {
        settings: Settings,
    },
    /// Replies `Result<Vec<ModelInfo>, ModelError>`.
    ListModels {
        provider: Provider,
        account: Account,
    },
    /// Replies `Result<(ModelInfo, Tier), ModelError>`.
    TestModel {
        model: ModelName,
        account: Account,
    },
    Library {
        request: crate::library::Request,
    },
    /// Fails unless Langfuse accepts the keys.
    TestTracing {
        langfuse: crate::routing::Langfuse,
    },
    /// Replies `Vec<Grant>`.
    ListGrants,
    RevokeGrant {
        grant: Grant,
    },
    /// Replies `Vec<audit::Record>`, newest first.
    AuditLog,
    ClearAuditLog,
    Logins {
        request: crate::login::Request,
    },
    #[cfg(feature = "tools")]
    Backup {
        request: crate::backup::Request,
    },

    Procedures {
        request: crate::procedure::Request,
    },
    Memory {
        request: crate::memory::Request,
    },

    Relay {
        request: crate::relay::Request,
    },
    Outside {
        request: crate::outside::Request,
    },

    /// Replies [`Clients`].
    Clients,
    /// Answers a client that asks to be paired.
    Pair {
        client: String,
        allow: bool,
    },
    /// Lets a client answer its own approvals, or stops that.
    TrustClient {
        client: String,
        answers_approvals: bool,
    },
    RevokeClient {
        client: String,
    },
    /// Takes a tab away from a client.
    RevokeTab {
        client: String,
        tab: TabId,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UserMessage {
    pub text: String,
    /// The tab shown beside the panel when it was sent.
    pub shown: Option<TabId>,
    /// Tabs mentioned with @.
    pub mentions: Vec<Mention>,
    pub quote: Option<Quote>,
    pub attachments: Vec<File>,
}

/// What a draft holds beside its text. It is bulky, so it is no part of the chat's state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Enclosures {
    pub files: Vec<File>,
    pub mentions: Vec<Mention>,
    pub quote: Option<Quote>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub state: ChatState,
    pub entries: Vec<Entry>,
}

/// Whether the agent may work on a page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "access", rename_all = "snake_case")]
pub enum Access {
    Open,
    /// A new tab: it has nothing to read, but a task can navigate it.
    Blank,
    /// A page of the browser or of an extension.
    Internal {
        reason: String,
    },
    Sensitive {
        reason: String,
    },
}

/// The state of the local bridge and its clients.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clients {
    /// The name that clients know this profile by.
    pub profile: String,
    /// Why the native host cannot be reached; `None` once a round trip has worked.
    pub host_error: Option<String>,
    pub clients: Vec<Client>,
    pub relay: crate::relay::State,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    /// The name that it claims.
    pub name: String,
    /// While it waits to be paired, the code that it also shows to its user.
    pub pairing_code: Option<String>,
    pub connected: bool,
    pub answers_approvals: bool,
    /// The tool that it is running.
    pub doing: Option<String>,
    pub tabs: Vec<TabId>,
    pub approvals: Vec<Approval>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// An error is worded for the user.
    Reply {
        id: u32,
        result: Result<Value, String>,
    },
    State {
        state: ChatState,
    },
    /// A new entry, or a new version of one.
    Entry {
        chat: ChatId,
        entry: Entry,
    },
    /// More text for an assistant entry.
    Append {
        chat: ChatId,
        entry: u32,
        text: String,
    },
    /// The timeline now has only its first `length` entries.
    Truncated {
        chat: ChatId,
        length: u32,
    },
    Settings {
        settings: Settings,
    },
    Clients {
        clients: Clients,
    },
    Installs {
        installs: Vec<crate::library::Install>,
    },
    /// A procedure, a schedule or the recording has changed.
    Procedures {
        desk: crate::procedure::Desk,
    },
    /// The user asked elsewhere to see this chat.
    Show {
        chat: ChatId,
    },
    /// A selection waits for [`Request::TakeQuote`].
    Quoted,
    /// Something went wrong outside any request, such as a failed write.
    Problem {
        text: String,
    },
}
