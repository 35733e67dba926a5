//! Questions that the gate puts to a person, and their answers.

use serde::{Deserialize, Serialize};

use crate::{Timestamp, intent::Field};

/// Why a step needs a person's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Change,
    Submit,
    Irreversible,
    /// Text composed after reading private content goes to another site.
    Transfer,
    SiteData,
    FullControl,
}

impl Effect {
    pub fn label(self) -> &'static str {
        match self {
            Effect::Read => "Read this site",
            Effect::Change => "Change the page",
            Effect::Submit => "Submit a form",
            Effect::Irreversible => "Cannot be undone",
            Effect::Transfer => "Send data to another site",
            Effect::SiteData => "Use cookies and storage",
            Effect::FullControl => "Full control of the site",
        }
    }
}

/// What our code read from the page about a step that waits for approval.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    pub effect: Effect,
    pub origin: String,
    /// The step in a few words, such as `Click button "Save"`.
    pub action: String,
    /// Why it asks, as a sentence.
    pub reason: String,
    /// The values that would be sent, and whatever else identifies the step.
    pub details: Vec<Field>,
    /// Whether "Always allow" is on offer.
    pub grantable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    AlwaysAllow,
    Deny,
}

/// A card that is waiting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    pub card: Card,
}

/// A standing "Always allow".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub origin: String,
    pub effect: Effect,
    pub at: Timestamp,
}

impl Grant {
    /// The key under which it is stored.
    pub fn key(&self) -> String {
        format!("grant/{}/{:?}", self.origin, self.effect)
    }
}
