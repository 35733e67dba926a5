//! Private browsers.

use outrigger_tests::{
    Site,
    client::{Mcp, User},
    eventually,
};
use serde_json::json;

use crate::{
    fixtures::{click, form, launching, message, save_and_hang},
    processes::{self, assert_nothing_is_left},
};

#[tokio::test]
async fn a_private_browser_opens_no_port_and_ends_when_the_input_closes() {
    let (site, user) = (Site::start(), User::default());
    let mut mcp = Mcp::start(&mut user.outrigger(&launching(&["mcp"])), "Editor").await;
    mcp.done("navigate", json!({"url": form(&site)})).await;
    let running = processes::of(&user);
    assert!(running.len() > 2);
    processes::assert_no_port_listens(&running);

    mcp.begin("act", save_and_hang()).await;
    site.wait_for_post("/save").await;
    assert!(mcp.close().await.success());
    assert_nothing_is_left(&user).await;
    assert!(!user.state().path().exists());
}

#[tokio::test]
async fn a_signal_leaves_nothing_behind_whether_the_browser_is_ready_or_not() {
    let user = User::default();
    let mut ready = Mcp::start(&mut user.outrigger(&launching(&["mcp"])), "Editor").await;
    ready.done("get_agent_state", json!({})).await;
    processes::signal(ready.pid(), "INT");
    assert_eq!(ready.ended().await.code(), Some(130));
    assert_nothing_is_left(&user).await;

    let mut starting = Mcp::start(&mut user.outrigger(&launching(&["mcp"])), "Editor").await;
    assert_eq!(processes::of(&user), [starting.pid()], "no browser runs before the first call");
    starting.begin("list_tabs", json!({})).await;
    eventually("the browser", async || (processes::of(&user).len() > 1).then_some(())).await;
    processes::signal(starting.pid(), "TERM");
    starting.ended().await;
    assert_nothing_is_left(&user).await;
}

#[tokio::test]
async fn a_private_browser_that_has_gone_is_started_again() {
    let user = User::default();
    let command = launching(&["mcp", "--user-data-dir", "kept"]);
    let mut mcp = Mcp::start(&mut user.outrigger(&command), "Editor").await;
    mcp.done("get_agent_state", json!({})).await;
    processes::end_browser(&user, "work/kept", &[mcp.pid()]).await;
    mcp.done("get_agent_state", json!({})).await;
    mcp.close().await;
}

#[tokio::test]
async fn a_kept_profile_needs_no_pairing_and_denies_what_nobody_can_approve() {
    let (site, user) = (Site::start(), User::default());
    let command = launching(&["mcp", "--user-data-dir", "kept"]);
    let mut mcp = Mcp::start(&mut user.outrigger(&command), "Editor").await;
    mcp.done("navigate", json!({"url": message(&site)})).await;
    mcp.failed("act", click("Send")).await;
    assert!(site.posts().is_empty());
    mcp.close().await;
    assert_nothing_is_left(&user).await;
    assert!(user.path("work/kept/Default").is_dir());
}

#[tokio::test]
async fn options_that_make_no_sense_are_refused_before_any_browser_starts() {
    let user = User::default();
    for (command, cause) in [
        (vec!["mcp", "--yes"], "only for a throwaway profile"),
        (launching(&["run", "Go", "--yes", "--user-data-dir", "kept"]), "only for a throwaway"),
        (vec!["mcp", "--headless"], "need --launch"),
        (
            vec!["call", "list_tabs", "--launch", "--extension", "nowhere"],
            "no extension in nowhere",
        ),
    ] {
        user.run(&command).await.fails_with(cause);
    }
    assert!(!user.path("work/kept").exists());
}
