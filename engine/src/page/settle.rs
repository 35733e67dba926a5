//! Waits for what a step caused, and judges how it went.

use std::rc::Rc;

use protocol::{
    page::{Request, Settled},
    target::{Ref, quote},
};

use super::frame::Frame;
use crate::{
    browser::{
        logs::Exchange,
        now, sleep,
        tab::{State, Tab},
    },
    call::Call,
    failure::{Failure, Result},
    tools::downloads,
};

/// After this long, a result returns and says what is still pending.
pub const SETTLE_MS: u32 = 3000;
/// The page knows of a navigation or a new window a little before the browser tells us.
const HANDOVER_MS: u32 = 400;
/// A busy browser can take this long to make the tab that a page has asked for.
const OPENING_MS: u32 = 2000;
/// A request to an address that was fetched this recently, with no action, is polling.
const POLLING_MS: f64 = 30_000.0;

/// How things stood before a step.
#[derive(Clone, Copy)]
pub struct Mark {
    pub navigations: u32,
    pub generation: u32,
    pub moves: u32,
    pub request: usize,
    pub time: f64,
    windows_asked: usize,
    opened: usize,
    pub downloads: usize,
}

impl Tab {
    pub fn mark(&self) -> Mark {
        let state = self.state();
        Mark {
            navigations: state.navigations,
            generation: state.generation(0),
            moves: state.moves,
            request: state.logs.last_id,
            time: now(),
            windows_asked: state.windows_asked,
            opened: state.opened.len(),
            downloads: state.downloads.len(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// The next step does not depend on this one's effects.
    None,
    Caused,
    /// Also watch for a late change, if the probe may have been bypassed.
    Watchful,
}

#[derive(Default)]
pub struct Effects {
    pub settled: Settled,
    /// What else happened, as sentences for the step's outcome.
    pub remarks: Vec<String>,
}

impl Call<'_> {
    /// Has the frame, and the page around it, watch for the effects of the next input.
    pub async fn arm(&self, frame: &Frame, touched: Option<Ref>, guard: bool) -> Result<Mark> {
        for watcher in frame.lineage() {
            let is_new =
                !self.armed.borrow().iter().any(|armed| armed.document == watcher.document);
            let is_target = watcher.document == frame.document;
            if is_new || is_target {
                let touched = touched.filter(|_| is_target);
                self.ask::<()>(
                    watcher,
                    Request::Arm { call: self.id, touched, guard: guard && is_target },
                )
                .await?;
            }
            self.armed.borrow_mut().extend(is_new.then(|| watcher.clone()));
        }
        self.acted.set(true);
        Ok(frame.tab.mark())
    }

    /// Input has been sent, so nothing here may fail in a way that suggests it was not.
    pub async fn settle(&self, frame: &Frame, mark: Mark, patience: Patience) -> Result<Effects> {
        let tab = &frame.tab;
        let mut effects = Effects {
            settled: self.settle_frame(frame, mark, patience).await?,
            remarks: Vec::new(),
        };
        let has_begun = |state: &State| {
            state.navigations > mark.navigations
                || state.opened.len() > mark.opened
                || state.downloads.len() > mark.downloads
                || state.is_halted()
        };
        if effects.settled.leaving {
            tab.until(HANDOVER_MS, has_begun).await;
        }
        if tab.state().navigations > mark.navigations {
            effects.settled.pending =
                self.follow_navigation(frame, mark, &mut effects.remarks).await?;
        }
        if tab.state().windows_asked > mark.windows_asked {
            tab.until(OPENING_MS, |state| {
                state.opened.len() > mark.opened || state.navigations > mark.navigations
            })
            .await;
        }
        let opened = tab.state().opened[mark.opened..].to_vec();
        for id in opened {
            effects.remarks.extend(self.follow_new_tab(tab, id).await);
        }
        let started = tab.state().downloads[mark.downloads..].to_vec();
        effects.remarks.extend(downloads::started(self, &started, mark.time).await);
        if effects.settled.wants_file {
            effects.remarks.push("It asks for a file: use the step upload on it.".into());
        }
        if tab.state().closed {
            effects.remarks.push("The tab closed.".into());
        }
        Ok(effects)
    }

    async fn settle_frame(&self, frame: &Frame, mark: Mark, patience: Patience) -> Result<Settled> {
        let ms_left = || {
            if patience == Patience::None {
                0
            } else {
                (mark.time + f64::from(SETTLE_MS) - now()).max(0.0) as u32
            }
        };
        let ask = async |frame: &Frame, watch| match self
            .ask(frame, Request::Settle { ms: ms_left(), watch })
            .await
        {
            Err(Failure::Unresponsive) => {
                Err(Failure::Unknown("the page stopped responding after the input.".into()))
            }
            Err(Failure::Navigated) => Ok(Settled { leaving: true, ..Settled::default() }),
            answer => Ok(answer.unwrap_or_default()),
        };
        let mut settled = ask(frame, patience == Patience::Watchful && frame.is_top()).await?;
        while settled.blind && !settled.leaving && ms_left() > 0 {
            let unseen = unseen_requests(&frame.tab, mark, &settled.seen);
            if unseen.is_empty() {
                break;
            }
            let running = |state: &State| {
                state
                    .logs
                    .after(mark.request)
                    .filter(|exchange| unseen.contains(&exchange.id) && exchange.ms.is_none())
                    .map(label)
                    .collect::<Vec<_>>()
            };
            frame
                .tab
                .until(ms_left(), |state| running(state).is_empty() || state.is_halted())
                .await;
            // The page reads a response a few tasks after the debugger reports it.
            sleep(20).await;
            let again = ask(frame, false).await?;
            settled = Settled {
                pending: [again.pending, running(&frame.tab.state())].concat(),
                leaving: again.leaving,
                seen: again.seen,
                ..settled
            };
        }
        if let Some(top) = frame.lineage().skip(1).last() {
            settled.leaving |= ask(top, false).await?.leaving;
        }
        Ok(settled)
    }

    /// Fails a step that the page rejected, or whose result is in doubt.
    pub async fn judge(
        &self,
        frame: &Frame,
        mark: Mark,
        settled: &Settled,
        submits: bool,
    ) -> Result<()> {
        let wrote =
            || frame.tab.state().logs.after(mark.request).any(|exchange| is_write(exchange, frame));
        if let Some(message) =
            settled.invalid.as_ref().filter(|_| (submits || self.commits()) && !wrote())
        {
            return Err(Failure::Ineffective(format!("The form was not submitted. {message}")));
        }
        if !(submits || self.commits()) || frame.tab.state().is_halted() {
            return Ok(());
        }
        let writes: Vec<Exchange> = frame
            .tab
            .state()
            .logs
            .after(mark.request)
            .filter(|exchange| is_write(exchange, frame))
            .cloned()
            .collect();
        let doubt = writes.iter().find_map(|write| match (write.status, &write.error) {
            (Some(status @ 400..), _) => {
                Some(format!("{} was answered with HTTP {status}.", label(write)))
            }
            (None, Some(_))
                if write.kind == "Document" && !frame.tab.state().downloads.is_empty() =>
            {
                None
            }
            (None, Some(error)) => Some(format!("{} got no answer ({error}).", label(write))),
            (None, None)
                if settled.pending.contains(&label(write))
                    || frame.tab.state().generation(0) != mark.generation =>
            {
                Some(format!("{} has not been answered.", label(write)))
            }
            _ => None,
        });
        let complaint = self
            .complaint(frame, mark)
            .await
            .map(|text| format!("the page shows an error: {}.", quote(&text)));
        let sent_nothing = frame.is_top()
            && frame.tab.is_attached()
            && frame.tab.state().logs.after(mark.request).next().is_none();
        match (doubt, complaint) {
            (None, None) => Ok(()),
            (None, Some(complaint))
                if !self.commits() || sent_nothing && !frame.tab.state().logs.has_socket =>
            {
                Err(Failure::Ineffective(format!("It did not go through: {complaint}")))
            }
            (Some(doubt), _) if !self.commits() => Err(Failure::Ineffective(doubt)),
            (doubt, complaint) => Err(Failure::Unknown(
                [complaint, doubt].into_iter().flatten().collect::<Vec<_>>().join(" "),
            )),
        }
    }

    async fn complaint(&self, frame: &Frame, mark: Mark) -> Option<String> {
        let navigated = frame.tab.state().generation(0) != mark.generation;
        // The results of a search may well be about errors.
        let posted =
            frame.tab.state().logs.after(mark.request).any(|exchange| is_write(exchange, frame));
        let now_shown = if navigated {
            Frame::top(&frame.tab).await.ok().filter(|_| posted)?
        } else {
            frame.clone()
        };
        self.clear_read(&now_shown.tab, &now_shown.url).await.ok()?;
        self.ask(&now_shown, Request::Complaint { call: self.id }).await.ok()?
    }
}

fn label(exchange: &Exchange) -> String {
    format!(
        "{} {}",
        exchange.method,
        url::Url::parse(&exchange.url).map(|url| url.path().to_owned()).unwrap_or_default()
    )
}

/// Whether a request may have changed something on the page's own site. Trackers do not count.
fn is_write(exchange: &Exchange, frame: &Frame) -> bool {
    let site = |address: &str| {
        let url = url::Url::parse(address).ok()?;
        Some(url.domain().and_then(psl::domain_str).or(url.host_str())?.to_owned())
    };
    !matches!(exchange.method.as_str(), "GET" | "HEAD" | "OPTIONS")
        && (exchange.kind == "Document"
            || exchange.is_scripted() && site(&exchange.url) == site(&frame.url))
}

/// The requests since `mark` that bypassed the probe and do not look like polling.
fn unseen_requests(tab: &Rc<Tab>, mark: Mark, seen: &[String]) -> Vec<usize> {
    tab.update(|state| {
        let is_background = |earlier: &&Exchange| {
            earlier.id <= mark.request && !earlier.caused && earlier.began > mark.time - POLLING_MS
        };
        let polled: Vec<String> = state
            .logs
            .requests
            .iter()
            .filter(is_background)
            .map(|exchange| exchange.without_query().into())
            .collect();
        let is_unseen = |exchange: &&mut Exchange| {
            exchange.id > mark.request
                && exchange.is_scripted()
                && !exchange.caused
                && !seen.contains(&exchange.url)
                && !polled.iter().any(|url| url == exchange.without_query())
        };
        let claim = |exchange: &mut Exchange| {
            exchange.caused = true;
            exchange.id
        };
        state.logs.requests.iter_mut().filter(is_unseen).map(claim).collect()
    })
}
