//! Controls that the request names by their place, as in "the second field".

use protocol::intent::Candidate;

use super::request::{Request, Span, Word, is_among};

const ORDINALS: [&str; 10] = [
    "first 1st",
    "second 2nd",
    "third 3rd",
    "fourth 4th",
    "fifth 5th",
    "sixth 6th",
    "seventh 7th",
    "eighth 8th",
    "ninth 9th",
    "tenth 10th",
];

/// Where the request gives a place, and the ref of the control that stands there.
pub fn named(request: &Request, controls: &[Candidate]) -> Vec<(Span, String)> {
    let said: Vec<&Word> = request.said(request.all()).collect();
    let control = |pair: &[&Word]| {
        let (ordinal, noun) = (pair[0], pair[1]);
        let mut fellows = controls.iter().filter(|control| is_called(control, &noun.text));
        let control = match ORDINALS.iter().position(|it| is_among(&ordinal.text, it)) {
            Some(place) => fellows.nth(place),
            None => fellows.next_back().filter(|_| ordinal.text == "last"),
        };
        Some((ordinal.span.start..noun.span.end, control?.target.clone()))
    };
    said.windows(2).filter_map(control).collect()
}

fn is_called(control: &Candidate, noun: &str) -> bool {
    control.role == noun || (control.role == "textbox" && is_among(noun, "field input text"))
}
