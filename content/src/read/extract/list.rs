//! Finds repeated cards, and lines their parts up in columns.

use std::collections::BTreeMap;

use protocol::page::{Problem, Rows};

use super::scrolling;
use crate::{
    dom::{sight::*, *},
    element::{facts, row},
    read::table::Row,
};

const MOST_COLUMNS: usize = 40;

pub async fn rows(scope: &Node, ms: f64) -> Result<Rows, Problem> {
    let none = || {
        Problem::Unsuited(
            "There are no repeated items here. Give their container as target.".into(),
        )
    };
    let (container, shape) = best_list(scope).ok_or_else(none)?;
    let mut paths: Vec<String> = Vec::new();
    let mut rows = scrolling::collect(ms, || {
        let items = container
            .children(&container.tag())
            .filter(|item| item.node_type() == ELEMENT && row::alike(item, &shape));
        let mut rows: Vec<Row> = items.filter_map(|item| read(item, &mut paths)).collect();
        // Recycled items are moved with transforms, and keep their places in the document.
        if rows.first().is_some_and(|row| style_of(&row.node).position() == "absolute") {
            rows.sort_by_cached_key(|row| row.node.rect().y as i32);
        }
        rows
    })
    .await;
    rows.columns = paths
        .iter()
        .map(|path| path.rsplit('>').next().unwrap_or_default().trim_end_matches('+').into())
        .collect();
    Ok(rows)
}

/// The container whose like children carry the most, with one of those children.
fn best_list(scope: &Node) -> Option<(Node, Node)> {
    // The element before each second child leads to every container with more than one.
    let containers = scope
        .deep_all(js!(":not(svg *,select *,tr *,p *):nth-child(2)"))
        .into_iter()
        .filter_map(|second| second.parent_node());
    let judged = containers.filter_map(|container| {
        let mut groups = BTreeMap::<String, Vec<Node>>::new();
        for child in container.elements() {
            groups.entry(row::shape(&child)).or_default().push(child);
        }
        let items = groups
            .into_values()
            .max_by_key(Vec::len)
            .filter(|items| items.len() > 1 && is_rendered(&items[0]))?;
        let sample = &items[items.len() / 2];
        let length = text_of(sample, 200).len().min(200);
        let parts = row::lead(sample, None).len();
        let prose = sample.matches(js!("p,a,span,br,section"));
        let furniture = sample.closest(js!("nav,header,footer,aside,[role=navigation]")).is_some();
        let count = items.len().min(60);
        let worth = count * count.min(6) * (length.isqrt() * parts)
            / if prose || furniture { 10 } else { 1 };
        let holder =
            if container.node_type() == ELEMENT { container } else { container.node("host")? };
        (length > 0).then(|| (worth, holder, sample.clone()))
    });
    judged.max_by_key(|(worth, ..)| *worth).map(|(_, container, sample)| (container, sample))
}

fn read(item: Node, paths: &mut Vec<String>) -> Option<Row> {
    let mut parts = Vec::new();
    gather(&item, "text", &mut parts, 0);
    let mut cells = Vec::new();
    for (mut path, value) in parts {
        // The second of two like parts gets a column of its own.
        while paths
            .iter()
            .position(|known| *known == path)
            .is_some_and(|at| cells.get(at).is_some_and(|cell: &String| !cell.is_empty()))
        {
            path.push('+');
        }
        let at = paths
            .iter()
            .position(|known| *known == path)
            .unwrap_or(paths.len())
            .min(MOST_COLUMNS - 1);
        if at == paths.len() {
            paths.push(path);
        }
        cells.resize(cells.len().max(at + 1), String::new());
        push_collapsed(&mut cells[at], &[" ", &value].concat());
    }
    let index = item
        .attr(js!("aria-posinset"))
        .or_else(|| item.attr(js!("data-index")))
        .and_then(|index| index.parse().ok());
    (!cells.is_empty()).then_some(Row { index, cells, node: item })
}

/// Collects an item's texts, links and images, each under the path of names that leads to it.
fn gather(element: &Node, path: &str, parts: &mut Vec<(String, String)>, depth: usize) {
    let tag = element.tag();
    if depth > 30 || look(element, &tag).is_none_or(|look| look.faint) {
        return;
    }
    let has_own_text = element
        .children(&tag)
        .any(|child| child.node_type() == TEXT && !child.data().trim().is_empty());
    if tag == "img" {
        parts.push((format!("{path}>image"), element.string("src")));
    } else if has_own_text {
        parts.push((path.into(), super::cell_text(element)));
    } else {
        for child in element.children(&tag).filter(|child| child.node_type() == ELEMENT) {
            gather(&child, &format!("{path}>{}", column_name(&child)), parts, depth + 1);
        }
    }
    let link = if tag == "a" {
        Some(element.clone())
    } else {
        has_own_text.then(|| element.first(js!("a[href]"))).flatten()
    };
    parts.extend(
        link.and_then(|link| facts::destination(&link)).map(|href| (format!("{path}>url"), href)),
    );
    parts.retain(|(_, value)| !value.is_empty());
}

fn column_name(element: &Node) -> String {
    let tag = element.tag();
    let class = row::first_class(element);
    match element.attr(js!("itemprop")) {
        Some(name) => name,
        None if heading_level(&tag).is_some()
            || tag == "a" && element.closest(js!("h1,h2,h3,h4,h5,h6")).is_some() =>
        {
            "title".into()
        }
        None if !class.is_empty() && !class.contains(|c: char| c.is_ascii_digit() || c == '>') => {
            class
        }
        None => "text".into(),
    }
}
