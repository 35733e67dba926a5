//! The launcher, the built extension's shell, and the harness that the other tests stand on.

use launcher::EXTENSION_ID;
use outrigger_tests::{Browser, Reply, ScriptedModel, Site, paths};
use protocol::{mode::Tier, panel::Request, settings::Settings};
use serde_json::{Value, json};

#[tokio::test]
async fn a_form_is_filled_with_trusted_input_under_another_host_name() {
    let site = Site::start();
    site.page(
        "/",
        "<form method=post action=/save enctype=multipart/form-data>
           <label>Name <input name=name value=old></label> <input name=trusted type=hidden>
           <select name=size><option>S<option>M</select>
           <p><button type=button id=wrong hidden onclick='form.size.value = `S`'>Wrong</button></p>
           <button onmouseover='wrong.hidden = false'
             onclick='form.trusted.value = event.isTrusted'>Save</button>
         </form>",
    );
    let browser = Browser::start().await;
    let page = browser.open(&site.url_on("shop.test", "/")).await;
    page.fill("text=Name", "Zoë").await;
    page.type_text(" & co!").await;
    page.press("Backspace").await;
    page.select("select", "M").await;
    // Another button takes its place as the pointer arrives.
    page.click("text=Save").await;

    let post = site.wait_for_post("/save").await;
    assert_eq!(post.form(), [("name", "Zoë & co"), ("trusted", "true"), ("size", "M")]);
    assert_eq!(post.host(), "shop.test");
    page.wait_for_text("Received").await;

    let unlisted = json!({"url": site.url_on("shop.localhost", "/")});
    assert_eq!(
        page.call("Page.navigate", unlisted).await["errorText"],
        "net::ERR_NAME_NOT_RESOLVED"
    );
}

#[tokio::test]
async fn the_panel_opens_and_storage_outlives_a_restart_but_nothing_outlives_the_browser() {
    let browser = Browser::start().await;
    assert_eq!(browser.extension().eval::<String>("chrome.runtime.id").await, EXTENSION_ID);
    browser.extension().run("chrome.storage.local.set({kept: 7})").await;
    let panel = browser.open_panel().await;
    assert!(panel.eval::<bool>("chrome.tabs.getCurrent().then(tab => !tab)").await);
    panel.close().await;

    let browser = browser.restart().await;
    let read = "chrome.storage.local.get('kept').then(stored => stored.kept)";
    assert_eq!(browser.extension().eval::<u32>(read).await, 7);

    let profile = browser.launched().profile().path().to_owned();
    let mut events = browser.cdp().events();
    drop(browser);
    while events.recv().await.is_some() {}
    assert!(!profile.exists());
}

#[tokio::test]
async fn a_profile_that_is_used_again_runs_the_newest_build() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let built = std::fs::read(paths::extension().join("manifest.json")).unwrap();
    let built: Value = serde_json::from_slice(&built).unwrap();
    let mut manifest = json!({"permissions": ["storage"]});
    for key in ["manifest_version", "name", "version", "key", "background"] {
        manifest[key] = built[key].clone();
    }
    write("manifest.json", &manifest.to_string());
    let build =
        |name: &str| write("worker.js", &format!("chrome.storage.local.set({{{name}: 1}})"));
    let ran = |name: &str| format!("chrome.storage.local.get().then(stored => stored.{name})");

    build("first");
    let browser = Browser::start_with(|o| o.extension = Some(folder.path().into())).await;
    browser.extension().wait_for(&ran("first")).await;
    build("second");
    let browser = browser.restart().await;
    browser.extension().wait_for(&ran("second")).await;
    browser.extension().wait_for(&ran("first")).await;
}

#[tokio::test]
async fn a_request_wakes_a_worker_that_was_killed() {
    let model = ScriptedModel::replies([]);
    let browser = Browser::start().await;
    browser.use_model(&model, Tier::Large).await;
    let worker = "chrome.runtime.getContexts({contextTypes: ['BACKGROUND']})
        .then(contexts => contexts[0].contextId)";
    let first: String = browser.extension().eval(worker).await;

    browser.kill_worker().await;
    let settings: Settings = browser.request(Request::Settings).await;
    assert_eq!(settings.model, Some(model.name()));
    assert_ne!(browser.extension().eval::<String>(worker).await, first);
}

#[tokio::test]
async fn our_pages_cannot_load_remote_images_or_frames_or_post_forms() {
    let site = Site::start();
    let browser = Browser::start().await;
    let page = browser.open_options().await;
    let url = site.url("/leak");
    page.run(&format!(
        "globalThis.blocked = new Set();
         addEventListener('securitypolicyviolation', e => blocked.add(e.effectiveDirective));
         document.body.innerHTML =
             '<img src={url}><iframe src={url}></iframe><form method=post action={url}></form>';
         document.forms[0].submit()"
    ))
    .await;
    page.wait_for("['img-src', 'frame-src', 'form-action'].every(d => blocked.has(d))").await;
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn the_scripted_model_streams_and_notices_an_abort() {
    let model = ScriptedModel::replies([Reply::call("done", json!({})), Reply::hang()]);
    let browser = Browser::start().await;
    let ask = |system: &str, then: &str| {
        let messages = json!([{"role": "system", "content": system}]);
        let body = json!({"model": "scripted", "stream": true, "messages": messages});
        let request = json!({"method": "POST", "body": body.to_string()});
        format!("fetch('{}/chat/completions', {request}).then(r => r.{then})", model.address())
    };
    let page = browser.extension();
    let scope: String = page.eval(&ask("You decide what a user has asked for.", "text()")).await;
    assert!(scope.contains("sites"), "{scope}");
    let stream: String = page.eval(&ask("Work.", "text()")).await;
    assert!(stream.contains(r#""name":"done""#) && stream.ends_with("[DONE]\n\n"), "{stream}");
    assert_eq!((model.requests().len(), model.aborts()), (1, 0));

    page.run(&ask("Work.", "body.cancel()")).await;
    model.wait_for_abort().await;
}
