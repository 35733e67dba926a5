//! What came of each row of a batch.

use std::{collections::BTreeMap, fmt};

use protocol::{file::Dataset, procedure::Values};
use serde::{Deserialize, Serialize};

use super::{
    Procedure,
    rows::{Row, Table},
};

/// How many bad rows a summary names. The results name them all.
const NAMED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Done,
    /// It stopped before any step that could have taken effect, so it is safe to run again.
    Failed,
    /// It went wrong after such a step. It is never run again unasked.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Verdict::Done => "done",
            Verdict::Failed => "failed",
            Verdict::Unknown => "check",
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub number: usize,
    pub verdict: Verdict,
    pub note: String,
    pub values: Values,
    pub dataset: Option<Dataset>,
}

impl Entry {
    pub fn new(number: usize, verdict: Verdict, note: &str) -> Self {
        Self { number, verdict, note: note.into(), values: Values::new(), dataset: None }
    }
}

impl Table {
    /// Some of this table's rows, as they may be shown.
    pub fn without_secrets<'a>(
        &self,
        procedure: &Procedure,
        rows: impl Iterator<Item = &'a Row>,
    ) -> Dataset {
        let public: Vec<usize> =
            (0..self.params.len()).filter(|at| !procedure.is_secret(&self.params[*at])).collect();
        let pick = |cells: &[String]| public.iter().map(|at| cells[*at].clone()).collect();
        Dataset {
            columns: pick(&self.params),
            rows: rows.map(|row| pick(&row.cells)).collect(),
            ..Dataset::default()
        }
    }
}

/// Whether every row is done, and a few lines that say how many are and which are not.
pub fn tally(table: &Table, entries: &[Entry]) -> (bool, String) {
    let count = |verdict| entries.iter().filter(|entry| entry.verdict == verdict).count();
    let (total, done) = (table.rows.len(), count(Verdict::Done));
    let others = [
        (count(Verdict::Failed), "failed"),
        (count(Verdict::Unknown), "to check"),
        (total - entries.len(), "not run"),
    ];
    let others: String = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {count} {what}"))
        .collect();
    let bad = entries.iter().filter(|entry| entry.verdict != Verdict::Done).take(NAMED);
    let bad: String = bad
        .map(|entry| format!("\nRow {} ({}): {}", entry.number, entry.verdict, entry.note))
        .collect();
    (done == total, format!("{done} of {total} rows done{others}.{bad}"))
}

/// Names the rows that need a look, since a preview of the results may not reach them.
pub fn unfinished(entries: &[Entry]) -> String {
    let bad = entries.iter().filter(|entry| entry.verdict != Verdict::Done);
    let mut numbers: Vec<String> = bad.map(|entry| entry.number.to_string()).collect();
    let more = if numbers.len() > NAMED { " and more" } else { "" };
    numbers.truncate(NAMED);
    format!("Rows not known to be done: {}{more}. The results say why.", numbers.join(", "))
}

/// The file's rows, each with its result and what it read. A row that collected several rows
/// of its own takes a line for each.
pub fn results(table: &Table, procedure: &Procedure, entries: &[Entry]) -> Dataset {
    let given = table.without_secrets(procedure, table.rows.iter());
    let mut read: Vec<&String> = Vec::new();
    let mut found: Vec<&String> = Vec::new();
    for entry in entries {
        read.extend(entry.values.keys().filter(|name| !read.contains(name)).collect::<Vec<_>>());
        found.extend(
            entry
                .dataset
                .iter()
                .flat_map(|rows| &rows.columns)
                .filter(|name| !found.contains(name))
                .collect::<Vec<_>>(),
        );
    }
    let by_number: BTreeMap<usize, &Entry> =
        entries.iter().map(|entry| (entry.number, entry)).collect();
    let mut rows = Vec::new();
    for (Row { number, .. }, cells) in table.rows.iter().zip(given.rows) {
        let entry = by_number.get(number);
        let verdict = entry.map_or(["not run".into(), String::new()], |entry| {
            [entry.verdict.to_string(), entry.note.clone()]
        });
        let values = read.iter().map(|name| {
            entry.and_then(|entry| entry.values.get(*name)).cloned().unwrap_or_default()
        });
        let line: Vec<String> =
            std::iter::once(number.to_string()).chain(cells).chain(verdict).chain(values).collect();
        let own = entry.and_then(|entry| entry.dataset.as_ref());
        for at in 0..own.map_or(0, |own| own.rows.len()).max(1) {
            let cell = |(place, name): (usize, &&String)| {
                let (own, repeats) =
                    (own?, found[..place].iter().filter(|other| *other == name).count());
                let (column, _) = own
                    .columns
                    .iter()
                    .enumerate()
                    .filter(|(_, column)| column == name)
                    .nth(repeats)?;
                own.rows.get(at)?.get(column).cloned()
            };
            rows.push(
                line.iter()
                    .cloned()
                    .chain(found.iter().enumerate().map(|named| cell(named).unwrap_or_default()))
                    .collect(),
            );
        }
    }
    let columns =
        ["Row".into()].into_iter().chain(given.columns).chain(["Result".into(), "Note".into()]);
    let columns = columns.chain(read.into_iter().chain(found).cloned()).collect();
    Dataset {
        name: format!("{} results", procedure.name).trim().into(),
        columns,
        rows,
        partial: false,
    }
}
