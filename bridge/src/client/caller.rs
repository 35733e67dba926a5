//! Who is calling which browser.

use protocol::bridge::Hello;
use relay::generate_secret;

use super::{Client, Destination};
use crate::{error::Result, home::Home};

/// What the command line says about a client, before the client says anything itself.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub destination: Destination,
    pub home: Home,
    /// The name that the user gave the client.
    pub label: Option<String>,
    /// Allow every approval.
    pub yes: bool,
}

impl Caller {
    /// A client without a label gets the secret of its `kind` and `name`, so no name that it
    /// claims leads to a labelled client's secret. Only a named `session` outlives the process.
    pub fn client(
        &self,
        kind: &str,
        name: &str,
        session: Option<&str>,
        can_ask: bool,
    ) -> Result<Client> {
        let (kind, name) = self.label.as_deref().map_or((kind, name), |label| ("named", label));
        let name = protocol::text::clip(name, 60);
        let private = self.destination.private();
        let secret = match private {
            Some(private) => private.secret.clone(),
            None => self.home.secret(&format!("{kind}-{name}"))?,
        };
        let hello = Hello {
            name,
            secret,
            session: session.map_or_else(generate_secret, str::to_owned),
            lingers: session.is_some(),
            can_answer: can_ask || self.yes,
            headless: private.is_some_and(|private| private.headless),
        };
        Ok(Client::new(self.destination.clone(), hello))
    }
}
