//! The transport outside a browser.

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::StreamExt;
use protocol::provider::{Account, Provider};

use crate::{
    Client,
    transport::{Break, Request, Response, Transport},
};

struct Native(reqwest::Client);

impl Client {
    pub fn new(provider: Provider, account: &Account) -> Client {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build();
        let http = http.expect("a client with no TLS or header settings always builds");
        Client::over(Rc::new(Native(http)), provider, account)
    }
}

#[async_trait(?Send)]
impl Transport for Native {
    async fn send(&self, request: Request) -> Result<Response, Break> {
        let request = request.try_into().map_err(|_| Break::Lost)?;
        let received = self.0.execute(request).await.map_err(|_| Break::Lost)?;
        let (status, headers) = (received.status(), received.headers().clone());
        let body = received.bytes_stream().map(|chunk| chunk.map(Vec::from).or(Err(Break::Lost)));
        let mut response = Response::new(body.boxed_local());
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }
}
