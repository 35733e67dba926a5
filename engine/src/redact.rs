//! Keeps secrets out of what a call returns.

use std::{cell::RefCell, collections::VecDeque};

use protocol::{
    page::MASK,
    secrets::{mask, names_credential},
};
use url::form_urlencoded::byte_serialize;

/// Shorter values, such as a card's three digits, would strike out ordinary text.
const SHORTEST: usize = 6;
const KEPT: usize = 300;

/// The values of the secret fields met so far, in each form in which a page may repeat them.
#[derive(Default)]
pub struct Secrets(RefCell<VecDeque<String>>);

impl Secrets {
    pub fn learn(&self, value: &str) {
        let mut known = self.0.borrow_mut();
        if value.chars().count() < SHORTEST || known.iter().any(|known| known == value) {
            return;
        }
        let in_form: String = byte_serialize(value.as_bytes()).collect();
        let quoted = protocol::target::quote(value);
        let digits: String = value.chars().filter(|c| !matches!(c, ' ' | '-')).collect();
        let forms = [
            value.into(),
            in_form.replace('+', "%20"),
            in_form,
            quoted[1..quoted.len() - 1].into(),
            digits,
        ];
        for form in forms {
            if form.len() >= SHORTEST && !known.contains(&form) {
                known.push_back(form);
            }
        }
        let excess = known.len().saturating_sub(KEPT);
        known.drain(..excess);
    }

    pub fn strike(&self, text: &mut String) {
        mask(text, &*self.0.borrow());
    }
}

/// Masks the values of credentials in a URL, JSON, form data or a log line, by their names.
pub fn credentials(text: &str) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(is_name) {
        let end = rest[start..].find(|c| !is_name(c)).map_or(rest.len(), |length| start + length);
        let (name, after) = (&rest[start..end], &rest[end..]);
        masked.push_str(&rest[..end]);
        rest = after;
        if let Some((gap, length)) = value_after(name, after) {
            masked.extend([&after[..gap], MASK]);
            rest = &after[gap + length..];
        }
    }
    masked + rest
}

/// The offset and length of the value that follows a credential's name.
fn value_after(name: &str, after: &str) -> Option<(usize, usize)> {
    let value = if matches!(name, "Bearer" | "Basic") {
        after.strip_prefix(' ')?
    } else {
        let joint = after.strip_prefix(['"', '\'']).unwrap_or(after);
        // In multipart form data, a blank line stands between a field's name and its value.
        let value = joint.strip_prefix("\r\n\r\n").or_else(|| joint.strip_prefix([':', '=']))?;
        names_credential(name).then(|| value.trim_start_matches(' '))?
    };
    let Some(quoted) = value.strip_prefix('"') else {
        let scheme = ["Bearer ", "Basic "]
            .iter()
            .find(|scheme| value.starts_with(**scheme))
            .map_or(0, |scheme| scheme.len());
        let length = value[scheme..]
            .find(|c: char| c.is_whitespace() || "&,;\"'{}[]#<".contains(c))
            .unwrap_or(value.len() - scheme);
        return (length > 0).then_some((after.len() - value.len() + scheme, length));
    };
    let mut escaped = false;
    let closes = |c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    };
    Some((after.len() - quoted.len(), quoted.find(closes).unwrap_or(quoted.len())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learnt_secret_is_struck_in_every_form() {
        let secrets = Secrets::default();
        ["p@ss w", "p@ss w\"rd", "4242 4242 4242 4242", "123"]
            .iter()
            .for_each(|value| secrets.learn(value));
        let mut text = r#"p@ss w"rd ?a=p%40ss+w%22rd "p@ss w\"rd" 4242424242424242 123"#.to_owned();
        secrets.strike(&mut text);
        assert_eq!(text, r#"•••• ?a=•••• "••••" •••• 123"#);
    }

    #[test]
    fn credentials_are_masked_by_name() {
        for (text, expected) in [
            ("/a?q=1&api_key=abc&b=2", "/a?q=1&api_key=••••&b=2"),
            (
                r#"{"accessToken": "a\"b", "author":"Ada", "pin":1234}"#,
                r#"{"accessToken": "••••", "author":"Ada", "pin":••••}"#,
            ),
            ("Authorization: Bearer a.b.c sent", "Authorization: Bearer •••• sent"),
            ("name=\"password\"\r\n\r\nhunter2\r\n--", "name=\"password\"\r\n\r\n••••\r\n--"),
            ("日本 keyboard=qwerty token", "日本 keyboard=qwerty token"),
        ] {
            assert_eq!(credentials(text), expected);
        }
    }
}
