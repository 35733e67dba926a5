//! Reads a procedure's heading and parameters.

use protocol::procedure::{Mistake, Param};

use super::{
    Kind, Op, Procedure,
    compile::Compiler,
    outline::domain_of,
    yaml::{self, Node, Parsed, Shape},
};

const KEYS: [&str; 6] = ["name", "description", "domain", "params", "steps", "$schema"];
const PARAM_KEYS: [&str; 5] = ["name", "description", "example", "default", "secret"];

impl Procedure {
    /// Reads YAML, a bare list of steps, or free-form text for the agent.
    pub fn parse(source: &str) -> Result<Self, Mistake> {
        let source = source.trim_start_matches('\u{feff}');
        Self::read(source).or_else(|mistake| match as_typed(source) {
            typed if typed == source => Err(mistake),
            typed => Self::read(&typed),
        })
    }

    fn read(source: &str) -> Result<Self, Mistake> {
        let mut procedure = Procedure { source: source.into(), ..Procedure::default() };
        if is_prose(source) {
            procedure.params = prose_params(source);
            procedure.ops = vec![Op { line: 1, kind: Kind::Sentence(source.trim().into()) }];
            return Ok(procedure);
        }
        let root = yaml::read(source)?;
        let steps = match root.shape {
            Shape::Map(_) => procedure.read_heading(&root)?,
            _ => &root,
        };
        procedure.ops = Compiler::compile(&procedure.params, steps)?;
        Ok(procedure)
    }

    /// Returns the steps.
    fn read_heading<'a>(&mut self, root: &'a Node) -> Parsed<&'a Node> {
        let fields = root.fields()?;
        if fields.get("steps").is_none() && fields.get("action").is_some() {
            return Err(
                root.mistake("This is one step. Put `steps:` above it and a dash before it.")
            );
        }
        fields.allow(&KEYS)?;
        self.name = fields.optional("name")?.unwrap_or_default().trim().into();
        self.description = fields.optional("description")?.unwrap_or_default().trim().into();
        if let Some(domain) = fields.optional("domain")? {
            let place = fields.need("domain")?;
            self.domain = domain_of(&domain).map_err(|error| place.mistake(error))?;
        }
        if let Some(params) = fields.get("params") {
            self.params = read_params(params)?;
        }
        fields.need("steps")
    }
}

/// Undoes what copying from a chat or a web page does to YAML: a code fence around it, and
/// no-break spaces in place of the ones that give it its structure. Every line keeps its number.
fn as_typed(source: &str) -> String {
    let is_fenced = source.trim_start().starts_with("```") && source.trim_end().ends_with("\n```");
    let has_plain_spaces = source.contains(' ');
    let mut typed = String::new();
    for line in source.split_inclusive('\n') {
        if is_fenced && line.starts_with("```") {
            typed.push('\n');
            continue;
        }
        let mut last = ' ';
        for c in line.chars() {
            let gives_structure = !has_plain_spaces || matches!(last, ' ' | ':' | '-' | ',');
            last = if c == '\u{a0}' && gives_structure { ' ' } else { c };
            typed.push(last);
        }
    }
    typed
}

/// Text with any sign of structure is held to the format, so that a slip in a procedure is
/// reported rather than handed to a model.
pub(super) fn is_prose(source: &str) -> bool {
    let structured = |line: &str| {
        let line = line.trim_start();
        let key =
            line.split_once(':').map(|(key, _)| key.trim_matches(['-', ' ', '{', '[', '"', '\'']));
        line.starts_with("- ") && source.trim_start().starts_with('-')
            || line.starts_with("- {") && !line.starts_with("- {{")
            || key.is_some_and(|key| {
                KEYS.contains(&key) || ["action", "tool", "expect"].contains(&key)
            })
    };
    let mut lines = source
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let opens_as_data =
        source.trim_start().starts_with(['{', '[']) && !source.trim_start().starts_with("{{");
    source.len() <= yaml::MAX_BYTES
        && !opens_as_data
        && lines.clone().next().is_some()
        && !lines.any(structured)
}

/// Free-form text has nowhere to declare parameters, so its placeholders are them.
fn prose_params(source: &str) -> Vec<Param> {
    let mut seen = std::collections::HashSet::new();
    let names = super::template::names(source).filter(|name| seen.insert(*name));
    names.map(|name| Param { name: name.into(), ..Param::default() }).collect()
}

fn read_params(node: &Node) -> Parsed<Vec<Param>> {
    /// More than any form has fields.
    const MAX_PARAMS: usize = 500;
    let params: Vec<(&Node, Param)> = match &node.shape {
        Shape::List(items) => {
            items.iter().map(|item| Ok((item, read_param(None, item)?))).collect::<Parsed<_>>()?
        }
        Shape::Text(_) => {
            return Err(node.mistake("List the parameters in brackets, as in [first_name, email]."));
        }
        _ => node
            .fields()?
            .entries
            .iter()
            .map(|(_, key, value)| Ok((*key, read_param(Some(key), value)?)))
            .collect::<Parsed<_>>()?,
    };
    if params.len() > MAX_PARAMS {
        return Err(node.mistake(format!("There are more than {MAX_PARAMS} parameters.")));
    }
    for (position, (place, param)) in params.iter().enumerate() {
        if params[..position].iter().any(|(_, other)| other.name == param.name) {
            return Err(place.mistake(format!("`{}` is listed twice. Remove one.", param.name)));
        }
    }
    Ok(params.into_iter().map(|(_, param)| param).collect())
}

/// `key` is its name, if the parameters are written as a mapping.
fn read_param(key: Option<&Node>, node: &Node) -> Parsed<Param> {
    if let Shape::Text(text) = &node.shape {
        let default = key.map(|_| text.clone());
        return Ok(Param { name: name(key.unwrap_or(node))?, default, ..Param::default() });
    }
    let fields = node.fields()?;
    fields.allow(&PARAM_KEYS)?;
    let param = Param {
        name: name(key.map_or_else(|| fields.need("name"), Ok)?)?,
        description: fields.optional("description")?.unwrap_or_default(),
        example: fields.optional("example")?.unwrap_or_default(),
        default: fields.optional("default")?,
        secret: fields.get("secret").map_or(Ok(false), Node::flag)?,
    };
    if param.secret && (param.default.is_some() || !param.example.is_empty()) {
        return Err(node
            .mistake("A secret is never stored in a procedure. Remove its default and example."));
    }
    Ok(param)
}

/// The name of a parameter, variable or dataset.
pub(super) fn name(node: &Node) -> Parsed<String> {
    let name = node.text()?.trim();
    match !name.is_empty() && !name.contains(['{', '}', '.', '=', '\n']) {
        true => Ok(name.into()),
        false => {
            Err(node
                .mistake("A name cannot be empty or hold { } . or =. Write it like first_name."))
        }
    }
}
