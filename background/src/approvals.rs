//! The cards that wait for an answer.

use std::{cell::RefCell, collections::HashMap};

use futures::channel::oneshot;
use protocol::approval::{Approval, Card, Decision, Grant};

use crate::{Error, Result, platform, worker::worker};

#[derive(Default)]
pub struct Approvals(RefCell<HashMap<String, Waiting>>);

struct Waiting {
    card: Card,
    /// The client connection that may answer, beside the panel.
    connection: Option<u32>,
    answer: oneshot::Sender<Decision>,
}

/// A card that can be answered until this is dropped.
pub struct Question {
    pub approval: Approval,
    answer: oneshot::Receiver<Decision>,
}

impl Question {
    pub async fn answer(&mut self) -> Decision {
        let _awake = platform::keep_awake();
        (&mut self.answer).await.unwrap_or(Decision::Deny)
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        worker().approvals.0.borrow_mut().remove(&self.approval.id);
    }
}

impl Approvals {
    pub fn ask(&self, card: &Card, connection: Option<u32>) -> Question {
        let (sender, answer) = oneshot::channel();
        let id = platform::new_id();
        self.0
            .borrow_mut()
            .insert(id.clone(), Waiting { card: card.clone(), connection, answer: sender });
        Question { approval: Approval { id, card: card.clone() }, answer }
    }

    /// Takes an answer from the panel, or from the client connection `from`.
    pub async fn answer(&self, id: &str, decision: Decision, from: Option<u32>) -> Result<()> {
        let entitled = self
            .0
            .borrow()
            .get(id)
            .is_some_and(|waiting| from.is_none() || from == waiting.connection);
        let Some(Waiting { card, answer, .. }) =
            entitled.then(|| self.0.borrow_mut().remove(id)).flatten()
        else {
            return Err(Error::Invalid("That step no longer waits for an answer.".into()));
        };
        let mut stored = Ok(());
        if decision == Decision::AlwaysAllow && card.grantable {
            stored = worker()
                .grants
                .add(Grant { origin: card.origin, effect: card.effect, at: platform::now() })
                .await;
        }
        answer.send(decision).ok();
        stored
    }
}
