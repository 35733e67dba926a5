//! Records what the user does by hand, in whichever tabs they turn to, until they stop it.

use std::cell::RefCell;

use agent::procedure::draft::{self, Deed};
use chrome::{
    Listener, from_js, listen,
    navigation::{self, Frame},
    runtime::Sender,
    tabs,
};
use futures::future::join_all;
use gloo_timers::callback::Interval;
use protocol::{
    TabId,
    output::Status,
    procedure::{Author, Draft, Gesture, Report},
    step::{Action, Step},
};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::{announce, invalid, library};
use crate::{
    Result, platform,
    store::records::PASSING,
    worker::{in_background, worker},
};

const KEY: &str = "recording";
/// A recording that someone forgot to stop does not grow for ever.
const MAX_DEEDS: usize = 1000;
const HANDOVER_MS: u64 = 2000;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Recording {
    title: String,
    tabs: Vec<TabId>,
    deeds: Vec<Deed>,
}

struct Active {
    recording: Recording,
    _listeners: [Listener; 3],
    _awake: Interval,
}

thread_local! {
    static ACTIVE: RefCell<Option<Active>> = const { RefCell::new(None) };
}

fn look<T>(look: impl FnOnce(&Recording) -> T) -> Option<T> {
    ACTIVE.with_borrow(|active| active.as_ref().map(|active| look(&active.recording)))
}

pub fn length() -> Option<usize> {
    look(|recording| recording.deeds.iter().filter(|deed| matches!(deed, Deed::Step(_))).count())
}

fn is_followed(tab: TabId) -> bool {
    look(|recording| recording.tabs.contains(&tab)) == Some(true)
}

fn change(change: impl FnOnce(&mut Recording)) {
    ACTIVE.with_borrow_mut(|active| active.as_mut().map(|active| change(&mut active.recording)));
    in_background(async {
        match look(Recording::clone) {
            Some(recording) => PASSING.set(KEY, &recording).await,
            None => Ok(()),
        }
    });
    announce();
}

fn activate(recording: Recording) {
    let on = |event: &str, handler: fn(Frame)| {
        listen(event, move |[details, ..]| handler(from_js(details).unwrap_or_default()))
    };
    let listeners = [
        on("tabs.onActivated", |event| spawn_local(follow(event.tab_id))),
        on("webNavigation.onCommitted", navigated),
        on("webNavigation.onCreatedNavigationTarget", |event| {
            if is_followed(event.source_tab_id) {
                change(|recording| recording.deeds.push(Deed::Popup(event.tab_id)));
                spawn_local(follow(event.tab_id));
            }
        }),
    ];
    ACTIVE.set(Some(Active { recording, _listeners: listeners, _awake: platform::keep_awake() }));
}

pub async fn wake() -> Result<()> {
    if let Some(recording) = PASSING.get::<Recording>(KEY).await? {
        let tabs = recording.tabs.clone();
        activate(recording);
        in_background(async {
            join_all(tabs.into_iter().map(follow)).await;
            Ok(())
        });
    }
    Ok(())
}

pub async fn start(tab: TabId) -> Result<()> {
    let page = tabs::get(tab).await?;
    if let protocol::panel::Access::Sensitive { reason } = worker().settings.access(&page.url) {
        return Err(invalid(reason));
    }
    if length().is_some() {
        return Err(invalid("A recording is under way. Stop it first."));
    }
    activate(Recording { title: page.title, tabs: vec![tab], deeds: Vec::new() });
    tell_frames(tab, true).await;
    change(|_| {});
    Ok(())
}

pub async fn stop(keep: bool) -> Result<Option<Draft>> {
    let tabs = look(|recording| recording.tabs.clone()).unwrap_or_default();
    // A frame hands over the text that was still being typed before it answers.
    let told = join_all(tabs.into_iter().map(|tab| tell_frames(tab, false)));
    // A page that shows a native dialog cannot answer.
    platform::within(HANDOVER_MS, told).await;
    let recording = look(Recording::clone).filter(|_| keep);
    let draft = recording.and_then(|recording| {
        draft::write(&format!("Recorded on {}", recording.title), "", &recording.deeds)
    });
    let saved = match draft {
        Some(draft) => Some(library::add(draft, Author::User).await?),
        None => None,
    };
    ACTIVE.take();
    PASSING.remove(KEY).await?;
    announce();
    match keep && saved.is_none() {
        true => Err(invalid(
            "Nothing was recorded, so nothing was saved. Record again, and do the job in that tab.",
        )),
        false => Ok(saved),
    }
}

async fn follow(tab: TabId) {
    if !is_followed(tab) {
        change(|recording| recording.tabs.push(tab));
    }
    tell_frames(tab, true).await;
}

async fn tell_frames(tab: TabId, on: bool) {
    let frames = navigation::frames(tab).await.unwrap_or_default();
    join_all(frames.iter().map(|frame| tell_frame(tab, frame, on))).await;
}

/// A frame that cannot be reached has gone, or is closed to extensions.
async fn tell_frame(tab: TabId, frame: &Frame, on: bool) {
    let Frame { url, frame_id, document_id, .. } = frame;
    if url.starts_with("about:") && *frame_id != 0 || worker().settings.admit(url).is_ok() {
        worker().engine.ask::<()>(tab, document_id, protocol::page::Request::Record(on)).await.ok();
    }
}

/// What links, forms and scripts open follows from the steps. What the user opens does not.
fn navigated(event: Frame) {
    let Frame { tab_id: tab, frame_id, url, transition_type, transition_qualifiers, .. } = &event;
    let tab = *tab;
    if !is_followed(tab) {
        return;
    }
    let has = |qualifier: &str| transition_qualifiers.iter().any(|given| given == qualifier);
    let by_hand = has("from_address_bar")
        || has("forward_back")
        || ["typed", "auto_bookmark", "generated", "keyword"].contains(&transition_type.as_str());
    // A tab's first page is opened by its first step.
    let has_steps = look(|recording| {
        recording.deeds.iter().any(|deed| matches!(deed, Deed::Step(step) if step.tab == Some(tab)))
    });
    if *frame_id == 0
        && by_hand
        && has_steps == Some(true)
        && url.starts_with("http")
        && worker().settings.admit(url).is_ok()
    {
        let step = Step::new(Action::Navigate, None, Some(url));
        add(tab, Gesture { step, url: url.clone(), label: String::new(), secret: None });
    }
    spawn_local(async move { tell_frame(tab, &event, true).await });
}

/// Takes a content script's message. Outside a recording, or from a tab that the user has not
/// turned to, it is ignored.
pub fn hear(event: JsValue) {
    #[derive(Deserialize)]
    struct Message {
        message: String,
        sender: Sender,
    }
    let Ok(Message { message, sender }) = from_js(event) else { return };
    let (Ok(mut gesture), Some(tab)) = (serde_json::from_str::<Gesture>(&message), sender.tab)
    else {
        return;
    };
    let origin = sender.origin.unwrap_or_default();
    let admit = |url: &str| worker().settings.admit(url).is_ok();
    if sender.frame_id != Some(0) || agent::gate::origin_of(&gesture.url) != origin {
        gesture.url = tab.url;
    }
    if is_followed(tab.id) && admit(&gesture.url) && (origin == "null" || admit(&origin)) {
        add(tab.id, gesture);
    }
}

fn add(tab: TabId, Gesture { step, url, label, secret }: Gesture) {
    let step = Step { value: step.value.filter(|_| secret.is_none()), ..step };
    change(|Recording { deeds, .. }| {
        let is_half = |deed: &mut Deed| match deed {
            Deed::Step(half) => {
                half.step.action == Action::Click && half.step.target == step.target
            }
            _ => false,
        };
        if step.action == Action::DoubleClick {
            (0..2).for_each(|_| drop(deeds.pop_if(is_half)));
        }
        if deeds.len() < MAX_DEEDS {
            let (status, text) = (Status::Done, String::new());
            deeds.push(Deed::Step(Report {
                step,
                status,
                text,
                tab: Some(tab),
                url,
                label,
                secret,
                unresolved: false,
            }));
        }
    });
}
