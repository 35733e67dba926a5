//! Remembers the steps that submit or cannot be undone, so that none is repeated blindly.

use protocol::{
    approval::Effect,
    intent::{Deed, Field, Intent},
    output::Status,
};
use serde::{Deserialize, Serialize};

use super::{card::card, summary};

/// A chat keeps only this many of the commits whose outcome is unknown.
const MAX_DOUBTFUL: usize = 200;

/// What a commit sends, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Commit {
    origin: String,
    values: Vec<(String, String)>,
}

impl Commit {
    /// A form is known by its values, since a retry may use Enter instead of the button, or meet
    /// an error message that was not there before.
    fn of(intent: &Intent, origin: &str) -> Self {
        let pair = |field: &Field| (field.label.clone(), field.value.clone());
        let mut values: Vec<_> = match &intent.deed {
            Deed::Input { control, .. } => {
                let fields = control.form.iter().flat_map(|form| &form.fields);
                fields.filter(|field| !field.value.is_empty()).map(pair).collect()
            }
            _ => Vec::new(),
        };
        if values.is_empty() {
            let card = card(intent, origin, Effect::Irreversible, "");
            values.extend(card.details.iter().map(pair));
            values.push((card.action, String::new()));
        }
        Self { origin: origin.to_owned(), values }
    }
}

#[derive(Default)]
pub(super) struct Commits {
    /// The one that was last cleared and is not yet reported, with its wording.
    under_way: Option<(Commit, String)>,
    /// The wording of the latest, if it did not succeed.
    pub failed: Option<String>,
    /// Those that may or may not have happened.
    doubtful: Vec<Commit>,
    /// Those of the call under way, of which the caller has not heard yet.
    undelivered: Vec<Commit>,
}

impl Commits {
    pub fn after(doubtful: Vec<Commit>) -> Self {
        Self { doubtful, ..Self::default() }
    }

    /// Those that would be in doubt if the worker died now.
    pub fn in_doubt(&self) -> Vec<Commit> {
        let latest = &self.doubtful[self.doubtful.len().saturating_sub(MAX_DOUBTFUL)..];
        [latest, &self.undelivered].concat()
    }

    pub fn would_repeat(&self, intent: &Intent, origin: &str) -> bool {
        !self.doubtful.is_empty() && self.doubtful.contains(&Commit::of(intent, origin))
    }

    pub fn begin(&mut self, intent: &Intent, origin: &str, commits: bool) {
        self.under_way = commits.then(|| (Commit::of(intent, origin), summary(intent)));
        self.undelivered.extend(self.under_way.iter().map(|(commit, _)| commit.clone()));
    }

    pub fn report(&mut self, status: Status) {
        let Some((commit, wording)) = self.under_way.take() else { return };
        self.failed = (status != Status::Done).then_some(wording);
        if status == Status::Unknown {
            self.doubtful.push(commit);
        }
    }

    pub fn end_call(&mut self, delivered: bool) {
        let commits = std::mem::take(&mut self.undelivered);
        if !delivered {
            self.doubtful.extend(commits);
        }
    }
}
