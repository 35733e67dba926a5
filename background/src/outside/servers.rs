//! The MCP servers that the user has added, and the setting for sites' tools.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use agent::outside;
use futures::lock::Mutex;
use protocol::{
    outside::{Server, Setup, Source, Tool},
    provider::is_loopback,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::mcp::Client;
use crate::{Result, invalid, providers::hide_origin_from, store::records::KEPT};

pub const KEY: &str = "outside-tools";
const MAX_SERVERS: usize = 50;
/// The ids of the rules that hide our origin from servers start here.
const FIRST_RULE: i32 = 1_000;

static WRITING: Mutex<()> = Mutex::new(());

thread_local! {
    static CLIENTS: RefCell<HashMap<String, Rc<Client>>> = RefCell::default();
}

#[derive(Default, Serialize, Deserialize)]
pub struct Stored {
    pub sites_off: bool,
    /// Each with its token.
    servers: Vec<(Server, String)>,
}

impl Stored {
    pub fn setup(self) -> Setup {
        let servers = self.servers.into_iter().map(|(server, _)| server).collect();
        Setup { sites: !self.sites_off, servers }
    }
}

pub async fn stored() -> Result<Stored> {
    Ok(KEPT.get(KEY).await?.unwrap_or_default())
}

pub async fn change(change: impl FnOnce(&mut Stored)) -> Result<()> {
    let _writing = WRITING.lock().await;
    let mut stored = stored().await?;
    change(&mut stored);
    KEPT.set(KEY, &stored).await
}

/// As they were last listed, so that no turn waits for a server.
pub async fn tools() -> Vec<Tool> {
    let servers = stored().await.unwrap_or_default().servers;
    servers.into_iter().flat_map(|(server, _)| server.tools).collect()
}

/// `position` is the server's place in the list.
async fn list(client: &Client, name: &str, position: usize) -> Result<Vec<Tool>> {
    // Servers are told to refuse origins that they do not know, which includes an extension's.
    hide_origin_from(&client.origin(), FIRST_RULE + position as i32).await;
    let listed = client.list().await.map_err(invalid)?;
    Ok(outside::tools(&listed, &Source::Server(name.into())))
}

/// The server whose name a tool's starts with, and its tools as they are now.
pub async fn offering(tool: &str) -> Option<Result<(Rc<Client>, Vec<Tool>)>> {
    let (name, _) = tool.split_once('.')?;
    let known = stored().await.ok()?.servers.iter().any(|(server, _)| server.name == name);
    if known { Some(refresh(name).await) } else { None }
}

pub async fn refresh(name: &str) -> Result<(Rc<Client>, Vec<Tool>)> {
    let mut servers = stored().await?.servers.into_iter().enumerate();
    let found = servers.find(|(_, (server, _))| server.name == name);
    let (position, (server, token)) =
        found.ok_or_else(|| invalid("That server has been removed. Add it again."))?;
    let address = Url::parse(&server.address).map_err(invalid)?;
    let client = CLIENTS.with_borrow_mut(|clients| {
        clients.entry(name.into()).or_insert_with(|| Client::new(address, token).into()).clone()
    });
    let tools = list(&client, name, position).await?;
    if tools != server.tools {
        change(|stored| {
            let own = stored.servers.iter_mut().filter(|(server, _)| server.name == name);
            own.for_each(|(server, _)| server.tools.clone_from(&tools));
        })
        .await?;
    }
    Ok((client, tools))
}

/// Stores a server only once it has answered.
pub async fn add(name: &str, address: &str, token: &str) -> Result<()> {
    let name = outside::server_name(name).map_err(invalid)?;
    let address =
        Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let address = address
        .ok_or_else(|| invalid("Give the server's full address, starting with https://."))?;
    if address.scheme() == "http" && !is_loopback(&address.origin().ascii_serialization()) {
        return Err(invalid("A server on another computer needs https://."));
    }
    let _writing = WRITING.lock().await;
    let mut stored = stored().await?;
    if stored.servers.iter().any(|(server, _)| server.name == name) {
        return Err(invalid(format!("Another server is named {name}. Choose another name.")));
    }
    if stored.servers.len() >= MAX_SERVERS {
        return Err(invalid(format!("There can be at most {MAX_SERVERS} servers.")));
    }
    // People paste the whole header, or its value.
    let token = token.split_whitespace().last().unwrap_or_default().to_owned();
    let client = Rc::new(Client::new(address.clone(), token.clone()));
    let tools = list(&client, &name, stored.servers.len()).await?;
    CLIENTS.with_borrow_mut(|clients| clients.insert(name.clone(), client));
    stored.servers.push((Server { name, address: address.into(), tools }, token));
    KEPT.set(KEY, &stored).await
}

pub async fn remove(name: &str) -> Result<()> {
    CLIENTS.with_borrow_mut(|clients| clients.remove(name));
    change(|stored| stored.servers.retain(|(server, _)| server.name != name)).await
}
