//! A vacancy with an application of four pages. Each page is kept as a draft, and the last submits.

use std::sync::{Arc, Mutex};

use axum::response::{IntoResponse, Redirect};
use outrigger_tests::html;
use serde_json::{Value, json};

use super::{App, fixture, laid_out};

pub fn start() -> App {
    let (app, answers) = (App::start("Ferryline"), Arc::new(Mutex::new(Vec::new())));
    app.show("/", "vacancy.html");
    for page in 1..=4 {
        let (brand, answers) = (app.brand, answers.clone());
        app.private(&format!("/apply/{page}"), move |request| {
            if request.method != "POST" {
                return html(laid_out(brand, &fixture(&format!("application-{page}.html"))));
            }
            let files = request.uploads.iter().map(|cv| (cv.field.clone(), cv.file_name.clone()));
            answers.lock().unwrap().extend(request.fields.iter().cloned().chain(files));
            Redirect::to(&format!("/apply/{}", page + 1)).into_response()
        });
    }
    app.api("questions", |_| Value::Null);
    app.api("answers", move |_| json!(*answers.lock().unwrap()));
    app
}
