//! A run as OTLP spans with Langfuse's attributes.
//!
//! Nobody can tell which words of a message or a page are secret, so a trace holds none of them:
//! only our own names for things, the models' names, counts and times.

use protocol::{
    Timestamp,
    chat::{Body, Entry, Outcome, ToolRow},
    model::{ModelErrorKind, Usage},
    output::Status,
    provider::ModelName,
    routing::Workload,
    step::Action,
    tools::declaration,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::toolset::SINGLE_STEPS;

const NAME: &str = "outrigger-task";
const KIND_INTERNAL: u8 = 1;
const STATUS_ERROR: u8 = 2;

/// One call of a model.
#[derive(Clone, Debug)]
pub struct Generation {
    pub workload: Workload,
    pub model: ModelName,
    pub started: Timestamp,
    /// `None` if the run ended first.
    pub ended: Option<Timestamp>,
    pub usage: Usage,
    /// The names of the tools that it called.
    pub calls: Vec<String>,
    pub error: Option<ModelErrorKind>,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// 32 hex digits.
    pub id: String,
    pub chat: String,
    pub started: Timestamp,
    pub generations: Vec<Generation>,
}

struct Span {
    name: String,
    kind: &'static str,
    times: (Timestamp, Timestamp),
    failure: Option<String>,
    /// Named without the `langfuse.observation.` that they all begin with.
    attributes: Vec<(&'static str, String)>,
}

impl Trace {
    /// The body of an export request. `entries` are the rows that the run added to the timeline.
    pub fn to_otlp(&self, entries: &[Entry], ended: Timestamp) -> Value {
        let generations = self.generations.iter().map(|call| generation(call, ended));
        let tools = entries.iter().filter_map(|entry| match &entry.body {
            Body::Tool(row) => Some(tool(row, entry.at)),
            _ => None,
        });
        let spans =
            [root(entries, (self.started, ended))].into_iter().chain(generations).chain(tools);
        let spans: Value = spans.zip(0..).map(|(span, number)| self.encode(span, number)).collect();
        json!({ "resourceSpans": [{
            "resource": { "attributes": [attribute("service.name", "outrigger")] },
            "scopeSpans": [{
                "scope": { "name": "outrigger", "version": env!("CARGO_PKG_VERSION") },
                "spans": spans,
            }],
        }] })
    }

    /// Span 0 is the parent of the others.
    fn encode(&self, mut span: Span, number: u32) -> Value {
        let id = |number: u32| format!("{:.8}{:08x}", self.id, number + 1);
        let nanoseconds = |ms: Timestamp| format!("{ms}000000");
        span.attributes.push(("type", span.kind.into()));
        if let Some(failure) = &span.failure {
            span.attributes
                .extend([("level", "ERROR".into()), ("status_message", failure.clone())]);
        }
        let own = span.attributes.iter();
        let own =
            own.map(|(name, value)| attribute(&format!("langfuse.observation.{name}"), value));
        let shared = [attribute("langfuse.trace.name", NAME), attribute("session.id", &self.chat)];
        let mut encoded = json!({
            "traceId": self.id,
            "spanId": id(number),
            "name": span.name,
            "kind": KIND_INTERNAL,
            "startTimeUnixNano": nanoseconds(span.times.0),
            "endTimeUnixNano": nanoseconds(span.times.1),
            "attributes": own.chain(shared).collect::<Value>(),
        });
        if number > 0 {
            encoded["parentSpanId"] = id(0).into();
        }
        if let Some(message) = span.failure {
            encoded["status"] = json!({ "code": STATUS_ERROR, "message": message });
        }
        encoded
    }
}

fn attribute(key: &str, value: &str) -> Value {
    json!({ "key": key, "value": { "stringValue": value } })
}

fn root(entries: &[Entry], times: (Timestamp, Timestamp)) -> Span {
    let outcome = entries.iter().find_map(|entry| match entry.body {
        Body::Ending { outcome, .. } => Some(outcome),
        _ => None,
    });
    let output = json!({ "outcome": outcome.map_or(json!("paused"), |outcome| json!(outcome)) });
    Span {
        name: NAME.into(),
        kind: "agent",
        times,
        failure: (outcome == Some(Outcome::Failed)).then(|| "Failed".into()),
        attributes: vec![("output", output.to_string())],
    }
}

fn generation(call: &Generation, run_ended: Timestamp) -> Span {
    let Usage { input, cached, output, cost } = call.usage;
    // Langfuse adds the kinds up, so cached tokens are not also counted as input.
    let fresh = input.saturating_sub(cached);
    let usage = json!({ "input": fresh, "input_cached_tokens": cached, "output": output });
    let calls: Vec<&str> = call.calls.iter().map(|name| known(name)).collect();
    let mut attributes = vec![
        ("model.name", call.model.id.clone()),
        ("metadata.provider", call.model.provider.preset().id.into()),
        ("usage_details", usage.to_string()),
        ("output", json!({ "calls": calls }).to_string()),
    ];
    attributes.extend((cost > 0.0).then(|| ("cost_details", json!({ "total": cost }).to_string())));
    Span {
        name: call.workload.name().to_lowercase(),
        kind: "generation",
        times: (call.started, call.ended.unwrap_or(run_ended)),
        failure: call.error.map(|kind| format!("{kind:?}")),
        attributes,
    }
}

fn tool(row: &ToolRow, at: Timestamp) -> Span {
    let steps = row.arguments["steps"].as_array().into_iter().flatten();
    let actions: Vec<&Value> = steps
        .map(|step| &step["action"])
        .filter(|name| Action::deserialize(*name).is_ok())
        .collect();
    let mut attributes = vec![("output", json!({ "status": row.status }).to_string())];
    if !actions.is_empty() {
        attributes.push(("input", json!({ "actions": actions }).to_string()));
    }
    Span {
        name: known(&row.name).into(),
        kind: "tool",
        times: (at, at + row.duration_ms),
        failure: row.status.filter(|status| *status != Status::Done).map(|s| format!("{s:?}")),
        attributes,
    }
}

/// A name that a model made up could be any text.
fn known(name: &str) -> &str {
    if declaration(name).is_some() || SINGLE_STEPS.contains(&name) { name } else { "unknown" }
}
