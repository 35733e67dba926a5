//! What release 0.1 stored, frozen in `0.1/`. Every later release must open it.
//!
//! A sample is never edited. A new kind of record adds one, and a new format adds a folder. The
//! names, keys and tokens in them are made up.

mod reading;
mod writers;

use std::{fs, path::Path};

use outrigger_tests::{
    Browser, Reply, ScriptedModel, Site,
    client::User,
    eventually, html, paths,
    relay::{PASSWORD, Relay, wait_for_state},
};
use protocol::{
    approval::Decision,
    backup::{self, Backup, Review},
    chat::{Body, Outcome},
    mode::Tier,
    panel::{Opened, Request, UserMessage},
};
use serde_json::{Value, json};

const PASSPHRASE: &str = "a made-up passphrase";
/// Where the samples say that the relay is.
const RELAY: &str = "http://127.0.0.1:8787";
const FORM: &str = "<form method=post action=/save enctype=multipart/form-data>
    <label>Name <input name=name></label><label>Photo <input name=photo type=file></label>
    <button>Save</button></form>";

fn frozen(name: &str) -> std::path::PathBuf {
    paths::root().join("tests/tests/formats/0.1").join(name)
}

fn sample(name: &str) -> Value {
    fs::read_to_string(frozen(name)).unwrap().parse().unwrap()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[tokio::test]
async fn the_first_releases_backup_is_imported_whole() {
    let browser = Browser::start().await;
    let ask = async |request| browser.request::<Value>(Request::Backup { request }).await;
    let text = fs::read_to_string(frozen("backup.json")).unwrap();
    let (backup, rows) = Backup::from_file(&text).unwrap();
    let review = ask(backup::Request::Review { backup: backup.clone() }).await;
    let confirmed = serde_json::from_value::<Review>(review).unwrap().choices;
    ask(backup::Request::Import { backup, confirmed, passphrase: PASSPHRASE.into() }).await;
    ask(backup::Request::ImportRows { rows }).await;

    let mut file = sample("backup.json");
    file["records"]["settings"] = file["settings"].take();
    for (key, value) in file["records"].as_object_mut().unwrap() {
        // An import marks a procedure as someone else's, and a schedule is its own from then on.
        if key.starts_with("procedure/") {
            value["author"] = "import".into();
        }
    }
    reading::assert_records(&browser, &file["records"]).await;
    reading::assert_rows(&browser, &file["database"]).await;
}

#[tokio::test]
async fn what_the_first_release_stored_is_read_and_its_work_goes_on() {
    let (user, owner, site) = (User::default(), User::default(), Site::start());
    site.page("/new", FORM);
    site.route("/save", |_| html("<h1>Contact saved</h1>"));
    copy_folder(&frozen("home"), user.state().path());
    copy_folder(&frozen("relay"), &owner.state().folder("relay").unwrap());
    let rule = format!("MAP crm.test {}", site.url("").trim_start_matches("http://"));
    let browser = user.browser_with(|options| options.host_rules.push(rule));
    let (browser, relay) = tokio::join!(browser, Relay::start_for(owner, &[]));

    let local: Value =
        sample("local.json").to_string().replace(RELAY, &relay.url("")).parse().unwrap();
    let rows = sample("database.json")["records"].take();
    browser.extension().run(&format!("chrome.storage.local.set({local})")).await;
    browser.store_rows(&rows).await;
    browser.kill_worker().await;
    let values =
        local.as_object().unwrap().iter().map(|(key, record)| (key, record["value"].clone()));
    reading::assert_records(&browser, &values.collect()).await;
    reading::assert_rows(&browser, &rows).await;
    reading::assert_installs(&browser, &rows).await;

    assert_links_hold(&browser, &user, &relay).await;
    assert_work_goes_on(&browser, &site, &rows).await;
    let mark = local["engine:refs"].as_u64().unwrap();
    browser
        .extension()
        .wait_for(&format!("chrome.storage.local.get().then(all => all['engine:refs'] > {mark})"))
        .await;
}

/// The terminal is still paired, and the browser is still signed in and in step with the relay.
async fn assert_links_hold(browser: &Browser, user: &User, relay: &Relay) {
    let profile = user.state().choose(None).unwrap();
    assert_eq!(profile.name, "work");
    let is_back = async || user.state().choose(None).ok().filter(|now| now.address.exists());
    eventually("the default profile to connect", is_back).await;
    user.run(&["call", "list_tabs"]).await.ok();
    let installed = fs::read_to_string(user.state().path().join("installed.json")).unwrap();
    assert!(installed.contains(sample("home/installed.json")[0].as_str().unwrap()));

    let state = wait_for_state(browser, |state| state.connected && state.synced.is_some()).await;
    assert!(state.synced.unwrap().is_ok() && state.account.unwrap() == "ada");
    let dashboard = browser.open(&relay.url("/")).await;
    Relay::enter_password(&dashboard, PASSWORD).await;
    assert!(dashboard.text("#clients li").await.contains("agent"));
    let synced = dashboard.text("#procedures").await;
    assert!(synced.contains("Add a contact") && !synced.contains("(2)"), "{synced}");
}

/// A chat goes on with its history, file and grant, and stopped replays with their next step.
async fn assert_work_goes_on(browser: &Browser, site: &Site, rows: &Value) {
    let steps = json!([
        {"action": "upload", "target": "Photo", "value": "photo.txt"},
        {"action": "click", "target": "Save"},
    ]);
    let model =
        ScriptedModel::replies([Reply::call("act", json!({"steps": steps})), Reply::text("Sent.")]);
    browser.use_model(&model, Tier::Large).await;
    let page = browser.open("http://crm.test/new").await;
    let shown = Some(browser.tab_id(&page).await);
    let chat_named = |title: &str| {
        let mut chats = reading::under(rows, "chat/").filter(|(_, chat)| chat["title"] == title);
        chats.next().unwrap().1["id"].as_str().unwrap().to_owned()
    };

    let chat = chat_named("Add Ada");
    let message = UserMessage { text: "Send the photo".into(), shown, ..UserMessage::default() };
    browser.request::<()>(Request::Send { chat: chat.clone(), message }).await;
    assert_eq!(finish(browser, &chat).await, Outcome::Done);
    let history = model.requests()[0].text();
    assert!(history.contains("Lovelace, Ada") && !history.contains("The chat so far"), "{history}");
    assert!(site.posts()[0].text().contains("not really a photo"));

    // The batch was stopped while Bo's row was in flight, so that row is in doubt.
    for (title, outcome) in
        [("Add after a pause", Outcome::Done), ("Add a contact", Outcome::Partial)]
    {
        page.goto("http://crm.test/new").await;
        let chat = chat_named(title);
        browser.request::<()>(Request::Resume { chat: chat.clone(), shown }).await;
        assert_eq!(finish(browser, &chat).await, outcome, "{title}");
    }
    let names: Vec<_> =
        site.posts()[1..].iter().map(|post| post.field("name").to_owned()).collect();
    assert_eq!(names, ["Di", "Cy"]);
}

/// Allows every card until the chat's run ends.
async fn finish(browser: &Browser, chat: &str) -> Outcome {
    eventually("the run to end", async || {
        let mut opened: Opened = browser.request(Request::Open { chat: Some(chat.into()) }).await;
        match opened.entries.pop()?.body {
            Body::Approval { approval, decision: None } => {
                let answer = Request::Answer { approval: approval.id, decision: Decision::Allow };
                browser.request::<()>(answer).await;
                None
            }
            Body::Ending { outcome, .. } if opened.state.chat.activity == Default::default() => {
                Some(outcome)
            }
            _ => None,
        }
    })
    .await
}
