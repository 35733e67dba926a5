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
        let mut rest = data;
        while !rest.is_empty() {
            let run = self.run.get_or_insert_with(|| Line {
                node: node.clone(),
                kind: Kind::Text,
                text: String::new(),
                tail: String::new(),
                tokens: 0,
                zone: context.zone,
                in_dialog: context.in_dialog,
            });
            let room =
                if context.preformatted { 0 } else { LINE_BYTES.saturating_sub(run.text.len()) };
            let piece;
            (piece, rest) = rest.split_at(end_of_word(rest, room));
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
        if text.chars().all(|c| !c.is_ascii_alphanumeric() && " ,.;:|()[]·•/-–—".contains(c))
        {
            return;
        }
        run.text = std::mem::take(&mut self.prefix) + text;
        self.push(run);
    }
}

/// Where the word ends that stands `from` bytes into the text. A word longer than a line is split.
fn end_of_word(text: &str, from: usize) -> usize {
    let (from, most) =
        (text.floor_char_boundary(from), text.floor_char_boundary(from + LINE_BYTES));
    let word = text[from..most].split_inclusive(|c: char| c.is_whitespace() || c == '。').next();
    from + word.map_or(0, str::len)
}
