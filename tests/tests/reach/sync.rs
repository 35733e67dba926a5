//! Procedure sync between two browsers.

use outrigger_tests::{
    Browser, eventually,
    relay::{PASSWORD, Relay, wait_for_state},
};
use protocol::{
    panel,
    procedure::{Author, Draft, Listed, Request, Saved},
    relay::Request::{SetSync, SignOut},
};

use crate::tell;

async fn save(browser: &Browser, id: &str, target: &str) -> Draft {
    let body = format!("steps:\n  - {{action: click, target: {target}}}\n");
    let draft = Draft { id: id.into(), name: "Check in".into(), domain: "hotel.test".into(), body };
    browser.request(panel::Request::Procedures { request: Request::Save(draft) }).await
}

/// Waits until the browser has one procedure for each of `targets`, and no other.
async fn holds(browser: &Browser, targets: &[&str]) -> Vec<Saved> {
    eventually(&format!("procedures for {targets:?}"), async || {
        let list = panel::Request::Procedures { request: Request::List { url: None } };
        let all: Vec<Listed> = browser.request(list).await;
        let has = |target: &&str| all.iter().any(|one| one.saved.draft.body.contains(target));
        let right = all.len() == targets.len() && targets.iter().all(has);
        right.then(|| all.into_iter().map(|one| one.saved).collect())
    })
    .await
}

#[tokio::test]
async fn procedures_sync_once_asked_and_a_conflict_keeps_both_versions() {
    let (relay, one, other) = tokio::join!(Relay::start(&[]), Browser::start(), Browser::start());
    tokio::join!(relay.sign_in(&one), relay.sign_in(&other));
    let id = save(&one, "", "First").await.id;
    tell(&other, SetSync(true)).await;
    wait_for_state(&other, |state| matches!(state.synced, Some(Ok(_)))).await;
    holds(&other, &[]).await;
    tell(&one, SetSync(true)).await;
    assert_eq!(holds(&other, &["First"]).await[0].author, Author::Import);
    save(&other, &id, "Second").await;
    holds(&one, &["Second"]).await;

    tell(&other, SetSync(false)).await;
    save(&one, &id, "Left").await;
    save(&other, &id, "Right").await;
    tell(&other, SetSync(true)).await;
    tokio::join!(holds(&one, &["Left", "Right"]), holds(&other, &["Left", "Right"]));

    let dashboard = one.open(&relay.url("/")).await;
    Relay::enter_password(&dashboard, PASSWORD).await;
    dashboard.wait_for_text("Check in (2)").await;

    tell(&other, SignOut).await;
    assert!(!wait_for_state(&other, |state| state.account.is_none()).await.syncs);
    holds(&other, &["Left", "Right"]).await;
}
