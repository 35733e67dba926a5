//! The lines that a walk makes of text.

use super::{Context, Walk};
use crate::{
    dom::{Node, push_collapsed},
    read::line::*,
};

/// Longer runs of text are split, so that a budget can cut between them.
const LINE_BYTES: usize = 400;

impl Walk {
    pub(super) fn text(&mut self, node: &Node, data: &str, context: Context) {
        if let Some(texts) = &mut self.texts {
            texts.push((node.clone(), data.into()));
        }
        if context.named {
            return;
        }
        for piece in data.split_inclusive(|c: char| c.is_whitespace() || c == '。').flat_map(chunks)
        {
            let run = self.run.get_or_insert_with(|| Line {
                node: node.clone(),
                kind: Kind::Text,
                text: String::new(),
                tail: String::new(),
                zone: context.zone,
                in_dialog: context.in_dialog,
            });
            push_collapsed(&mut run.text, piece);
            if run.text.len() > LINE_BYTES || context.preformatted && piece.ends_with('\n') {
                self.flush();
            }
        }
    }

    pub(super) fn append(&mut self, separator: &str) {
        if let Some(run) = &mut self.run {
            push_collapsed(&mut run.text, separator);
        }
    }

    pub(super) fn flush(&mut self) {
        let Some(mut run) = self.run.take() else { return };
        let text = run.text.trim_matches([' ', '|']);
        // The commas and bars between links say nothing once each link has its own line.
        if text.chars().all(|c| " ,.;:|()[]·•/-–—".contains(c)) {
            return;
        }
        run.text = std::mem::take(&mut self.prefix) + text;
        self.push(run);
    }
}

/// Splits a word that is longer than a line.
fn chunks(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (chunk, rest) = word.split_at(word.floor_char_boundary(LINE_BYTES));
        word = rest;
        (!chunk.is_empty()).then_some(chunk)
    })
}
