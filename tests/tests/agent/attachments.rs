//! Files that the user attaches for the agent to read.

use std::{fs, io::Write, path::Path};

use outrigger_tests::{Reply, ScriptedModel, Site, paths};
use protocol::chat::Outcome;
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Stage, done};

const PARAGRAPHS: &str = r#"<w:body>
    <w:p><w:pPr><w:pStyle w:val="Heading2"/></w:pPr><w:r><w:t>Work</w:t></w:r></w:p>
    <w:p><w:pPr><w:numPr><w:ilvl w:val="0"/></w:numPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr>
    <w:r><w:t>R&amp;D</w:t><w:tab/><w:delText>old</w:delText><w:t>Tromsø</w:t></w:r></w:p>
    </w:body>"#;

fn write_word_file(path: &Path) {
    let mut archive = ZipWriter::new(fs::File::create(path).unwrap());
    archive.start_file("word/document.xml", SimpleFileOptions::default()).unwrap();
    archive.write_all(PARAGRAPHS.as_bytes()).unwrap();
    archive.finish().unwrap();
}

#[tokio::test]
async fn a_word_file_is_read_an_image_is_seen_and_a_damaged_one_is_named() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let names = ["cv.docx", "cut.png", "logo.PNG"];
    let [word, damaged, image] = names.map(|name| folder.path().join(name));
    write_word_file(&word);
    fs::write(&damaged, b"\x89PNG").unwrap();
    fs::copy(paths::extension().join("icons/128.png"), &image).unwrap();
    let reads = names.map(|name| Reply::call("read_file", json!({ "name": name })));
    let model = ScriptedModel::replies(reads.into_iter().chain([done("Read them.")]));
    let Stage { panel, browser: _browser, .. } =
        Stage::open(&site.page("/", "<h1>Careers</h1>"), &model).await;
    for file in [word, damaged, image] {
        panel.attach(&file).await;
    }

    assert_eq!(panel.ask("What do these hold?").await, Outcome::Done);
    let last = model.requests().pop().unwrap();
    let results = last.tool_results();
    assert!(results[0].contains("## Work\n- R&D\tTromsø"), "{results:?}");
    assert!(results[1].contains("cut.png cannot be read"), "{results:?}");
    assert_eq!(last.body.to_string().matches("data:image/jpeg;base64,/9j/").count(), 1);
}
