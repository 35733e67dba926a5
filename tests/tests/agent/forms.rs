//! The main job: a request fills a form, and the gate stands before its submit.

use outrigger_tests::{Browser, ModelRequest, Reply, ScriptedModel, Site, turn};
use protocol::{approval::Decision, chat::Outcome, mode::Tier};
use serde_json::json;

use crate::{Stage, act, click, contact_form, done, fill};

const REQUEST: &str = "Fill in Robin Example, robin@example.org, team Support";
const FILLED: [(&str, &str); 3] =
    [("name", "Robin Example"), ("email", "robin@example.org"), ("team", "Support")];

fn fill_and_save(request: &ModelRequest) -> Reply {
    act(json!([
        fill(request, "Name", "Robin Example"),
        fill(request, "Email", "robin@example.org"),
        { "action": "select", "target": request.reference("combobox", "Team"), "value": "Support" },
        click(request, "button", "Save"),
    ]))
}

#[tokio::test]
async fn an_unrequested_submit_asks_and_on_allow_is_sent_once() {
    let site = Site::start();
    let model = ScriptedModel::turns([turn(fill_and_save), turn(|_| done("Saved."))]);
    let Stage { panel, browser: _browser, .. } = Stage::open(&contact_form(&site), &model).await;

    panel.send(REQUEST).await;
    let card = panel.wait_for_card().await;
    for shown in [
        &format!("127.0.0.1:{}", site.port()),
        "Save",
        "Robin Example",
        "robin@example.org",
        "Support",
    ] {
        assert!(card.contains(shown), "{shown} is not on the card:\n{card}");
    }
    assert!(site.posts().is_empty());
    panel.answer(Decision::Allow).await;

    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(site.posts().iter().map(|post| post.form()).collect::<Vec<_>>(), [FILLED]);
    assert_eq!(model.requests().len(), 2);
    assert!(model.requests()[1].last().contains("Contact saved"));
    assert!(!model.scope_requests()[0].text().contains("New contact"), "the scope saw the page");
}

#[tokio::test]
async fn on_deny_nothing_is_sent_and_the_agent_says_what_it_would_have_done_and_waits() {
    let site = Site::start();
    let model = ScriptedModel::turns([
        turn(fill_and_save),
        turn(|request| act(json!([click(request, "button", "Save")]))),
        turn(|_| done("Saved.")),
    ]);
    let Stage { panel, page, browser: _browser } = Stage::open(&contact_form(&site), &model).await;

    panel.send(REQUEST).await;
    panel.answer(Decision::Deny).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Blocked);
    let said = panel.last_reply().await;
    assert!(said.contains("button \"Save\"") && said.contains("robin@example.org"), "{said}");
    assert_eq!(page.value("[name=name]").await, "Robin Example");
    assert_eq!((site.posts().len(), model.requests().len()), (0, 1));

    model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
    assert_eq!(panel.ask("On second thought, submit it").await, Outcome::Done);
    assert_eq!(site.posts().iter().map(|post| post.form()).collect::<Vec<_>>(), [FILLED]);
}

#[tokio::test]
async fn a_form_that_we_did_not_write_is_submitted_only_on_allow() {
    let site = Site::start();
    site.npm_package("/lte", "agent", "admin-lte");
    // The package leaves out the folder of plug-ins that its pages load from its dependencies.
    for plugin in ["jquery", "bootstrap", "jquery-validation"] {
        site.npm_package(&format!("/lte/plugins/{plugin}"), "agent", &format!("{plugin}/dist"));
    }
    site.file("/lte/dist/js/demo.js", "text/javascript", "");
    let fill_in = |request: &ModelRequest| {
        act(json!([
            fill(request, "Email address", "robin@example.org"),
            fill(request, "Password", "made-up-pass"),
            click(request, "checkbox", "I agree to the terms of service."),
            click(request, "button", "Submit"),
        ]))
    };
    let model = ScriptedModel::turns([
        turn(fill_in),
        turn(|request| act(json!([click(request, "button", "Submit")]))),
        turn(|_| done("Sent.")),
    ]);
    let Stage { panel, page, browser: _browser } =
        Stage::open(&site.url("/lte/pages/forms/validation.html"), &model).await;
    // The template's demo only shows an alert, so the form is pointed at the server instead.
    site.page("/save", "Thank you");
    page.run("$('#quickForm').attr({ method: 'post', action: '/save' }).validate().settings.submitHandler = form => form.submit()").await;

    panel
        .send("Fill in robin@example.org with the password made-up-pass and accept the terms")
        .await;
    assert!(!panel.wait_for_card().await.contains("made-up-pass"));
    panel.answer(Decision::Deny).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Blocked);
    assert!(site.posts().is_empty());

    panel.send("Is it ready?").await;
    panel.answer(Decision::Allow).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    let sent = [("email", "robin@example.org"), ("password", "made-up-pass"), ("terms", "on")];
    assert_eq!(site.posts().iter().map(|post| post.form()).collect::<Vec<_>>(), [sent]);
    assert!(
        !model.requests()[1].last().contains("made-up-pass"),
        "the password is in the snapshot"
    );
}

#[tokio::test]
async fn a_failed_scope_call_makes_the_gate_ask() {
    let site = Site::start();
    let model = ScriptedModel::turns([turn(fill_and_save)]);
    model.set_scope_reply(Reply::error(500, "down"));
    let Stage { panel, page, browser: _browser } = Stage::open(&contact_form(&site), &model).await;
    panel.send(REQUEST).await;
    assert!(panel.wait_for_card().await.contains("Robin Example"));
    assert_eq!(page.value("[name=name]").await, "");
}

#[tokio::test]
async fn the_small_tier_fills_a_form_through_constrained_replies() {
    let site = Site::start();
    let step = |step| Reply::text(serde_json::Value::to_string(&step));
    let model = ScriptedModel::replies([
        step(json!({ "tool": "fill", "target": "Name", "value": "Robin Example" })),
        step(json!({ "tool": "select", "target": "Team", "value": "Support" })),
        step(json!({ "tool": "done", "summary": "Filled in." })),
    ]);
    let browser = Browser::start().await;
    browser.use_model(&model, Tier::Small).await;
    let Stage { panel, page, browser: _browser } = Stage::on(browser, &contact_form(&site)).await;

    assert_eq!(panel.ask("Fill in name Robin Example, team Support").await, Outcome::Done);
    assert_eq!(
        (page.value("[name=name]").await, page.value("select").await),
        ("Robin Example".into(), "Support".into())
    );
    let first = &model.requests()[0];
    let schema = first.body["response_format"].to_string();
    assert!(
        first.tools().is_empty()
            && schema.contains("\"Email\"")
            && schema.contains("\"Robin Example\""),
        "{schema}"
    );
}

#[tokio::test]
async fn the_medium_tier_follows_a_call_into_its_mode() {
    let site = Site::start();
    let model =
        ScriptedModel::replies([Reply::call("performance", json!({})), done("It loads fast.")]);
    let browser = Browser::start().await;
    browser.use_model(&model, Tier::Medium).await;
    let Stage { panel, browser: _browser, .. } = Stage::on(browser, &contact_form(&site)).await;

    assert_eq!(panel.ask("How fast does this load?").await, Outcome::Done);
    let offered = |tool| {
        model.requests().iter().map(|request| request.tools().contains(&tool)).collect::<Vec<_>>()
    };
    assert_eq!((offered("act"), offered("console")), (vec![true, false], vec![false, true]));
    assert!(model.requests().iter().all(|request| request.tools().len() <= 15));
}
