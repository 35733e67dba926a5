//! Steps on the page as a whole: scrolling, waiting, history and native dialogs.

use protocol::{
    intent::{Deed, Intent},
    page::{Operation, Problem, Purpose, Reach, Request, Scroll},
    step::Action,
    target::{Ref, Target},
};
use serde_json::{Value, json};

use super::{POLL_MS, Run, duration};
use crate::{
    browser::{ignore, now, sleep, tab::State},
    failure::{Failure, Result},
    page::{frame::Frame, settle::Patience},
};

const WAIT_MS: u32 = 10_000;
const HISTORY_MS: u32 = 3000;

/// What a scroll brought into view: a pane, or else the whole frame.
#[derive(Clone)]
pub struct Scrolled {
    pub frame: Frame,
    pub pane: Option<Ref>,
}

fn amount(text: &str) -> Result<Scroll> {
    let screens = |down, right| Scroll::Screens { down, right };
    Ok(match text.to_lowercase().as_str() {
        "up" => screens(-1.0, 0.0),
        "down" => screens(1.0, 0.0),
        "left" => screens(0.0, -1.0),
        "right" => screens(0.0, 1.0),
        "top" => Scroll::Top,
        "bottom" => Scroll::Bottom,
        other => {
            let pixels = other.trim_end_matches("px").trim().parse::<i32>();
            let ways = "up, down, left, right, top, bottom or pixels";
            let unknown =
                |_| Failure::invalid(format!("{text:?} is not a way to scroll. Give {ways}."));
            Scroll::Pixels(pixels.map_err(unknown)?.into())
        }
    })
}

impl Run<'_> {
    pub(super) async fn scroll(&self) -> Result<String> {
        let way = self.step.value.as_deref().map(str::trim).filter(|way| !way.is_empty());
        if let (Some(target), None) = (self.target()?, way) {
            let target = self
                .clear(
                    self.locate(&target, Purpose::Look, Reach::View).await?,
                    Action::Scroll,
                    None,
                )
                .await?;
            self.conclude(&target, self.arm(&target).await?, Patience::Caused, false).await?;
            self.record.borrow_mut().scrolled =
                Some(Scrolled { frame: target.frame.clone(), pane: None });
            return Ok(format!("Scrolled to {}.", target.aim.line));
        }
        let way = way.unwrap_or("down");
        let amount = amount(way)?;
        let target = self.target()?.unwrap_or_else(|| Target::Css(":root".into()));
        let mut target = self.locate(&target, Purpose::Look, Reach::None).await?;
        if target.aim.control.role == "iframe" {
            let inner = self.call.inside(&target.frame, target.aim.element).await?;
            target = self
                .call
                .locate(&inner, &Target::Css(":root".into()), Purpose::Look, Reach::None)
                .await?;
        }
        let target = self.clear(target, Action::Scroll, Some(way)).await?;
        let mark = self.arm(&target).await?;
        let moved = self.operate(&target, Operation::Scroll(amount)).await?;
        self.conclude(&target, mark, Patience::Caused, false).await?;
        if moved.is_empty() {
            self.remark(["It was already at the end.".into()]);
        } else {
            self.record.borrow_mut().scrolled =
                Some(Scrolled { frame: target.frame, pane: Ref::parse(&moved) });
        }
        Ok(format!("Scrolled {way}."))
    }

    pub(super) async fn wait(&self) -> Result<String> {
        let value = self.step.value.as_deref().map(str::trim).filter(|value| !value.is_empty());
        let Some(target) = self.target()? else {
            let ms = value.and_then(duration).or(self.timeout()?).ok_or_else(|| {
                Failure::invalid("wait needs a target: the text or control to wait for.")
            })?;
            self.watch_page().await;
            sleep(ms.min(self.call.ms_left())).await;
            return Ok(format!("Waited {ms} ms."));
        };
        let state = value.unwrap_or("visible").to_lowercase();
        let (purpose, wanted) = match state.as_str() {
            "visible" => (Purpose::Look, true),
            "hidden" => (Purpose::Look, false),
            "attached" => (Purpose::Attached, true),
            "detached" => (Purpose::Attached, false),
            _ => {
                return Err(Failure::invalid(format!(
                    "{state:?} is not a state to wait for. Give visible, hidden or attached, \
                     and the text as target."
                )));
            }
        };
        let ms = self.timeout()?.unwrap_or(WAIT_MS.min(self.call.ms_left()));
        let deadline = now() + f64::from(ms);
        self.watch_page().await;
        loop {
            let began = now();
            match self.is_present(&target, purpose).await {
                Ok(present) if present == wanted => return Ok(format!("{target} is {state}.")),
                Ok(_) | Err(Failure::Navigated) if now() < deadline => {}
                Ok(_) | Err(Failure::Navigated) => {
                    return Err(Failure::TimedOut { target: target.to_string(), state, ms });
                }
                Err(failure) => return Err(failure),
            }
            // On a huge page, looking must not take all of its time.
            sleep(POLL_MS.max((now() - began) as u32).min(500)).await;
        }
    }

    /// Makes the result show what changes during a wait.
    async fn watch_page(&self) {
        if let Ok(top) = self.page().await {
            top.tab.attach().await.ok();
            if !self.call.armed.borrow().iter().any(|armed| armed.document == top.document) {
                self.call.arm(&top, None, false).await.ok();
            }
        }
    }

    async fn is_present(&self, target: &Target, purpose: Purpose) -> Result<bool> {
        let matches = match self.call.search(&self.page().await?, target, purpose).await {
            Err(Failure::Page(Problem::Gone(_) | Problem::Recycled(_))) => return Ok(false),
            search => search?.matches,
        };
        for (frame, found) in matches {
            if purpose == Purpose::Attached
                || self.call.ask(&frame, Request::Visible(found.element)).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) async fn navigate(&self) -> Result<String> {
        let url = self
            .step
            .value
            .as_deref()
            .or(self.step.target.as_deref())
            .ok_or_else(|| Failure::invalid("navigate needs a value: the URL."))?;
        self.remark(crate::tools::tabs::go(self.call, url, false).await?);
        Ok("Navigated.".into())
    }

    pub(super) async fn history(&self) -> Result<String> {
        let (action, tab) = (self.step.action, self.call.tab().await?);
        self.call.close_alert(&tab).await;
        let top = Frame::top(&tab).await?;
        self.record.borrow_mut().url.clone_from(&top.url);
        self.call
            .clear(top.intent(Deed::Input { action, value: None, control: Box::default() }))
            .await?;
        if self.call.supervisor.admit(&top.url).is_ok() {
            tab.attach().await.ok();
        }
        let mark = tab.mark();
        match action {
            Action::Stop => {
                return tab
                    .order("Page.stopLoading", json!({}))
                    .await
                    .map(|()| "Stopped loading.".into());
            }
            Action::Reload => {
                if tab
                    .state()
                    .logs
                    .requests
                    .iter()
                    .rfind(|exchange| exchange.kind == "Document" && exchange.url == top.url)
                    .is_some_and(|page| page.method == "POST")
                {
                    return Err(Failure::invalid(
                        "This page is the answer to a form, and reloading would send that \
                         again. Use navigate.",
                    ));
                }
                chrome::run("tabs.reload", (tab.id,)).await?;
            }
            _ => self.travel(&top, if action == Action::Back { -1 } else { 1 }).await?,
        }
        tab.until(HISTORY_MS, |state| {
            state.navigations > mark.navigations || state.moves > mark.moves || state.is_halted()
        })
        .await;
        self.remark(self.call.arrive(&tab, mark).await?);
        if tab.state().generation(0) == mark.generation {
            self.call.settle(&top, tab.mark(), Patience::Caused).await?;
        }
        Ok(if action == Action::Reload { "Reloaded.".into() } else { format!("Went {action}.") })
    }

    /// The browser's own buttons skip pages that were left without a click, as ours often are.
    async fn travel(&self, top: &Frame, by: i64) -> Result<()> {
        let nowhere =
            || Failure::Ineffective(format!("There is no page to go {} to.", self.step.action));
        if !top.tab.is_attached() {
            return chrome::run(
                if by < 0 { "tabs.goBack" } else { "tabs.goForward" },
                (top.tab.id,),
            )
            .await
            .map_err(|_| nowhere());
        }
        let history: Value = top.tab.command("Page.getNavigationHistory", json!({})).await?;
        let index = usize::try_from(history["currentIndex"].as_i64().unwrap_or_default() + by)
            .map_err(|_| nowhere())?;
        let entry = &history["entries"][index];
        self.call.supervisor.admit(
            entry["url"].as_str().filter(|url| url.starts_with("http")).ok_or_else(nowhere)?,
        )?;
        self.call.arm(top, None, false).await.ok();
        ignore(top.tab.send("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })));
        Ok(())
    }

    pub(super) async fn dialog(&self) -> Result<String> {
        let tab = self.call.tab().await?;
        let dialog = tab.state().dialog.clone().ok_or_else(|| {
            Failure::invalid(
                "No native dialog is open. A dialog that the page draws is answered by \
                 clicking its buttons.",
            )
        })?;
        let answer = self.required_value("accept, dismiss, or a prompt's text")?;
        let (accept, text) = match answer.trim().to_lowercase().as_str() {
            "accept" => (true, None),
            "dismiss" => (false, None),
            _ if dialog.kind == "prompt" => (true, Some(answer.to_owned())),
            _ => {
                return Err(Failure::invalid(format!(
                    "This dialog takes accept or dismiss, not {answer:?}."
                )));
            }
        };
        let top = Frame::top(&tab).await?;
        self.record.borrow_mut().url.clone_from(&top.url);
        if accept {
            let deed = Deed::AcceptDialog {
                kind: dialog.kind.clone(),
                message: dialog.message.clone(),
                text: text.clone(),
            };
            let url =
                if dialog.url.starts_with("http") { dialog.url.clone() } else { top.url.clone() };
            let cleared = self.call.clear(Intent { url, ..top.intent(deed) }).await;
            // No to leaving means staying. An open box would freeze the page for the next run.
            if cleared.is_err() && dialog.kind == "beforeunload" {
                tab.update(|state| (state.dialog, state.navigating) = Default::default());
                ignore(tab.send("Page.handleJavaScriptDialog", json!({ "accept": false })));
            }
            cleared?;
            if tab.state().dialog.as_ref() != Some(&dialog) {
                return Err(Failure::ApprovalVoid);
            }
        }
        let mark = tab.mark();
        tab.update(|state| state.dialog = None);
        tab.send(
            "Page.handleJavaScriptDialog",
            json!({ "accept": accept, "promptText": text.unwrap_or(dialog.default_prompt) }),
        )
        .await?;
        if dialog.kind == "beforeunload" {
            if accept {
                tab.until(HISTORY_MS, |state: &State| {
                    state.navigating.contains_key(&0)
                        || state.generation(0) > mark.generation
                        || state.is_halted()
                })
                .await;
                self.remark(self.call.arrive(&tab, mark).await.unwrap_or_default());
            } else {
                tab.update(|state| state.navigating.clear());
            }
        } else {
            let effects = self.call.settle(&top, mark, Patience::Caused).await?;
            self.remark(effects.remarks);
            self.call.judge(&top, mark, &effects.settled, false).await?;
        }
        Ok(if accept { "Accepted the dialog." } else { "Dismissed the dialog." }.into())
    }
}
