//! Runs plain steps. Neighbours go to the executor as one batch, so that a replay is as fast as
//! the same steps sent by hand, and are still shown one by one.

use std::cell::{Cell, RefCell};

use protocol::{
    output::{Output, Status, dialog_opened},
    procedure::Report,
    step::{Action, Step},
    tools::browser::{Act, BrowserCall, Snapshot},
};
use serde_json::json;
use url::Url;

use super::{Halt, Replay, Trust, check};
use crate::procedure::{Kind, home_page, is_on, repair, template};

/// A batch shares one deadline, so it stays well under the executor's limit of 50.
const BATCH: usize = 25;

fn act(steps: Vec<Step>) -> BrowserCall {
    BrowserCall::Act(Act { steps, quiet: true, ..Act::default() })
}

/// Whether the executor says that a confirm box or prompt is still open.
fn awaits_answer(text: &str) -> bool {
    ["confirm", "prompt", "beforeunload"].iter().any(|kind| text.contains(&dialog_opened(kind)))
}

/// A long wait needs the whole of a call's deadline.
fn is_slow(step: &Step) -> bool {
    step.timeout.as_ref().and_then(|ms| ms.parse::<u64>().ok()).is_some_and(|ms| ms > 5000)
}

impl Replay<'_> {
    /// The step at `op`, with its repair if it has one, before values are put in.
    fn written(&self, op: usize) -> Option<Step> {
        let Kind::Step { step, .. } = &self.procedure.ops.get(op)?.kind else { return None };
        Some(Step {
            target: self.repairs.borrow().get(&op).cloned().or(step.target.clone()),
            ..step.clone()
        })
    }

    /// A path is taken on the current page's site or, away from the domain, on the domain.
    pub(super) async fn absolute(&self, address: &str) -> String {
        if !address.starts_with('/') {
            return address.into();
        }
        let (page, domain) = (self.stage.url().await, &self.procedure.domain);
        let base = if domain.is_empty() || is_on(domain, &page) { page } else { home_page(domain) };
        Url::parse(&base).and_then(|base| base.join(address)).map_or(address.into(), Into::into)
    }

    /// The steps from `first` on that can go together.
    async fn batch(&self, first: usize) -> Result<Vec<Step>, String> {
        let is_repaired = |op| self.repairs.borrow().contains_key(&op);
        let mut batch = Vec::new();
        for op in first..first + BATCH {
            let Some(step) = self.written(op) else { break };
            let filled = template::step(&step, &|name| self.lookup(name));
            let is_path = |step: &Step| {
                step.action == Action::Navigate
                    && step.value.as_ref().is_some_and(|to| to.starts_with('/'))
            };
            let stands_alone = is_slow(&step) || is_repaired(op);
            if op > first && (stands_alone || filled.as_ref().map_or(true, is_path)) {
                break;
            }
            let mut step = filled?;
            if is_path(&step) {
                step.value = Some(self.absolute(&step.value.unwrap_or_default()).await);
            }
            batch.push(step);
            if stands_alone {
                break;
            }
        }
        Ok(batch)
    }

    fn begin(&self, step: &Step) {
        let shown =
            Step { value: step.value.as_deref().map(|value| self.masked(value)), ..step.clone() };
        let mut arguments = json!(shown);
        if step.action == Action::Navigate {
            arguments = json!({ "url": shown.value });
        }
        self.stage.begin(self.at(), &step.action.to_string(), arguments);
    }

    /// Runs the batch at the current operation, and returns the index of the one after it.
    pub(super) async fn steps(&self) -> Result<usize, Halt> {
        let first = self.at();
        let batch = self.batch(first).await?;
        let trust =
            if self.repairs.borrow().contains_key(&first) { Trust::Repair } else { Trust::Literal };
        let (failure, open) = (RefCell::new(None), Cell::new(true));
        self.begin(&batch[0]);
        let stepped = |report: Report| {
            self.stage.end(&Output::new(report.status, self.masked(&report.text)));
            open.set(false);
            if report.status != Status::Done {
                return drop(failure.replace(Some(report)));
            }
            self.state.borrow_mut().at += 1;
            if let Some(next) = batch.get(self.at() - first) {
                self.begin(next);
                open.set(true);
            }
        };
        let mut output = self.stage.call(act(batch.clone()), trust, &stepped).await;
        output.text = self.masked(&output.text);
        if open.get() {
            // The executor also ends a batch early when a dialog opens, with nothing amiss.
            let cut_short = Output::failed(format!("This step was not run. {}", output.text));
            let output = if output.is_error() { &output } else { &cut_short };
            self.stage.end(output);
            check(output)?;
        }
        match failure.take() {
            Some(miss) if miss.unresolved && trust == Trust::Literal => self.mend(&miss).await?,
            Some(report) => check(&Output::new(report.status, report.text))?,
            // The page may complain only once the last step has settled.
            None if output.is_error() => {
                self.state.borrow_mut().at -= 1;
                check(&output)?;
            }
            None if self.at() == self.procedure.ops.len() && awaits_answer(&output.text) => {
                self.state.borrow_mut().unanswered = true;
            }
            None => {}
        }
        Ok(self.at())
    }

    /// Runs one step with no row on the timeline.
    pub(super) async fn one(&self, step: Step, trust: Trust) -> (Output, Option<Report>) {
        let report = RefCell::new(None);
        let output =
            self.stage.call(act(vec![step]), trust, &|told| drop(report.replace(Some(told)))).await;
        (output, report.take())
    }

    /// Has a model find the current step's element, runs the step there, and offers the fix.
    async fn mend(&self, miss: &Report) -> Result<(), Halt> {
        let op = self.at();
        let Some(target) = self.find_again(op, miss).await else {
            return Err(miss.text.clone().into());
        };
        self.repairs.borrow_mut().insert(op, target.clone());
        let result = Box::pin(self.steps()).await;
        match result {
            Ok(_) => repair::diff(self.procedure, op, &target)
                .into_iter()
                .for_each(|diff| self.stage.repaired(diff)),
            Err(_) => drop(self.repairs.borrow_mut().remove(&op)),
        }
        result.map(drop)
    }

    async fn find_again(&self, op: usize, miss: &Report) -> Option<String> {
        let step = self.written(op)?;
        let old = repair::mendable(&step)?;
        let (model, window) = self.stage.repairer().await?;
        let look =
            Snapshot { max_tokens: Some((window as usize / 2).min(4000)), ..Snapshot::default() };
        let page = self.stage.call(BrowserCall::Snapshot(look), Trust::Literal, &|_| {}).await;
        check(&page).ok()?;
        let filled = template::step(&step, &|name| self.lookup(name)).ok()?;
        let around = [op.checked_sub(1), Some(op + 1)].map(|op| self.written(op?));
        let seen = self.masked(&format!("{}\n\n{}", miss.text, page.text));
        let named = repair::ask(&*model, window, &filled, &around, &seen).await?;
        // Scrolling to the element changes nothing, and tells its lasting name.
        let (_, found) =
            self.one(Step::new(Action::Scroll, Some(&named), None), Trust::Repair).await;
        let found = found.filter(|found| found.status == Status::Done)?.step.target?;
        repair::merge(self.procedure, &old, &found)
    }
}
