//! The native-messaging host. The browser starts one for each profile, and it relays between
//! the extension on its standard streams and any number of clients on a local socket.

use std::{
    collections::HashMap,
    fs::File,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, bail};
use futures::{Stream, StreamExt};
use interprocess::local_socket::tokio::{Listener, prelude::*};
use protocol::bridge::{Assembler, FromHost, ToHost, pieces};
use tokio::{
    io::ReadHalf,
    sync::mpsc::UnboundedSender,
    task::{AbortHandle, JoinSet},
};
use tokio_util::codec::FramedRead;

use crate::{
    deadlines,
    home::{self, Home},
    private::Private,
    profile::Profile,
    restart::Restart,
    socket,
};

/// Relays until the extension closes the port. Nobody sees a host's standard error, so a failure
/// is left where `doctor` finds it.
pub async fn run() -> Result<()> {
    let outcome = serve().await;
    if let Err(error) = &outcome
        && let Ok(home) = Home::of_user()
    {
        home::write(&failure_file(&home), &format!("{error:#}")).ok();
    }
    outcome
}

fn failure_file(home: &Home) -> PathBuf {
    home.path().join("host-failure.json")
}

/// Why a host failed, unless one has started well since.
pub fn last_failure(home: &Home) -> crate::Result<Option<String>> {
    home::read(&failure_file(home))
}

async fn serve() -> Result<()> {
    let mut messages = std::pin::pin!(from_extension());
    let Some(first) = messages.next().await else { return Ok(()) };
    let ToHost::Hello { id, name } = first? else { bail!("The extension did not say hello.") };
    let private = Private::claim(&id)?;
    let home = private.as_ref().map_or_else(Home::of_user, |private| Ok(private.home()))?;
    let _turn = tokio::select! {
        turn = take_turn(&home, &id) => turn?,
        () = async { while messages.next().await.is_some() {} } => return Ok(()),
    };
    let mut host = Host::open(home, id, name, private.as_ref())?;
    let mut checks = tokio::time::interval(deadlines::RECORD_CHECK);
    loop {
        tokio::select! {
            _ = checks.tick() => if !host.home.profile_file(&host.profile.id, "json").exists() {
                return Ok(());
            },
            message = messages.next() => match message {
                Some(message) => host.handle(message?)?,
                None => return Ok(()),
            },
            client = host.listener.accept() => host.admit(client?),
            Some(ended) = host.readers.join_next() => {
                ended.into_iter().for_each(|connection| host.close(connection));
            }
        }
    }
}

fn from_extension() -> impl Stream<Item = Result<ToHost>> {
    let mut assembler = Assembler::default();
    let mut assemble = move |frame: &[u8]| -> Result<Option<ToHost>> {
        let whole = assembler.push(serde_json::from_slice(frame)?).transpose()?;
        let message = whole.map(|json| serde_json::from_str(&json)).transpose();
        message.context("The extension and this program differ in version")
    };
    FramedRead::new(tokio::io::stdin(), socket::codec()).filter_map(move |frame| {
        std::future::ready(frame.map_err(Into::into).and_then(|frame| assemble(&frame)).transpose())
    })
}

/// Waits until no other host serves this profile: the last one may still be on its way out,
/// and a copy of a profile has the same id as the original.
async fn take_turn(home: &Home, id: &str) -> Result<File> {
    home.folder(home::PROFILES)?;
    let lock = File::create(home.profile_file(id, "lock"))?;
    Ok(tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??)
}

#[derive(Clone)]
struct Extension(Arc<Mutex<UnboundedSender<String>>>);

impl Extension {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(socket::writer(tokio::io::stdout()))))
    }

    /// The lock keeps one message's pieces together.
    fn send(&self, message: &FromHost) {
        let frames = self.0.lock().expect("no holder panics");
        for piece in pieces(&socket::json(message)) {
            frames.send(socket::json(&piece)).ok();
        }
    }
}

struct Connection {
    frames: UnboundedSender<String>,
    reader: AbortHandle,
}

struct Host {
    home: Home,
    profile: Profile,
    listener: Listener,
    extension: Extension,
    connections: HashMap<u32, Connection>,
    /// Each ends with the number of its connection.
    readers: JoinSet<u32>,
    admitted: u32,
}

impl Host {
    fn open(home: Home, id: String, name: String, private: Option<&Private>) -> Result<Self> {
        // A host that was killed leaves its socket behind.
        if cfg!(unix)
            && let Ok(Some(last)) = home.profile(&id)
        {
            home::remove(&last.address)?;
        }
        let address = socket::new_address(&home)?;
        let listener = socket::listen(&address)
            .with_context(|| format!("Could not listen on {}", address.display()))?;
        let extension = Extension::new();
        extension.send(&FromHost::Ready {
            throwaway: private.is_some_and(|private| private.throwaway),
            launcher: private.map(|private| private.secret.clone()),
        });
        let restart = if private.is_some() { None } else { Restart::of_parent() };
        let profile = Profile { id, name, address, host: std::process::id(), restart };
        home.record(&profile)?;
        home::remove(&failure_file(&home))?;
        Ok(Self {
            home,
            profile,
            listener,
            extension,
            connections: HashMap::new(),
            readers: JoinSet::new(),
            admitted: 0,
        })
    }

    fn handle(&mut self, message: ToHost) -> Result<()> {
        match message {
            ToHost::Hello { name, .. } => {
                self.profile.name = name;
                self.home.record(&self.profile)?;
            }
            ToHost::Client { connection, message } => {
                if let Some(client) = self.connections.get(&connection) {
                    client.frames.send(socket::json(&message)).ok();
                }
            }
            ToHost::Close { connection } => self.close(connection),
        }
        Ok(())
    }

    fn admit(&mut self, client: LocalSocketStream) {
        self.admitted += 1;
        let (receiving, sending) = tokio::io::split(client);
        let reader = self.readers.spawn(relay(self.admitted, receiving, self.extension.clone()));
        self.connections
            .insert(self.admitted, Connection { frames: socket::writer(sending), reader });
    }

    fn close(&mut self, connection: u32) {
        if let Some(client) = self.connections.remove(&connection) {
            client.reader.abort();
            self.extension.send(&FromHost::Gone { connection });
        }
    }
}

/// Passes on a client's messages until it leaves or sends something else.
async fn relay(connection: u32, client: ReadHalf<LocalSocketStream>, extension: Extension) -> u32 {
    let mut frames = FramedRead::new(client, socket::codec());
    while let Some(Ok(frame)) = frames.next().await
        && let Ok(message) = serde_json::from_slice(&frame)
    {
        extension.send(&FromHost::Client { connection, message });
    }
    connection
}
