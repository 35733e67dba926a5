//! A site's cookies, storage and cache. Each use is cleared with the gate.

use chrome::{
    cookies::{self, Cookie},
    storage::SESSION,
};
use protocol::{
    intent::Deed,
    page::{DataAction, Request},
    text::clip,
    tools::browser::{Cookies, SiteState, SiteStateAction, Storage, StorageArea},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::shortened;
use crate::{
    call::{Call, origin_of},
    failure::{Failure, Result},
    page::frame::Frame,
    tools::read::given,
};

type Entries = Vec<(String, String)>;

async fn clear(call: &Call<'_>, what: String, writes: bool) -> Result<Frame> {
    let top = call.page().await?;
    call.clear_on(&top, Deed::SiteData { what, writes }).await?;
    Ok(top)
}

/// Checks the arguments, and clears the action on `things`.
async fn clear_action(
    call: &Call<'_>,
    action: DataAction,
    things: &str,
    name: Option<&str>,
    value: Option<&str>,
) -> Result<Frame> {
    let what = match (action, name, value) {
        (DataAction::Get, None, _) => format!("Read the {things}"),
        (DataAction::Get, Some(name), _) => format!("Read {name} in the {things}"),
        (DataAction::Set, Some(name), Some(value)) => {
            format!("Set {name} to {} in the {things}", clip(value, 200))
        }
        (DataAction::Remove, Some(name), _) => format!("Remove {name} from the {things}"),
        (DataAction::Clear, ..) => format!("Clear the {things}"),
        (DataAction::Set, ..) => return Err(Failure::invalid("set needs a name and a value.")),
        (DataAction::Remove, ..) => {
            return Err(Failure::invalid("remove needs a name. Use clear to remove everything."));
        }
    };
    clear(call, what, action != DataAction::Get).await
}

fn listing(lines: Vec<String>) -> String {
    if lines.is_empty() { "There are none.".into() } else { shortened(&lines.join("\n")) }
}

struct Jar {
    store: String,
    origin: String,
    host: String,
}

impl Jar {
    async fn of(top: &Frame) -> Result<Jar> {
        let host = url::Url::parse(&top.url)
            .ok()
            .and_then(|url| url.host_str().map(str::to_owned))
            .unwrap_or_default();
        Ok(Jar { store: cookies::store_of(top.tab.id).await?, origin: origin_of(&top.url), host })
    }

    /// The cookies that this host is sent on any path, and not those of its subdomains.
    async fn all(&self) -> Result<Vec<Cookie>> {
        let mut all = cookies::for_url(&self.store, &self.origin).await?;
        let on_paths = cookies::for_domain(&self.store, &self.host).await?;
        all.extend(on_paths.into_iter().filter(|cookie| {
            cookie.path != "/" && cookie.domain.trim_start_matches('.') == self.host
        }));
        Ok(all)
    }

    async fn remove(&self, doomed: &[Cookie]) -> Result<()> {
        for cookie in doomed {
            cookies::remove(&self.store, &self.origin, cookie).await?;
        }
        Ok(())
    }
}

pub async fn cookies(call: &Call<'_>, arguments: Cookies) -> Result<String> {
    let (action, name) = (arguments.action, given(&arguments.name));
    let jar =
        Jar::of(&clear_action(call, action, "cookies", name, arguments.value.as_deref()).await?)
            .await?;
    let mut found = jar.all().await?;
    found.retain(|cookie| {
        action == DataAction::Clear || name.is_none_or(|name| cookie.name == name)
    });
    match action {
        DataAction::Get => {
            let line = |cookie: &Cookie| {
                let flags = [(cookie.secure, "; Secure"), (cookie.http_only, "; HttpOnly")]
                    .map(|(set, flag)| if set { flag } else { "" })
                    .concat();
                format!(
                    "{}={}; Domain={}; Path={}{flags}",
                    cookie.name, cookie.value, cookie.domain, cookie.path
                )
            };
            Ok(listing(found.iter().map(line).collect()))
        }
        DataAction::Set => {
            let new = Cookie {
                name: name.unwrap_or_default().into(),
                host_only: true,
                path: "/".into(),
                secure: jar.origin.starts_with("https"),
                ..Cookie::default()
            };
            let cookie =
                Cookie { value: arguments.value.unwrap_or_default(), ..found.pop().unwrap_or(new) };
            cookies::set(&jar.store, &jar.origin, &cookie).await?;
            Ok(format!("Set the cookie {}.", cookie.name))
        }
        DataAction::Remove | DataAction::Clear => {
            jar.remove(&found).await.map(|()| format!("Cookies removed: {}.", found.len()))
        }
    }
}

async fn web_storage(
    call: &Call<'_>,
    top: &Frame,
    session: bool,
    action: DataAction,
    entries: Entries,
) -> Result<Entries> {
    call.ask(top, Request::Storage { session, action, entries }).await
}

pub async fn storage(call: &Call<'_>, arguments: Storage) -> Result<String> {
    let (action, name, session) =
        (arguments.action, given(&arguments.name), arguments.area == StorageArea::Session);
    let things = if session { "session storage" } else { "local storage" };
    let top = clear_action(call, action, things, name, arguments.value.as_deref()).await?;
    let entries = name.map(|name| (name.to_owned(), arguments.value.clone().unwrap_or_default()));
    let found = web_storage(call, &top, session, action, entries.into_iter().collect()).await?;
    let longest = if name.is_some() { usize::MAX } else { 200 };
    Ok(match action {
        DataAction::Get => listing(
            found.iter().map(|(key, value)| format!("{key}={}", clip(value, longest))).collect(),
        ),
        _ => format!("Changed the {things}."),
    })
}

#[derive(Serialize, Deserialize)]
struct Saved {
    cookies: Vec<Cookie>,
    local: Entries,
    session: Entries,
}

/// A saved state is a set of credentials, so it stays in memory and never reaches the caller.
pub async fn site_state(call: &Call<'_>, arguments: SiteState) -> Result<String> {
    let (restores, name) =
        (arguments.action == SiteStateAction::Restore, given(&arguments.name).unwrap_or("default"));
    let top = clear(
        call,
        format!(
            "{} the cookies and storage saved as {name}",
            if restores { "Restore" } else { "Keep" }
        ),
        restores,
    )
    .await?;
    let jar = Jar::of(&top).await?;
    let key = format!("engine:site:{}:{}:{name}", jar.store, jar.origin);
    if !restores {
        let read = |session| web_storage(call, &top, session, DataAction::Get, Vec::new());
        let saved = Saved {
            cookies: jar.all().await?,
            local: read(false).await?,
            session: read(true).await?,
        };
        SESSION.set(&key, &json!(saved)).await?;
        return Ok(format!(
            "Saved {} cookies and {} storage entries as {name}, until the browser closes.",
            saved.cookies.len(),
            saved.local.len() + saved.session.len()
        ));
    }
    let saved = SESSION
        .get(std::slice::from_ref(&key))
        .await?
        .remove(&key)
        .and_then(|saved| serde_json::from_value::<Saved>(saved).ok());
    let saved = saved.ok_or_else(|| {
        Failure::invalid(format!("Nothing is saved as {name} for {}.", jar.origin))
    })?;
    jar.remove(&jar.all().await?).await?;
    for cookie in &saved.cookies {
        cookies::set(&jar.store, &jar.origin, cookie).await?;
    }
    for (session, entries) in [(false, saved.local), (true, saved.session)] {
        web_storage(call, &top, session, DataAction::Clear, Vec::new()).await?;
        web_storage(call, &top, session, DataAction::Set, entries).await?;
    }
    Ok(format!("Restored {name}. Reload for the page to see it."))
}

pub async fn clear_cache(call: &Call<'_>) -> Result<String> {
    let origin = origin_of(&clear(call, "Clear the cache".into(), true).await?.url);
    chrome::run(
        "browsingData.remove",
        (json!({ "origins": [origin] }), json!({ "cache": true, "cacheStorage": true })),
    )
    .await?;
    Ok(format!("Cleared the cache of {origin}."))
}
