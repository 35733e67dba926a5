//! `/mcp`. Each token gets servers of its own, so no session or handle can cross to another.

use std::{
    collections::{HashMap, HashSet},
    sync::Mutex,
    time::Instant,
};

use axum::{
    body::Body,
    extract::{Query, Request, State},
    response::Response,
};
use serde::Deserialize;
use tokio_util::sync::{CancellationToken, DropGuard};
use tower::ServiceExt;

use crate::{
    Dialer, Error, Result, Shared, guard,
    limits::{self, Counter},
    lock, secret,
    store::Kind,
};

/// An MCP server over Streamable HTTP.
pub type Endpoint = axum::Router;

/// Makes the MCP server for one client.
pub type Serve = fn(Grantee) -> Endpoint;

/// A client whose token has been checked.
pub struct Grantee {
    /// The name that the user gave the token.
    pub name: String,
    /// What browsers know the client by. It follows from the token, and does not reveal it.
    pub secret: String,
    pub session: String,
    pub core_tools_only: bool,
    pub dialer: Dialer,
    /// Cancelled when the token is revoked, or has long been idle.
    pub ended: CancellationToken,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    browser: Option<String>,
    /// Agents that share a token keep their tabs apart by this.
    #[serde(default)]
    session: String,
    #[serde(default)]
    tools: Tools,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
enum Tools {
    #[default]
    All,
    Core,
}

struct Open {
    endpoint: Endpoint,
    used: Instant,
    _ends: DropGuard,
}

#[derive(Default)]
pub struct Endpoints {
    by_token: Mutex<HashMap<i64, HashMap<Choice, Open>>>,
    requests: Counter,
}

impl Endpoints {
    pub fn retain(&self, live: &HashSet<i64>) {
        lock(&self.by_token).retain(|token, open| {
            open.retain(|_, open| open.used.elapsed() < limits::IDLE_CLIENT);
            live.contains(token) && !open.is_empty()
        });
    }

    fn find(
        &self,
        token: i64,
        choice: &Choice,
        make: impl FnOnce(CancellationToken) -> Endpoint,
    ) -> Result<Endpoint> {
        let mut by_token = lock(&self.by_token);
        let all = by_token.entry(token).or_default();
        if all.len() >= limits::ENDPOINTS && !all.contains_key(choice) {
            let seconds = limits::IDLE_CLIENT.as_secs();
            return Err(Error::TooMany { what: "sessions with this token", seconds });
        }
        let open = all.entry(choice.clone()).or_insert_with(|| {
            let ended = CancellationToken::new();
            Open { endpoint: make(ended.clone()), used: Instant::now(), _ends: ended.drop_guard() }
        });
        open.used = Instant::now();
        Ok(open.endpoint.clone())
    }
}

pub async fn handle(State(relay): State<Shared>, request: Request) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let bearer = guard::bearer(&parts.headers);
    let token = relay.store.verify(Kind::Client, bearer)?;
    relay.endpoints.requests.count(&token.id.to_string(), limits::MCP_REQUESTS)?;
    let Query(choice) = Query::<Choice>::try_from_uri(&parts.uri)
        .map_err(|rejection| Error::Invalid(rejection.body_text()))?;
    let body = guard::body(&parts.headers, body, limits::MCP_BODY_BYTES).await?;
    // The token may have been revoked while the body came.
    relay.store.verify(Kind::Client, bearer)?;
    let endpoint = relay.endpoints.find(token.id, &choice, |ended| {
        (relay.config.mcp)(Grantee {
            name: token.name,
            secret: secret::hash(&format!("pairing {bearer}")),
            session: choice.session.clone(),
            core_tools_only: choice.tools == Tools::Core,
            dialer: Dialer::new(relay.clone(), token.account, choice.browser.clone()),
            ended,
        })
    })?;
    let Ok(response) = endpoint.oneshot(Request::from_parts(parts, Body::from(body))).await;
    Ok(response)
}
