//! The lines of a snapshot, and how they are written.

use std::collections::BTreeMap;

use protocol::{page::View, target::quote, text::estimate_tokens};

use crate::{
    dom::Node,
    element::{Identity, facts, role, row},
    frames, refs,
};

/// Where something lies, relative to what is on screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Above,
    Visible,
    /// Below, or off to one side.
    Below,
}

#[derive(Clone)]
pub enum Kind {
    Text,
    Control(Box<Identity>),
    /// A part of the page that the walk skipped.
    Gap,
}

#[derive(Clone)]
pub struct Line {
    /// The control, or the node at which the text begins.
    pub node: Node,
    pub kind: Kind,
    /// The text, or what comes before a control's ref.
    pub text: String,
    /// What comes after a control's ref.
    pub tail: String,
    /// What printing it costs.
    pub tokens: usize,
    pub zone: Zone,
    pub in_dialog: bool,
}

impl Line {
    pub fn identity(&self) -> Option<&Identity> {
        match &self.kind {
            Kind::Control(identity) => Some(identity),
            _ => None,
        }
    }

    pub fn role(&self) -> &'static str {
        self.identity().map_or("", |identity| identity.role)
    }

    pub fn is_gap(&self) -> bool {
        matches!(self.kind, Kind::Gap)
    }

    pub fn estimate_tokens(&self) -> usize {
        match self.kind {
            Kind::Gap => 0,
            Kind::Text => estimate_tokens(&self.text) + 1,
            Kind::Control(_) => estimate_tokens(&self.text) + estimate_tokens(&self.tail) + 4,
        }
    }

    /// The line as it is printed, with its row if `with_row` and it has one.
    pub fn written(&self, with_row: bool) -> String {
        if self.identity().is_none() {
            return self.text.clone();
        }
        let mut text = [self.text.as_str(), &refs::suffix(&self.node), &self.tail].concat();
        if let Some(row) = with_row.then(|| row::context(&self.node)).flatten() {
            text.extend([" in ", &quote(&row)]);
        }
        text
    }
}

/// Says of each line whether it is a control that only its row tells from another.
pub fn ambiguous(lines: &[&Line]) -> Vec<bool> {
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| role::is_operable(line.role())) {
        groups.entry(&line.text).or_default().push(at);
    }
    let mut flags = vec![false; lines.len()];
    for group in groups.values().filter(|group| group.len() > 1) {
        // Links of one name to one place are the same thing, whichever is followed.
        let first = facts::destination(&lines[group[0]].node);
        let differ =
            first.is_none() || group.iter().any(|&at| facts::destination(&lines[at].node) != first);
        group.iter().for_each(|&at| flags[at] = differ);
    }
    flags
}

/// What naming a row usually costs, in tokens.
pub const ROW_TOKENS: usize = 7;

pub fn write(lines: &[&Line], view: &mut View) {
    for (line, with_row) in lines.iter().zip(ambiguous(lines)) {
        if line.role() == "iframe" {
            view.frames.extend(frames::slot(&line.node).map(|slot| (view.lines.len(), slot)));
        }
        let indent = if line.in_dialog && line.role() != "dialog" { " " } else { "" };
        view.lines.push([indent, &line.written(with_row)].concat());
    }
}
