//! Collected rows as a table that can be saved.

use leptos::prelude::*;
use protocol::{file::Dataset, text::clip};

use crate::{
    format,
    widgets::{button, save_file},
};

/// The table is a preview; a saved file has everything.
const PREVIEW_ROWS: usize = 20;
const PREVIEW_CHARACTERS: usize = 200;

pub fn dataset(data: Dataset) -> AnyView {
    let cell = |text: &String| view! { <td>{clip(text, PREVIEW_CHARACTERS)}</td> };
    let row = |row: &Vec<String>| view! { <tr>{row.iter().map(cell).collect_view()}</tr> };
    let head = data.columns.iter().map(|name| view! { <th>{name.clone()}</th> }).collect_view();
    let body = data.rows.iter().take(PREVIEW_ROWS).map(row).collect_view();
    let (name, size) = (data.name.clone(), size(&data));
    let data = StoredValue::new(data);
    let save = move |extension, mime, write: fn(&Dataset) -> String| {
        move || {
            data.with_value(|data| {
                save_file(&format::file_name(&data.name, extension), mime, &write(data))
            })
        }
    };
    let json = Dataset::to_json;
    // Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    let csv = |data: &Dataset| format!("\u{feff}{}", data.to_csv());
    view! {
        <div class="dataset">
            <div class="line">
                <span class="stack grow"><b class="clip">{name}</b><small>{size}</small></span>
                {button("button small", "Save CSV", save("csv", "text/csv", csv))}
                {button("button small", "Save JSON", save("json", "application/json", json))}
            </div>
            <div class="table" tabindex="0">
                <table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>
            </div>
        </div>
    }
    .into_any()
}

fn size(data: &Dataset) -> String {
    let mut size = format::count(data.rows.len() as u64, "row");
    if data.rows.len() > PREVIEW_ROWS {
        size += &format!(", {PREVIEW_ROWS} shown");
    }
    if data.partial {
        size += ". Partial: the page has more";
    }
    size
}
