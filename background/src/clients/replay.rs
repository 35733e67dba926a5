//! Replays a procedure for a client, in a chat of its own that the user can watch.

use agent::Ending;
use protocol::{
    bridge::Replay,
    chat::Outcome,
    file::File,
    output::{Output, Status},
    procedure::Draft,
    tools::service::RunProcedure,
};

use super::{
    Caller,
    requests::{StopOnDrop, starting_tab},
};
use crate::{
    Result,
    procedures::{Job, Setting, library, rows},
    worker::worker,
};

pub(super) async fn file(caller: &Caller, request: Replay) -> Result<Output> {
    let draft = Draft { body: request.source, ..Draft::default() };
    let mut job = Job::new(draft, request.values, request.rows.as_ref()).await?;
    job.url = request.url;
    run(caller, job, &request.files).await
}

pub(super) async fn saved(caller: &Caller, call: RunProcedure) -> Result<Output> {
    let rows = rows::named(call.rows.as_deref(), caller).await?;
    let job = Job::new(library::find(&call.name).await?.draft, call.values, rows.as_ref()).await?;
    run(caller, job, &caller.files).await
}

async fn run(caller: &Caller, job: Job, files: &[File]) -> Result<Output> {
    let _turn = caller.session.take_turn("replay").await;
    let setting = Setting {
        shown: starting_tab(caller).await?,
        caller: Some(caller.clone()),
        ..Setting::default()
    };
    let (chat, findings) = (StopOnDrop(worker().chats.create()), setting.findings.clone());
    let ending = job
        .start(&chat.0, files, setting)
        .await
        .unwrap_or_else(|_| Ending::new(Outcome::Interrupted, ""));
    let output = findings.take().output.unwrap_or_else(|| Output::done(""));
    let status = match ending.outcome {
        Outcome::Done => return Ok(output),
        Outcome::Blocked => Status::Refused,
        Outcome::Failed => Status::Failed,
        Outcome::Partial | Outcome::Stopped | Outcome::Interrupted => Status::Unknown,
    };
    let why = if ending.note.is_empty() { format!("{:?}.", ending.outcome) } else { ending.note };
    Ok(Output { status, text: format!("{why}\n{}", output.text).trim().into(), ..output })
}
