//! Installs and removes local models. An install goes on without any page open.

use std::{cell::RefCell, collections::HashMap};

use futures::future::{AbortHandle, abortable};
use models::{Client, PullProgress};
use protocol::{
    library::{Install, Request, Stage},
    model::ModelErrorKind,
    panel::Event,
    provider::ModelName,
    settings::Settings,
};
use serde_json::{Value, json};

use crate::{
    Error, Result, platform,
    worker::{in_background, worker},
};

/// Unfinished installs are stored as stopped, which is what they are if the worker dies.
const STORED: &str = "install/";
/// Progress arrives far more often than anyone can read it.
const SHOW_EVERY_MS: u64 = 200;

thread_local! {
    static RUNNING: RefCell<HashMap<ModelName, (Install, AbortHandle)>> = RefCell::default();
}

pub async fn handle(request: Request) -> Result<Value> {
    match request {
        Request::List => return Ok(json!(list().await?)),
        Request::Install { model } => start(model).await?,
        Request::Cancel { model } => halt(&model, Stage::Stopped),
        Request::Remove { model } => remove(&model).await?,
    }
    announce().await.map(|()| Value::Null)
}

fn key(model: &ModelName) -> String {
    format!("{STORED}{model}")
}

async fn client(model: &ModelName) -> Client {
    let account = worker().settings.get().account(model.provider);
    worker().providers.client(model.provider, &account).await
}

async fn list() -> Result<Vec<Install>> {
    let stored: Vec<Install> = worker().db.list(STORED, None).await?;
    let live = |stored: Install| {
        RUNNING.with_borrow(|all| all.get(&stored.model).map_or(stored.clone(), |(i, _)| i.clone()))
    };
    Ok(stored.into_iter().map(live).collect())
}

async fn announce() -> Result<()> {
    let installs = list().await?;
    worker().views.broadcast(&Event::Installs { installs });
    Ok(())
}

async fn start(model: ModelName) -> Result<()> {
    let earlier = worker().db.get(&key(&model)).await?;
    if RUNNING.with_borrow(|running| running.contains_key(&model)) {
        return Ok(());
    }
    let (completed_bytes, total_bytes) =
        earlier.map_or((0, 0), |earlier: Install| (earlier.completed_bytes, earlier.total_bytes));
    let mut install =
        Install { model: model.clone(), completed_bytes, total_bytes, stage: Stage::Stopped };
    worker().db.put(key(&model), &install);
    install.stage = Stage::Running { status: "starting".into() };
    let (work, abort) = abortable(download(model.clone()));
    RUNNING.with_borrow_mut(|running| running.insert(model, (install, abort)));
    in_background(async { work.await.unwrap_or(Ok(())) });
    Ok(())
}

async fn download(model: ModelName) -> Result<()> {
    let _awake = platform::keep_awake();
    let mut shown = 0;
    let mut follow = |progress: PullProgress| {
        let news = RUNNING.with_borrow_mut(|running| {
            let (install, _) = running.get_mut(&model)?;
            if progress.total_bytes > 0 {
                install.completed_bytes = progress.completed_bytes;
                install.total_bytes = progress.total_bytes;
            }
            let stage = Stage::Running { status: progress.status };
            Some(std::mem::replace(&mut install.stage, stage) != install.stage)
        });
        if news == Some(true) || platform::now().abs_diff(shown) >= SHOW_EVERY_MS {
            shown = platform::now();
            in_background(announce());
        }
    };
    match client(&model).await.pull(&model.id, &mut follow).await {
        Ok(()) => {
            RUNNING.with_borrow_mut(|running| running.remove(&model));
            worker().db.delete(&key(&model));
            adopt(model).await?;
        }
        Err(error) if error.kind == ModelErrorKind::MissingModel => {
            let reason = format!("Ollama's library has no model `{}`. Check the name.", model.id);
            halt(&model, Stage::Failed { reason });
        }
        Err(error) => halt(&model, Stage::Failed { reason: error.message }),
    }
    in_background(announce());
    Ok(())
}

/// Installing a model sets its provider up, and makes it the default if there is none.
async fn adopt(model: ModelName) -> Result<()> {
    let mut settings = Settings::clone(&worker().settings.get());
    settings.accounts.entry(model.provider).or_default();
    settings.model.get_or_insert(model);
    worker().settings.save(settings).await
}

fn halt(model: &ModelName, stage: Stage) {
    if let Some((install, abort)) = RUNNING.with_borrow_mut(|running| running.remove(model)) {
        abort.abort();
        worker().db.put(key(model), &Install { stage, ..install });
    }
}

async fn remove(model: &ModelName) -> Result<()> {
    halt(model, Stage::Stopped);
    let unfinished = worker().db.get::<Install>(&key(model)).await?.is_some();
    // Ollama clears its own partial downloads, and may hold an earlier version of the model.
    if !unfinished || model.provider.is_in_browser() {
        let removed = client(model).await.delete(&model.id).await;
        if !unfinished {
            removed.map_err(|error| Error::Invalid(error.message))?;
        }
        let mut settings = Settings::clone(&worker().settings.get());
        settings.model.take_if(|default| default == model);
        settings.routing.routes.retain(|_, routed| routed != model);
        worker().settings.save(settings).await?;
    }
    worker().db.delete(&key(model));
    Ok(())
}
