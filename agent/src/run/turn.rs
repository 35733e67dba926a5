//! One turn of the model: the prompt, the streamed reply, and retries.

use protocol::{
    chat::{Activity, Body, Outcome},
    model::{Call, Delta, Message, ModelError, ModelErrorKind, Prompt, Reply, ToolSpec, Turn},
    text::estimate_tokens,
};

use super::{Ending, Progress, Run};
use crate::{context, prompt, reply, toolset};

/// How often a temporary failure is retried.
const MAX_RETRIES: u32 = 4;
/// A provider that asks for a longer wait than this has in effect said no.
const LONGEST_WAIT_MS: u64 = 5 * 60 * 1000;

impl Run<'_> {
    /// Gets the model's next reply, trying again after a failure that may pass.
    pub(super) async fn turn(&self, progress: &mut Progress) -> Result<Reply, Ending> {
        let mut retries = 0;
        let mut compacted = false;
        loop {
            self.conversation.set_activity(Activity::Thinking);
            let error = match self.attempt(progress).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let wait = match error.kind {
                ModelErrorKind::Temporary { retry_after_ms } => {
                    Some(retry_after_ms.unwrap_or(500 << retries))
                }
                _ => None,
            };
            match (error.kind, wait) {
                (_, Some(wait)) if retries < MAX_RETRIES && wait <= LONGEST_WAIT_MS => {
                    retries += 1;
                    self.conversation
                        .set_activity(Activity::Backoff { until: self.clock.now() + wait });
                    self.clock.sleep(wait).await;
                }
                // A digest holds no images, and unlike an edited history it breaks no signature.
                (ModelErrorKind::ImageRefused | ModelErrorKind::ContextOverflow, _)
                    if !compacted =>
                {
                    compacted = true;
                    progress.blind |= error.kind == ModelErrorKind::ImageRefused;
                    self.compact();
                }
                _ => return Err(Ending::new(Outcome::Failed, error.message)),
            }
        }
    }

    fn compact(&self) {
        let text = format!("{}\n\nGo on from there.", self.digest());
        self.conversation.forget_history();
        self.conversation.record(Message::User { text, images: Vec::new() });
    }

    async fn attempt(&self, progress: &mut Progress) -> Result<Reply, ModelError> {
        let mode = self.conversation.chat().mode;
        let mut names = toolset::callable(&self.profile, mode);
        if progress.has_outside_tools {
            toolset::add_call_tool(&self.profile, &mut names);
        }
        let mut reply = match &mut progress.script {
            Some(script) => {
                let question = script.question(mode, &names, self.browser).await;
                let prompt = Prompt {
                    reply_schema: Some(&question.schema),
                    ..self.prompt(question.system, &question.messages, &[])
                };
                self.model.complete(prompt, &mut |_| {}).await?
            }
            None => self.stream(progress.tools.of(&names)).await?,
        };
        if let Some(text) = reply.warning.take()
            && !std::mem::replace(&mut progress.warned, true)
        {
            self.conversation.push(Body::Notice { text });
        }
        if reply.turn.calls.is_empty()
            && !reply.cut_short
            && let Some((name, arguments)) = reply::written_call(&reply.turn.text)
            && names.contains(&name.as_str())
        {
            let id = format!("call_{}_{}", self.clock.now(), self.conversation.entries().len());
            reply.turn = Turn { calls: vec![Call { id, name, arguments }], ..Turn::default() };
        }
        Ok(reply)
    }

    fn prompt<'a>(
        &self,
        system: &'a str,
        messages: &'a [Message],
        tools: &'a [ToolSpec],
    ) -> Prompt<'a> {
        Prompt {
            system,
            messages,
            tools,
            reply_schema: None,
            context_tokens: self.profile.context_tokens,
            max_output_tokens: self.profile.max_output_tokens(),
        }
    }

    /// Sends the history, and streams the reply's text into a bubble.
    async fn stream(&self, tools: &toolset::Offer) -> Result<Reply, ModelError> {
        let system = prompt::system(&self.profile);
        let history_tokens =
            self.conversation.history().iter().map(context::message_tokens).sum::<usize>();
        let tokens = estimate_tokens(&system) + tools.tokens + history_tokens;
        if tokens > self.profile.prompt_tokens() && self.conversation.history().len() > 1 {
            self.compact();
        }

        let mut held = String::new();
        let mut bubble = None;
        let mut show = |delta: Delta<'_>| match (delta, bubble) {
            (Delta::Text(text), Some(index)) => self.conversation.append(index, text),
            (Delta::Text(text), None) => {
                held.push_str(text);
                if !reply::may_be_call(&held) {
                    bubble = Some(
                        self.conversation.push(Body::Assistant { text: std::mem::take(&mut held) }),
                    );
                }
            }
            (Delta::Reasoning(_), _) => {}
        };
        let history = self.conversation.history();
        let reply =
            self.model.complete(self.prompt(&system, &history, &tools.specs), &mut show).await;
        if let Some(index) = bubble {
            self.conversation.revise(index, |body| match (&reply, body) {
                (Ok(reply), Body::Assistant { text }) => text.clone_from(&reply.turn.text),
                (Err(_), body) => {
                    *body = Body::Notice { text: "The model's reply broke off.".into() }
                }
                _ => {}
            });
        }
        reply
    }
}
