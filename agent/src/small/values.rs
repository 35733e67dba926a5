//! The phrases of the request that could be a value to type, so that none is made up.

use super::request::{Request, Span, is_among, is_filler, overlap, stands_alone};

/// The longest value, in words, that is offered unquoted, unless it runs to its sentence's end.
const LONGEST_VALUE: usize = 8;
/// A longer request has too many phrases to list.
const LONGEST_REQUEST: usize = 80;
const VERBS: &str = "fill type enter put set add write change click press hit choose select pick \
    submit save send text input value";

/// Returns `None` where the request cannot be cut into phrases. `names` are the places where it
/// names controls.
pub fn phrases(request: &Request, names: &[Span]) -> Option<Vec<Span>> {
    let text = &request.text;
    let start_of = |piece: &str| piece.as_ptr() as usize - text.as_ptr() as usize;
    let span_of = |piece: &str| start_of(piece)..start_of(piece) + piece.len();
    let pieces: Vec<Span> = text.split_whitespace().map(span_of).collect();
    let unspaced = request
        .said(request.all())
        .any(|word| word.text.starts_with(|c: char| c.is_alphabetic() && stands_alone(c)));
    if unspaced || pieces.len() > LONGEST_REQUEST {
        return None;
    }
    let mut phrases = request.literals.clone();
    for (first, start) in pieces.iter().enumerate() {
        for (length, last) in pieces[first..].iter().enumerate() {
            let phrase = &text[start.start..last.end];
            let span = span_of(phrase.trim_matches(|c| ",.;:!?()".contains(c)));
            if phrase.contains('\n') || request.literal_at(&span).is_some() {
                break;
            }
            let ends_sentence = phrase.ends_with(['.', '!', '?']) || last.end == text.len();
            if (length < LONGEST_VALUE || ends_sentence) && could_be_value(request, &span, names) {
                phrases.push(span);
            }
        }
    }
    Some(phrases)
}

/// Numbers, and capitalised words in mid-sentence, which are likely to be values.
pub fn standing_out(request: &Request) -> Vec<Span> {
    // A date or a name holds together across a mark or a particle such as "van".
    let joins = |gap: &str| {
        let is_particle = |word: &str| word.len() <= 3 && word.chars().all(char::is_lowercase);
        gap.len() <= 1 || (is_particle(gap.trim()) && !is_filler(gap.trim()))
    };
    let mut runs: Vec<Span> = Vec::new();
    for word in request.said(request.all()) {
        let written = &request.text[word.span.clone()];
        let is_name = is_proper(request, &word.span) && written != "I";
        if !is_name && !written.starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        match runs.last_mut() {
            Some(run) if joins(&request.text[run.end..word.span.start]) => run.end = word.span.end,
            _ => runs.push(word.span.clone()),
        }
    }
    runs
}

/// The literals and likely values that stand next to a field's `name`, as in "postcode 10115" and
/// "Oslo as the town".
pub fn beside(request: &Request, name: &Span) -> Vec<Span> {
    let clause = request.clause_at(name);
    let is_bridge = |gap: Span| {
        request.literal_at(&gap).is_none() && request.said(gap).all(|word| is_plain(&word.text))
    };
    let is_next = |value: &Span| match value.end > name.end {
        true => is_bridge(name.end..value.start.max(name.end)),
        false => {
            let gap = value.end..name.start.max(value.end);
            request.says(gap.clone(), "in into as") && is_bridge(gap)
        }
    };
    let marked = request.literals.iter().cloned().chain(standing_out(request));
    marked.filter(|value| overlap(value, &clause) && is_next(value)).collect()
}

/// Whether a word belongs to the instruction rather than to a value.
pub fn is_plain(word: &str) -> bool {
    is_filler(word) || is_among(word, VERBS)
}

/// A capital in mid-sentence marks a title or a name, such as "The Hobbit".
fn is_proper(request: &Request, span: &Span) -> bool {
    request.text[span.clone()].starts_with(char::is_uppercase) && !request.lead(span).is_empty()
}

/// A value says more than the instruction around it does, and neither starts nor stops within it.
fn could_be_value(request: &Request, span: &Span, names: &[Span]) -> bool {
    let words: Vec<_> = request.said(span.clone()).collect();
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    let is_named = |span: &Span| names.iter().any(|name| overlap(name, span));
    let is_proper = |span: &Span| is_proper(request, span);
    let after_colon = request.text[..span.start].trim_end().ends_with(':');
    let ends_clause = request.clauses.iter().any(|clause| clause.end == last.span.end);
    let starts_well =
        after_colon || is_proper(&first.span) || !(is_plain(&first.text) || is_named(&first.span));
    let ends_well =
        is_proper(&last.span) || !is_named(&last.span) && (ends_clause || !is_plain(&last.text));
    starts_well
        && ends_well
        && words.iter().any(|word| !is_plain(&word.text) && !is_named(&word.span))
}
