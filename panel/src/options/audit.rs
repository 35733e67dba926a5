//! Options → Activity: the audit log.

use std::collections::BTreeSet;

use leptos::prelude::*;
use protocol::{
    audit::{MAX_RECORDS, Record, Ruling},
    file::Dataset,
    output::Status,
    panel::Request,
};
use serde::de::IgnoredAny;

use super::{confirm::confirming_button, group};
use crate::{app::App, files, format, widgets::button};

/// How many more rows are drawn at a time.
const PAGE: usize = 100;
const COLUMNS: [&str; 6] = ["Time", "Site", "Step", "Asked by", "Decision", "Outcome"];
const RULINGS: [Ruling; 4] = [Ruling::Ran, Ruling::Approved, Ruling::Denied, Ruling::Refused];

fn decision(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Ran => "Ran unasked",
        Ruling::Approved => "Approved",
        Ruling::Denied => "Denied",
        Ruling::Refused => "Refused",
    }
}

fn cells(record: &Record) -> [String; 6] {
    let outcome = match record.outcome {
        Status::Done => "Done",
        Status::Refused => "Not run",
        Status::Failed => "Failed",
        Status::Unknown => "Unknown",
    };
    let time = format!("{} {}", format::date(record.at), format::clock_with_seconds(record.at));
    let Record { origin, action, who, ruling, .. } = record;
    [&time, origin, action, who, decision(*ruling), outcome].map(String::from)
}

/// An empty part matches everything.
#[derive(Clone, Copy, Default)]
struct Filter {
    text: RwSignal<String>,
    site: RwSignal<String>,
    decision: RwSignal<String>,
}

impl Filter {
    fn apply(self, records: &[Record]) -> Vec<Record> {
        let (text, site, ruled) = (self.text.get(), self.site.get(), self.decision.get());
        let text = text.trim().to_lowercase();
        let matches = |record: &&Record| {
            let parts = [&record.origin, &record.action, &record.who];
            (site.is_empty() || record.origin == site)
                && (ruled.is_empty() || decision(record.ruling) == ruled)
                && parts.iter().any(|part| part.to_lowercase().contains(&text))
        };
        records.iter().filter(matches).cloned().collect()
    }
}

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    let (records, filter) = (RwSignal::new(Vec::<Record>::new()), Filter::default());
    let load = move || app.ask(Request::AuditLog, move |all| _ = records.try_set(all));
    load();
    let matching = Memo::new(move |_| filter.apply(&records.read()));
    let export = move || {
        let rows = matching.read_untracked().iter().map(|record| cells(record).into()).collect();
        let log = Dataset { columns: COLUMNS.map(String::from).into(), rows, ..Dataset::default() };
        files::save_csv("outrigger-activity.csv", &log);
    };
    let clear = move || app.ask(Request::ClearAuditLog, move |_: IgnoredAny| load());
    let count = move || {
        let all = format::count(records.read().len() as u64, "step");
        format!("{} of {all}. The log keeps the latest {MAX_RECORDS}.", matching.read().len())
    };
    let contents = view! {
        {filters(filter, records)}
        <div class="line">
            <small id="log-count" class="grow">{count}</small>
            {button("button small", "Refresh", load)}
            {button("button small", "Export CSV", export)}
            {confirming_button("Clear", "Clear the whole log", clear)}
        </div>
        {list(matching)}
    };
    group(
        "Audit log",
        "Every step that was taken or refused in this browser. It holds no typed values, and of an \
         address only the site.",
        contents,
    )
}

fn filters(filter: Filter, records: RwSignal<Vec<Record>>) -> impl IntoView {
    let option = |text: String| view! { <option value=text.clone()>{text.clone()}</option> };
    let sites = move || -> BTreeSet<String> {
        records.read().iter().map(|record| record.origin.clone()).collect()
    };
    view! {
        <div class="filters">
            <input
                id="log-text"
                type="search"
                aria-label="Search the log"
                placeholder="Search"
                bind:value=filter.text
            />
            <select id="log-site" aria-label="Site" bind:value=filter.site>
                <option value="">"Every site"</option>
                <For each=sites key=Clone::clone children=option />
            </select>
            <select id="log-decision" aria-label="Decision" bind:value=filter.decision>
                <option value="">"Every decision"</option>
                {RULINGS.map(|ruling| option(decision(ruling).into()))}
            </select>
        </div>
    }
}

fn list(matching: Memo<Vec<Record>>) -> impl IntoView {
    let drawn = RwSignal::new(PAGE);
    let row = |record: &Record| {
        let [time, site, step, who, decision, outcome] = cells(record);
        view! {
            <li class="line">
                <span class="stack grow">
                    <bdi class="clip" title=step.clone()>{step.clone()}</bdi>
                    <small class="clip">{format!("{site} · {who} · {time}")}</small>
                </span>
                <span class="stack verdict">
                    <span class:error=record.outcome != Status::Done>{outcome}</span>
                    <small>{decision}</small>
                </span>
            </li>
        }
    };
    view! {
        <ul id="log" class="items">
            {move || matching.read().iter().take(drawn.get()).map(row).collect_view()}
        </ul>
        <Show when=move || matching.read().is_empty()>
            <p class="empty">"No steps to show."</p>
        </Show>
        <Show when=move || { matching.read().len() > drawn.get() }>
            {button("button small", "Show more", move || *drawn.write() += PAGE)}
        </Show>
    }
}
