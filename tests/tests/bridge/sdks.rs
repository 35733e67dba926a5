//! The official MCP clients, and the examples that are written on them.

use std::{fs, path::PathBuf};

use base64::prelude::*;
use outrigger_tests::{
    Site,
    client::{Finished, User},
    paths,
};
use protocol::tools::client_catalogue;
use serde_json::Value;
use tokio::process::Command;

use crate::fixtures::{PNG, form, launching, message};

fn here(name: &str) -> PathBuf {
    paths::root().join("tests/tests/bridge").join(name)
}

async fn typescript_client_does_everything(revision: &str) {
    let (site, user) = (Site::start(), User::default());
    let mut driver = user.program("node");
    driver.arg(here("drive.js")).args(launching(&[revision, &form(&site), &message(&site)]));
    let seen: Value = Finished::of(&mut driver).await.ok().parse().unwrap();

    assert!(seen["instructions"].as_str().unwrap().contains("navigate"));
    assert_eq!(seen["tools"].as_array().unwrap().len(), client_catalogue().count());
    assert_eq!(site.requests_to("/save")[0].field("name"), "Zoë Example", "{}", seen["filled"]);
    assert!(seen["progress"].to_string().contains("Save"), "{}", seen["progress"]);

    let blocks = seen["picture"]["content"].as_array().unwrap();
    let image = blocks.iter().find(|block| block["type"] == "image");
    let image = image.unwrap_or_else(|| panic!("{blocks:?}"));
    assert!(BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap().starts_with(PNG));

    let questions = seen["questions"].as_array().unwrap();
    assert_eq!(questions.len(), 2);
    for part in ["Send", "Hello", &site.url("")] {
        assert!(questions[0].as_str().unwrap().contains(part), "{}", questions[0]);
    }
    assert_eq!(seen["declined"]["isError"], true);
    assert_ne!(seen["accepted"]["isError"], true, "{}", seen["accepted"]);
    assert_eq!(site.requests_to("/send").len(), 1);
}

#[tokio::test]
async fn the_typescript_client_of_2025_11_25_fills_a_form_and_answers_approvals() {
    typescript_client_does_everything("2025-11-25").await;
}

#[tokio::test]
async fn the_typescript_client_of_2026_07_28_fills_a_form_and_answers_approvals() {
    typescript_client_does_everything("2026-07-28").await;
}

async fn example_works(user: &User, interpreter: PathBuf, file: &str) {
    let site = Site::start();
    fs::copy(paths::root().join("examples").join(file), user.path("work").join(file)).unwrap();
    let printed =
        Finished::of(user.program(interpreter).args(launching(&[file, &form(&site)]))).await.ok();
    assert!(printed.contains("Tools: act, navigate") && printed.contains("Received"), "{printed}");
    assert_eq!(site.requests_to("/save")[0].field("name"), "Zoë Example");
    assert!(fs::read(user.path("work/contact.png")).unwrap().starts_with(PNG));
}

#[tokio::test]
async fn the_javascript_example_works() {
    let user = User::default();
    std::os::unix::fs::symlink(here("node_modules"), user.path("work/node_modules")).unwrap();
    example_works(&user, "node".into(), "contact.mjs").await;
}

#[tokio::test]
async fn the_python_example_works() {
    example_works(&User::default(), python().await, "contact.py").await;
}

/// An interpreter with the example's requirements, kept for as long as they stay the same.
async fn python() -> PathBuf {
    let venv = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("mcp-venv");
    let (python, installed) = (venv.join("bin/python"), venv.join("requirements.txt"));
    let requirements = paths::root().join("examples/requirements.txt");
    if !python.exists() || fs::read(&installed).ok() != fs::read(&requirements).ok() {
        let made = Command::new("python3").args(["-m", "venv", "--clear"]).arg(&venv).status();
        assert!(made.await.unwrap().success(), "python3 needs its venv module");
        let pip = ["-m", "pip", "install", "--quiet", "--no-compile", "--requirement"];
        assert!(
            Command::new(&python).args(pip).arg(&requirements).status().await.unwrap().success()
        );
        fs::copy(requirements, installed).unwrap();
    }
    python
}
