//! Whether a request is to go somewhere, to read or to act.

use protocol::mode::Mode;

use super::request::{Request, is_among};

const ASKING: &str = "what who when where why how which summarise summarize explain describe tell \
    translate list";
const POLITE: &str = "can could would please";

pub fn names_address(request: &Request) -> bool {
    let request = request.text.trim_start().to_lowercase();
    let verbs = ["go to ", "open ", "visit ", "navigate to "];
    let Some(rest) = verbs.iter().find_map(|verb| request.strip_prefix(verb)) else {
        return request.starts_with("http");
    };
    let place = rest.split_whitespace().next().unwrap_or_default();
    place.trim_end_matches('.').contains(['.', ':'])
}

/// Whether the request is to read the page or to act on it.
pub fn mode(request: &Request) -> Mode {
    let first = request.words.first().map_or("", |word| &word.text);
    let is_question = match is_among(first, POLITE) {
        true => request.said(request.all()).take(3).any(|word| is_among(&word.text, ASKING)),
        false => request.text.trim_end().ends_with(['?', '？', '؟']) || is_among(first, ASKING),
    };
    if is_question { Mode::Inspect } else { Mode::Interact }
}

/// Whether a job ends in a question, as "search for boots and tell me the price" does.
pub fn ends_in_question(request: &Request) -> bool {
    let last = request.clauses.last().and_then(|clause| request.said(clause.clone()).next());
    last.is_some_and(|word| is_among(&word.text, ASKING))
}
