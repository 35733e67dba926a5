//! What one chat learns of a site, a later chat is told.

use outrigger_tests::{Reply, ScriptedModel, Site, turn};
use protocol::{
    approval::Decision,
    chat::Outcome,
    memory::{self, Memory},
    panel::Request,
};
use serde_json::json;

use crate::{Stage, act, change_settings, contact_form, done, fill};

const SUMMARY: &str = "New contacts are entered on the front page.";

#[tokio::test]
async fn a_second_visit_is_told_the_first_until_its_row_is_deleted() {
    let site = Site::start();
    contact_form(&site);
    let model = ScriptedModel::start(|request| match request.last() {
        last if last.starts_with("Fill") => act(json!([fill(request, "Name", "Robin")])),
        last if last.starts_with("What") => Reply::text("A form."),
        _ => done(SUMMARY),
    });
    let Stage { panel, page, browser } =
        Stage::open(&site.url_on("crm.shop.test", "/?token=abc"), &model).await;
    let first_request_of_a_new_chat = async || {
        page.bring_to_front().await;
        panel.new_chat().await;
        panel.ask("What is this?").await;
        model.requests().pop().unwrap().text()
    };
    assert_eq!(panel.ask("Fill in Robin").await, Outcome::Done);

    page.goto(&site.url_on("www.shop.test", "/")).await;
    let told = first_request_of_a_new_chat().await;
    assert!(told.contains("Prior visits to shop.test") && told.contains(SUMMARY), "{told}");
    assert!(
        told.contains("Fill textbox \"Name\"") && !told.contains("Robin") && !told.contains("abc"),
        "{told}"
    );
    assert!(panel.texts("notice").await[0].contains("memory"));

    change_settings(&browser, |settings| settings.memory_off = true).await;
    assert!(!first_request_of_a_new_chat().await.contains(SUMMARY));
    change_settings(&browser, |settings| settings.memory_off = false).await;

    let options = browser.open_options().await;
    options.click("a[href='#memory']").await;
    options.click("[aria-label='Edit']").await;
    options.fill("#memories textarea", "Contacts go on the front page.").await;
    options.click("#memories [type=submit]").await;
    options.wait_until_gone("#memories textarea").await;
    assert!(first_request_of_a_new_chat().await.contains("Contacts go on the front page."));

    options.bring_to_front().await;
    options.fill("#memory-search", "invoices").await;
    options.wait_for_text("Nothing matches").await;
    options.fill("#memory-search", "FRONT").await;
    options.click("[aria-label='Delete']").await;
    options.wait_until_gone("[aria-label='Delete']").await;
    assert!(!first_request_of_a_new_chat().await.contains("Prior visits"));
}

#[tokio::test]
async fn memory_arrives_in_mid_run_and_holds_no_failure_and_no_password() {
    let site = Site::start();
    let login = site.page("/login", "<label>Password <input type=password></label>");
    let (elsewhere, address) = (Site::start(), login.clone());
    let model = ScriptedModel::turns([
        turn(|_| act(json!([{ "action": "click", "target": "No such button" }]))),
        turn(|_| done("A false success.")),
        turn(|request| {
            act(json!([fill(request, "Password", "made-up-pass")]))
                .and_call("remember", json!({ "fact": "It has no user name." }))
        }),
        turn(|_| done("Entered made-up-pass.")),
        turn(move |_| Reply::call("navigate", json!({ "url": address }))),
        turn(|_| Reply::text("It is open.")),
    ]);
    let Stage { panel, page, browser } = Stage::open(&login, &model).await;
    assert_eq!(panel.ask("Press the button").await, Outcome::Partial);
    assert_eq!(panel.ask("Enter my password").await, Outcome::Done);
    let stored: Vec<Memory> =
        browser.request(Request::Memory { request: memory::Request::List }).await;
    assert_eq!(
        stored.iter().map(|memory| memory.summary.as_str()).collect::<Vec<_>>(),
        ["It has no user name. Entered ••••."]
    );

    page.goto(&elsewhere.page("/", "Another port is another site")).await;
    panel.new_chat().await;
    assert_eq!(panel.ask(&format!("Open {login}")).await, Outcome::Done);
    let told = |turn: usize| model.requests()[turn].text().contains("It has no user name.");
    assert_eq!((told(4), told(5)), (false, true));
}

#[tokio::test]
async fn notes_reach_the_model_only_for_a_site_that_the_user_approves() {
    const ADDRESS: &str = "1 Example Street";
    let site = Site::start();
    let model = ScriptedModel::start(|request| match request.last().contains(ADDRESS) {
        true => done("I have the address."),
        false => Reply::call("my_notes", json!({})),
    });
    let Stage { panel, page, browser } = Stage::open(&contact_form(&site), &model).await;
    let options = browser.open_options().await;
    options.click("a[href='#memory']").await;
    options.fill("#notes", ADDRESS).await;
    options.click("text=Save notes").await;
    options.wait_for_text("Saved").await;
    page.bring_to_front().await;

    panel.send("Fill in my address").await;
    assert!(panel.wait_for_card().await.contains(ADDRESS));
    assert!(!model.requests()[0].text().contains(ADDRESS));
    panel.answer(Decision::Allow).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
}
