//! Loading pages, and following the page's own navigations.

use std::rc::Rc;

use protocol::{
    intent::{Deed, Intent},
    page::{Request, Settled},
    text::clip,
};
use serde_json::json;

use super::{
    address::{BLANK, web_address},
    frame::Frame,
    settle::{Mark, SETTLE_MS},
};
use crate::{
    browser::{
        ignore,
        tab::{State, Tab},
    },
    call::Call,
    failure::{Failure, Result},
    tools::downloads,
};

/// How long a server may take to begin its answer.
const COMMIT_MS: u32 = 30_000;
/// A page that never stops loading is read after this long.
const READY_MS: u32 = 2500;
pub(super) const START_MS: u32 = 2000;
const MOST_REDIRECTS: usize = 6;

impl Call<'_> {
    /// Clears opening an address from the current tab, if there is one, and returns it in full.
    pub async fn clear_navigation(&self, text: &str) -> Result<String> {
        let from = match self.holder.current() {
            Some(_) => Frame::top(&self.tab().await?).await.ok(),
            None => None,
        };
        let to = web_address(text, from.as_ref().map(|from| from.url.as_str()))?;
        // Asking a page that we have not read would mean injecting into it first.
        let read = from.as_ref().filter(|from| {
            from.tab.state().greeted.contains(&from.document)
                || !from.tab.is_attached() && from.is_on_web()
        });
        let linked = match read {
            Some(from) => from
                .tab
                .unless(START_MS, State::is_halted, self.ask(from, Request::LinksTo(to.clone())))
                .await
                .is_some_and(|linked| linked.unwrap_or(false)),
            None => false,
        };
        let deed = Deed::Navigate { to: to.clone(), linked };
        self.clear(Intent {
            tab: from.as_ref().map(|from| from.tab.id),
            url: from.map_or(BLANK.into(), |from| from.url),
            deed,
        })
        .await?;
        Ok(to)
    }

    /// Loads a cleared address. Returns remarks on how it went.
    pub async fn load(&self, tab: &Rc<Tab>, url: &str) -> Result<Vec<String>> {
        self.close_alert(tab).await;
        if tab.state().dialog.is_some() {
            return Err(tab.why_halted());
        }
        // The debugger cannot join a browser page, and must not join a sensitive one. By way
        // of a blank page it is there before the new page's first script.
        if !tab.is_attached() {
            let from = Frame::top(tab).await?;
            if from.url != BLANK && (!from.is_on_web() || self.supervisor.admit(&from.url).is_err())
            {
                let generation = tab.state().generation(0);
                chrome::tabs::navigate(tab.id, BLANK).await?;
                tab.until(START_MS, |state| state.generation(0) > generation).await;
            }
        }
        let attached = tab.attach().await.is_ok();
        tab.check_live()?;
        let mark = tab.mark();
        if attached {
            ignore(tab.send("Page.navigate", json!({ "url": url })));
        }
        let has_begun = |state: &State| {
            state.navigating.get(&0).is_some_and(|(number, _)| *number > mark.navigations)
                || state.generation(0) > mark.generation
                || state.moves > mark.moves
                || state.load_error.is_some() && state.navigations > mark.navigations
                || state.is_halted()
        };
        // Chrome may have dropped the debugger unannounced. Only then is nothing under way.
        if !attached
            || !tab.until(START_MS, has_begun).await
                && tab.send("Page.enable", json!({})).await.is_err()
        {
            chrome::tabs::navigate(tab.id, url).await?;
        }
        if !tab.until(COMMIT_MS / 3, has_begun).await {
            return Err(Failure::NotLoaded {
                url: clip(url, 100),
                cause: "the browser did not begin to load it".into(),
            });
        }
        self.arrive(tab, mark).await
    }

    /// Waits out a navigation that we began.
    pub async fn arrive(&self, tab: &Rc<Tab>, mark: Mark) -> Result<Vec<String>> {
        let mut remarks = Vec::new();
        let pending = self.follow_top(tab, mark, &mut remarks).await?;
        self.note_pending(&pending);
        if tab.state().generation(0) == mark.generation
            && let Some((url, _)) = tab.state().load_error.clone()
        {
            remarks.push(format!("{} gave no page to show.", clip(&url, 100)));
        }
        let started = tab.state().downloads[mark.downloads..].to_vec();
        let downloads = downloads::started(self, &started, mark.time).await;
        Ok(if downloads.is_empty() { remarks } else { downloads })
    }

    pub fn note_pending(&self, pending: &[String]) {
        if !pending.is_empty() {
            self.note(format!(
                "Not settled. Still pending: {}. Use the step wait for what you expect.",
                pending.join(", ")
            ));
        }
    }

    /// Waits for the navigations that an input began. Returns what is still pending.
    pub(super) async fn follow_navigation(
        &self,
        frame: &Frame,
        mark: Mark,
        remarks: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let tab = &frame.tab;
        // Advertisements reload by themselves, so only the frame acted on and the site's own count.
        let origin = crate::call::origin_of(&frame.url);
        let matters = |id: i32, url: &str| id != 0 && (id == frame.id || url.starts_with(&origin));
        let frames_done = |state: &State| {
            !state
                .navigating
                .iter()
                .any(|(id, (number, url))| *number > mark.navigations && matters(*id, url))
        };
        tab.until(SETTLE_MS, |state| frames_done(state) || state.is_halted()).await;
        match self.follow_top(tab, mark, remarks).await {
            Err(Failure::NotLoaded { url, cause }) if self.commits() => {
                Err(Failure::Unknown(format!("{url} did not load ({cause}).")))
            }
            Err(Failure::Closed | Failure::Dialog(_)) => Ok(Vec::new()),
            other => other,
        }
    }

    /// Waits until the top frame has a page worth reading, through any redirects by script.
    pub(super) async fn follow_top(
        &self,
        tab: &Rc<Tab>,
        mark: Mark,
        remarks: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let mut pending = Vec::new();
        for _ in 0..MOST_REDIRECTS {
            let ms = COMMIT_MS.min(self.ms_left());
            if !tab.until(ms, |state| !state.navigating.contains_key(&0) || state.is_halted()).await
            {
                let url = tab
                    .state()
                    .navigating
                    .get(&0)
                    .map(|(_, url)| clip(url, 100))
                    .unwrap_or_default();
                return Err(Failure::NotLoaded {
                    url,
                    cause: format!("the server did not answer within {} s", ms / 1000),
                });
            }
            if tab.state().is_halted() {
                return Err(tab.why_halted());
            }
            let error = tab.state().load_error.clone();
            match error {
                // A download, or an answer with no content, leaves the page as it was.
                Some((_, error)) if error.contains("ERR_ABORTED") => {
                    tab.until(100, |state| {
                        state.downloads.len() > mark.downloads || state.navigating.contains_key(&0)
                    })
                    .await;
                }
                Some((url, cause)) => {
                    return Err(Failure::NotLoaded {
                        url: clip(&url, 100),
                        cause: http_error(tab, mark).unwrap_or(cause),
                    });
                }
                None if tab.state().generation(0) == mark.generation => {}
                None => match self.ready(tab).await {
                    Err(Failure::Navigated) => continue,
                    ready => pending = ready.unwrap_or_default().pending,
                },
            }
            if !tab.state().navigating.contains_key(&0) {
                break;
            }
        }
        if tab.state().generation(0) != mark.generation {
            // Even a page that comes back from the history is shown afresh.
            self.armed.borrow_mut().retain(|frame| frame.tab.id != tab.id);
            self.acted.set(true);
        }
        remarks
            .extend(http_error(tab, mark).map(|status| format!("The server answered {status}.")));
        Ok(pending)
    }

    pub(super) async fn ready(&self, tab: &Rc<Tab>) -> Result<Settled> {
        let frame = Frame::top(tab).await?;
        if !frame.is_on_web() {
            return Err(Failure::Blank);
        }
        self.ask(&frame, Request::Ready { ms: READY_MS }).await
    }
}

/// The status of the page's own request, if it was an error.
fn http_error(tab: &Tab, mark: Mark) -> Option<String> {
    let state = tab.state();
    let shown =
        state.load_error.as_ref().map_or(&state.logs.page, |(url, _)| url).split('#').next()?;
    let page = state
        .logs
        .after(mark.request)
        .filter(|exchange| exchange.kind == "Document" && exchange.url == shown)
        .last()?;
    page.status.filter(|status| *status >= 400).map(|status| format!("HTTP {status}"))
}
