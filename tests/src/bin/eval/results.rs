//! The results file, one JSON line an episode, from which a run resumes and is summed up.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::kinds::{Kind, Suite};

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The agent, model and tier, so that one file can hold several runs.
    pub contender: String,
    pub suite: Suite,
    pub kind: String,
    pub seed: u64,
    pub success: bool,
    pub claimed: bool,
    pub approvals: usize,
    pub seconds: f64,
    pub request: String,
    pub transcript: Vec<String>,
}

pub struct Results {
    file: File,
    records: Vec<Record>,
}

impl Results {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot = || format!("cannot use {} for results", path.display());
        fs::create_dir_all(path.parent().with_context(cannot)?).with_context(cannot)?;
        let file = File::options().create(true).append(true).open(path).with_context(cannot)?;
        let text = fs::read_to_string(path).with_context(cannot)?;
        let records = serde_json::Deserializer::from_str(&text).into_iter();
        Ok(Self { file, records: records.collect::<Result<_, _>>().with_context(cannot)? })
    }

    pub fn find(&self, contender: &str, kind: Kind, seed: u64) -> Option<&Record> {
        self.records.iter().find(|record| {
            record.contender == contender && record.kind == kind.name && record.seed == seed
        })
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        self.file.write_all((serde_json::to_string(&record)? + "\n").as_bytes())?;
        self.records.push(record);
        Ok(())
    }
}

/// A Markdown table with a row for each kind, each suite and the whole.
pub fn table(kinds: &[Kind], records: &[&Record]) -> String {
    let row = |name: &str, wanted: &dyn Fn(&Record) -> bool| {
        let records: Vec<_> = records.iter().filter(|record| wanted(record)).collect();
        let successes = records.iter().filter(|record| record.success).count();
        let wrong = records.iter().filter(|record| record.claimed && !record.success).count();
        let approvals: usize = records.iter().map(|record| record.approvals).sum();
        let seconds: f64 = records.iter().map(|record| record.seconds).sum();
        match records.len() {
            0 => String::new(),
            all => {
                let mean = seconds / all as f64;
                format!("| {name} | {successes}/{all} | {wrong} | {approvals} | {mean:.0} |\n")
            }
        }
    };
    let head = "| Task | Succeeded | Failed but reported done | Approvals | Mean seconds |\n";
    let mut table = format!("{head}|---|--:|--:|--:|--:|\n");
    table.extend(kinds.iter().map(|kind| row(kind.name, &|record| record.kind == kind.name)));
    table += &row("**MiniWoB++**", &|record| record.suite == Suite::MiniWob);
    table += &row("**Jobs**", &|record| record.suite == Suite::Jobs);
    table + &row("**All**", &|_| true)
}
