//! Notices a model that repeats itself while the page stays the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use protocol::model::Call;

const WARN_AT: usize = 3;
const PAUSE_AT: usize = 5;
/// The longest cycle of calls that is looked for.
const LONGEST_CYCLE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repetition {
    None,
    Warn,
    Pause,
}

#[derive(Default)]
pub(crate) struct Loops {
    seen: Vec<u64>,
}

impl Loops {
    /// A result shows what changed, so the same call with the same result made no progress.
    pub fn observe(&mut self, call: &Call, result: &str) -> Repetition {
        let mut hasher = DefaultHasher::new();
        (&call.name, call.arguments.to_string(), result).hash(&mut hasher);
        self.seen.push(hasher.finish());
        let repeats = |length: usize| {
            let latest = self.seen.rchunks_exact(length).next();
            self.seen.rchunks_exact(length).take_while(|cycle| Some(*cycle) == latest).count()
        };
        match (1..=LONGEST_CYCLE).map(repeats).max().unwrap_or_default() {
            PAUSE_AT.. => Repetition::Pause,
            WARN_AT.. => Repetition::Warn,
            _ => Repetition::None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdicts(steps: impl Iterator<Item = (&'static str, String)>) -> Vec<Repetition> {
        let mut loops = Loops::default();
        let call = |name: &str| Call { id: String::new(), name: name.into(), arguments: ().into() };
        steps.map(|(name, result)| loops.observe(&call(name), &result)).collect()
    }

    #[test]
    fn three_repeats_warn_and_five_pause() {
        use Repetition::*;
        assert_eq!(verdicts((0..5).map(|_| ("a", String::new()))), [None, None, Warn, Warn, Pause]);
        let cycle = verdicts((0..10).map(|n| (["a", "b"][n % 2], String::new())));
        assert_eq!((cycle[4], cycle[5], cycle[8], cycle[9]), (None, Warn, Warn, Pause));
    }

    #[test]
    fn the_same_click_with_new_content_is_progress() {
        assert_eq!(
            verdicts((0..30).map(|n| ("next", format!("page {n}")))),
            [Repetition::None; 30]
        );
    }
}
