//! The interpreter. It never retries a step and never guesses: on any doubt it stops there.

mod reading;
mod steps;

use std::{cell::RefCell, collections::BTreeMap};

use async_trait::async_trait;
use protocol::{
    chat::Outcome,
    output::{Output, Status},
    procedure::{Repair, Report, Values},
    secrets::mask,
    step::{Action, Step},
    tools::browser::BrowserCall,
};
use serde_json::{Value, json};

use self::reading::plain;
use super::{
    Items, Kind, Procedure, State,
    condition::{self, Condition},
    extracts_text, template,
};
use crate::{Ending, Model};

/// A `while` that goes round more often than this is not getting anywhere.
const MAX_ROUNDS: usize = 1000;

/// Whose word a call is made on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The procedure's, as written.
    Literal,
    /// A model's.
    Repair,
}

/// What a replay needs from the browser, the user and the agent.
#[async_trait(?Send)]
pub trait Stage {
    /// Runs a call, and tells `stepped` of each step of an `act` as it ends.
    async fn call(&self, call: BrowserCall, trust: Trust, stepped: &dyn Fn(Report)) -> Output;
    /// The current tab's address.
    async fn url(&self) -> String;
    /// Works in the run's tab of this number, from 1.
    async fn use_tab(&self, number: usize) -> Output;
    /// Shows that operation `op` has begun. `end` follows.
    fn begin(&self, op: usize, name: &str, arguments: Value);
    fn end(&self, output: &Output);
    /// Waits until a person says to go on.
    async fn pause(&self, text: &str) -> Output;
    fn notify(&self, text: &str);
    /// Has the agent do what `sentence` says, and returns its answer. `data` came from pages.
    async fn delegate(&self, sentence: String, data: Vec<String>) -> Result<String, Ending>;
    /// The model that may repair a step, with the size of its window.
    async fn repairer(&self) -> Option<(Box<dyn Model>, u32)>;
    fn repaired(&self, repair: Repair);
}

pub struct Replay<'a> {
    pub procedure: &'a Procedure,
    /// A value for every parameter.
    pub params: &'a Values,
    /// It is up to date at every await, so a replay that is dropped can be taken up from it.
    pub state: &'a RefCell<State>,
    /// The targets that a model has mended, by operation. The rows of a batch share them.
    pub repairs: &'a RefCell<BTreeMap<usize, String>>,
    pub stage: &'a dyn Stage,
}

/// Why a replay goes no further.
struct Halt(Outcome, String);

impl From<String> for Halt {
    fn from(note: String) -> Self {
        Halt(Outcome::Failed, note)
    }
}

fn check(output: &Output) -> Result<(), Halt> {
    let outcome = match output.status {
        Status::Done => return Ok(()),
        Status::Refused => Outcome::Blocked,
        Status::Failed => Outcome::Failed,
        Status::Unknown => Outcome::Partial,
    };
    Err(Halt(outcome, output.text.clone()))
}

impl Replay<'_> {
    pub async fn run(&self) -> Ending {
        while let Some(op) = self.procedure.ops.get(self.at()) {
            self.state.borrow_mut().answer.clear();
            match self.operate(&op.kind).await {
                Ok(next) => self.state.borrow_mut().at = next,
                Err(Halt(outcome, note)) => {
                    let line = self.procedure.ops.get(self.at()).unwrap_or(op).line;
                    return Ending::new(
                        outcome,
                        format!("Stopped at line {line}. {}", self.masked(&note)),
                    );
                }
            }
        }
        if self.state.borrow().unanswered {
            let note = "The page still asks for a confirmation. Answer it, and add {action: \
                        dialog, value: accept} to the steps.";
            return Ending::new(Outcome::Partial, note);
        }
        match self.state.borrow().partial {
            true => Ending::new(Outcome::Partial, "The page holds more rows than were extracted."),
            false => Ending::new(Outcome::Done, ""),
        }
    }

    fn at(&self) -> usize {
        self.state.borrow().at
    }

    fn lookup(&self, name: &str) -> Result<String, String> {
        let state = self.state.borrow();
        let param = self.params.get(name).filter(|_| !state.values.contains_key(name));
        param.cloned().map_or_else(|| state.lookup(name), Ok)
    }

    fn text(&self, text: &str) -> Result<String, String> {
        template::text(text, &|name| self.lookup(name))
    }

    /// A page may echo a secret that went into a field which does not look secret.
    fn masked(&self, text: &str) -> String {
        let secrets = self.params.iter().filter(|(name, _)| self.procedure.is_secret(name));
        let mut text = text.to_owned();
        mask(&mut text, secrets.map(|(_, value)| value));
        text
    }

    /// Runs the current operation, and returns the next one's index.
    async fn operate(&self, kind: &Kind) -> Result<usize, Halt> {
        let at = self.at();
        match kind {
            Kind::Step { .. } => return self.steps().await,
            Kind::Jump(to) => return self.jump(*to),
            Kind::Branch { condition, otherwise } if !self.holds(condition).await? => {
                return Ok(*otherwise);
            }
            Kind::Branch { .. } => {}
            Kind::Each { items, item, end } if !self.next_item(items, item)? => return Ok(*end),
            Kind::Each { .. } => {}
            Kind::Tool { name, arguments, keep } => {
                self.tool(name, arguments, keep.as_deref()).await?
            }
            Kind::Read { target, after, keep } => self.read(target, after.as_deref(), keep).await?,
            Kind::Expect(condition) => self.expect(condition).await?,
            Kind::Collect(cells) => {
                let cells =
                    cells.iter().map(|(column, cell)| Ok((column.clone(), self.text(cell)?)));
                let cells = cells.collect::<Result<_, String>>()?;
                self.state.borrow_mut().collect(&self.procedure.name, cells)?;
            }
            Kind::UseTab(number) => {
                self.shown(
                    "use_tab",
                    json!({ "target": number.to_string() }),
                    self.stage.use_tab(*number),
                )
                .await?;
            }
            Kind::Pause(text) => check(&self.stage.pause(&self.text(text)?).await)?,
            Kind::Notify(text) => self.stage.notify(&self.text(text)?),
            Kind::Sentence(sentence) => self.delegate(sentence).await?,
        }
        Ok(at + 1)
    }

    /// Does `work` as a row of the timeline.
    async fn shown(
        &self,
        name: &str,
        arguments: Value,
        work: impl Future<Output = Output>,
    ) -> Result<Output, Halt> {
        self.stage.begin(self.at(), name, arguments);
        let mut output = work.await;
        output.text = self.masked(&output.text);
        self.stage.end(&output);
        check(&output).map(|()| output)
    }

    async fn call(&self, name: &str, arguments: &Value) -> Output {
        match BrowserCall::parse(name, arguments).expect("the compiler knows the tool") {
            Ok(call) => self.stage.call(call, Trust::Literal, &|_| {}).await,
            Err(error) => Output::failed(error.to_string()),
        }
    }

    fn jump(&self, to: usize) -> Result<usize, Halt> {
        let mut state = self.state.borrow_mut();
        if to < state.at && matches!(self.procedure.ops[to].kind, Kind::Branch { .. }) {
            state.rounds += 1;
        }
        match state.rounds > MAX_ROUNDS {
            true => Err(format!("`while` has gone round {MAX_ROUNDS} times.").into()),
            false => Ok(to),
        }
    }

    fn next_item(&self, items: &Items, item: &str) -> Result<bool, String> {
        let looping = self.state.borrow().is_looping();
        if !looping {
            let items = match items {
                Items::List(items) => {
                    Items::List(items.iter().map(|item| self.text(item)).collect::<Result<_, _>>()?)
                }
                table => table.clone(),
            };
            self.state.borrow_mut().enter(item, items)?;
        }
        Ok(self.state.borrow_mut().advance(usize::from(looping)))
    }

    async fn tool(&self, name: &str, arguments: &Value, keep: Option<&str>) -> Result<(), Halt> {
        let mut arguments = template::arguments("", arguments, &|name| self.lookup(name))?;
        if let Some(Value::String(url)) = arguments.get_mut("url") {
            *url = self.absolute(url).await;
        }
        let Output { text, dataset, .. } =
            self.shown(name, arguments.clone(), self.call(name, &arguments)).await?;
        let mut state = self.state.borrow_mut();
        state.partial |= dataset.as_ref().is_some_and(|rows| rows.partial);
        let is_text = extracts_text(&arguments);
        match (keep, &dataset) {
            (Some(keep), Some(rows)) if !is_text => {
                drop(state.tables.insert(keep.into(), rows.clone()))
            }
            (Some(keep), _) => {
                drop(state.values.insert(keep.into(), plain(&text, dataset.as_ref())))
            }
            (None, _) => state.answer = text,
        }
        state.extracted = dataset.filter(|_| !is_text).or(state.extracted.take());
        Ok(())
    }

    async fn holds(&self, condition: &Condition) -> Result<bool, Halt> {
        Ok(match condition {
            Condition::Page { target, state, timeout } => {
                let timeout = timeout.clone().or(Some("0".into()));
                let step = Step { timeout, ..Step::new(Action::Wait, Some(target), Some(state)) };
                let (output, report) = self
                    .one(template::step(&step, &|name| self.lookup(name))?, Trust::Literal)
                    .await;
                if report.is_some_and(|report| report.unresolved) {
                    return Ok(false);
                }
                check(&output).map(|()| true)?
            }
            Condition::Address(part) => self.stage.url().await.contains(&self.text(part)?),
            Condition::Compare { value, test, with } => {
                condition::compare(&self.text(value)?, test, &self.text(with)?)?
            }
        })
    }

    async fn expect(&self, condition: &Condition) -> Result<(), Halt> {
        let claim = match condition {
            Condition::Compare { value, test, with } => {
                format!("\"{}\" {test} \"{}\"", self.text(value)?, self.text(with)?)
            }
            Condition::Address(part) => format!("the address holds \"{}\"", self.text(part)?),
            Condition::Page { target, state, .. } => format!("{target} is {state}"),
        };
        let verdict = match self.holds(condition).await? {
            true => Output::done("As expected."),
            false => Output::failed(format!("This was expected, and is not so: {claim}.")),
        };
        self.shown("expect", json!({ "target": claim }), async { verdict }).await.map(drop)
    }

    /// The sentence counts as the user's words, so what came from a page goes beside it as data.
    async fn delegate(&self, sentence: &str) -> Result<(), Halt> {
        let data = RefCell::new(Vec::new());
        let sentence = template::text(sentence, &|name| {
            let value = self.lookup(name)?;
            if self.params.get(name) == Some(&value) {
                return Ok(value);
            }
            data.borrow_mut().push(format!("{{{{{name}}}}} is: {value}"));
            Ok(format!("{{{{{name}}}}}"))
        })?;
        let answer = self.stage.delegate(sentence, data.take()).await;
        self.state.borrow_mut().answer =
            answer.map_err(|ending| Halt(ending.outcome, ending.note))?;
        Ok(())
    }
}
