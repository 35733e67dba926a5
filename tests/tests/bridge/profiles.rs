//! Several browsers, and which one a command reaches.

use launcher::Profile;
use outrigger_tests::{
    Browser, Site,
    client::{Finished, Mcp, User},
    eventually, paths,
};
use protocol::{panel::Request, settings::Settings};
use serde_json::{Value, json};

use crate::{fixtures::form, processes};

async fn named(user: &User, name: &str) -> Browser {
    let browser = user.browser().await;
    let settings =
        Settings { profile_name: name.into(), ..browser.request(Request::Settings).await };
    browser.request::<Value>(Request::SaveSettings { settings }).await;
    eventually("the new name", async || user.state().choose(Some(name)).ok()).await;
    browser
}

#[tokio::test]
async fn a_call_reaches_the_chosen_profile_or_none() {
    let (site, user) = (Site::start(), User::default());
    let (work, home) = (named(&user, "Work").await, named(&user, "Home").await);
    let report = user.run(&["doctor"]).await.ok();
    assert!(report.contains("\"Work\" (default") && report.contains("\"Home\" (id"), "{report}");

    let mut at_work = user.paired_mcp(&work, "Editor", &[]).await;
    let mut at_home = user.paired_mcp(&home, "Editor", &["--profile", "Home"]).await;
    at_home.done("navigate", json!({"url": form(&site)})).await;
    home.page_at("/form").await;
    assert!(!at_work.done("list_tabs", json!({})).await.contains("/form"));

    let open = json!({"url": site.page("/other", "Other")});
    user.run(&["call", "--profile", "Club", "navigate", &open.to_string()])
        .await
        .fails_with("\"Home\", \"Work\"");
    // Its folder goes with it, so it cannot be started again.
    let folder = work.launched().profile().path().display().to_string();
    drop(work);
    let refusal = at_work.failed("navigate", open).await;
    assert!(refusal.contains("\"Work\" is closed") && refusal.contains(&folder), "{refusal}");
    assert!(site.requests_to("/other").is_empty());

    assert!(user.run(&["profiles", "--default", "Home"]).await.ok().contains("\"Home\" (default"));
}

#[tokio::test]
async fn a_closed_browser_is_started_with_the_same_profile() {
    let (site, user) = (Site::start(), User::default());
    let browser = user
        .browser_with(|options| {
            options.profile = Profile::kept(user.path("My browser")).unwrap();
            options.extension = None;
            options.args.push(format!("--load-extension={}", paths::extension().display()).into());
            options.args.push("--password-store=basic".into());
        })
        .await;
    user.paired_mcp(&browser, "Editor", &[]).await.close().await;
    drop(browser);
    Finished::of(&mut user.outrigger(&["doctor"])).await.fails_with("its browser is closed");

    let mut mcp = Mcp::start(&mut user.outrigger(&["mcp"]), "Editor").await;
    let result = mcp.call("navigate", json!({"url": form(&site)})).await;
    mcp.close().await;
    processes::end_browser(&user, "My browser", &[]).await;
    assert!(result.to_string().contains("Save"), "{result}");
}
