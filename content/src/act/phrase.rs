//! Finds a phrase in the visible text, however it is split among elements.

use protocol::target::{comparable, significant};

use crate::dom::Node;

pub struct Index {
    /// All the text, as names are compared.
    text: String,
    /// The offsets at which spacing or a change of node parts two words.
    breaks: Vec<usize>,
    /// Each node with the offset at which its text begins.
    nodes: Vec<(usize, Node)>,
}

pub struct Occurrence {
    /// The smallest element that holds the phrase.
    pub holder: Node,
    /// The phrase is all the text of its nodes.
    pub whole: bool,
}

impl Index {
    pub fn new(texts: Vec<(Node, String)>) -> Self {
        let mut index = Index { text: String::new(), breaks: Vec::new(), nodes: Vec::new() };
        for (node, text) in texts {
            let start = index.text.len();
            for word in text.split_whitespace() {
                index.breaks.push(index.text.len());
                index.text.extend(significant(word));
            }
            if index.text.len() > start {
                index.nodes.push((start, node));
            }
        }
        index
    }

    fn parts_words(&self, at: usize) -> bool {
        // Scripts written without spaces may be cut anywhere.
        let joins = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{e00}');
        self.breaks.binary_search(&at).is_ok()
            || !joins(self.text[..at].chars().next_back())
            || !joins(self.text[at..].chars().next())
    }

    /// Where the phrase stands as whole words.
    pub fn find(&self, phrase: &str) -> Vec<Occurrence> {
        let phrase = comparable(phrase);
        let spans =
            self.text.match_indices(&phrase).map(|(start, _)| (start, start + phrase.len()));
        let spans = spans.filter(|&(start, end)| {
            start < end && self.parts_words(start) && self.parts_words(end)
        });
        let mut found: Vec<Occurrence> =
            spans.take(20_000).filter_map(|(start, end)| self.occurrence(start, end)).collect();
        found.dedup_by(|later, earlier| later.holder == earlier.holder);
        found
    }

    fn occurrence(&self, start: usize, end: usize) -> Option<Occurrence> {
        let first = self.nodes.partition_point(|(offset, _)| *offset <= start) - 1;
        let after = self.nodes.partition_point(|(offset, _)| *offset < end);
        let last = &self.nodes[after - 1].1;
        let holder = self.nodes[first].1.lineage().find(|ancestor| last.is_within(ancestor))?;
        let rest =
            &self.text[end..self.nodes.get(after).map_or(self.text.len(), |(offset, _)| *offset)];
        Some(Occurrence {
            holder,
            whole: self.nodes[first].0 == start && rest.chars().all(|c| matches!(c, '*' | ':')),
        })
    }
}
