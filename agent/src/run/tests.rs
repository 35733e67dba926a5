use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use async_trait::async_trait;
use futures::{FutureExt, executor::block_on};
use protocol::{
    Timestamp,
    chat::{Chat, Entry},
    file::{Dataset, Image},
    intent::{Candidate, ControlKind},
    mode::Tier,
    model::{Call, Delta, ModelError, ModelErrorKind, Prompt, Reply, Turn},
    output::{Output, Status},
    provider::{ModelInfo, Provider},
    text::estimate_tokens,
};

use super::*;
use crate::Journal;

struct Unrecorded;

impl Journal for Unrecorded {
    fn now(&self) -> Timestamp {
        0
    }
    fn chat(&self, _: &Chat) {}
    fn entry(&self, _: &Entry) {}
    fn append(&self, _: u32, _: &str) {}
    fn message(&self, _: usize, _: &Message) {}
    fn drop_entries(&self, _: u32) {}
    fn drop_history(&self) {}
    fn image(&self, _: &Image) -> String {
        String::new()
    }
    fn dataset(&self, _: &Dataset) -> String {
        String::new()
    }
}

/// A scripted model, browser and clock. A browser that has no output left never answers.
#[derive(Default)]
struct World {
    replies: RefCell<VecDeque<Result<Turn, ModelErrorKind>>>,
    outputs: RefCell<VecDeque<Output>>,
    prompts: RefCell<Vec<(Vec<Message>, Option<Value>)>>,
    calls: RefCell<Vec<BrowserCall>>,
    slept: Cell<u64>,
}

#[async_trait(?Send)]
impl Model for World {
    async fn complete(
        &self,
        prompt: Prompt<'_>,
        on_delta: &mut dyn for<'a> FnMut(Delta<'a>),
    ) -> Result<Reply, ModelError> {
        self.prompts.borrow_mut().push((prompt.messages.to_vec(), prompt.reply_schema.cloned()));
        let next =
            self.replies.borrow_mut().pop_front().expect("the script has a reply for every turn");
        let turn = next.map_err(|kind| ModelError { kind, message: "no".into() })?;
        turn.text.split_inclusive(' ').for_each(|word| on_delta(Delta::Text(word)));
        Ok(Reply { turn, ..Reply::default() })
    }
}

#[async_trait(?Send)]
impl Browser for World {
    async fn call(&self, call: BrowserCall) -> (Output, u64) {
        if matches!(call, BrowserCall::Snapshot(_)) {
            return (Output::done("textbox \"Name\" @e1"), 0);
        }
        self.calls.borrow_mut().push(call);
        let output = self.outputs.borrow_mut().pop_front();
        match output {
            Some(output) => (output, 0),
            None => future::pending().await,
        }
    }
    async fn candidates(&self) -> Vec<Candidate> {
        let (target, role, name) = ("@e1".into(), "textbox".into(), "Name".into());
        vec![Candidate { target, role, name, kind: ControlKind::Line, ..Candidate::default() }]
    }
}

#[async_trait(?Send)]
impl Services for World {
    async fn call(&self, _: protocol::tools::service::ServiceCall) -> Output {
        Output::failed("offline")
    }
    async fn recall(
        &self,
        _: &str,
        _: usize,
        _: &mut dyn for<'a> FnMut(&'a str) -> bool,
    ) -> Option<crate::Recollection> {
        None
    }
    async fn notes(&self) -> Output {
        Output::done("")
    }
}

#[async_trait(?Send)]
impl Clock for World {
    fn now(&self) -> Timestamp {
        0
    }
    async fn sleep(&self, ms: u64) {
        self.slept.set(self.slept.get() + ms);
    }
}

const REQUEST: &str = "Set the name to Robin, and touch nothing else";

impl World {
    fn new(replies: Vec<Result<Turn, ModelErrorKind>>, outputs: Vec<Output>) -> Self {
        Self {
            replies: VecDeque::from(replies).into(),
            outputs: VecDeque::from(outputs).into(),
            ..Self::default()
        }
    }

    async fn work(&self, conversation: &Conversation, tier: Tier) -> Ending {
        let info = ModelInfo { context_tokens: Some(8_192), ..ModelInfo::default() };
        let profile = Profile::new(Provider::Compatible, &info, Some(tier));
        conversation.push(Body::user(REQUEST));
        let run = Run {
            conversation,
            model: self,
            browser: self,
            services: self,
            clock: self,
            gate: &Gate::literal(),
            profile,
        };
        run.run(Task { text: Some(REQUEST.into()), ..Task::default() }).await
    }

    fn outcome(&self) -> Outcome {
        block_on(self.work(&conversation(), Tier::Large)).outcome
    }
}

fn conversation() -> Conversation {
    Conversation::new(Chat::default(), Vec::new(), Vec::new(), Box::new(Unrecorded))
}

fn says(text: &str) -> Result<Turn, ModelErrorKind> {
    Ok(Turn { text: text.into(), ..Turn::default() })
}

fn calls(name: &str, arguments: Value) -> Result<Turn, ModelErrorKind> {
    Ok(Turn {
        calls: vec![Call { id: "1".into(), name: name.into(), arguments }],
        ..Turn::default()
    })
}

fn acts(action: &str) -> Result<Turn, ModelErrorKind> {
    calls("act", json!({ "steps": [{ "action": action, "target": "@e1" }] }))
}

fn done() -> Result<Turn, ModelErrorKind> {
    calls("done", json!({ "summary": "Finished." }))
}

#[test]
fn a_claim_of_success_stands_only_if_the_last_change_worked() {
    let (ok, failed) = (Output::done("ok"), Output::failed("covered"));
    let outcome =
        |second, outputs| World::new(vec![acts("click"), acts(second), done()], outputs).outcome();
    assert_eq!(outcome("click", vec![failed.clone(), ok.clone()]), Outcome::Done);
    assert_eq!(outcome("scroll", vec![failed.clone(), ok.clone()]), Outcome::Partial);
    assert_eq!(outcome("click", vec![ok.clone(), failed]), Outcome::Partial);
    assert_eq!(outcome("click", vec![Output::new(Status::Refused, "no"), ok]), Outcome::Partial);
}

#[test]
fn a_call_written_as_text_runs_and_is_not_shown() {
    let written = says(r#"{"name": "navigate", "arguments": {"url": "https://example.com"}}"#);
    let (world, conversation) =
        (World::new(vec![written, says("It is open.")], vec![Output::done("ok")]), conversation());
    assert_eq!(block_on(world.work(&conversation, Tier::Large)).outcome, Outcome::Done);
    assert_eq!(world.calls.borrow().len(), 1);
    let bubbles: Vec<Body> = conversation
        .entries()
        .iter()
        .map(|entry| entry.body.clone())
        .filter(|body| matches!(body, Body::Assistant { .. }))
        .collect();
    assert_eq!(bubbles, [Body::Assistant { text: "It is open.".into() }]);
}

#[test]
fn malformed_calls_get_two_repair_turns() {
    let world = World::new(
        vec![
            calls("act", json!({})),
            says(r#"{"tool":"act","ste"#),
            calls("fly", json!({})),
            done(),
        ],
        vec![],
    );
    assert_eq!(world.outcome(), Outcome::Failed);
    assert_eq!((world.prompts.borrow().len(), world.calls.borrow().len()), (3, 0));
}

#[test]
fn a_rate_limit_is_waited_out_without_repeating_an_action_and_a_bad_key_is_not() {
    let limited = Err(ModelErrorKind::Temporary { retry_after_ms: Some(7_000) });
    let world = World::new(vec![acts("click"), limited, done()], vec![Output::done("ok")]);
    assert_eq!(
        (world.outcome(), world.slept.get(), world.calls.borrow().len()),
        (Outcome::Done, 7_000, 1)
    );
    assert_eq!(World::new(vec![Err(ModelErrorKind::BadKey)], vec![]).outcome(), Outcome::Failed);
}

#[test]
fn a_refused_image_is_never_sent_again() {
    let picture = Output {
        images: vec![Image { mime: "image/png".into(), base64: "AA==".into() }],
        ..Output::done("ok")
    };
    let world = World::new(
        vec![acts("click"), Err(ModelErrorKind::ImageRefused), acts("hover"), done()],
        vec![picture; 2],
    );
    assert_eq!(world.outcome(), Outcome::Done);
    let with_image = world
        .prompts
        .take()
        .iter()
        .map(|prompt| format!("{prompt:?}").contains("AA=="))
        .collect::<Vec<_>>();
    assert_eq!(with_image, [false, true, false, false]);
}

#[test]
fn a_long_run_keeps_the_exact_request_within_the_window() {
    let pages = (0..100).map(|n| Output::done(format!("page {n} {}", "word ".repeat(400))));
    let world =
        World::new((0..100).map(|_| acts("click")).chain([done()]).collect(), pages.collect());
    assert_eq!(world.outcome(), Outcome::Done);
    for (messages, _) in world.prompts.take() {
        assert!(matches!(&messages[0], Message::User { text, .. } if text.contains(REQUEST)));
        assert!(messages.iter().map(context::message_tokens).sum::<usize>() < 8_192);
    }
}

#[test]
fn a_run_dropped_in_mid_call_leaves_a_result_for_that_call() {
    let (world, conversation) = (World::new(vec![acts("click")], vec![]), conversation());
    assert_eq!(world.work(&conversation, Tier::Large).now_or_never(), None);
    conversation.end(Outcome::Stopped, "");
    let history = conversation.history();
    assert!(
        matches!(history.last(), Some(Message::Results { results }) if results[0].text.contains("Outcome unknown"))
    );
    assert!(
        matches!(&conversation.entries()[1].body, Body::Tool(row) if row.status == Some(Status::Unknown))
    );
}

#[test]
fn the_small_tier_chooses_among_real_controls_and_the_users_own_words() {
    let replies = vec![
        says(r#"{"tool":"fill","target":"Name","value":"Robin"}"#),
        says(r#"{"tool":"done","summary":"Set."}"#),
    ];
    let world = World::new(replies, vec![Output::done("ok")]);
    assert_eq!(block_on(world.work(&conversation(), Tier::Small)).outcome, Outcome::Done);
    assert!(
        matches!(&world.calls.borrow()[0], BrowserCall::Act(act) if act.steps[0].target.as_deref() == Some("@e1"))
    );

    let prompts = world.prompts.take();
    let fill = |turn: usize| {
        let alternatives = prompts[turn].1.as_ref().unwrap()["anyOf"].as_array().unwrap();
        alternatives
            .iter()
            .map(|step| step["properties"].clone())
            .find(|step| step["tool"]["enum"][0] == "fill")
    };
    assert_eq!(fill(0).unwrap()["target"]["enum"], json!(["Name"]));
    assert!(
        fill(0).unwrap()["value"]["enum"]
            .as_array()
            .unwrap()
            .iter()
            .all(|value| REQUEST.contains(value.as_str().unwrap()))
    );
    assert_eq!(fill(1), None);
    assert!(prompts[1].0.starts_with(&prompts[0].0));
}

#[test]
fn the_standing_prompt_is_lean() {
    let profile = Profile::new(Provider::Anthropic, &ModelInfo::default(), None);
    assert!(estimate_tokens(&crate::prompt::system(&profile)) < 500);
}
