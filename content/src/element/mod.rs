//! What one element is: its role, name, state and surroundings.

pub mod durable;
pub mod facts;
mod guess;
pub mod name;
pub mod role;
pub mod row;
pub mod secret;
pub mod state;
mod surroundings;

use protocol::{target::quote, text::clip};

use crate::{
    dom::{Node, sight::text_of},
    refs,
};

/// Longer names are cut in what we print. A target may give the cut form.
pub const NAME_LIMIT: usize = 200;

#[derive(Clone)]
pub struct Identity {
    pub role: &'static str,
    /// The accessible name.
    pub name: String,
    /// Our guess at a label, where the page gives no name or one without words.
    pub hint: String,
}

impl Identity {
    pub fn new(element: &Node, tag: &str, role: &'static str) -> Self {
        let name = name::accessible(element, tag, role);
        let speaks = name.chars().any(char::is_alphanumeric);
        let hint = if speaks || !role::is_operable(role) && role != "canvas" {
            String::new()
        } else {
            guess::label(element, role)
        };
        Identity { role, name, hint }
    }

    /// The identity of any element, control or not.
    pub fn of(element: &Node) -> Self {
        let tag = element.tag();
        match role::of(element, &tag).or_else(|| role::improvised(element)) {
            Some(role) => Identity::new(element, &tag, role),
            None => {
                let name = clip(&text_of(element, 200), 60);
                let hint = if name.is_empty() {
                    Some(guess::label(element, ""))
                        .filter(|hint| !hint.is_empty())
                        .unwrap_or(tag.into())
                } else {
                    String::new()
                };
                Identity { role: "text", name, hint }
            }
        }
    }

    pub fn label(&self) -> &str {
        if self.name.is_empty() { &self.hint } else { &self.name }
    }

    /// `button "Save"`, or `button (trash)` for a guess.
    pub fn head(&self) -> String {
        let mut head = String::from(self.role);
        if !self.name.is_empty() {
            head.push(' ');
            head.push_str(&quote(&clip(&self.name, NAME_LIMIT)));
        }
        if !self.hint.is_empty() {
            head.extend([" (", &self.hint, ")"]);
        }
        head
    }
}

/// `button "Save" @e12`.
pub fn describe(element: &Node) -> String {
    let mut identity = Identity::of(element);
    identity.name = clip(&identity.name, 80);
    identity.head() + &refs::suffix(element)
}
