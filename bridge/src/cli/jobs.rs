//! `call`, `run` and `replay`: each sends one request and reports its result.

use std::{
    io::Read,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use protocol::{
    bridge::{self, Request},
    mode::Tier,
    output::Output,
    provider::ModelName,
    tools::{Declaration, client_catalogue},
};
use serde_json::Value;

use super::{
    arguments::{Files, Saving},
    connection::Connection,
    terminal,
};
use crate::{home::Home, uploads};

/// Far more than any procedure or any tool's arguments need.
const MAX_TEXT_BYTES: u64 = 16 << 20;

#[derive(Args)]
struct Job {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Job {
    /// With `--json`, whatever goes wrong before the request is sent is reported as JSON too.
    async fn run(
        &self,
        home: &Home,
        saving: &Saving,
        session: Option<&str>,
        request: Result<Request>,
    ) -> Result<ExitCode> {
        let artifacts = saving.artifacts(home);
        let mut answered = false;
        let outcome = async {
            let request = request?;
            let show_steps = !matches!(&request, Request::Call { tool, .. } if tool != "chat");
            self.connection
                .with(home, async |caller| {
                    let client =
                        caller.client("terminal", "Terminal", session, terminal::can_ask())?;
                    let output =
                        terminal::follow(client.start(request), caller.yes, show_steps).await;
                    answered = true;
                    terminal::report(&output, &artifacts, self.json)
                })
                .await
        };
        match outcome.await {
            Err(error) if self.json && !answered => {
                terminal::report(&Output::failed(format!("{error:#}")), &artifacts, true)
            }
            outcome => outcome,
        }
    }
}

#[derive(Args)]
pub struct Call {
    /// See `outrigger tools`
    tool: String,
    /// The arguments as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// Calls share tabs and refs with others of the same session
    #[arg(long, value_name = "NAME", default_value = "call", env = "OUTRIGGER_SESSION")]
    session: String,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    job: Job,
}

impl Call {
    pub async fn run(self, home: &Home) -> Result<ExitCode> {
        self.job.run(home, &self.files.saving, Some(&self.session), self.request(home)).await
    }

    fn request(&self, home: &Home) -> Result<Request> {
        let tool = tool(&self.tool)?;
        let json = match self.arguments.as_str() {
            "-" => read_text(Path::new("-"))?,
            json => json.to_owned(),
        };
        let arguments: Value = json.parse().context("The arguments are not valid JSON")?;
        Ok(self.files.uploads(home)?.call(tool.name, arguments)?)
    }
}

fn tool(name: &str) -> Result<&'static Declaration> {
    client_catalogue().find(|tool| tool.name == name).with_context(|| {
        let names: Vec<_> = client_catalogue().map(|tool| tool.name).collect();
        format!("There is no tool named \"{name}\". The tools are {}.", names.join(", "))
    })
}

/// Lists the tools, or prints the schema of one.
pub fn describe(name: Option<&str>) -> Result<()> {
    let line = |tool: &Declaration| format!("{:<16} {}", tool.name, tool.description());
    let text = match name.map(tool).transpose()? {
        Some(tool) => format!("{}\n{:#}", tool.description(), tool.spec().schema),
        None => client_catalogue().map(line).collect::<Vec<_>>().join("\n"),
    };
    Ok(terminal::print(&text)?)
}

#[derive(Args)]
#[command(after_help = "A key for the model comes from OUTRIGGER_API_KEY.")]
pub struct Run {
    /// What to do, in your own words
    task: String,
    /// The page to start on
    #[arg(long)]
    url: Option<String>,
    /// Instead of the panel's model; compatible/ID is any Chat Completions server
    #[arg(long, value_name = "PROVIDER/ID")]
    model: Option<ModelName>,
    /// The address of the model's server
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// How many tools the model sees
    #[arg(long, value_parser = PossibleValuesParser::new(Tier::ALL.map(Tier::name))
        .try_map(|name| serde_json::from_value::<Tier>(name.into())))]
    tier: Option<Tier>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    job: Job,
}

impl Run {
    pub async fn run(self, home: &Home) -> Result<ExitCode> {
        self.job.run(home, &self.saving, None, self.request()).await
    }

    fn request(&self) -> Result<Request> {
        ensure!(!self.task.trim().is_empty(), "The task is empty.");
        let key = std::env::var(crate::KEY_VARIABLE).ok();
        Ok(Request::Run(bridge::Task {
            text: self.task.clone(),
            url: self.url.clone(),
            model: self.model.clone(),
            base_url: self.base_url.clone(),
            key: key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()),
            tier: self.tier,
        }))
    }
}

#[derive(Args)]
pub struct Replay {
    /// The procedure's YAML, or - to read it from standard input
    file: PathBuf,
    /// The page to start on
    #[arg(long)]
    url: Option<String>,
    /// Give a parameter its value
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Run once for each row of this CSV or XLSX file
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// A file that `upload` steps may name
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    job: Job,
}

impl Replay {
    pub async fn run(self, home: &Home) -> Result<ExitCode> {
        self.job.run(home, &self.saving, None, self.request()).await
    }

    fn request(&self) -> Result<Request> {
        let mut values = std::collections::BTreeMap::new();
        for pair in &self.set {
            let (name, value) =
                pair.split_once('=').with_context(|| format!("--set {pair} is not NAME=VALUE."))?;
            if values.insert(name.trim().to_owned(), value.to_owned()).is_some() {
                bail!("--set gives {name} twice.");
            }
        }
        Ok(Request::Replay(bridge::Replay {
            source: read_text(&self.file)?,
            url: self.url.clone(),
            values,
            rows: uploads::read_all(self.rows.as_slice())?.pop(),
            files: uploads::read_all(&self.attach)?,
        }))
    }
}

/// Reads a file, or standard input for `-`. A byte-order mark decides the encoding.
fn read_text(path: &Path) -> Result<String> {
    let name = path.display();
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).with_context(|| format!("Could not open {name}"))?),
    };
    let mut bytes = Vec::new();
    let read = source.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes);
    let length = read.with_context(|| format!("Could not read {name}"))? as u64;
    ensure!(length <= MAX_TEXT_BYTES, "{name} is larger than {} MB.", MAX_TEXT_BYTES >> 20);
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "{name} is not UTF-8 text. Save it as UTF-8.");
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_changes_nothing_and_a_legacy_encoding_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            read_text(file.path())
        };
        for bytes in [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\x00"] {
            assert_eq!(read(bytes).unwrap(), "é");
        }
        assert!(read(b"\xe9").unwrap_err().to_string().contains("not UTF-8"));
    }
}
