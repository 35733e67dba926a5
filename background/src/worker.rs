//! The worker's state, which is rebuilt from storage each time it wakes.

use std::rc::Rc;

use engine::Engine;
use futures::future::{FutureExt, LocalBoxFuture, Shared};
use wasm_bindgen_futures::spawn_local;

use crate::{
    Result,
    approvals::Approvals,
    attention, audit,
    chats::{self, Chats},
    clients::{self, Clients},
    grants::Grants,
    panel::Views,
    procedures,
    providers::Providers,
    settings::Preferences,
    store::Db,
};

pub struct Worker {
    pub engine: Rc<Engine>,
    pub db: Db,
    pub settings: Preferences,
    pub grants: Grants,
    pub approvals: Approvals,
    pub providers: Providers,
    pub chats: Chats,
    pub clients: Clients,
    pub views: Views,
}

thread_local! {
    static WORKER: &'static Worker = Box::leak(Box::new(Worker {
        engine: Engine::start(),
        db: Db::open(),
        settings: Preferences::default(),
        grants: Grants::default(),
        approvals: Approvals::default(),
        providers: Providers::default(),
        chats: Chats::default(),
        clients: Clients::default(),
        views: Views::default(),
    }));
    static READY: Shared<LocalBoxFuture<'static, ()>> = wake().boxed_local().shared();
}

pub fn worker() -> &'static Worker {
    WORKER.with(|worker| *worker)
}

/// Resolves once the stored settings are in force.
pub fn ready() -> impl Future<Output = ()> {
    READY.with(Shared::clone)
}

async fn wake() {
    let worker = worker();
    let (restricted, settings, grants, clients, relay) = futures::join!(
        chrome::storage::LOCAL.restrict(),
        worker.settings.load(),
        worker.grants.load(),
        worker.clients.load(),
        crate::relay::load()
    );
    for result in [restricted.map_err(Into::into), settings, grants, clients, relay] {
        result.unwrap_or_else(|error| worker.views.report(&error));
    }
    procedures::wake().await.unwrap_or_else(|error| worker.views.report(&error));
    clients::host::connect();
    crate::relay::connect();
    attention::reset();
    in_background(chats::recover());
    in_background(audit::prune());
}

/// Runs work that nobody waits for, and shows the user if it fails.
pub fn in_background(work: impl Future<Output = Result<()>> + 'static) {
    spawn_local(work.map(|result| result.unwrap_or_else(|error| worker().views.report(&error))));
}
