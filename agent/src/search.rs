//! Search engines' addresses and result pages.

mod frontier;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use protocol::settings::{Search, SearchEngine};
use url::Url;

pub use self::frontier::Frontier;
use crate::context::fit;

pub fn address(search: &Search, query: &str) -> Result<String, String> {
    let page = match search.engine {
        SearchEngine::DuckDuckGo => "https://html.duckduckgo.com/html/".into(),
        SearchEngine::Google => "https://www.google.com/search".into(),
        SearchEngine::Bing => "https://www.bing.com/search".into(),
        SearchEngine::Searxng => {
            format!(
                "{}/search",
                search.address.trim().trim_end_matches('/').trim_end_matches("/search")
            )
        }
    };
    if query.trim().is_empty() {
        return Err("The query is empty.".into());
    }
    let url = Url::parse_with_params(&page, [("q", query)])
        .ok()
        .filter(|url| url.scheme().starts_with("http"));
    url.map(String::from).ok_or_else(|| {
        "SearXNG has no valid address. The user can set one in Options → Search.".into()
    })
}

pub struct Results {
    pub markdown: String,
    /// The pages that it leads to.
    pub links: Vec<String>,
}

/// Tidies the Markdown of the results at `address`: each link leads straight to its page, and
/// links back into the engine keep only their text.
pub fn results(page: &str, address: &str, tokens: usize) -> Results {
    let engine = Url::parse(address).ok();
    let (mut markdown, mut links) = (String::new(), Vec::new());
    let mut pieces = page.split("](");
    markdown.extend(pieces.next());
    for piece in pieces {
        let (target, rest) = piece.split_at(end_of_target(piece));
        let link = engine.as_ref().and_then(|engine| {
            let link = engine.join(target.trim_matches(['<', '>'])).ok()?;
            let is_engines = site(&link) == site(engine);
            if is_engines { redirect_target(&link) } else { Some(link) }
        });
        match link {
            Some(link) => {
                markdown.push_str(&format!("]({link}{rest}"));
                links.push(link.into());
            }
            None => markdown.push_str(&format!("]{}", rest.get(1..).unwrap_or_default())),
        }
    }
    Results { markdown: fit(&markdown, tokens), links }
}

/// Where a Markdown link's target ends. It may hold balanced brackets.
fn end_of_target(text: &str) -> usize {
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0
    };
    text.find(closes).unwrap_or(text.len())
}

fn site(url: &Url) -> Option<String> {
    let host = url.host_str()?.trim_start_matches("www.").trim_start_matches("html.");
    Some(format!("{host}:{:?}", url.port()))
}

/// The page behind an engine's click counter.
fn redirect_target(link: &Url) -> Option<Url> {
    let target = link.query_pairs().find_map(|(name, value)| match (link.path(), name.as_ref()) {
        ("/l/", "uddg") | ("/url", "q" | "url") => Some(value.into_owned()),
        ("/ck/a", "u") => {
            String::from_utf8(URL_SAFE_NO_PAD.decode(value.strip_prefix("a1")?).ok()?).ok()
        }
        _ => None,
    });
    Url::parse(&target?).ok().filter(|url| url.scheme().starts_with("http"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_stays_text_in_the_address() {
        let searxng = Search {
            engine: SearchEngine::Searxng,
            address: " http://localhost:8/search/ ".into(),
        };
        assert_eq!(
            address(&searxng, "a&b=#c").unwrap(),
            "http://localhost:8/search?q=a%26b%3D%23c"
        );
        assert!(address(&Search { address: String::new(), ..searxng }, "a").is_err());
    }

    #[test]
    fn results_lead_straight_to_their_pages() {
        for (engine, link) in [
            (
                "https://html.duckduckgo.com/html/",
                "https://duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2F&rut=1",
            ),
            ("https://www.google.com/search", "/url?q=https://a.example/&sa=U"),
            (
                "https://www.bing.com/search",
                "https://www.bing.com/ck/a?p=1&u=a1aHR0cHM6Ly9hLmV4YW1wbGUv",
            ),
            ("http://localhost:8/search", "https://a.example/"),
        ] {
            let results = results(&format!("[Images](/images?q=x) [A]({link}) é"), engine, 100);
            assert_eq!(results.markdown, "[Images] [A](https://a.example/) é");
            assert_eq!(results.links, ["https://a.example/"]);
        }
    }
}
