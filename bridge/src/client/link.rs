//! One connection to the extension, through a host or a relay.

use std::{
    collections::HashMap,
    io,
    path::Path,
    sync::{Arc, Mutex},
};

use futures::{Stream, StreamExt};
use protocol::{
    bridge::{FromClient, ToClient},
    output::{Output, Status},
};
use tokio::sync::{mpsc::UnboundedSender, watch};
use tokio_util::{codec::FramedRead, task::AbortOnDropHandle};

use super::Event;
use crate::socket;

/// What the extension has said about this client.
#[derive(Clone, Debug, Default)]
pub(super) struct Standing {
    pub pongs: u32,
    pub version: String,
    pub code: Option<String>,
    pub welcome: bool,
    pub rejection: Option<String>,
}

/// Where each unanswered request's events go. It is `None` once the connection has ended.
type Pending = Arc<Mutex<Option<HashMap<u32, UnboundedSender<Event>>>>>;

pub(crate) struct Link {
    outlet: Box<dyn Fn(FromClient) + Send + Sync>,
    /// Closes when the connection ends.
    pub(super) standing: watch::Receiver<Standing>,
    pending: Pending,
    _reader: AbortOnDropHandle<()>,
}

impl Link {
    pub async fn open(address: &Path) -> io::Result<Self> {
        let (receiving, sending) = tokio::io::split(socket::connect(address).await?);
        let messages = FramedRead::new(receiving, socket::codec()).scan((), |(), frame| {
            std::future::ready(frame.ok().and_then(|frame| serde_json::from_slice(&frame).ok()))
        });
        let frames = socket::writer(sending);
        Ok(Self::over(move |message| drop(frames.send(socket::json(&message))), messages))
    }

    /// The link lasts until `messages` ends.
    pub fn over(
        outlet: impl Fn(FromClient) + Send + Sync + 'static,
        messages: impl Stream<Item = ToClient> + Send + 'static,
    ) -> Self {
        let (publish, standing) = watch::channel(Standing::default());
        let pending = Pending::new(Mutex::new(Some(HashMap::new())));
        let reader = AbortOnDropHandle::new(tokio::spawn(read(messages, publish, pending.clone())));
        Self { outlet: Box::new(outlet), standing, pending, _reader: reader }
    }

    pub fn send(&self, message: FromClient) {
        (self.outlet)(message);
    }

    /// Makes a round trip to the extension and returns its version, unless the link has ended.
    pub async fn ping(&self) -> Option<String> {
        let mut standing = self.standing.clone();
        let before = standing.borrow().pongs;
        self.send(FromClient::Ping);
        let answered = standing.wait_for(|now| now.pongs > before).await.ok()?;
        Some(answered.version.clone())
    }

    /// Sends the message of request `id`. Returns false, with nothing sent, if the link has ended.
    pub(super) fn request(
        &self,
        id: u32,
        message: FromClient,
        events: UnboundedSender<Event>,
    ) -> bool {
        let mut pending = self.pending.lock().expect("no holder panics");
        let Some(pending) = pending.as_mut() else { return false };
        pending.insert(id, events);
        self.send(message);
        true
    }

    /// Does nothing if the request has been answered.
    pub(super) fn cancel(&self, id: u32) {
        let mut pending = self.pending.lock().expect("no holder panics");
        if pending.as_mut().and_then(|pending| pending.remove(&id)).is_some() {
            self.send(FromClient::Cancel { id });
        }
    }
}

async fn read(
    messages: impl Stream<Item = ToClient>,
    standing: watch::Sender<Standing>,
    pending: Pending,
) {
    let mut messages = std::pin::pin!(messages);
    while let Some(message) = messages.next().await {
        dispatch(message, &standing, &pending);
    }
    let rejection = standing.borrow().rejection.clone();
    let cause = rejection.unwrap_or_else(|| "The link to the browser broke.".into());
    let text = format!(
        "Outcome unknown. {cause} The call may have taken effect and was not sent again: look at \
         the page before you repeat it."
    );
    let unanswered = pending.lock().expect("no holder panics").take().unwrap_or_default();
    for events in unanswered.into_values() {
        events.send(Event::Reply(Output::new(Status::Unknown, &text))).ok();
    }
}

fn dispatch(message: ToClient, standing: &watch::Sender<Standing>, pending: &Pending) {
    let (id, event) = match message {
        ToClient::Pong { version } => {
            return standing.send_modify(|now| (now.pongs, now.version) = (now.pongs + 1, version));
        }
        ToClient::Pairing { code } => return standing.send_modify(|now| now.code = Some(code)),
        ToClient::Welcome { .. } => return standing.send_modify(|now| now.welcome = true),
        ToClient::Rejected { reason } => {
            return standing.send_modify(|now| now.rejection = Some(reason));
        }
        ToClient::Progress { id, text } => (id, Event::Progress(text)),
        ToClient::Approval { id, approval } => (id, Event::Approval(approval)),
        ToClient::Reply { id, output } => (id, Event::Reply(output)),
    };
    let mut pending = pending.lock().expect("no holder panics");
    let Some(pending) = pending.as_mut() else { return };
    let events = match event {
        Event::Reply(_) => pending.remove(&id),
        _ => pending.get(&id).cloned(),
    };
    if let Some(events) = events {
        events.send(event).ok();
    }
}
