//! Procedures: keeping them, recording them, and running them by hand, by rows or on a schedule.

mod batch;
mod from_chat;
mod job;
pub mod library;
pub mod recorder;
pub mod rows;
pub mod schedules;
mod stage;
pub mod tools;

use std::cell::RefCell;

use agent::procedure::{self, Procedure};
use base64::{Engine, prelude::BASE64_STANDARD};
use protocol::{
    chat::{Body, ChatId},
    file::File,
    panel::Event,
    procedure::{Author, Desk, Draft, Request},
};
use serde_json::{Value, json};

pub use self::{
    from_chat::note_step,
    job::{Job, Setting, forget, resume},
};
use crate::{Result, attention::report_ending, chats, invalid, worker::worker};

thread_local! {
    static OFFERED: RefCell<Option<String>> = const { RefCell::new(None) };
}

fn bytes(file: &File) -> Result<Vec<u8>> {
    BASE64_STANDARD
        .decode(&file.base64)
        .map_err(|_| invalid(format!("{} arrived damaged.", file.name)))
}

fn desk() -> Desk {
    Desk { offered: OFFERED.with_borrow(Clone::clone), recording: recorder::length() }
}

/// Tells the open pages that something about procedures has changed.
fn announce() {
    worker().views.broadcast(&Event::Procedures { desk: desk() });
}

fn offer(id: Option<String>) {
    OFFERED.set(id);
    announce();
}

/// Takes up what the last worker left.
pub async fn wake() -> Result<()> {
    crate::worker::in_background(schedules::wake());
    recorder::wake().await
}

pub async fn handle(request: Request) -> Result<Value> {
    match request {
        Request::List { url } => return Ok(json!(library::list(url.as_deref()).await?)),
        Request::Check { body } => {
            return Ok(json!(Procedure::parse(&body).map(|parsed| parsed.outline())));
        }
        Request::Save(draft) if draft.id.is_empty() => {
            return Ok(json!(library::add(draft, Author::User).await?));
        }
        Request::Save(draft) => return Ok(json!(library::edit(draft).await?)),
        Request::Duplicate { id } => {
            let saved = library::get(&id).await?;
            return Ok(json!(library::add(saved.draft, saved.author).await?));
        }
        Request::Import(file) => return Ok(json!(import(&file).await?)),
        Request::Export { id } => {
            return Ok(json!(procedure::export(&library::get(&id).await?.draft)));
        }
        Request::Delete { id } => library::delete(&id).await?,
        Request::Desk => return Ok(json!(desk())),
        Request::Offer { id } => offer(id),
        Request::Replay(start) => {
            let draft = library::get(&start.id).await?.draft;
            let job = Job::new(draft, start.values, start.rows.as_ref()).await?;
            let chat = worker().chats.create();
            let setting = Setting { shown: start.shown, ..Setting::default() };
            report_ending(&chat, job.start(&chat, &start.files, setting));
            chats::show_next(&chat.id);
            offer(None);
            return Ok(json!(chat.id));
        }
        Request::FromChat { chat } => {
            let draft = from_chat::draft(&*worker().chats.get(&chat).await?).await?;
            return Ok(json!(library::add(draft, Author::User).await?));
        }
        Request::Record { tab } => recorder::start(tab).await?,
        Request::StopRecording { keep } => return Ok(json!(recorder::stop(keep).await?)),
        Request::AcceptRepair { chat, entry } => accept_repair(&chat, entry).await?,
        Request::SaveSchedule(schedule) => schedules::save(schedule).await?,
        Request::DeleteSchedule { id } => schedules::delete(&id).await?,
        Request::ShowRun { chat } => {
            chats::show_next(&chat);
            worker().views.broadcast(&Event::Show { chat });
        }
        Request::RunSchedule { id } => schedules::run_now(id),
    }
    Ok(Value::Null)
}

async fn import(file: &File) -> Result<Draft> {
    let source = procedure::decode(&file.name, &bytes(file)?).map_err(invalid)?;
    let mut draft = procedure::import(&source)
        .map_err(|mistake| invalid(format!("{}: {mistake}", file.name)))?;
    if draft.name.is_empty() {
        draft.name = file.name.split('.').next().unwrap_or_default().into();
    }
    library::add(draft, Author::Import).await
}

async fn accept_repair(chat: &ChatId, entry: u32) -> Result<()> {
    let chat = worker().chats.get(chat).await?;
    let body = chat.conversation.entries().get(entry as usize).map(|entry| entry.body.clone());
    let Some(Body::Repair(mut repair)) = body else {
        return Err(invalid("That repair is no longer on offer."));
    };
    let mut draft = library::get(repair.procedure.as_deref().unwrap_or_default()).await?.draft;
    draft.body = procedure::apply_repair(&draft.body, &repair)
        .ok_or_else(|| invalid("That line has been edited since. Make the change by hand."))?;
    library::edit(draft).await?;
    repair.saved = true;
    chat.conversation.revise(entry, |body| *body = Body::Repair(repair));
    Ok(())
}
