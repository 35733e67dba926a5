//! The dashboard: an account's browsers, client tokens and synced procedures.

use std::net::SocketAddr;

use axum::{
    Form,
    extract::{ConnectInfo, FromRequestParts, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;

use super::{
    DASHBOARD, SIGN_IN,
    views::{self, Dashboard, News},
};
use crate::{
    Error, Relay, Result, Shared, guard,
    store::{Kind, Token},
};

pub const COOKIE: &str = "outrigger_relay=";

/// Someone who has signed in to the dashboard.
pub struct Visitor {
    token: Token,
    origin: String,
}

impl FromRequestParts<Shared> for Visitor {
    type Rejection = Redirect;

    async fn from_request_parts(parts: &mut Parts, relay: &Shared) -> Result<Self, Redirect> {
        let mut cookies = guard::header(&parts.headers, header::COOKIE).split(';');
        let token = cookies.find_map(|cookie| cookie.trim().strip_prefix(COOKIE));
        let token = relay.store.verify(Kind::Dashboard, token.unwrap_or_default());
        let origin = relay.origin(&parts.headers);
        token.map(|token| Self { token, origin }).map_err(|_| Redirect::to(SIGN_IN))
    }
}

impl Visitor {
    fn page(&self, relay: &Relay, news: Option<News>) -> Result<Response> {
        let (store, account) = (&relay.store, &self.token.account);
        let with_state = |browser: Token| (relay.hub.tunnel(&browser).is_some(), browser);
        let records = store.procedures(account)?.into_iter();
        let mut procedures: Vec<_> = records.filter_map(|record| record.draft).collect();
        procedures.sort_by_key(|draft| draft.name.to_lowercase());
        let status = match &news {
            Some(News::Problem(error)) => error.status(),
            _ => StatusCode::OK,
        };
        let dashboard = Dashboard {
            visitor: &self.token,
            origin: &self.origin,
            browsers: store.tokens(account, Kind::Browser)?.into_iter().map(with_state).collect(),
            clients: store.tokens(account, Kind::Client)?,
            procedures,
            news,
        };
        Ok((status, views::dashboard(&dashboard)).into_response())
    }
}

pub async fn show(relay: State<Shared>, visitor: Visitor) -> Result<Response> {
    visitor.page(&relay, None)
}

#[derive(Deserialize)]
pub struct NewToken {
    name: String,
}

pub async fn create_token(
    relay: State<Shared>,
    visitor: Visitor,
    Form(NewToken { name }): Form<NewToken>,
) -> Result<Response> {
    let account = &visitor.token.account;
    // This also keeps a reload of the page from making a second token.
    let taken = relay.store.tokens(account, Kind::Client)?.iter().any(|t| t.name == name.trim());
    let token = match taken {
        true => Err(Error::Invalid("A token has that name already. Choose another.".into())),
        false => relay.store.issue_client_token(account, &name),
    };
    visitor.page(&relay, Some(token.map_or_else(News::Problem, News::Token)))
}

#[derive(Deserialize)]
pub struct Revocation {
    token: i64,
}

/// Revoking the dashboard's own token is signing out.
pub async fn revoke(
    relay: State<Shared>,
    visitor: Visitor,
    Form(Revocation { token }): Form<Revocation>,
) -> Result<Redirect> {
    relay.store.revoke(&visitor.token.account, token)?;
    relay.enforce_revocations()?;
    Ok(Redirect::to(DASHBOARD))
}

#[derive(Deserialize)]
pub struct Passwords {
    current: String,
    new: String,
}

pub async fn change_password(
    relay: State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    visitor: Visitor,
    headers: HeaderMap,
    Form(Passwords { current, new }): Form<Passwords>,
) -> Result<Response> {
    let from = relay.address_of(peer, &headers);
    let checked = relay.check(&visitor.token.account.name, current, from).await;
    if let Err(error) = checked.and_then(|account| relay.store.set_password(&account, &new)) {
        return visitor.page(&relay, Some(News::Problem(error)));
    }
    relay.enforce_revocations()?;
    Ok(Redirect::to(SIGN_IN).into_response())
}
