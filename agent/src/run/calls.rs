//! Makes the calls of one turn.

use futures::future::{OptionFuture, join};
use protocol::{
    chat::{Activity, Body, Outcome, PlanStep, ToolRow},
    model::{Call, CallResult, Message, Reply},
    output::{Output, Status},
    step::Action,
    text::clip,
    tools::{
        Reach,
        agent::{AgentCall, AskUser, Claim, ReadFile},
        browser::{BrowserCall, ReadPage},
        declaration,
        service::ServiceCall,
    },
};
use serde_json::Value;

use super::{Ending, Progress, Run, ending::literal};
use crate::{context, conversation::CUT_OFF, loops::Repetition, prompt::as_data, reply, small};

const NOT_RUN: &str = "Not run, because an earlier call failed or the run ended.";
const REPEATING: &str =
    "\nYou are repeating yourself and nothing changes. Try another way, or stop and say why.";
const STUCK: &str = "The agent repeats the same steps with no effect. Tell it what to try instead.";

enum Parsed {
    Agent(AgentCall),
    Tool(Tool),
}

/// A call that gets a row on the timeline.
enum Tool {
    Browser(BrowserCall),
    Service(ServiceCall),
}

/// An attached file is read by the executor, as a page is.
fn route(call: AgentCall) -> Parsed {
    let AgentCall::ReadFile(ReadFile { name, query, cursor }) = call else {
        return Parsed::Agent(call);
    };
    let read = ReadPage { file: Some(name), query, cursor, max_tokens: None };
    Parsed::Tool(Tool::Browser(BrowserCall::ReadPage(read)))
}

fn parse(name: &str, arguments: &Value) -> Result<Parsed, String> {
    let agent = AgentCall::parse(name, arguments).map(|call| call.map(route));
    let parsed = agent
        .or_else(|| Some(BrowserCall::parse(name, arguments)?.map(Tool::Browser).map(Parsed::Tool)))
        .or_else(|| {
            Some(ServiceCall::parse(name, arguments)?.map(Tool::Service).map(Parsed::Tool))
        });
    parsed
        .ok_or_else(|| format!("There is no tool named {name}."))?
        .map_err(|error| error.to_string())
}

fn result(call: &Call, text: &str, is_error: bool) -> CallResult {
    CallResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        text: text.into(),
        images: Vec::new(),
        is_error,
    }
}

impl Run<'_> {
    /// Acts on a reply. `Err` ends the run.
    pub(super) async fn follow(&self, reply: Reply, progress: &mut Progress) -> Result<(), Ending> {
        let (text, calls) = (reply.turn.text.clone(), reply.turn.calls.clone());
        if calls.is_empty() {
            // JSON that names a tool is a failed attempt at a call, not an answer.
            let garbled = reply::may_be_call(&text)
                && ["\"tool\"", "\"arguments\"", "<tool_call>"]
                    .iter()
                    .any(|key| text.contains(key));
            if text.trim().is_empty() || garbled {
                progress.repairs += 1;
                let text =
                    "That was not a valid reply. Call one of your tools, or answer in plain words."
                        .into();
                self.conversation.record(Message::User { text, images: Vec::new() });
                return Ok(());
            }
            self.conversation.record(Message::Assistant(reply.turn));
            self.say_unless_streamed(&text);
            return Err(match reply.cut_short {
                true => Ending::new(
                    Outcome::Partial,
                    "The model's reply was cut short. Resume to go on.",
                ),
                false => self.verify(Claim::Done, progress),
            });
        }

        // Every call has a result from the start, so the history is valid whenever the run ends.
        self.conversation.record(Message::Assistant(reply.turn));
        let results = calls.iter().map(|call| result(call, NOT_RUN, true)).collect();
        let message = self.conversation.record(Message::Results { results });
        for (position, call) in calls.iter().enumerate() {
            let set = |result: CallResult| {
                self.conversation.amend(message, |message| {
                    if let Message::Results { results } = message {
                        results[position] = result;
                    }
                });
            };
            set(result(call, CUT_OFF, true));
            let (result, ending) = self.make(call, progress, set).await;
            let failed = result.is_error;
            set(result);
            self.stop_if_denied()?;
            ending.map_or(Ok(()), Err)?;
            if failed {
                break;
            }
        }
        Ok(())
    }

    fn say_unless_streamed(&self, text: &str) {
        if reply::may_be_call(text) || self.profile.constrained() {
            self.say(text);
        }
    }

    /// `keep` stores a result in the history.
    async fn make(
        &self,
        call: &Call,
        progress: &mut Progress,
        keep: impl Fn(CallResult),
    ) -> (CallResult, Option<Ending>) {
        let parsed = small::expand(call, progress.script.as_ref())
            .and_then(|(name, arguments)| Ok((name, parse(name, &arguments)?)));
        let (mut output, mut ending, from_page) = match parsed {
            Ok((_, Parsed::Agent(parsed))) => {
                progress.repairs = 0;
                let (output, ending) = self.steer(parsed, progress).await;
                (output, ending, false)
            }
            Ok((name, Parsed::Tool(parsed))) => {
                progress.repairs = 0;
                (self.execute(call, name, parsed, progress).await, None, true)
            }
            Err(error) => {
                progress.repairs += 1;
                self.conversation.push(row(call, Some(Status::Failed), &error));
                (Output::failed(error), None, false)
            }
        };
        let mut text = context::fit(&output.text, self.profile.result_tokens());
        if from_page {
            text = as_data(&text);
            // The gate now counts the result as delivered, so it is stored before the next wait.
            // A run that ended there would otherwise be free to repeat the step.
            keep(result(call, &text, output.status != Status::Done));
            let tools = (output.status == Status::Done).then(|| self.services.outside_tools());
            let (memory, tools) = join(self.recall(progress), OptionFuture::from(tools)).await;
            let offers = tools.and_then(|tools| self.offers(&tools, progress));
            text.extend([memory, offers].into_iter().flatten().map(|more| format!("\n{more}")));
        }
        if (!self.profile.vision || progress.blind)
            && !std::mem::take(&mut output.images).is_empty()
        {
            text.push_str("\nYou cannot see images, so it was shown to the user only.");
        }
        match progress.loops.observe(call, &output.text) {
            Repetition::None => {}
            Repetition::Warn => text.push_str(REPEATING),
            Repetition::Pause => ending = Some(Ending::new(Outcome::Blocked, STUCK)),
        }
        if let Some(script) = &mut progress.script
            && let Some(mode) = script.record(call, &output, &text)
        {
            self.conversation.change(|chat| chat.mode = mode);
        }
        (
            CallResult {
                images: output.images,
                ..result(call, &text, output.status != Status::Done)
            },
            ending,
        )
    }

    async fn steer(&self, call: AgentCall, progress: &mut Progress) -> (Output, Option<Ending>) {
        let (text, ending): (String, _) = match call {
            AgentCall::MyNotes(_) => return (self.services.notes().await, None),
            AgentCall::ReadFile(_) => unreachable!("it is routed to the executor"),
            AgentCall::Remember(remember) => {
                progress.facts.push(remember.fact);
                ("Noted.".into(), None)
            }
            AgentCall::SetPlan(plan) => {
                let steps = plan
                    .steps
                    .into_iter()
                    .enumerate()
                    .map(|(n, text)| PlanStep { text, done: n < plan.finished });
                self.conversation.change(|chat| chat.plan = steps.collect());
                ("The plan is shown.".into(), None)
            }
            AgentCall::RequestMode(request) => {
                self.conversation.change(|chat| chat.mode = request.mode);
                (format!("The mode is now {}.", request.mode.name()), None)
            }
            AgentCall::AskUser(ask) => {
                let (shown, told) = question(&ask);
                self.say(&shown);
                (told, Some(Ending::new(Outcome::Blocked, AskUser::WAITING)))
            }
            AgentCall::Done(done) => {
                self.say(&done.summary);
                let mut ending = self.verify(done.outcome, progress);
                if ending.outcome == Outcome::Done {
                    progress.facts.push(done.summary);
                    ending.report = Some(progress.facts.join(" "));
                }
                ("Reported.".into(), Some(ending))
            }
        };
        (Output::done(text), ending)
    }

    async fn execute(
        &self,
        call: &Call,
        name: &str,
        parsed: Tool,
        progress: &mut Progress,
    ) -> Output {
        let tool = declaration(name);
        let entry = self.conversation.push(row(call, None, ""));
        self.conversation.change(|chat| {
            chat.activity = Activity::Tool { entry };
            chat.mode = tool.map_or(chat.mode, |tool| tool.mode);
        });
        let only_looks = match &parsed {
            Tool::Browser(BrowserCall::Act(act)) => act.steps.iter().all(|step| {
                matches!(step.action, Action::Scroll | Action::Wait | Action::Hover | Action::Focus)
            }),
            _ => tool.is_some_and(|tool| tool.reach == Reach::Reads),
        };
        let (output, duration_ms) = match parsed {
            Tool::Browser(call) => self.browser.call(call).await,
            Tool::Service(call) => {
                let started = self.clock.now();
                (self.services.call(call).await, self.clock.now().saturating_sub(started))
            }
        };
        self.conversation.close_row(entry, &output, duration_ms);
        match output.status {
            Status::Refused => progress.refusal = Some(call.name.clone()),
            _ if only_looks => {}
            Status::Done => progress.failure = None,
            Status::Failed | Status::Unknown => progress.failure = Some(call.name.clone()),
        }
        output
    }
}

fn row(call: &Call, status: Option<Status>, result: &str) -> Body {
    Body::Tool(ToolRow {
        name: call.name.clone(),
        arguments: call.arguments.clone(),
        status,
        result: result.into(),
        ..ToolRow::default()
    })
}

/// A question as the user sees it, and what the model is told. Ticks come back as numbers, since
/// the gate takes the user's messages for their own words and a choice is the model's.
fn question(AskUser { question, choices }: &AskUser) -> (String, String) {
    if choices.is_empty() {
        return (question.clone(), "The user was asked.".into());
    }
    let list = |item: fn(&str) -> String| -> String {
        (1..).zip(choices).map(|(number, choice)| format!("\n{number}. {}", item(choice))).collect()
    };
    (
        format!("{question}\n{}", list(|choice| format!("[ ] {}", literal(choice)))),
        format!("The user was asked, and ticks by number:{}", list(|choice| clip(choice, 60))),
    )
}
