//! Which pages are closed to the agent, whatever anyone asks.

use std::sync::LazyLock;

use protocol::{intent::Refusal, panel::Access, settings::Settings};
use url::Url;
use wildmatch::WildMatch;

use super::sections;

/// A host and its subdomains, where `*` stands for any text.
#[derive(Debug)]
struct Pattern {
    text: String,
    matcher: WildMatch,
}

impl Pattern {
    /// Takes a pattern as people type it: in any case, or as a whole address.
    fn new(typed: &str) -> Self {
        let typed = typed.trim();
        let rest = typed.split_once("://").map_or(typed, |(_, rest)| rest);
        let host = match rest.starts_with('[') {
            true => rest.split_inclusive(']').next(),
            false => rest.split(['/', ':', '?', '#']).next(),
        };
        let host = host.unwrap_or_default();
        // Whoever writes `*.example.com` means the site, and so `example.com` too.
        let host = host.trim_start_matches("*.").trim_matches('.');
        let text =
            url::Host::parse(host).map_or_else(|_| host.to_lowercase(), |host| host.to_string());
        Self { matcher: WildMatch::new(&text), text }
    }

    fn matches(&self, host: &str) -> bool {
        let parents = host.match_indices('.').map(|(dot, _)| &host[dot + 1..]);
        std::iter::once(host).chain(parents).any(|name| self.matcher.matches(name))
    }
}

static BUILT_IN: LazyLock<Vec<(&str, Pattern)>> = LazyLock::new(|| {
    sections(include_str!("sensitive_hosts.txt"))
        .flat_map(|(kind, line)| {
            line.split_whitespace().map(move |host| (kind, Pattern::new(host)))
        })
        .collect()
});

/// The built-in rules, with the user's additions and exemptions.
#[derive(Debug, Default)]
pub struct Rules {
    added: Vec<Pattern>,
    exempt: Vec<Pattern>,
}

impl Rules {
    pub fn new(settings: &Settings) -> Self {
        let patterns = |typed: &[String]| typed.iter().map(|text| Pattern::new(text)).collect();
        Self {
            added: patterns(&settings.sensitive_hosts),
            exempt: patterns(&settings.exempt_hosts),
        }
    }

    pub fn access(&self, address: &str) -> Access {
        let Ok(url) = Url::parse(address.strip_prefix("blob:").unwrap_or(address)) else {
            return if address.is_empty() { Access::Blank } else { internal() };
        };
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        match url.scheme() {
            "http" | "https" if is_web_store(host, url.path()) => Access::Internal {
                reason: "The browser lets no extension work on its extension store.".into(),
            },
            "http" | "https" => match self.rule_against(host) {
                Some(rule) => {
                    Access::Sensitive { reason: format!("{host} is a sensitive site ({rule}).") }
                }
                None => Access::Open,
            },
            "about" if matches!(url.path(), "blank" | "srcdoc" | "newtab") => Access::Blank,
            "data" => Access::Blank,
            _ if matches!(host, "newtab" | "new-tab-page" | "startpage") => Access::Blank,
            "file" => Access::Internal {
                reason: "Files on this computer are closed to the agent.".into(),
            },
            _ => internal(),
        }
    }

    /// Refuses a page that may be neither read nor acted on.
    pub fn admit(&self, address: &str) -> Result<(), Refusal> {
        match self.access(address) {
            Access::Open | Access::Blank => Ok(()),
            Access::Internal { reason } => {
                Err(Refusal(format!("{reason} Go to a web page instead.")))
            }
            Access::Sensitive { reason } => Err(Refusal(format!(
                "{reason} It is never read or acted on. Only the user can exempt it, in \
                 Options → Safety."
            ))),
        }
    }

    fn rule_against(&self, host: &str) -> Option<String> {
        if self.exempt.iter().any(|pattern| pattern.matches(host)) {
            return None;
        }
        let added = self.added.iter().map(|pattern| ("your", pattern));
        let built_in = BUILT_IN.iter().map(|(kind, pattern)| (*kind, pattern));
        let (kind, pattern) = added.chain(built_in).find(|(_, pattern)| pattern.matches(host))?;
        Some(format!("{kind} rule `{}`", pattern.text))
    }
}

fn internal() -> Access {
    Access::Internal {
        reason: "Pages of the browser and its extensions are closed to the agent.".into(),
    }
}

fn is_web_store(host: &str, path: &str) -> bool {
    host == "chromewebstore.google.com"
        || (host == "chrome.google.com" && path.starts_with("/webstore"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(added: &[&str], exempt: &[&str]) -> Rules {
        let owned = |hosts: &[&str]| hosts.iter().map(|host| host.to_string()).collect();
        Rules::new(&Settings {
            sensitive_hosts: owned(added),
            exempt_hosts: owned(exempt),
            ..Settings::default()
        })
    }

    #[test]
    fn a_refusal_names_the_rule_however_the_address_is_spelled() {
        for (address, rule) in [
            ("https://www.PayPal.com./signin", "payment rule `paypal.com`"),
            ("https://example.com@online.mybank.example:8443/", "banking rule `*bank*`"),
            ("blob:https://vault.bitwarden.com/1234", "password manager rule `bitwarden.com`"),
        ] {
            let refusal = rules(&[], &[]).admit(address).unwrap_err();
            assert!(refusal.0.contains(rule), "{refusal}");
        }
    }

    #[test]
    fn an_ipv6_address_can_be_made_sensitive() {
        let rules = rules(&["https://[FD00:0::1]:8443/admin"], &[]);
        assert!(
            rules.admit("http://[fd00::1]/").is_err() && rules.admit("http://[fd00::2]/").is_ok()
        );
    }

    #[test]
    fn only_the_host_counts() {
        for address in
            ["https://purchase.com/", "https://example.com/bank?paypal.com", "https://syntax.fm"]
        {
            assert_eq!(rules(&[], &[]).access(address), Access::Open, "{address}");
        }
    }

    #[test]
    fn patterns_are_taken_as_people_type_them() {
        for typed in [
            "hr.example",
            " HR.Example ",
            "https://hr.example/pay",
            "hr.example:8443",
            "hr.*",
            ".hr.example",
            "*.eu.hr.example",
        ] {
            assert!(rules(&[typed], &[]).admit("https://eu.hr.example/").is_err(), "{typed}");
        }
        assert!(rules(&["bücher.example"], &[]).admit("https://bücher.example/").is_err());
        assert!(rules(&[""], &[]).admit("https://example.com/").is_ok());
    }

    #[test]
    fn an_exemption_opens_that_host_alone() {
        let rules = rules(&[], &["foodbank.example"]);
        assert!(rules.admit("https://www.foodbank.example/").is_ok());
        assert!(rules.admit("https://otherbank.example/").is_err());
    }

    #[test]
    fn pages_off_the_web_are_refused() {
        for address in [
            "chrome://settings",
            "file:///etc/hosts",
            "chrome-extension://abc/options.html",
            "javascript:1",
        ] {
            assert!(rules(&[], &["*"]).admit(address).is_err(), "{address}");
        }
        assert_eq!(rules(&[], &[]).access("chrome://newtab/"), Access::Blank);
    }
}
