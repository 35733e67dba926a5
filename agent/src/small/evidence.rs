//! What stands between a run's steps and the claim that they were the ones asked for.

use std::collections::BTreeSet;

use super::{
    asked::{self, Sort},
    board::Control,
    request::{Request, Span, is_among, overlap},
    values, words,
};

#[derive(Default)]
pub struct Evidence {
    /// The controls that the model chose among several, with no word of the request to go by.
    guesses: Vec<(String, Sort)>,
    /// The words in the names of the controls that were on offer.
    labels: BTreeSet<String>,
    /// A text field was still empty when the form was last seen.
    has_blank: bool,
}

impl Evidence {
    pub fn see_form(&mut self, controls: &[Control]) {
        self.labels.extend(controls.iter().flat_map(|control| words(&control.name)));
        self.has_blank = controls.iter().any(Control::is_blank);
    }

    /// A control that the request names has come into sight, so the clicks that led to it were right.
    pub fn see_goal(&mut self) {
        self.guesses.retain(|(_, sort)| *sort != Sort::Button);
    }

    pub fn note_step(&mut self, control: &Control, offered: &[Control]) {
        let rivals = offered.iter().filter(|other| other.sort == control.sort && !other.waits);
        if control.mention.is_none() && rivals.count() > 1 {
            self.guesses.push((control.name.clone(), control.sort));
        }
    }

    /// `used` are the parts of the request that were carried out or typed.
    pub fn doubt(&self, request: &Request, used: &[Span]) -> Option<String> {
        if let Some((name, _)) = self.guesses.first() {
            return Some(format!("the model chose “{name}”, which the request does not name"));
        }
        let could_be_value = |span: &Span| {
            let (word, lead) = (request.text[span.clone()].to_lowercase(), request.lead(span));
            !used.iter().any(|used| overlap(used, span))
                && !values::is_plain(&word)
                && !is_among(&word, asked::POINTING)
                && !self.labels.contains(&word)
                && !lead.is_empty()
                && !request.says(lead, asked::FORBIDDING)
        };
        let is_typing = request.says(request.all(), asked::TYPING);
        let has_unused = request.said(request.all()).any(|word| could_be_value(&word.span));
        // The words themselves may be a password, so they are not repeated.
        (self.has_blank && is_typing && has_unused)
            .then(|| "a field was left empty, and some of the request was not used".into())
    }
}
