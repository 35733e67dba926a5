//! Signing in. The password goes to the relay's own page, and the token comes in a reply's body.

use protocol::{provider::is_loopback, relay::Claim, text::clip};
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::{Stored, api::Api, connect, store, stored};
use crate::{Error, Result, platform, worker::worker};

/// The relay's origin, from any of its addresses as people type or paste them.
fn origin(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let full = match typed.split_once("://") {
        Some((scheme, rest)) => format!("{}://{rest}", scheme.to_lowercase().replace("ws", "http")),
        None if is_loopback(&format!("http://{typed}")) => format!("http://{typed}"),
        None => format!("https://{typed}"),
    };
    let url = Url::parse(&full).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let origin = url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
        Error::Invalid("Give the relay's address, such as https://relay.example.com.".into())
    })?;
    if origin.starts_with("http:") && !is_loopback(&origin) {
        return Err(Error::Invalid(
            "A relay on another computer needs https://, since your pages would travel \
             unencrypted."
                .into(),
        ));
    }
    Ok(origin)
}

fn ensure_signed_out() -> Result<()> {
    match stored().credentials {
        Some(_) => Err(Error::Invalid("This browser is signed in already. Sign out first.".into())),
        None => Ok(()),
    }
}

pub async fn sign_in(typed: &str) -> Result<()> {
    let api = Api { address: origin(typed)?, token: String::new() };
    let _awake = platform::keep_awake();
    api.check().await?;
    ensure_signed_out()?;
    // From here on the relay's pages are closed to the agent, the pop-up among them.
    let address = api.address.clone();
    store(|stored| *stored = Stored { address: address.clone(), ..Stored::default() }).await?;

    let verifier = platform::new_id();
    let url = format!("{address}/sign-in?challenge={:x}", Sha256::digest(&verifier));
    let flow = json!({ "url": url, "interactive": true });
    let ended: String = chrome::call("identity.launchWebAuthFlow", (flow,))
        .await
        .map_err(|error| Error::Invalid(format!("The sign-in was not finished. {error}")))?;
    let clients = &worker().clients;
    let claim = Claim {
        code: ended.split_once('#').map_or("", |(_, code)| code).into(),
        verifier,
        profile: clients.profile_id(),
        name: clip(&clients.profile_name(), 60),
    };
    ensure_signed_out()?;
    let credentials = Some(api.claim(&claim).await?);
    store(|stored| *stored = Stored { address, credentials, ..Stored::default() }).await?;
    connect();
    Ok(())
}
