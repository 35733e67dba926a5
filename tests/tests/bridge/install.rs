//! Installing, diagnosing and uninstalling.

use std::{fs, os::unix::fs::PermissionsExt};

use launcher::{Options, Profile};
use outrigger::home::HOME_VARIABLE;
use outrigger_tests::{
    Browser, Page, Site,
    client::{Finished, User},
    paths,
};
use protocol::panel::{Clients, Request};
use serde_json::{Value, json};

use crate::{
    fixtures::{form, save},
    processes,
};

const MANIFEST: &str = "NativeMessagingHosts/dev.outrigger.bridge.json";

#[tokio::test]
async fn a_browser_that_is_already_open_works_once_the_program_is_installed() {
    let (site, user) = (Site::start(), User::default());
    let state = (HOME_VARIABLE.into(), user.state().path().into());
    let browser = Browser::start_with(|options| options.env.push(state)).await;
    let host_error = async || browser.request::<Clients>(Request::Clients).await.host_error;
    assert!(host_error().await.is_some());
    user.run(&["doctor"]).await.fails_with("Run `outrigger install`");

    let folder = browser.launched().profile().path().to_str().unwrap();
    user.run(&["install", "--user-data-dir", folder]).await.ok();
    let mut mcp = user.paired_mcp(&browser, "Editor", &[]).await;
    mcp.done("navigate", json!({"url": form(&site)})).await;
    mcp.done("act", save("Ada")).await;
    assert_eq!(site.requests_to("/save")[0].field("name"), "Ada");
    assert_eq!(host_error().await, None);
    assert!(user.run(&["doctor"]).await.ok().contains("connected to extension"));

    user.run(&["uninstall"]).await.ok();
    outrigger_tests::eventually("the host to leave", host_error).await;
    user.run(&["install", "--user-data-dir", folder]).await.ok();
    mcp.done("get_agent_state", json!({})).await;
}

#[tokio::test]
async fn a_copy_with_another_id_is_served_once_it_is_named() {
    let user = User::default();
    let copy = user.path("work/extension");
    Finished::of(user.program("cp").arg("-r").arg(paths::extension()).arg(&copy)).await.ok();
    let manifest = copy.join("manifest.json");
    let mut keyless: Value = fs::read_to_string(&manifest).unwrap().parse().unwrap();
    keyless.as_object_mut().unwrap().remove("key");
    fs::write(&manifest, keyless.to_string()).unwrap();
    let mut options = Options::new(&copy, Profile::throwaway().unwrap());
    (options.extension, options.headless, options.loopback_only) = (None, true, true);
    options.env.push((HOME_VARIABLE.into(), user.state().path().into()));
    let browser = launcher::Browser::launch(&options).await.unwrap();
    let id = browser.load_extension(&copy).await.unwrap();

    user.run(&["install", "--extension-id", "store"]).await.fails_with("32 letters");
    let folder = options.profile.path().to_str().unwrap();
    user.run(&["install", "--user-data-dir", folder, "--extension-id", &id]).await.ok();
    let tab = json!({ "url": format!("chrome-extension://{id}/options.html#bridge") });
    let tab = browser.cdp().call("Target.createTarget", tab).await.unwrap();
    let page = Page::new(browser.cdp().attach(tab["targetId"].as_str().unwrap()).await.unwrap());
    page.wait_for_text(&format!("outrigger install --extension-id {id}")).await;
    page.wait_for_element("#bridge-state .good").await;
    assert!(user.run(&["doctor"]).await.ok().contains("connected to extension"));
}

#[tokio::test]
async fn only_this_user_can_reach_the_host_and_no_port_listens() {
    let user = User::default();
    let browser = user.browser().await;
    let mcp = user.paired_mcp(&browser, "Editor", &[]).await;
    let profile = user.state().choose(None).unwrap();
    let secret =
        fs::read_dir(user.state().path().join("pairing-secrets")).unwrap().next().unwrap().unwrap();
    for file in [&profile.address, &secret.path()] {
        for path in [file, file.parent().unwrap()] {
            assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        }
    }
    processes::assert_no_port_listens(&[profile.host, mcp.pid(), browser.launched().process_id()]);

    let manifest = fs::read_to_string(browser.launched().profile().path().join(MANIFEST)).unwrap();
    let manifest: Value = manifest.parse().unwrap();
    assert_eq!(manifest["allowed_origins"], json!([launcher::extension_url("")]));
}

#[tokio::test]
async fn a_host_that_accepts_connections_but_relays_nothing_is_not_called_connected() {
    let user = User::default();
    let _browser = user.browser().await;
    let host = user.state().choose(None).unwrap().host;
    processes::signal(host, "STOP");
    let listed = user.run(&["profiles"]).await;
    processes::signal(host, "CONT");
    assert!(listed.ok().contains("the extension does not answer"));
}

#[tokio::test]
async fn install_registers_with_each_browser_present_and_uninstall_undoes_it() {
    let user = User::default();
    let present = [
        "google-chrome",
        "chromium",
        "microsoft-edge",
        "BraveSoftware/Brave-Browser",
        "vivaldi",
        "opera",
    ];
    let folders = present.map(|name| user.path(".config").join(name));
    folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());

    let printed = user.run(&["install"]).await.ok();
    assert!(folders.iter().all(|folder| folder.join(MANIFEST).is_file()), "{printed}");
    assert!(!user.path(".config/google-chrome-beta").exists());
    assert!(printed.contains("claude mcp add"));
    let snippets: Vec<Value> = printed.lines().filter_map(|line| line.parse().ok()).collect();
    for (snippet, key) in [(0, "mcpServers"), (1, "servers")] {
        assert_eq!(snippets[snippet][key]["outrigger"]["command"], json!(paths::program()));
    }

    user.run(&["uninstall"]).await.ok();
    assert!(folders.iter().all(|folder| !folder.join(MANIFEST).exists()));
}

#[tokio::test]
async fn doctor_names_a_program_that_has_been_moved() {
    let user = User::default();
    let copy = user.path("work/outrigger");
    Finished::of(user.program("cp").arg(paths::program()).arg(&copy)).await.ok();
    Finished::of(user.program(&copy).arg("install")).await.ok();
    fs::remove_file(&copy).unwrap();
    user.run(&["doctor"]).await.fails_with(&format!("{} cannot be run", copy.display()));
}

#[tokio::test]
async fn doctor_names_what_makes_the_host_fail() {
    let user = User::default();
    let state = user.path("too-long-for-a-socket".repeat(6));
    let _browser = Browser::start_with(|options| {
        options.env.push((HOME_VARIABLE.into(), state.clone().into()));
        outrigger::install::register(options.profile.path(), &paths::program(), None).unwrap();
    })
    .await;
    user.run(&["install"]).await.ok();
    let report = Finished::of(user.outrigger(&["doctor"]).env(HOME_VARIABLE, &state)).await;
    report.fails_with("the host fails: Could not listen on");
}
