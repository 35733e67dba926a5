//! Requests to the content script.

use protocol::{
    TabId,
    page::{Envelope, Reply, Request},
};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::frame::Frame;
use crate::{
    Engine,
    browser::tab::State,
    call::Call,
    failure::{Failure, Result},
};

/// Beyond its own waiting, a request gets this long. It covers a whole walk of a huge page on a
/// busy machine.
const ANSWER_MS: u32 = 12_000;

impl Engine {
    /// Sends a request to one document. It takes no lease and asks no gate, so the caller must
    /// have checked the document's address.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        tab: TabId,
        document: &str,
        request: Request,
    ) -> std::result::Result<T, protocol::output::Output> {
        Ok(self.exchange(tab, document, false, request).await?)
    }

    async fn exchange<T: DeserializeOwned>(
        &self,
        tab: TabId,
        document: &str,
        has_probe: bool,
        request: Request,
    ) -> Result<T> {
        let line = self.lines.reach(tab, document, has_probe).await?;
        let refs = self.refs.grant(request.refs_needed()).await?;
        let message = serde_json::to_string(&Envelope { request, refs }).unwrap_or_default();
        let text = line.send(&message).await.ok_or(Failure::Navigated)?;
        let reply: Reply<T> =
            serde_json::from_str(&text).map_err(|error| Failure::Unreadable(error.to_string()))?;
        self.refs.settle(refs, reply.refs_used);
        reply.secrets.iter().for_each(|secret| self.secrets.learn(secret));
        Ok(reply.answer?)
    }
}

impl Call<'_> {
    /// Messages are addressed to a document, whose origin never changes, so the check of the
    /// frame's address holds for whatever answers.
    pub async fn ask<T: DeserializeOwned>(&self, frame: &Frame, request: Request) -> Result<T> {
        let tab = &frame.tab;
        self.supervisor.admit(&frame.url)?;
        if tab.state().is_halted() || tab.check_live().is_err() {
            return Err(tab.why_halted());
        }
        let waits = match request {
            Request::Ready { ms } | Request::Settle { ms, .. } | Request::Extract { ms, .. } => ms,
            _ => 0,
        };
        let shows_ribbon = frame.is_top() && !matches!(request, Request::Scene { .. });
        let generation = tab.state().generation(frame.id);
        let moved_on = |state: &State| state.generation(frame.id) != generation;
        let has_probe = frame.is_top() && tab.state().probed;
        let exchange = self.holder.engine.exchange(tab.id, &frame.document, has_probe, request);
        let answer = tab
            .unless(ANSWER_MS + waits, |state| state.is_halted() || moved_on(state), exchange)
            .await;
        let answer = answer.ok_or_else(|| {
            if moved_on(&tab.state()) { Failure::Navigated } else { tab.why_halted() }
        })?;
        if shows_ribbon
            && tab.check_live().is_ok()
            && tab.update(|state| state.greeted.insert(frame.document.clone()))
        {
            show_ribbon(frame);
        }
        answer
    }
}

pub fn show_ribbon(frame: &Frame) {
    let message = json!(Envelope { request: Request::Ribbon, refs: (0, 0) }).to_string();
    let holder = frame.tab.holder.upgrade();
    if let Some(line) =
        holder.and_then(|holder| holder.engine.lines.get(frame.tab.id, &frame.document))
    {
        drop(line.send(&message));
    }
}
