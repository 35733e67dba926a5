//! `list_procedures`, `save_procedure` and `run_procedure`.

use std::{cell::RefCell, rc::Rc};

use agent::{
    gate::Batch,
    procedure::{self, Procedure, Replay, Stage, State, is_on, rows::Table},
};
use protocol::{
    chat::Outcome,
    output::{Output, Status},
    procedure::{Author, Draft, Listed, Param},
    text::clip,
    tools::service::{RunProcedure, SaveProcedure},
};

use super::{
    batch, from_chat, invalid,
    job::{self, Job},
    library, rows,
    stage::Live,
};
use crate::{Result, chats::LiveChat, supervision::Supervised, worker::worker};

/// The chat whose agent is calling, or `None` for a client.
fn chat_of(browser: Supervised) -> Option<Rc<LiveChat>> {
    worker()
        .chats
        .all_loaded()
        .into_iter()
        .find(|chat| std::ptr::eq(&chat.session, browser.session))
}

pub async fn list() -> Result<Output> {
    let param =
        |param: &Param| format!("{}{}", param.name, if param.default.is_some() { "?" } else { "" });
    let line = |Listed { saved, outline, .. }: Listed| {
        let outline = outline.ok()?;
        let params: Vec<String> = outline.params.iter().map(param).collect();
        let line = format!(
            "\"{}\" ({}) {} {}",
            saved.draft.name,
            params.join(", "),
            saved.draft.domain,
            clip(&outline.description, 200)
        );
        Some(line.trim().to_owned())
    };
    let lines: Vec<String> = library::list(None).await?.into_iter().filter_map(line).collect();
    Ok(Output::done(if lines.is_empty() {
        "No procedures are saved.".into()
    } else {
        lines.join("\n")
    }))
}

pub async fn save(browser: Supervised<'_>, call: SaveProcedure) -> Result<Output> {
    let chat = chat_of(browser);
    let draft = match (&call.yaml, &chat) {
        (Some(yaml), _) => procedure::import(yaml).map_err(invalid)?,
        (None, Some(chat)) => from_chat::draft(chat).await?,
        (None, None) => return Err(invalid("Give the procedure's yaml.")),
    };
    let author =
        if chat.is_some() { Author::Model } else { Author::Client(browser.principal.identity().0) };
    let saved = library::add(Draft { name: call.name, ..draft }, author).await?;
    Ok(Output::done(format!("Saved as \"{}\".\n{}", saved.name, clip(&saved.body, 2000))))
}

/// Runs a procedure as the agent's own steps, behind its gate.
pub async fn run(browser: Supervised<'_>, call: RunProcedure) -> Result<Output> {
    let draft = library::find(&call.name).await?.draft;
    let procedure = Procedure::of(&draft).map_err(invalid)?;
    let rows = rows::named(call.rows.as_deref(), browser.principal).await?;
    let job = Job::new(draft.clone(), call.values, rows.as_ref()).await?;
    if let Err(refusal) = library::review(&draft, &Author::Model, browser.principal).await {
        return Ok(Output::new(Status::Refused, refusal.0));
    }
    let stage = Live::new(browser, &draft);
    if !procedure.opens_its_page()
        && !procedure.domain.is_empty()
        && !is_on(&procedure.domain, &stage.url().await)
    {
        return Err(invalid(format!(
            "It starts on a page of {}. Go there first.",
            procedure.domain
        )));
    }
    stage.note_tabs();
    match &job.table {
        Some(table) => for_each_row(&job, table, &procedure, &stage).await,
        None => once(&job, &procedure, &stage).await,
    }
}

async fn for_each_row(
    job: &Job,
    table: &Table,
    procedure: &Procedure,
    stage: &Live<'_>,
) -> Result<Output> {
    let chat = chat_of(stage.browser).filter(|_| !procedure.outline().uses_model).ok_or_else(|| {
        invalid("It has steps for a model, so only the user can run it by rows, with / in the panel.")
    })?;
    let (gate, findings) = (stage.browser.gate, RefCell::default());
    gate.note_source("your files");
    let ending = batch::run(job, table, procedure, stage, &chat, &findings).await;
    // What the user allowed for these rows must cover nothing that the agent does next.
    gate.cover(Batch::default());
    let (Ok(ending) | Err(ending)) = ending;
    let counts = findings.take().output.map(|output| output.text).unwrap_or_default();
    let status = if ending.outcome == Outcome::Done { Status::Done } else { Status::Failed };
    Ok(Output::new(status, format!("{counts}\n{}", ending.note).trim()))
}

async fn once(job: &Job, procedure: &Procedure, stage: &Live<'_>) -> Result<Output> {
    let params = procedure.complete(&job.values).map_err(invalid)?;
    let state = RefCell::<State>::default();
    let ending =
        Replay { procedure, params: &params, state: &state, repairs: &RefCell::default(), stage }
            .run()
            .await;
    let (url, state) = (stage.url().await, state.take());
    let output = job::summary(procedure, &state, &url);
    let status = match ending.outcome {
        Outcome::Done => return Ok(output),
        Outcome::Blocked => Status::Refused,
        _ if stage.in_doubt.get() => Status::Unknown,
        _ => Status::Failed,
    };
    let text = format!(
        "{}\n{}\nThe steps before it ran. From that line on:\n{}",
        ending.note,
        output.text,
        procedure.remainder(&state)
    );
    Ok(Output { status, text, ..output })
}
