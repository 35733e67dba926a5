//! The parts of a request that a model may refuse and can do without.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use protocol::model::ModelErrorKind;

use crate::failure::Failure;

/// Where an error names several, the first in this order is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
    /// Another model's calls, sent as calls rather than as text. Some models insist on reasoning
    /// or ids of their own.
    ForeignCalls,
    /// Earlier turns as they were received, with their signed reasoning.
    Echo,
    /// Anthropic drops reasoning whose prefix has changed, rather than refusing the request.
    Binding,
    Effort,
    Thinking,
    StreamUsage,
    ReplySchema,
    Caching,
    Temperature,
    MaxTokens,
    MaxCompletionTokens,
}

impl Setting {
    /// How errors refer to it, in lower case.
    fn names(self) -> &'static [&'static str] {
        match self {
            Setting::ForeignCalls => &["reasoning_content", "thought_signature", "tool call id"],
            Setting::Echo => &[
                "signature",
                "`thinking` block",
                "thinking block",
                "invalid_encrypted_content",
                "reasoning_content",
                "reasoning_details",
                "'reasoning' is unsupported",
            ],
            Setting::Binding => &["block_binding", "anthropic-beta"],
            Setting::Effort => &["effort", "thinking_level", "thinking level", "thinkinglevel"],
            Setting::Thinking => &["think", "reasoning", "chat_template_kwargs"],
            Setting::StreamUsage => &["stream_options", "include_usage"],
            Setting::ReplySchema => &["format", "schema", "grammar", "structured", "json mode"],
            Setting::Caching => &["cache_control"],
            Setting::Temperature => &["temperature"],
            Setting::MaxTokens => &["max_tokens", "max_output_tokens", "maxoutputtokens"],
            Setting::MaxCompletionTokens => &["max_completion_tokens"],
        }
    }
}

/// The settings of one request.
#[derive(Default)]
pub(crate) struct Settings {
    dropped: BTreeSet<Setting>,
    /// Those dropped for the model's sake, rather than for something in this one prompt.
    lasting: BTreeSet<Setting>,
    sent: RefCell<BTreeSet<Setting>>,
}

impl Settings {
    /// Whether to send it. Ask last, since a yes is taken to mean that it was sent.
    pub fn send(&self, setting: Setting) -> bool {
        let allowed = !self.dropped.contains(&setting);
        if allowed {
            self.sent.borrow_mut().insert(setting);
        }
        allowed
    }

    /// Returns whether the request has changed, and so is worth repeating.
    pub fn drop_one_named_by(&mut self, failure: &Failure) -> bool {
        let Failure::Refused(refusal) = failure else { return false };
        let about_the_request = matches!(refusal.status, Some(400 | 422 | 500))
            && matches!(refusal.kind(), ModelErrorKind::Other | ModelErrorKind::Temporary { .. });
        let named = self.sent.take().into_iter().find(|sent| refusal.mentions(sent.names()));
        let Some(setting) = named.filter(|_| about_the_request) else { return false };
        let passing = match setting {
            Setting::Echo => !refusal.mentions(&["unsupported", "not permitted"]),
            Setting::ReplySchema => {
                refusal.mentions(&["invalid schema", "invalid json schema", "too "])
            }
            _ => false,
        };
        if !passing && refusal.status != Some(500) {
            self.lasting.insert(setting);
        }
        self.dropped.insert(setting)
    }
}

/// The settings that each model has refused.
#[derive(Clone, Default)]
pub(crate) struct Refusals(Rc<RefCell<BTreeMap<String, BTreeSet<Setting>>>>);

impl Refusals {
    pub fn settings_for(&self, model: &str) -> Settings {
        Settings {
            dropped: self.0.borrow().get(model).cloned().unwrap_or_default(),
            ..Settings::default()
        }
    }

    /// Call it after a success, which is what proves that the settings were to blame.
    pub fn remember(&self, model: &str, settings: &Settings) {
        self.0.borrow_mut().entry(model.to_owned()).or_default().extend(&settings.lasting);
    }
}
