//! Kills the worker at seeded random moments of a job, whose model then retries blindly.
//!
//! `OUTRIGGER_SOAK_KILLS` and `OUTRIGGER_SOAK_SEED` set how many must land in mid-run, and the seed.

use std::time::{Duration, Instant};

use outrigger_tests::{Reply, ScriptedModel, Site, html};
use protocol::{
    approval::Decision,
    audit::Record,
    chat::{Body, Outcome},
    mode::Tier,
    panel::Request,
};
use serde_json::json;

use crate::{
    act, click, field, fill, form,
    stage::{Run, Stage},
    step,
};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

/// Saves the contact named in the request, again and again until a result says that it worked.
fn stubborn_model(url: String) -> ScriptedModel {
    let model = ScriptedModel::start(move |request| {
        let text = request.text();
        let name = text.split_whitespace().find(|word| word.starts_with("contact-")).unwrap();
        match request.tool_results().iter().any(|result| result.contains("Contact saved")) {
            true => Reply::text("Saved."),
            false => act([step("navigate", "", &url), fill("Name", name), click("Save")]),
        }
    });
    model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
    model
}

fn assert_whole(run: &Run, request: &str) {
    assert!(matches!(&run.entries[0].body, Body::User { text, .. } if text == request), "{run:#?}");
    assert!((0..).zip(&run.entries).all(|(index, entry)| entry.index == index), "{run:#?}");
    assert!(run.rows().iter().all(|row| row.status.is_some()), "a row is stuck: {run:#?}");
}

#[tokio::test]
async fn no_kill_duplicates_a_submit_loses_a_record_or_leaves_a_row_running() {
    let (kills, seed) = (setting("OUTRIGGER_SOAK_KILLS", 5), setting("OUTRIGGER_SOAK_SEED", 1));
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form(&field("Name"), "Save"));
    site.route("/api", |_| html("<h1>Contact saved</h1>"));
    let model = stubborn_model(url.clone());
    stage.use_model(&model, Tier::Large).await;

    let mut random = fastrand::Rng::with_seed(seed);
    let (mut length, mut interrupted, mut stopped_repeats) = (Duration::ZERO, 0, 0);
    // Round 0 is left alone, to learn how long the job takes on this machine.
    for round in 0.. {
        if interrupted == kills {
            break;
        }
        assert!(round < kills * 2 + 30, "the kills keep coming after the job's end");
        let name = format!("contact-{round}");
        let request = format!("Add {name} and submit");
        let chat = stage.begin(&url, &request, Vec::new()).await;
        let started = Instant::now();
        if round > 0 {
            stage.port().disconnect().await;
            tokio::time::sleep(length.mul_f64(random.f64())).await;
            stage.kill_worker().await;
        }
        let mut run = stage.finish(&chat, Decision::Deny).await;
        assert_whole(&run, &request);
        match run.outcome {
            _ if round == 0 => length = started.elapsed(),
            Outcome::Interrupted => {
                interrupted += 1;
                length = length.mul_f64(1.02);
                stage.resume(&chat).await;
                run = stage.finish(&chat, Decision::Deny).await;
                assert_whole(&run, &request);
            }
            // The kill came too late, so the next ones aim earlier.
            _ => length = length.mul_f64(0.8),
        }

        let saved = site.posts().iter().filter(|post| post.field("Name") == name).count();
        let log: Vec<Record> = stage.request(Request::AuditLog).await;
        let logged =
            log.iter().any(|record| record.who_id == chat && record.action.contains("Save"));
        let asked = !run.cards().is_empty();
        stopped_repeats += usize::from(asked);
        assert!(saved <= 1 && logged, "seed {seed}, round {round}: {saved} saves, {run:#?}");
        assert!(
            asked || (saved, run.outcome) == (1, Outcome::Done),
            "seed {seed}, round {round}: {run:#?}"
        );
    }
    let mut names: Vec<_> = site.posts().iter().map(|post| post.field("Name").to_owned()).collect();
    let posts = names.len();
    names.sort();
    names.dedup();
    assert!(names.len() == posts);
    println!(
        "{interrupted} kills in mid-run, {stopped_repeats} repeats stopped, {posts} saves, each once"
    );
}
