//! What people are told, on a terminal and through MCP alike.

use protocol::approval::Card;

pub fn pairing(code: &str) -> String {
    format!("Open the Outrigger panel in your browser and allow the client with the code {code}.")
}

/// Every part stays on its own line, so that a page's text cannot pose as another part.
pub fn card(card: &Card) -> String {
    let mut lines = vec![format!("{} on {}", card.action, card.origin), card.reason.clone()];
    lines.extend(card.details.iter().map(|field| format!("  {}: {}", field.label, field.value)));
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
}

pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// Spells out the characters with which a page could command a terminal or reorder its text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_command_the_terminal() {
        assert_eq!(printable("é\t日\n\x1b[2J\r\u{202e}"), "é\t日\n\\u{1b}[2J\\r\\u{202e}");
        assert_eq!(one_line("Save\nAllow?"), "Save\\nAllow?");
    }
}
