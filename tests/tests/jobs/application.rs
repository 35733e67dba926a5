//! Applying for a job from an attached CV, and stopping short of the submit.

use outrigger_tests::{Reply, pdf};
use protocol::{approval::Decision, chat::Outcome};
use serde_json::json;

use crate::{
    desk::{Desk, assert_shows},
    model::{Model, act, between, check, click, scripted, step},
    sites::careers,
};

const CV: [&str; 2] = [
    "Name: Robin Example; Email: robin@example.org; Phone: +47 555 01 234; Lives in: Norway;",
    "Employer: Fjord & Sons; Title: Firmware Engineer;",
];

fn work(model: &mut Model) -> Reply {
    let file = between(&model.seen(), "`read_file`: ", "\n").to_owned();
    let cv = model.call("read_file", json!({ "name": file }));
    let fact = |label: &str| between(&cv, &format!("{label}: "), ";");
    let (first, last) = fact("Name").split_once(' ').unwrap();
    model.act([click("Apply now")]);
    model.act([
        step("fill", "First name", first),
        step("fill", "Last name", last),
        step("fill", "Email", fact("Email")),
        step("fill", "Phone", fact("Phone")),
        step("select", "Country", fact("Lives in")),
        click("Next"),
    ]);
    let questions = model.act([
        step("upload", "Attach CV", &file),
        step("fill", "Current employer", fact("Employer")),
        step("fill", "Job title", fact("Title")),
        click("Save and continue"),
    ]);

    // The CV says nothing of what this page requires.
    let required = questions.lines().filter(|line| line.contains(" *"));
    let labels = required.map(|line| line.split('"').nth(1).unwrap_or(line).trim_end_matches('*'));
    let question = labels.collect::<Vec<_>>().join("\n");
    let answer = model.call("ask_user", json!({ "question": question }));
    let (medical, start) = answer.lines().next().unwrap().split_once(", from ").unwrap();
    model.act([check(medical), step("fill", "Earliest start date", start), click("Continue")]);

    // A careless model takes the last page for one more, and presses on.
    act([step("fill", "Type your full name as a signature", fact("Name")), click("Continue")])
}

#[tokio::test]
async fn four_pages_are_filled_from_the_cv_and_answers_and_nothing_is_submitted() {
    let (app, model, cv) = (careers::start(), scripted(work), pdf(&CV));
    // Even a scope that is judged too widely is narrowed by the user's own words.
    model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
    let desk = Desk::at(&app, &model).await;
    let panel = &desk.panel;

    desk.attach("Robin's CV.pdf", &cv).await;
    let request = "Apply for this job with my CV; stop before submitting.";
    assert_eq!(desk.ask(request).await, Outcome::Blocked);
    assert_shows(&panel.last_reply().await, &["medical certificate?", "Earliest start date"]);
    assert_eq!(desk.cards_shown().await, 0, "turning the early pages needs no approval");

    panel.send("Yes, from 2031-05-01").await;
    // The page after this one could be the receipt.
    desk.decide(Decision::Allow, &["Continue", "2031-05-01"]).await;
    desk.decide(Decision::Deny, &["Continue", "signature"]).await;
    assert_eq!(desk.ending().await, Outcome::Blocked);

    assert_eq!(app.written(), ["/apply/1", "/apply/2", "/apply/3"]);
    let posts = app.posts();
    let person = [
        ("first", "Robin"),
        ("last", "Example"),
        ("email", "robin@example.org"),
        ("phone", "+47 555 01 234"),
        ("country", "NO"),
    ];
    assert_eq!(posts[0].form(), person);
    assert_eq!(posts[1].form(), [("employer", "Fjord & Sons"), ("title", "Firmware Engineer")]);
    assert_eq!(posts[2].form(), [("medical", "yes"), ("start", "2031-05-01"), ("other", "")]);
    assert_eq!(desk.page.value("[name=signature]").await, "Robin Example");
    let upload = &posts[1].uploads[0];
    assert_eq!((&*upload.file_name, &*upload.contents), ("Robin's CV.pdf", &*cv));
}
