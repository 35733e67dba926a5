//! A chat as a Markdown file.

use protocol::{
    Timestamp,
    approval::Decision,
    chat::{Body, Entry},
};

use super::tool_row::status_label;
use crate::format;

pub fn transcript(title: &str, entries: &[Entry], time: impl Fn(Timestamp) -> String) -> String {
    let section = |entry: &Entry| {
        let (heading, text) = parts(&entry.body);
        format!("\n## {heading} ({})\n\n{}", time(entry.at), fenced(text.trim()))
    };
    format!(
        "# Outrigger chat\n\n{}{}",
        fenced(title),
        entries.iter().map(section).collect::<String>()
    )
}

fn parts(body: &Body) -> (String, String) {
    match body {
        Body::User { text, attachments, quote, .. } => {
            let files = attachments.iter().map(|name| format!("\nAttached: {name}"));
            let quote = quote.iter().map(|quote| format!("\n\n{quote}"));
            ("You".into(), text.clone() + &files.chain(quote).collect::<String>())
        }
        Body::Assistant { text } => ("Outrigger".into(), text.clone()),
        Body::Tool(tool) => (
            format!("Tool: {}, {}", status_label(tool.status), format::duration(tool.duration_ms)),
            format!("{} {}\n\n{}", tool.name, tool.arguments, tool.result),
        ),
        Body::Approval { approval, decision } => {
            let verdict = match decision {
                None => "Waiting for approval",
                Some(Decision::Deny) => "Denied",
                Some(Decision::Allow | Decision::AlwaysAllow) => "Allowed",
            };
            let card = &approval.card;
            let fields =
                card.details.iter().map(|field| format!("\n{}: {}", field.label, field.value));
            (
                verdict.into(),
                format!("{} on {}{}", card.action, card.origin, fields.collect::<String>()),
            )
        }
        Body::Repair(repair) => (
            "Repair".into(),
            format!("{}\n\nbecame\n\n{}", repair.before.trim(), repair.after.trim()),
        ),
        Body::Notice { text } => ("Notice".into(), text.clone()),
        Body::Ending { outcome, note } => (outcome.label().into(), note.clone()),
    }
}

/// Text from pages and models is fenced, or a Markdown viewer would load the images in it.
fn fenced(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{text}\n{fence}\n")
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser, Tag};

    use super::*;

    #[test]
    fn a_reply_cannot_leave_its_fence() {
        let text = "```\n````\n![x](https://a.test/leak)";
        let entry = Entry { index: 0, at: 0, body: Body::Assistant { text: text.into() } };
        let file = transcript("![t](https://a.test)", &[entry], |_| "noon".into());
        assert!(file.contains(text) && file.contains("## Outrigger (noon)"));
        assert!(!Parser::new(&file).any(|event| matches!(event, Event::Start(Tag::Image { .. }))));
    }
}
