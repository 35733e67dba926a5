//! Reads the file whose rows a procedure is to run over.

use agent::procedure::{
    self, Procedure,
    rows::{self, MAX_BYTES, Table},
};
use protocol::{file::File, procedure::Values};

use super::{bytes, invalid};
use crate::{Result, supervision::Principal};

/// How a zip archive, such as an XLSX file, and an old Excel file begin.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// The file that a call of `run_procedure` names.
pub async fn named(name: Option<&str>, principal: &dyn Principal) -> Result<Option<File>> {
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(None) };
    principal.file(name).await.map(Some).map_err(|refusal| invalid(refusal.0))
}

pub async fn read(file: &File, procedure: &Procedure, given: &Values) -> Result<Table> {
    if file.base64.len() / 4 * 3 > MAX_BYTES {
        return Err(invalid(format!(
            "{} is larger than {} MB. Split it.",
            file.name,
            MAX_BYTES >> 20
        )));
    }
    let contents = bytes(file)?;
    let table = match WORKBOOKS.iter().any(|start| contents.starts_with(start)) {
        true => match engine::read_document("workbook", &contents).await {
            Ok(sheets) => rows::from_sheets(sheets, procedure, given),
            Err(error) => {
                Err(format!("It is damaged, protected by a password, or not a workbook ({error})."))
            }
        },
        false => rows::from_csv(
            &procedure::decode(&file.name, &contents).map_err(invalid)?,
            procedure,
            given,
        ),
    };
    table.map_err(|error| invalid(format!("{}: {error}", file.name)))
}
