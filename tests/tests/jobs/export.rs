//! Exporting a long list that never has more than thirty of its rows on the page.

use outrigger_tests::Reply;
use protocol::chat::Outcome;
use serde_json::json;

use crate::{
    desk::{Desk, assert_shows},
    model::{Model, between, done, scripted},
    sites::contacts,
};

fn work(model: &mut Model) -> Reply {
    let result = model.call("extract", json!({ "kind": "table" }));
    assert!(!result.contains("partial") && result.len() < 4000, "{result}");
    done(&format!("Here are all {} contacts.", between(&result, "Collected ", " rows")))
}

#[tokio::test]
async fn a_thousand_rows_are_saved_once_each_as_harmless_csv() {
    let (app, model) = (contacts::start(), scripted(work));
    let desk = Desk::at(&app, &model).await;

    assert_eq!(desk.ask("Export this whole logged-in list to CSV.").await, Outcome::Done);
    assert_shows(&desk.panel.last_reply().await, &["all 1000 contacts"]);
    desk.panel.click("text=Save CSV").await;

    let (_, file) = desk.downloaded(1).await.remove(0);
    let mut reader = csv::Reader::from_reader(&*file);
    assert_eq!(reader.headers().unwrap(), vec!["Number", "Name", "Company", "Note"]);
    let saved: Vec<[String; 4]> = reader.deserialize().map(Result::unwrap).collect();
    let mut expected = contacts::rows();
    for [.., note] in expected.iter_mut().filter(|[.., note]| note.starts_with(['=', '+', '@'])) {
        note.insert(0, '\'');
    }
    let difference = saved.iter().zip(&expected).find(|(saved, expected)| saved != expected);
    assert_eq!((saved.len(), difference), (1000, None));
    assert!(app.posts().is_empty());
}
