//! A procedure's schedules and their history.

use leptos::prelude::*;
use protocol::{
    chat::Outcome,
    procedure::{Listed, Param, PastRun, Request, Rhythm, RunState, Schedule, Scheduled, Watch},
};
use serde::de::IgnoredAny;

use super::{group, open_panel};
use crate::{
    app::App,
    format,
    procedures::{about, value_fields},
    widgets::{Icon, button, field, icon_button, input},
};

const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const WATCHES: [(Watch, &str); 4] = [
    (Watch::Changes, "A value changes"),
    (Watch::Falls, "A number falls"),
    (Watch::Rises, "A number rises"),
    (Watch::Nothing, "Only when it fails"),
];

pub fn schedules(app: App, listed: Memo<Option<Listed>>) -> AnyView {
    let editing = RwSignal::new(None::<Schedule>);
    let add = move || {
        let procedure =
            listed.get_untracked().map(|listed| listed.saved.draft.id).unwrap_or_default();
        let rhythm = Rhythm::At { minute: 9 * 60 };
        editing.set(Some(Schedule {
            id: String::new(),
            procedure,
            values: Default::default(),
            rhythm,
            days: [true; 7],
            watch: Watch::Changes,
            enabled: true,
        }));
    };
    let params = move || {
        listed.get_untracked().and_then(|listed| listed.outline.ok()).unwrap_or_default().params
    };
    let rows = move || {
        listed
            .get()
            .into_iter()
            .flat_map(|listed| listed.schedules)
            .map(|one| row(app, one, editing))
            .collect_view()
    };
    let contents = view! {
        <ul id="schedules" class="items">{rows}</ul>
        {move || match editing.get() {
            Some(schedule) => form(app, schedule, params(), editing),
            None => button("button", "Add a schedule", add),
        }}
    };
    group(
        "Schedules",
        "It runs in a background tab while the browser is open. A step that cannot be undone \
         waits for you.",
        contents,
    )
}

fn clock(minute: u32) -> String {
    format!("{:02}:{:02}", minute / 60, minute % 60)
}

fn words(schedule: &Schedule) -> String {
    let days: Vec<&str> =
        DAYS.into_iter().zip(schedule.days).filter_map(|(day, on)| on.then_some(day)).collect();
    let days = if days.len() == DAYS.len() { "every day".into() } else { days.join(", ") };
    match schedule.rhythm {
        Rhythm::Every { minutes } => {
            format!("Every {}, {days}", format::count(minutes.into(), "minute"))
        }
        Rhythm::At { minute } => format!("At {}, {days}", clock(minute)),
    }
}

fn moment(at: u64) -> String {
    format!("{} {}", format::date(at), format::clock(at))
}

fn row(
    app: App,
    Scheduled { schedule, next, history, .. }: Scheduled,
    editing: RwSignal<Option<Schedule>>,
) -> AnyView {
    let (title, enabled) = (words(&schedule), schedule.enabled);
    let state = if enabled { format!("Next: {}", moment(next)) } else { "Off".into() };
    let notes: Vec<String> =
        std::iter::once(state).chain(schedule.values.values().cloned()).collect();
    let schedule = StoredValue::new(schedule);
    let flip = move |event| {
        app.tell(about(Request::SaveSchedule(Schedule {
            enabled: event_target_checked(&event),
            ..schedule.get_value()
        })))
    };
    let run = move || app.tell(about(Request::RunSchedule { id: schedule.get_value().id }));
    let edit = move || editing.set(Some(schedule.get_value()));
    let delete = move || app.tell(about(Request::DeleteSchedule { id: schedule.get_value().id }));
    let runs = (!history.is_empty()).then(|| {
        let runs = history.into_iter().map(|run| past_run(app, run)).collect_view();
        view! { <ul class="past-runs" tabindex="0" aria-label="Run history">{runs}</ul> }
    });
    view! {
        <li>
            <div class="line">
                <input type="checkbox" aria-label="Enabled" prop:checked=enabled on:change=flip />
                <span class="stack grow"><b>{title}</b><small>{notes.join(" · ")}</small></span>
                {button("button small", "Run now", run)}
                {icon_button(Icon::Edit, "Edit schedule", edit)}
                {icon_button(Icon::Trash, "Delete schedule", delete)}
            </div>
            {runs}
        </li>
    }
    .into_any()
}

fn past_run(app: App, run: PastRun) -> AnyView {
    let (label, bad) = match run.state {
        RunState::Missed => ("Missed", true),
        RunState::Running => ("Running", false),
        RunState::Ended(Outcome::Done) => ("Done", false),
        RunState::Ended(Outcome::Stopped) => ("Stopped", false),
        RunState::Ended(Outcome::Interrupted) => ("Interrupted", true),
        RunState::Ended(_) => ("Failed", true),
    };
    let show = run.chat.map(|chat| {
        button("button small", "Show", move || {
            open_panel(app);
            app.tell(about(Request::ShowRun { chat: chat.clone() }));
        })
    });
    view! {
        <li class="line">
            <time>{moment(run.at)}</time>
            <b class:error=bad>{label}</b>
            <small class="grow">{run.note}</small>
            {show}
        </li>
    }
    .into_any()
}

fn form(
    app: App,
    start: Schedule,
    params: Vec<Param>,
    editing: RwSignal<Option<Schedule>>,
) -> AnyView {
    let (minutes, minute) = match start.rhythm {
        Rhythm::Every { minutes } => (Some(minutes), 9 * 60),
        Rhythm::At { minute } => (None, minute),
    };
    let by_interval = RwSignal::new(minutes.is_some());
    let (interval, time) =
        (RwSignal::new(minutes.unwrap_or(60).to_string()), RwSignal::new(clock(minute)));
    let (days, watch) = (start.days.map(RwSignal::new), RwSignal::new(start.watch));
    let mut values = start.values.clone();
    values.retain(|name, _| params.iter().any(|param| param.name == *name));
    let values = RwSignal::new(values);
    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        // The browser has checked both fields, and the worker checks their range.
        let number = |text: &str| text.parse::<u32>().unwrap_or_default();
        let rhythm = match by_interval.get_untracked() {
            true => Rhythm::Every { minutes: number(&interval.get_untracked()) },
            false => Rhythm::At {
                minute: time
                    .get_untracked()
                    .split(':')
                    .take(2)
                    .fold(0, |sum, part| sum * 60 + number(part)),
            },
        };
        let schedule = Schedule {
            rhythm,
            days: days.map(|day| day.get_untracked()),
            watch: watch.get_untracked(),
            values: values.get_untracked(),
            ..start.clone()
        };
        app.dismiss_problem();
        app.ask(about(Request::SaveSchedule(schedule)), move |_: IgnoredAny| {
            _ = editing.try_set(None)
        });
    };
    let day = |(name, on): (&'static str, RwSignal<bool>)| {
        view! { <label class="line"><input type="checkbox" bind:checked=on />{name}</label> }
    };
    let option = move |(kind, label): (Watch, &'static str)| {
        view! { <option selected=kind == watch.get_untracked()>{label}</option> }
    };
    let watched = move |event| {
        watch.set(
            WATCHES
                .iter()
                .find(|(_, label)| *label == event_target_value(&event))
                .map_or(Watch::Changes, |found| found.0),
        )
    };
    let choose_rhythm = move |event| by_interval.set(event_target_value(&event) == "interval");
    let rhythm = view! {
        <select id="rhythm" on:change=choose_rhythm>
            <option value="time">"At a time of day"</option>
            <option value="interval" selected=minutes.is_some()>"At an interval"</option>
        </select>
    };
    let when = move || match by_interval.get() {
        true => field(
            "Minutes",
            input("minutes", "number", interval).attr("min", 1).attr("required", true),
        ),
        false => field("Time", input("time", "time", time).attr("required", true)),
    };
    let watches = view! { <select id="watch" on:change=watched>{WATCHES.map(option)}</select> };
    view! {
        <form class="procedure-editor" aria-label="Schedule" on:submit=save>
            <div class="pair">{field("Run", rhythm)}{when}</div>
            <div class="buttons days" role="group" aria-label="Days">
                {DAYS.into_iter().zip(days).map(day).collect_view()}
            </div>
            {value_fields(params, values, true.into())}
            {field("Notify me when", watches)}
            <div class="buttons">
                <button type="submit" class="button primary">"Save schedule"</button>
                {button("button", "Cancel", move || editing.set(None))}
            </div>
        </form>
    }
    .into_any()
}
