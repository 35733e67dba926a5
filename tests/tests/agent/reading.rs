//! Questions about the open page.

use std::{path::PathBuf, process::Command};

use outrigger_tests::{Reply, ScriptedModel, Site, turn};
use protocol::chat::Outcome;
use serde_json::json;

use crate::{Stage, act, done, fill};

/// The manual that rustup installs with the toolchain.
fn rust_docs() -> PathBuf {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    PathBuf::from(String::from_utf8(sysroot).unwrap().trim()).join("share/doc/rust/html")
}

#[tokio::test]
async fn a_question_about_a_long_real_page_is_answered_from_it() {
    const ANSWER: &str = "The removed element is replaced by the last element of the vector";
    let site = Site::start();
    site.folder("/docs", rust_docs());
    let model = ScriptedModel::turns([
        turn(|request| {
            assert!(!request.text().contains(ANSWER), "the answer is far below the first screen");
            Reply::call("read_page", json!({ "query": "swap_remove removed element replaced" }))
        }),
        turn(|request| {
            Reply::text(
                request
                    .last()
                    .lines()
                    .find(|line| line.contains(ANSWER))
                    .expect("the passage was read"),
            )
        }),
    ]);
    let Stage { panel, browser: _browser, .. } =
        Stage::open(&site.url("/docs/std/vec/struct.Vec.html"), &model).await;

    assert_eq!(
        panel.ask("What takes the place of an element that swap_remove removes?").await,
        Outcome::Done
    );
    assert!(panel.last_reply().await.contains(ANSWER));
    assert!(model.requests()[1].text().len() < 24_000, "the whole page was sent");
}

#[tokio::test]
async fn broken_unicode_on_the_page_or_from_the_model_hangs_nothing() {
    let site = Site::start();
    let url = site.page(
        "/",
        r#"<meta charset=utf-8><label>Note <input></label><p></p><button></button><script>
             document.title = "half a flag \ud83c";
             document.querySelector("p").textContent = "\udde9 lone " + "🇩🇪語".repeat(4000);
             document.querySelector("button").textContent = "x" + "👩‍👩‍👧".repeat(200) + "\ud83d";
           </script>"#,
    );
    let model = ScriptedModel::turns([
        turn(|_| Reply::default().and_raw_call("find", r#"{"query": "\ud83c"}"#)),
        turn(|request| {
            assert!(request.last().contains("Bad arguments"));
            Reply::call("read_page", json!({ "max_tokens": 333 }))
        }),
        turn(|request| act(json!([fill(request, "Note", "日本語 🇩🇪")]))),
        turn(|_| done("Written 🇩🇪")),
    ]);
    let Stage { panel, page, browser: _browser } = Stage::open(&url, &model).await;

    assert_eq!(panel.ask("Fill in the note").await, Outcome::Done);
    assert!(model.requests()[0].text().contains("half a flag"));
    assert_eq!(page.value("input").await, "日本語 🇩🇪");
}
