//! Brings in what earlier chats learnt of a site, on first reaching it.

use protocol::{chat::Body, mode::Tier, model::Message};

use super::{Progress, Run};
use crate::{memory::heading, prompt::as_data};

impl Run<'_> {
    /// The current site's memory, marked as data, unless the model has been told it.
    pub(super) async fn recall(&self, progress: &mut Progress) -> Option<String> {
        let tokens = match self.profile.tier {
            Tier::Small => 80,
            Tier::Medium => 300,
            Tier::Large => 700,
        };
        let request = self.conversation.said().pop().unwrap_or_default();
        let mut is_new = |domain: &str| {
            progress.domains.insert(domain.to_owned())
                && (progress.script.is_some() || !self.has_told(&heading(domain)))
        };
        let recollection = self.services.recall(&request, tokens, &mut is_new).await?;
        let (domain, count) = (&recollection.domain, recollection.lines.len());
        let visits = if count == 1 { "visit" } else { "visits" };
        self.conversation.push(Body::Notice {
            text: format!("Used memory of {count} earlier {visits} to {domain}."),
        });
        let text = as_data(&format!("{}\n{}", heading(domain), recollection.lines.join("\n")));
        if let Some(script) = &mut progress.script {
            script.remind(&text);
        }
        Some(text)
    }

    pub(super) fn has_told(&self, words: &str) -> bool {
        self.conversation.history().iter().any(|message| match message {
            Message::User { text, .. } => text.contains(words),
            Message::Results { results } => {
                results.iter().any(|result| result.text.contains(words))
            }
            Message::Assistant(_) => false,
        })
    }
}
