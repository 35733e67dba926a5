//! The two ways to the extension.

use std::sync::Arc;

use tokio::time::timeout;

use super::{Destination, Link};
use crate::{
    deadlines,
    error::{Error, Result},
};

pub enum Route {
    Host(Destination),
    Tunnel(Arc<relay::Dialer>),
}

impl Route {
    /// Returns a link that has made a round trip.
    pub async fn connect(&self) -> Result<Link> {
        let dialer = match self {
            Route::Host(destination) => return destination.connect().await,
            Route::Tunnel(dialer) => dialer,
        };
        let (connection, mut received) = dialer.connect().await?;
        let messages = futures::stream::poll_fn(move |context| received.poll_recv(context));
        let link = Link::over(move |message| connection.send(message), messages);
        match timeout(deadlines::CONNECT, link.ping()).await {
            Ok(Some(_)) => Ok(link),
            _ => Err(self.unreachable()),
        }
    }

    pub fn unreachable(&self) -> Error {
        match self {
            Route::Host(destination) => destination.unreachable(),
            Route::Tunnel(dialer) => dialer.unreachable().into(),
        }
    }
}
