//! Earlier chats.

use outrigger_tests::Reply;

use crate::stage::{Stage, download};

#[tokio::test]
async fn chats_are_searched_renamed_exported_opened_and_deleted() {
    let replies = ["It has a zebra.", "It has a form."].map(Reply::text);
    let Stage { browser, panel, .. } = &Stage::start(replies).await;
    let listed = async |count: usize| {
        panel.wait_for(&format!("document.querySelectorAll('.history li').length == {count}")).await
    };
    panel.ask("First chat").await;
    panel.fill("#message", "First draft").await;
    panel.new_chat().await;
    assert_eq!(panel.draft().await, "");
    panel.ask("Second chat").await;

    panel.click("text=History").await;
    listed(2).await;
    panel.type_text("ZEBRA").await;
    listed(1).await;
    panel.click("text=Rename").await;
    panel.type_text("Animals\n").await;
    panel.wait_for_element("text=Animals").await;
    let file = download(browser, panel, "text=Export", "Animals.md").await;
    assert!(file.contains("First chat") && file.contains("It has a zebra."), "{file}");

    panel.click("text=Animals").await;
    panel.wait_for_text("It has a zebra.").await;
    assert_eq!(panel.draft().await, "First draft");

    panel.click("text=History").await;
    panel.click(".history li:has([aria-current]) [aria-label=Delete]").await;
    panel.click(".history .danger").await;
    listed(1).await;
    panel.press("Escape").await;
    panel.wait_for_element(".welcome").await;
}
