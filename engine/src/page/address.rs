//! Addresses as people and models write them.

use protocol::text::clip;
use url::Url;

use crate::failure::{Failure, Result};

pub const BLANK: &str = "about:blank";

/// Reads an address as a person would type it.
pub fn web_address(text: &str, base: Option<&str>) -> Result<String> {
    let text = text.trim();
    if text == BLANK {
        return Ok(BLANK.into());
    }
    let host = text.split(['/', '?', '#']).next().unwrap_or_default();
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let parsed = match Url::parse(text) {
        Ok(url) if !has_port => Ok(url),
        _ if host.is_empty() || host.starts_with('.') => Url::options()
            .base_url(base.and_then(|base| Url::parse(base).ok()).as_ref())
            .parse(text),
        _ if has_port || host == "localhost" => Url::parse(&format!("http://{text}")),
        _ if host.contains('.') => Url::parse(&format!("https://{text}")),
        _ => Err(url::ParseError::RelativeUrlWithoutBase),
    };
    match parsed {
        Ok(url) if text.is_empty() => {
            Err(Failure::invalid(format!("The URL is empty. This page is {url}.")))
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url.into()),
        Ok(url) => Err(protocol::intent::Refusal(format!(
            "Only http and https addresses can be opened, not {}: ones.",
            url.scheme()
        ))
        .into()),
        Err(_) => Err(Failure::invalid(format!(
            "{:?} is not a URL. Give one such as https://example.com/page.",
            clip(text, 100)
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_typed() {
        for (text, expected) in [
            (" example.com/a ", "https://example.com/a"),
            ("localhost:3000/a", "http://localhost:3000/a"),
            ("/b?c=1", "https://site.test/b?c=1"),
            ("HTTP://Example.com", "http://example.com/"),
        ] {
            assert_eq!(web_address(text, Some("https://site.test/a")).unwrap(), expected);
        }
    }

    #[test]
    fn only_the_web_can_be_opened() {
        for text in [
            "javascript:alert(1)",
            "file:///etc/hosts",
            "chrome://settings",
            "data:text/html,a",
            "two words",
            "",
        ] {
            assert!(web_address(text, Some("https://site.test/")).is_err(), "{text}");
        }
    }
}
