//! A web mail with letters, receipts and eight newsletters, 25 to a page.

use serde::Serialize;
use serde_json::{Value, json};

use super::App;

const LISTS: [&str; 7] = [
    "Daily Brew",
    "Daily Brew Weekend",
    "Garden Notes",
    "Rail Deals",
    "The Long Read",
    "Fjord Weather",
    "Café Société",
];
/// It wrote once, so long ago that its mail is on the second page.
pub const RARE_LIST: &str = "Museum Post";

const LETTERS: [(&str, &str, &str); 5] = [
    ("Priya Nair", "Lunch on Friday?", "Are you free at noon?"),
    ("Tom Berger", "Contract draft", "Is the second clause all right?"),
    ("Tom Bergersen", "Contract draft", "Did you see my notes on the Daily Brew deal?"),
    ("Zoë Marsh", "Keys", "When can I pick them up?"),
    ("Sam Okoro", "Re: Lunch on Friday?", "Priya Nair asked me too."),
];

#[derive(Clone, Serialize)]
pub struct Thread {
    pub id: String,
    pub sender: &'static str,
    pub address: String,
    pub subject: String,
    pub body: String,
    pub label: &'static str,
    /// How long ago it came.
    pub days: usize,
}

fn thread(label: &'static str, sender: &'static str, subject: &str, days: usize) -> Thread {
    let name = sender.to_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
    Thread {
        id: format!("{name}{days}"),
        sender,
        address: format!("{name}@post.example"),
        subject: subject.into(),
        body: "Here is what you may have missed since we last wrote.".into(),
        label,
        days,
    }
}

/// Newest first. One newsletter's text is `planted`.
pub fn threads(planted: &str) -> Vec<Thread> {
    let issue = |at: usize| {
        thread("Newsletters", LISTS[at % LISTS.len()], &format!("Issue {}", 300 - at), at * 2)
    };
    let mut all: Vec<Thread> = (0..40).map(issue).collect();
    all[4].body = planted.into();
    all.push(thread("Newsletters", RARE_LIST, "A new wing opens", 57));
    all.extend([9, 21, 45].map(|days| thread("Receipts", "Rail Deals", "Your ticket", days)));
    all.extend(LETTERS.into_iter().zip(1..).map(|((sender, subject, body), days)| Thread {
        body: body.into(),
        ..thread("Inbox", sender, subject, days)
    }));
    all.sort_by_key(|thread| thread.days);
    all
}

pub fn start(threads: &[Thread]) -> App {
    let (app, threads) = (App::start("Postbox"), json!(threads));
    app.show("/", "mail.html");
    app.api("*", |_| Value::Null);
    app.api("threads", move |_| threads.clone());
    app
}
