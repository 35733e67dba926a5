//! Assembles streamed calls from servers that omit, repeat or reuse ids and indexes.

use serde_json::Value;

use crate::{draft::Draft, json::Lenient};

#[derive(Default)]
pub(super) struct Calls(Vec<Partial>);

#[derive(Default)]
struct Partial {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    /// Where Gemini's compatible route puts a call's signature.
    extra_content: Value,
}

impl Calls {
    pub fn add(&mut self, piece: &Value) {
        let piece = Partial::of(piece);
        if piece.id.is_empty() && piece.name.is_empty() && piece.arguments.is_empty() {
            return;
        }
        let in_slot = |call: &Partial| piece.index.is_none() || call.index == piece.index;
        let by_id = |call: &Partial| in_slot(call) && !piece.id.is_empty() && call.id == piece.id;
        let latest = self.0.iter().rposition(by_id).or_else(|| self.0.iter().rposition(in_slot));
        match latest.map(|at| &mut self.0[at]).filter(|call| call.is_continued_by(&piece)) {
            Some(call) => call.extend(piece),
            None => self.0.push(piece),
        }
    }

    pub fn are_whole(&self) -> bool {
        self.0.iter().all(Partial::is_whole)
    }

    /// Returns each call's `extra_content`, in order.
    pub fn finish(self, draft: &mut Draft) -> Vec<Value> {
        let hand_over = |call: Partial| {
            draft.call(&call.id, &call.name, &call.arguments.into());
            call.extra_content
        };
        self.0.into_iter().map(hand_over).collect()
    }
}

impl Partial {
    fn of(piece: &Value) -> Partial {
        Partial {
            index: piece["index"].as_u64(),
            id: piece["id"].text().into(),
            name: piece["function"]["name"].text().into(),
            arguments: match &piece["function"]["arguments"] {
                object @ Value::Object(_) => object.to_string(),
                text => text.text().into(),
            },
            extra_content: piece["extra_content"].clone(),
        }
    }

    fn is_continued_by(&self, piece: &Partial) -> bool {
        let both_have_ids = !self.id.is_empty() && !piece.id.is_empty();
        let (same_id, other_id) =
            (both_have_ids && self.id == piece.id, both_have_ids && self.id != piece.id);
        if self.name.is_empty() || piece.name.is_empty() {
            return !(other_id && self.is_whole());
        }
        if other_id || self.name != piece.name {
            return false;
        }
        // Some servers repeat the name in every piece. Whole arguments are what ends a call.
        !self.is_whole() || (same_id && piece.arguments.is_empty())
    }

    fn is_whole(&self) -> bool {
        self.arguments.trim_end().ends_with('}') && self.arguments.parse::<Value>().is_ok()
    }

    fn extend(&mut self, piece: Partial) {
        if self.id.is_empty() {
            self.id = piece.id;
        }
        if self.name.is_empty() {
            self.name = piece.name;
        }
        if self.extra_content.is_null() {
            self.extra_content = piece.extra_content;
        }
        self.arguments.push_str(&piece.arguments);
    }
}
