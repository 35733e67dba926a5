//! The scrolling list of entries. Only its end is built until the user scrolls back.
//!
//! The list is laid out from the bottom, so the browser itself follows a streaming reply and no
//! script has to measure anything while one arrives.

use leptos::prelude::*;
use protocol::chat::{Activity, Body};

use super::{rows, session::Session, welcome::welcome};
use crate::{
    app::set_if_changed,
    format,
    widgets::{Icon, after_paint, button, icon_button},
};

/// Enough of the shortest rows to overfill a tall window.
const LATEST_ROWS: usize = 50;
/// What is built for the first frame of a chat. The rest of those follow.
const FIRST_ROWS: usize = 12;
/// Few enough to build within a frame or two.
const ROWS_PER_STEP: usize = 15;
/// How near the top, in pixels, earlier rows are added.
const LOOK_AHEAD: i32 = 600;
/// How near the bottom, in pixels, still counts as being there.
const SLACK: i32 = 40;

pub fn scroll_to_latest() {
    document().get_element_by_id("timeline").inspect(|list| list.set_scroll_top(0));
}

/// How many of the latest rows are built. It grows frame by frame after a chat is opened.
fn latest_rows(session: Session) -> Memo<usize> {
    let grown = RwSignal::new((None, FIRST_ROWS));
    let rows = Memo::new(move |_| match grown.get() {
        (chat, rows) if chat == session.id.get() => rows,
        _ => FIRST_ROWS,
    });
    Effect::new(move || {
        let (chat, now) = (session.id.get(), rows.get());
        if chat.is_some() && now < LATEST_ROWS {
            after_paint(move || grown.set((chat, LATEST_ROWS.min(now + ROWS_PER_STEP))));
        }
    });
    rows
}

pub fn timeline(session: Session) -> impl IntoView {
    let length = Memo::new(move |_| session.rows.read().len());
    // While the user reads back, the first row is held, so that nothing goes from under them.
    let held = RwSignal::new(None::<usize>);
    let latest = latest_rows(session);
    let first = Memo::new(move |_| {
        length.get().saturating_sub(latest.get()).min(held.get().unwrap_or(usize::MAX))
    });
    let is_growing = move || first.get() != 0 && latest.get() < LATEST_ROWS;
    let built = move || session.rows.read().get(first.get()..).unwrap_or_default().to_vec();
    let earlier = move || held.set(Some(first.get_untracked().saturating_sub(ROWS_PER_STEP)));
    let scrolled = move |event| {
        let list: web_sys::Element = event_target(&event);
        let from_bottom = -list.scroll_top();
        if from_bottom < SLACK {
            set_if_changed(held, None);
        } else if list.scroll_height() - list.client_height() - from_bottom < LOOK_AHEAD {
            earlier();
        } else {
            set_if_changed(held, Some(first.get_untracked()));
        }
    };
    Effect::new(move || {
        session.id.track();
        held.set(None);
        scroll_to_latest();
    });
    view! {
        <div class="timeline-frame">
            <div
                id="timeline"
                role="region"
                aria-label="Conversation"
                tabindex="0"
                on:scroll=scrolled
            >
                <div class="rows" aria-busy=move || is_growing().then_some("true")>
                    <Show when=move || length.get() == 0 && session.id.read().is_some()>
                        {welcome(session)}
                    </Show>
                    <Show when=move || first.get() != 0 && !is_growing()>
                        {button("button small earlier", "Show earlier", earlier)}
                    </Show>
                    <For
                        each=built
                        key=|row| row.key
                        children=move |row| rows::row(session, row.entry)
                    />
                    {progress(session)}
                </div>
            </div>
            <Show when=move || held.read().is_some()>
                <div class="to-latest">
                    {icon_button(Icon::Down, "Go to the latest", scroll_to_latest)}
                </div>
            </Show>
            <p class="unseen" role="status">{announcement(session)}</p>
        </div>
    }
}

/// What the run is waiting for, when no row shows it.
fn progress(session: Session) -> impl IntoView {
    let activity = session.select(|state| state.chat.activity.clone());
    let waiting =
        |text: AnyView| view! { <p class="progress"><span class="dot on busy"></span>{text}</p> };
    move || match activity.get() {
        Activity::Thinking => waiting("Working…".into_any()).into_any(),
        Activity::Backoff { until } => waiting(countdown(until).into_any()).into_any(),
        Activity::Paused { reason } => view! {
            <div class="ending paused">
                {Icon::Pause.view()}
                <p class="grow"><b>"Paused"</b><span>{reason}</span></p>
                {button("button small", "Resume", move || session.resume())}
            </div>
        }
        .into_any(),
        Activity::Idle | Activity::Tool { .. } | Activity::Approval => ().into_any(),
    }
}

fn countdown(until: protocol::Timestamp) -> impl IntoView {
    let now = RwSignal::new(format::now());
    let tick = move || _ = now.try_set(format::now());
    if let Ok(timer) = set_interval_with_handle(tick, std::time::Duration::from_millis(500)) {
        on_cleanup(move || timer.clear());
    }
    let seconds = move || until.saturating_sub(now.get()).div_ceil(1000);
    move || format!("The provider is busy. Trying again in {} s", seconds())
}

/// Screen readers hear of cards and endings, and not of every streamed word.
fn announcement(session: Session) -> Memo<String> {
    Memo::new(move |_| {
        let rows = session.rows.read();
        let Some(last) = rows.last() else { return String::new() };
        match &last.entry.read().body {
            Body::Approval { approval, decision: None } => {
                format!("Approval needed: {}", approval.card.action)
            }
            Body::Ending { outcome, note } => format!("{}. {note}", outcome.label()),
            _ => String::new(),
        }
    })
}
