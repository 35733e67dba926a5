//! The stored procedures.

use agent::procedure::{self, Procedure};
use futures::lock::Mutex;
use protocol::{
    approval::{Card, Decision, Effect},
    intent::{Field, Refusal},
    procedure::{Author, Draft, Listed, Saved},
    text::clip,
};

use super::{announce, invalid, schedules};
use crate::{Result, platform, store::records::KEPT, supervision::Principal};

pub const PREFIX: &str = "procedure/";

/// Two procedures that are added at once must not both take a free name.
static NAMING: Mutex<()> = Mutex::new(());

pub fn key(id: &str) -> String {
    format!("{PREFIX}{id}")
}

fn same(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

pub async fn all() -> Result<Vec<Saved>> {
    let mut all: Vec<Saved> = KEPT.list(PREFIX).await?;
    all.sort_by_key(|saved| saved.draft.name.to_lowercase());
    Ok(all)
}

/// All procedures, or those that suit the page at `url`.
pub async fn list(url: Option<&str>) -> Result<Vec<Listed>> {
    let (all, schedules) = futures::try_join!(all(), schedules::all())?;
    let suits = |Saved { draft, .. }: &Saved| {
        draft.domain.is_empty() || url.is_none_or(|url| procedure::is_on(&draft.domain, url))
    };
    let listed = |saved: Saved| Listed {
        outline: Procedure::of(&saved.draft).map(|parsed| parsed.outline()),
        schedules: schedules
            .iter()
            .filter(|one| one.schedule.procedure == saved.draft.id)
            .cloned()
            .collect(),
        saved,
    };
    Ok(all.into_iter().filter(suits).map(listed).collect())
}

pub async fn get(id: &str) -> Result<Saved> {
    KEPT.get(&key(id))
        .await?
        .ok_or_else(|| invalid("That procedure has been deleted. Choose another."))
}

pub async fn find(name: &str) -> Result<Saved> {
    let found = all().await?.into_iter().find(|saved| same(&saved.draft.name, name));
    found.ok_or_else(|| invalid(format!("No procedure is named \"{name}\". See list_procedures.")))
}

/// Checks a draft, and leaves its name and domain in one place only.
fn settled(draft: Draft) -> Result<Draft> {
    let parsed = Procedure::of(&draft).map_err(invalid)?;
    if parsed.name.is_empty() {
        return Err(invalid("Give the procedure a name."));
    }
    let body = procedure::import(&draft.body).map_err(invalid)?.body;
    Ok(Draft { id: draft.id, name: clip(&parsed.name, 120), domain: parsed.domain, body })
}

async fn put(saved: Saved) -> Result<Draft> {
    KEPT.set(&key(&saved.draft.id), &saved).await?;
    announce();
    Ok(saved.draft)
}

/// Stores a new procedure. It never replaces one: a name that is taken gets a number.
pub async fn add(draft: Draft, author: Author) -> Result<Draft> {
    place(Draft { id: platform::new_id(), ..draft }, author).await
}

/// Stores a procedure under its own id, with a name that no other has.
pub async fn place(draft: Draft, author: Author) -> Result<Draft> {
    let draft = settled(draft)?;
    let _naming = NAMING.lock().await;
    let mut others = all().await?;
    others.retain(|other| other.draft.id != draft.id);
    let mut names = std::iter::once(draft.name.clone())
        .chain((2..).map(|number| format!("{} ({number})", draft.name)));
    let name = names
        .find(|name| !others.iter().any(|other| same(&other.draft.name, name)))
        .unwrap_or_default();
    put(Saved { draft: Draft { name, ..draft }, author }).await
}

pub async fn edit(draft: Draft) -> Result<Draft> {
    let draft = settled(draft)?;
    let _naming = NAMING.lock().await;
    if all()
        .await?
        .iter()
        .any(|other| other.draft.id != draft.id && same(&other.draft.name, &draft.name))
    {
        return Err(invalid(format!(
            "Another procedure is named \"{}\". Choose another name.",
            draft.name
        )));
    }
    let author =
        KEPT.get::<Saved>(&key(&draft.id)).await?.map_or(Author::User, |saved| saved.author);
    put(Saved { draft, author }).await
}

pub async fn delete(id: &str) -> Result<()> {
    for scheduled in schedules::all().await?.iter().filter(|one| one.schedule.procedure == id) {
        schedules::delete(&scheduled.schedule.id).await?;
    }
    KEPT.remove(&key(id)).await?;
    announce();
    Ok(())
}

/// Shows the user a procedure that is neither theirs nor written by `runner`, before its first
/// run. Once they allow it, it is theirs.
pub async fn review(
    draft: &Draft,
    runner: &Author,
    principal: &dyn Principal,
) -> Result<(), Refusal> {
    let refusal = |error: crate::Error| Refusal(error.to_string());
    if draft.id.is_empty() {
        return Ok(());
    }
    let saved = get(&draft.id).await.map_err(refusal)?;
    let source = match &saved.author {
        Author::User => return Ok(()),
        author if author == runner => return Ok(()),
        Author::Import => "It was imported",
        Author::Model => "The agent wrote it",
        Author::Client(_) => "A connected program wrote it",
    };
    let outline = Procedure::of(draft).map_err(invalid).map_err(refusal)?.outline();
    let card = Card {
        effect: Effect::Change,
        origin: if outline.sites.is_empty() {
            "The page that is shown".into()
        } else {
            outline.sites.join(", ")
        },
        action: format!("Run \"{}\" for the first time", draft.name),
        reason: format!(
            "{source}. Its steps will count as yours, though any that cannot be undone still ask."
        ),
        details: vec![Field {
            label: "Does".into(),
            value: outline.effects.join("\n"),
            secret: None,
        }],
        grantable: false,
    };
    if principal.ask(&card).await? == Decision::Deny {
        return Err(Refusal("The procedure was not allowed to run.".into()));
    }
    let unchanged = get(&draft.id).await.ok().filter(|now| now.draft == *draft);
    if let Some(saved) = unchanged {
        put(Saved { author: Author::User, ..saved }).await.map_err(refusal)?;
    }
    Ok(())
}
