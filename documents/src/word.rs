//! The text of a Word document: a line for each paragraph, with headings and list items marked.

use std::{
    error::Error,
    io::{Cursor, Read},
};

use quick_xml::{Reader, escape::unescape, events::Event};
use zip::ZipArchive;

/// A small archive can unpack to any size.
const MAX_XML_BYTES: u64 = 50 << 20;

pub fn text(bytes: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    // A letterhead, with its name and address, is often in a header.
    let mut parts: Vec<String> = (1..=3).map(|number| format!("word/header{number}.xml")).collect();
    parts.retain(|part| archive.index_for_name(part).is_some());
    parts.push("word/document.xml".into());
    let mut text = String::new();
    for part in parts {
        let mut xml = String::new();
        archive.by_name(&part)?.take(MAX_XML_BYTES).read_to_string(&mut xml)?;
        if xml.len() as u64 == MAX_XML_BYTES {
            return Err(format!("its text is larger than {} MB", MAX_XML_BYTES >> 20).into());
        }
        append(&xml, &mut text)?;
    }
    Ok(text)
}

fn append(xml: &str, text: &mut String) -> Result<(), Box<dyn Error>> {
    let (mut reader, mut in_text) = (Reader::from_str(xml), false);
    loop {
        match reader.read_event()? {
            // A text box is written twice, the second time for old readers.
            Event::Start(tag) if tag.local_name().as_ref() == "Fallback" => {
                reader.read_to_end(tag.name())?;
            }
            Event::Start(tag) if tag.local_name().as_ref() == "t" => in_text = true,
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "br" => text.push('\n'),
                // With attributes, it only places a tab stop.
                "tab" if tag.attributes().next().is_none() => text.push('\t'),
                "numPr" => text.push_str("- "),
                "pStyle" => text.extend(heading_mark(&tag)),
                _ => {}
            },
            Event::End(tag) if tag.local_name().as_ref() == "p" => text.push('\n'),
            Event::End(_) => in_text = false,
            Event::Text(piece) if in_text => text.push_str(&piece),
            Event::GeneralRef(name) if in_text => {
                text.push_str(&unescape(&format!("&{};", &*name))?);
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// Markdown's mark for a style such as `Heading2`.
fn heading_mark(style: &str) -> Option<String> {
    let level = style.split_once("Heading")?.1.chars().next()?.to_digit(10)?;
    Some("#".repeat(level as usize) + " ")
}
