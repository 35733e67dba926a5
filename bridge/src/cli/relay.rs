//! `outrigger relay`, and the commands of a relay's owner.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use launcher::EXTENSION_ID;
use protocol::provider::{ModelName, is_loopback};
use relay::{Config, Store, Upstream};
use tokio::net::TcpListener;
use url::Url;

use super::{connection::signals, setup::extension_id, terminal::print};
use crate::{home::Home, mcp};

#[derive(Args)]
pub struct Relay {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787", value_parser = address)]
    listen: SocketAddr,
    /// The folder of its database [default: ~/.outrigger/relay]
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
    /// The https address of the proxy in front of it
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,
    /// The id of the extension that may sign in, if a store has given it its own
    #[arg(long, value_name = "ID", default_value = EXTENSION_ID, value_parser = extension_id)]
    extension_id: String,
    /// Let signed-in users use this model, with the key in OUTRIGGER_API_KEY
    #[arg(long, value_name = "PROVIDER/ID")]
    model: Option<ModelName>,
    /// The provider's address, if it is not the usual one
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// How many requests each account may make of the model in a day
    #[arg(long, value_name = "N", default_value_t = 2_000, requires = "model")]
    daily_requests: u32,
    #[command(subcommand)]
    chore: Option<Chore>,
}

/// These work while the relay runs.
#[derive(Subcommand)]
enum Chore {
    /// Create an account, and print its password
    AddUser(Login),
    /// Give an account a new password, and revoke its tokens
    ResetPassword(Login),
    /// Delete an account, with its tokens and synced procedures
    RemoveUser { name: String },
    /// List the accounts
    Users,
    /// Print a new token for an MCP client, as the dashboard does
    AddToken { user: String, client: String },
    /// Copy the database to a new file
    Backup { file: PathBuf },
}

#[derive(Args)]
struct Login {
    name: String,
    /// Read the password from standard input, instead of making one up
    #[arg(long)]
    password_stdin: bool,
}

fn address(text: &str) -> Result<SocketAddr> {
    let text = text.replace("localhost:", "127.0.0.1:");
    text.parse().context("write an IP address and a port, such as 127.0.0.1:8787")
}

fn public_url(text: &str) -> Result<Url> {
    let url = Url::parse(text)?;
    ensure!(url.scheme() == "https" || is_loopback(url.as_str()), "it must start with https://");
    ensure!(url.path() == "/", "the relay needs a host name of its own, with no path");
    Ok(url)
}

impl Login {
    fn set(&self, store: impl FnOnce(&str) -> relay::Result<()>) -> Result<()> {
        if self.password_stdin {
            let line = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
            return Ok(store(line.trim_start_matches('\u{feff}'))?);
        }
        let password = relay::generate_secret();
        store(&password)?;
        eprintln!("This password is not shown again. It can be changed on the dashboard.");
        Ok(print(&password)?)
    }
}

impl Chore {
    fn run(self, store: &Store) -> Result<()> {
        match self {
            Chore::AddUser(login) => {
                login.set(|password| store.add_account(&login.name, password).map(drop))?
            }
            Chore::ResetPassword(login) => {
                let account = store.account(&login.name)?;
                login.set(|password| store.set_password(&account, password))?
            }
            Chore::RemoveUser { name } => store.remove_account(&store.account(&name)?)?,
            Chore::Users => store.account_names()?.iter().try_for_each(|name| print(name))?,
            Chore::AddToken { user, client } => {
                print(&store.issue_client_token(&store.account(&user)?, &client)?)?
            }
            Chore::Backup { file } => store.back_up(&file)?,
        }
        Ok(())
    }
}

impl Relay {
    pub async fn run(self, home: &Home) -> Result<()> {
        let store = Store::open(&self.data.map_or_else(|| home.folder("relay"), Ok)?)?;
        if let Some(chore) = self.chore {
            return chore.run(&store);
        }
        ensure!(
            self.listen.ip().is_loopback() || self.public_url.is_some(),
            "The relay speaks plain HTTP. Beyond loopback, put it behind a proxy that adds TLS, \
             and give that proxy's address with --public-url."
        );
        let key = std::env::var(crate::KEY_VARIABLE).unwrap_or_default();
        let share =
            |model| Upstream::new(model, self.base_url.as_deref(), &key, self.daily_requests);
        let config = Config {
            public_url: self.public_url,
            extension: self.extension_id,
            model: self.model.map(share).transpose()?,
            mcp: mcp::remote::endpoint,
        };
        let stop = signals()?;
        let listener = TcpListener::bind(self.listen).await;
        let listener = listener.with_context(|| format!("Could not listen on {}", self.listen))?;
        print(&format!("Listening on http://{}", listener.local_addr()?))?;
        if store.account_names()?.is_empty() {
            eprintln!("There is no account yet. Create one with `outrigger relay add-user NAME`.");
        }
        Ok(relay::serve(listener, store, config, stop).await?)
    }
}
