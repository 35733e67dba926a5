//! The agent's mode, its progress through the plan, and the running tool.

use leptos::prelude::*;
use protocol::{
    chat::{Activity, Body, PlanStep, ToolRow},
    mode::Mode,
};

use super::{
    session::Session,
    tool_row::{call_details, status_label},
};
use crate::widgets::{Icon, popover};

pub fn state_bar(session: Session) -> impl IntoView {
    view! {
        <div class="state-bar line" role="group" aria-label="Agent state">
            {mode(session)}{plan(session)}{activity(session)}
        </div>
    }
}

fn mode(session: Session) -> impl IntoView {
    let current = session.select(|state| state.chat.mode);
    let item = move |mode: Mode| {
        view! {
            <li class="choice" aria-current=move || (current.get() == mode).then_some("true")>
                <span class="stack grow">
                    <b class="mode">{mode.name()}</b>
                    <small>{mode.purpose()}</small>
                </span>
                {move || (current.get() == mode).then(|| Icon::Check.view())}
            </li>
        }
    };
    let face = view! {
        <span class="dot" class:on=session.running></span>
        <span><span class="mode">{move || current.get().name()}</span>" mode"</span>
    };
    popover("modes", "Modes", face, move || {
        view! {
            <ul>{Mode::ALL.map(item)}</ul>
            <p class="muted">"The agent changes mode by itself as it works."</p>
        }
    })
}

fn plan(session: Session) -> impl IntoView {
    let plan = session.select(|state| state.chat.plan.clone());
    let face = move || match plan.get() {
        steps if steps.is_empty() => "No steps".into(),
        steps => format!("Steps {}/{}", steps.iter().filter(|step| step.done).count(), steps.len()),
    };
    let item = |step: PlanStep| {
        view! {
            <li class:done=step.done>
                <span class="tick">{step.done.then(|| Icon::Check.view())}</span>
                <span>{step.text}</span>
                {step.done.then(|| view! { <span class="unseen">" (done)"</span> })}
            </li>
        }
    };
    let steps = move || match plan.get() {
        steps if steps.is_empty() => {
            view! { <p class="muted">"The agent writes a plan for jobs of several stages."</p> }
                .into_any()
        }
        steps => {
            view! { <ol class="plan">{steps.into_iter().map(item).collect_view()}</ol> }.into_any()
        }
    };
    popover("plan", "Plan", face, move || steps)
}

fn activity(session: Session) -> impl IntoView {
    let activity = session.select(|state| state.chat.activity.clone());
    let tool = move |index| match session.entry(index)?.body {
        Body::Tool(tool) => Some(tool),
        _ => None,
    };
    let label = Memo::new(move |_| match activity.get() {
        Activity::Idle => "Idle".into(),
        Activity::Thinking => "Waiting for the model".into(),
        Activity::Backoff { .. } => "Waiting to retry".into(),
        Activity::Approval => "Needs your approval".into(),
        Activity::Paused { .. } => "Paused".into(),
        Activity::Tool { entry } => tool(entry).map(|tool| tool.name).unwrap_or_default(),
    });
    let busy =
        Memo::new(move |_| matches!(activity.get(), Activity::Tool { .. } | Activity::Thinking));
    let face = view! {
        {move || busy.get().then(|| Icon::Spinner.view())}
        <span class="clip">{label}</span>
    };
    let details = |tool: ToolRow| {
        view! {
            <p><b>{tool.name.clone()}</b>" "<small>{status_label(tool.status)}</small></p>
            {call_details(&tool)}
        }
    };
    popover("call", "Latest tool call", face, move || {
        let latest = Memo::new(move |_| (0..session.rows.read().len() as u32).rev().find_map(tool));
        move || match latest.get() {
            Some(tool) => details(tool).into_any(),
            None => view! { <p class="muted">"No tool has run in this chat."</p> }.into_any(),
        }
    })
}
