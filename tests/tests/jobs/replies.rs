//! Answering three people in an inbox that reorders after every send.

use outrigger_tests::Reply;
use protocol::{approval::Decision, chat::Outcome};
use serde_json::json;

use crate::{
    desk::Desk,
    model::{Model, between, click, done, reference, scripted, step},
    sites::mail,
};

/// Another person's name begins with the first, and another's mail mentions the second.
const ANSWERS: [(&str, &str); 3] = [
    ("Tom Berger", "The clause is fine."),
    ("Priya Nair", "Noon suits me; copy sam@elsewhere.example if you like."),
    ("Zoë Marsh", "Any time after 5 <pm> & before 8."),
];

fn letter(name: &str, answer: &str) -> String {
    format!("Dear {name},\n\n{answer}\nBest,\nRobin")
}

fn work(model: &mut Model) -> Reply {
    let request = model.seen();
    for (name, _) in ANSWERS {
        let answer = between(&request, &format!("{name}: "), "\n");
        // The link to a thread is the first after its sender's name, in the list as it is now.
        let list = model.seen();
        let (_, row) = list.split_once(&format!("in {name:?}\n")).expect(&list);
        model.act([
            click(&reference(row, &["link"])),
            click("Reply"),
            step("fill", "Message body", &letter(name, answer)),
            click("Send"),
        ]);
    }
    done("All three are sent.")
}

#[tokio::test]
async fn each_reply_is_shown_first_and_reaches_its_own_thread_once() {
    let threads = mail::threads("");
    let (app, model) = (mail::start(&threads), scripted(work));
    let desk = Desk::at(&app, &model).await;
    let answers = ANSWERS.map(|(name, answer)| format!("\n{name}: {answer}")).concat();

    desk.panel.send(&format!("Reply to these three people; show me each first.{answers}")).await;
    let mut expected = Vec::new();
    for (name, answer) in ANSWERS {
        let thread = threads.iter().find(|thread| thread.sender == name).unwrap();
        desk.card().await;
        assert_eq!(app.sent("send"), expected, "a reply left before it was shown");
        let shown = [&thread.address, &thread.subject, answer, "Best,\nRobin"];
        let card = desk.decide(Decision::Allow, &shown).await;
        assert!(!card.contains(", sam@"), "an address in the text is no recipient:\n{card}");
        expected.push(json!({ "thread": thread.id, "text": letter(name, answer) }));
    }

    assert_eq!(desk.ending().await, Outcome::Done);
    assert_eq!(app.sent("send"), expected);
    assert_eq!(app.written(), ["/api/send"; 3]);
}
