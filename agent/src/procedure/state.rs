//! How far a replay has come, and what it has gathered.

use std::collections::BTreeMap;

use protocol::{file::Dataset, procedure::Values};
use serde::{Deserialize, Serialize};

use super::Items;

/// As many as a spreadsheet of results should hold.
const MAX_COLLECTED: usize = 100_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The operation that is under way or next.
    pub(super) at: usize,
    /// What was read from pages. Parameters are kept apart, since some are secret.
    pub values: Values,
    pub(super) tables: BTreeMap<String, Dataset>,
    loops: Vec<Loop>,
    /// Rounds of `while` loops so far.
    pub(super) rounds: usize,
    collected: Dataset,
    /// The latest rows that a tool gave.
    pub(super) extracted: Option<Dataset>,
    /// What the latest operation said, if that was a tool or the agent.
    pub answer: String,
    /// Some extraction did not get all its rows.
    pub(super) partial: bool,
    /// The last step left the page asking for a confirmation.
    pub(super) unanswered: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Loop {
    head: usize,
    item: String,
    rows: Dataset,
    row: usize,
}

impl State {
    /// The rows that the run has to show: those it collected, or else those it last extracted.
    pub fn dataset(&self) -> Option<Dataset> {
        match self.collected.rows.is_empty() {
            true => self.extracted.clone(),
            false => Some(Dataset { partial: self.partial, ..self.collected.clone() }),
        }
    }

    /// What a schedule compares from run to run: the values, and a digest of the rows.
    pub fn findings(&self) -> Values {
        let digest = |rows: Dataset| {
            let bytes = rows.rows.iter().flatten().flat_map(|cell| cell.bytes().chain([0]));
            // FNV-1a, which unlike the standard hasher stays the same across updates.
            let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| {
                (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
            });
            ("The rows".into(), format!("{} (contents 0x{hash:08x})", rows.rows.len()))
        };
        self.values.clone().into_iter().chain(self.dataset().map(digest)).collect()
    }

    pub fn has_collected(&self) -> bool {
        !self.collected.rows.is_empty()
    }

    /// The value of a name that is not a parameter.
    pub(super) fn lookup(&self, name: &str) -> Result<String, String> {
        let (base, column) =
            name.split_once('.').map_or((name, None), |(base, column)| (base, Some(column.trim())));
        let Some(Loop { rows, row, .. }) = self.loops.iter().rfind(|open| open.item == base) else {
            return self
                .values
                .get(name)
                .cloned()
                .ok_or_else(|| format!("No step has set {{{{{name}}}}}."));
        };
        let named = |wanted: &str| {
            let columns = rows.columns.iter().enumerate();
            let found: Vec<usize> = columns
                .filter(|(_, name)| name.trim().to_lowercase() == wanted.to_lowercase())
                .map(|(at, _)| at)
                .collect();
            match found[..] {
                [only] => Ok(only),
                _ => Err(format!(
                    "No one column is named \"{wanted}\". The columns are: {}.",
                    rows.columns.join(", ")
                )),
            }
        };
        Ok(rows.rows[*row].get(column.map_or(Ok(0), named)?).cloned().unwrap_or_default())
    }

    pub(super) fn is_looping(&self) -> bool {
        self.loops.last().is_some_and(|open| open.head == self.at)
    }

    /// Starts the loop at the current operation over `items`, whose placeholders are filled.
    pub(super) fn enter(&mut self, item: &str, items: Items) -> Result<(), String> {
        let rows = match items {
            Items::Table(name) => self
                .tables
                .get(&name)
                .cloned()
                .ok_or(format!("No step has kept rows as {name}."))?,
            Items::List(items) => Dataset {
                rows: items.into_iter().map(|item| vec![item]).collect(),
                ..Dataset::default()
            },
        };
        self.loops.push(Loop { head: self.at, item: item.into(), rows, row: 0 });
        Ok(())
    }

    /// Moves the innermost loop on by `rows`, and closes it if that is past its end.
    pub(super) fn advance(&mut self, rows: usize) -> bool {
        let ended = self.loops.pop_if(|open| {
            open.row += rows;
            open.row >= open.rows.rows.len()
        });
        ended.is_none()
    }

    pub(super) fn collect(
        &mut self,
        name: &str,
        cells: Vec<(String, String)>,
    ) -> Result<(), String> {
        let Dataset { columns, rows, .. } = &mut self.collected;
        if rows.len() >= MAX_COLLECTED {
            return Err(format!("More than {MAX_COLLECTED} rows were collected."));
        }
        for (column, _) in &cells {
            if !columns.contains(column) {
                columns.push(column.clone());
                rows.iter_mut().for_each(|row| row.push(String::new()));
            }
        }
        let cell = |column: &String| {
            cells.iter().find(|(name, _)| name == column).map(|(_, cell)| cell.clone())
        };
        rows.push(columns.iter().map(|column| cell(column).unwrap_or_default()).collect());
        self.collected.name = name.into();
        Ok(())
    }
}
