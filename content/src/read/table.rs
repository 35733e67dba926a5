//! Reads HTML tables and ARIA grids into rows of equal width.

use std::collections::BTreeMap;

use crate::dom::{sight::is_rendered, *};

/// HTML allows a span of 1,000 columns, but no real table has one.
pub const WIDEST: usize = 200;

pub struct Row {
    /// Its `aria-rowindex`, by which virtual grids say where it belongs.
    pub index: Option<usize>,
    pub cells: Vec<String>,
    pub node: Node,
}

#[derive(Default)]
pub struct Grid {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

pub fn selector() -> &'static wasm_bindgen::JsValue {
    js!("table,[role=grid],[role=table],[role=treegrid]")
}

/// Tells a table of data from one that only lays the page out.
pub fn holds_data(table: &Node) -> bool {
    !table.matches(js!("[role=presentation],[role=none]"))
        && table.first(js!("table,h1,h2,h3")).is_none()
        && table.first(js!("td+td,th+td,th+th,[role=cell],[role=gridcell]")).is_some()
}

fn number(element: &Node, names: [&wasm_bindgen::JsValue; 2]) -> Option<usize> {
    names.iter().find_map(|name| element.attribute(name)?.trim().parse().ok())
}

fn row_elements(table: &Node) -> impl Iterator<Item = Node> {
    table
        .all(js!("tr,[role=row]"))
        .filter(move |row| row.closest(selector()).as_ref() == Some(table) && is_rendered(row))
}

fn cell_elements(row: &Node) -> Vec<Node> {
    let cells: Vec<Node> = if row.tag() == "tr" {
        row.elements().collect()
    } else {
        row.all(js!("[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]")).collect()
    };
    cells.into_iter().filter(is_rendered).collect()
}

pub fn read(table: &Node, text: &mut dyn FnMut(&Node) -> String) -> Grid {
    let mut grid = Grid::default();
    // For each column, the cell that reaches down into the next rows, and into how many.
    let mut hanging: BTreeMap<usize, (String, usize)> = BTreeMap::new();
    let mut positions: BTreeMap<usize, usize> = BTreeMap::new();
    for node in row_elements(table) {
        let elements = cell_elements(&node);
        let cells = place(&elements, &mut hanging, text);
        let is_header = node.closest(js!("thead")).is_some()
            || !elements.is_empty()
                && elements.iter().all(|cell| {
                    cell.matches(js!("th:not([scope=row]),[role=columnheader],td:empty"))
                });
        let index = node.attribute(js!("aria-rowindex")).and_then(|index| index.parse().ok());
        if is_header && grid.rows.is_empty() {
            stack(&mut grid.columns, cells);
        } else if let Some(&at) = index.and_then(|index| positions.get(&index)) {
            // Grids with pinned columns draw one row in several pieces.
            stack(&mut grid.rows[at].cells, cells);
        } else if cells.iter().any(|cell| !cell.is_empty()) {
            positions.extend(index.map(|index| (index, grid.rows.len())));
            grid.rows.push(Row { index, cells, node });
        }
    }
    grid.rows.sort_by_key(|row| row.index);
    let width = grid.rows.iter().map(|row| row.cells.len()).fold(grid.columns.len(), usize::max);
    grid.columns.resize(width, String::new());
    grid.rows.iter_mut().for_each(|row| row.cells.resize(width, String::new()));
    grid
}

/// Lays a row's cells into columns, repeating those that span several.
fn place(
    elements: &[Node],
    hanging: &mut BTreeMap<usize, (String, usize)>,
    text: &mut dyn FnMut(&Node) -> String,
) -> Vec<String> {
    let mut placed: BTreeMap<usize, String> =
        hanging.iter().map(|(column, (text, _))| (*column, text.clone())).collect();
    hanging.retain(|_, (_, rows)| {
        *rows -= 1;
        *rows > 0
    });
    let mut column = 0;
    for cell in elements {
        let (mut across, mut down) = (1, 1);
        if cell.has_attributes() {
            let declared =
                cell.attribute(js!("aria-colindex")).and_then(|index| index.parse::<usize>().ok());
            column = declared.map_or(column, |index| index.saturating_sub(1));
            across =
                number(cell, [js!("colspan"), js!("aria-colspan")]).unwrap_or(1).clamp(1, WIDEST);
            down = number(cell, [js!("rowspan"), js!("aria-rowspan")]).unwrap_or(1);
        }
        while placed.contains_key(&column) {
            column += 1;
        }
        let text = text(cell);
        for column in (column..column.saturating_add(across)).take_while(|column| *column < WIDEST)
        {
            placed.insert(column, text.clone());
            if down > 1 {
                hanging.insert(column, (text.clone(), down - 1));
            }
        }
    }
    let width = placed.last_key_value().map_or(0, |(column, _)| column + 1);
    (0..width).map(|column| placed.remove(&column).unwrap_or_default()).collect()
}

/// Adds a second tier of text to each column, as "2024" over "Q1" gives "2024 Q1".
fn stack(upper: &mut Vec<String>, lower: Vec<String>) {
    upper.resize(upper.len().max(lower.len()), String::new());
    for (upper, lower) in
        upper.iter_mut().zip(lower).filter(|(upper, lower)| !lower.is_empty() && *upper != lower)
    {
        *upper = [upper.as_str(), &lower].join(" ").trim().into();
    }
}
