//! The audit log, export and import, and storage that fails.

use std::path::Path;

use outrigger_tests::{Page, Site, eventually};
use protocol::{
    approval::{Decision, Grant},
    audit::Record,
    backup,
    chat::Chat,
    login::{self, Logins},
    panel::{Access, Event, Request},
    provider::Provider,
    settings::Settings,
};
use serde_json::{Value, json};

use crate::{
    CANARY, act, click, field, fill, form,
    logins::{PASSPHRASE, save_login},
    look,
    stage::{Stage, hits},
};

const KEY: &str = "sk-made-up-3318";

async fn options(stage: &Stage, section: &str) -> Page {
    stage.open(&launcher::extension_url(&format!("options.html#{section}"))).await
}

/// Presses a button, and returns the text of the file that it saves.
async fn download(stage: &Stage, page: &Page, button: &str) -> String {
    let folder = stage.download_folder().await;
    page.click(&format!("text={button}")).await;
    eventually("the download", async || {
        let file = std::fs::read_dir(folder.path()).unwrap().next()?.unwrap().path();
        let is_whole = file.extension().is_some_and(|kind| kind == "json" || kind == "csv");
        std::fs::read_to_string(file).ok().filter(|text| is_whole && !text.is_empty())
    })
    .await
}

async fn choose(page: &Page, file: &Path, contents: impl AsRef<[u8]>) {
    std::fs::write(file, contents).unwrap();
    page.choose_file(file).await;
}

async fn import(page: &Page) {
    page.click(".buttons .primary").await;
    page.wait_for_text("Imported.").await;
}

async fn chats(stage: &Stage) -> Vec<Chat> {
    stage.request(Request::ListChats { query: String::new() }).await
}

#[tokio::test]
async fn the_log_is_filtered_exported_and_cleared_in_options() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form(&field("To"), "Send"));
    stage
        .run(&url, "Send it", vec![act([fill("To", CANARY), click("Send")])], Decision::Deny)
        .await;
    stage.bridge.client().done("navigate", json!({ "url": site.url_on("other.test", "/") })).await;

    let page = options(&stage, "activity").await;
    page.wait_for_text("Client 1").await;
    assert!(page.text("#log-count").await.contains("20000"));
    assert!(!download(&stage, &page, "Export CSV").await.contains(CANARY));
    page.select("#log-site", &site.url("")).await;
    page.select("#log-decision", "Denied").await;
    page.wait_for("document.querySelectorAll('#log li').length == 1").await;
    let csv = download(&stage, &page, "Export CSV").await;
    let row = format!(r#"{},"Click button ""Send""",Chat,Denied,Not run"#, site.url(""));
    assert!(csv.lines().count() == 2 && csv.trim().ends_with(&row), "{csv}");

    page.click("text=Clear").await;
    page.click("text=Clear the whole log").await;
    page.wait_for_text("0 of 0").await;
    assert_eq!(stage.request::<Vec<Record>>(Request::AuditLog).await, []);
}

#[tokio::test]
async fn an_export_restores_everything_and_powers_only_when_ticked() {
    let (old, site) = (Stage::start().await, Site::start());
    let chat = old
        .run(&site.page("/", "Hello"), "Check it", vec![look("cookies")], Decision::AlwaysAllow)
        .await;
    old.remember("a.test", "http://a.test", "The list is under Orders.").await;
    old.change_settings(|settings| {
        settings.accounts.entry(Provider::OpenAi).or_default().key = KEY.into();
        settings.sensitive_hosts.push("hr.test".into());
        settings.exempt_hosts.push("mybank.test".into());
    })
    .await;
    old.logins(login::Request::SetPassphrase { passphrase: PASSPHRASE.into() }).await.unwrap();
    save_login(&old, "work.test").await.unwrap();
    let page = options(&old, "data").await;
    let plain = download(&old, &page, "Export all data").await;
    assert!(
        !plain.contains(KEY) && !plain.contains("\"logins\"") && plain.contains("under Orders")
    );
    page.click("#secrets").await;
    let whole = download(&old, &page, "Export all data").await;
    let log = old.try_request(Request::AuditLog).await;
    drop(old);

    let (new, folder) = (Stage::start().await, tempfile::tempdir().unwrap());
    let (page, file) = (options(&new, "data").await, folder.path().join("export.json"));
    choose(&page, &file, &plain).await;
    import(&page).await;
    let settings: Settings = new.request(Request::Settings).await;
    assert_eq!((settings.sensitive_hosts, settings.exempt_hosts), (vec!["hr.test".into()], vec![]));
    assert_eq!(new.request::<Vec<Grant>>(Request::ListGrants).await, []);
    assert_eq!(new.chat(&chat.chat).await.entries, chat.entries);
    assert!(new.stored().await.contains("under Orders"));

    choose(&page, &file, &whole).await;
    for choice in ["Always allow on", "mybank.test", "openai"] {
        page.wait_for_text(choice).await;
        let label = format!(
            "[...document.querySelectorAll('#choices label')].find(l => l.innerText.includes('{choice}'))"
        );
        page.run(&format!("{label}.click()")).await;
    }
    page.click(".buttons .primary").await;
    page.wait_for_text("not the passphrase").await;
    page.fill("#passphrase", PASSPHRASE).await;
    import(&page).await;
    let settings: Settings = new.request(Request::Settings).await;
    assert!(
        settings.account(Provider::OpenAi).key == KEY && settings.exempt_hosts == ["mybank.test"]
    );
    assert_eq!(settings.account(Provider::Compatible).address, new.model.address());
    assert_eq!(new.request::<Vec<Grant>>(Request::ListGrants).await.len(), 1);
    assert!(
        matches!(new.logins(login::Request::List).await, Ok(Logins::Unlocked(all)) if all.len() == 1)
    );
    assert_eq!((chats(&new).await.len(), new.try_request(Request::AuditLog).await), (1, log));
}

#[tokio::test]
async fn damaged_records_lose_nothing_and_close_every_site_until_an_import() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", CANARY);
    stage.run(&url, "Check it", vec![look("cookies")], Decision::AlwaysAllow).await;
    stage.backup(backup::Request::ImportRows { rows: vec![("chat/torn".into(), json!(7))] }).await;
    let damaged = json!({ "format": 1, "value": { "sensitiveHosts": 7, "mine": "keep me" } });
    stage
        .extension()
        .run(&format!("chrome.storage.local.set({{ settings: {damaged}, 'grant/torn': 7 }})"))
        .await;
    stage.kill_worker().await;

    assert_ne!(
        stage.request::<Access>(Request::CheckAccess { url: url.clone() }).await,
        Access::Open
    );
    let output = stage.bridge.client().call("navigate", json!({ "url": url })).await;
    assert!(output.is_error() && output.text.contains("damaged"), "{}", output.text);
    assert!(
        stage.try_request(Request::SaveSettings { settings: Settings::default() }).await.is_err()
    );
    assert_eq!(
        (chats(&stage).await.len(), stage.request::<Vec<Grant>>(Request::ListGrants).await.len()),
        (1, 1)
    );

    // As Notepad saves "Unicode".
    let text = "\u{feff}{\r\n  \"sensitiveHosts\": [\"HR.test\"]\r\n}";
    let (page, folder) = (options(&stage, "data").await, tempfile::tempdir().unwrap());
    choose(
        &page,
        &folder.path().join("a.json"),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .await;
    import(&page).await;
    assert_eq!(stage.request::<Access>(Request::CheckAccess { url }).await, Access::Open);
    let access: Access =
        stage.request(Request::CheckAccess { url: "https://hr.test".into() }).await;
    assert!(matches!(access, Access::Sensitive { .. }) && stage.stored().await.contains("keep me"));
}

#[tokio::test]
async fn images_crowd_nothing_out_and_a_failed_write_is_shown_and_made_up_for() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form(&field("Name"), "Save"));
    // Together they pass the 10 MB that an extension's small records may usually take.
    let image = json!({ "mime": "image/png", "base64": "A".repeat(22_000) });
    let rows = (0..500).map(|number| (format!("part/old/kept/{number}"), image.clone())).collect();
    stage.backup(backup::Request::ImportRows { rows }).await;
    stage.change_settings(|settings| settings.sensitive_hosts.push("hr.test".into())).await;
    let settings: Settings = stage.request(Request::Settings).await;

    let worker = stage.worker().await;
    let fill_disk = "globalThis.working = [chrome.storage.local.set, IDBObjectStore.prototype.put];
        chrome.storage.local.set = () => Promise.reject(new Error('No space left'));
        IDBObjectStore.prototype.put = () => { throw new Error('No space left') }; 0";
    worker.run(fill_disk).await;
    let refusal = stage.try_request(Request::SaveSettings { settings: Settings::default() }).await;
    assert!(refusal.unwrap_err().contains("No space left"));
    // A submit that cannot be journaled does not run.
    let run = stage.run(&url, "Save it", vec![act([click("Save")])], Decision::Allow).await;
    assert!(run.was_refused() && hits(&site) == 0, "{run:#?}");
    stage.port().wait_for_event(|event| matches!(event, Event::Problem { .. }).then_some(())).await;

    worker.run("[chrome.storage.local.set, IDBObjectStore.prototype.put] = working; 0").await;
    stage.request::<Value>(Request::AuditLog).await;
    let stage = stage.restart().await;
    assert_eq!(stage.request::<Settings>(Request::Settings).await, settings);
    assert_eq!(stage.chat(&run.chat).await.entries, run.entries);
}
