//! Messages between the executor and the content script. They travel over a port, each as
//! a pair of its request's number and its JSON text.

mod answers;
mod choices;
mod geometry;
pub mod rank;

pub use answers::*;
pub use choices::*;
pub use geometry::*;
use serde::{Deserialize, Serialize};

use crate::{
    file::File,
    target::{Ref, Target},
};

/// What a content script sends when the ribbon's Stop is pressed. It is the only message that
/// the executor accepts unasked.
pub const STOP_MESSAGE: &str = "outrigger-stop";

/// Stands for a secret in everything that leaves the page.
pub const MASK: &str = "••••";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Envelope {
    pub request: Request,
    /// The numbers that new refs may take: from the first, up to but not including the second.
    pub refs: (u32, u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply<T> {
    pub answer: Result<T, Problem>,
    pub refs_used: u32,
    /// The values of the page's secret fields, so that the executor can strike them from
    /// whatever else it returns.
    pub secrets: Vec<String>,
}

/// Each request names the type of its answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Show the ribbon, until the port closes: `()`.
    Ribbon,
    /// Start or stop telling what the user does: `()`.
    Record(bool),
    /// Wait until a new document is worth reading: [`Settled`].
    Ready { ms: u32 },
    /// Tell the parent frame this token: `()`.
    Announce { token: String },
    /// The frame element that announced each token: `Vec<Option<Ref>>`.
    Owners { tokens: Vec<String> },
    /// Whether this document issued the ref or cursor: `bool`.
    Issued(Ref),
    /// [`View`].
    Snapshot { start: Start, budget: Budget },
    /// What differs from before the first input of this call: `Option<View>`, which is `None`
    /// if so much does that a snapshot serves better.
    Changes { call: u32, tokens: usize },
    /// [`Hits`].
    Find { query: String },
    /// [`Article`].
    Markdown,
    /// [`Rows`].
    Extract { kind: ExtractKind, root: Option<Ref>, ms: u32 },
    /// `String`.
    Inspect { element: Ref, highlight: bool },
    /// `bool`.
    Visible(Ref),
    /// `(Vec<Candidate>, Vec<Slot>)`.
    Candidates { limit: usize },
    /// Whether the page links to exactly this address: `bool`.
    LinksTo(String),
    /// Hide our own marks, and say what a screenshot must cover or label: [`Scene`].
    Scene { labels: bool, whole: bool },
    /// [`Resolution`].
    Resolve { target: Target, purpose: Purpose },
    /// The visible options of a control's list. Once we have `opened` it, whatever came into
    /// view counts too: [`Options`].
    Options { control: Ref, wanted: String, opened: bool },
    /// Bring an element within reach, and describe it: [`Aim`].
    Aim { element: Ref, reach: Reach },
    /// Where a point of a child frame lies in this one, if nothing covers it: [`Point`].
    Project { owner: Ref, point: Point, check: bool },
    /// Start watching for the effects of input. A press that lands outside `guard` is
    /// swallowed: `()`.
    Arm { call: u32, touched: Option<Ref>, guard: bool },
    /// Wait for those effects: [`Settled`].
    Settle { ms: u32, watch: bool },
    /// An error that the page shows about the last step: `Option<String>`.
    Complaint { call: u32 },
    /// [`Reading`].
    ReadBack(Ref),
    /// `String`, which says what came of it.
    Operate { element: Ref, operation: Operation },
    /// Input made by script, for when the debugger cannot attach: `()`.
    Simulate(Vec<Input>),
    /// `Vec<(String, String)>`.
    Storage { session: bool, action: DataAction, entries: Vec<(String, String)> },
    /// `()`.
    Alter { element: Ref, alteration: Alteration, name: String, value: String },
    /// `String`.
    Metrics,
    /// The login that is typed into the page: `Option<Credentials>`.
    TypedLogin,
    /// Fill an empty sign-in form: `()`.
    FillLogin(crate::login::Credentials),
}

impl Request {
    /// How many refs the answer may need. Requests that wait need none, so that they hold no
    /// numbers back from other tabs.
    pub fn refs_needed(&self) -> u32 {
        match self {
            Request::Snapshot { budget, .. } => (budget.most / 4).clamp(100, 500_000) as u32,
            Request::Changes { .. } | Request::Candidates { .. } | Request::Scene { .. } => 500,
            Request::Extract { kind: ExtractKind::Form, .. } => 500,
            Request::Owners { .. }
            | Request::Extract { .. }
            | Request::Operate { .. }
            | Request::Find { .. }
            | Request::Markdown
            | Request::Inspect { .. }
            | Request::Resolve { .. }
            | Request::Options { .. }
            | Request::Aim { .. }
            | Request::Project { .. } => 100,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Start {
    Viewport,
    Top,
    Element(Ref),
    Cursor(Ref),
}

/// A snapshot's size in tokens.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Budget {
    /// What lies outside the viewport is added only up to this total.
    pub usual: usize,
    pub most: usize,
}

/// What a target is wanted for, which decides what may match it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Needs the whole name.
    Press,
    /// Needs the whole name, and prefers a field to a link or heading that shares it.
    Edit,
    /// Part of a name or text will do.
    Look,
    /// Like `Look`, and hidden elements count.
    Attached,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    /// Describe it where it is.
    None,
    /// Scroll to it.
    View,
    /// It must be enabled, and not behind a dialog.
    Keyboard,
    /// The same, for text that commits nothing. Its form is described without its values.
    Text,
    /// It must be still and uncovered.
    Hover,
    /// It must be enabled, still and uncovered.
    Press,
    /// Use exactly this point.
    At(Point),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Operation {
    Focus(Caret),
    /// Set a field that takes no typing, such as a date.
    SetValue(String),
    /// Choose in a native select.
    Choose(String),
    Paste {
        text: String,
        rich: bool,
    },
    /// Send the events that end a person's typing, unless the field holds other than this.
    /// Answers with what it holds.
    FinishEdit(Option<String>),
    Upload(Vec<File>),
    Scroll(Scroll),
    Submit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caret {
    Keep,
    End,
    SelectAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scroll {
    Top,
    Bottom,
    Screens { down: f64, right: f64 },
    Pixels(f64),
}

/// One event of the mouse or keyboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Mouse { phase: Phase, at: Point, button: Button, count: u8, modifiers: u8 },
    Key { down: bool, key: Key, modifiers: u8 },
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Move,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    None,
    Left,
    Middle,
    Right,
}

impl Button {
    /// Its bit in `MouseEvent.buttons`.
    pub fn bit(self) -> u8 {
        match self {
            Button::None => 0,
            Button::Left => 1,
            Button::Right => 2,
            Button::Middle => 4,
        }
    }
}

/// The bits of `modifiers`, as the DevTools Protocol numbers them.
pub mod modifier {
    pub const ALT: u8 = 1;
    pub const CONTROL: u8 = 2;
    pub const META: u8 = 4;
    pub const SHIFT: u8 = 8;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub key_code: u8,
    /// What it types.
    pub text: String,
}
