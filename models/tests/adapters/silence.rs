//! The deadline on a server that goes quiet.

use std::{cell::Cell, rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, future, stream};
use outrigger_models::{
    Client,
    transport::{Break, Request, Response, Transport},
};
use protocol::{model::ModelErrorKind, provider::Provider};

use crate::support::*;

/// Sends the start of a reply or not even that, on a clock where every wait is over at once.
struct Quiet {
    begins: bool,
    waited: Cell<Duration>,
}

#[async_trait(?Send)]
impl Transport for Quiet {
    async fn send(&self, _: Request) -> Result<Response, Break> {
        if !self.begins {
            future::pending::<()>().await;
        }
        Ok(Response::new(stream::iter([Ok(b"\n".to_vec())]).chain(stream::pending()).boxed_local()))
    }

    async fn sleep(&self, duration: Duration) {
        self.waited.set(duration);
    }
}

#[tokio::test]
async fn a_silent_server_gets_minutes_and_then_is_not_retried() {
    for (provider, begins) in Provider::ALL.into_iter().flat_map(|p| [(p, false), (p, true)]) {
        let quiet = Rc::new(Quiet { begins, waited: Cell::default() });
        let client = Client::over(quiet.clone(), provider, &account("http://127.0.0.1:1"));
        let error = greet(&client).await.unwrap_err();
        assert!(error.message.contains("sent nothing for"), "{provider:?}: {error}");
        assert_eq!(error.kind, ModelErrorKind::Other);
        assert!(quiet.waited.get() > Duration::from_secs(120));
    }
}
