//! Parses Markdown into the few things that we are willing to show. The text comes from a model
//! that may be obeying a page, so there is no node for raw HTML or for anything that loads.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TextMergeStream};
use url::Url;

use crate::format::web_url;

/// Deeper nesting keeps its text and loses its structure, so it cannot overflow the stack.
const MAX_DEPTH: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Text(String),
    Code(String),
    CodeBlock(String),
    Break,
    Rule,
    Task { done: bool },
    Element(Kind, Vec<Node>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Paragraph,
    Heading {
        major: bool,
    },
    Quote,
    List {
        start: Option<u64>,
    },
    Item,
    Emphasis,
    Strong,
    Struck,
    Link(Url),
    Table,
    Row,
    Cell {
        header: bool,
        align: &'static str,
    },
    /// Only its children are shown.
    Plain,
}

/// Returns the top-level blocks.
pub fn parse(text: &str) -> Vec<Node> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let events = TextMergeStream::new(Parser::new_ext(text, options));
    Reader { events, columns: Vec::new() }.children(Place::default())
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    /// Inside a link or a code block, where an address is only text.
    literal: bool,
    header: bool,
}

struct Reader<Events> {
    events: Events,
    columns: Vec<Alignment>,
}

impl<'a, Events: Iterator<Item = Event<'a>>> Reader<Events> {
    fn children(&mut self, place: Place) -> Vec<Node> {
        let mut nodes = Vec::new();
        let mut flattened = 0;
        while let Some(event) = self.events.next() {
            match event {
                Event::Start(_) if place.depth == MAX_DEPTH => flattened += 1,
                Event::End(_) if flattened > 0 => flattened -= 1,
                Event::Start(tag) => nodes.push(self.element(tag, place, nodes.len())),
                Event::End(_) => break,
                Event::Text(text) if !place.literal => nodes.extend(with_links(&text)),
                Event::InlineHtml(html) if matches!(&*html, "<br>" | "<br/>" | "<br />") => {
                    nodes.push(Node::Break)
                }
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    nodes.push(Node::Text(text.into_string()))
                }
                Event::Code(code) => nodes.push(Node::Code(code.into_string())),
                Event::SoftBreak | Event::HardBreak => nodes.push(Node::Break),
                Event::Rule => nodes.push(Node::Rule),
                Event::TaskListMarker(done) => nodes.push(Node::Task { done }),
                _ => {}
            }
        }
        nodes
    }

    fn element(&mut self, tag: Tag, place: Place, position: usize) -> Node {
        let kind = self.kind(&tag, place, position);
        let mut children = self.children(Place {
            depth: place.depth + 1,
            literal: place.literal
                || matches!(kind, Kind::Link(_))
                || matches!(tag, Tag::CodeBlock(_)),
            header: place.header || tag == Tag::TableHead,
        });
        match tag {
            Tag::CodeBlock(_) => return Node::CodeBlock(plain_text(&children)),
            Tag::Image { .. } => children.insert(0, Node::Text("Image: ".into())),
            _ => {}
        }
        Node::Element(kind, children)
    }

    fn kind(&mut self, tag: &Tag, place: Place, position: usize) -> Kind {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => Kind::Paragraph,
            Tag::Heading { level, .. } => Kind::Heading { major: *level as u8 <= 2 },
            Tag::BlockQuote(_) => Kind::Quote,
            Tag::List(start) => Kind::List { start: *start },
            Tag::Item => Kind::Item,
            Tag::Emphasis => Kind::Emphasis,
            Tag::Strong => Kind::Strong,
            Tag::Strikethrough => Kind::Struck,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if !place.literal => {
                web_url(dest_url).map_or(Kind::Plain, Kind::Link)
            }
            Tag::Table(columns) => {
                self.columns.clone_from(columns);
                Kind::Table
            }
            Tag::TableHead | Tag::TableRow => Kind::Row,
            Tag::TableCell => Kind::Cell {
                header: place.header,
                align: match self.columns.get(position) {
                    Some(Alignment::Right) => "end",
                    Some(Alignment::Center) => "center",
                    _ => "start",
                },
            },
            _ => Kind::Plain,
        }
    }
}

/// Models often write an address bare, which CommonMark leaves as text.
fn with_links(text: &str) -> Vec<Node> {
    let node = |span: linkify::Span| {
        let text = Node::Text(span.as_str().into());
        match span.kind().and_then(|_| web_url(span.as_str())) {
            Some(url) => Node::Element(Kind::Link(url), vec![text]),
            None => text,
        }
    };
    LinkFinder::new().kinds(&[LinkKind::Url]).spans(text).map(node).collect()
}

pub fn plain_text(nodes: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Text(text) | Node::Code(text) | Node::CodeBlock(text) => text.clone(),
        Node::Element(_, children) => plain_text(children),
        Node::Break | Node::Rule | Node::Task { .. } => String::new(),
    };
    nodes.iter().map(text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::host;

    fn links(nodes: &[Node]) -> Vec<Url> {
        let within = |node: &Node| match node {
            Node::Element(Kind::Link(url), children) => {
                [vec![url.clone()], links(children)].concat()
            }
            Node::Element(_, children) => links(children),
            _ => Vec::new(),
        };
        nodes.iter().flat_map(within).collect()
    }

    fn hosts(text: &str) -> Vec<String> {
        links(&parse(text)).iter().map(|url| host(url).to_owned()).collect()
    }

    #[test]
    fn html_stays_text() {
        let html = "<img src=x onerror=alert(1)>";
        assert_eq!(plain_text(&parse(html)), html);
        assert_eq!(plain_text(&parse("a <b>c</b>")), "a <b>c</b>");
    }

    #[test]
    fn only_web_addresses_become_links() {
        let text =
            "[a](javascript:alert(1)) [b](options.html) [c](data:,x) <file:///etc> [d](//x.test)";
        assert!(hosts(text).is_empty());
        assert_eq!(hosts("See https://a.test/x. Not `https://b.test`"), ["a.test"]);
    }

    #[test]
    fn a_link_knows_its_real_host() {
        assert_eq!(hosts("[https://good.test](https://good.test@evil.test:8/)"), ["evil.test:8"]);
        assert_eq!(hosts("[x](https://аpple.test)"), ["xn--pple-43d.test"]);
        assert_eq!(hosts("[![x](https://inner.test)](https://outer.test)"), ["outer.test"]);
    }

    #[test]
    fn deep_nesting_keeps_its_text() {
        let text = format!("{} deep\n\nafter", ">".repeat(50_000));
        let blocks = parse(&text);
        assert_eq!((blocks.len(), plain_text(&blocks).as_str()), (2, "deepafter"));
    }

    #[test]
    fn no_mix_of_markup_makes_a_link_that_is_not_http() {
        let pieces = [
            "[",
            "](",
            ")",
            "![",
            "<",
            ">",
            "javascript:",
            "https://a.test",
            "ftp://b.test",
            "\n",
            "```",
            "|",
            "-",
            "*",
            "日本",
            " ",
            "]: ",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let text: String = (0..24).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(links(&parse(&text)).iter().all(|url| url.scheme() == "https"), "{text}");
        }
    }
}
