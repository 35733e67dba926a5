//! What the content script answers.

use serde::{Deserialize, Serialize};

use super::{Point, Rect};
use crate::{intent::Control, target::Ref};

/// Why a request could not be met, worded for the caller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Problem {
    #[error("{0} is stale: its element is gone. Take a snapshot, or target it by name.")]
    Gone(Ref),
    #[error("{0} is stale: its element now stands for other content. Take a new snapshot.")]
    Recycled(Ref),
    #[error("{0} is not visible. Open the menu or section that holds it first.")]
    Hidden(String),
    #[error("{0} is disabled.")]
    Disabled(String),
    #[error("{target} is covered by {cover}, so nothing was sent. Close or move that first.")]
    Covered { target: String, cover: String },
    #[error("{0} is not a valid CSS selector.")]
    Selector(String),
    #[error("{field} has no option {wanted}. Its options: {options}.")]
    NoOption { field: String, wanted: String, options: String },
    /// The element is not of a kind that takes this request, or refused the value.
    #[error("{0}")]
    Unsuited(String),
    #[error("The browser said: {0}")]
    Browser(String),
}

impl Problem {
    /// Whether it may pass once the page has caught up with the previous step.
    pub fn may_pass(&self) -> bool {
        use Problem::*;
        matches!(self, Hidden(_) | Disabled(_) | Covered { .. } | NoOption { .. })
    }
}

/// A frame element, whose content only that frame's own script can read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub owner: Ref,
    pub src: String,
    /// Its content box.
    pub rect: Rect,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    pub title: String,
    pub lines: Vec<String>,
    /// Each frame shown, with the index of its line.
    pub frames: Vec<(usize, Slot)>,
    /// The document is the browser's PDF viewer.
    pub pdf: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hits {
    /// Scores and lines, best first.
    pub best: Vec<(f32, String)>,
    pub total: usize,
    pub frames: Vec<Slot>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Article {
    pub title: String,
    /// Paragraphs, headings, list items and table rows, each with the breaks that precede it.
    pub blocks: Vec<String>,
    pub frames: Vec<(usize, Slot)>,
    pub pdf: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub partial: bool,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    pub viewport: Rect,
    /// The whole document, whose corner is negative once scrolled.
    pub document: Rect,
    pub secrets: Vec<Rect>,
    pub labels: Vec<(Ref, Rect)>,
    /// Its one frame is the browser's PDF viewer.
    pub pdf: bool,
    pub frames: Vec<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Match {
    pub element: Ref,
    pub line: String,
    /// Lower is better. Only matches of the best rank compete.
    pub rank: u8,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Resolution {
    pub matches: Vec<Match>,
    pub total: usize,
    /// Controls with similar names, for the message about a miss.
    pub similar: Vec<String>,
    /// Frames in which to look as well.
    pub frames: Vec<Slot>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub matches: Vec<Match>,
    pub names: Vec<String>,
    /// The focused field that filters the list.
    pub search: Option<Ref>,
    /// The list, if it can scroll further.
    pub scroller: Option<Ref>,
}

/// How an element takes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    None,
    Line,
    Area,
    Rich,
    /// Dates, colours and ranges, which are set rather than typed.
    Picker,
    Select,
    File,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aim {
    /// The element that will really receive the input, such as the field of a label.
    pub element: Ref,
    /// How results name it.
    pub line: String,
    pub control: Control,
    /// A target that finds it again on a later visit.
    pub durable: String,
    pub entry: Entry,
    pub read_only: bool,
    pub checked: Option<bool>,
    pub point: Point,
    pub rect: Rect,
    pub scrolled: bool,
    /// The button that submits its form.
    pub submitter: Option<Ref>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    pub value: String,
    /// The text around it, where a custom dropdown shows its choice.
    pub around: String,
    pub selected: bool,
    pub checked: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settled {
    /// What was still under way when time ran out.
    pub pending: Vec<String>,
    /// The document has begun to navigate away.
    pub leaving: bool,
    /// The press would have landed on this other element, and was swallowed.
    pub intercepted: Option<String>,
    /// No press reached this frame, though one was expected.
    pub unreached: bool,
    /// The page tried to open a file chooser, which was kept shut.
    pub wants_file: bool,
    /// The browser's own validation stopped a submit, with this message.
    pub invalid: Option<String>,
    /// The probe arrived after the page's scripts, which may therefore bypass it.
    pub blind: bool,
    /// The requests that passed through the probe, whatever caused them.
    pub seen: Vec<String>,
}
