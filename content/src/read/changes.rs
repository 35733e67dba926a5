//! What an action changed, as the lines that came and went.

use std::{cell::RefCell, collections::BTreeMap};

use protocol::{page::View, text::clip};

use super::{
    errors::first_error,
    line::*,
    walk::{Extent, Skipped, Walk},
};
use crate::{
    act::watch,
    dom::{sight::*, *},
    element::{facts, state},
    refs,
};

/// How far beyond the viewport, in tokens, the page is compared line by line. Further off,
/// only what the page was seen to rewrite is reported.
const COMPARED: usize = 1500;
const REMOVALS_SHOWN: usize = 4;

struct Baseline {
    call: u32,
    lines: Vec<Line>,
    /// For each piece of text, its line's place in `holders`. Rewriting detaches the text itself.
    places: NodeNumbers,
    holders: Vec<Node>,
    skipped: Skipped,
    modal: Option<Node>,
    /// Fields whose new values the caller gave, and need not be told.
    filled: Vec<Node>,
    /// The form last acted on.
    form: Option<Node>,
    /// What the fields around the last control held, which the page may well repeat.
    typed: Vec<String>,
}

thread_local! {
    static BASELINE: RefCell<Option<Baseline>> = const { RefCell::new(None) };
}

/// Remembers the page as it is, unless this call already has. Returns whether it is the first.
pub fn begin(call: u32, touched: Option<&Node>) -> bool {
    BASELINE.with_borrow_mut(|baseline| {
        let first =
            baseline.take_if(|baseline| baseline.call != call).is_some() || baseline.is_none();
        let baseline = baseline.get_or_insert_with(|| {
            let walk = Walk::new(Extent::Around(COMPARED)).over(&page_root());
            let (places, mut holders) = (NodeNumbers::new(), Vec::new());
            for line in walk.lines.iter().filter(|line| matches!(line.kind, Kind::Text)) {
                places.assign(&line.node, holders.len() as u32);
                holders.push(line.node.parent().unwrap_or_else(page_root));
            }
            Baseline {
                call,
                places,
                holders,
                skipped: walk.skipped(),
                lines: walk.lines,
                modal: modal(),
                filled: Vec::new(),
                form: None,
                typed: Vec::new(),
            }
        });
        baseline.form = touched.and_then(facts::real_form);
        let fields = touched.and_then(facts::holder).into_iter().flat_map(|holder| {
            holder
                .all(js!("input[type=text],input:not([type]),textarea,[contenteditable]"))
                .take(30)
        });
        baseline.typed = fields
            .map(|field| collapsed(&state::value(&field)))
            .filter(|text| text.len() > 3)
            .collect();
        first
    })
}

pub fn note_filled(field: &Node) {
    BASELINE.with_borrow_mut(|baseline| {
        baseline.iter_mut().for_each(|baseline| baseline.filled.push(field.clone()))
    });
}

pub fn forget() {
    BASELINE.take();
}

/// The lines of the ground that the baseline covered, and of what was rewritten elsewhere.
fn current(baseline: &Baseline) -> Vec<Line> {
    let mut lines = Walk::new(Extent::Again(baseline.skipped.clone())).over(&page_root()).lines;
    if !baseline.lines.iter().any(Line::is_gap) {
        return lines;
    }
    let covered = NodeSet::new();
    lines.iter().filter(|line| !line.is_gap()).for_each(|line| covered.add(&line.node));
    for root in watch::rewritten().iter().filter(|root| is_visible(root)) {
        for line in Walk::new(Extent::From(None, 300)).over(root).lines {
            if !covered.holds(&line.node) {
                covered.add(&line.node);
                lines.push(line);
            }
        }
    }
    lines
}

/// Splits into the lines that are new or altered, and the old ones with no counterpart.
fn compare<'a>(before: &'a [Line], after: &'a [Line]) -> (Vec<&'a Line>, Vec<&'a Line>) {
    let positions = NodeNumbers::new();
    let mut texts = BTreeMap::<&str, Vec<usize>>::new();
    for (at, line) in before.iter().enumerate().rev() {
        match line.kind {
            Kind::Control(_) => positions.assign(&line.node, at as u32),
            Kind::Text => texts.entry(&line.text).or_default().push(at),
            Kind::Gap => {}
        }
    }
    let mut kept = vec![false; before.len()];
    let mut is_new = |line: &&Line| {
        let twin = match line.kind {
            Kind::Gap => return false,
            Kind::Text => texts.get_mut(line.text.as_str()).and_then(Vec::pop),
            Kind::Control(_) => positions.number(&line.node).map(|at| at as usize),
        };
        let Some(at) = twin else { return true };
        kept[at] = true;
        let recycled = || {
            line.identity().is_some()
                && refs::last(&line.node).is_some_and(|old| refs::element(old).is_err())
        };
        before[at].text != line.text || before[at].tail != line.tail || recycled()
    };
    let added: Vec<&Line> = after.iter().filter(&mut is_new).collect();
    (
        added,
        before
            .iter()
            .zip(kept)
            .filter(|(line, kept)| !kept && !line.is_gap())
            .map(|(line, _)| line)
            .collect(),
    )
}

/// Adds the text that was drawn afresh around new controls. It reads as it did, but it is what
/// tells the rows of a redrawn list apart.
fn with_redrawn<'a>(added: Vec<&'a Line>, after: &'a [Line], baseline: &Baseline) -> Vec<&'a Line> {
    if added.iter().all(|line| line.identity().is_none()) {
        return added;
    }
    let mut added = added.into_iter().peekable();
    let marked: Vec<(&Line, bool)> = after
        .iter()
        .map(|line| (line, added.next_if(|next| std::ptr::eq(*next, line)).is_some()))
        .collect();
    let is_fresh = |(line, is_added): &(&Line, bool)| {
        *is_added || matches!(line.kind, Kind::Text) && baseline.places.number(&line.node).is_none()
    };
    let shown = marked.split(|line| !is_fresh(line)).flat_map(|stretch| {
        let has_control = stretch.iter().any(|(line, _)| line.identity().is_some());
        stretch.iter().filter(move |(_, is_added)| has_control || *is_added)
    });
    shown.map(|(line, _)| *line).collect()
}

pub fn since(call: u32, tokens: usize) -> Option<View> {
    let baseline =
        BASELINE.take().filter(|baseline| baseline.call == call && baseline.modal == modal())?;
    let after = current(&baseline);
    let (mut added, mut removed) = compare(&baseline.lines, &after);
    added.retain(|line| !baseline.filled.contains(&line.node) || line.tail.contains(" invalid"));
    // Text that was rewritten in place is told by its new form alone.
    let rewritten = NodeSet::new();
    added
        .iter()
        .filter(|line| line.identity().is_none())
        .filter_map(|line| line.node.parent())
        .for_each(|holder| rewritten.add(&holder));
    removed.retain(|line| {
        let holder = baseline.places.number(&line.node).map(|at| &baseline.holders[at as usize]);
        holder.is_none_or(|holder| !rewritten.holds(holder) || holder.element_count() > 2)
    });
    let added = with_redrawn(added, &after, &baseline);
    let replaced = removed.len() > 8 && removed.len() * 10 > baseline.lines.len() * 7;
    if replaced || added.iter().map(|line| line.tokens).sum::<usize>() > tokens {
        return None;
    }

    let mut view = View::default();
    write(&added, &mut view);
    view.lines.iter_mut().for_each(|line| line.insert_str(0, "+ "));
    for line in removed.iter().take(REMOVALS_SHOWN) {
        let number =
            line.identity().and_then(|_| refs::last(&line.node)).map(|number| format!(" {number}"));
        view.lines.push(format!("- {}{}", clip(&line.text, 60), number.unwrap_or_default()));
    }
    if removed.len() > REMOVALS_SHOWN {
        view.lines.push(format!("- and {} more", removed.len() - REMOVALS_SHOWN));
    }
    if added.is_empty()
        && removed.is_empty()
        && !baseline.lines.iter().map(|line| &line.text).eq(after.iter().map(|line| &line.text))
    {
        view.lines.extend(reordered(&baseline.lines, &after));
    }
    Some(view)
}

/// The stretch of lines that now comes in another order.
fn reordered(before: &[Line], after: &[Line]) -> Option<String> {
    let differs = |at: &usize| before[*at].text != after[*at].text && !after[*at].is_gap();
    let shared = 0..before.len().min(after.len());
    let (first, last) = (shared.clone().find(differs)?, shared.rev().find(differs)?);
    let labels: Vec<String> = after[first..=last]
        .iter()
        .take(20)
        .map(|line| clip(line.identity().map_or(&line.text, |identity| identity.label()), 40))
        .collect();
    Some(format!("New order: {}", labels.join(", ")))
}

/// An error that the page shows now: a new one, or one that still stands in the form just used.
pub fn complaint(call: u32) -> Option<String> {
    BASELINE.with_borrow(|baseline| {
        match baseline.as_ref().filter(|baseline| baseline.call == call) {
            None => {
                let lines = Walk::new(Extent::Around(COMPARED)).page().lines;
                // On a full page, a line that begins "Error" is as likely to be an item's title.
                first_error(lines.iter(), |_| lines.len() > 25)
            }
            Some(baseline) => {
                let after = current(baseline);
                let in_form = |line: &&Line| {
                    baseline.form.as_ref().is_some_and(|form| line.node.is_within(form))
                };
                let marked = |line: &&Line| {
                    line.node.nearest(js!("[role=alert],.invalid-feedback,.error")).is_some()
                };
                first_error(
                    compare(&baseline.lines, &after)
                        .0
                        .into_iter()
                        .chain(after.iter().filter(in_form).filter(marked)),
                    |text| {
                        baseline
                            .typed
                            .iter()
                            .any(|typed| typed.contains(text) || text.starts_with(typed))
                    },
                )
            }
        }
    })
}
