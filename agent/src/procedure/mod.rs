//! Procedures: a job written down once and repeated with no model.
//!
//! The YAML is compiled to a flat list of operations, so that a replay's whole state is plain
//! data, which can be stored when it stops and taken up again.

mod compile;
mod condition;
pub mod draft;
mod file;
mod outline;
mod parse;
mod repair;
mod replay;
pub mod results;
pub mod rows;
pub mod schedule;
mod schema;
mod state;
mod template;
#[cfg(test)]
mod tests;
mod yaml;

use std::ops::Range;

use protocol::{
    procedure::{Param, Values},
    step::{Action, Step},
};
use serde_json::Value;

use self::condition::Condition;
pub use self::{
    file::{decode, export, import},
    outline::{home_page, is_on},
    repair::apply as apply_repair,
    replay::{Replay, Stage, Trust},
    schema::schema,
    state::State,
};

#[derive(Clone, Debug, Default)]
pub struct Procedure {
    pub name: String,
    pub description: String,
    /// A host, with a port if it has one. Empty if the procedure suits any site.
    pub domain: String,
    pub params: Vec<Param>,
    ops: Vec<Op>,
    source: String,
}

#[derive(Clone, Debug)]
struct Op {
    line: usize,
    kind: Kind,
}

/// Text in these may hold `{{placeholders}}`.
#[derive(Clone, Debug)]
enum Kind {
    /// `span` is where its target stands in the source.
    Step {
        step: Step,
        span: Option<Range<usize>>,
    },
    Tool {
        name: &'static str,
        arguments: Value,
        keep: Option<String>,
    },
    Read {
        target: String,
        after: Option<String>,
        keep: String,
    },
    Expect(Condition),
    /// Goes on at `otherwise` unless the condition holds.
    Branch {
        condition: Condition,
        otherwise: usize,
    },
    Jump(usize),
    /// Takes the next item, or goes on at `end`.
    Each {
        items: Items,
        item: String,
        end: usize,
    },
    Collect(Vec<(String, String)>),
    UseTab(usize),
    Pause(String),
    Notify(String),
    Sentence(String),
}

#[derive(Clone, Debug)]
enum Items {
    Table(String),
    List(Vec<String>),
}

impl Procedure {
    /// Checks the values given for one run, and adds the defaults.
    pub fn complete(&self, given: &Values) -> Result<Values, String> {
        self.refuse_strangers(given)?;
        let value = |param: &Param| given.get(&param.name).or(param.default.as_ref()).cloned();
        let missing = self.params.iter().filter(|param| value(param).is_none());
        let missing: Vec<&str> = missing.map(|param| param.name.as_str()).collect();
        if !missing.is_empty() {
            return Err(format!("Give a value for {}.", missing.join(", ")));
        }
        Ok(self
            .params
            .iter()
            .filter_map(|param| Some((param.name.clone(), value(param)?)))
            .collect())
    }

    /// A misspelt name would otherwise leave its parameter at the default.
    fn refuse_strangers(&self, given: &Values) -> Result<(), String> {
        let names: Vec<&str> = self.params.iter().map(|param| param.name.as_str()).collect();
        match given.keys().find(|name| !names.contains(&name.as_str())) {
            Some(name) => Err(format!("There is no parameter `{name}`. {}", suggest(name, &names))),
            None => Ok(()),
        }
    }

    pub fn is_secret(&self, name: &str) -> bool {
        self.params.iter().any(|param| param.secret && param.name == name)
    }

    /// Whether it starts by opening an address, and so needs no page to start on.
    pub fn opens_its_page(&self) -> bool {
        self.first_address().is_some_and(|address| !address.starts_with('/'))
    }

    /// Whether it starts by opening an address or a path.
    pub fn navigates_first(&self) -> bool {
        self.first_address().is_some()
    }

    fn first_address(&self) -> Option<&str> {
        self.ops.iter().find(|op| !matches!(op.kind, Kind::Each { .. }))?.address()
    }

    pub fn is_finished(&self, state: &State) -> bool {
        state.at >= self.ops.len()
    }

    /// The text from the line at which a replay stopped.
    pub fn remainder(&self, state: &State) -> String {
        let before = self.ops.get(state.at).map_or(usize::MAX, |op| op.line - 1);
        self.source.split_inclusive('\n').skip(before).collect()
    }
}

impl Op {
    /// The address that it opens.
    fn address(&self) -> Option<&str> {
        match &self.kind {
            Kind::Step { step, .. } if step.action == Action::Navigate => step.value.as_deref(),
            Kind::Tool { arguments, .. } => arguments["url"].as_str(),
            _ => None,
        }
    }
}

/// Whether an `extract` with these arguments gives one text, and not rows.
fn extracts_text(arguments: &Value) -> bool {
    matches!(arguments["kind"].as_str(), Some("text" | "value" | "html"))
}

/// Names the word that was probably meant, or else all that would do.
fn suggest(word: &str, choices: &[&str]) -> String {
    let likeness =
        |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), &choice.to_lowercase());
    let best = choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match best {
        Some(best) if likeness(best) > 0.8 => format!("Did you mean `{best}`?"),
        Some(_) => format!("Use one of: {}.", choices.join(", ")),
        None => "There are none.".into(),
    }
}
