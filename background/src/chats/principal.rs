//! A chat as the gate's principal: its cards appear on its timeline.

use agent::gate::Trail;
use async_trait::async_trait;
use protocol::{
    approval::{Card, Decision},
    chat::{Activity, Body},
    file::File,
    intent::{Intent, Refusal},
    output::Status,
    procedure::Report,
};

use super::LiveChat;
use crate::{
    attention::Summons, clients::Caller, memory::Experience, supervision::Principal, worker::worker,
};

pub struct ChatPrincipal<'a> {
    pub chat: &'a LiveChat,
    /// The client that handed the task in, if one did.
    pub caller: Option<&'a Caller>,
    pub experience: Experience,
}

impl<'a> ChatPrincipal<'a> {
    pub fn new(chat: &'a LiveChat, caller: Option<&'a Caller>) -> Self {
        Self { chat, caller, experience: Experience::default() }
    }
}

impl LiveChat {
    pub(super) async fn file_names(&self) -> Vec<String> {
        let prefix = self.keys().files();
        let keys = worker().db.keys(&prefix).await.unwrap_or_default();
        keys.iter().map(|key| key[prefix.len()..].to_owned()).collect()
    }
}

#[async_trait(?Send)]
impl Principal for ChatPrincipal<'_> {
    fn identity(&self) -> (String, String) {
        self.caller.map_or_else(|| (self.chat.id.clone(), "Chat".into()), Caller::identity)
    }

    async fn ask(&self, card: &Card) -> Result<Decision, Refusal> {
        let mut question = match self.caller {
            Some(caller) => caller.question(card)?,
            None => worker().approvals.ask(card, None),
        };
        let conversation = &self.chat.conversation;
        let _summons =
            Summons::new("Outrigger needs your approval", &card.action, Some(&self.chat.id));
        let entry = conversation
            .push(Body::Approval { approval: question.approval.clone(), decision: None });
        let activity = conversation.chat().activity.clone();
        conversation.set_activity(Activity::Approval);
        let answer = question.answer().await;
        conversation.revise(entry, |body| {
            if let Body::Approval { decision, .. } = body {
                *decision = Some(answer);
            }
        });
        conversation.set_activity(activity);
        Ok(answer)
    }

    async fn file(&self, name: &str) -> Result<File, Refusal> {
        match worker().db.get(&(self.chat.keys().files() + name)).await {
            Ok(Some(file)) => Ok(file),
            Ok(None) => Err(Refusal(format!(
                "No file named \"{name}\" is attached to this chat. Attached: [{}]. \
                 Ask the user to attach it.",
                self.chat.file_names().await.join(", ")
            ))),
            Err(error) => Err(Refusal(error.to_string())),
        }
    }

    fn progress(&self, text: &str) {
        if let Some(caller) = self.caller {
            caller.progress(text);
        }
    }

    fn stepped(&self, report: Report) {
        crate::procedures::note_step(self.chat, report);
    }

    fn read_only(&self) -> bool {
        self.chat.conversation.chat().read_only
    }

    fn witness(&self, intent: &Intent, status: Status) {
        self.experience.witness(intent, status);
    }

    fn keep(&self, trail: Trail) {
        // A run that is dropped because its chat was deleted must leave nothing behind.
        if worker().chats.loaded(&self.chat.id).is_some() {
            worker().db.put(self.chat.keys().trail(), &trail);
        }
    }
}
