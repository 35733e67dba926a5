//! Search engines' addresses and result pages, and which links a crawl follows.

use std::collections::BTreeSet;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use protocol::settings::{Search, SearchEngine};
use url::Url;

use crate::{context::fit, small::words};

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

/// Words in a link that acts on the user's account when it is merely opened.
const COMMANDS: [&str; 9] =
    ["logout", "logoff", "signout", "out", "delete", "remove", "unsubscribe", "cancel", "confirm"];
/// Endings of files that are not pages.
const FILES: [&str; 14] = [
    "zip", "gz", "tar", "exe", "dmg", "apk", "iso", "png", "jpg", "gif", "svg", "mp3", "mp4", "csv",
];

/// The links that a crawl has found and may follow.
pub struct Frontier {
    query: BTreeSet<String>,
    pages_left: usize,
    seen: BTreeSet<Url>,
    /// Each with how well it fits the query.
    waiting: Vec<(usize, Url)>,
}

impl Frontier {
    /// `max_pages` includes the page on which the crawl starts.
    pub fn new(query: Option<&str>, max_pages: usize) -> Self {
        Self {
            query: words(query.unwrap_or_default()),
            pages_left: max_pages - 1,
            seen: BTreeSet::new(),
            waiting: Vec::new(),
        }
    }

    /// Adds the links of `page` that stay on its origin. A row holds a link's text and address.
    pub fn add(&mut self, page: &str, links: &[Vec<String>]) {
        let parse = |address: &str| {
            let mut url = Url::parse(address).ok()?;
            url.set_fragment(None);
            Some(url)
        };
        let Some(page) = parse(page) else { return };
        self.seen.insert(page.clone());
        for row in links {
            let Some(link) = row.iter().rev().find_map(|cell| parse(cell)) else { continue };
            let clues = words(&row.join(" "));
            let is_file =
                link.path().rsplit_once('.').is_some_and(|(_, ending)| FILES.contains(&ending));
            let is_command = COMMANDS.iter().any(|word| clues.contains(*word));
            if link.origin() == page.origin()
                && !is_file
                && !is_command
                && self.seen.insert(link.clone())
            {
                self.waiting.push((clues.intersection(&self.query).count(), link));
            }
        }
    }

    /// The pages to read next, the most promising first.
    pub fn next_level(&mut self) -> Vec<String> {
        self.waiting.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        let count = self.pages_left.min(self.waiting.len());
        self.pages_left -= count;
        self.waiting.drain(..count).map(|(_, link)| link.into()).collect()
    }

    pub fn unvisited(&self) -> usize {
        self.waiting.len()
    }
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

    #[test]
    fn a_crawl_follows_the_best_harmless_links_on_its_own_site() {
        let links = [
            ("About", "https://a.example/about"),
            ("About us", "https://a.example/about#team"),
            ("Top", "https://a.example/#top"),
            ("Sign out", "https://a.example/bye"),
            ("Kit", "https://a.example/kit.zip"),
            ("Prices", "https://b.example/prices"),
            ("Jobs", "https://a.example/jobs"),
            ("Our prices", "https://a.example/p"),
        ];
        let mut frontier = Frontier::new(Some("prices"), 3);
        frontier
            .add("https://a.example/", &links.map(|(text, link)| vec![text.into(), link.into()]));
        assert_eq!(frontier.next_level(), ["https://a.example/p", "https://a.example/about"]);
        assert_eq!((frontier.next_level().len(), frontier.unvisited()), (0, 1));
    }
}
