//! Which links a crawl follows.

use std::collections::BTreeSet;

use url::Url;

use crate::small::words;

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
            let path = link.path().to_lowercase();
            let is_file = path.rsplit_once('.').is_some_and(|(_, ending)| FILES.contains(&ending));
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
    fn a_crawl_follows_the_best_harmless_links_on_its_own_site() {
        let links = [
            ("About", "https://a.example/about"),
            ("About us", "https://a.example/about#team"),
            ("Top", "https://a.example/#top"),
            ("Sign out", "https://a.example/bye"),
            ("Kit", "https://a.example/kit.zip"),
            ("Photo", "https://a.example/IMG_1.JPG"),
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
