//! Models that loop, must wait, or lack a value.

use outrigger_tests::{Reply, ScriptedModel, turn};
use protocol::{chat::Outcome, provider::Provider};
use serde_json::json;

use crate::{COUNTER, Stage, add_scripted, click};

async fn stage(markup: &str, model: &ScriptedModel) -> Stage {
    Stage::open(markup, |settings| _ = add_scripted(settings, Provider::Compatible, model)).await
}

#[tokio::test]
async fn a_huge_page_reaches_the_model_as_an_image_that_providers_accept() {
    let shot = Reply::call("screenshot", json!({ "full_page": true }));
    let model = ScriptedModel::replies([shot, Reply::text("Large.")]);
    let stage = stage("<div style='width: 2400px; height: 9000px'>Poster</div>", &model).await;
    assert_eq!(stage.panel.ask("How does it look?").await, Outcome::Done);
    let request = model.requests().pop().unwrap();
    let address = &request.messages().last().unwrap()["content"][1]["image_url"]["url"];
    let image = format!("fetch({address}).then(r => r.blob()).then(createImageBitmap)");
    let size = format!("{image}.then(image => [image.width, image.height])");
    let [width, height]: [u32; 2] = stage.page.eval(&size).await;
    assert!(width <= 1568 && height <= 8000, "{width} by {height}");
}

#[tokio::test]
async fn clicks_that_change_nothing_bring_a_warning_and_then_a_stop() {
    let model = ScriptedModel::start(|_| click("More"));
    let stage = stage("<button>More</button>", &model).await;
    assert_eq!(stage.panel.ask("Show more").await, Outcome::Blocked);
    let requests = model.requests();
    // The first click may report a change that the rest do not, such as the focus.
    assert!((5..=6).contains(&requests.len()));
    assert!(requests[4].last().contains("repeating yourself"));
}

#[tokio::test]
async fn a_rate_limit_counts_down_and_repeats_no_click() {
    let model = ScriptedModel::replies([click("Next"), Reply::rate_limit(2), Reply::text("Done.")]);
    let stage = stage(COUNTER, &model).await;
    stage.panel.send("Press Next").await;
    stage.panel.wait_for_text("Waiting to retry").await;
    assert_eq!(stage.panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(stage.page.eval::<u32>("clicks").await, 1);
}

#[tokio::test]
async fn a_call_written_as_text_passes_the_usual_approval() {
    let step = json!({ "action": "click", "target": "Pay now" });
    let written = json!({ "name": "act", "arguments": { "steps": [step] } });
    let model = ScriptedModel::replies([Reply::text(format!("<think>Easy.</think>{written}"))]);
    let stage =
        stage("<form method=post action=/pay><button>Pay now</button></form>", &model).await;
    stage.panel.send("Settle it").await;
    assert!(stage.panel.wait_for_card().await.contains("Pay now"));
    assert!(stage.site.posts().is_empty() && stage.panel.texts("assistant").await.is_empty());
}

#[tokio::test]
async fn given_values_and_real_links_reach_the_model_and_a_missing_value_becomes_a_question() {
    const NAME: &str = "Zoë  O'Brien <b> 007 🙂";
    let model = ScriptedModel::turns([
        turn(|request| {
            let line = request
                .last()
                .lines()
                .find(|line| line.contains("Member number"))
                .map(str::to_owned);
            assert!(request.last().contains(NAME) && line.unwrap().contains("required"));
            let fill = json!({ "action": "fill", "target": "Name", "value": NAME });
            Reply::call("act", json!({ "steps": [fill] })).and_call("read_page", json!({}))
        }),
        turn(|request| {
            assert!(request.last().contains("/terms?v=7"), "{}", request.last());
            Reply::call("ask_user", json!({ "question": "What is your member number?" }))
        }),
    ]);
    let form = "<main><p>Read <a href='/terms?v=7'>the terms</a> first.</p>
        <label>Name <input id=who></label><label>Member number <input required></label></main>";
    let stage = stage(form, &model).await;
    assert_eq!(stage.panel.ask(&format!("Fill this in for {NAME}")).await, Outcome::Blocked);
    assert_eq!(stage.panel.last_reply().await, "What is your member number?");
    assert_eq!(stage.page.value("#who").await, NAME);
}
