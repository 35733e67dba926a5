//! Runs one step: finds its target, clears it with the gate, sends it, and checks the result.

mod cell;
mod choose;
mod drag;
mod edit;
mod keyboard;
mod login;
mod page;
mod pointer;
mod readback;
mod upload;

use std::cell::RefCell;

use protocol::{
    intent::{Deed, Intent},
    page::{Aim, Operation, Purpose, Reach, Request, Settled},
    procedure::Report,
    step::{Action, Step},
    target::Target,
};

pub use self::page::Scrolled;
use crate::{
    browser::{now, sleep},
    call::Call,
    failure::{Failure, Result},
    page::{
        locate::Located,
        settle::{Mark, Patience, SETTLE_MS},
    },
};

/// How long a later step of a batch waits for its target, beyond what the probe can see coming.
const APPEARING_MS: u32 = 1000;
const POLL_MS: u32 = 50;

/// One step under way.
pub struct Run<'a> {
    pub call: &'a Call<'a>,
    pub step: &'a Step,
    /// The step after it, which decides whether to wait for this one's effects.
    pub next: Option<&'a Step>,
    pub record: RefCell<Record>,
}

/// What a step leaves behind besides its outcome.
#[derive(Default)]
pub struct Record {
    pub tab: Option<protocol::TabId>,
    pub url: String,
    pub aim: Option<Aim>,
    /// A drag's destination, as a durable target.
    pub destination: Option<String>,
    /// Things that the caller must be told even in a long batch.
    pub remarks: Vec<String>,
    pub pending: Vec<String>,
    pub scrolled: Option<Scrolled>,
    /// `select` has opened its list.
    opened: bool,
}

impl<'a> Run<'a> {
    pub fn new(call: &'a Call<'a>, step: &'a Step, next: Option<&'a Step>) -> Self {
        Run { call, step, next, record: RefCell::default() }
    }

    /// Returns a sentence that says what was done.
    pub async fn perform(&self) -> Result<String> {
        use Action::*;
        if let Some(tab) = &self.step.tab {
            crate::tools::tabs::switch(self.call, tab).await?;
        }
        self.record.borrow_mut().tab = self.call.holder.current();
        match self.step.action {
            Click | DoubleClick | RightClick => self.click().await,
            Hover => self.hover().await,
            Check | Uncheck => self.check().await,
            MouseDown | MouseUp => self.mouse_button().await,
            Submit => self.submit().await,
            Drag => self.drag().await,
            Fill => self.fill().await,
            Paste => self.paste().await,
            Upload => self.upload().await,
            Login => self.login().await,
            Select => self.select().await,
            Focus => self.focus().await,
            Type => self.type_text().await,
            Press | KeyDown | KeyUp => self.keys().await,
            Scroll => self.scroll().await,
            Wait => self.wait().await,
            Navigate => self.navigate().await,
            Back | Forward | Reload | Stop => self.history().await,
            Dialog => self.dialog().await,
        }
    }

    /// How the step went, for a recorder.
    pub fn report(&self, outcome: &Result<String>, text: &str) -> Report {
        let record = self.record.borrow();
        let mut step = self.step.clone();
        let secret = record.aim.as_ref().and_then(|aim| aim.control.secret);
        step.target =
            step.target.map(|given| record.aim.as_ref().map_or(given, |aim| aim.durable.clone()));
        step.value = record
            .destination
            .clone()
            .or(step.value)
            .filter(|_| secret.is_none() || !enters_text(step.action));
        Report {
            step,
            status: outcome
                .as_ref()
                .map_or_else(Failure::status, |_| protocol::output::Status::Done),
            text: text.into(),
            tab: record.tab.or(self.call.holder.current()),
            url: record.url.clone(),
            label: record.aim.as_ref().map(|aim| aim.control.name.clone()).unwrap_or_default(),
            secret,
            unresolved: outcome.as_ref().is_err_and(Failure::is_unresolved),
        }
    }

    fn target(&self) -> Result<Option<Target>> {
        Ok(self
            .step
            .target
            .as_deref()
            .filter(|text| !text.trim().is_empty())
            .map(str::parse)
            .transpose()?)
    }

    fn required_target(&self) -> Result<Target> {
        self.target()?.ok_or_else(|| {
            Failure::invalid(format!(
                "{} needs a target, such as @e12 or button \"Save\".",
                self.step.action
            ))
        })
    }

    fn required_value(&self, what: &str) -> Result<&'a str> {
        self.step
            .value
            .as_deref()
            .ok_or_else(|| Failure::invalid(format!("{} needs a value: {what}.", self.step.action)))
    }

    /// The step's own timeout in milliseconds, within what is left of the call.
    fn timeout(&self) -> Result<Option<u32>> {
        let Some(text) =
            self.step.timeout.as_deref().map(str::trim).filter(|text| !text.is_empty())
        else {
            return Ok(None);
        };
        let ms = duration(text).ok_or_else(|| {
            Failure::invalid(format!("{text:?} is not a timeout. Give milliseconds, such as 5000."))
        })?;
        Ok(Some(ms.min(self.call.ms_left())))
    }

    async fn page(&self) -> Result<crate::page::frame::Frame> {
        let top = self.call.page().await?;
        self.call.holder.state.borrow_mut().borrowed = false;
        let mut record = self.record.borrow_mut();
        if record.url.is_empty() {
            record.url.clone_from(&top.url);
        }
        Ok(top)
    }

    /// Finds the target. If earlier steps may still be bringing it about, it waits for them.
    async fn locate(&self, target: &Target, purpose: Purpose, reach: Reach) -> Result<Located> {
        let attempt = async || {
            let top = self.page().await?;
            // Attaching shows a bar that moves the page, so it comes before any measuring.
            self.call.prefer_debugger(&top.tab).await?;
            self.call.locate(&top, target, purpose, reach).await
        };
        let located = self.patiently(attempt).await?;
        self.record.borrow_mut().aim.get_or_insert_with(|| located.aim.clone());
        Ok(located)
    }

    async fn patiently<T>(&self, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
        let (began, earlier) = (now(), self.call.armed.borrow().last().cloned());
        let ms = self.timeout()?.unwrap_or(if self.call.acted.get() { APPEARING_MS } else { 0 });
        let mut earlier = earlier.filter(|_| ms > 0);
        loop {
            match attempt().await {
                Err(failure)
                    if failure.may_pass()
                        && (earlier.is_some() || now() < began + f64::from(ms)) =>
                {
                    match earlier.take() {
                        Some(frame) => {
                            _ = self
                                .call
                                .ask::<Settled>(
                                    &frame,
                                    Request::Settle { ms: SETTLE_MS, watch: false },
                                )
                                .await
                        }
                        None => sleep(POLL_MS).await,
                    }
                }
                outcome => return outcome,
            }
        }
    }

    /// Clears input to a control. If a person was asked, the control must be as it was shown.
    async fn clear(&self, target: Located, action: Action, value: Option<&str>) -> Result<Located> {
        if !self.call.clear(intent(&target, action, value)).await?.asked {
            return Ok(target);
        }
        let (element, reach) = target.origin;
        let again = self.call.aim(&target.frame, element, reach).await.ok();
        again
            .filter(|again| {
                again.aim.control == target.aim.control && again.aim.element == target.aim.element
            })
            .ok_or(Failure::ApprovalVoid)
    }

    async fn arm(&self, target: &Located) -> Result<Mark> {
        self.call.arm(&target.frame, Some(target.aim.element), false).await
    }

    async fn operate(&self, target: &Located, operation: Operation) -> Result<String> {
        self.call
            .ask(&target.frame, Request::Operate { element: target.aim.element, operation })
            .await
    }

    /// Waits for the step's effects, and fails it if the page rejected it.
    async fn conclude(
        &self,
        target: &Located,
        mark: Mark,
        patience: Patience,
        submits: bool,
    ) -> Result<Settled> {
        let effects = self.call.settle(&target.frame, mark, patience).await?;
        self.remark(effects.remarks);
        if patience != Patience::None {
            self.record.borrow_mut().pending.clone_from(&effects.settled.pending);
        }
        self.call.judge(&target.frame, mark, &effects.settled, submits).await?;
        Ok(effects.settled)
    }

    /// Filling one field need not wait for its suggestions when the next step fills another.
    fn edit_patience(&self) -> Patience {
        let fills_next =
            self.next.is_some_and(|next| next.action == Action::Fill && next.tab.is_none());
        if fills_next { Patience::None } else { Patience::Caused }
    }

    fn remark(&self, remarks: impl IntoIterator<Item = String>) {
        self.record.borrow_mut().remarks.extend(remarks);
    }
}

fn enters_text(action: Action) -> bool {
    matches!(action, Action::Fill | Action::Type | Action::Paste)
}

fn intent(target: &Located, action: Action, value: Option<&str>) -> Intent {
    let value = value.map(str::to_owned);
    target.frame.intent(Deed::Input {
        action,
        value,
        control: Box::new(target.aim.control.clone()),
    })
}

/// Milliseconds, written bare or as `500ms` or `2s`.
fn duration(text: &str) -> Option<u32> {
    let (number, unit) = match text.strip_suffix("ms") {
        Some(number) => (number, 1.0),
        None => text.strip_suffix('s').map_or((text, 1.0), |number| (number, 1000.0)),
    };
    number
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| *number >= 0.0)
        .map(|number| (number * unit) as u32)
}

/// The intents of the steps whose targets can be found on the page as it is. Others, such as the
/// button of a dialog that has yet to open, are passed over.
pub async fn foresee(call: &Call<'_>, steps: &[Step]) -> Vec<Intent> {
    let look = async |step: &Step| {
        let top = crate::page::frame::Frame::top(&call.tab().await.ok()?).await.ok()?;
        let target: Target = step.target.as_deref()?.parse().ok()?;
        let purpose = if enters_text(step.action) || step.action == Action::Select {
            Purpose::Edit
        } else {
            Purpose::Press
        };
        let located = call.locate(&top, &target, purpose, Reach::None).await.ok()?;
        Some(intent(&located, step.action, step.value.as_deref()))
    };
    let mut intents = Vec::new();
    for step in steps
        .iter()
        .filter(|step| !matches!(step.action, Action::Wait | Action::Scroll | Action::Dialog))
        .take_while(|step| {
            step.tab.is_none()
                && !matches!(step.action, Action::Navigate | Action::Back | Action::Forward)
        })
    {
        intents.extend(look(step).await);
    }
    intents
}
