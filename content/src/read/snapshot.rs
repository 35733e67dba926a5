//! Fits the page into a budget: open dialogs, then the viewport, then what follows it.

use std::{cell::RefCell, collections::BTreeMap};

use protocol::{
    page::{Budget, Problem, Start, View},
    target::Ref,
};

use super::{
    line::*,
    walk::{Extent, Walk},
};
use crate::{
    dom::{sight::*, *},
    refs,
};

/// The title, and the note on what was left out.
const OVERHEAD: usize = 50;

#[derive(Clone)]
struct Cursor {
    /// The element that the snapshot was limited to.
    root: Option<Ref>,
    /// One long text can make several lines; this many were shown already.
    skip: usize,
}

thread_local! {
    static CURSORS: RefCell<BTreeMap<Ref, Cursor>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn take(start: Start, budget: Budget) -> Result<View, Problem> {
    let most = budget.most.saturating_sub(OVERHEAD);
    let budget = Budget { usual: budget.usual.min(most), most };
    match start {
        Start::Viewport => {
            Ok(around(Walk::new(Extent::Around(budget.usual)).page().lines, budget, None))
        }
        Start::Top => in_order(None, Cursor { root: None, skip: 0 }, most),
        Start::Element(root) => {
            let element = refs::element(root)?;
            if is_scroller(&element) {
                return Ok(around(
                    Walk::new(Extent::Around(budget.usual)).over(&element).lines,
                    budget,
                    Some(root),
                ));
            }
            in_order(None, Cursor { root: Some(root), skip: 0 }, most)
        }
        Start::Cursor(at) => {
            let expired = || {
                Problem::Unsuited(
                    "That cursor has expired, as the page changed. Take a new snapshot.".into(),
                )
            };
            let cursor =
                CURSORS.with_borrow(|cursors| cursors.get(&at).cloned()).ok_or_else(expired)?;
            in_order(Some(refs::node(at).map_err(|_| expired())?), cursor, most)
        }
    }
}

fn costs(lines: &[Line]) -> Vec<usize> {
    let flags = ambiguous(&lines.iter().collect::<Vec<_>>());
    lines
        .iter()
        .zip(flags)
        .map(|(line, with_row)| line.tokens + usize::from(with_row) * ROW_TOKENS)
        .collect()
}

/// Moves a cut before `lines[at]` back to the start of the row that it would split, since a row
/// without its controls reads as if it had none. A long row, or the only one, is split.
fn row_start(lines: &[Line], at: usize) -> usize {
    const LONGEST_ROW: usize = 12;
    let rows = js!("tr,li,[role=row],[role=listitem]");
    let Some(row) = lines.get(at).and_then(|line| line.node.nearest(rows)) else { return at };
    let mut earlier = (at.saturating_sub(LONGEST_ROW)..at).rev();
    earlier.find(|&before| !lines[before].node.is_within(&row)).map_or(at, |before| before + 1)
}

fn new_view() -> View {
    View { title: super::title(), pdf: super::is_pdf(), ..View::default() }
}

fn in_order(first: Option<Node>, cursor: Cursor, budget: usize) -> Result<View, Problem> {
    // Lines that are skipped again must not use up the walk's allowance.
    let walk = Walk::new(Extent::From(first, budget + cursor.skip * 500));
    let lines = match cursor.root {
        Some(root) => walk.over(&refs::node(root)?),
        None => walk.page(),
    }
    .lines;
    let mut spent = 0;
    let fits = |(line, cost): &(&Line, usize)| {
        let first = spent == 0;
        spent += cost;
        !line.is_gap() && (first || spent <= budget)
    };
    let unseen = lines.get(cursor.skip..).unwrap_or_default();
    let fitting = lines.iter().zip(costs(&lines)).skip(cursor.skip).take_while(fits).count();
    let shown: Vec<&Line> = unseen[..row_start(unseen, fitting)].iter().collect();
    let mut view = new_view();
    write(&shown, &mut view);
    if let Some(next) = bookmark(&lines, cursor.skip + shown.len(), cursor.root) {
        view.lines.push(format!("[More follows: snapshot cursor \"{}\"]", next.0));
    }
    Ok(view)
}

fn bookmark(lines: &[Line], at: usize, root: Option<Ref>) -> Option<Ref> {
    let node = &lines.get(at)?.node;
    let skip = lines[..at].iter().rev().take_while(|line| line.node == *node).count();
    let number = refs::bookmark(node)?;
    CURSORS.with_borrow_mut(|cursors| {
        cursors.insert(number, Cursor { root, skip });
        if cursors.len() > 100 {
            cursors.pop_first();
        }
    });
    Some(number)
}

/// Chooses lines in order of importance.
struct Selection<'a> {
    lines: &'a [Line],
    costs: Vec<usize>,
    chosen: Vec<bool>,
    spent: usize,
}

impl Selection<'_> {
    /// Takes the wanted lines until the first that does not fit. Returns whether all did.
    fn take(&mut self, limit: usize, wanted: impl Fn(&Line) -> bool) -> bool {
        for (at, line) in self.lines.iter().enumerate() {
            if self.chosen[at] || !wanted(line) {
                continue;
            }
            if line.is_gap() || self.spent + self.costs[at] > limit {
                return false;
            }
            self.chosen[at] = true;
            self.spent += self.costs[at];
        }
        true
    }

    fn drop_split_row(&mut self) {
        let Some(cut) = self.first_left_out(|line| line.zone == Zone::Below) else { return };
        for at in row_start(self.lines, cut)..cut {
            self.chosen[at] &= self.lines[at].zone != Zone::Below;
        }
    }

    fn first_left_out(&self, wanted: impl Fn(&Line) -> bool) -> Option<usize> {
        (0..self.lines.len()).find(|&at| !self.chosen[at] && wanted(&self.lines[at]))
    }
}

fn around(lines: Vec<Line>, budget: Budget, root: Option<Ref>) -> View {
    let mut selection = Selection {
        lines: &lines,
        costs: costs(&lines),
        chosen: vec![false; lines.len()],
        spent: 0,
    };
    let visible = |line: &Line| line.zone == Zone::Visible;
    selection.take(budget.most * 3 / 4, |line| line.in_dialog && visible(line));
    selection.take(budget.most, |line| visible(line) && line.identity().is_some());
    let whole_viewport = selection.take(budget.most, visible);
    if whole_viewport {
        selection.take(budget.usual, |line| line.in_dialog);
        selection.take(budget.usual, |line| line.zone == Zone::Below);
        selection.drop_split_row();
        // Half of what lies above would read as if it adjoined the viewport.
        let before = (selection.chosen.clone(), selection.spent);
        if !selection.take(budget.usual, |line| line.zone == Zone::Above) {
            (selection.chosen, selection.spent) = before;
        }
    }

    let chosen =
        || lines.iter().zip(&selection.chosen).filter(|(_, chosen)| **chosen).map(|(line, _)| line);
    let on_top = |line: &&Line| line.in_dialog;
    let shown: Vec<&Line> =
        chosen().filter(on_top).chain(chosen().filter(|line| !on_top(line))).collect();
    let mut view = new_view();
    write(&shown, &mut view);

    let mut notes = Vec::new();
    if selection.first_left_out(|line| line.zone == Zone::Above).is_some() {
        notes.push(
            if root.is_some() {
                "More above: scroll it up"
            } else {
                "More above: snapshot cursor \"top\""
            }
            .to_owned(),
        );
    }
    if let Some(next) = selection
        .first_left_out(|line| line.zone != Zone::Above)
        .and_then(|at| bookmark(&lines, at, root))
    {
        let what = if whole_viewport { "More below" } else { "Part of the viewport is left out" };
        notes.push(format!("{what}: snapshot cursor \"{}\", or find", next.0));
    }
    let says_loading = shown.len() < 8
        && shown.iter().any(|line| {
            line.identity().is_none() && line.text.to_lowercase().starts_with("loading")
        });
    if says_loading || document().string("readyState") == "loading" {
        notes.push("Not settled: the page is still loading".into());
    }
    if root.is_none() && modal().is_some() {
        notes.push("The dialog blocks the rest of the page".into());
    }
    if !notes.is_empty() {
        view.lines.push(format!("[{}]", notes.join(". ")));
    }
    view
}
