//! Which tools a model is offered, by tier and mode.

use protocol::{
    mode::{Mode, Tier},
    model::ToolSpec,
    tools::{Declaration, Flag, agent_catalogue},
};

use crate::{Profile, context};

/// The small tier's stand-ins for `act`: one step each, named for its action.
pub(crate) const SINGLE_STEPS: [&str; 5] = ["click", "fill", "select", "press", "scroll"];

const ALWAYS: [&str; 2] = ["done", "request_mode"];
const SMALL_LIMIT: usize = 7;
const MEDIUM_LIMIT: usize = 15;

/// The names of the tools on offer.
pub fn callable(profile: &Profile, mode: Mode) -> Vec<&'static str> {
    let names = |wanted: &dyn Fn(&Declaration) -> bool| -> Vec<&'static str> {
        let tools = agent_catalogue().filter(|tool| !ALWAYS.contains(&tool.name) && wanted(tool));
        tools.map(|tool| tool.name).collect()
    };
    if profile.fixed_tools {
        return agent_catalogue().map(|tool| tool.name).collect();
    }
    let of_mode = names(&|tool| tool.mode == mode);
    let (others, limit) = match (profile.tier, mode) {
        (Tier::Small, Mode::Interact) => (SINGLE_STEPS.to_vec(), SMALL_LIMIT),
        (Tier::Small, _) => (of_mode, SMALL_LIMIT),
        _ => {
            let mut core = names(&|tool| tool.mode != mode && tool.has(Flag::Core));
            // Where the list is cut, reading the page matters more than minding tabs.
            core.sort_by_key(|name| matches!(*name, "switch_tab" | "close_tab" | "list_tabs"));
            ([of_mode, core].concat(), MEDIUM_LIMIT)
        }
    };
    ALWAYS.into_iter().chain(others).take(limit).collect()
}

/// Offers `call_tool` outside its own mode too. The small tier can spare no tool to make room.
pub(crate) fn add_call_tool(profile: &Profile, names: &mut Vec<&'static str>) {
    const CALL_TOOL: &str = "call_tool";
    if !names.contains(&CALL_TOOL) && (profile.tier != Tier::Small || names.len() < SMALL_LIMIT) {
        names.truncate(MEDIUM_LIMIT - 1);
        names.push(CALL_TOOL);
    }
}

/// A turn's tools. Making their schemas is slow, so a run keeps them for as long as they serve.
#[derive(Default)]
pub(crate) struct Offer {
    names: Vec<&'static str>,
    pub specs: Vec<ToolSpec>,
    pub tokens: usize,
}

impl Offer {
    pub fn of(&mut self, names: &[&'static str]) -> &Self {
        if self.names != names {
            let tools = agent_catalogue().filter(|tool| names.contains(&tool.name));
            let specs: Vec<_> = tools.map(Declaration::spec).collect();
            *self = Offer { names: names.into(), tokens: context::tool_tokens(&specs), specs };
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use protocol::provider::{ModelInfo, Provider};

    use super::*;

    fn profile(tier: Tier, bound_to_prefix: bool) -> Profile {
        Profile::new(
            Provider::Compatible,
            &ModelInfo { bound_to_prefix, ..ModelInfo::default() },
            Some(tier),
        )
    }

    #[test]
    fn smaller_tiers_stay_within_their_limits_and_can_always_finish() {
        for (tier, limit) in [(Tier::Small, SMALL_LIMIT), (Tier::Medium, MEDIUM_LIMIT)] {
            for mode in Mode::ALL {
                let mut names = callable(&profile(tier, false), mode);
                add_call_tool(&profile(tier, false), &mut names);
                assert!(tier == Tier::Small || names.contains(&"call_tool"));
                assert!(names.len() <= limit && names.starts_with(&ALWAYS), "{names:?}");
            }
        }
        assert!(callable(&profile(Tier::Medium, false), Mode::Plan).contains(&"act"));
    }

    #[test]
    fn the_list_never_changes_for_the_large_tier_or_signed_reasoning() {
        for profile in [profile(Tier::Large, false), profile(Tier::Small, true)] {
            assert!(
                Mode::ALL
                    .iter()
                    .all(|mode| callable(&profile, *mode) == callable(&profile, Mode::Plan))
            );
        }
    }
}
