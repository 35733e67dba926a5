//! Words a deed for the person who must approve it, and for the log.

use protocol::{
    approval::{Card, Effect},
    intent::{Control, Deed, Field, Intent, Surroundings},
    step::Action,
    text::clip,
};

use super::{
    class,
    classify::{PAYS, SENDS, is_text},
    keys::is_character,
    origin_of,
};

const MASK: &str = "••••••";
pub(super) const HEADING: &str = "Under the heading";
pub(super) const ADDRESSES: &str = "Addresses beside it";

/// The deed in a few words. It holds no typed value.
pub fn summary(intent: &Intent) -> String {
    match &intent.deed {
        Deed::Read => "Read the page".into(),
        Deed::Navigate { to, .. } => format!("Open {}", origin_of(to)),
        Deed::Input { action, value, control } => input_summary(*action, value.as_deref(), control),
        Deed::AcceptDialog { kind, .. } => format!("Accept the {kind} dialog"),
        Deed::Close { title } => format!("Close \"{}\"", clip(title, 80)),
        Deed::Adjust { what } => format!("Adjust the page: {what}"),
        Deed::SiteData { what, writes: true } => format!("Change {what}"),
        Deed::SiteData { what, writes: false } => format!("Read {what}"),
        Deed::Outside(call) => format!("Call the tool {}", call.tool),
        Deed::FullControl { .. } => "Run code in the page".into(),
    }
}

fn input_summary(action: Action, value: Option<&str>, control: &Control) -> String {
    let role = if control.role.is_empty() { "element" } else { &control.role };
    let target = match control.name.as_str() {
        "" => format!("an unnamed {role}"),
        name => format!("{role} \"{}\"", clip(name, 80)),
    };
    let verb = match action {
        Action::Press | Action::KeyDown | Action::KeyUp
            if !is_text(control)
                || value.is_some_and(|key| !is_character(key) || key.contains('+')) =>
        {
            return format!("Press {} on {target}", value.unwrap_or_default());
        }
        Action::Press | Action::KeyDown | Action::KeyUp | Action::Type => "Type into",
        Action::Click | Action::MouseDown | Action::MouseUp => "Click",
        Action::DoubleClick => "Double-click",
        Action::RightClick => "Right-click",
        Action::Submit => "Submit the form of",
        Action::Paste => "Paste into",
        Action::Select => "Choose in",
        Action::Upload => "Upload to",
        Action::Login => "Fill a saved login into",
        other => return format!("{other:?} {target}"),
    };
    format!("{verb} {target}")
}

pub fn card(intent: &Intent, origin: &str, effect: Effect, reason: impl Into<String>) -> Card {
    Card {
        effect,
        origin: origin.to_owned(),
        action: summary(intent),
        reason: reason.into(),
        details: details(intent, effect),
        grantable: effect != Effect::Irreversible,
    }
}

pub(super) fn detail(label: &str, value: &str) -> Field {
    Field { label: label.into(), value: value.into(), secret: None }
}

fn details(intent: &Intent, effect: Effect) -> Vec<Field> {
    match &intent.deed {
        Deed::Read | Deed::Close { .. } => vec![detail("Address", &intent.url)],
        Deed::Navigate { to, .. } => vec![detail("Address", to)],
        Deed::AcceptDialog { message, text, .. } => std::iter::once(detail("Dialog", message))
            .chain(text.iter().map(|text| detail("Answer", text)))
            .collect(),
        Deed::Outside(call) => call.arguments.clone(),
        Deed::FullControl { code } => vec![detail("Code", code)],
        Deed::Adjust { .. } | Deed::SiteData { .. } => Vec::new(),
        Deed::Input { action, value, control } => {
            let enters = matches!(
                action,
                Action::Fill
                    | Action::Type
                    | Action::Paste
                    | Action::Select
                    | Action::Upload
                    | Action::Drag
            ) || (*action == Action::Press
                && value.as_deref().is_some_and(is_character));
            let value = value
                .as_deref()
                .filter(|_| enters)
                .map(|value| if control.secret.is_some() { MASK } else { value });
            let form = control
                .form
                .as_ref()
                .filter(|_| matches!(effect, Effect::Submit | Effect::Irreversible));
            let elsewhere = form
                .and_then(|form| form.action.as_deref())
                .filter(|to| origin_of(to) != origin_of(&intent.url));
            let context = [
                ("Value", value),
                ("Link", control.href.as_deref()),
                ("Row", control.row.as_deref()),
                ("Dialog", control.dialog.as_deref()),
                ("Sent to", elsewhere),
            ];
            let fields =
                form.iter().flat_map(|form| &form.fields).filter(|field| !field.value.is_empty());
            context
                .into_iter()
                .filter_map(|(label, text)| Some(detail(label, text?)))
                .chain(surroundings(intent, control))
                .chain(fields.cloned())
                .collect()
        }
    }
}

/// What a payment comes to and whom a message is for, which the form's fields seldom say.
fn surroundings(intent: &Intent, control: &Control) -> Vec<Field> {
    let Surroundings { heading, addresses, totals, .. } = &control.surroundings;
    let shown = match class(intent) {
        PAYS => vec![("The page says", totals.join("\n"))],
        SENDS => {
            vec![(HEADING, heading.clone().unwrap_or_default()), (ADDRESSES, addresses.join(", "))]
        }
        _ => Vec::new(),
    };
    let said = shown.into_iter().filter(|(_, text)| !text.is_empty());
    said.map(|(label, text)| detail(label, &text)).collect()
}
