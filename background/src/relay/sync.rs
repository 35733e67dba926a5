//! Keeps procedures in step with the relay's, if the user has asked for that.

use std::{
    cell::{Cell, OnceCell},
    collections::{BTreeMap, BTreeSet},
};

use chrome::Listener;
use protocol::{
    procedure::{Author, Draft, Saved},
    relay::sync::{Move, Record, Version, decide},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;

use super::{SYNC_KEY, api::Api, change, stored};
use crate::{Error, Result, platform, procedures::library, store::records::KEPT};

thread_local! {
    static RUNNING: Cell<bool> = const { Cell::new(false) };
    static DUE: Cell<bool> = const { Cell::new(false) };
    static WATCH: OnceCell<Listener> = const { OnceCell::new() };
}

/// What this browser and one account last agreed on.
#[derive(Default, Serialize, Deserialize)]
struct Agreed {
    with: String,
    versions: BTreeMap<String, Version>,
}

fn syncing() -> Option<Api> {
    Api::signed_in().filter(|_| stored().syncs)
}

/// Starts a round, or has another follow the one under way.
pub fn soon() {
    if syncing().is_none() {
        return;
    }
    WATCH.with(|watch| _ = watch.get_or_init(watch_procedures));
    DUE.set(true);
    if RUNNING.replace(true) {
        return;
    }
    spawn_local(async {
        while let Some(api) = syncing().filter(|_| DUE.replace(false)) {
            let synced = round(&api).await.map(|()| platform::now()).map_err(|e| e.to_string());
            let wanted = syncing() == Some(api);
            change(|live| live.synced = wanted.then_some(synced));
        }
        RUNNING.set(false);
    });
}

fn watch_procedures() -> Listener {
    chrome::listen("storage.local.onChanged", |[changes, ..]| {
        let mut keys = js_sys::Object::keys(changes.unchecked_ref::<js_sys::Object>()).into_iter();
        if keys.any(|key| key.as_string().is_some_and(|key| key.starts_with(library::PREFIX))) {
            soon();
        }
    })
}

fn contents(draft: Option<&Draft>) -> Option<String> {
    let text = |draft: &Draft| json!([draft.name, draft.domain, draft.body]).to_string();
    draft.map(|draft| format!("{:x}", Sha256::digest(text(draft))))
}

async fn round(api: &Api) -> Result<()> {
    let account = stored().credentials.map(|known| known.account).unwrap_or_default();
    let with = format!("{} {account}", api.address);
    let agreed = KEPT.get::<Agreed>(SYNC_KEY).await?.filter(|agreed| agreed.with == with);
    let mut agreed = agreed.unwrap_or(Agreed { with, ..Agreed::default() });

    let records = api.procedures().await?.into_iter().map(|record| (record.id.clone(), record));
    let mut theirs: BTreeMap<String, Record> = records.collect();
    let ours = library::all().await?.into_iter().map(|saved| saved.draft.id);
    // Ours go first, so that a name which another browser has given up is free again.
    let ours: BTreeSet<String> = ours.collect();
    let new: Vec<String> = theirs.keys().filter(|id| !ours.contains(*id)).cloned().collect();
    let mut outcome = Ok(());
    for id in ours.into_iter().chain(new).take_while(|_| syncing().as_ref() == Some(api)) {
        let record =
            theirs.remove(&id).unwrap_or(Record { id: id.clone(), revision: 0, draft: None });
        let before = agreed.versions.get(&id).cloned().unwrap_or_default();
        match settle(api, record, &before).await {
            Ok(Some(version)) if version != before => {
                agreed.versions.insert(id, version);
                KEPT.set(SYNC_KEY, &agreed).await?;
            }
            Ok(_) => {}
            // One procedure that cannot be synced does not hold up the others.
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

/// Returns what both sides now agree on, or `None` if the relay's has changed meanwhile.
async fn settle(api: &Api, record: Record, agreed: &Version) -> Result<Option<Version>> {
    // A listing skips a damaged record, which would then pass for a deleted one.
    let ours = KEPT.get::<Saved>(&library::key(&record.id)).await?;
    let ours = ours.map(|saved| saved.draft);
    let own = contents(ours.as_ref());
    let theirs = Version { revision: record.revision, contents: contents(record.draft.as_ref()) };
    let unfit =
        |name: &str, error: Error| Error::Invalid(format!("\"{name}\" was not taken. {error}"));
    match (decide(own.as_deref(), &theirs, agreed), record.draft) {
        (Move::Nothing, _) => return Ok(Some(theirs)),
        (Move::Pull, None) => return library::delete(&record.id).await.map(|()| Some(theirs)),
        (Move::Pull, Some(draft)) => {
            let name = draft.name.clone();
            let draft = Draft { id: record.id, ..draft };
            library::place(draft, Author::Import).await.map_err(|error| unfit(&name, error))?;
            return Ok(Some(theirs));
        }
        // With theirs copied, ours is a plain change, which the next round pushes.
        (Move::KeepBoth, Some(draft)) => {
            library::add(draft.clone(), Author::Import)
                .await
                .map_err(|error| unfit(&draft.name, error))?;
            DUE.set(true);
            return Ok(Some(theirs));
        }
        (Move::Push | Move::KeepBoth, _) => {}
    }
    let revision = api
        .put_procedure(&Record { id: record.id, revision: record.revision, draft: ours })
        .await?;
    Ok(revision.map(|revision| Version { revision, contents: own }))
}
