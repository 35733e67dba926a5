//! A step whose element has changed.

use outrigger_tests::{Browser, Reply, ScriptedModel, Site, panel::Panel, turn};
use protocol::{approval::Decision, chat::Outcome, mode::Tier};
use serde_json::json;

use crate::*;

#[tokio::test]
async fn a_model_mends_just_the_broken_step_and_the_saved_fix_needs_no_model() {
    let (site, browser) = (Site::start(), Browser::start().await);
    contacts(&site);
    let procedure = save(
        &browser,
        "Add",
        &add_contact(&site.page("/new2", CONTACT_FORM.replace("Save<", "Store<"))),
    )
    .await;
    let (outcome, note, _) =
        ending(&browser, &start(&browser, &procedure, &[("name", "Ada")]).await).await;
    assert!(
        outcome == Outcome::Failed && note.contains("line 6") && site.posts().is_empty(),
        "{note}"
    );

    let model = ScriptedModel::turns([turn(|request| {
        Reply::text(json!({"target": request.reference("button", "Store")}).to_string())
    })]);
    browser.use_model(&model, Tier::Large).await;
    start(&browser, &procedure, &[("name", "Bo")]).await;
    let panel = Panel::open(&browser).await;
    assert!(panel.wait_for_card().await.contains("Store") && site.posts().is_empty());
    panel.answer(Decision::Allow).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(panel.text(".repair ins").await, "{action: click, target: button \"Store\"}");
    assert_eq!(list(&browser).await[0].saved.draft, procedure);
    panel.glance("procedures-repair").await;

    panel.click("text=Save the fix").await;
    panel.wait_for_text("Later runs need no model").await;
    replay_saved(&browser, &procedure, &[("name", "Cy")]).await;
    assert_eq!(posted(&site, "name"), ["Bo", "Cy"]);
    assert_eq!(model.site().posts().len(), 1);
}

#[tokio::test]
async fn a_repair_cannot_move_a_step_to_another_row() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let url = site.page("/", "<table><tr><td>Ada Lee<td><tr><td>Bo Chen<td><form method=post><button>Promote</button></form></table>");
    let model = ScriptedModel::turns([turn(|request| {
        Reply::text(json!({"target": request.reference("button", "Promote")}).to_string())
    })]);
    browser.use_model(&model, Tier::Large).await;
    let body = format!(
        "- {{action: navigate, value: \"{url}\"}}\n- {{action: click, target: button \"Promote\" in \"Ada Lee\"}}"
    );
    let (outcome, ..) =
        ending(&browser, &start(&browser, &save(&browser, "Promote", &body).await, &[]).await)
            .await;
    assert_eq!((outcome, site.posts().len(), model.site().posts().len()), (Outcome::Failed, 0, 1));
}
