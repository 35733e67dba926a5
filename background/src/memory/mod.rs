//! Stores memories and notes, and answers Options about them.

mod visit;

use protocol::memory::{Memory, Request};
use serde_json::{Value, json};

pub use self::visit::{Experience, recall};
use crate::{Error, Result, store::records::KEPT};

const PREFIX: &str = "memory/";
const NOTES: &str = "notes";
/// Room for every detail that a form could ask for, and small enough for any model's window.
const MAX_TEXT_CHARS: usize = 4_000;

fn folder(domain: &str) -> String {
    format!("{PREFIX}{domain}/")
}

fn key(domain: &str, id: &str) -> String {
    folder(domain) + id
}

async fn add(mut memory: Memory) -> Result<()> {
    let known = KEPT.list(&folder(&memory.domain)).await?;
    let displaced = agent::memory::admit(&mut memory, known);
    KEPT.set(&key(&memory.domain, &memory.id), &memory).await?;
    for old in displaced {
        KEPT.remove(&key(&old.domain, &old.id)).await?;
    }
    Ok(())
}

pub async fn notes() -> Result<String> {
    Ok(KEPT.get(NOTES).await?.unwrap_or_default())
}

fn within_limit(text: String) -> Result<String> {
    match text.chars().count() {
        ..=MAX_TEXT_CHARS => Ok(text),
        length => Err(Error::Invalid(format!(
            "The text has {length} characters. Shorten it to {MAX_TEXT_CHARS}."
        ))),
    }
}

pub async fn handle(request: Request) -> Result<Value> {
    match request {
        Request::List => return Ok(json!(KEPT.list::<Memory>(PREFIX).await?)),
        Request::Edit { domain, id, summary } => {
            let key = key(&domain, &id);
            let memory: Memory = KEPT.get(&key).await?.ok_or_else(|| {
                Error::Invalid("That memory was deleted. Reload this page.".into())
            })?;
            KEPT.set(&key, &Memory { summary: within_limit(summary)?, ..memory }).await?;
        }
        Request::Delete { domain, id } => KEPT.remove(&key(&domain, &id)).await?,
        Request::Clear { domain } => {
            let keys = KEPT.keys(&domain.as_deref().map_or(PREFIX.into(), folder)).await?;
            futures::future::try_join_all(keys.iter().map(|key| KEPT.remove(key))).await?;
        }
        Request::Notes => return Ok(json!(notes().await?)),
        Request::SaveNotes { notes } => KEPT.set(NOTES, &within_limit(notes)?).await?,
    }
    Ok(Value::Null)
}
