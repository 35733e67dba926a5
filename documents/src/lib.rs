//! Reads documents in a disposable worker, where a parser's panic ends nothing else.

mod word;
mod workbook;

use serde_json::json;
use wasm_bindgen::prelude::*;

/// Returns the content of a document as JSON: for `pdf`, the text of each page, for `word`, its
/// text, and for `workbook`, the name and rows of each sheet.
#[wasm_bindgen]
pub fn read(kind: &str, bytes: &[u8]) -> Result<String, JsError> {
    let content = match kind {
        "pdf" => json!(pdf_extract::extract_text_from_mem_by_pages(bytes)?),
        "workbook" => json!(workbook::sheets(bytes)?),
        "word" => json!(word::text(bytes).map_err(|error| JsError::new(&error.to_string()))?),
        _ => return Err(JsError::new(&format!("{kind} is not a known kind of document"))),
    };
    Ok(content.to_string())
}
