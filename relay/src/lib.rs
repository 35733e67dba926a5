//! The relay: one process through which remote MCP clients reach their account's browsers.
//!
//! It holds no browser logic and no MCP server. The program hands it the server that
//! `outrigger mcp` runs, and each browser judges every call with its own gate.

mod api;
mod endpoints;
mod error;
mod guard;
mod hub;
mod limits;
mod model;
mod pages;
mod secret;
mod store;
mod tunnel;

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    middleware::from_fn_with_state,
    routing::{any, get, post},
    serve::ListenerExt,
};
use tokio::net::TcpListener;
use url::Url;

pub use self::{
    endpoints::{Endpoint, Grantee, Serve},
    error::{Error, Result},
    hub::{Connection, Dialer},
    limits::MCP_BODY_BYTES,
    model::Upstream,
    secret::generate as generate_secret,
    store::{Account, Store},
};

pub struct Config {
    /// The address at which people reach the relay, if that is not on loopback.
    pub public_url: Option<Url>,
    /// The id of the only extension that may sign in.
    pub extension: String,
    pub model: Option<Upstream>,
    pub mcp: Serve,
}

struct Relay {
    config: Config,
    store: Store,
    hub: hub::Hub,
    endpoints: endpoints::Endpoints,
    sign_ins: pages::SignIns,
}

type Shared = Arc<Relay>;

/// Serves until `stop` resolves. Calls under way are then told that their outcome is unknown.
pub async fn serve(
    listener: TcpListener,
    store: Store,
    config: Config,
    stop: impl Future<Output = ()>,
) -> std::io::Result<()> {
    let (hub, endpoints, sign_ins) = Default::default();
    let relay = Arc::new(Relay { config, store, hub, endpoints, sign_ins });
    let service = routes(&relay).into_make_service_with_connect_info::<SocketAddr>();
    // Otherwise a reply's last small packet waits 40 ms for the one before to be acknowledged.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let stopped = async {
        stop.await;
        relay.hub.stop();
        tokio::time::sleep(limits::FAREWELL).await;
    };
    tokio::select! {
        served = axum::serve(listener, service) => served,
        () = stopped => Ok(()),
        () = relay.sweep() => Ok(()),
    }
}

fn routes(relay: &Shared) -> Router {
    let for_the_extension = Router::new()
        .route("/tunnel", get(tunnel::open))
        .route("/api/relay", get(api::describe))
        .route("/api/claim", post(api::claim))
        .route("/api/sign-out", post(api::sign_out))
        .route("/api/procedures", get(api::procedures).put(api::put_procedure))
        .route("/model/{*path}", any(model::forward))
        .layer(DefaultBodyLimit::max(limits::PROCEDURE_BYTES))
        .layer(from_fn_with_state(relay.clone(), guard::from_the_extension));
    Router::new()
        .route("/mcp", any(endpoints::handle))
        .layer(axum::middleware::from_fn(guard::from_no_page))
        .merge(for_the_extension)
        .merge(pages::routes().layer(from_fn_with_state(relay.clone(), guard::from_own_pages)))
        .layer(from_fn_with_state(relay.clone(), guard::at_own_host))
        .with_state(relay.clone())
}

impl Relay {
    /// Ends whatever rests on a token that is gone.
    fn enforce_revocations(&self) -> Result<()> {
        let live = self.store.live_tokens()?;
        self.hub.retain(&live);
        self.endpoints.retain(&live);
        Ok(())
    }

    /// The owner's commands change the database from another process.
    async fn sweep(&self) {
        loop {
            tokio::time::sleep(limits::SWEEP).await;
            self.enforce_revocations().unwrap_or_else(|error| eprintln!("outrigger: {error}"));
        }
    }
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn now() -> protocol::Timestamp {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
