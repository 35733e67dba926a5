//! Saved logins.

use outrigger_tests::{Page, Site, panel::Panel};
use protocol::{
    approval::Decision,
    chat::Outcome,
    login::{Credentials, Login, Logins, Request},
};
use serde_json::json;

use crate::{
    act, click, look,
    stage::{Stage, hits},
    step,
};

pub const PASSPHRASE: &str = "a made-up passphrase";
const USER: &str = "ada@made-up.example";
const PASSWORD: &str = "made-up-Plover-27";

const FORM: &str = "<form method=post action=/api><label>Email <input name=user type=email></label>
    <label>Password <input name=word type=password></label><button>Sign in</button></form>";

pub async fn save_login(stage: &Stage, site: &str) -> Result<Logins, String> {
    let credentials = Credentials { username: USER.into(), password: PASSWORD.into() };
    stage.logins(Request::Add { site: site.into(), name: "Work".into(), credentials }).await
}

async fn saved(stage: &Stage) -> Vec<Login> {
    match stage.logins(Request::List).await {
        Ok(Logins::Unlocked(all)) => all,
        other => panic!("{other:?}"),
    }
}

async fn set_passphrase(page: &Page) {
    page.fill("#passphrase", PASSPHRASE).await;
    page.fill("#again", PASSPHRASE).await;
    page.press("Enter").await;
}

#[tokio::test]
async fn a_typed_login_is_saved_encrypted_and_filled_on_its_own_origin_alone() {
    let (stage, site, twin) = (Stage::start().await, Site::start(), Site::start());
    let url = site.strict_page("/", FORM);
    stage.page.goto(&url).await;
    let panel = Panel::open(&stage).await;
    panel.click("#save-login-button").await;
    set_passphrase(&panel).await;
    panel.click("text=Save the typed login").await;
    panel.wait_for_text("No password is typed").await;
    stage.page.fill("[name=user]", USER).await;
    stage.page.fill("[name=word]", PASSWORD).await;
    panel.click("text=Save the typed login").await;
    panel.wait_for_text("The agent can now sign in").await;

    // The key outlives the worker.
    stage.kill_worker().await;
    let sign_in = || vec![act([step("login", "", "")]), look("snapshot")];
    let run = stage.run(&url, "Sign me in", sign_in(), Decision::Deny).await;
    assert_eq!((run.outcome, hits(&site)), (Outcome::Done, 0), "{run:#?}");
    stage.script([act([click("Sign in")])]);
    stage.say(&run.chat, "Go on").await;
    assert_eq!(stage.finish(&run.chat, Decision::Deny).await.cards().len(), 0);
    assert_eq!(site.posts()[0].form(), [("user", USER), ("word", PASSWORD)]);
    assert!(stage.told().contains("Saved logins here"));

    for elsewhere in
        [twin.page("/", FORM), site.url_on("localhost", "/"), site.url_on("plain.test", "/")]
    {
        let run = stage.run(&elsewhere, "Sign me in", sign_in(), Decision::Allow).await;
        assert!(
            run.outcome != Outcome::Done && stage.page.value("[name=word]").await.is_empty(),
            "{run:#?}"
        );
    }
    let local: serde_json::Value =
        stage.extension().eval("chrome.storage.local.get('logins')").await;
    assert!(!local.to_string().contains(USER) && !local.to_string().contains("127.0.0.1"));
    assert!(!(stage.told() + &stage.stored().await).contains(PASSWORD));

    let stage = stage.restart().await;
    let run = stage.run(&url, "Sign me in", sign_in(), Decision::Allow).await;
    assert!(run.results().contains("locked"), "{run:#?}");
    assert!(stage.logins(Request::Unlock { passphrase: "another one".into() }).await.is_err());
    stage.logins(Request::Unlock { passphrase: PASSPHRASE.into() }).await.unwrap();
    assert_eq!(saved(&stage).await[0].username, USER);

    stage.pose_as_incognito().await;
    let run = stage.run(&url, "Sign me in", sign_in(), Decision::Allow).await;
    assert!(
        run.results().contains("incognito") && stage.page.value("[name=word]").await.is_empty()
    );
}

#[tokio::test]
async fn automatic_filling_is_opt_in_touches_no_other_site_and_never_submits() {
    let (stage, site) = (Stage::start().await, Site::start());
    let late = format!("<button onclick='this.outerHTML={}'>Open</button>", json!(FORM));
    let url = site.page("/", late);
    let options = stage.open(&launcher::extension_url("options.html#logins")).await;
    set_passphrase(&options).await;
    for (target, text) in [("#site", url.as_str()), ("#username", USER), ("#password", PASSWORD)] {
        options.fill(target, text).await;
    }
    options.press("Enter").await;
    options.wait_for_element("#logins").await;
    for (site, reason) in [("http://plain.test", "HTTPS"), ("mybank.test", "sensitive")] {
        assert!(save_login(&stage, site).await.unwrap_err().contains(reason));
    }

    let injected = "chrome.scripting.getRegisteredContentScripts().then(all => all.filter(s => s.id == 'autofill').flatMap(s => s.matches))";
    let injected = async || stage.extension().eval::<Vec<String>>(injected).await;
    assert_eq!(injected().await, [""; 0]);
    options.click("#logins [type=checkbox]").await;
    outrigger_tests::eventually("the loader", async || {
        (injected().await == [format!("{url}*")]).then_some(())
    })
    .await;

    stage.kill_worker().await;
    let page = stage.open(&url).await;
    page.click("button").await;
    page.wait_for(&format!("document.querySelector('[name=word]').value == '{PASSWORD}'")).await;
    assert_eq!((page.value("[name=user]").await.as_str(), hits(&site)), (USER, 0));

    stage.logins(Request::Lock).await.unwrap();
    assert_eq!(injected().await, [""; 0]);
}
