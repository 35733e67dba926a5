//! A procedure as one file, and as the name, domain and body that are edited apart.

use protocol::procedure::{Draft, Mistake};

use super::{
    Procedure,
    parse::is_prose,
    yaml::{self, Shape, scalar},
};

/// The text of a file. A byte-order mark decides the encoding.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 (in Excel, \"CSV UTF-8\").")),
    }
}

/// Checks `source`, and moves its name and domain out of the body where that loses nothing.
pub fn import(source: &str) -> Result<Draft, Mistake> {
    let whole = Procedure::parse(source)?;
    let is_heading = |line: &&str| {
        (line.starts_with("name:") || line.starts_with("domain:")) && !line.contains('#')
    };
    let rest: String =
        whole.source.split_inclusive('\n').filter(|line| !is_heading(line)).collect();
    let intact = Procedure::parse(&rest).is_ok_and(|rest| {
        rest.description == whole.description
            && rest.ops.len() == whole.ops.len()
            && !is_prose(&rest.source)
    });
    let body = if intact { rest } else { whole.source };
    Ok(Draft { id: String::new(), name: whole.name, domain: whole.domain, body })
}

/// The whole procedure as one file.
pub fn export(draft: &Draft) -> String {
    let own = Procedure::parse(&draft.body).unwrap_or_default();
    let heading = [("name", &draft.name, &own.name), ("domain", &draft.domain, &own.domain)];
    let missing = heading.iter().filter(|(_, value, own)| !value.is_empty() && own.is_empty());
    let root = yaml::read(&draft.body).ok().filter(|_| !is_prose(&draft.body));
    let lines = |indent: usize, end: &str| -> String {
        missing
            .clone()
            .map(|(key, value, _)| format!("{:indent$}{key}: {}{end}", "", scalar(value)))
            .collect()
    };
    let Some(root) = root else {
        let indented: String =
            draft.body.trim().lines().map(|line| format!("  {line}\n")).collect();
        let names: Vec<String> = own.params.iter().map(|param| scalar(&param.name)).collect();
        return format!("{}params: [{}]\nsteps: |\n{indented}", lines(0, "\n"), names.join(", "));
    };
    // Comments and a document marker stay on top.
    let start: usize = draft.body.split_inclusive('\n').take(root.line - 1).map(str::len).sum();
    let (top, rest) = draft.body.split_at(start);
    match (root.shape, rest.trim_start().strip_prefix('{')) {
        (Shape::Map(_), Some(inside)) => format!("{top}{{{}{inside}", lines(0, ", ")),
        (Shape::Map(_), None) => format!("{top}{}{rest}", lines(root.column - 1, "\n")),
        _ => format!(
            "{top}{}steps:\n{}",
            lines(0, "\n"),
            rest.lines().map(|line| format!("  {line}\n")).collect::<String>()
        ),
    }
}
