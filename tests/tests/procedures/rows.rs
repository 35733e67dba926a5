//! Running once for each row of a file.

use std::sync::Arc;

use outrigger_tests::{
    Browser, Reply, ScriptedModel, Site,
    client::{self, Bridge},
    html,
};
use protocol::{
    bridge,
    chat::{Body, Outcome},
    file::{Dataset, File},
    mode::Tier,
    output::Status,
    panel::{self, UserMessage},
    procedure::{Request, Start},
};
use serde_json::json;
use tokio::sync::Notify;

use crate::*;

fn by_rows(source: &str, rows: File) -> bridge::Request {
    bridge::Request::Replay(bridge::Replay {
        source: source.into(),
        rows: Some(rows),
        ..Default::default()
    })
}

fn csv(text: &str) -> File {
    client::file("people.csv", "text/csv", text)
}

#[tokio::test]
async fn fifty_rows_are_entered_once_each_despite_a_crash_and_a_false_error() {
    let (site, browser, release) = (Site::start(), Browser::start().await, Arc::new(Notify::new()));
    let held = release.clone();
    site.route_async("/save", move |request| {
        let held = held.clone();
        async move {
            match request.field("name") {
                "Person 23" => held.notified().await,
                "Person 31" => return html("<p role=alert>Error: something went wrong.</p>"),
                _ => {}
            }
            html("<h1>Contact saved</h1>")
        }
    });
    let procedure = save(&browser, "Add", &add_contact(&site.page("/new", CONTACT_FORM))).await;
    let line = |n: usize| match n {
        9 => ",nameless@example.org\n".into(),
        40 => "Person 40,not an address\n".into(),
        _ => format!("Person {n},p{n}@example.org\n"),
    };
    let rows = Some(csv(&format!("Name,Email\n{}", (1..=50).map(line).collect::<String>())));
    let chat: String =
        ask(&browser, Request::Replay(Start { id: procedure.id, rows, ..Start::default() })).await;
    site.wait_for(|request| request.text().contains("Person+23")).await;
    browser.kill_worker().await;
    release.notify_one();
    assert_eq!(ending(&browser, &chat).await.0, Outcome::Interrupted);
    browser.request::<()>(panel::Request::Resume { chat: chat.clone(), shown: None }).await;
    site.wait_for(|request| request.text().contains("Person+50")).await;

    let (outcome, note, entries) = ending(&browser, &chat).await;
    assert!(note.contains("10, 24, 32, 41"), "{note}");
    let valid: Vec<String> =
        (1..=50).filter(|n| ![9, 40].contains(n)).map(|n| format!("Person {n}")).collect();
    assert_eq!((outcome, posted(&site, "name")), (Outcome::Partial, valid));
    let key = entries.iter().rev().find_map(|entry| {
        if let Body::Tool(row) = &entry.body { row.dataset.clone() } else { None }
    });
    let results: Dataset = browser.request(panel::Request::Dataset { key: key.unwrap() }).await;
    assert_eq!(
        (results.columns.join(","), results.rows.len()),
        ("Row,name,email,Result,Note".into(), 50)
    );
    let others: Vec<[&str; 2]> = results
        .rows
        .iter()
        .filter(|row| row[3] != "done")
        .map(|row| [&*row[0], &*row[3]])
        .collect();
    assert_eq!(
        others,
        [["10", "failed"], ["24", "check"], ["32", "check"], ["41", "failed"]],
        "{results:?}"
    );
    assert!(entries.len() < 30, "the timeline grows with the rows");
    outrigger_tests::panel::Panel::open(&browser).await.glance("procedures-rows").await;
}

#[tokio::test]
async fn one_approval_covers_the_rows_that_it_shows() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    contacts(&site);
    let source =
        add_contact(&site.page("/invite", CONTACT_FORM.replace("Save<", "Send invitation<")))
            .replace("\"Save\"", "\"Send invitation\"");
    let client = bridge.client();
    client.set_policy(|_| protocol::approval::Decision::Allow);
    let output = client
        .request(by_rows(&source, csv("name;email\nAda;a@example.org\nBo;\nCy;c@example.org\n")))
        .await;
    assert_eq!(
        (output.status, posted(&site, "name").join(",")),
        (Status::Done, "Ada,Bo,Cy".into()),
        "{}",
        output.text
    );
    let [card] = &client.approvals()[..] else { panic!("{:#?}", client.approvals()) };
    assert!(
        card.action.contains("3 rows")
            && card.details.iter().any(|row| row.value.contains("c@example.org")),
        "{card:?}"
    );
    assert!(client.progress().iter().any(|line| line.contains("3 of 3")));
}

#[tokio::test]
async fn a_client_and_the_agent_run_a_saved_procedure_by_rows() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    let url = contacts(&site);
    save(&bridge, "Add", &add_contact(&url)).await;
    let (client, call) = (bridge.client(), json!({ "name": "Add", "rows": "people.csv" }));
    let files = vec![csv("name\nAda\nBo\n")];
    let output = client.call_with_files("run_procedure", call.clone(), files).await;
    assert!(output.text.contains("2 of 2 rows done"), "{}", output.text);

    let model = ScriptedModel::replies([Reply::call("run_procedure", call), Reply::text("Added.")]);
    model.set_scope(json!({ "change": true, "submit": false, "sites": [] }));
    bridge.use_model(&model, Tier::Large).await;
    let message = UserMessage {
        text: "Enter these people".into(),
        shown: Some(bridge.tab_id(&bridge.open(&url).await).await),
        attachments: vec![csv("name\nCy\nDi\n")],
        ..UserMessage::default()
    };
    let chat = bridge.request::<Opened>(panel::Request::NewChat).await.state.chat.id;
    bridge.request::<()>(panel::Request::Send { chat: chat.clone(), message }).await;
    let approval = card(&bridge, &chat).await;
    assert!(approval.card.action.contains("each of 2 rows"), "{approval:?}");
    allow(&bridge, approval).await;
    assert_eq!(ending(&bridge, &chat).await.0, Outcome::Done);
    assert_eq!(posted(&site, "name"), ["Ada", "Bo", "Cy", "Di"]);
    assert!(model.requests()[1].last().contains("2 of 2 rows done"));
}

#[tokio::test]
async fn running_the_same_file_after_a_browser_restart_skips_the_rows_that_were_done() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    site.route_async("/save", |request| async move {
        if request.field("name") == "Bo" {
            std::future::pending::<()>().await;
        }
        html("<h1>Contact saved</h1>")
    });
    let request =
        by_rows(&add_contact(&site.page("/new", CONTACT_FORM)), csv("name\nAda\nBo\nCy\n"));
    let client = bridge.client();
    let _cut_off = client.start(request.clone());
    site.wait_for(|request| request.text().contains("Bo")).await;
    let bridge = bridge.restart().await;
    let client = bridge.client();
    let output = client.request(request.clone()).await;
    assert!(
        output.is_error() && output.text.contains("2 of 3 rows done, 1 to check"),
        "{}",
        output.text
    );
    client.set_policy(|_| protocol::approval::Decision::Deny);
    assert_eq!(client.request(request).await.status, Status::Refused);
    assert!(client.approvals()[0].reason.contains("3 of its rows have already run"));
    assert_eq!(posted(&site, "name"), ["Ada", "Bo", "Cy"]);
}

#[tokio::test]
async fn a_workbook_gives_its_cells_as_the_sheet_shows_them() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let (site, bridge) = (Site::start(), Bridge::start().await);
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me first").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 1, "People").unwrap().write(2, 1, "Name").unwrap().write(3, 1, "Zoë").unwrap();
    sheet.write(4, 1, 42).unwrap().write(5, 1, 0.1 + 0.2).unwrap();
    let day = ExcelDateTime::from_ymd(2027, 3, 4).unwrap();
    sheet.write_with_format(6, 1, day, &Format::new().set_num_format("d/m/yyyy")).unwrap();
    sheet.write_with_format(7, 1, 501, &Format::new().set_num_format("00000")).unwrap();
    let (client, source) = (bridge.client(), add_contact(&contacts(&site)));
    let bytes = workbook.save_to_buffer().unwrap();

    let broken = client
        .request(by_rows(&source, client::file("cut.xlsx", "", &bytes[..bytes.len() / 2])))
        .await;
    assert!(broken.is_error() && broken.text.contains("cut.xlsx"), "{}", broken.text);
    let output = client.request(by_rows(&source, client::file("people.xlsx", "", &bytes))).await;
    assert_eq!(
        posted(&site, "name"),
        ["Zoë", "42", "0.3", "2027-03-04", "00501"],
        "{}",
        output.text
    );
    assert_eq!(output.dataset.unwrap().rows[0][0], "4");
}
