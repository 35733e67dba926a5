//! The run loop: ask the model, make its calls, and repeat until the job ends.
//!
//! A run is stopped by dropping its future. That aborts the model's request and the call under
//! way, and [`Conversation::end`] then settles the rows left open.

mod calls;
mod ending;
mod offers;
mod recall;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::BTreeSet;

use futures::future::{self, Either};
use protocol::{
    chat::{Body, Outcome},
    mode::Mode,
    model::Message,
    tools::browser::BrowserCall,
};
use serde_json::{Value, json};

pub(crate) use self::ending::literal;
use crate::{
    Browser, Clock, Conversation, Model, Profile, Services, context, gate::Gate, loops::Loops,
    prompt::as_data, small::Script,
};

/// A run that takes more turns than this has lost its way.
const MAX_TURNS: usize = 200;
/// How many turns in a row may be spent on mending a malformed reply.
const MAX_REPAIRS: usize = 2;
const UNUSABLE: &str =
    "The model keeps writing unusable replies. Try again, or pick a stronger model.";

/// What sets a run off.
#[derive(Clone, Debug, Default)]
pub struct Task {
    /// The user's message, which is already on the timeline. `None` resumes earlier work.
    pub text: Option<String>,
    /// Facts of our own for the model, such as the date and the attached files.
    pub notes: Vec<String>,
    /// Text from pages that goes with the message, such as the titles of mentioned tabs.
    pub data: Vec<String>,
    /// The tab has no page to read.
    pub blank: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub outcome: Outcome,
    /// Why, if it was not done.
    pub note: String,
    /// What may be remembered: the summary of a verified `done`, and the facts noted on the way.
    pub report: Option<String>,
}

impl Ending {
    pub fn new(outcome: Outcome, note: impl Into<String>) -> Self {
        Self { outcome, note: note.into(), report: None }
    }

    pub fn failed(error: impl ToString) -> Self {
        Self::new(Outcome::Failed, error.to_string())
    }
}

pub struct Run<'a> {
    pub conversation: &'a Conversation,
    pub model: &'a dyn Model,
    pub browser: &'a dyn Browser,
    pub services: &'a dyn Services,
    pub clock: &'a dyn Clock,
    pub gate: &'a Gate,
    pub profile: Profile,
}

/// What a run learns as it goes.
#[derive(Default)]
struct Progress {
    loops: Loops,
    repairs: usize,
    /// The latest call that failed to change the page, until a later change succeeds.
    failure: Option<String>,
    /// A call that the gate refused.
    refusal: Option<String>,
    /// The provider has refused an image.
    blind: bool,
    /// The user has been told of a provider's warning, which every later turn would repeat.
    warned: bool,
    /// The small tier's own record of the run.
    script: Option<Script>,
    /// The domains that the run has been on.
    domains: BTreeSet<String>,
    /// What the model asked to remember.
    facts: Vec<String>,
    /// The current site or a server offers tools.
    has_outside_tools: bool,
    tools: crate::toolset::Offer,
}

impl Run<'_> {
    pub async fn run(&self, task: Task) -> Ending {
        // The scope is derived beside the first turn. A run that needs none does not wait for it.
        let scope = std::pin::pin!(self.gate.scope());
        match future::select(scope, std::pin::pin!(self.work(task))).await {
            Either::Left((_, work)) => work.await,
            Either::Right((ending, _)) => ending,
        }
    }

    async fn work(&self, task: Task) -> Ending {
        let mut progress = Progress::default();
        if let Err(ending) = self.open(task, &mut progress).await {
            return ending;
        }
        for _ in 0..MAX_TURNS {
            let step = match self.turn(&mut progress).await {
                Ok(turn) => self.follow(turn, &mut progress).await,
                Err(ending) => Err(ending),
            };
            if let Err(ending) = step {
                return ending;
            }
            if progress.repairs > MAX_REPAIRS {
                return Ending::new(Outcome::Failed, UNUSABLE);
            }
        }
        Ending::new(
            Outcome::Partial,
            format!("The job is not finished after {MAX_TURNS} turns. Resume to go on."),
        )
    }

    /// Writes the first message, which already carries the page.
    async fn open(&self, task: Task, progress: &mut Progress) -> Result<(), Ending> {
        let mut script =
            self.profile.constrained().then(|| Script::new(&self.conversation.entries()));
        let mode = script.as_ref().map_or(Mode::Plan, |script| script.first_mode(task.blank));
        self.conversation.change(|chat| {
            chat.mode = mode;
            if task.text.is_some() && chat.plan.iter().all(|step| step.done) {
                chat.plan.clear();
            }
        });
        let tokens = self.profile.result_tokens();
        let page = match (&script, mode) {
            _ if task.blank => "The tab is empty.".into(),
            (Some(script), Mode::Inspect) => {
                let arguments = json!({ "query": script.request(), "max_tokens": tokens });
                self.observe("read_page", arguments).await?
            }
            (Some(_), _) => self.observe("snapshot", json!({ "max_tokens": tokens })).await?,
            (None, _) => self.observe("snapshot", json!({})).await?,
        };
        let data = as_data(&[task.data, vec![page]].concat().join("\n\n"));
        let offers = self.offers(&self.services.outside_tools().await, progress);
        self.stop_if_denied()?;
        let data = [vec![data], Vec::from_iter(offers)].concat().join("\n");
        if let Some(script) = &mut script {
            script.show(&data);
        }
        progress.script = script;

        let has_past = self.conversation.entries().len() > 1;
        let request = match task.text {
            _ if has_past && self.conversation.history().is_empty() => self.digest(),
            Some(text) => text,
            None => "Go on from where you were. The page may have changed.".into(),
        };
        let notes = [task.notes, Vec::from_iter(self.recall(progress).await)].concat().join("\n");
        let text = format!("{request}\n\n{notes}\nThe current page:\n{data}");
        self.conversation.record(Message::User { text, images: Vec::new() });
        Ok(())
    }

    /// Reads the page on our own account, with no row on the timeline.
    async fn observe(&self, tool: &str, arguments: Value) -> Result<String, Ending> {
        let Some(Ok(call)) = BrowserCall::parse(tool, &arguments) else { return Ok(String::new()) };
        let (output, _) = self.browser.call(call).await;
        self.stop_if_denied()?;
        Ok(context::fit(&output.text, self.profile.result_tokens()))
    }

    fn digest(&self) -> String {
        let conversation = self.conversation;
        context::digest(
            &conversation.entries(),
            &conversation.chat().plan,
            self.profile.prompt_tokens() / 4,
        )
    }

    fn say(&self, text: &str) {
        let body = Body::Assistant { text: text.into() };
        let repeated = self.conversation.entries().last().is_some_and(|last| last.body == body);
        if !text.trim().is_empty() && !repeated {
            self.conversation.push(body);
        }
    }
}
