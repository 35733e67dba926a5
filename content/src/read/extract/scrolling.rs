//! Gathers the rows of a list that draws only what is scrolled into view.

use std::collections::BTreeMap;

use protocol::page::Rows;

use crate::{
    act::{operate::scroll_to, settle},
    dom::{sight::*, *},
    read::table::Row,
};

const MOST_ROWS: usize = 100_000;

#[derive(Default)]
struct Collected {
    /// Rows that say where they belong.
    indexed: BTreeMap<usize, Vec<String>>,
    ordered: Vec<Vec<String>>,
}

impl Collected {
    fn add(&mut self, rows: Vec<Row>) {
        let mut unnumbered = Vec::new();
        for Row { index, cells, .. } in rows {
            let Some(index) = index else {
                unnumbered.push(cells);
                continue;
            };
            let known = self.indexed.entry(index).or_default();
            known.resize(known.len().max(cells.len()), String::new());
            known
                .iter_mut()
                .zip(cells)
                .filter(|(_, cell)| !cell.is_empty())
                .for_each(|(known, cell)| *known = cell);
        }
        // Matching the overlap of two screens, not single rows, keeps real duplicates.
        let longest = self.ordered.len().min(unnumbered.len());
        let overlap = (1..=longest)
            .rev()
            .find(|&length| self.ordered[self.ordered.len() - length..] == unnumbered[..length]);
        self.ordered.extend(unnumbered.into_iter().skip(overlap.unwrap_or(0)));
    }

    fn len(&self) -> usize {
        self.indexed.len() + self.ordered.len()
    }
}

/// Reads the rows, scrolling through them if there may be more than are drawn.
pub async fn collect(ms: f64, mut read: impl FnMut() -> Vec<Row>) -> Rows {
    let deadline = now() + ms;
    let mut collected = Collected::default();
    let first = read();
    let Some(sample) = first.first().map(|row| row.node.clone()) else { return Rows::default() };
    let scroller = sample.lineage().find(is_scroller).unwrap_or_else(page_scroller);
    let mut across = sample.lineage().take(6).find(|node| {
        is_scroller(node) && Slack::of(node).sideways > 8.0 && first[0].index.is_some()
    });
    let (slack, origin) = (Slack::of(&scroller), scroller.scroll_top());
    let mut partial = false;
    let mut rows = first;
    if slack.up > 1.0 {
        rows = moved(&scroller, origin - slack.up, &mut read).await;
    }
    loop {
        let reach = rows.last().map(|row| row.node.rect().y);
        collected.add(rows);
        if let Some(pane) = &across
            && !sweep(pane, &mut read, &mut collected).await
        {
            across = None;
        }
        let before = scroller.scroll_top();
        if Slack::of(&scroller).down < 1.0 {
            break;
        }
        if now() > deadline || collected.len() > MOST_ROWS {
            partial = true;
            break;
        }
        // The last row drawn goes to the top, so that one screen overlaps the next.
        let top = if scroller == page_scroller() { 0.0 } else { scroller.rect().y };
        let step = reach.map_or(0.0, |y| y - top).max(scroller.client_height() * 0.7);
        rows = moved(&scroller, before + step, &mut read).await;
        if scroller.scroll_top() <= before {
            break;
        }
    }
    scroll_to(&scroller, None, Some(origin));
    Rows {
        rows: collected.indexed.into_values().chain(collected.ordered).collect(),
        partial,
        ..Rows::default()
    }
}

async fn moved(scroller: &Node, top: f64, read: &mut impl FnMut() -> Vec<Row>) -> Vec<Row> {
    settle::after_scroll(|| scroll_to(scroller, None, Some(top))).await;
    read()
}

/// Wide grids draw only the columns in view, too. Returns whether this one does.
async fn sweep(
    scroller: &Node,
    read: &mut impl FnMut() -> Vec<Row>,
    collected: &mut Collected,
) -> bool {
    let drawn = || scroller.prop("innerHTML");
    let (before, mut redraws) = (drawn(), false);
    let origin = scroller.scroll_left();
    let step = (scroller.client_width() * 0.8).max(100.0);
    let stops = (Slack::of(scroller).sideways / step).ceil().min(40.0) as u32;
    for stop in 0..=stops {
        settle::after_scroll(|| scroll_to(scroller, Some(f64::from(stop) * step), None)).await;
        collected.add(read());
        redraws |= drawn() != before;
    }
    scroll_to(scroller, Some(origin), None);
    redraws
}
