//! Snapshots and changes, with each frame's lines under its element.

use std::rc::Rc;

use futures::future::join_all;
use protocol::{
    page::{Budget, Request, Start, View},
    text::{clip, estimate_tokens},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::frame::Frame;
use crate::{
    browser::tab::{State, Tab},
    call::Call,
    failure::{Failure, Result},
    redact,
};

/// The viewport always fits in the larger figure. What follows it is added up to the smaller.
pub const DEFAULT_BUDGET: Budget = Budget { usual: 1000, most: 1950 };
/// A larger difference is shown as a snapshot.
const CHANGES_TOKENS: usize = 1200;
/// What a frame is promised before its parent takes the rest.
const FRAME_TOKENS: usize = 400;

const SURVEY_MS: u32 = 1500;
const MOST_HANDLERS: usize = 200;

fn tokens(lines: &[String]) -> usize {
    lines.iter().map(|line| estimate_tokens(line) + 1).sum()
}

pub fn heading(title: &str, url: &str) -> String {
    let url = clip(&redact::credentials(url), 160);
    if title.is_empty() { url } else { format!("{title} — {url}") }
}

impl Call<'_> {
    pub async fn snapshot(&self, frame: &Frame, start: Start, budget: Budget) -> Result<String> {
        self.survey_handlers(frame).await;
        let most = budget.most.saturating_sub(estimate_tokens(&frame.url).min(80));
        let mut view = Box::pin(self.view(frame, start, Budget { most, ..budget })).await?;
        if view.pdf {
            view.lines =
                vec!["[This is a PDF. Read it with read_page, or save it with downloads.]".into()];
        } else if view.lines.is_empty() {
            view.lines.push("[Nothing is shown here.]".into());
        }
        Ok(format!("{}\n{}", heading(&view.title, &frame.url), view.lines.join("\n")))
    }

    /// A snapshot of whatever the current tab shows once it has stopped redirecting.
    pub async fn current_snapshot(&self, budget: Budget) -> Result<String> {
        match self.snapshot(&self.page().await?, Start::Viewport, budget).await {
            Err(Failure::Navigated) => {
                let tab = self.tab().await?;
                let mut mark = tab.mark();
                // The document that replaced ours has yet to be waited for.
                mark.generation = mark.generation.wrapping_sub(1);
                self.arrive(&tab, mark).await?;
                self.snapshot(&self.page().await?, Start::Viewport, budget).await
            }
            other => other,
        }
    }

    async fn view(&self, frame: &Frame, start: Start, budget: Budget) -> Result<View> {
        let mut view: View = self.ask(frame, Request::Snapshot { start, budget }).await?;
        let promised = (view.frames.len() * FRAME_TOKENS).min(budget.most / 2);
        if tokens(&view.lines) + promised > budget.most && !view.frames.is_empty() {
            let most = budget.most - promised;
            view = self
                .ask(
                    frame,
                    Request::Snapshot {
                        start,
                        budget: Budget { most, usual: budget.usual.min(most) },
                    },
                )
                .await?;
        }
        self.fill_frames(frame, &mut view, budget).await;
        Ok(view)
    }

    async fn fill_frames(&self, frame: &Frame, view: &mut View, budget: Budget) {
        let slots = if view.pdf { Vec::new() } else { std::mem::take(&mut view.frames) };
        let children =
            self.children(frame, &slots.iter().map(|(_, slot)| slot).collect::<Vec<_>>()).await;
        let (mut inserted, mut remaining) = (0, slots.len());
        for ((at, slot), child) in slots.iter().zip(children) {
            let most = budget.most.saturating_sub(tokens(&view.lines)) / remaining;
            remaining -= 1;
            let inner = match child {
                Ok(_) if most < 80 => Err(format!("left out: snapshot target {}", slot.owner)),
                Ok(child) => Box::pin(
                    self.frame_view(&child, Budget { most, usual: budget.usual.min(most) }),
                )
                .await
                .map_err(|failure| format!("unreadable: {failure}")),
                Err(Failure::Refused(refusal)) => Err(format!("masked: {refusal}")),
                Err(_) => Err("unreadable".into()),
            };
            let at = at + inserted;
            match inner {
                Err(why) => view.lines[at].push_str(&format!(" ({why})")),
                Ok(inner) => {
                    inserted += inner.lines.len();
                    view.lines
                        .splice(at + 1..at + 1, inner.lines.iter().map(|line| format!("  {line}")));
                }
            }
        }
    }

    async fn frame_view(&self, frame: &Frame, budget: Budget) -> Result<View> {
        // A frame that has only just loaded may not be parsed yet.
        if frame.tab.update(|state| state.surveyed.insert(frame.document.clone())) {
            self.ask::<protocol::page::Settled>(frame, Request::Ready { ms: 500 }).await?;
        }
        self.view(frame, Start::Viewport, budget).await
    }

    /// What changed in the frames that this call acted on, or `None` if a snapshot says it better.
    pub async fn changes(&self, top: &Frame) -> Option<Vec<String>> {
        let mut armed = self.armed.take();
        armed.retain(|frame| frame.tab.id == top.tab.id);
        armed.sort_by_key(|frame| frame.lineage().count());
        armed.retain(|frame| {
            frame.lineage().last().is_some_and(|root| root.document == top.document)
        });
        armed.first()?;
        let mut lines = Vec::new();
        for frame in &armed {
            let mut view: View = self
                .ask::<Option<View>>(
                    frame,
                    Request::Changes { call: self.id, tokens: CHANGES_TOKENS / armed.len() },
                )
                .await
                .ok()??;
            self.fill_frames(frame, &mut view, DEFAULT_BUDGET).await;
            lines.extend(view.lines);
        }
        Some(lines)
    }

    /// Handlers that a page added before the probe came are known only to the debugger.
    async fn survey_handlers(&self, frame: &Frame) {
        let tab = &frame.tab;
        let preloaded = tab.state().generation(0) == 0;
        if !frame.is_top()
            || !preloaded
            || !tab.is_attached()
            || !tab.update(|state| state.surveyed.insert(frame.document.clone()))
        {
            return;
        }
        // The probe must be there to be told.
        if self.ask::<bool>(frame, Request::Issued(protocol::target::Ref(0))).await.is_ok() {
            tab.unless(SURVEY_MS, State::is_halted, tell_probe_of_handlers(tab)).await;
        }
    }
}

async fn tell_probe_of_handlers(tab: &Rc<Tab>) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listener {
        r#type: String,
        backend_node_id: Option<i64>,
    }
    #[derive(Deserialize)]
    struct Listeners {
        listeners: Vec<Listener>,
    }
    let body: Value =
        tab.command("Runtime.evaluate", json!({ "expression": "document.body" })).await?;
    let query = json!({ "objectId": body["result"]["objectId"], "depth": -1 });
    let Listeners { listeners } = tab.command("DOMDebugger.getEventListeners", query).await?;
    let presses = listeners.iter().filter(|listener| {
        matches!(listener.r#type.as_str(), "click" | "mousedown" | "pointerdown")
    });
    let tell = async |node: i64| {
        let node: Value = tab.command("DOM.resolveNode", json!({ "backendNodeId": node })).await?;
        let function = "function () { window[Symbol.for('outrigger.probe')](this) }";
        tab.order(
            "Runtime.callFunctionOn",
            json!({ "objectId": node["object"]["objectId"], "functionDeclaration": function }),
        )
        .await
    };
    join_all(presses.filter_map(|listener| listener.backend_node_id).take(MOST_HANDLERS).map(tell))
        .await;
    Ok(())
}
