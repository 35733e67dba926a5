//! Keeps a prompt within the model's window.
//!
//! History is append-only until it no longer fits. Then it is replaced by a digest of the
//! timeline, which keeps the user's exact words, the plan and the progress.

use protocol::{
    chat::{Body, Entry, PlanStep, ToolRow},
    model::{Message, ToolSpec},
    text::{clip, estimate_tokens},
};

use crate::prompt::as_data;

/// What a screenshot costs with the hungriest provider.
const IMAGE_TOKENS: usize = 1_600;
/// The role markers and ids around a message or call.
const FRAMING_TOKENS: usize = 12;

pub(crate) fn message_tokens(message: &Message) -> usize {
    let part =
        |text: &str, images: usize| estimate_tokens(text) + images * IMAGE_TOKENS + FRAMING_TOKENS;
    match message {
        Message::User { text, images } => part(text, images.len()),
        Message::Assistant(turn) => {
            part(&turn.text, 0)
                + turn.calls.iter().map(|call| part(&call.arguments.to_string(), 0)).sum::<usize>()
        }
        Message::Results { results } => {
            results.iter().map(|result| part(&result.text, result.images.len())).sum()
        }
    }
}

pub(crate) fn tool_tokens(tools: &[ToolSpec]) -> usize {
    // Providers render schemas more compactly than JSON's punctuation suggests.
    tools
        .iter()
        .map(|tool| estimate_tokens(&tool.description) + tool.schema.to_string().len() / 3)
        .sum()
}

/// Cuts `text` to about `tokens`, and says so.
pub(crate) fn fit(text: &str, tokens: usize) -> String {
    if estimate_tokens(text) <= tokens {
        return text.to_owned();
    }
    const NOTE: &str = "\n[Cut to fit. Ask for less at a time.]";
    let room = tokens.saturating_sub(estimate_tokens(NOTE));
    let ends: Vec<usize> = text.char_indices().map(|(end, _)| end).take(room * 4 + 1).collect();
    let fitting = ends.partition_point(|end| estimate_tokens(&text[..*end]) <= room);
    format!("{}{NOTE}", &text[..ends[fitting.saturating_sub(1)]])
}

/// The chat so far in about `tokens`. The user's words are never cut; of the rest, the newest
/// is kept whole, older calls keep a line each, and the oldest are only counted.
pub(crate) fn digest(entries: &[Entry], plan: &[PlanStep], tokens: usize) -> String {
    let said = |entry: &Entry| match &entry.body {
        Body::User { text, attachments, quote, .. } => {
            let files = (!attachments.is_empty())
                .then(|| format!("\nAttached files: {}", attachments.join(", ")));
            let quote = quote.as_ref().map(|quote| fit(&quote.to_string(), tokens / 8));
            let quote = quote.map(|quote| format!("\n{}", as_data(&quote)));
            let [files, quote] = [files, quote].map(Option::unwrap_or_default);
            Some(format!("The user said:\n{text}{files}{quote}"))
        }
        _ => None,
    };
    let plan: String = plan
        .iter()
        .map(|step| format!("\n[{}] {}", if step.done { 'x' } else { ' ' }, step.text))
        .collect();
    let fixed = entries.iter().filter_map(said).map(|text| estimate_tokens(&text)).sum::<usize>()
        + estimate_tokens(&plan);
    let mut room = tokens.saturating_sub(fixed);
    let mut room_for_results = room * 2 / 3;

    let mut parts = Vec::new();
    let mut left_out = 0;
    for entry in entries.iter().rev() {
        if let Some(text) = said(entry) {
            parts.push(text);
            continue;
        }
        let part = match &entry.body {
            _ if room == 0 => None,
            Body::Assistant { text } => Some(format!("You said:\n{}", fit(text, room / 2))),
            Body::Tool(row) => Some(call_in_brief(row, &mut room_for_results)),
            _ => continue,
        };
        match part.map(|part| (estimate_tokens(&part) + 2, part)).filter(|(cost, _)| *cost <= room)
        {
            Some((cost, part)) => {
                room -= cost;
                parts.push(part);
            }
            None => {
                (room, left_out) = (0, left_out + usize::from(matches!(entry.body, Body::Tool(_))))
            }
        }
    }
    parts.push(match left_out {
        0 => "The chat so far:".into(),
        calls => format!("The chat so far, without your first {calls} calls:"),
    });
    parts.reverse();
    parts.extend((!plan.is_empty()).then(|| format!("Your plan:{plan}")));
    parts.join("\n\n")
}

fn call_in_brief(row: &ToolRow, room: &mut usize) -> String {
    const LINE_TOKENS: usize = 40;
    let result = match *room {
        ..=LINE_TOKENS => clip(row.result.lines().next().unwrap_or_default(), 120),
        room => fit(&row.result, room),
    };
    *room = room.saturating_sub(estimate_tokens(&result));
    let status =
        row.status.map_or("not finished".into(), |status| format!("{status:?}").to_lowercase());
    format!(
        "You called {} {} ({status})\n{}",
        row.name,
        clip(&row.arguments.to_string(), 240),
        as_data(&result)
    )
}

#[cfg(test)]
mod tests {
    use protocol::output::Status;

    use super::*;

    fn random_text(random: &mut fastrand::Rng, words: usize) -> String {
        (0..words)
            .map(|_| ["page ", "42, ", "日本語", "🇩🇪", "\n", "é"][random.usize(..6)])
            .collect()
    }

    #[test]
    fn fitted_text_stays_within_its_budget() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (words, tokens) = (random.usize(..300), random.usize(20..400));
            assert!(estimate_tokens(&fit(&random_text(&mut random, words), tokens)) <= tokens);
        }
    }

    #[test]
    fn a_digest_keeps_the_request_the_plan_and_the_latest_call_within_its_budget() {
        let mut random = fastrand::Rng::with_seed(2);
        let request = "List every order, but never open the 2019 ones.";
        let mut bodies = vec![Body::user(request)];
        for n in 0..200 {
            let words = random.usize(..900);
            bodies.push(Body::Tool(ToolRow {
                name: format!("call{n}"),
                arguments: ().into(),
                status: Some(Status::Done),
                result: random_text(&mut random, words),
                ..ToolRow::default()
            }));
        }
        let entries: Vec<Entry> =
            bodies.into_iter().map(|body| Entry { index: 0, at: 0, body }).collect();
        for tokens in [500, 2_000, 30_000] {
            let digest =
                digest(&entries, &[PlanStep { text: "Open the list".into(), done: true }], tokens);
            assert!(
                digest.contains(request)
                    && digest.contains("[x] Open the list")
                    && digest.contains("call199")
            );
            assert!(
                estimate_tokens(&digest) <= tokens + 30,
                "{} of {tokens}",
                estimate_tokens(&digest)
            );
        }
    }
}
