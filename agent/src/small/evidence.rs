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

    /// A control that the request names has come into sight, so the clicks that led to it
    /// were right.
    pub fn see_goal(&mut self) {
        self.guesses.retain(|(_, sort)| *sort != Sort::Button);
    }

    pub fn note_step(&mut self, control: &Control, offered: &[Control]) {
        let rivals = offered.iter().filter(|other| other.sort == control.sort && !other.waits);
        if control.mention.is_none() && rivals.count() > 1 {
            self.guesses.push((control.name.clone(), control.sort));
        }
    }

    pub fn has_guessed_a_click(&self) -> bool {
        self.guesses.iter().any(|(_, sort)| matches!(sort, Sort::Button | Sort::Toggle))
    }

    /// `spent` are the parts of the request that named a step's control. No reason repeats the
    /// request's words, since they may be a password.
    pub fn doubt(&self, request: &Request, spent: &[Span], typed: &[Span]) -> Option<String> {
        if let Some((name, _)) = self.guesses.first() {
            return Some(format!("the model chose “{name}”, which the request does not name"));
        }
        let is_unused = |span: &Span| {
            let (word, lead) = (request.text[span.clone()].to_lowercase(), request.lead(span));
            !spent.iter().chain(typed).any(|used| overlap(used, span))
                && !values::is_plain(&word)
                && !is_among(&word, asked::POINTING)
                && !self.labels.contains(&word)
                && !lead.is_empty()
                && !request.says(lead, asked::FORBIDDING)
        };
        let has_unused = |within: Span| request.said(within).any(|word| is_unused(&word.span));
        let says = |list| request.says(request.all(), list);
        // The other words of an order to type may say what to make of the value first.
        let is_qualified = |value: &Span| {
            let clause = request.clause_at(value);
            let is_source = request.literal_at(value).is_none()
                && !request.text[value.clone()].starts_with(|c: char| c.is_ascii_digit())
                && request.said(request.lead(value)).last().is_some_and(|word| word.text == "of");
            is_source || (request.says(clause.clone(), asked::TYPING) && has_unused(clause))
        };
        let wants_more = has_unused(request.all()) || says("both each every all");
        if self.has_blank && says(asked::TYPING) && wants_more {
            Some("a field was left empty, and some of the request was not used".into())
        } else {
            let reason = "the words were typed as they stand, and the request says more about them";
            typed.iter().any(is_qualified).then(|| reason.into())
        }
    }
}
