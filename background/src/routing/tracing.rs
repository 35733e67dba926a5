//! Collects a run's trace, and sends it to Langfuse when the run ends, if the user wants that.

use std::cell::RefCell;

use agent::routing::{Generation, Trace};
use protocol::{
    chat::Body,
    model::{ModelError, Reply},
    provider::is_loopback,
};

use crate::{
    Error,
    chats::LiveChat,
    platform,
    providers::network,
    worker::{in_background, worker},
};

pub(super) struct Tracer {
    trace: RefCell<Trace>,
    /// Where the run's rows begin on the timeline.
    first_entry: usize,
}

impl Tracer {
    pub fn start(chat: &LiveChat) -> Self {
        let trace = Trace {
            id: platform::new_id().replace('-', ""),
            chat: chat.id.clone(),
            started: platform::now(),
            generations: Vec::new(),
        };
        Tracer { trace: trace.into(), first_entry: chat.conversation.entries().len() }
    }

    /// Returns the number to close it by.
    pub fn open(&self, generation: Generation) -> usize {
        let generations = &mut self.trace.borrow_mut().generations;
        generations.push(generation);
        generations.len() - 1
    }

    pub fn close(&self, number: usize, result: &Result<Reply, ModelError>) {
        let generation = &mut self.trace.borrow_mut().generations[number];
        generation.ended = Some(platform::now());
        match result {
            Ok(reply) => {
                generation.usage = reply.usage;
                generation.calls = reply.turn.calls.iter().map(|call| call.name.clone()).collect();
            }
            Err(error) => generation.error = Some(error.kind),
        }
    }
}

/// A run that is stopped or paused is simply dropped, so this is the one place that sees every end.
impl Drop for Tracer {
    fn drop(&mut self) {
        let (settings, trace, first) =
            (worker().settings.get(), self.trace.take(), self.first_entry);
        let langfuse = settings.routing.langfuse.clone();
        let langfuse = langfuse.filter(|to| !settings.is_local_only() || is_loopback(&to.address));
        let Some(langfuse) = langfuse.filter(|_| !trace.generations.is_empty()) else { return };
        let Some(chat) = worker().chats.loaded(&trace.chat) else { return };
        // The run's ending reaches the timeline just after this, and before the task starts.
        in_background(async move {
            let _awake = platform::keep_awake();
            let traces = {
                let entries = chat.conversation.entries();
                let since = entries.get(first..).unwrap_or_default();
                let own = since.split(|entry| matches!(entry.body, Body::User { .. })).next();
                trace.to_otlp(own.unwrap_or_default(), platform::now())
            };
            let sent = models::langfuse::export(&network(), &langfuse, &traces).await;
            sent.map_err(|problem| Error::Invalid(format!("A trace was not sent. {problem}")))
        });
    }
}
