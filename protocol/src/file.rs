//! Bulky things that travel beside text: files, images and collected rows.

use serde::{Deserialize, Serialize};

/// A file that the user attached or a client sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub mime: String,
    pub base64: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub mime: String,
    pub base64: String,
}

/// Rows collected from pages. They stay outside the model's context.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dataset {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The source holds more rows than were collected.
    pub partial: bool,
}

#[cfg(feature = "tools")]
impl Dataset {
    /// CSV in which no cell is read as a formula by a spreadsheet.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for row in std::iter::once(&self.columns).chain(&self.rows) {
            writer
                .write_record(row.iter().map(|cell| inert(cell)))
                .expect("memory takes any write");
        }
        let bytes = writer.into_inner().expect("memory takes any write");
        String::from_utf8(bytes).expect("the cells are text")
    }

    /// An array with one object for each row. A repeated column name gets a number.
    pub fn to_json(&self) -> String {
        let mut keys: Vec<String> = Vec::new();
        for column in &self.columns {
            let numbered = (2..).map(|n| format!("{column} {n}"));
            keys.extend(
                std::iter::once(column.clone()).chain(numbered).find(|key| !keys.contains(key)),
            );
        }
        let object = |row: &Vec<String>| {
            keys.iter()
                .zip(row)
                .map(|(key, cell)| (key, cell.as_str()))
                .collect::<serde_json::Value>()
        };
        format!("{:#}", self.rows.iter().map(object).collect::<serde_json::Value>())
    }
}

/// Quotes a cell that a spreadsheet would evaluate. A signed number is left as a number.
#[cfg(feature = "tools")]
fn inert(cell: &str) -> String {
    let formula = match cell.trim_start().split_at_checked(1) {
        Some(("=" | "@", _)) => true,
        Some(("+" | "-", rest)) => !rest.chars().all(|c| c.is_ascii_digit() || ".,%".contains(c)),
        _ => false,
    };
    if formula { format!("'{cell}") } else { cell.to_owned() }
}

#[cfg(all(test, feature = "tools"))]
mod tests {
    use super::*;

    fn dataset(columns: &[&str], row: &[&str]) -> Dataset {
        let owned = |cells: &[&str]| cells.iter().map(|cell| cell.to_string()).collect();
        Dataset { columns: owned(columns), rows: vec![owned(row)], ..Dataset::default() }
    }

    #[test]
    fn csv_keeps_text_and_numbers_and_disarms_formulas() {
        let rows = dataset(&["=a", "b", "c", "d"], &["🙂, \"x\"", "-1.5", " +SUM(A1)", "-2+3"]);
        assert_eq!(rows.to_csv(), "'=a,b,c,d\n\"🙂, \"\"x\"\"\",-1.5,' +SUM(A1),'-2+3\n");
    }

    #[test]
    fn json_loses_no_column_to_a_repeated_name() {
        let json: serde_json::Value = dataset(&["a", "a"], &["1", "2"]).to_json().parse().unwrap();
        assert_eq!(json, serde_json::json!([{ "a": "1", "a 2": "2" }]));
    }
}
