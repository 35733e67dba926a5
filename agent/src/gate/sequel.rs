//! Reads a step in the light of those just before it: held keys, and the second half of a
//! decision that the user has already made.

use std::{borrow::Cow, collections::BTreeSet};

use protocol::{
    intent::{Control, Deed, Intent},
    step::Action,
};

use super::{
    classify::{Class, DESTROYS},
    keys,
    vocabulary::{Sense, Words},
};

#[derive(Default)]
pub(super) struct Sequel {
    /// The modifiers that `key_down` holds.
    held: BTreeSet<String>,
    /// The step before this one, if the user approved it.
    approved: Option<(Intent, Class)>,
}

impl Sequel {
    /// The step with the held modifiers written into its chord.
    pub fn with_held_keys<'a>(&self, intent: &'a Intent) -> Cow<'a, Intent> {
        let mut intent = Cow::Borrowed(intent);
        if !self.held.is_empty()
            && let Deed::Input { action: Action::Press | Action::KeyDown, value: Some(key), .. } =
                &mut intent.to_mut().deed
        {
            *key = self.held.iter().fold(key.clone(), |chord, held| format!("{held}+{chord}"));
        }
        intent
    }

    /// Records a step that was cleared, and whether a person approved it.
    pub fn note(&mut self, intent: &Intent, class: Class, approved: bool) {
        self.approved = approved.then(|| (intent.clone(), class));
        if let Deed::Input { action, value: Some(chord), .. } = &intent.deed {
            for key in chord.split('+').map(str::to_lowercase).filter(|key| keys::is_modifier(key))
            {
                match action {
                    Action::KeyDown => self.held.insert(key),
                    Action::KeyUp => self.held.remove(&key),
                    _ => false,
                };
            }
        }
    }

    /// Whether the step only completes the one that was just approved.
    pub fn completes(&self, intent: &Intent, class: Class) -> bool {
        let Some((before, approved)) = &self.approved else { return false };
        if (before.tab, &before.url) != (intent.tab, &intent.url) {
            return false;
        }
        let Deed::Input { action: first, control: opener, value: key } = &before.deed else {
            return false;
        };
        match (&intent.deed, first) {
            (Deed::AcceptDialog { text: None, .. }, _) => {
                *approved >= Class::Submit && (class == *approved || class == Class::Submit)
            }
            (Deed::Input { action: Action::MouseUp, control, .. }, Action::MouseDown) => {
                control == opener
            }
            (Deed::Input { action: Action::KeyUp, value, .. }, Action::KeyDown) => value == key,
            // A payment's or a message's dialog may show something new, so it asks again.
            (Deed::Input { action: Action::Click, control, .. }, _) => {
                class == DESTROYS && *approved == DESTROYS && confirms(opener, control)
            }
            _ => false,
        }
    }
}

/// Whether `control` is the plain yes of a dialog that `opener` brought up.
fn confirms(opener: &Control, control: &Control) -> bool {
    let name = Words::of(&control.name);
    opener.dialog.is_none()
        && control.dialog.is_some()
        && control.form.as_ref().is_none_or(|form| form.fields.is_empty())
        && (control.name == opener.name || name.is(Sense::Agree) || name.is(Sense::Destroy))
}
