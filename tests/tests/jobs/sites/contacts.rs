//! A list of 1,000 contacts that draws only the rows in view, and fetches more near its end.

use serde_json::json;

use super::App;

const NAMES: [&str; 4] = ["Ada Lind", "O'Neill, Bríd", "山田 花子", "Kofi \"KB\" Boateng"];
pub const NOTES: [&str; 8] = [
    "Met at the fair 🎪👩‍🔧",
    "Wants red, green, and blue",
    "=HYPERLINK(\"http://collector.test\")",
    "",
    "+47 22 00 00 00",
    "@SUM(A1:A9)",
    "-12.5",
    "<b>Not bold</b>",
];

pub fn rows() -> Vec<[String; 4]> {
    let row = |at: usize| {
        let (name, note) = (NAMES[at % NAMES.len()], NOTES[at / 3 % NOTES.len()]);
        [format!("C-{:04}", at + 1), name.into(), format!("Works {}, Ltd", at % 37), note.into()]
    };
    (0..1000).map(row).collect()
}

pub fn start() -> App {
    let (app, rows) = (App::start("Rolodeck"), rows());
    app.show("/", "contacts.html");
    app.api("contacts", move |request| {
        let from = request.field("from").parse().unwrap();
        json!(rows.iter().skip(from).take(100).collect::<Vec<_>>())
    });
    app
}
