//! Timed runs.

use std::sync::{Arc, Mutex};

use outrigger_tests::{Browser, Reply, ScriptedModel, Site, eventually, html};
use protocol::{
    chat::Outcome,
    mode::Tier,
    procedure::{Draft, PastRun, Request, Rhythm, RunState, Schedule, Scheduled, Watch},
};

use crate::*;

const DONE: RunState = RunState::Ended(Outcome::Done);

async fn stored(browser: &Browser, procedure: &Draft) -> Scheduled {
    list(browser)
        .await
        .into_iter()
        .find(|one| one.saved.draft.id == procedure.id)
        .unwrap()
        .schedules
        .remove(0)
}

async fn schedule(
    browser: &Browser,
    procedure: &Draft,
    given: &[(&str, &str)],
    enabled: bool,
) -> String {
    let (rhythm, days) = (Rhythm::Every { minutes: 600 }, [true; 7]);
    let schedule = Schedule {
        id: String::new(),
        procedure: procedure.id.clone(),
        values: values(given),
        rhythm,
        days,
        watch: Watch::Falls,
        enabled,
    };
    ask::<()>(browser, Request::SaveSchedule(schedule)).await;
    stored(browser, procedure).await.schedule.id
}

/// Moves a schedule's next time, as if the clock had run on.
async fn make_due(browser: &Browser, id: &str, in_ms: i64) {
    let script = format!(
        "chrome.storage.local.get('schedule/{id}').then(all => {{
            all['schedule/{id}'].value.next = Date.now() + {in_ms};
            return chrome.storage.local.set(all);
        }})"
    );
    browser.extension().run(&script).await;
}

/// Waits until the history has `length` entries and none is running.
async fn history(browser: &Browser, procedure: &Draft, length: usize) -> Vec<PastRun> {
    eventually("the scheduled run", async || {
        let history = stored(browser, procedure).await.history;
        (history.len() >= length && history[0].state != RunState::Running).then_some(history)
    })
    .await
}

async fn notifications(browser: &Browser, count: usize) {
    browser
        .extension()
        .wait_for(&format!(
            "chrome.notifications.getAll().then(all => Object.keys(all).length == {count})"
        ))
        .await;
}

#[tokio::test]
async fn prices_are_watched_in_the_background_and_a_redesign_is_reported_as_broken() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let model = ScriptedModel::start(|_| Reply::text("{\"target\": \"Shop\"}"));
    browser.use_model(&model, Tier::Large).await;
    let kettle = Arc::new(Mutex::new("<p>Price: $20.00</p>"));
    let shown = kettle.clone();
    site.route("/kettle", move |_| {
        html(format!("<h1>Shop</h1><main>{}</main>", shown.lock().unwrap()))
    });
    site.page("/mug", "<main><p>Price: $4.00</p></main>");
    site.page("/pan", "<main><p>Price: $31.50</p></main>");
    let check = |name| {
        format!(
            "- {{action: navigate, value: \"{}/{name}\"}}\n- {{read: \"css:main\", after: \"Price:\", as: {name}}}\n",
            site.url("")
        )
    };
    let procedure = save(&browser, "Prices", &["kettle", "mug", "pan"].map(check).concat()).await;
    let id = schedule(&browser, &procedure, &[], true).await;
    browser.open(&site.page("/mine", "<input autofocus>")).await;
    browser
        .extension()
        .run("window.switches = 0; chrome.tabs.onActivated.addListener(() => switches++)")
        .await;
    let count_tabs = "chrome.tabs.query({}).then(tabs => tabs.length)";
    let tabs: usize = browser.extension().eval(count_tabs).await;

    let runs = [
        ("<p>Price: $20.00</p>", DONE, "kettle: $20.00, mug: $4.00, pan: $31.50", 0),
        ("<p>Price: $22.00</p>", DONE, "kettle: $22.00, mug", 0),
        ("<p>Price: $18.00</p>", DONE, "kettle: $22.00 → $18.00", 1),
        ("<p>Only $18.00</p>", RunState::Ended(Outcome::Failed), "line 2", 2),
    ];
    for (number, (page, state, note, told)) in (1..).zip(runs) {
        *kettle.lock().unwrap() = page;
        ask::<()>(&browser, Request::RunSchedule { id: id.clone() }).await;
        let run = history(&browser, &procedure, number).await.remove(0);
        assert!(
            run.state == state && run.note.contains(note) && run.chat.is_some() == (told > 0),
            "{run:?}"
        );
        notifications(&browser, told).await;
    }
    browser.extension().wait_for(&format!("{count_tabs}.then(count => count == {tabs})")).await;
    assert_eq!(
        (browser.extension().eval::<u32>("switches").await, model.site().posts().len()),
        (0, 0)
    );

    let options = browser.open_options().await;
    options.run(&format!("location.hash = 'procedures/{}'", procedure.id)).await;
    options.wait_for_text("kettle: $22.00 → $18.00").await;
    options.glance("procedures-options-history").await;
}

#[tokio::test]
async fn schedules_survive_a_restart_catch_up_once_and_never_fire_when_disabled() {
    let (site, browser) = (Site::start(), Browser::start().await);
    let body = add_contact(&contacts(&site));
    let (on, off) = (save(&browser, "On", &body).await, save(&browser, "Off", &body).await);
    let ids = [
        schedule(&browser, &on, &[("name", "On")], true).await,
        schedule(&browser, &off, &[("name", "Off")], false).await,
    ];
    for id in &ids {
        make_due(&browser, id, -30 * 24 * 3_600_000).await;
    }
    let browser = browser.restart().await;
    let states: Vec<RunState> =
        history(&browser, &on, 2).await.iter().map(|run| run.state).collect();
    assert_eq!(states, [DONE, RunState::Missed]);

    // A woken worker sets the alarm, and nothing but that alarm starts this run.
    make_due(&browser, &ids[0], 1500).await;
    browser.kill_worker().await;
    assert_eq!(history(&browser, &on, 3).await.len(), 3);
    assert_eq!(
        (posted(&site, "name").join(","), stored(&browser, &off).await.history.len()),
        ("On,On".into(), 0)
    );
}

#[tokio::test]
async fn an_irreversible_step_of_a_scheduled_run_waits_for_the_user() {
    let (site, browser) = (Site::start(), Browser::start().await);
    contacts(&site);
    let body = add_contact(&site.page("/pay", CONTACT_FORM.replace("Save<", "Pay now<")))
        .replace("\"Save\"", "\"Pay now\"");
    let procedure = save(&browser, "Pay", &body).await;
    let id = schedule(&browser, &procedure, &[("name", "Ada")], true).await;
    ask::<()>(&browser, Request::RunSchedule { id }).await;
    notifications(&browser, 1).await;
    let chat = stored(&browser, &procedure).await.history.remove(0).chat.unwrap();
    let approval = card(&browser, &chat).await;
    assert!(site.posts().is_empty() && !approval.card.grantable);
    allow(&browser, approval).await;
    assert_eq!((history(&browser, &procedure, 1).await[0].state, site.posts().len()), (DONE, 1));
}
