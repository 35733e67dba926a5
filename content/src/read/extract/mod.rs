//! Collects the page's data as rows.

mod list;
mod scrolling;

use std::collections::BTreeSet;

use protocol::page::{ExtractKind, Problem, Rows};

use super::{
    inspect, markdown, table,
    walk::{Extent, Walk},
};
use crate::{
    dom::{sight::*, *},
    element::{Identity, facts, role, state},
    refs,
};

const CELL_BYTES: usize = 20_000;

pub async fn rows(kind: ExtractKind, root: Option<Node>, ms: f64) -> Result<Rows, Problem> {
    let scope = root.clone().unwrap_or_else(body);
    let single = |column: &str, value: String| fixed(&[column], vec![vec![value]]);
    Ok(match kind {
        ExtractKind::Table => table_rows(root, ms).await?,
        ExtractKind::List => list::rows(&scope, ms).await?,
        ExtractKind::Links => links(&scope),
        ExtractKind::Form => form(&scope),
        ExtractKind::Images => images(&scope),
        ExtractKind::Meta => meta(),
        ExtractKind::Text => {
            single("text", markdown::of(&scope, false).blocks.concat().trim().into())
        }
        ExtractKind::Html => single("html", inspect::html(&scope)),
        ExtractKind::Value => single("value", cell_text(&root.unwrap_or_else(focused))),
    })
}

fn fixed(columns: &[&str], rows: Vec<Vec<String>>) -> Rows {
    Rows { columns: columns.iter().map(|&column| column.into()).collect(), rows, ..Rows::default() }
}

/// What a cell shows: its text, or else the value of its field or the name of its icon.
fn cell_text(cell: &Node) -> String {
    if cell.matches(js!("input,select,textarea")) {
        return if state::checked(cell).is_some() {
            facts::summary(cell)
        } else {
            state::shown_value(cell)
        };
    }
    let text = text_of(cell, CELL_BYTES);
    if !text.is_empty() {
        return text;
    }
    let stand_in = cell.all(js!("input,select,textarea,img[alt],[aria-label]")).find(is_rendered);
    stand_in.map_or(text, |node| {
        if node.matches(js!("input,select,textarea")) {
            cell_text(&node)
        } else {
            node.attr(js!("alt")).or(node.attr(js!("aria-label"))).unwrap_or_default()
        }
    })
}

async fn table_rows(root: Option<Node>, ms: f64) -> Result<Rows, Problem> {
    let mut tables: Vec<Node> = root.clone().unwrap_or_else(body).deep_all(table::selector());
    match root.and_then(|root| {
        root.nearest(table::selector()).filter(|table| *table == root || tables.is_empty())
    }) {
        Some(around) => tables = vec![around],
        None => tables.retain(|table| is_rendered(table) && table::holds_data(table)),
    }
    let size = |table: &&Node| table.all(js!("td,[role=cell],[role=gridcell]")).count();
    let none = || {
        Problem::Unsuited("There is no table here. For repeated cards, use the kind list.".into())
    };
    let chosen = tables.iter().rev().max_by_key(size).ok_or_else(none)?;

    let mut columns = Vec::new();
    let mut rows = scrolling::collect(ms, || {
        let grid = table::read(chosen, &mut cell_text);
        columns.resize(columns.len().max(grid.columns.len()), String::new());
        columns
            .iter_mut()
            .zip(grid.columns)
            .filter(|(known, _)| known.is_empty())
            .for_each(|(known, name)| *known = name);
        grid.rows
    })
    .await;
    let promised =
        chosen.attribute(js!("aria-rowcount")).and_then(|count| count.parse::<usize>().ok());
    // The count includes header rows, of which there are seldom more than three.
    rows.partial |= promised.is_some_and(|count| count > rows.rows.len() + 3);
    rows.partial |= rows.rows.iter().any(|row| row.len() >= table::WIDEST);
    rows.columns = columns;
    let others = tables.iter().filter(|table| *table != chosen).take(8);
    let others: Vec<String> = others
        .map(|table| {
            format!(
                "{}{}",
                protocol::target::quote(&protocol::text::clip(&text_of(table, 60), 40)),
                refs::suffix(table)
            )
        })
        .collect();
    rows.note = (!others.is_empty())
        .then(|| format!("This is the largest table. Others, for target: {}", others.join(", ")));
    Ok(rows)
}

fn links(scope: &Node) -> Rows {
    let mut seen = BTreeSet::new();
    let visible = scope.deep_all(js!("a[href]")).into_iter().filter(is_rendered);
    let rows = visible.filter_map(|link| {
        Some(vec![Identity::of(&link).label().into(), facts::destination(&link)?])
    });
    fixed(&["text", "url"], rows.filter(|row| seen.insert(row.clone())).collect())
}

fn images(scope: &Node) -> Rows {
    let row = |image: Node| {
        let source = Some(image.string("currentSrc"))
            .filter(|source| !source.is_empty())
            .unwrap_or_else(|| image.string("src"));
        let source =
            if source.starts_with("data:") { protocol::text::clip(&source, 40) } else { source };
        let size = |name| (image.float(name) as u32).to_string();
        vec![image.string("alt"), source, size("width"), size("height")]
    };
    fixed(
        &["alt", "url", "width", "height"],
        scope.deep_all(js!("img")).into_iter().filter(is_rendered).map(row).collect(),
    )
}

fn form(scope: &Node) -> Rows {
    let lines = Walk::new(Extent::Whole).over(scope).lines;
    let fields = lines.iter().filter(|line| {
        role::is_field(line.role())
            || role::is_toggle(line.role())
            || line.tail.contains(" file") && line.role() == "button"
    });
    let row = |line: &super::line::Line| {
        let field = &line.node;
        let kind = if field.tag() == "input" { field.string("type") } else { line.role().into() };
        let required = field.matches(js!("[required],[aria-required=true]"));
        vec![
            line.identity().map(|identity| identity.label().into()).unwrap_or_default(),
            kind,
            field.attribute(js!("name")).unwrap_or_default(),
            facts::summary(field),
            required.to_string(),
            if field.tag() == "select" {
                state::option_names(field).join("; ")
            } else {
                String::new()
            },
            refs::suffix(field).trim().into(),
        ]
    };
    fixed(
        &["label", "type", "name", "value", "required", "options", "ref"],
        fields.map(row).collect(),
    )
}

fn meta() -> Rows {
    let mut rows =
        vec![vec!["title".into(), super::title()], vec!["lang".into(), page_root().string("lang")]];
    for tag in
        document().all(js!("meta[content]:not([name*=csrf i],[name*=token i],[name*=nonce i])"))
    {
        let name = tag
            .attr(js!("name"))
            .or_else(|| tag.attr(js!("property")))
            .or_else(|| tag.attr(js!("itemprop")));
        rows.extend(name.map(|name| vec![name, tag.string("content")]));
    }
    rows.extend(
        document()
            .all(js!("link[rel=canonical],link[rel=alternate]"))
            .map(|link| vec![link.string("rel"), link.string("href")]),
    );
    let linked_data = document().all(js!("script[type='application/ld+json']"));
    rows.extend(linked_data.map(|script| {
        vec!["json-ld".into(), collapsed(&script.text_content().unwrap_or_default())]
    }));
    rows.retain(|row| !row[1].is_empty());
    fixed(&["name", "content"], rows)
}
