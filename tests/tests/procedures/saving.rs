//! Saving a chat and recording by hand.

use outrigger_tests::{Browser, Reply, ScriptedModel, Site, eventually, html, panel::Panel, turn};
use protocol::{
    chat::Outcome,
    mode::Tier,
    procedure::{Draft, Request},
};
use serde_json::json;

use crate::*;

async fn only_procedure(browser: &Browser) -> Draft {
    eventually("a saved procedure", async || Some(list(browser).await.pop()?.saved.draft)).await
}

#[tokio::test]
async fn a_job_saved_from_a_chat_replays_with_other_values_and_no_model() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let model = ScriptedModel::turns([
        turn(|_| {
            Reply::call(
                "act",
                json!({"steps": [{"action": "click", "target": "Create", "timeout": "0"}]}),
            )
        }),
        turn(|request| {
            Reply::call(
                "act",
                json!({"steps": [
                    {"action": "fill", "target": request.reference("textbox", "Name"), "value": "Ada"},
                    {"action": "select", "target": request.reference("combobox", "Team"), "value": "Support"},
                    {"action": "click", "target": request.reference("button", "Save")},
                ]}),
            )
        }),
        turn(|_| Reply::call("done", json!({"summary": "Added."}))),
    ]);
    model.set_scope(json!({"change": true, "submit": true, "sites": []}));
    browser.use_model(&model, Tier::Large).await;
    let page = browser.open(&contacts(&site)).await;
    let panel = Panel::open(&browser).await;
    assert_eq!(panel.ask("Add Ada to Support").await, Outcome::Done);
    panel.glance("procedures-finished-chat").await;
    panel.click("text=Save as procedure").await;
    let procedure = only_procedure(&browser).await;
    assert!(
        !procedure.body.contains("@e") && !procedure.body.contains("Create"),
        "{}",
        procedure.body
    );
    browser.page_at(&procedure.id).await.wait_for_text("no model needed").await;

    let calls = model.site().posts().len();
    page.bring_to_front().await;
    panel.fill("#message", "/ada").await;
    panel.wait_for_element("#procedures li").await;
    panel.review("procedures-menu").await;
    panel.press("Enter").await;
    panel.fill(".run-form [name=name]", "Bo").await;
    panel.review("procedures-run-form").await;
    let chat = panel.chat_id().await;
    panel.press("Enter").await;
    panel.wait_for_element(&format!(".panel:not([data-chat='{chat}'])")).await;
    assert_eq!(
        (panel.wait_for_ending().await, panel.texts("tool").await.len()),
        (Outcome::Done, 4)
    );
    panel.glance("procedures-replayed").await;
    assert_eq!(posted(&site, "name"), ["Ada", "Bo"]);
    assert_eq!(
        (posted(&site, "team").pop().unwrap().as_str(), model.site().posts().len()),
        ("Support", calls)
    );
}

#[tokio::test]
async fn a_job_recorded_across_pages_and_tabs_replays_with_other_values_and_keeps_no_secret() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let home = site.strict_page("/", "<title>People</title><form action=/find><input name=q aria-label=Person><button>Find</button></form>");
    let row =
        |name: &str| format!("<tr><td>{name}<td><a target=_blank href='/edit?who={name}'>Edit</a>");
    site.page(
        "/find",
        format!("<table>{}</table>", ["Ada Lee", "Bo Chen", "Cy Diaz"].map(row).concat()),
    );
    site.route("/edit", |request| {
        html(format!(
            "<form method=post action=/save><input type=hidden name=who value='{}'>
             <label>Note <textarea name=note></textarea></label>
             <label><input type=checkbox name=active> Active</label>
             <label>Password <input type=password name=password></label><button>Save</button></form>",
            request.field("who")
        ))
    });
    site.page("/save", "Saved");
    let page = browser.open(&home).await;
    let panel = Panel::open(&browser).await;
    let recorded = async |steps: &str| {
        panel
            .wait_for(&format!(
                "document.querySelector('.recording small')?.innerText == '{steps}'"
            ))
            .await
    };
    let listening = async |page: &outrigger_tests::Page| {
        let script = format!(
            "chrome.scripting.executeScript({{target: {{tabId: {}}}, func: () => window.outriggerRecording}}).then(([frame]) => frame.result)",
            browser.tab_id(page).await
        );
        browser.extension().wait_for(&script).await;
    };
    panel.click("[aria-label='Record a procedure']").await;
    recorded("0 steps").await;
    page.click("input").await;
    page.type_text("Ada Lee\n").await;
    page.wait_for_text("Cy Diaz").await;
    listening(&page).await;
    page.click("a[href*=Ada]").await;
    recorded("3 steps").await;
    let popup = browser.page_at("/edit").await;
    popup.wait_for_text("Note").await;
    listening(&popup).await;
    browser.kill_worker().await;
    popup.fill("textarea", "First\nnote").await;
    popup.click("[type=checkbox]").await;
    popup.fill("[type=password]", "canary-7431").await;
    popup.click("button").await;
    recorded("7 steps").await;
    panel.glance("procedures-recording").await;
    let stored = "Promise.all([chrome.storage.session.get(), chrome.storage.local.get()]).then(JSON.stringify)";
    assert!(!browser.extension().eval::<String>(stored).await.contains("canary"));
    panel.click("text=Finish").await;

    let procedure = only_procedure(&browser).await;
    let chat = start(
        &browser,
        &procedure,
        &[("person", "Bo Chen"), ("note", "Second"), ("password", "canary-9902")],
    )
    .await;
    let (outcome, note, entries) = ending(&browser, &chat).await;
    assert_eq!(outcome, Outcome::Done, "{note}\n{}", procedure.body);
    assert_eq!(
        site.posts()[1].form(),
        [("who", "Bo Chen"), ("note", "Second"), ("active", "on"), ("password", "canary-9902")]
    );
    assert!(
        !format!(
            "{entries:?}{}",
            ask::<String>(&browser, Request::Export { id: procedure.id }).await
        )
        .contains("canary")
    );
}
