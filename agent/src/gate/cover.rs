//! One approval for several steps. The card shows them all, each passes once, and each is
//! compared with the live page when its turn comes.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{
    approval::Card,
    intent::{Deed, Field, Intent},
};

use super::{
    Gate,
    card::{ADDRESSES, HEADING, detail},
    vocabulary::Words,
};

/// The same steps, to be run once for each row.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Each step as the user should read it, with its `{{parameters}}`.
    pub steps: Vec<String>,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// A step of the batch that the user allowed.
struct Allowed {
    /// The step's own card, and the row for which it was shown.
    card: Card,
    row: usize,
    /// The rows shown that have not used the approval yet.
    unused: BTreeSet<usize>,
}

#[derive(Default)]
pub(super) struct Cover {
    /// The cards of this call's later steps, which were allowed with an earlier one.
    foreseen: Vec<Card>,
    batch: Batch,
    /// The row and step under way.
    position: Option<(usize, usize)>,
    /// The names of the controls into which the steps have put this row's values.
    entered: Vec<String>,
    allowed: BTreeMap<usize, Allowed>,
}

impl Gate {
    /// Announces a batch. The first card of each of its steps then asks for all the rows left.
    pub fn cover(&self, batch: Batch) {
        self.cover.replace(Cover { batch, ..Cover::default() });
    }

    /// Says which row and step of the batch runs next, or with `None` that what follows is no
    /// part of it.
    pub fn at(&self, position: Option<(usize, usize)>) {
        let mut cover = self.cover.borrow_mut();
        if cover.position.map(|(row, _)| row) != position.map(|(row, _)| row) {
            cover.entered.clear();
        }
        cover.position = position.filter(|(row, _)| *row < cover.batch.rows.len());
    }
}

impl Cover {
    pub fn end_call(&mut self) {
        self.foreseen.clear();
    }

    pub fn note(&mut self, intent: &Intent) {
        if let (Some((row, _)), Deed::Input { control, value, .. }) = (self.position, &intent.deed)
            && value.as_ref().is_none_or(|value| Words::of(value).holds_any(&self.batch.rows[row]))
        {
            self.entered.push(control.name.clone());
        }
    }

    /// Uses up the approval that covers `card`, if there is one.
    pub fn spend(&mut self, card: &Card) -> bool {
        if let Some(index) = self.foreseen.iter().position(|foreseen| foreseen == card) {
            self.foreseen.remove(index);
            return true;
        }
        let Some((row, step)) = self.position else { return false };
        let matches = self.allowed.get(&step).is_some_and(|allowed| self.fits(allowed, card, row));
        matches && self.allowed.get_mut(&step).is_some_and(|allowed| allowed.unused.remove(&row))
    }

    /// Whether `card` differs from the one allowed only by what its row accounts for.
    fn fits(&self, allowed: &Allowed, card: &Card, row: usize) -> bool {
        let (before, now) = (&self.batch.rows[allowed.row], &self.batch.rows[row]);
        let same = |shown: &str, live: &str| {
            shown == live || Words::of(shown).without(before) == Words::of(live).without(now)
        };
        let accounted_for = |field: &Field| {
            let mut shown = allowed.card.details.iter().filter(|shown| shown.label == field.label);
            match field.label.as_str() {
                // The rest of a table's row differs from one record to the next.
                "Row" if Words::of(&field.value).holds_any(now) => true,
                HEADING | ADDRESSES => true,
                label if self.entered.iter().any(|name| name == label) => true,
                _ => shown.any(|shown| same(&shown.value, &field.value)),
            }
        };
        (card.effect, &card.origin, &card.reason)
            == (allowed.card.effect, &allowed.card.origin, &allowed.card.reason)
            && same(&allowed.card.action, &card.action)
            && card.details.iter().all(accounted_for)
    }

    /// The row and step under way, if this is that step's first card and more rows follow.
    fn opening(&self) -> Option<(usize, usize)> {
        let (row, step) = self.position?;
        (row + 1 < self.batch.rows.len() && !self.allowed.contains_key(&step))
            .then_some((row, step))
    }

    /// The card to show for `card`, the `later` steps of its call and the rest of the batch.
    pub fn widen(&self, card: &Card, later: &[Card]) -> Card {
        let mut wide = card.clone();
        if !later.is_empty() {
            wide.action = format!("{}, and {} more", card.action, later.len());
            wide.details.clear();
            for (number, step) in (1..).zip(std::iter::once(card).chain(later)) {
                wide.details.push(detail(&format!("Step {number}"), &step.action));
                wide.details.extend(step.details.iter().cloned());
            }
        }
        if let Some((first, _)) = self.opening() {
            let Batch { steps, columns, rows } = &self.batch;
            wide.action = format!("{}, once for each of {} rows", wide.action, rows.len() - first);
            wide.details.push(detail("Steps", &steps.join("\n")));
            for (number, row) in (1..).zip(&rows[first..]) {
                let cells = columns.iter().zip(row).map(|(name, cell)| format!("{name}: {cell}"));
                let cells: Vec<String> = cells.collect();
                wide.details.push(detail(&format!("Row {number}"), &cells.join(", ")));
            }
        }
        wide
    }

    /// Records that the user allowed what [`Cover::widen`] showed.
    pub fn allow(&mut self, card: &Card, later: Vec<Card>) {
        self.foreseen = later;
        if let Some((row, step)) = self.opening() {
            let unused = (row + 1..self.batch.rows.len()).collect();
            self.allowed.insert(step, Allowed { card: card.clone(), row, unused });
        }
    }
}
