//! Collected rows as a table that can be saved.

use leptos::prelude::*;
use protocol::{file::Dataset, text::clip};

use crate::{files, format, widgets::button};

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
    let file = move |extension| format::file_name(&data.read_value().name, extension);
    let csv = move || files::save_csv(&file("csv"), &data.read_value());
    let json = move || files::save(&file("json"), "application/json", &data.read_value().to_json());
    view! {
        <div class="dataset">
            <div class="line">
                <span class="stack grow"><b class="clip">{name}</b><small>{size}</small></span>
                {button("button small", "Save CSV", csv)}
                {button("button small", "Save JSON", json)}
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
