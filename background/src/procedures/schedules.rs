//! Timed runs. Storage alone says what is due; the alarm is set again whenever the worker wakes,
//! since a restart or an update may clear it.

use agent::{
    Ending,
    procedure::{Procedure, schedule},
};
use futures::lock::Mutex;
use protocol::{
    Timestamp,
    chat::Outcome,
    procedure::{PastRun, RunState, Schedule, Scheduled},
    text::clip,
};
use serde_json::json;

use super::{Job, Setting, announce, invalid, library};
use crate::{
    Result, attention, platform,
    store::records::KEPT,
    worker::{in_background, worker},
};

const PREFIX: &str = "schedule/";
const ALARM: &str = "schedules";
const MAX_HISTORY: usize = 50;
/// A run that starts later than this was missed, since alarms are far more punctual.
const GRACE_MS: u64 = 5 * 60_000;

/// Held while a record is read, changed and written.
static EDITING: Mutex<()> = Mutex::new(());

pub fn is_alarm(alarm: &wasm_bindgen::JsValue) -> bool {
    js_sys::Reflect::get(alarm, &"name".into()).is_ok_and(|name| name == ALARM)
}

pub async fn all() -> Result<Vec<Scheduled>> {
    KEPT.list(PREFIX).await
}

fn key(id: &str) -> String {
    format!("{PREFIX}{id}")
}

fn next(schedule: &Schedule) -> Timestamp {
    let offset = |moment: i64| {
        (js_sys::Date::new(&(moment as f64).into()).get_timezone_offset() * -60_000.0) as i64
    };
    schedule::next(schedule, platform::now(), &offset)
}

/// Changes a schedule's record, if it still exists.
async fn change<T>(id: &str, change: impl FnOnce(&mut Scheduled) -> T) -> Result<Option<T>> {
    let _editing = EDITING.lock().await;
    let Some(mut record) = KEPT.get::<Scheduled>(&key(id)).await? else { return Ok(None) };
    let result = change(&mut record);
    for old in record.history.split_off(record.history.len().min(MAX_HISTORY)) {
        if let Some(chat) = old.chat {
            worker().chats.delete(&chat).await?;
        }
    }
    KEPT.set(&key(id), &record).await?;
    announce();
    Ok(Some(result))
}

pub async fn save(mut wanted: Schedule) -> Result<()> {
    schedule::check(&wanted).map_err(invalid)?;
    if wanted.enabled {
        let procedure =
            Procedure::of(&library::get(&wanted.procedure).await?.draft).map_err(invalid)?;
        if let Some(secret) = procedure.params.iter().find(|param| param.secret) {
            return Err(invalid(format!(
                "A schedule cannot keep the secret `{}`. Use a login step instead.",
                secret.name
            )));
        }
        if procedure.domain.is_empty() && !procedure.opens_its_page() {
            return Err(invalid(
                "A schedule starts in an empty tab. Begin the procedure with a navigate step.",
            ));
        }
        procedure.complete(&wanted.values).map_err(invalid)?;
    }
    let next = next(&wanted);
    if wanted.id.is_empty() {
        wanted.id = platform::new_id();
        let record =
            Scheduled { schedule: wanted, next, seen: Default::default(), history: Vec::new() };
        KEPT.set(&key(&record.schedule.id), &record).await?;
        announce();
    } else {
        change(&wanted.id.clone(), |record| {
            if record.schedule.values != wanted.values {
                record.seen.clear();
            }
            (record.schedule, record.next) = (wanted, next);
        })
        .await?;
    }
    tick().await
}

pub async fn delete(id: &str) -> Result<()> {
    let editing = EDITING.lock().await;
    KEPT.remove(&key(id)).await?;
    drop(editing);
    announce();
    tick().await
}

fn is_running(run: &PastRun) -> bool {
    run.state == RunState::Running
}

/// Closes the runs that the last worker left open, and starts what is due.
pub async fn wake() -> Result<()> {
    let is_orphan = |run: &PastRun| {
        is_running(run)
            && run
                .chat
                .as_ref()
                .and_then(|chat| worker().chats.loaded(chat))
                .is_none_or(|chat| !chat.is_running())
    };
    for record in all().await? {
        if let Some(run) = record.history.iter().find(|run| is_orphan(run)) {
            let ending =
                Ending::new(Outcome::Interrupted, "The browser ended the run. Check the site.");
            finish(
                &record.schedule,
                run.chat.clone().unwrap_or_default(),
                ending,
                Default::default(),
            )
            .await?;
        }
    }
    tick().await
}

/// Starts the schedules that are due, and sets the alarm for the next.
pub async fn tick() -> Result<()> {
    let is_due = |record: &Scheduled| {
        record.schedule.enabled
            && record.next <= platform::now()
            && schedule::check(&record.schedule).is_ok()
    };
    for record in all().await?.into_iter().filter(is_due) {
        // The next time is stored first, so however many were missed, there is one catch-up.
        let advance = |record: &mut Scheduled| {
            let due = is_due(record);
            if due && record.next + GRACE_MS < platform::now() {
                let note = "The browser was closed or asleep. It is caught up once.".into();
                record.history.insert(
                    0,
                    PastRun { at: record.next, state: RunState::Missed, note, chat: None },
                );
            }
            record.next = if due { next(&record.schedule) } else { record.next };
            due
        };
        if change(&record.schedule.id, advance).await? == Some(true) {
            run_now(record.schedule.id);
        }
    }
    let enabled = all()
        .await?
        .into_iter()
        .filter(|record| record.schedule.enabled && schedule::check(&record.schedule).is_ok());
    match enabled.map(|record| record.next).min() {
        Some(when) => platform::tell("alarms.create", (ALARM, json!({ "when": when as f64 }))),
        None => platform::tell("alarms.clear", (ALARM,)),
    }
    Ok(())
}

pub fn run_now(id: String) {
    in_background(async move {
        let chat = worker().chats.create();
        // A run that still waits for the user is not joined by another.
        let begin = |record: &mut Scheduled| {
            let run = PastRun {
                at: platform::now(),
                state: RunState::Running,
                note: String::new(),
                chat: Some(chat.id.clone()),
            };
            (!record.history.iter().any(is_running)).then(|| {
                record.history.insert(0, run);
                record.schedule.clone()
            })
        };
        let Some(schedule) = change(&id, begin).await?.flatten() else { return Ok(()) };
        let setting = Setting { unattended: true, ..Setting::default() };
        let findings = setting.findings.clone();
        let job = async {
            Job::new(library::get(&schedule.procedure).await?.draft, schedule.values.clone(), None)
                .await
        };
        let ending = match job.await {
            Ok(job) => job
                .start(&chat, &[], setting)
                .await
                .unwrap_or_else(|_| Ending::new(Outcome::Interrupted, "")),
            Err(error) => Ending::failed(error),
        };
        finish(&schedule, chat.id.clone(), ending, findings.take()).await
    });
}

/// Enters a run in the history, and tells the user if it failed or a value changed.
async fn finish(
    schedule: &Schedule,
    chat: String,
    ending: Ending,
    findings: super::job::Findings,
) -> Result<()> {
    let done = ending.outcome == Outcome::Done;
    let has_rows = findings.output.is_some_and(|output| output.dataset.is_some());
    let has_notices = worker().chats.loaded(&chat).is_some_and(|chat| {
        chat.conversation.entries().iter().skip(1).any(|entry| {
            !matches!(
                entry.body,
                protocol::chat::Body::Tool(_) | protocol::chat::Body::Ending { .. }
            )
        })
    });
    let close = |record: &mut Scheduled| {
        let news = match done {
            true => {
                schedule::changes(record.schedule.watch, &record.seen, &findings.values).join("\n")
            }
            false => format!("The scheduled run did not finish. {}", ending.note),
        };
        let read: Vec<String> = findings
            .values
            .iter()
            .map(|(name, value)| format!("{name}: {}", clip(value, 60)))
            .collect();
        // A routine run leaves no chat behind, or the history of chats would be nothing else.
        let keep = !news.is_empty() || has_rows || has_notices;
        if let Some(run) = record.history.iter_mut().find(|run| run.chat.as_ref() == Some(&chat)) {
            run.state = RunState::Ended(ending.outcome);
            run.note = clip(&if news.is_empty() { read.join(", ") } else { news.clone() }, 500);
            run.chat.take_if(|_| !keep);
        }
        if done {
            record.seen = findings.values;
        }
        (news, keep)
    };
    let Some((news, keep)) = change(&schedule.id, close).await? else { return Ok(()) };
    if !news.is_empty() && ending.outcome != Outcome::Stopped {
        let name = library::get(&schedule.procedure)
            .await
            .map(|saved| saved.draft.name)
            .unwrap_or_default();
        attention::notify(&format!("{chat}/schedule"), &name, &clip(&news, 300));
    }
    if !keep {
        worker().chats.delete(&chat).await?;
    }
    Ok(())
}
