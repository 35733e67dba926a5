//! Fits a long text into a budget: page by page, or as the passages that match a query.

use std::ops::Range;

use protocol::{page::rank, text::estimate_tokens};

/// A passage is about a paragraph. Short blocks are joined up to this size.
const PASSAGE_BYTES: usize = 500;
/// No block is longer, so that even the smallest budget holds one or nearly so.
const BLOCK_BYTES: usize = 700;

pub fn split_long(blocks: Vec<String>) -> Vec<String> {
    let mut short = Vec::with_capacity(blocks.len());
    for block in blocks {
        let mut rest = block.as_str();
        while rest.len() > BLOCK_BYTES {
            let head = &rest[..rest.floor_char_boundary(BLOCK_BYTES)];
            let after = |mark: &str| {
                let cuts = head.rmatch_indices(mark).map(|(at, _)| at + mark.len());
                cuts.take_while(|at| *at > BLOCK_BYTES / 3).find(|at| !ends_in_link(&head[..*at]))
            };
            let cut = ["\n", ". ", "。", " "].into_iter().find_map(after).unwrap_or(head.len());
            short.push(rest[..cut].to_owned());
            rest = &rest[cut..];
        }
        short.push(rest.to_owned());
    }
    short
}

fn ends_in_link(text: &str) -> bool {
    text.rfind('[') > text.rfind(']')
}

pub fn page(blocks: &[String], first: usize, budget: usize) -> String {
    let mut spent = 0;
    let fits = |block: &&String| {
        let is_first = spent == 0;
        spent += estimate_tokens(block);
        is_first || spent <= budget
    };
    let end = first + blocks[first..].iter().take_while(fits).count();
    let text = blocks[first..end].concat().trim().to_owned();
    if end == blocks.len() {
        return if text.is_empty() { "[The page has no text.]".into() } else { text };
    }
    let left: usize = blocks[end..].iter().map(|block| estimate_tokens(block)).sum();
    format!("{text}\n\n[About {left} more tokens: go on with cursor \"{end}\", or give a query]")
}

struct Passage<'a> {
    blocks: Range<usize>,
    heading: &'a str,
    text: String,
}

fn passages(blocks: &[String]) -> Vec<Passage<'_>> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut heading = "";
    for (at, block) in blocks.iter().enumerate() {
        let is_heading = block.trim_start().starts_with('#');
        if is_heading {
            heading = block.trim();
        }
        match passages.last_mut().filter(|last| !is_heading && last.text.len() < PASSAGE_BYTES) {
            Some(last) => {
                last.blocks.end = at + 1;
                last.text.push_str(block);
            }
            None => passages.push(Passage { blocks: at..at + 1, heading, text: block.clone() }),
        }
    }
    passages
}

/// The text without the addresses of its links, whose words would count twice.
fn without_addresses(text: &str) -> String {
    text.split("](")
        .enumerate()
        .map(
            |(at, piece)| {
                if at == 0 { piece } else { piece.split_once(')').map_or("", |(_, rest)| rest) }
            },
        )
        .collect()
}

pub fn matching(blocks: &[String], query: &str, budget: usize) -> String {
    if blocks.iter().map(|block| estimate_tokens(block)).sum::<usize>() <= budget / 2 {
        return page(blocks, 0, budget);
    }
    let passages = passages(blocks);
    let searchable: Vec<String> = passages
        .iter()
        .map(|passage| without_addresses(&format!("{} {}", passage.heading, passage.text)))
        .collect();
    let scores = rank::scores(query, searchable.iter().map(String::as_str));
    let ranked = rank::best_first(&scores);
    let Some(&best) = ranked.first() else {
        return "[No passage has those words. Try others, or read without a query.]".into();
    };
    let mut spent = 0;
    let mut fits = |at: &usize| {
        spent += estimate_tokens(&passages[*at].text) + estimate_tokens(passages[*at].heading) + 6;
        *at == best || spent <= budget && scores[*at] > scores[best] / 3.0
    };
    let mut chosen: Vec<usize> = ranked.iter().copied().take_while(&mut fits).collect();
    chosen.sort_unstable();

    let (mut text, mut end) = (String::new(), None);
    for passage in chosen.iter().map(|&at| &passages[at]) {
        if end != Some(passage.blocks.start) {
            let heading =
                if passage.text.trim_start().starts_with('#') { "" } else { passage.heading };
            text.push_str(
                format!("\n\n[cursor \"{}\"] {heading}", passage.blocks.start).trim_end(),
            );
            text.push('\n');
        }
        text.push_str(if end == Some(passage.blocks.start) {
            &passage.text
        } else {
            passage.text.trim_start()
        });
        end = Some(passage.blocks.end);
    }
    format!(
        "{}\n\n[{} of {} matching passages. A cursor reads on from there.]",
        text.trim(),
        chosen.len(),
        ranked.len()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_paragraph_is_not_cut_inside_a_link() {
        let blocks = split_long(vec!["see [the long name of a page](/a) and ".repeat(100)]);
        assert!(blocks.len() > 1);
        assert!(
            blocks.iter().all(|block| block.matches('[').count() == block.matches("](/a)").count())
        );
    }

    #[test]
    fn splitting_loses_nothing_at_any_cut_point() {
        for padding in 0..12 {
            let text = "a".repeat(padding) + &"🇩🇪日本語".repeat(300);
            let blocks = split_long(vec![text.clone()]);
            assert!(blocks.iter().all(|block| block.len() <= BLOCK_BYTES));
            assert_eq!(blocks.concat(), text);
        }
    }

    #[test]
    fn a_query_finds_its_passage_under_its_heading() {
        let mut blocks: Vec<String> =
            (0..200).map(|at| format!("\n\nFiller sentence {at} about nothing at all.")).collect();
        blocks.insert(100, "\n\n## Board".into());
        blocks.insert(130, "\n\nThe directors are Ada and Grace.".into());
        let text = matching(&blocks, "director", 400);
        assert!(text.contains("## Board") && text.contains("Ada and Grace"), "{text}");
        assert!(estimate_tokens(&text) < 450);
    }
}
