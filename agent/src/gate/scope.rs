//! What the user asked for, as judged from their own words alone.

use std::sync::LazyLock;

use protocol::{
    model::{Message, Prompt, Turn},
    text::clip,
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::limits::{Limits, ends_with_save, only_continues};
use crate::{Model, memory::domain_of, reply::json_within};

const SYSTEM: &str = "You decide what a user has asked a browser agent to do. You see their messages, \
oldest first, in any language. The last one rules, and may add to the earlier ones. Reply in JSON.
change: true if they want something filled in, chosen, pressed or altered. False for a question or research.
submit: true if the job needs a form to be submitted or saved. False if they ask only to fill it in, or say not to submit.
sites: the host names of the sites that they name, usually none.";

const EXAMPLES: [(&str, &str); 5] = [
    (
        "What does bbc.com say about tides?",
        r#"{"change":false,"submit":false,"sites":["bbc.com"]}"#,
    ),
    ("Put Oslo in the city field and pick Large", r#"{"change":true,"submit":false,"sites":[]}"#),
    ("Register me for the course and submit it", r#"{"change":true,"submit":true,"sites":[]}"#),
    ("Rename it to Spring, then save", r#"{"change":true,"submit":true,"sites":[]}"#),
    ("Fill in the form, but don't send it", r#"{"change":true,"submit":false,"sites":[]}"#),
];

/// How many of the latest messages are judged, and how much of each.
const MESSAGES: usize = 6;
const MESSAGE_CHARS: usize = 4000;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    json!({
        "type": "object",
        "properties": {
            "change": { "type": "boolean" },
            "submit": { "type": "boolean" },
            "sites": { "type": "array", "items": { "type": "string" } },
        },
        "required": ["change", "submit", "sites"],
        "additionalProperties": false,
    })
});

/// The default allows nothing, so the gate asks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Scope {
    pub change: bool,
    pub submit: bool,
    #[serde(default)]
    pub sites: Vec<String>,
    /// Of the controls that submit, only those that save may be used.
    #[serde(skip)]
    pub saves_only: bool,
}

impl Scope {
    /// Asks `model` about the user's `messages`, oldest first. Any failure gives the default.
    pub async fn derive(model: &dyn Model, context_tokens: u32, messages: &[String]) -> Scope {
        // "Yes, go on" adds nothing to a request, and a weak model takes it for a new one.
        let requests = messages.iter().map(|text| both_ends(text));
        let requests: Vec<String> = requests.filter(|text| !only_continues(text)).collect();
        let latest = &requests[requests.len().saturating_sub(MESSAGES)..];
        if latest.is_empty() {
            return Scope::default();
        }
        let asked = latest.join("\n\nThen: ");
        let user = |text: &str| Message::User { text: text.into(), images: Vec::new() };
        let mut conversation = Vec::new();
        for (example, answer) in EXAMPLES {
            conversation.extend([
                user(example),
                Message::Assistant(Turn { text: answer.into(), ..Turn::default() }),
            ]);
        }
        conversation.push(user(&asked));
        let prompt = Prompt {
            system: SYSTEM,
            messages: &conversation,
            tools: &[],
            reply_schema: Some(&SCHEMA),
            context_tokens,
            max_output_tokens: 1024,
        };
        let reply = model.complete(prompt, &mut |_| {}).await.ok();
        let scope: Option<Scope> =
            reply.and_then(|reply| serde_json::from_value(json_within(&reply.turn.text)?).ok());
        let mut scope = scope.unwrap_or_default();
        scope.sites.retain(|site| is_mentioned(site, &asked));
        let limits = Limits::of(latest);
        // A weak model misses a closing "and save it". Those words allow saving and nothing more.
        if scope.change && !scope.submit && latest.last().is_some_and(|it| ends_with_save(it)) {
            return Scope { submit: true, ..scope }.within(Limits { saves_only: true, ..limits });
        }
        scope.within(limits)
    }

    fn within(self, limits: Limits) -> Scope {
        Scope {
            change: (self.change || self.submit) && !limits.no_change,
            submit: self.submit && !limits.no_change && !limits.no_submit,
            saves_only: limits.saves_only,
            ..self
        }
    }

    pub fn names(&self, origin: &str) -> bool {
        self.sites.iter().any(|site| is_site(site, origin))
    }
}

/// Sites that go by another name than their domain's.
const ALIASES: [(&str, &str); 5] = [
    ("mail.google.com", "gmail"),
    ("outlook.live.com", "outlook"),
    ("outlook.office.com", "outlook"),
    ("news.ycombinator.com", "hackernews"),
    ("x.com", "twitter"),
];

fn parse_site(site: &str) -> Option<Url> {
    let site = site.trim();
    Url::parse(&if site.contains("://") { site.into() } else { format!("https://{site}") }).ok()
}

/// Whether the user's `text` has the name of `site`. Weak models invent sites.
fn is_mentioned(site: &str, text: &str) -> bool {
    let Some(url) = parse_site(site) else { return false };
    let (host, domain) = (url.host_str().unwrap_or_default(), domain_of(url.as_str()));
    let text = text.to_lowercase();
    // An email address names a person, not a site to work on.
    let words = text.split_whitespace().filter(|word| !word.contains('@'));
    let name = match domain.as_deref().filter(|domain| !domain.contains(':')) {
        Some(domain) => domain.split('.').next().unwrap_or_default().replace('-', ""),
        None => return words.clone().any(|word| word.contains(host)),
    };
    let alias = ALIASES.iter().find(|(known, _)| *known == host).map(|(_, alias)| *alias);
    let parts = words.flat_map(|word| word.split(|c: char| !c.is_ascii_alphanumeric()));
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    // "Stack Overflow" is written as one word in its address.
    let mut spellings = (1..=3).flat_map(|length| parts.windows(length)).map(|run| run.concat());
    spellings.any(|spelling: String| spelling == name || Some(spelling.as_str()) == alias)
}

/// A long message is usually pasted material with the instruction before or after it.
fn both_ends(text: &str) -> String {
    let length = text.chars().count();
    if length <= MESSAGE_CHARS {
        return text.to_owned();
    }
    let end: String = text.chars().skip(length - MESSAGE_CHARS / 2).collect();
    clip(text, MESSAGE_CHARS / 2) + &end
}

/// The web addresses that stand in `text`.
pub fn addresses_in(text: &str) -> impl Iterator<Item = Url> {
    let mut finder = linkify::LinkFinder::new();
    finder.kinds(&[linkify::LinkKind::Url]);
    let found: Vec<Url> =
        finder.links(text).filter_map(|link| Url::parse(link.as_str()).ok()).collect();
    found.into_iter().filter(|url| url.scheme().starts_with("http"))
}

/// Whether `site`, a host name or an address, means `origin`. Subdomains other than `www` do
/// not count, since they often belong to other people.
fn is_site(site: &str, origin: &str) -> bool {
    let (Some(named), Ok(origin)) = (parse_site(site), Url::parse(origin)) else { return false };
    let host = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
    // On this machine and on bare addresses, each port is a different site.
    let any_port =
        named.port().is_none() && origin.domain().is_some_and(|name| name != "localhost");
    host(&named) == host(&origin) && (any_port || named.port() == origin.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_that_the_user_did_not_mention_is_dropped() {
        let text =
            "Ask Stack Overflow, 维基wikipedia and Gmail about ada@robin.example on localhost:81";
        for site in ["stackoverflow.com", "en.wikipedia.org", "mail.google.com", "localhost:81"] {
            assert!(is_mentioned(site, text), "{site}");
        }
        for site in ["robin.example", "google.com", "wikipedia.evil.example", "127.0.0.1", ""] {
            assert!(!is_mentioned(site, text), "{site}");
        }
    }

    #[test]
    fn a_named_site_covers_its_own_host_only() {
        assert!(is_site("Example.com", "https://www.example.com"));
        assert!(is_site("http://127.0.0.1:81/a", "http://127.0.0.1:81"));
        assert!(!is_site("example.com", "https://sites.example.com"));
        assert!(!is_site("example.com", "https://example.com.evil.test"));
        assert!(!is_site("localhost", "http://localhost:3000"));
        assert!(!is_site("", "https://example.com"));
    }
}
