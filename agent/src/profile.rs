//! What a model can be given: its tier, its window and whether it sees images.

use protocol::{
    mode::Tier,
    provider::{ModelInfo, Provider},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    pub tier: Tier,
    pub context_tokens: u32,
    pub vision: bool,
    /// The tool list may not change during a chat.
    pub fixed_tools: bool,
}

impl Profile {
    /// `chosen` is the tier that the user set by hand, if they did.
    pub fn new(provider: Provider, info: &ModelInfo, chosen: Option<Tier>) -> Self {
        let local = matches!(provider, Provider::Ollama | Provider::LmStudio | Provider::LlamaCpp);
        let by_size = match info.billions_of_parameters {
            _ if info.tools == Some(false) => Tier::Small,
            Some(..5.0) => Tier::Small,
            Some(..40.0) => Tier::Medium,
            None if local => Tier::Medium,
            _ => Tier::Large,
        };
        let by_window = match info.context_tokens {
            Some(..8_000) => Tier::Small,
            Some(..32_000) => Tier::Medium,
            _ => Tier::Large,
        };
        let tier = chosen.unwrap_or(by_size.min(by_window));
        // A local server allocates the whole window, and a long prompt costs money elsewhere.
        let wanted = match tier {
            Tier::Small => 8_192,
            Tier::Medium if local => 16_384,
            Tier::Large if !local => 128_000,
            _ => 32_768,
        };
        Self {
            tier,
            context_tokens: info.context_tokens.map_or(wanted, |window| window.min(wanted)),
            vision: info.vision.unwrap_or(!local),
            fixed_tools: tier == Tier::Large || info.bound_to_prefix,
        }
    }

    /// Replies are constrained to a schema, instead of being tool calls.
    pub(crate) fn constrained(&self) -> bool {
        self.tier == Tier::Small && !self.fixed_tools
    }

    pub(crate) fn max_output_tokens(&self) -> u32 {
        if self.constrained() { 512 } else { (self.context_tokens / 4).min(16_000) }
    }

    /// The most that a prompt may hold.
    pub(crate) fn prompt_tokens(&self) -> usize {
        self.context_tokens.saturating_sub(self.max_output_tokens()) as usize
    }

    /// The most that one tool result may add to it.
    pub(crate) fn result_tokens(&self) -> usize {
        if self.constrained() { 700 } else { self.prompt_tokens() / 3 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tier_follows_the_weaker_of_size_and_window() {
        let tier = |provider, size, window| {
            let info = ModelInfo {
                billions_of_parameters: size,
                context_tokens: window,
                ..ModelInfo::default()
            };
            Profile::new(provider, &info, None).tier
        };
        assert_eq!(tier(Provider::Ollama, Some(1.7), Some(131_072)), Tier::Small);
        assert_eq!(tier(Provider::Ollama, Some(8.0), Some(131_072)), Tier::Medium);
        assert_eq!(tier(Provider::Ollama, Some(70.0), Some(4_096)), Tier::Small);
        assert_eq!(tier(Provider::LmStudio, None, None), Tier::Medium);
        assert_eq!(tier(Provider::Anthropic, None, Some(1_000_000)), Tier::Large);
    }
}
