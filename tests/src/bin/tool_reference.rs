//! Writes `docs/tools.md` from the tools' declarations, or checks that it is current.

use std::{fmt::Write, fs};

use anyhow::{Result, ensure};
use clap::Parser;
use outrigger_tests::paths;
use protocol::{
    mode::Mode,
    tools::{Declaration, Flag, agent_catalogue, client_catalogue},
};
use serde_json::Value;

const INTRODUCTION: &str = "# Tools

`cargo xtask docs` writes this page from the declarations in `protocol/src/tools`. The descriptions
are the ones that models read. [Steps](steps.md) explains `act`, targets and snapshots.
";

#[derive(Parser)]
struct Arguments {
    /// Fail if the page is out of date, and leave it as it is
    #[arg(long)]
    check: bool,
}

fn main() -> Result<()> {
    let (file, page) = (paths::root().join("docs/tools.md"), page()?);
    if Arguments::parse().check {
        ensure!(
            fs::read_to_string(file)? == page,
            "docs/tools.md is stale: run `cargo xtask docs`"
        );
        return Ok(());
    }
    Ok(fs::write(file, page)?)
}

fn page() -> Result<String> {
    let mut page = String::from(INTRODUCTION);
    let for_agent = |tool: &Declaration| agent_catalogue().any(|other| other.name == tool.name);
    let for_clients = |tool: &Declaration| client_catalogue().any(|other| other.name == tool.name);
    let tools: Vec<_> =
        agent_catalogue().chain(client_catalogue().filter(|tool| !for_agent(tool))).collect();
    for mode in Mode::ALL {
        writeln!(page, "\n## {}: {}", mode.name(), mode.purpose().to_lowercase())?;
        for tool in tools.iter().filter(|tool| tool.mode == mode) {
            let audience = match (for_agent(tool), for_clients(tool)) {
                (true, false) => " Only the panel's agent has it.",
                (false, true) => " Only outside clients have it.",
                _ if tool.has(Flag::Core) => " It is in `--tools core`.",
                _ => "",
            };
            writeln!(page, "\n### `{}`\n\n{}{audience}", tool.name, tool.description())?;
            let rows = rows("", &tool.spec().schema);
            if !rows.is_empty() {
                writeln!(
                    page,
                    "\n| Argument | Type | Meaning |\n|---|---|---|\n{}",
                    rows.join("\n")
                )?;
            }
        }
    }
    Ok(page)
}

/// A table row for each property of an object, and for those of the objects in its lists.
fn rows(prefix: &str, object: &Value) -> Vec<String> {
    let mut rows = Vec::new();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let required = object["required"]
            .as_array()
            .is_some_and(|names| names.contains(&name.as_str().into()));
        let meaning = schema["description"]
            .as_str()
            .unwrap_or_default()
            .replace('|', "\\|")
            .replace('\n', " ");
        rows.push(format!(
            "| `{prefix}{name}`{} | {} | {meaning} |",
            if required { " (required)" } else { "" },
            kind(schema)
        ));
        rows.extend(self::rows(&format!("{prefix}{name}[]."), &schema["items"]));
    }
    rows
}

fn kind(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(choices), _) => choices
            .iter()
            .filter_map(Value::as_str)
            .map(|choice| format!("`{choice}`"))
            .collect::<Vec<_>>()
            .join(", "),
        (None, Some("array")) => format!("list of {}s", kind(&schema["items"])),
        (None, name) => name.unwrap_or("any").into(),
    }
}
