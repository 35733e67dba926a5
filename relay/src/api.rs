//! What the extension asks over plain HTTP.

use axum::{Json, extract::State, http::HeaderMap};
use protocol::relay::{Claim, Credentials, SUBPROTOCOL, ToBrowser, sync::Record};

use crate::{
    Relay, Result, Shared, guard,
    store::{Kind, Token},
};

fn browser(relay: &Relay, headers: &HeaderMap) -> Result<Token> {
    relay.store.verify(Kind::Browser, guard::bearer(headers))
}

/// Lets the extension tell a relay from a mistyped address before it opens a sign-in page.
pub async fn describe() -> Json<&'static str> {
    Json(SUBPROTOCOL)
}

pub async fn claim(relay: State<Shared>, Json(claim): Json<Claim>) -> Result<Json<Credentials>> {
    let account = relay.sign_ins.redeem(&claim.code, &claim.verifier)?;
    relay.store.sign_in(&account, &claim.profile, &claim.name).map(Json)
}

pub async fn sign_out(relay: State<Shared>, headers: HeaderMap) -> Result<Json<()>> {
    let browser = browser(&relay, &headers)?;
    relay.store.revoke(&browser.account, browser.id)?;
    relay.enforce_revocations().map(Json)
}

pub async fn procedures(relay: State<Shared>, headers: HeaderMap) -> Result<Json<Vec<Record>>> {
    relay.store.procedures(&browser(&relay, &headers)?.account).map(Json)
}

pub async fn put_procedure(
    relay: State<Shared>,
    headers: HeaderMap,
    Json(record): Json<Record>,
) -> Result<Json<u64>> {
    let browser = browser(&relay, &headers)?;
    let revision = relay.store.put_procedure(&browser.account, &record)?;
    relay.hub.tell_others(&browser, &ToBrowser::ProceduresChanged);
    Ok(Json(revision))
}
