//! The link to the user's relay, which exists only while they are signed in to one.

mod api;
mod model;
mod sign_in;
mod sync;
pub mod tunnel;

use std::cell::RefCell;

use protocol::{
    Timestamp,
    provider::is_loopback,
    relay::{Attempt, Credentials, Link, Request, SharedModel, State},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::{Result, clients, platform, store::records::KEPT, worker::worker};

const KEY: &str = "relay";
const SYNC_KEY: &str = "relay-sync";
const ALARM: &str = "relay";
const MAX_ATTEMPTS: usize = 10;

/// The token is stored with its address, so that it can be sent to no other.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    address: String,
    credentials: Option<Credentials>,
    syncs: bool,
    /// Why the relay signed this browser out.
    notice: Option<String>,
}

#[derive(Default)]
struct Live {
    stored: Stored,
    connected: bool,
    problem: Option<String>,
    model: Option<SharedModel>,
    synced: Option<Result<Timestamp, String>>,
    attempts: Vec<Attempt>,
}

thread_local! {
    static LIVE: RefCell<Live> = RefCell::default();
}

fn stored() -> Stored {
    LIVE.with_borrow(|live| live.stored.clone())
}

fn change(change: impl FnOnce(&mut Live)) {
    LIVE.with_borrow_mut(change);
    worker().clients.announce();
}

/// The change is in force at once, even if it cannot be stored.
async fn store(edit: impl FnOnce(&mut Stored)) -> Result<()> {
    change(|live| edit(&mut live.stored));
    KEPT.set(KEY, &stored()).await
}

pub async fn load() -> Result<()> {
    let stored = KEPT.get(KEY).await?.unwrap_or_default();
    LIVE.with_borrow_mut(|live| live.stored = stored);
    Ok(())
}

/// Dials the relay if the user is signed in. Only an alarm brings back a worker that was killed.
pub fn connect() {
    if let Some(api) = api::Api::signed_in() {
        platform::tell("alarms.create", (ALARM, json!({ "periodInMinutes": 0.5 })));
        tunnel::open(api);
    }
}

pub fn state() -> State {
    LIVE.with_borrow(|live| State {
        address: live.stored.address.clone(),
        account: live.stored.credentials.as_ref().map(|known| known.account.clone()),
        connected: live.connected,
        problem: live.problem.clone().or(live.stored.notice.clone()),
        model: live.model.clone(),
        syncs: live.stored.syncs,
        synced: live.synced.clone(),
        attempts: live.attempts.clone(),
    })
}

/// Adds to the list in Options → Bridge. A run of like attempts is one entry.
pub fn note_attempt(link: Link, problem: Option<String>) {
    LIVE.with_borrow_mut(|Live { attempts, .. }| {
        let last = attempts.iter().position(|attempt| attempt.link == link);
        let like = last.filter(|last| attempts[*last].problem == problem);
        let count = like.map_or(0, |like| attempts.remove(like).count) + 1;
        attempts.insert(0, Attempt { at: platform::now(), link, problem, count });
        attempts.truncate(MAX_ATTEMPTS);
    });
}

/// Whether a page is the relay's own. On this computer, every loopback name leads to it.
pub fn owns(address: &str) -> bool {
    let relay = LIVE.with_borrow(|live| Url::parse(&live.stored.address));
    let Ok(relay) = relay else { return false };
    let Ok(page) = Url::parse(address) else { return false };
    let place = |url: &Url| match url.origin() {
        url::Origin::Tuple(_, host, port) => {
            let host = host.to_string().trim_end_matches('.').to_owned();
            Some((if is_loopback(&format!("http://{host}")) { String::new() } else { host }, port))
        }
        url::Origin::Opaque(_) => None,
    };
    place(&relay) == place(&page)
}

/// Ends everything that rests on the token. Procedures and all other data stay.
async fn forget(notice: Option<String>) -> Result<()> {
    let Stored { address, credentials, .. } = stored();
    tunnel::close();
    platform::tell("alarms.clear", (ALARM,));
    change(|live| (live.problem, live.model, live.synced) = (None, None, None));
    store(|stored| *stored = Stored { address, notice, ..Stored::default() }).await?;
    match credentials {
        Some(credentials) => model::give_up(&credentials).await,
        None => Ok(()),
    }
}

async fn sign_out() -> Result<()> {
    let Some(api) = api::Api::signed_in() else { return Ok(()) };
    forget(None).await?;
    if api.sign_out().await.is_err() && stored().credentials.is_none() {
        let notice = "The relay could not be told. Revoke this browser on its dashboard.";
        store(|stored| stored.notice = Some(notice.into())).await?;
    }
    Ok(())
}

pub async fn handle(request: Request) -> Result<()> {
    match request {
        Request::SignIn { address } => sign_in::sign_in(&address).await?,
        Request::SignOut => sign_out().await?,
        Request::SetSync(on) => {
            store(|stored| stored.syncs = on && stored.credentials.is_some()).await?;
            change(|live| live.synced = None);
            sync::soon();
        }
        Request::UseModel => model::adopt().await?,
        Request::Reset => {
            tunnel::close();
            change(|live| live.attempts.clear());
            clients::host::reset().await;
            connect();
        }
    }
    Ok(())
}
