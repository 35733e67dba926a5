//! Signing in, to the dashboard or for the extension.
//!
//! The extension's pop-up ends at an address that only that extension receives, with a code that
//! is good once, and only with the secret whose hash the extension sent as its `challenge`.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::Mutex,
    time::Instant,
};

use axum::{
    Form,
    extract::{ConnectInfo, Query, State},
    http::{HeaderMap, StatusCode, header::SET_COOKIE},
    response::{Html, IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::{DASHBOARD, dashboard::COOKIE, views};
use crate::{
    Account, Error, Relay, Result, Shared, guard,
    limits::{self, Counter},
    lock, secret,
    store::account_name,
};

/// Each hash of a password takes 19 MB.
static HASHING: Semaphore = Semaphore::const_new(2);

struct Code {
    account: Account,
    challenge: String,
    issued: Instant,
}

#[derive(Default)]
pub struct SignIns {
    attempts: Counter,
    codes: Mutex<HashMap<String, Code>>,
}

impl SignIns {
    fn issue(&self, account: Account, challenge: String) -> String {
        let (code, mut codes) = (secret::generate(), lock(&self.codes));
        codes.retain(|_, code| code.issued.elapsed() < limits::CODE_LIFE);
        codes.insert(code.clone(), Code { account, challenge, issued: Instant::now() });
        code
    }

    pub fn redeem(&self, code: &str, verifier: &str) -> Result<Account> {
        let code = lock(&self.codes).remove(code).filter(|code| {
            code.issued.elapsed() < limits::CODE_LIFE && code.challenge == secret::hash(verifier)
        });
        code.map(|code| code.account)
            .ok_or(Error::Forbidden("That sign-in has expired. Sign in again."))
    }
}

impl Relay {
    pub(crate) fn callback(&self) -> String {
        format!("https://{}.chromiumapp.org/", self.config.extension)
    }

    /// Only a proxy on this machine is believed about whom it speaks for. One IPv6 subscriber
    /// has a whole /64.
    pub(super) fn address_of(&self, peer: SocketAddr, headers: &HeaderMap) -> IpAddr {
        let proxied = self.config.public_url.is_some() && peer.ip().to_canonical().is_loopback();
        let last = headers.get_all("x-forwarded-for").iter().next_back().filter(|_| proxied);
        let told =
            last.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        match told.unwrap_or(peer.ip()).to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }
    }

    /// An attempt counts before it is judged, so that many at once gain nothing.
    pub(super) async fn check(
        &self,
        name: &str,
        password: String,
        from: IpAddr,
    ) -> Result<Account> {
        let who = secret::hash(&account_name(name));
        let counts = [
            (from.to_string(), limits::SIGN_INS_BY_ADDRESS),
            (format!("{who} {from}"), limits::SIGN_INS_BY_NAME_AND_ADDRESS),
            (who, limits::SIGN_INS_BY_NAME),
        ];
        counts.iter().try_for_each(|(key, rate)| self.sign_ins.attempts.count(key, *rate))?;
        let (account, hash) = self.store.login(name)?.unzip();
        let turn = HASHING.acquire().await;
        let judging = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            secret::is_password(&password, hash.as_deref())
        });
        let right = judging.await.unwrap_or(false);
        let account = account.filter(|_| right).ok_or(Error::BadPassword)?;
        counts.iter().for_each(|(key, _)| self.sign_ins.attempts.refund(key));
        Ok(account)
    }
}

#[derive(Deserialize)]
pub struct Purpose {
    challenge: Option<String>,
}

#[derive(Deserialize)]
pub struct Typed {
    name: String,
    password: String,
}

pub async fn show(Query(purpose): Query<Purpose>) -> Html<String> {
    views::sign_in(purpose.challenge.is_some(), "", None)
}

pub async fn submit(
    relay: State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(Purpose { challenge }): Query<Purpose>,
    headers: HeaderMap,
    Form(Typed { name, password }): Form<Typed>,
) -> Result<Response> {
    let account = match relay.check(&name, password, relay.address_of(peer, &headers)).await {
        Ok(account) => account,
        Err(error) => {
            let page = views::sign_in(challenge.is_some(), &name, Some(&error));
            // Chrome closes the pop-up at an error status, before anyone could read why.
            let status = if challenge.is_some() { StatusCode::OK } else { error.status() };
            return Ok((status, page).into_response());
        }
    };
    if let Some(challenge) = challenge {
        let code = relay.sign_ins.issue(account, challenge);
        return Ok(Redirect::to(&format!("{}#{code}", relay.callback())).into_response());
    }
    let token = relay.store.issue_dashboard_token(&account)?;
    let secure = guard::header(&headers, "origin").starts_with("https:");
    let secure = if secure { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}{token}; Path={DASHBOARD}; HttpOnly; SameSite=Lax{secure}");
    Ok(([(SET_COOKIE, cookie)], Redirect::to(DASHBOARD)).into_response())
}
