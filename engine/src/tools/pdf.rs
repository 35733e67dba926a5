//! The text of a PDF, page by page.

use std::cell::RefCell;

use crate::{
    call::Call,
    failure::{Failure, Result},
    page::{fetch, frame::Frame},
    read_document,
};

thread_local! {
    /// The last PDF read, by its document, since reading on with a cursor asks for it again.
    static LAST: RefCell<(String, Vec<String>)> = RefCell::default();
}

/// The browser's viewer keeps the file to itself, so it is fetched again with the user's cookies.
pub async fn blocks(call: &Call<'_>, frame: &Frame) -> Result<Vec<String>> {
    if let Some(blocks) =
        LAST.with_borrow(|(document, blocks)| (*document == frame.document).then(|| blocks.clone()))
    {
        return Ok(blocks);
    }
    if chrome::tabs::get(frame.tab.id).await?.incognito {
        return Err(Failure::Unreadable(
            "a PDF in an incognito tab would be fetched with the normal profile's cookies.".into(),
        ));
    }
    let (source, bytes) = fetch::bytes(&frame.url).await?;
    call.clear_read(&frame.tab, &source).await?;
    let blocks = parse(&bytes)
        .await
        .map_err(|error| Failure::Unreadable(format!("it is a PDF, and {error}.")))?;
    LAST.set((frame.document.clone(), blocks.clone()));
    Ok(blocks)
}

pub async fn parse(bytes: &[u8]) -> chrome::Result<Vec<String>> {
    let pages: Vec<String> = read_document("pdf", bytes).await?;
    Ok(pages.iter().enumerate().flat_map(|(at, text)| page_blocks(at + 1, text)).collect())
}

fn page_blocks(number: usize, text: &str) -> Vec<String> {
    let paragraphs = text.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty());
    let mut blocks: Vec<String> = paragraphs.map(|paragraph| format!("\n\n{paragraph}")).collect();
    if blocks.is_empty() {
        blocks.push("\n\n[This page has no text. It may be a scan: use screenshot.]".into());
    }
    blocks.insert(0, format!("\n\n## Page {number}"));
    blocks
}
