//! `act`: runs a batch of steps, and tells each outcome and what changed.

use chrome::tabs;
use protocol::{
    output::{Output, Status},
    page::{Budget, Start},
    step::{Action, Step},
    target::Ref,
    text::clip,
    tools::browser::Act,
};
use serde_json::json;

use crate::{
    browser::ignore,
    call::Call,
    failure::{Failure, Result},
    page::{frame::Frame, view::DEFAULT_BUDGET},
    redact,
    steps::{Run, Scrolled},
};

const MOST_STEPS: usize = 50;
/// In a longer batch, steps that went just as asked are counted rather than listed.
const LISTED: usize = 4;

struct Outcome {
    status: Status,
    text: String,
    noteworthy: bool,
}

pub async fn run(call: &Call<'_>, Act { steps, guard, quiet }: Act) -> Result<Output> {
    if !(1..=MOST_STEPS).contains(&steps.len()) {
        return Err(Failure::invalid(format!(
            "act takes 1 to {MOST_STEPS} steps, not {}.",
            steps.len()
        )));
    }
    if let Some(guard) = guard.as_deref().map(str::trim).filter(|guard| !guard.is_empty()) {
        check_guard(call, guard).await?;
    }
    let (watching, first_tab) = (tabs::in_front(), call.holder.current());
    let mut outcomes: Vec<Outcome> = Vec::new();
    let (mut scrolled, mut pending) = (None, Vec::new());
    for (at, step) in steps.iter().enumerate() {
        call.supervisor.progress(&progress(step, at, steps.len()));
        let run = Run::new(call, step, steps.get(at + 1));
        let result = match call.ms_left() {
            0 => Err(Failure::invalid(
                "The call ran out of time before this step. Send it and the rest again.",
            )),
            _ => Box::pin(run.perform()).await,
        };
        let outcome = conclude(call, &run, result);
        let record = run.record.into_inner();
        (scrolled, pending) = (record.scrolled, record.pending);
        outcomes.push(outcome);
        if outcomes[at].status != Status::Done {
            break;
        }
    }
    // A link that opens a tab brings it to the front, and the user may be busy elsewhere.
    if let Ok(Some(watching)) = watching.await
        && Some(watching.id) != first_tab
        && call.holder.current() != first_tab
        && let Ok(Some(shown)) = tabs::in_front().await
        && call.holder.opened(shown.id)
    {
        ignore(chrome::run("tabs.update", (watching.id, json!({ "active": true }))));
    }

    let status = outcomes.last().map_or(Status::Done, |last| last.status);
    let mut text = summary(&outcomes, steps.len());
    let acted = outcomes.len() > 1 || status == Status::Done || call.acted.get();
    let lease = call.holder.current().and_then(|id| call.holder.engine.leased(id));
    let has_dialog = lease.is_some_and(|tab| tab.state().dialog.is_some());
    if acted && (!quiet || has_dialog) {
        let seen = observe(call, scrolled)
            .await
            .unwrap_or_else(|failure| call.screen(failure).to_string());
        if !text.contains(&seen) {
            text.extend(["\n", &seen]);
        }
    }
    call.note_pending(&pending);
    Ok(Output::new(status, text))
}

fn conclude(call: &Call<'_>, run: &Run<'_>, result: Result<String>) -> Outcome {
    let result = result.map_err(|failure| call.screen(failure));
    let status = result.as_ref().map_or_else(Failure::status, |_| Status::Done);
    call.report(status);
    let remarks = run.record.borrow().remarks.clone();
    let noteworthy = status != Status::Done || !remarks.is_empty();
    let mut text = [vec![result.clone().unwrap_or_else(|failure| failure.to_string())], remarks]
        .concat()
        .join(" ");
    call.holder.engine.secrets.strike(&mut text);
    call.supervisor.stepped(run.report(&result, &text));
    Outcome { status, text, noteworthy }
}

/// Values are left out, since one may be a password.
fn progress(step: &Step, at: usize, count: usize) -> String {
    let what = format!("{} {}", step.action, clip(step.target.as_deref().unwrap_or_default(), 60));
    let what = if step.action == Action::Navigate { "navigate" } else { what.trim() };
    if count > 1 { format!("{}/{count} {what}", at + 1) } else { what.into() }
}

async fn check_guard(call: &Call<'_>, guard: &str) -> Result<()> {
    let top = call.page().await?;
    let holds = match (Ref::parse(guard), guard.strip_suffix('*')) {
        (Some(number), _) => call.issuer(&top, number).await?.is_some(),
        (None, Some(start)) => top.url.starts_with(start),
        (None, None) => crate::page::address::web_address(guard, Some(&top.url))? == top.url,
    };
    let now_at = clip(&redact::credentials(&top.url), 200);
    holds.then_some(()).ok_or_else(|| {
        Failure::invalid(format!(
            "No step was run: the guard {guard} does not hold, as the tab now shows {now_at}. \
             Take a snapshot and plan again."
        ))
    })
}

fn summary(outcomes: &[Outcome], asked: usize) -> String {
    if let ([only], 1) = (outcomes, asked) {
        return only.text.clone();
    }
    let mut lines = Vec::new();
    let mut number = 1;
    for group in outcomes
        .chunk_by(|one, next| outcomes.len() > LISTED && !one.noteworthy && !next.noteworthy)
    {
        lines.push(match group {
            [only] if only.status == Status::Done => format!("{number}. {}", only.text),
            [only] => format!("{number}. Stopped here. {}", only.text),
            _ => format!("Steps {number}-{} done.", number + group.len() - 1),
        });
        number += group.len();
    }
    match asked - outcomes.len() {
        0 => {}
        1 => lines.push(format!("Step {asked} was not run.")),
        _ => lines.push(format!("Steps {number}-{asked} were not run.")),
    }
    lines.join("\n")
}

/// What the caller needs to see of the page now.
async fn observe(call: &Call<'_>, scrolled: Option<Scrolled>) -> Result<String> {
    let tab = call.tab().await?;
    let dialog = tab.state().dialog.clone();
    if let Some(dialog) = dialog {
        call.clear_read(&tab, &dialog.url).await?;
        return Ok(dialog.describe());
    }
    if let Some(Scrolled { frame, pane }) = scrolled {
        let start = pane.map_or(Start::Viewport, Start::Element);
        return call.snapshot(&frame, start, Budget { usual: 0, ..DEFAULT_BUDGET }).await;
    }
    let top = call.page().await?;
    let before: Option<Frame> =
        call.armed.borrow().iter().find(|frame| frame.document == top.document).cloned();
    let path = |url: &str| url.split(['?', '#']).next().map(str::to_owned);
    let same_view = before.as_ref().is_some_and(|before| path(&before.url) == path(&top.url));
    let changes = if same_view { call.changes(&top).await } else { None };
    let Some(mut lines) = changes else { return call.current_snapshot(DEFAULT_BUDGET).await };
    if before.is_some_and(|before| before.url != top.url) {
        lines
            .insert(0, format!("The address is now {}", clip(&redact::credentials(&top.url), 160)));
        // A link to a place in the page changes nothing but what is in view.
        if lines.len() == 1 && top.url.contains('#') {
            return call.current_snapshot(DEFAULT_BUDGET).await;
        }
    }
    Ok(if lines.is_empty() { "No other change on the page.".into() } else { lines.join("\n") })
}
