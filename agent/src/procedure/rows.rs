//! The rows of a CSV file or workbook, as values for a procedure's parameters.

use protocol::procedure::{Param, Values};
use serde::{Deserialize, Serialize};

use super::Procedure;

pub const MAX_ROWS: usize = 50_000;
pub const MAX_BYTES: usize = 20 << 20;
/// How far down a header is looked for, under titles and notes.
const HEADER_ROWS: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Its number as a spreadsheet shows it.
    pub number: usize,
    /// One cell for each of the table's parameters.
    pub cells: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The parameters that have a column.
    pub params: Vec<String>,
    pub rows: Vec<Row>,
}

/// `Full name`, `full_name` and `FULL-NAME` are one column.
fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_blank(cells: &[String]) -> bool {
    cells.iter().all(|cell| cell.trim().is_empty())
}

/// The best header among the first rows: how many parameters it names, and its place.
fn header(rows: &[Row], params: &[Param]) -> (usize, usize) {
    let named = |row: &Row| {
        let keys: Vec<String> = row.cells.iter().map(|cell| key(cell)).collect();
        params.iter().filter(|param| keys.contains(&key(&param.name))).count()
    };
    let scores = rows.iter().take(HEADER_ROWS).map(named).zip(0..);
    scores.min_by_key(|(named, _)| std::cmp::Reverse(*named)).unwrap_or_default()
}

fn split(text: &str, delimiter: u8, limit: usize) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut rows, mut number) = (Vec::new(), 0);
    for record in reader.records().map_while(Result::ok) {
        // The reader passes over empty lines, which a spreadsheet counts.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let skipped = text.as_bytes()[start..].iter().take_while(|byte| b"\r\n".contains(byte));
        let ends_previous = text[..start].ends_with('\r') && text[start..].starts_with('\n');
        number += 1 + skipped.filter(|byte| **byte == b'\n').count() - usize::from(ends_previous);
        let cells: Vec<String> = record.iter().map(Into::into).collect();
        rows.extend((!is_blank(&cells)).then_some(Row { number, cells }));
        if rows.len() >= limit {
            break;
        }
    }
    rows
}

/// Reads CSV with the delimiter under which its header names the most parameters.
pub fn from_csv(text: &str, procedure: &Procedure, given: &Values) -> Result<Table, String> {
    let fit = |delimiter: &u8| {
        std::cmp::Reverse(header(&split(text, *delimiter, HEADER_ROWS), &procedure.params).0)
    };
    let delimiter = [b',', b';', b'\t', b'|'].into_iter().min_by_key(fit).unwrap_or(b',');
    // A quotation mark that is never closed would swallow this last line with all before it.
    const END: &str = "\u{0}end";
    let mut rows = split(&format!("{text}\n{END}"), delimiter, MAX_ROWS + HEADER_ROWS + 2);
    match rows.pop() {
        Some(Row { number, cells }) if cells != [END] && rows.len() <= MAX_ROWS => {
            Err(format!("Row {number} opens a quotation mark that is never closed."))
        }
        _ => table(rows, procedure, given, true),
    }
}

/// Reads the one sheet whose header fits. Each sheet is a name and its rows, from row 1.
pub fn from_sheets(
    sheets: Vec<(String, Vec<Vec<String>>)>,
    procedure: &Procedure,
    given: &Values,
) -> Result<Table, String> {
    let numbered = |rows: Vec<Vec<String>>| -> Vec<Row> {
        rows.into_iter()
            .zip(1..)
            .filter(|(cells, _)| !is_blank(cells))
            .map(|(cells, number)| Row { number, cells })
            .collect()
    };
    let mut sheets: Vec<(String, Vec<Row>)> =
        sheets.into_iter().map(|(name, rows)| (name, numbered(rows))).collect();
    let fit = |rows: &[Row]| header(rows, &procedure.params).0;
    let best = sheets.iter().map(|(_, rows)| fit(rows)).max().unwrap_or_default();
    sheets.retain(|(_, rows)| fit(rows) == best && rows.len() > 1);
    if let [(one, _), (other, _), ..] = &sheets[..]
        && best > 0
    {
        return Err(format!(
            "The sheets \"{one}\" and \"{other}\" both have these columns. Save the one to run as \
             a file of its own."
        ));
    }
    table(
        sheets.into_iter().next().map(|(_, rows)| rows).unwrap_or_default(),
        procedure,
        given,
        false,
    )
}

/// In `delimited` text, a cell beyond the header means that a delimiter was left unquoted.
fn table(
    mut rows: Vec<Row>,
    procedure: &Procedure,
    given: &Values,
    delimited: bool,
) -> Result<Table, String> {
    procedure.refuse_strangers(given)?;
    if procedure.params.is_empty() {
        return Err("The procedure has no parameters for the rows to fill.".into());
    }
    if rows.is_empty() {
        return Err("The file has no rows.".into());
    }
    let mut body = rows.split_off(header(&rows, &procedure.params).1);
    let names = body.remove(0).cells;
    let (params, columns): (Vec<String>, Vec<usize>) =
        columns(&names, procedure, given)?.into_iter().unzip();
    // Exports that were joined together repeat their header.
    body.retain(|row| row.cells != names);
    if body.len() > MAX_ROWS {
        return Err(format!("The file has more than {MAX_ROWS} rows. Split it."));
    }
    refuse_furniture(&body)?;
    let mut rows = Vec::new();
    for Row { number, cells } in body {
        if delimited && cells.get(names.len()..).is_some_and(|extra| !is_blank(extra)) {
            return Err(format!(
                "Row {number} has more cells than the header. Put cells that hold the delimiter \
                 in quotation marks."
            ));
        }
        if delimited && columns.iter().any(|column| *column >= cells.len()) {
            return Err(format!(
                "Row {number} has {} of the header's {} cells. Complete it or remove it.",
                cells.len(),
                names.len()
            ));
        }
        let cell = |column: &usize| {
            cells.get(*column).map_or("", |cell| cell.trim()).replace("\r\n", "\n")
        };
        let cells: Vec<String> = columns.iter().map(cell).collect();
        rows.extend((!is_blank(&cells)).then_some(Row { number, cells }));
    }
    match rows.is_empty() {
        true => Err("The file has a header and no rows under it.".into()),
        false => Ok(Table { params, rows }),
    }
}

/// A line of units or totals would be entered as if it were a record.
fn refuse_furniture(body: &[Row]) -> Result<(), String> {
    const TOTALS: [&str; 8] =
        ["total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "合計"];
    fn filled(row: &Row) -> impl Iterator<Item = &str> {
        row.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }
    let is_unit = |cell: &str| {
        let bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        !cell.contains(char::is_numeric) && (bracketed || !cell.contains(char::is_alphabetic))
    };
    let is_total = |cell: &str| TOTALS.contains(&key(cell).as_str());
    let units = body.first().filter(|row| filled(row).all(is_unit)).map(|row| (row, "units"));
    let totals = body.last().filter(|row| filled(row).next().is_some_and(is_total));
    match units.or(totals.map(|row| (row, "totals"))).filter(|_| body.len() > 1) {
        Some((Row { number, .. }, what)) => Err(format!(
            "Row {number} looks like {what}, not a record. Remove it or, if it is one, move it."
        )),
        None => Ok(()),
    }
}

/// Each parameter that has a column, with that column.
fn columns(
    names: &[String],
    procedure: &Procedure,
    given: &Values,
) -> Result<Vec<(String, usize)>, String> {
    let header = protocol::text::clip(&names.join(", "), 300);
    let mut found = Vec::new();
    for Param { name, default, .. } in &procedure.params {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|at| same(&names[*at])).collect()
        };
        let exact =
            Some(matching(&|column| column.trim() == name)).filter(|exact| !exact.is_empty());
        match exact.unwrap_or_else(|| matching(&|column| key(column) == key(name)))[..] {
            [] if default.is_some() || given.contains_key(name) => {}
            [] => {
                return Err(format!(
                    "No column is named {name}. The header has: {header}. Rename a column, or \
                     give {name} one value for all rows."
                ));
            }
            [_] if given.contains_key(name) => {
                return Err(format!(
                    "{name} has both a column and a value for all rows. Remove one."
                ));
            }
            [column] => found.push((name.clone(), column)),
            _ => return Err(format!("More than one column is named {name}. Rename all but one.")),
        }
    }
    match found.is_empty() {
        true => Err(format!("No column is named after a parameter. The header has: {header}.")),
        false => Ok(found),
    }
}

impl Table {
    /// The values of one run. An empty cell leaves its parameter at the default, if it has one.
    pub fn values(
        &self,
        row: &Row,
        procedure: &Procedure,
        given: &Values,
    ) -> Result<Values, String> {
        let has_default = |name: &String| {
            procedure.params.iter().any(|param| param.name == *name && param.default.is_some())
        };
        let cells = self.params.iter().cloned().zip(row.cells.iter().cloned());
        let cells = cells.filter(|(name, cell)| !cell.is_empty() || !has_default(name));
        procedure.complete(&given.clone().into_iter().chain(cells).collect())
    }
}
