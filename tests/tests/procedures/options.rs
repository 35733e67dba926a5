//! Options → Procedures.

use outrigger_tests::{Browser, Site, eventually};
use protocol::procedure::{Rhythm, Watch};

use crate::*;

#[tokio::test]
async fn a_procedure_is_written_scheduled_replayed_duplicated_and_deleted_in_options() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let body = add_contact(&contacts(&site));
    let options = browser.open_options().await;
    options.click("text=Procedures").await;
    options.click("text=New").await;
    options.wait_for_text("4 steps, no model needed").await;
    options.fill("#procedure-name", "Add a contact").await;
    options.fill("#procedure-body", &body.replace("click", "clik")).await;
    options
        .wait_for_text("Line 6, column 14: `clik` is not an action. Did you mean `click`?")
        .await;
    options.click("text=Show me").await;
    assert!(options.eval::<String>("getSelection().toString()").await.starts_with("clik"));
    options.glance("procedures-options-mistake").await;
    options.fill("#procedure-body", &body).await;
    options.click("text=Memory").await;
    options.wait_for_element("#notes").await;
    options.run("history.back()").await;
    assert_eq!(options.value("#procedure-body").await, body);
    options.wait_for_text("5 steps").await;
    options.run("void (window.editor = document.querySelector('#procedure-body'))").await;
    options.click("text=Save").await;

    options.click("text=Add a schedule").await;
    options.click("text=Sun").await;
    assert!(options.eval::<bool>("editor.isConnected").await, "saving rebuilt the editor");
    options.fill("[name=name]", "Ada").await;
    options.select("#watch", "A number falls").await;
    options.review("procedures-options-schedule").await;
    options.click("text=Save schedule").await;
    options.wait_for_text("At 09:00, Mon, Tue, Wed, Thu, Fri, Sat").await;
    let schedule = list(&browser).await.remove(0).schedules.remove(0).schedule;
    assert_eq!(
        (schedule.rhythm, schedule.watch, schedule.values),
        (Rhythm::At { minute: 540 }, Watch::Falls, values(&[("name", "Ada")]))
    );

    options.click("text=All procedures").await;
    options.click("[aria-label=Duplicate]").await;
    options.wait_for_text("Add a contact (2)").await;
    assert!(list(&browser).await[1].schedules.is_empty());
    options.glance("procedures-options-list").await;
    options.click("[aria-label=Delete]").await;
    options.click("text=Delete for good").await;
    options.wait_for("document.querySelectorAll('#procedure-list li').length == 1").await;
    let no_schedule = "chrome.storage.local.getKeys().then(keys => !keys.some(key => key.startsWith('schedule/')))";
    assert!(browser.extension().eval::<bool>(no_schedule).await);

    options.click("text=Replay").await;
    let panel = browser.page_at("panel.html").await;
    panel.wait_for("innerWidth >= 320").await;
    panel.fill(".run-form [name=name]", "Bo").await;
    panel.click("text=Run").await;
    eventually("the post", async || site.posts().pop()).await;
    assert_eq!(posted(&site, "name"), ["Bo"]);
}
