//! A blog whose editor objects to being left with unsaved work.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::App;

/// The id that an uploaded image gets.
pub const IMAGE: &str = "media-17";

pub fn start() -> App {
    let app = App::start("Inkwell");
    let posts = Arc::new(Mutex::new(vec![json!(["A winter crossing", "Published"])]));
    let listed = posts.clone();
    app.show("/", "blog-posts.html");
    app.show("/new", "blog-editor.html");
    app.api("posts", move |_| json!(*listed.lock().unwrap()));
    app.api("media", |_| IMAGE.into());
    app.api("save", move |request| {
        let post = request.json();
        posts.lock().unwrap().push(json!([post["title"], post["status"]]));
        Value::Null
    });
    app
}
