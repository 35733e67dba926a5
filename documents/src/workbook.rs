//! The cells of a workbook as the text that a person would type into a form.

use std::io::Cursor;

use calamine::{
    Data, Error, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, open_workbook_auto_from_rs,
};

type Rows = Vec<Vec<String>>;

/// Each visible sheet's name and rows, from its first row on.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, Rows)>, Error> {
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let mut listed = workbook.sheets_metadata().to_vec();
    listed.retain(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    let mut sheets = Vec::new();
    for sheet in listed {
        let range = workbook.worksheet_range(&sheet.name)?;
        let (top, left) = range.start().unwrap_or_default();
        let mut rows = vec![Vec::new(); top as usize];
        rows.extend(range.rows().map(|row| row.iter().map(text).collect::<Vec<_>>()));
        if let Sheets::Xlsx(xlsx) = &mut workbook {
            let mut cells = xlsx.worksheet_cells_reader(&sheet.name)?;
            while let Some((row, column, style)) = cells.next_style_id()? {
                let format =
                    cells.styles().get(style).and_then(|style| style.number_format.as_ref());
                if let (Some(Data::Float(value)), Some(format)) =
                    (range.get_value((row, column)), format)
                    && let Some(shown) = formatted(*value, &format.format_code)
                {
                    rows[row as usize][(column - left) as usize] = shown;
                }
            }
        }
        sheets.push((sheet.name, rows));
    }
    Ok(sheets)
}

fn text(cell: &Data) -> String {
    match cell {
        Data::Float(value) => number(*value),
        Data::DateTime(moment) => iso(moment),
        other => other.to_string(),
    }
}

/// Spreadsheets show 15 digits, which hides the error in a sum such as 0.1 + 0.2.
fn number(value: f64) -> String {
    format!("{value:.14e}").parse().unwrap_or(value).to_string()
}

/// The two kinds of format that change what a number means: a postcode's zeros, and per cent.
fn formatted(value: f64, code: &str) -> Option<String> {
    if code.ends_with('%') && !code.ends_with("\\%") {
        return Some(format!("{}%", number(value * 100.0)));
    }
    let is_padding =
        code.len() > 1 && code.bytes().all(|byte| byte == b'0') && value.fract() == 0.0;
    is_padding.then(|| format!("{:0width$}", value as i64, width = code.len()))
}

/// The forms that date and time fields take.
fn iso(moment: &ExcelDateTime) -> String {
    let clock = |seconds: u64| match seconds % 60 {
        0 => format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60),
        rest => format!("{:02}:{:02}:{rest:02}", seconds / 3600, seconds / 60 % 60),
    };
    let seconds = (moment.as_f64() * 86_400.0).round() as u64;
    if moment.is_duration() || moment.as_f64() < 1.0 {
        return clock(seconds);
    }
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    match seconds % 86_400 {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02}T{}", clock(time)),
    }
}
