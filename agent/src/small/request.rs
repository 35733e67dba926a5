//! What our own code reads from the user's request, so that a small model need not.

use std::{collections::BTreeSet, ops::Range};

use protocol::mode::Mode;

/// The longest value, in words, that is offered unquoted.
const LONGEST_VALUE: usize = 8;
/// A longer request has too many phrases to list.
const LONGEST_REQUEST: usize = 80;

pub fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

pub fn names_address(request: &str) -> bool {
    let request = request.trim_start().to_lowercase();
    let Some(rest) = ["go to ", "open ", "visit ", "navigate to "]
        .iter()
        .find_map(|verb| request.strip_prefix(verb))
    else {
        return request.starts_with("http");
    };
    rest.split_whitespace()
        .next()
        .is_some_and(|word| word.trim_end_matches('.').contains(['.', ':']))
}

/// Whether the request is to read the page or to act on it.
pub fn mode(request: &str) -> Mode {
    const ASKING: [&str; 12] = [
        "what",
        "who",
        "when",
        "where",
        "why",
        "how",
        "which",
        "summarise",
        "summarize",
        "explain",
        "describe",
        "tell",
    ];
    const POLITE: [&str; 4] = ["can", "could", "would", "please"];
    let first = request
        .split(|c: char| !c.is_alphanumeric())
        .find(|word| !word.is_empty())
        .unwrap_or_default()
        .to_lowercase();
    let is_question =
        request.trim_end().ends_with(['?', '？', '؟']) && !POLITE.contains(&first.as_str());
    let summarises = words(request).iter().any(|word| word.starts_with("summar"));
    if is_question
        || ASKING.contains(&first.as_str())
        || (summarises && POLITE.contains(&first.as_str()))
    {
        Mode::Inspect
    } else {
        Mode::Interact
    }
}

/// Every phrase of the request that could be a value to type, so that none is made up.
/// Returns `None` where the request cannot be cut into such phrases.
pub fn values(request: &str) -> Option<Vec<&str>> {
    let start_of = |word: &str| word.as_ptr() as usize - request.as_ptr() as usize;
    let words: Vec<Range<usize>> = request
        .split_whitespace()
        .map(|word| start_of(word)..start_of(word) + word.len())
        .collect();
    let unspaced =
        request.chars().any(|c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}'));
    if unspaced || words.len() > LONGEST_REQUEST {
        return None;
    }
    const QUOTES: [char; 5] = ['"', '“', '”', '«', '»'];
    let quoted = request.split(QUOTES).skip(1).step_by(2);
    let phrases = (0..words.len()).flat_map(|first| {
        let start = words[first].start;
        words[first..].iter().take(LONGEST_VALUE).map(move |last| &request[start..last.end])
    });
    let trimmed = phrases
        .map(|phrase| phrase.trim_matches(|c| QUOTES.contains(&c) || ",.;:!?()' ".contains(c)));
    let mut seen = BTreeSet::new();
    let values =
        quoted.chain(trimmed.filter(|phrase| !phrase.contains(QUOTES) && !phrase.contains('\n')));
    Some(values.filter(|value| !value.is_empty() && seen.insert(*value)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_are_read_and_the_rest_is_done() {
        for question in [
            "What is the fee",
            "Summarise this page",
            "Wie hoch ist die Gebühr?",
            "Could you summarize it?",
        ] {
            assert_eq!(mode(question), Mode::Inspect, "{question}");
        }
        for job in ["Fill in my name", "Can you tick the box?"] {
            assert_eq!(mode(job), Mode::Interact, "{job}");
        }
        assert!(names_address("Go to example.org and sign up") && !names_address("Open the menu."));
    }

    #[test]
    fn values_are_the_users_own_phrases() {
        let request = "Name: Zoë van Dijk, mail zoe@example.org. Note “Ring twice, then wait.”";
        let values = values(request).unwrap();
        for wanted in ["Zoë van Dijk", "zoe@example.org", "Ring twice, then wait."] {
            assert!(values.contains(&wanted), "{wanted}");
        }
        assert!(values.iter().all(|value| request.contains(value)));
    }
}
