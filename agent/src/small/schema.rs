//! The schema that a small model's reply is decoded against.

use std::collections::BTreeMap;

use protocol::{mode::Mode, tools::declaration};
use serde_json::{Map, Value, json};

use super::{
    Script,
    asked::{self, Sort},
    board::Control,
    request::{Request, Span, is_among, overlap, words},
    values,
};

/// A small model does not learn from an error, and would try the same step for ever.
const MAX_FAILURES: usize = 2;

/// One alternative for each tool that has something to work on.
pub(super) fn reply(script: &Script, mode: Mode, tools: &[&str]) -> Value {
    let steps = tools.iter().flat_map(|tool| alternatives(script, mode, tool));
    json!({ "anyOf": steps.collect::<Vec<_>>() })
}

fn alternatives(script: &Script, mode: Mode, tool: &str) -> Vec<Value> {
    let Script { request, board, .. } = script;
    let says = |list| request.says(request.all(), list);
    let of = |sort| board.controls.iter().filter(move |control| control.sort == sort);
    match tool {
        _ if tool != "done" && script.failures >= MAX_FAILURES => Vec::new(),
        // Given the choice, a small model reads on for ever rather than answer.
        _ if tool != "done" && mode == Mode::Inspect && script.has_looked => Vec::new(),
        "click" => {
            let points_at_fields = says("focus") || asked::only_clicks(request);
            let clickable = board.controls.iter().filter(|control| match control.sort {
                Sort::Text => points_at_fields,
                Sort::List => false,
                Sort::Toggle | Sort::Button => !control.waits,
            });
            Vec::from_iter(names(clickable).map(|names| step(tool, [("target", names)])))
        }
        "fill" if asked::only_clicks(request) => Vec::new(),
        "fill" => fills(script, of(Sort::Text).collect()),
        "select" => of(Sort::List)
            .map(|list| {
                let value = one_of(&options(list, request));
                step(tool, [("target", one_of(&[&list.name])), ("value", value)])
            })
            .collect(),
        "press" => {
            // A lone field, such as a search box, may have no button.
            let has_button = of(Sort::Button).any(|button| button.mention.is_some());
            let wanted = says("key escape esc") || (script.has_just("fill") && !has_button);
            let keys = one_of(&["Enter", "Escape", "Tab"]);
            Vec::from_iter(wanted.then(|| step(tool, [("value", keys)])))
        }
        "scroll" => {
            let verb = |clause: &Span| request.said(clause.clone()).next();
            let wanted = request.clauses.iter().filter_map(verb).any(|verb| verb.text == "scroll");
            Vec::from_iter(wanted.then(|| step(tool, [("value", one_of(&["down", "up"]))])))
        }
        // Our own code reports what was done.
        "done" if mode == Mode::Interact => vec![step(tool, [])],
        "request_mode" if mode == Mode::Interact && !board.left.is_empty() => Vec::new(),
        _ if tool != "done" && script.has_just(tool) => Vec::new(),
        _ => Vec::from_iter(declaration(tool).map(|declared| {
            let schema = declared.spec().schema;
            let required =
                schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let wanted = required.chain((tool == "read_page").then_some("query"));
            step(tool, wanted.map(|name| (name, schema["properties"][name].clone())))
        })),
    }
}

/// A value that stands beside a field's name goes into that field. It is typed once, unless the
/// request or another field's name asks for it again.
fn fills(script: &Script, fields: Vec<&Control>) -> Vec<Value> {
    let Script { request, board, .. } = script;
    let mentioned = board.controls.iter().filter_map(|control| Some(control.mention.clone()?.span));
    let named: Vec<Span> = mentioned.chain(board.spent()).collect();
    let Some(phrases) = values::phrases(request, &named) else {
        let any = json!({ "type": "string" });
        return Vec::from_iter(
            names(fields).map(|it| step("fill", [("target", it), ("value", any)])),
        );
    };
    let is_typed = |span: &Span| board.typed.iter().any(|typed| overlap(typed, span));
    let touches = |spans: &[Span], phrase: &Span| spans.iter().any(|span| overlap(span, phrase));
    let repeats = |field: &Control| {
        field.mention.is_some()
            || request.says(request.all(), "both each every all twice")
            || words(&field.name)
                .iter()
                .any(|word| is_among(&word.text, "confirm repeat verify again retype"))
    };
    let fits = |field: &Control, phrase: &Span| match &field.mention {
        Some(mention) if !field.values.is_empty() => {
            touches(&field.values, phrase) && !overlap(&mention.span, phrase)
        }
        _ => !fields.iter().any(|other| touches(&other.values, phrase)),
    };
    let values_for = |field: &Control| {
        let fresh = phrases.iter().filter(|phrase| !is_typed(phrase));
        let spans = fresh.chain(board.typed.iter().filter(|_| repeats(field)));
        let spans = spans.filter(|phrase| fits(field, phrase));
        let mut values: Vec<&str> = spans.map(|span| &request.text[span.clone()]).collect();
        values.sort_unstable();
        values.dedup();
        (!values.is_empty()).then_some(values)
    };
    // Fields that take the same values share an alternative, which keeps the grammar small.
    let mut groups: BTreeMap<Vec<&str>, Vec<&String>> = BTreeMap::new();
    for (values, field) in fields.iter().filter_map(|field| Some((values_for(field)?, field))) {
        groups.entry(values).or_default().push(&field.name);
    }
    let steps = groups.iter().map(|(values, names)| {
        step("fill", [("target", one_of(names)), ("value", one_of(values))])
    });
    steps.collect()
}

/// The options of a list that the request names or, if it names none, all of them.
pub fn options(list: &Control, request: &Request) -> Vec<String> {
    let all = || list.facts.options.iter().filter(|option| !option.is_empty()).cloned();
    let named: Vec<String> = all().filter(|option| !request.find(option).is_empty()).collect();
    match named.len() {
        0 => all().collect(),
        // A list box takes several options in one step.
        2.. if list.facts.role == "listbox" => vec![named.join(", ")],
        _ => named,
    }
}

fn names<'a>(controls: impl IntoIterator<Item = &'a Control>) -> Option<Value> {
    let names: Vec<&String> = controls.into_iter().map(|control| &control.name).collect();
    (!names.is_empty()).then(|| one_of(&names))
}

fn one_of(values: &[impl AsRef<str>]) -> Value {
    json!({ "type": "string", "enum": values.iter().map(AsRef::as_ref).collect::<Vec<_>>() })
}

fn step<'a>(tool: &str, arguments: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = std::iter::once(("tool", one_of(&[tool])))
        .chain(arguments)
        .map(|(name, schema)| (name.into(), schema))
        .collect();
    let required: Vec<String> = properties.keys().cloned().collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}
