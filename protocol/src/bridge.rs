//! Messages between client processes, the native host and the extension.
//!
//! The host only relays: a client's [`FromClient`] reaches the extension inside
//! [`FromHost::Client`], and [`ToClient`] comes back inside [`ToHost::Client`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    approval::{Approval, Decision},
    file::File,
    mode::Tier,
    output::Output,
    provider::ModelName,
};

/// The name of the native-messaging host.
pub const HOST_NAME: &str = "dev.outrigger.bridge";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromHost {
    /// The answer to [`ToHost::Hello`]. In a `throwaway` profile nobody needs pairing.
    Ready {
        throwaway: bool,
        /// The secret of the process that launched this browser, which needs no pairing either.
        launcher: Option<String>,
    },
    Client {
        connection: u32,
        message: FromClient,
    },
    Gone {
        connection: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHost {
    /// Sent first, and again when the profile is renamed. `id` never changes.
    Hello {
        id: String,
        name: String,
    },
    Client {
        connection: u32,
        message: ToClient,
    },
    Close {
        connection: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromClient {
    /// Answered with [`ToClient::Pong`], also before pairing.
    Ping,
    Hello(Hello),
    Request {
        id: u32,
        request: Request,
    },
    /// The request gets no reply.
    Cancel {
        id: u32,
    },
    Answer {
        approval: String,
        decision: Decision,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    /// For display only.
    pub name: String,
    /// What the client is known by.
    pub secret: String,
    /// Connections with one secret and one session name share their tabs and refs.
    pub session: String,
    /// The lease outlives the connection, until it has been idle for its usual time.
    pub lingers: bool,
    /// The client has a person to ask, or was told to allow everything.
    pub can_answer: bool,
    /// Nobody can see the browser, so an approval that the client cannot answer is denied.
    pub headless: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// A browser or client tool. `upload` steps may name the `files`.
    Call {
        tool: String,
        arguments: Value,
        files: Vec<File>,
    },
    Run(Task),
    Replay(Replay),
}

/// A job for the panel's agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub text: String,
    pub url: Option<String>,
    pub model: Option<ModelName>,
    pub base_url: Option<String>,
    pub key: Option<String>,
    pub tier: Option<Tier>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Replay {
    /// The procedure's YAML.
    pub source: String,
    pub url: Option<String>,
    pub values: BTreeMap<String, String>,
    /// A CSV or XLSX file: the procedure runs once for each row.
    pub rows: Option<File>,
    pub files: Vec<File>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToClient {
    Pong {
        version: String,
    },
    /// The user is being asked. `Welcome` or `Rejected` follows.
    Pairing {
        code: String,
    },
    Welcome {
        profile: String,
    },
    /// Pairing was declined or revoked. The connection is closed next.
    Rejected {
        reason: String,
    },
    Progress {
        id: u32,
        text: String,
    },
    /// The client is to put this to its user, and send [`FromClient::Answer`].
    Approval {
        id: u32,
        approval: Approval,
    },
    /// For `Run` and `Replay`, the status is `Done` only if the job is.
    Reply {
        id: u32,
        output: Output,
    },
}

/// Chrome accepts at most 1 MB in one native message from the host. Escaping can make a
/// piece's JSON six times longer than its text.
const PIECE_BYTES: usize = 160 * 1024;

/// The largest message that [`Assembler`] accepts.
pub const MAX_MESSAGE_BYTES: usize = 96 * 1024 * 1024;

/// One native message: a part of the JSON text of a [`FromHost`] or [`ToHost`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub text: String,
    pub last: bool,
}

pub fn pieces(mut json: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    loop {
        let (text, rest) = json.split_at(json.floor_char_boundary(PIECE_BYTES));
        pieces.push(Piece { text: text.to_owned(), last: rest.is_empty() });
        if rest.is_empty() {
            return pieces;
        }
        json = rest;
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the message is larger than {} MB", MAX_MESSAGE_BYTES >> 20)]
pub struct TooLarge;

/// Joins pieces back into messages.
#[derive(Debug, Default)]
pub struct Assembler {
    text: String,
    received: usize,
}

impl Assembler {
    /// Returns the message that `piece` completes, if it does.
    pub fn push(&mut self, piece: Piece) -> Option<Result<String, TooLarge>> {
        self.received += piece.text.len();
        if self.received <= MAX_MESSAGE_BYTES {
            self.text.push_str(&piece.text);
        }
        piece.last.then(|| {
            let Self { text, received } = std::mem::take(self);
            if received <= MAX_MESSAGE_BYTES { Ok(text) } else { Err(TooLarge) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_being_sent_in_pieces_that_chrome_accepts() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut assembler = Assembler::default();
        for alphabet in [&['\u{1}'][..], &['a', '"', 'é', '語', '🙂']] {
            for length in [0, 1, PIECE_BYTES, 2 * PIECE_BYTES + 1] {
                let text: String =
                    (0..length).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
                let mut whole = Vec::new();
                for piece in pieces(&text) {
                    assert!(serde_json::to_string(&piece).unwrap().len() < 1024 * 1024);
                    whole.extend(assembler.push(piece).map(Result::unwrap));
                }
                assert_eq!(whole, [text]);
            }
        }
    }
}
