//! A table's cell by its column and row, since an empty one has no words of its own.
//!
//! Columns are told by position on the screen, which holds across spans, hidden columns and
//! headers that are drawn in a table of their own.

use protocol::target::{Named, Target, comparable};
use wasm_bindgen::JsValue;

use super::phrase::Occurrence;
use crate::{
    dom::{sight::*, *},
    element::durable,
};

fn selector() -> &'static JsValue {
    js!("td,[role=cell],[role=gridcell]")
}

/// The headers of the table that holds `inner`, or else the cells of its first row.
fn headers(inner: &Node) -> Vec<Node> {
    let table = inner.nearest(js!("[role=grid],[role=treegrid]"));
    let Some(table) = table.or_else(|| inner.nearest(js!("table,[role=table]"))) else {
        return Vec::new();
    };
    let marked = js!("thead th,thead td,th[scope=col],[role=columnheader]");
    let mut headers: Vec<Node> = table.all(marked).collect();
    if headers.is_empty() {
        headers.extend(table.first(js!("tr,[role=row]")).iter().flat_map(Node::elements));
    }
    headers.retain(is_rendered);
    headers
}

fn is_under(cell: &Node, header: &Node) -> bool {
    let (cell, header) = (cell.rect(), header.rect());
    let spans = |outer: protocol::page::Rect, x: f64| outer.x <= x && x < outer.right();
    spans(header, cell.at(0.5, 0.5).x) || spans(cell, header.at(0.5, 0.5).x)
}

fn title(header: &Node) -> String {
    text_of(header, 200)
}

/// The cells of the column with the `wanted` title, in the rows that hold `words`.
pub fn in_column(wanted: &str, words: &[Occurrence]) -> Vec<Node> {
    let rows =
        words.iter().take(200).filter_map(|words| words.holder.nearest(js!("tr,[role=row]")));
    let mut found = Vec::new();
    for row in rows {
        let mut headers = headers(&row);
        // The mark of a sorted column is no part of its title.
        let is_mark = |c: char| c.is_whitespace() || "▲▼▴▾↑↓⇅".contains(c);
        headers.retain(|header| comparable(title(header).trim_matches(is_mark)) == wanted);
        let fits = |cell: &Node| {
            is_rendered(cell)
                && headers.iter().any(|header| header != cell && is_under(cell, header))
        };
        found.extend(row.all(selector()).filter(fits));
    }
    found
}

/// A target that finds a cell again, whatever it holds by then.
pub fn durable(element: &Node) -> Option<String> {
    let headers = element.matches(selector()).then(|| headers(element))?;
    let name = title(headers.iter().rfind(|header| is_under(element, header))?);
    let within = Some(durable::in_row(element)?);
    (!name.is_empty())
        .then(|| Target::Named(Named { role: Some("cell".into()), name, within }).to_string())
}
