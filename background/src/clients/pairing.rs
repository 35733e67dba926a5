//! Which clients the user has let in. A client is known by its secret, never by its name.

use std::rc::Rc;

use protocol::{
    bridge::{Hello, ToClient, ToHost},
    text::clip,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Clients, Connection, host, remote, send};
use crate::{Error, Result, attention::Summons, platform, store::records::KEPT};

const PREFIX: &str = "client/";
/// Shorter than this, a secret could be guessed.
const SHORTEST_SECRET: usize = 16;
/// More requests than this at once are not from programs that the user has just started.
const MAX_WAITING: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The hash of its secret.
    id: String,
    pub name: String,
    pub answers_approvals: bool,
}

pub struct Known {
    pub record: Record,
    pub pairing: Option<Pairing>,
    /// The user paired it, rather than its having launched this browser.
    stored: bool,
}

pub struct Pairing {
    pub code: String,
    _summons: Summons,
}

impl Clients {
    pub(super) async fn load_paired(&self) -> Result<()> {
        let records: Vec<Record> = KEPT.list(PREFIX).await?;
        let known = records
            .into_iter()
            .map(|record| (record.id.clone(), Known { record, pairing: None, stored: true }));
        self.known.borrow_mut().extend(known);
        Ok(())
    }

    pub(super) fn is_paired(&self, client: &str) -> bool {
        self.known.borrow().get(client).is_some_and(|known| known.pairing.is_none())
    }

    pub(super) fn record(&self, client: &str) -> Option<Record> {
        self.known.borrow().get(client).map(|known| known.record.clone())
    }

    pub(super) fn greet(&self, number: u32, hello: Hello) {
        let id = format!("{:x}", Sha256::digest(&hello.secret));
        let owns_browser = !remote::is_remote(number)
            && self.host.ready.borrow().as_ref().is_some_and(|ready| {
                ready.throwaway || ready.launcher.as_ref() == Some(&hello.secret)
            });
        if !self.known.borrow().contains_key(&id) {
            let waiting =
                self.known.borrow().values().filter(|known| known.pairing.is_some()).count();
            let refusal = match () {
                _ if owns_browser => None,
                _ if hello.secret.len() < SHORTEST_SECRET => {
                    Some("The client's secret is too short.")
                }
                _ if waiting >= MAX_WAITING => {
                    Some("Too many clients wait to be paired. Answer them in Outrigger's panel.")
                }
                _ => None,
            };
            if let Some(reason) = refusal {
                return reject(number, reason);
            }
            let record = Record {
                id: id.clone(),
                name: clip(hello.name.trim(), 40),
                answers_approvals: owns_browser,
            };
            let pairing = (!owns_browser).then(|| Pairing {
                code: platform::new_id()[..6].to_uppercase(),
                _summons: Summons::new("A program wants to use this browser", &record.name, None),
            });
            self.known.borrow_mut().insert(id.clone(), Known { record, pairing, stored: false });
        }
        let code = self.known.borrow()[&id].pairing.as_ref().map(|pairing| pairing.code.clone());
        self.connections.borrow_mut().insert(
            number,
            Rc::new(Connection { number, client: id, hello, calls: Default::default() }),
        );
        send(
            number,
            code.map_or_else(
                || ToClient::Welcome { profile: self.profile_name() },
                |code| ToClient::Pairing { code },
            ),
        );
        self.announce();
    }

    pub(super) fn forget_if_unpaired(&self, client: &str) {
        if self.connections_of(client).is_empty() && self.sessions_of(client).is_empty() {
            self.known.borrow_mut().retain(|id, known| id != client || known.stored);
        }
    }

    async fn store(&self, client: &str, change: impl FnOnce(&mut Record)) -> Result<()> {
        let mut record =
            self.record(client).ok_or_else(|| Error::Invalid("That client has gone.".into()))?;
        change(&mut record);
        KEPT.set(&format!("{PREFIX}{client}"), &record).await?;
        self.known
            .borrow_mut()
            .insert(client.into(), Known { record, pairing: None, stored: true });
        self.announce();
        Ok(())
    }

    pub async fn pair(&self, client: &str, allow: bool) -> Result<()> {
        if !allow {
            return self.expel(client, "The user declined to pair this client.").await;
        }
        self.store(client, |_| {}).await?;
        for connection in self.connections_of(client) {
            send(connection.number, ToClient::Welcome { profile: self.profile_name() });
        }
        Ok(())
    }

    pub async fn trust(&self, client: &str, answers_approvals: bool) -> Result<()> {
        match self.is_paired(client) {
            true => self.store(client, |record| record.answers_approvals = answers_approvals).await,
            false => Err(Error::Invalid("Pair that client first.".into())),
        }
    }

    pub async fn revoke(&self, client: &str) -> Result<()> {
        self.expel(client, "The user revoked this client.").await
    }

    async fn expel(&self, client: &str, reason: &str) -> Result<()> {
        self.known.borrow_mut().remove(client);
        for connection in self.connections_of(client) {
            self.disconnect(connection.number, true);
            reject(connection.number, reason);
        }
        self.sessions_of(client).iter().for_each(|session| self.end_session(session));
        self.announce();
        KEPT.remove(&format!("{PREFIX}{client}")).await
    }
}

fn reject(connection: u32, reason: &str) {
    send(connection, ToClient::Rejected { reason: reason.into() });
    match remote::is_remote(connection) {
        true => remote::close(connection),
        false => host::send(&ToHost::Close { connection }),
    }
}
