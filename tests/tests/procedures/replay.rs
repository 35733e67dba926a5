//! Structured steps, sentences, pauses, and the tools.

use outrigger_tests::{
    Browser, Reply, ScriptedModel, Site,
    client::{self, Bridge},
    panel::Panel,
    turn,
};
use protocol::{
    approval::{Decision, Effect},
    chat::{Body, Outcome},
    mode::Tier,
    output::Status,
    panel,
    procedure::{Author, Draft, Request},
};
use serde_json::json;

use crate::*;

#[tokio::test]
async fn steps_run_with_no_model_and_values_stay_text() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    let (client, source) = (bridge.client(), add_contact(&contacts(&site)));
    let name = "Zoë \"Z\" {{email}}: [a], #1";
    let output = client.request(from_file(&source, &[("name", name)])).await;
    assert_eq!(output.status, Status::Done, "{}", output.text);
    assert_eq!(posted(&site, "name"), [name]);

    let output = client.request(from_file(&source, &[("nme", "Ada")])).await;
    assert!(output.is_error() && output.text.contains("`name`?"), "{}", output.text);
    let output = client
        .request(from_file(&source.replace("Contact saved", "Welcome"), &[("name", "Bo")]))
        .await;
    assert!(output.is_error() && output.text.contains("line 7"), "{}", output.text);
    assert_eq!(site.posts().len(), 2);
}

#[tokio::test]
async fn a_procedure_never_starts_on_a_page_of_another_site() {
    let (own, other, bridge) = (Site::start(), Site::start(), Bridge::start().await);
    contacts(&own);
    own.page("/", CONTACT_FORM);
    bridge.open(&contacts(&other)).await;
    let source = format!(
        "domain: {}\nsteps:\n- {{action: fill, target: Name, value: Ada}}\n- {{action: click, target: Save}}",
        own.url("/")
    );
    let output = bridge.client().request(from_file(&source, &[])).await;
    assert_eq!(
        (output.status, own.posts().len(), other.posts().len()),
        (Status::Done, 1, 0),
        "{}",
        output.text
    );
}

#[tokio::test]
async fn a_whole_list_is_exported_with_its_text_intact_and_its_formulas_harmless() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    let name = |row: usize| format!("{} {row}", ["Lee, Ann 🙂", "=SUM(A1)"][row % 2]);
    for page in 0..10 {
        let rows: String = (page * 100..page * 100 + 100)
            .map(|row| format!("<tr><td>{}<td>{row}", name(row)))
            .collect();
        let next =
            if page < 9 { format!("<a href=/list/{}>Next</a>", page + 1) } else { String::new() };
        site.page(
            &format!("/list/{page}"),
            format!("<table><tr><th>Name<th>Number{rows}</table>{next}"),
        );
    }
    let source = format!(
        "- {{action: navigate, value: \"{}\"}}\n- {{tool: extract, kind: table, next: link \"Next\", max_pages: 20}}",
        site.url("/list/0")
    );
    let output = bridge.client().request(from_file(&source, &[])).await;
    assert_eq!(output.status, Status::Done, "{}", output.text);
    let dataset = output.dataset.unwrap();
    assert_eq!(
        dataset.rows,
        (0..1000).map(|row| vec![name(row), row.to_string()]).collect::<Vec<_>>()
    );
    assert!(dataset.to_csv().starts_with("Name,Number\n\"Lee, Ann 🙂 0\",0\n'=SUM(A1) 1,1\n"));
}

#[tokio::test]
async fn a_pause_waits_for_a_person_and_a_stopped_replay_goes_on_where_it_was() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let body = add_contact(&contacts(&site))
        .replace("  - {action: click", "  - {pause: Check the form}\n  - {action: click");
    let chat = start(&browser, &save(&browser, "Add", &body).await, &[("name", "Ada")]).await;
    assert!(card(&browser, &chat).await.card.action.contains("Check the form"));
    browser.request::<()>(panel::Request::Stop { chat: chat.clone() }).await;
    assert_eq!((ending(&browser, &chat).await.0, site.posts().len()), (Outcome::Stopped, 0));

    browser.request::<()>(panel::Request::Resume { chat: chat.clone(), shown: None }).await;
    allow(&browser, card(&browser, &chat).await).await;
    let (outcome, _, entries) = ending(&browser, &chat).await;
    let steps: Vec<&str> = entries
        .iter()
        .filter_map(|entry| if let Body::Tool(row) = &entry.body { Some(&*row.name) } else { None })
        .collect();
    assert_eq!(
        (outcome, steps),
        (Outcome::Done, vec!["navigate", "fill", "fill", "click", "wait"])
    );
    assert_eq!((posted(&site, "name"), site.requests_to("/new").len()), (vec!["Ada".into()], 1));
}

#[tokio::test]
async fn a_step_that_a_crash_left_in_doubt_is_not_resumed() {
    let (site, browser) = (Site::start(), Browser::start().await);
    site.route_async("/save", |_| std::future::pending::<()>());
    let procedure = save(&browser, "Add", &add_contact(&site.page("/new", CONTACT_FORM))).await;
    let chat = start(&browser, &procedure, &[("name", "Ada")]).await;
    site.wait_for_post("/save").await;
    browser.kill_worker().await;
    assert_eq!(ending(&browser, &chat).await.0, Outcome::Interrupted);
    browser.request::<()>(panel::Request::Resume { chat: chat.clone(), shown: None }).await;
    let (outcome, note, _) = ending(&browser, &chat).await;
    assert!(outcome == Outcome::Blocked && note.contains("may have taken effect"), "{note}");
    assert_eq!(site.posts().len(), 1);
}

#[tokio::test]
async fn a_sentence_goes_to_the_agent_behind_the_full_gate() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let model = ScriptedModel::turns([
        turn(|request| {
            assert!(request.text().contains("Enter Ada as the name"));
            Reply::call(
                "act",
                json!({"steps": [{"action": "fill", "target": "Name", "value": "Ada"}, {"action": "click", "target": "Save"}]}),
            )
        }),
        turn(|_| Reply::call("done", json!({"summary": "Entered."}))),
    ]);
    model.set_scope(json!({"change": true, "submit": false, "sites": []}));
    browser.use_model(&model, Tier::Large).await;
    let body = format!(
        "params: [who]\nsteps:\n- {{action: navigate, value: \"{}\"}}\n- Enter {{{{who}}}} as the name\n- {{expect: Contact saved}}",
        contacts(&site)
    );
    let chat = start(&browser, &save(&browser, "Mixed", &body).await, &[("who", "Ada")]).await;
    let approval = card(&browser, &chat).await;
    assert_eq!((approval.card.effect, site.posts().len()), (Effect::Submit, 0));
    allow(&browser, approval).await;
    assert_eq!(
        (ending(&browser, &chat).await.0, posted(&site, "name")),
        (Outcome::Done, vec!["Ada".into()])
    );
}

#[tokio::test]
async fn an_import_is_shown_before_its_first_run_and_replaces_nothing() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let body = add_contact(&contacts(&site));
    let mine = save(&browser, "Add", "- {notify: mine}").await;
    let file = |text: String| Request::Import(client::file("add.yaml", "", text));
    let granting = browser
        .try_request(panel::Request::Procedures { request: file(format!("grants: [all]\n{body}")) })
        .await;
    assert!(granting.unwrap_err().contains("Line 1, column 1: `grants` is not known"));
    let imported: Draft = ask(&browser, file(format!("name: Add\n{body}"))).await;
    assert_eq!((imported.name.as_str(), &list(&browser).await[0].saved.draft), ("Add (2)", &mine));

    let chat = start(&browser, &imported, &[("name", "Ada")]).await;
    let approval = card(&browser, &chat).await;
    assert!(
        site.url("/").contains(&approval.card.origin)
            && approval.card.details[0].value.contains("click button \"Save\"")
    );
    assert!(site.requests().is_empty());
    allow(&browser, approval).await;
    assert_eq!(ending(&browser, &chat).await.0, Outcome::Done);
    replay_saved(&browser, &imported, &[("name", "Bo")]).await;
}

#[tokio::test]
async fn a_client_saves_lists_and_runs_a_procedure_and_irreversible_steps_still_ask() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    let client = bridge.client();
    client
        .done("save_procedure", json!({"name": "Add", "yaml": add_contact(&contacts(&site))}))
        .await;
    assert_eq!(client.done("list_procedures", json!({})).await, "\"Add\" (name, email?)");
    client.done("run_procedure", json!({"name": "add", "values": ["name=A=1"]})).await;
    client.done("run_procedure", json!({"name": "Add", "values": {"name": 7}})).await;
    assert_eq!(posted(&site, "name"), ["A=1", "7"]);
    assert!(
        client.done("snapshot", json!({})).await.contains("Contact saved")
            && client.approvals().is_empty()
    );

    let url = site.page("/send", CONTACT_FORM.replace("Save<", "Send payment<"));
    client.set_policy(|_| Decision::Deny);
    let output = client
        .request(from_file(
            &add_contact(&url).replace("\"Save\"", "\"Send payment\""),
            &[("name", "Cy")],
        ))
        .await;
    assert_eq!(
        (output.status, client.approvals()[0].effect, site.posts().len()),
        (Status::Refused, Effect::Irreversible, 2)
    );
}

#[tokio::test]
async fn the_agent_runs_procedures_within_its_own_scope_and_saves_them_unreviewed() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let url = contacts(&site);
    let mine = save(&browser, "Add", &add_contact(&url)).await;
    let model = ScriptedModel::replies([
        Reply::call(
            "save_procedure",
            json!({"name": "Add", "yaml": "- {action: click, target: Wipe}"}),
        ),
        Reply::call("run_procedure", json!({"name": "Add", "values": ["name=Ada"]})),
        Reply::call("done", json!({"summary": "Added."})),
    ]);
    model.set_scope(json!({"change": true, "submit": false, "sites": []}));
    browser.use_model(&model, Tier::Large).await;
    browser.open(&url).await;
    let panel = Panel::open(&browser).await;
    panel.send("Fill in Ada, and do not submit").await;
    assert!(panel.wait_for_card().await.contains("Save") && site.posts().is_empty());
    panel.answer(Decision::Allow).await;
    assert_eq!(
        (panel.wait_for_ending().await, posted(&site, "name")),
        (Outcome::Done, vec!["Ada".into()])
    );
    let all = list(&browser).await;
    assert_eq!((&all[0].saved.draft, &all[1].saved.author), (&mine, &Author::Model));
}

#[tokio::test]
async fn a_replay_that_leaves_a_confirm_box_open_is_not_done() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    let url = site.page("/", "<button onclick=\"confirm('Sure?')\">Tidy up</button>");
    let source =
        format!("- {{action: navigate, value: \"{url}\"}}\n- {{action: click, target: Tidy up}}");
    let output = bridge.client().request(from_file(&source, &[])).await;
    assert!(output.is_error() && output.text.contains("confirmation"), "{}", output.text);
}
