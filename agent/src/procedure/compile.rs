//! Checks the lines under `steps`, and compiles them to operations.

mod calls;

use std::collections::HashMap;

use protocol::{
    procedure::Param,
    step::{Action, Step},
    target::Target,
};

use self::calls::STEP_KEYS;
pub(super) use self::calls::{ACTIONS, tool_names};
use super::{
    Items, Kind, Op,
    condition::{Condition, TESTS},
    parse::name,
    suggest, template,
    yaml::{Fields, Node, Parsed, Shape},
};

/// The key that gives a line its kind, followed by the other keys that it takes.
const FORMS: [&[&str]; 9] = [
    &["expect", "timeout"],
    &["read", "after", "as"],
    &["if", "then", "else"],
    &["while", "steps"],
    &["for_each", "as", "steps"],
    &["collect"],
    &["use_tab"],
    &["pause"],
    &["notify"],
];

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Value,
    Secret,
    Table,
    Item,
}

pub(super) struct Compiler {
    ops: Vec<Op>,
    known: HashMap<String, Sort>,
}

impl Compiler {
    pub fn compile(params: &[Param], steps: &Node) -> Parsed<Vec<Op>> {
        let sort = |param: &Param| if param.secret { Sort::Secret } else { Sort::Value };
        let known = params.iter().map(|param| (param.name.clone(), sort(param))).collect();
        let mut compiler = Compiler { ops: Vec::new(), known };
        compiler.block(steps)?;
        Ok(compiler.ops)
    }

    fn push(&mut self, node: &Node, kind: Kind) -> usize {
        self.ops.push(Op { line: node.line, kind });
        self.ops.len() - 1
    }

    /// Points the operation at `from` to the one that is compiled next.
    fn land(&mut self, from: usize) {
        let here = self.ops.len();
        if let Kind::Branch { otherwise: to, .. } | Kind::Jump(to) | Kind::Each { end: to, .. } =
            &mut self.ops[from].kind
        {
            *to = here;
        }
    }

    fn block(&mut self, node: &Node) -> Parsed<()> {
        match &node.shape {
            Shape::List(lines) if !lines.is_empty() => {
                lines.iter().try_for_each(|line| self.line(line))
            }
            Shape::List(_) | Shape::Empty => Err(node.mistake(
                "There are no steps. Add a line such as - {action: click, target: Save}.",
            )),
            _ => self.line(node),
        }
    }

    fn line(&mut self, node: &Node) -> Parsed<()> {
        let fields = match &node.shape {
            Shape::Map(_) => node.fields()?,
            Shape::Text(text) if !text.trim().is_empty() => {
                let sentence = self.public_text(node)?;
                self.push(node, Kind::Sentence(sentence.trim().into()));
                return Ok(());
            }
            _ => {
                return Err(node.mistake(
                    "A step is a sentence, or keys such as {action: click, target: Save}.",
                ));
            }
        };
        let is_call = fields.get("tool").or(fields.get("action")).is_some();
        let form = FORMS.iter().find(|form| !is_call && fields.get(form[0]).is_some());
        let Some(keys) = form else {
            let kind = self.call(&fields)?;
            self.push(node, kind);
            return Ok(());
        };
        fields.allow(keys)?;
        let subject = fields.need(keys[0])?;
        let kind = match keys[0] {
            "if" => return self.branch(&fields),
            "while" | "for_each" => return self.repeat(&fields),
            "expect" => self.expectation(&fields)?,
            "read" => Kind::Read {
                target: self.target(subject)?,
                after: fields.get("after").map(|after| self.text(after)).transpose()?,
                keep: self.define(fields.need("as")?, Sort::Value)?,
            },
            "collect" => {
                let cell = |(column, _, value): &(&str, &Node, &Node)| {
                    Ok((column.to_string(), self.public_text(value)?))
                };
                Kind::Collect(subject.fields()?.entries.iter().map(cell).collect::<Parsed<_>>()?)
            }
            "use_tab" => Kind::UseTab(tab_number(subject)?),
            "pause" => Kind::Pause(self.public_text(subject)?),
            _ => Kind::Notify(self.public_text(subject)?),
        };
        self.push(node, kind);
        Ok(())
    }

    /// The error for a line that has none of the keys that give it a kind.
    fn unknown(fields: &Fields) -> protocol::procedure::Mistake {
        let kinds: Vec<&str> =
            ["action", "tool"].into_iter().chain(FORMS.map(|form| form[0])).collect();
        match fields.entries.first() {
            Some((key, place, _)) if ACTIONS.contains(key) => {
                place.mistake(format!("Write this step as {{action: {key}, target: …, value: …}}."))
            }
            Some((key, place, _)) if STEP_KEYS.contains(key) => {
                place.mistake("This step has no `action`. Add one, such as action: click.")
            }
            _ => fields
                .allow(&kinds)
                .err()
                .unwrap_or_else(|| fields.node.mistake("This step is empty. Remove it.")),
        }
    }

    fn branch(&mut self, fields: &Fields) -> Parsed<()> {
        let condition = self.condition(fields.need("if")?)?;
        let mut skip = self.push(fields.node, Kind::Branch { condition, otherwise: 0 });
        self.block(fields.need("then")?)?;
        if let Some(otherwise) = fields.get("else") {
            let over = self.push(fields.node, Kind::Jump(0));
            self.land(std::mem::replace(&mut skip, over));
            self.block(otherwise)?;
        }
        self.land(skip);
        Ok(())
    }

    fn repeat(&mut self, fields: &Fields) -> Parsed<()> {
        let kind = match fields.get("while") {
            Some(condition) => Kind::Branch { condition: self.condition(condition)?, otherwise: 0 },
            None => {
                let items = self.items(fields.need("for_each")?)?;
                let item = fields.get("as").map_or(Ok("item".into()), name)?;
                if self.known.insert(item.clone(), Sort::Item).is_some() {
                    return Err(fields.node.mistake(format!(
                        "`{item}` is in use. Give this loop another name with `as`."
                    )));
                }
                Kind::Each { items, item, end: 0 }
            }
        };
        let head = self.push(fields.node, kind);
        self.block(fields.need("steps")?)?;
        self.push(fields.node, Kind::Jump(head));
        self.land(head);
        if let Kind::Each { item, .. } = &self.ops[head].kind {
            self.known.remove(item);
        }
        Ok(())
    }

    fn items(&self, node: &Node) -> Parsed<Items> {
        if let Shape::List(items) = &node.shape {
            return items
                .iter()
                .map(|item| self.public_text(item))
                .collect::<Parsed<_>>()
                .map(Items::List);
        }
        let table = node.text()?.trim_matches(['{', '}', ' ']);
        match self.known.get(table) {
            Some(Sort::Table) => Ok(Items::Table(table.into())),
            _ => Err(node.mistake(format!(
                "No earlier step keeps rows as `{table}`. Add {{tool: extract, kind: table, as: \
                 {table}}}, or give a list in brackets."
            ))),
        }
    }

    /// An expectation about the page is a `wait`, and so shares a batch with the steps around it.
    fn expectation(&self, fields: &Fields) -> Parsed<Kind> {
        Ok(match self.condition(fields.need("expect")?)? {
            Condition::Page { target, state, timeout } => {
                let timeout = calls::timeout(fields)?.or(timeout);
                Kind::Step {
                    step: Step { timeout, ..Step::new(Action::Wait, Some(&target), Some(state)) },
                    span: None,
                }
            }
            other => Kind::Expect(other),
        })
    }

    fn condition(&self, node: &Node) -> Parsed<Condition> {
        if !matches!(node.shape, Shape::Map(_)) {
            return Ok(Condition::Page {
                target: self.target(node)?,
                state: "visible",
                timeout: None,
            });
        }
        let fields = node.fields()?;
        fields.allow(&[&["visible", "hidden", "url", "value", "timeout"][..], &TESTS].concat())?;
        if let Some(state) =
            ["visible", "hidden"].into_iter().find(|state| fields.get(state).is_some())
        {
            fields.allow(&[state, "timeout"])?;
            let target = self.target(fields.need(state)?)?;
            return Ok(Condition::Page { target, state, timeout: calls::timeout(&fields)? });
        }
        if let Some(part) = fields.get("url") {
            fields.allow(&["url"])?;
            return Ok(Condition::Address(self.public_text(part)?));
        }
        let test = TESTS.into_iter().find(|test| fields.get(test).is_some());
        let test = test.ok_or_else(|| {
            node.mistake(format!("Say how to test the value, with one of: {}.", TESTS.join(", ")))
        })?;
        fields.allow(&["value", test])?;
        Ok(Condition::Compare {
            value: self.public_text(fields.need("value")?)?,
            test,
            with: self.public_text(fields.need(test)?)?,
        })
    }

    fn define(&mut self, node: &Node, sort: Sort) -> Parsed<String> {
        let name = name(node)?;
        match self.known.insert(name.clone(), sort) {
            Some(earlier) if earlier != sort => {
                Err(node.mistake(format!("`{name}` is in use. Choose another name.")))
            }
            _ => Ok(name),
        }
    }

    /// Text whose placeholders are all known.
    fn text(&self, node: &Node) -> Parsed<String> {
        let text = node.text()?;
        for name in template::names(text) {
            let (base, column) =
                name.split_once('.').map_or((name, false), |(base, _)| (base, true));
            let fix = match self.known.get(base) {
                Some(Sort::Item) => continue,
                Some(Sort::Table) => format!("Go through its rows with for_each: {base}."),
                Some(_) if !column => continue,
                _ => {
                    let mut known: Vec<&str> = self.known.keys().map(String::as_str).collect();
                    known.sort_unstable();
                    let near = Some(suggest(base, &known)).filter(|hint| hint.ends_with('?'));
                    near.unwrap_or(format!("Add it to the parameters, as in params: [{base}]."))
                }
            };
            return Err(node.mistake(format!("{{{{{name}}}}} has no value here. {fix}")));
        }
        Ok(text.into())
    }

    /// Text that is shown, stored or sent to a model.
    fn public_text(&self, node: &Node) -> Parsed<String> {
        let text = self.text(node)?;
        if let Some(name) =
            template::names(&text).find(|name| self.known.get(*name) == Some(&Sort::Secret))
        {
            return Err(node
                .mistake(format!("`{name}` is secret, so only a fill or type step may use it.")));
        }
        Ok(text)
    }

    fn target(&self, node: &Node) -> Parsed<String> {
        let text = self.public_text(node)?;
        match text.parse::<Target>().map_err(|error| node.mistake(error.to_string()))? {
            Target::Ref(_) => Err(node.mistake(
                "A ref does not outlast its page. Name the element, as in button \"Save\".",
            )),
            _ => Ok(text),
        }
    }
}

fn tab_number(node: &Node) -> Parsed<usize> {
    let advice = "Give a number: 1 is the tab that the run began in, 2 the first that it opened.";
    node.text()?.parse().ok().filter(|number| *number > 0).ok_or_else(|| node.mistake(advice))
}
