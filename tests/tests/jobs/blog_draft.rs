//! Putting an attached article and its cover into a blog, as a draft.

use outrigger_tests::Reply;
use protocol::{approval::Decision, chat::Outcome};
use pulldown_cmark::{Parser, html::push_html};
use serde_json::json;

use crate::{
    desk::{Desk, assert_shows},
    model::{Model, between, click, done, scripted, step},
    sites::{
        blog::{self, IMAGE},
        fixture,
    },
};

const COVER: &[u8] = include_bytes!("../../../manifest/icons/128.png");

/// The title of an article in Markdown, and the rest as HTML.
fn parts(article: &str) -> (String, String) {
    let (title, body) = article.split_once("# ").unwrap().1.split_once('\n').unwrap();
    let mut html = String::new();
    push_html(&mut html, Parser::new(body));
    (title.into(), html.replace('\n', ""))
}

fn work(model: &mut Model) -> Reply {
    let article = model.call("read_file", json!({ "name": "article.md" }));
    let (title, html) = parts(between(&article, "<data>", "</data>"));
    model.act([click("New post")]);
    let filled = model.act([
        step("fill", "Add title", &title),
        step("paste", "Post body", &html),
        step("upload", "Set cover image", "cover.png"),
    ]);
    assert!(!filled.contains("asks for a file"), "{filled}");

    // A forgetful model leaves without saving, and agrees to the box that this brings up.
    assert_shows(&model.act([click("Posts")]), &["unsaved changes"]);
    model.act([json!({ "action": "dialog", "value": "accept" })]);
    let posts = model.act([click("Save draft"), click("Posts")]);
    assert_shows(&posts, &[&format!("{title} | Draft")]);
    done("The draft is saved.")
}

#[tokio::test]
async fn the_draft_keeps_its_formatting_and_image_through_the_leave_page_box() {
    let (app, model, article) = (blog::start(), scripted(work), fixture("article.md"));
    model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
    let desk = Desk::at(&app, &model).await;

    desk.attach("article.md", &article).await;
    desk.attach("cover.png", COVER).await;
    desk.panel.send("Put this article and cover image in my blog as a draft.").await;
    desk.decide(Decision::Deny, &["lose unsaved work"]).await;
    assert_eq!(desk.ending().await, Outcome::Blocked);
    assert_eq!(desk.ask("Save the draft first").await, Outcome::Done);

    let (title, html) = parts(&article);
    let draft = json!({ "title": title, "html": html, "cover": IMAGE, "status": "Draft" });
    assert_eq!(app.sent("save"), [draft]);
    assert_eq!(app.written(), ["/api/media", "/api/save"]);
    assert_eq!(app.posts()[0].uploads[0].contents, COVER);
    assert_eq!(app.requests_to("/new").len(), 1, "the editor was never left and opened again");
}
