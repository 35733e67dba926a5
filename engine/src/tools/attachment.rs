//! What a file that the user attached holds.

use base64::prelude::*;
use protocol::file::Image;

use super::{pdf, picture};
use crate::{
    call::Call,
    failure::{Failure, Result},
    read_document,
};

pub enum Contents {
    Blocks(Vec<String>),
    Picture(Image),
}

pub async fn contents(call: &Call<'_>, name: &str) -> Result<Contents> {
    let file = call.supervisor.file(name).await?;
    let unreadable = |why: String| {
        Failure::invalid(format!("{name} cannot be read: {why}. It can still be uploaded."))
    };
    let bytes =
        BASE64_STANDARD.decode(file.base64).map_err(|error| unreadable(error.to_string()))?;
    let extension = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let blocks = match extension.as_str() {
        "png" | "jpg" | "jpeg" | "webp" | "gif" | "avif" | "bmp" => {
            let damaged = |_| unreadable("it is damaged, or no image".into());
            return picture::for_model(&bytes).await.map(Contents::Picture).map_err(damaged);
        }
        "pdf" => pdf::parse(&bytes).await,
        "docx" => read_document("word", &bytes).await.map(|text: String| lines(&text)),
        "xlsx" | "xls" | "ods" => read_document("workbook", &bytes).await.map(sheets),
        _ => match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => Ok(lines(&text)),
            _ => {
                let kinds = "it is not UTF-8 text, a PDF, DOCX, a workbook or a common image";
                return Err(unreadable(kinds.into()));
            }
        },
    };
    blocks.map(Contents::Blocks).map_err(|error| unreadable(error.to_string()))
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(|line| format!("\n{line}")).collect()
}

fn sheets(sheets: Vec<(String, Vec<Vec<String>>)>) -> Vec<String> {
    let sheet = |(name, rows): (String, Vec<Vec<String>>)| {
        let rows = rows.into_iter().map(|cells| format!("\n{}", cells.join(" | ")));
        std::iter::once(format!("\n\n## {name}")).chain(rows)
    };
    sheets.into_iter().flat_map(sheet).collect()
}
