//! The relay's HTTP API.

use std::time::Duration;

use http::{Method, StatusCode, header::AUTHORIZATION};
use models::transport;
use protocol::{
    relay::{Claim, Credentials, SUBPROTOCOL, sync::Record},
    text::clip,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::{Error, providers::network};

const SILENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("The relay at {0} does not answer. Check the address, and that it is running.")]
    Unreachable(String),
    #[error("{0} is not an Outrigger relay of this version.")]
    NotARelay(String),
    #[error("The relay says: {1}")]
    Refused(StatusCode, String),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Error::Invalid(failure.to_string())
    }
}

#[derive(Clone, PartialEq)]
pub struct Api {
    pub address: String,
    pub token: String,
}

impl Api {
    pub fn signed_in() -> Option<Self> {
        let stored = super::stored();
        Some(Self { token: stored.credentials?.token, address: stored.address })
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<Value>,
    ) -> Result<T, Failure> {
        let not_a_relay = || Failure::NotARelay(self.address.clone());
        let url = Url::parse(&format!("{}/api/{route}", self.address)).ok();
        let request = url.and_then(|url| transport::request(method, &url, body.as_ref()));
        let mut request = request.ok_or_else(not_a_relay)?;
        let bearer = format!("Bearer {}", self.token).parse().map_err(|_| not_a_relay())?;
        request.headers_mut().insert(AUTHORIZATION, bearer);
        let response = transport::send(&network(), request, SILENCE).await;
        let response = response.map_err(|_| Failure::Unreachable(self.address.clone()))?;
        let status = response.status();
        let body = transport::read(response).await;
        match status.as_u16() {
            200 => serde_json::from_slice(&body).map_err(|_| not_a_relay()),
            300..400 | 404 => Err(not_a_relay()),
            502..=504 => Err(Failure::Unreachable(self.address.clone())),
            _ => Err(Failure::Refused(status, clip(&String::from_utf8_lossy(&body), 200))),
        }
    }

    pub async fn check(&self) -> Result<(), Failure> {
        let speaks: String = self.ask(Method::GET, "relay", None).await?;
        (speaks == SUBPROTOCOL)
            .then_some(())
            .ok_or_else(|| Failure::NotARelay(self.address.clone()))
    }

    pub async fn claim(&self, claim: &Claim) -> Result<Credentials, Failure> {
        self.ask(Method::POST, "claim", Some(json!(claim))).await
    }

    pub async fn sign_out(&self) -> Result<(), Failure> {
        self.ask(Method::POST, "sign-out", None).await
    }

    pub async fn procedures(&self) -> Result<Vec<Record>, Failure> {
        self.ask(Method::GET, "procedures", None).await
    }

    /// Returns the new revision, or `None` if another browser was first.
    pub async fn put_procedure(&self, record: &Record) -> Result<Option<u64>, Failure> {
        match self.ask(Method::PUT, "procedures", Some(json!(record))).await {
            Err(Failure::Refused(StatusCode::CONFLICT, _)) => Ok(None),
            other => other,
        }
    }
}
