//! What the executor is about to do, as read from the live page. The gate judges these facts,
//! never a model's account of them.

use serde::{Deserialize, Serialize};

use crate::{TabId, step::Action};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    pub tab: Option<TabId>,
    /// The current address of the frame concerned, as the browser reports it.
    pub url: String,
    pub deed: Deed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
pub enum Deed {
    /// Text or pixels of `url` will be handed to the caller.
    Read,
    /// Open `to`. It is `linked` if the current page links to exactly that address.
    Navigate { to: String, linked: bool },
    /// Send input to a control. For a key with no target, that is the focused control.
    Input { action: Action, value: Option<String>, control: Box<Control> },
    /// Accept a native dialog. Dismissing one needs no clearance.
    AcceptDialog { kind: String, message: String, text: Option<String> },
    /// Close a tab or window that the caller did not open.
    Close { title: String },
    /// Change how the page looks or loads, in this tab only: emulation, blocking, page edits.
    Adjust { what: String },
    /// Read or write cookies, storage or the cache.
    SiteData { what: String, writes: bool },
    /// Run a script or a raw debugger command.
    FullControl { code: String },
    /// Call a tool of the page or of the server at `url`.
    Outside(OutsideCall),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutsideCall {
    pub tool: String,
    pub arguments: Vec<Field>,
    pub hint: Hint,
    /// The user added its server, rather than a site's offering it.
    pub users_server: bool,
}

/// What an outside tool says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    None,
    Reads,
    Irreversible,
}

/// A control, with what surrounds it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Control {
    pub role: String,
    /// The accessible name, or empty if the page gives none.
    pub name: String,
    /// Other clues to its purpose: its title, id and icon classes, and text that is not its name.
    pub hints: Vec<String>,
    pub kind: ControlKind,
    /// Where a link leads.
    pub href: Option<String>,
    pub secret: Option<Secret>,
    /// The form it belongs to or, without one, the group of fields around it.
    pub form: Option<Form>,
    /// The start of the text of the dialog that holds it.
    pub dialog: Option<String>,
    /// The start of the text of the row or card that holds it.
    pub row: Option<String>,
    /// `edit_page` changed it or its form.
    pub altered: bool,
    pub surroundings: Surroundings,
}

/// What the page says near a button about what pressing it means.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Surroundings {
    /// The heading under which a message is written.
    pub heading: Option<String>,
    /// The email addresses that a message's form shows outside its fields.
    pub addresses: Vec<String>,
    /// Lines such as `Total €191.50`.
    pub totals: Vec<String>,
    /// How many pages of a form come after this one, if the page counts them.
    pub pages_left: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    /// A one-line field, in which Enter submits.
    Line,
    /// A text area or rich editor.
    Editor,
    /// A checkbox, radio, switch, option, slider, select or file input.
    Choice,
    Link,
    /// A button that submits its form natively.
    Submit,
    /// Any other button or clickable element.
    Button,
    /// A tab, summary or button that only shows or hides part of the page.
    Disclosure,
    /// Plain content, or the page itself.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// Where a real form submits to; `None` for a group of fields.
    pub action: Option<String>,
    pub posts: bool,
    /// It is marked as a search, or its only text field is a search box.
    pub search: bool,
    /// The names of its buttons, the default one first.
    pub buttons: Vec<String>,
    pub fields: Vec<Field>,
    /// The addresses of frames inside it, which is how payment fields are usually embedded.
    pub frames: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub label: String,
    /// For a secret, a mask that tells only whether it is filled.
    pub value: String,
    pub secret: Option<Secret>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Secret {
    Password,
    Card,
    OneTimeCode,
}

/// The gate's yes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clearance {
    /// A person was asked, so time has passed: read the facts again, and go on only if equal.
    pub asked: bool,
    /// The step submits or cannot be undone, so a doubtful result is "outcome unknown".
    pub commits: bool,
}

/// The gate's no: the reason and the remedy, worded for the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// A control on the current page, from which the small tier's reply schema is built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Candidate {
    /// Its ref, such as `@e12`.
    pub target: String,
    pub role: String,
    pub name: String,
    pub kind: ControlKind,
    /// Its text, its chosen option, or `checked`. Secrets are masked.
    pub value: String,
    /// The options of a select.
    pub options: Vec<String>,
    pub in_viewport: bool,
    /// Words of its row, if other controls share its name.
    pub row: String,
}
