//! Reads the login that the user has typed, and fills a saved one in. It never submits.

use protocol::{intent::Secret, login::Credentials};

use crate::{
    act::operate::announce_change,
    dom::{sight::is_visible, *},
    element::{facts::real_form, secret},
};

/// Each visible password field, with the field for the user name that goes before it.
fn sign_in_fields() -> Vec<(Option<Node>, Node)> {
    let lines = js!("input:is([type=text],[type=email],[type=tel],[type=password],:not([type]))");
    let (mut found, mut user) = (Vec::new(), None::<Node>);
    for field in page_root().deep_all(lines) {
        match secret::of(&field) {
            Some(Secret::Password) if is_visible(&field) => {
                let same_form = user.clone().filter(|user| real_form(user) == real_form(&field));
                found.push((same_form, field));
            }
            // A page that asks for the two in turn keeps the name in a hidden field.
            None if is_visible(&field) || field.matches(js!("[autocomplete~=username]")) => {
                user = Some(field)
            }
            _ => {}
        }
    }
    found
}

/// On a form that changes the password, the last one typed is the new one.
pub fn typed() -> Option<Credentials> {
    let credentials = sign_in_fields().into_iter().map(|(user, password)| Credentials {
        username: user.map(|user| user.string("value").trim().into()).unwrap_or_default(),
        password: password.string("value"),
    });
    credentials.rev().find(|credentials| !credentials.password.is_empty())
}

/// Leaves alone a form that is for a new password, for another user, or already filled in.
pub fn fill(credentials: &Credentials) {
    let takes_it = |(user, password): &(Option<Node>, Node)| {
        let name = user.as_ref().map(|user| user.string("value")).unwrap_or_default();
        password.matches(js!("[type=password]:read-write:not([autocomplete~=new-password])"))
            && password.string("value").is_empty()
            && (name.is_empty() || name == credentials.username)
    };
    let Some((user, password)) = sign_in_fields().into_iter().next().filter(takes_it) else {
        return;
    };
    let entries = [(user, &credentials.username), (Some(password), &credentials.password)];
    for (field, text) in entries {
        if let Some(field) = field {
            field.put("value", text);
            announce_change(&field);
        }
    }
}
