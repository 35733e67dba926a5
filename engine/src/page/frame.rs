//! The documents of a tab, and the way from a frame element to the document inside it.

use std::rc::Rc;

use chrome::navigation;
use futures::future::join_all;
use protocol::{
    intent::{Deed, Intent},
    page::{Request, Slot},
    target::Ref,
};

use crate::{
    browser::tab::{State, Tab},
    call::{Call, origin_of},
    failure::{Failure, Result},
};

/// Frames nested deeper than this are listed as unreadable.
const DEEPEST: usize = 5;
/// A frame that takes longer to answer must not hold up its whole page.
const CHILD_MS: u32 = 2000;
/// At most this many frames are matched to their elements at once.
const MOST_INTRODUCED: usize = 30;
const WAKING_MS: u32 = 15_000;

#[derive(Clone)]
pub struct Frame {
    pub tab: Rc<Tab>,
    pub id: i32,
    pub document: String,
    /// Its address or, for a blank frame that its parent writes, the parent's.
    pub url: String,
    /// The frame that holds this one, with the element in which it does.
    pub parent: Option<Rc<(Frame, Ref)>>,
}

impl Frame {
    /// The tab's page, which is loaded first if the browser had put it to sleep.
    pub async fn top(tab: &Rc<Tab>) -> Result<Frame> {
        let mut top = navigation::top_frame(tab.id).await.map_err(|_| Failure::Closed)?;
        if top.as_ref().is_none_or(|top| top.url.is_empty() || top.document_id.is_empty()) {
            let generation = tab.state().generation(0);
            if chrome::tabs::get(tab.id).await.map_err(|_| Failure::Closed)?.discarded {
                chrome::run("tabs.reload", (tab.id,)).await?;
                tab.until(WAKING_MS, |state| state.generation(0) > generation || state.is_halted())
                    .await;
            }
            top = navigation::top_frame(tab.id).await?;
        }
        let top = top.unwrap_or_default();
        let url = if top.url.is_empty() { "about:blank".into() } else { top.url };
        Ok(Frame { tab: tab.clone(), id: 0, document: top.document_id, url, parent: None })
    }

    pub fn is_top(&self) -> bool {
        self.parent.is_none()
    }

    pub fn is_on_web(&self) -> bool {
        self.url.starts_with("http://") || self.url.starts_with("https://")
    }

    /// This frame, and then each one around it.
    pub fn lineage(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(self), |frame| frame.parent.as_ref().map(|parent| &parent.0))
    }

    pub fn intent(&self, deed: Deed) -> Intent {
        Intent { tab: Some(self.tab.id), url: self.url.clone(), deed }
    }

    fn child(&self, details: &navigation::Frame, owner: Ref) -> Frame {
        let url = match details.url.split(':').next() {
            Some("about" | "data" | "javascript") => self.url.clone(),
            Some("blob") => origin_of(&details.url),
            _ => details.url.clone(),
        };
        Frame {
            tab: self.tab.clone(),
            id: details.frame_id,
            document: details.document_id.clone(),
            url,
            parent: Some(Rc::new((self.clone(), owner))),
        }
    }
}

impl Call<'_> {
    /// The current page, cleared for reading.
    pub async fn page(&self) -> Result<Frame> {
        let tab = self.tab().await?;
        self.close_alert(&tab).await;
        let frame = Frame::top(&tab).await?;
        self.clear_read(&tab, &frame.url).await?;
        if !frame.is_on_web() {
            return Err(Failure::Blank);
        }
        Ok(frame)
    }

    /// An alert has only one answer, so it need not stand in the way once it has been reported.
    pub async fn close_alert(&self, tab: &Tab) {
        if tab.state().dialog.as_ref().is_some_and(|dialog| dialog.kind == "alert") {
            tab.send("Page.handleJavaScriptDialog", serde_json::json!({ "accept": true }))
                .await
                .ok();
            tab.update(|state| state.dialog = None);
        }
    }

    /// The document inside each of a frame's frame elements, cleared for reading.
    pub async fn children(&self, parent: &Frame, slots: &[&Slot]) -> Vec<Result<Frame>> {
        if slots.is_empty() {
            return Vec::new();
        }
        let mut frames = navigation::frames(parent.tab.id).await.unwrap_or_default();
        frames.retain(|frame| {
            frame.parent_document_id == parent.document && parent.lineage().count() <= DEEPEST
        });
        let owner =
            |frame: &navigation::Frame| parent.tab.state().owners.get(&frame.document_id).copied();
        let inside = |slot: &Slot| frames.iter().find(|frame| owner(frame) == Some(slot.owner));
        // Most frames are still at their `src`, which spares injecting into all the hidden ones.
        for by_address in [true, false] {
            let unmatched: Vec<&&Slot> = slots
                .iter()
                .filter(|slot| inside(slot).is_none() && self.refusal_of(slot).is_none())
                .collect();
            let may_be = |frame: &&navigation::Frame| {
                unmatched.iter().any(|slot| (slot.src == frame.url) == by_address)
            };
            let unknown = frames.iter().filter(|frame| owner(frame).is_none());
            self.introduce(parent, unknown.filter(may_be).collect()).await;
        }
        let mut children = Vec::new();
        for slot in slots {
            children.push(match inside(slot).map(|frame| parent.child(frame, slot.owner)) {
                Some(child) => self.clear_read(&child.tab, &child.url).await.map(|()| child),
                None => Err(self.refusal_of(slot).unwrap_or_else(|| {
                    Failure::Unreadable("it did not load, or is closed to the agent".into())
                })),
            });
        }
        children
    }

    /// The document inside one frame element.
    pub async fn inside(&self, parent: &Frame, owner: Ref) -> Result<Frame> {
        self.children(parent, &[&Slot { owner, src: String::new(), rect: Default::default() }])
            .await
            .remove(0)
    }

    fn refusal_of(&self, slot: &Slot) -> Option<Failure> {
        self.supervisor
            .admit(&slot.src)
            .err()
            .filter(|_| slot.src.starts_with("http"))
            .map(Failure::from)
    }

    /// Has each child make itself known to the parent, and records whose element is whose.
    async fn introduce(&self, parent: &Frame, frames: Vec<&navigation::Frame>) {
        let announce = async |details: &navigation::Frame| {
            let (token, child) =
                (js_sys::Math::random().to_string(), parent.child(details, Ref(0)));
            let sent = self.ask::<()>(&child, Request::Announce { token: token.clone() });
            parent.tab.unless(CHILD_MS, State::is_halted, sent).await?.ok()?;
            Some((token, child.document))
        };
        let announced = join_all(frames.into_iter().take(MOST_INTRODUCED).map(announce)).await;
        let (tokens, documents): (Vec<_>, Vec<_>) = announced.into_iter().flatten().unzip();
        if tokens.is_empty() {
            return;
        }
        let owners: Vec<Option<Ref>> =
            self.ask(parent, Request::Owners { tokens }).await.unwrap_or_default();
        parent.tab.update(|state| {
            state.owners.extend(
                documents
                    .into_iter()
                    .zip(owners)
                    .filter_map(|(document, owner)| Some((document, owner?))),
            )
        });
    }

    /// The frame that issued a ref or a cursor.
    pub async fn issuer(&self, top: &Frame, number: Ref) -> Result<Option<Frame>> {
        if self.ask(top, Request::Issued(number)).await? {
            return Ok(Some(top.clone()));
        }
        let all = navigation::frames(top.tab.id).await?;
        let mut parents = vec![top.clone()];
        while let Some(parent) = parents.pop() {
            let inner: Vec<_> =
                all.iter().filter(|frame| frame.parent_document_id == parent.document).collect();
            let owner =
                |frame: &navigation::Frame| top.tab.state().owners.get(&frame.document_id).copied();
            // A ref outlives the lease under which its frame was matched.
            let unknown = inner.iter().copied().filter(|frame| owner(frame).is_none());
            self.introduce(&parent, unknown.collect()).await;
            for child in inner.iter().filter_map(|frame| Some(parent.child(frame, owner(frame)?))) {
                if self.ask(&child, Request::Issued(number)).await.unwrap_or(false) {
                    self.clear_read(&child.tab, &child.url).await?;
                    return Ok(Some(child));
                }
                parents.push(child);
            }
        }
        Ok(None)
    }
}
