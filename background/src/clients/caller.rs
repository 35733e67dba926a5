//! One request of a client, as the gate's principal.

use std::rc::Rc;

use async_trait::async_trait;
use protocol::{
    approval::{Card, Decision},
    bridge::ToClient,
    file::File,
    intent::Refusal,
};

use super::{Connection, send, session::ClientSession};
use crate::{approvals::Question, attention::Summons, supervision::Principal, worker::worker};

#[derive(Clone)]
pub struct Caller {
    pub(super) connection: Rc<Connection>,
    pub(super) request: u32,
    pub(super) session: Rc<ClientSession>,
    pub(super) files: Rc<[File]>,
}

impl Caller {
    pub fn session(&self) -> &engine::Session {
        &self.session.session
    }

    /// Opens a card, and also puts it to the client if the user lets that client answer.
    pub fn question(&self, card: &Card) -> Result<Question, Refusal> {
        let Connection { number, client, hello, .. } = &*self.connection;
        let answers = hello.can_answer
            && worker().clients.record(client).is_some_and(|record| record.answers_approvals);
        if !answers && hello.headless {
            return Err(Refusal(format!(
                "Denied, because it needs approval and nobody can be asked: {} on {}. {}",
                card.action, card.origin, card.reason
            )));
        }
        let question = worker().approvals.ask(card, answers.then_some(*number));
        match answers {
            true => send(
                *number,
                ToClient::Approval { id: self.request, approval: question.approval.clone() },
            ),
            false => self
                .progress(&format!("Waiting for approval in Outrigger's panel: {}", card.action)),
        }
        Ok(question)
    }
}

#[async_trait(?Send)]
impl Principal for Caller {
    fn identity(&self) -> (String, String) {
        let client = &self.connection.client;
        (
            client.clone(),
            worker().clients.record(client).map(|record| record.name).unwrap_or_default(),
        )
    }

    async fn ask(&self, card: &Card) -> Result<Decision, Refusal> {
        let mut question = self.question(card)?;
        let _summons =
            Summons::new(&format!("{} needs your approval", self.identity().1), &card.action, None);
        self.session.approval.replace(Some(question.approval.clone()));
        worker().clients.announce();
        let decision = question.answer().await;
        self.session.approval.take();
        worker().clients.announce();
        Ok(decision)
    }

    async fn file(&self, name: &str) -> Result<File, Refusal> {
        let file = self.files.iter().find(|file| file.name == name).cloned();
        file.ok_or_else(|| Refusal(format!("No file named \"{name}\" came with this call.")))
    }

    fn progress(&self, text: &str) {
        send(self.connection.number, ToClient::Progress { id: self.request, text: text.into() });
    }
}
