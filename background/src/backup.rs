//! Exports and imports the user's data. It walks the stores, and so covers every kind of record.

use std::collections::BTreeSet;

use protocol::backup::{Backup, Edit, Plan, Request, Review, Rows};
use serde_json::{Value, json};

use crate::{Error, Result, chats, logins, settings, store::records::KEPT, worker::worker};

/// Whether a key is carried among a file's records. Settings and logins have their own places.
/// What was set aside as damaged is of unknown shape, so its secrets could not be left out. The
/// rest belong to this one browser.
fn travels(key: &str) -> bool {
    let apart = [settings::KEY, logins::KEY, "profile-id", "engine:refs", crate::outside::KEY];
    !apart.contains(&key) && !["damaged/", "relay"].iter().any(|start| key.starts_with(start))
}

pub async fn handle(request: Request) -> Result<Value> {
    match request {
        Request::Export { secrets: true } => return Ok(json!(stored().await?)),
        Request::Export { secrets: false } => return Ok(json!(stored().await?.without_secrets())),
        Request::ExportRows { after } => return Ok(json!(worker().db.batch_after(&after).await?)),
        Request::Review { backup } => return Ok(json!(review(backup).await?)),
        Request::Import { backup, confirmed, passphrase } => {
            import(backup, &confirmed, &passphrase).await?
        }
        Request::ImportRows { rows } => import_rows(rows).await?,
    }
    Ok(Value::Null)
}

async fn stored() -> Result<Backup> {
    let mut keys = KEPT.keys("").await?;
    keys.retain(|key| travels(key) || key == logins::KEY);
    let mut records = KEPT.sound::<Value>(&keys).await?;
    let logins = records.remove(logins::KEY);
    let settings = json!(*worker().settings.get()).as_object().cloned().unwrap_or_default();
    Ok(Backup { settings, records, logins })
}

async fn plan(mut file: Backup) -> Result<Plan> {
    file.records.retain(|key, _| travels(key));
    Ok(Plan::new(&file, &stored().await?))
}

async fn review(mut file: Backup) -> Result<Review> {
    let logins = file.logins.take();
    let mut review = plan(file).await?.review();
    if let Some(logins) = logins {
        review.additions.push("Saved logins that are not here yet".into());
        review.needs_passphrase = logins::needs_passphrase(&logins).await?;
    }
    Ok(review)
}

/// Every part only adds, so an import that was cut off can be run again.
async fn import(mut file: Backup, confirmed: &[String], passphrase: &str) -> Result<()> {
    let (logins, has_settings) = (file.logins.take(), !file.settings.is_empty());
    let edits = plan(file).await?.edits(confirmed);
    let mut settings = json!(*worker().settings.get());
    edits.iter().for_each(|edit| edit.apply(&mut settings));
    let settings = serde_json::from_value(settings)
        .map_err(|error| Error::Invalid(format!("The file's settings are not valid: {error}.")))?;
    if let Some(logins) = logins {
        logins::import(&logins, passphrase).await?;
    }
    if has_settings {
        worker().settings.set_aside_if_damaged().await?;
        worker().settings.save(settings).await?;
    }
    for edit in edits {
        if let Edit::Record { key, value } = edit {
            KEPT.set(&key, &value).await?;
        }
    }
    futures::try_join!(worker().grants.load(), worker().clients.load())?;
    crate::procedures::schedules::tick().await
}

/// A chat that is here stays as it is. Its header comes last in an import, so a chat shows only
/// once it is whole.
async fn import_rows(rows: Rows) -> Result<()> {
    let db = &worker().db;
    let here: BTreeSet<String> = db.keys("").await?.into_iter().collect();
    for (key, value) in rows {
        let chat = key.strip_prefix("part/").and_then(|rest| rest.split('/').next());
        let is_here =
            here.contains(&key) || chat.is_some_and(|chat| here.contains(&format!("chat/{chat}")));
        if !is_here && !is_unfinished_job(&key) {
            db.put(key, &value);
        }
    }
    db.flush().await?;
    chats::recover().await
}

/// A replay's journal and a model's download belong to the browser that began them.
fn is_unfinished_job(key: &str) -> bool {
    key.starts_with("rows/")
        || key.starts_with("install/")
        || key.split('/').nth(2).is_some_and(|part| part.starts_with("job"))
}
