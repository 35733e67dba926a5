//! Tells the model of the tools that the site and the user's servers offer. They go into the
//! history, so the list of the model's own tools stays as it is.

use protocol::{mode::Tier, outside::Tool};

use super::{Progress, Run};
use crate::{outside::listing, prompt::as_data};

impl Run<'_> {
    /// The tools on offer, marked as data, unless the model has been told these very ones.
    pub(super) fn offers(&self, tools: &[Tool], progress: &mut Progress) -> Option<String> {
        progress.has_outside_tools = !tools.is_empty();
        let tokens = match self.profile.tier {
            _ if tools.is_empty() => return None,
            Tier::Small => 150,
            Tier::Medium => 600,
            Tier::Large => 2_000,
        };
        let text = format!("Tools for call_tool:\n{}", as_data(&listing(tools, tokens)));
        // The small tier is shown only the latest page, and none of the history.
        Some(text).filter(|text| self.profile.constrained() || !self.has_told(text))
    }
}
