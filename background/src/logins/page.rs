//! Reads a login from a page, and fills one in on sites where the user has switched that on.

use chrome::runtime::{self, Port, Sender};
use protocol::{
    TabId,
    login::{AUTOFILL_PORT, Credentials},
    page::Request,
};
use serde::de::DeserializeOwned;
use serde_json::json;
use url::Url;

use super::{
    site,
    vault::{Saved, State},
};
use crate::{Error, Result, worker::worker};

const LOADER: &str = "autofill.js";

/// Asks one document, so that a navigation in between cannot hand a password to another site.
async fn ask<T: DeserializeOwned>(tab: TabId, document: &str, request: Request) -> Result<T> {
    worker()
        .engine
        .ask(tab, document, request)
        .await
        .map_err(|failure| Error::Invalid(failure.text))
}

/// The login that is typed into a tab, with the origin of the frame that holds it.
pub async fn typed_login(tab: TabId) -> Result<(String, Credentials)> {
    let shown = chrome::tabs::get(tab).await?;
    if shown.incognito {
        return Err(Error::Invalid(
            "Logins are not saved from incognito windows. Use an ordinary one.".into(),
        ));
    }
    site(&shown.url)?;
    let frames = chrome::navigation::frames(tab).await?;
    for frame in frames.iter().filter(|frame| frame.url.starts_with("http")) {
        let Ok(origin) = site(&frame.url) else { continue };
        if let Ok(Some(credentials)) = ask(tab, &frame.document_id, Request::TypedLogin).await {
            return Ok((origin, credentials));
        }
    }
    Err(Error::Invalid("No password is typed into this page. Type your login there first.".into()))
}

/// Has the browser run the loader on the origins of these logins, and nowhere else.
pub async fn watch_sites(saved: &[Saved]) -> Result<()> {
    let ids = json!({ "ids": [AUTOFILL_PORT] });
    // It fails if there is none yet.
    chrome::run("scripting.unregisterContentScripts", (ids,)).await.ok();
    // A pattern without a port would match every port.
    let pattern = |saved: &Saved| {
        let url = Url::parse(&site(&saved.login.origin).ok()?).ok()?;
        Some(format!("{}://{}:{}/*", url.scheme(), url.host_str()?, url.port_or_known_default()?))
    };
    let matches: Vec<String> =
        saved.iter().filter(|saved| saved.login.automatic).filter_map(pattern).collect();
    if !matches.is_empty() {
        let script = json!({
            "id": AUTOFILL_PORT,
            "js": [LOADER],
            "matches": matches,
            "persistAcrossSessions": false,
        });
        chrome::run("scripting.registerContentScripts", ([script],)).await?;
    }
    Ok(())
}

/// Answers the loader. Only what the browser says of the sender counts.
pub async fn autofill(port: Port) {
    // The page may have gone or be refused, and nobody waits to hear of that.
    fill(port.sender()).await.ok();
    port.disconnect();
}

async fn fill(sender: Sender) -> Result<()> {
    let Sender {
        id: Some(id),
        origin: Some(origin),
        tab: Some(tab),
        frame_id: Some(0),
        document_id: Some(document),
    } = sender
    else {
        return Ok(());
    };
    if id != runtime::id() || tab.incognito || site(&origin)? != origin {
        return Ok(());
    }
    let vault = State::load().await?.unlocked()?;
    match vault.on(&origin).find(|saved| saved.login.automatic) {
        Some(saved) => ask(tab.id, &document, Request::FillLogin(saved.credentials())).await,
        None => Ok(()),
    }
}
