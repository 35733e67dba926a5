//! The lines that a walk gives to controls.

use super::{Context, Walk, zone};
use crate::{
    dom::{sight::*, *},
    element::{Identity, NAME_LIMIT, role, state},
    read::line::*,
};

impl Walk {
    /// Adds the element's own line, if it has one. Returns whether to walk its children.
    pub(super) fn describe(
        &mut self,
        element: &Node,
        tag: &str,
        declared: Option<&str>,
        look: &Look,
        context: &mut Context,
    ) -> bool {
        if let Some(role) = role::with_declared(element, tag, declared) {
            return self.control(element, tag, role, look, context);
        }
        if tag == "label"
            && let Some(field) = element.node("control")
        {
            self.label(element, &field, context);
            return true;
        }
        let scrolls = look.clips && Slack::of_scroller(element, &look.style).is_some();
        if scrolls && !context.preformatted {
            self.add_control(element, Identity::new(element, tag, "scrollable"), *context);
        } else if let Some(role) =
            (!context.in_control).then(|| improvised_role(element, tag, look)).flatten()
        {
            return self.improvised(element, tag, role, context);
        } else if context.in_clickable && is_icon_button(element, tag) {
            self.add_control(element, Identity::new(element, tag, "clickable"), *context);
            context.in_clickable = false;
        } else if tag == "img" {
            self.image(element, *context);
        }
        true
    }

    fn control(
        &mut self,
        element: &Node,
        tag: &str,
        role: &'static str,
        look: &Look,
        context: &mut Context,
    ) -> bool {
        let rect = look.rect.unwrap_or_else(|| element.rect());
        if !rect.is_empty() {
            context.zone = zone(rect, context.window);
        }
        let unusable = context.faint
            && (look.style.value(js!("pointer-events")) == "none" && tag != "input"
                || element.attr_is(js!("aria-hidden"), "true"));
        let speck = matches!(role, "iframe" | "canvas")
            && (context.faint || rect.width < 20.0 || rect.height < 12.0);
        if unusable || speck || rect.is_empty() && role == "link" && element.element_count() == 0 {
            return false;
        }
        context.in_dialog |= role == "dialog";
        let identity = Identity::new(element, tag, role);
        let holds_others = matches!(role, "dialog" | "listbox")
            || role == "combobox" && element.first(js!("input")).is_some();
        let shown_whole = identity.name.len() <= NAME_LIMIT || !role::is_operable(role);
        // A label such as "Open" on a card must not hide the card's own text.
        let says_more = || {
            element.has(js!("aria-label"))
                && element.element_count() > 0
                && !role::is_field(role)
                && text_of(element, 400).len() > identity.name.len() + 20
        };
        if !holds_others {
            context.named = shown_whole && !says_more();
            context.in_control = true;
        }
        self.add_control(element, identity, *context);
        let opaque = tag == "select" && role != "listbox"
            || matches!(
                tag,
                "input"
                    | "option"
                    | "textarea"
                    | "iframe"
                    | "frame"
                    | "object"
                    | "video"
                    | "audio"
                    | "canvas"
            );
        !opaque && (self.texts.is_some() || !context.named || element.element_count() > 0)
    }

    fn label(&mut self, label: &Node, field: &Node, context: &mut Context) {
        let toggle = role::of(field, &field.tag()).filter(|role| {
            role::is_toggle(role) || role::entry(field) == protocol::page::Entry::File
        });
        let drawn = is_rendered(field);
        if let Some(role) = toggle.filter(|_| !drawn) {
            // The label is all that there is to see and press of a styled checkbox.
            self.add_control(field, Identity::new(field, "input", role), *context);
        } else if !drawn
            || field.matches(js!(
                "[aria-label],[aria-labelledby],[aria-hidden=true],meter,progress,output"
            ))
        {
            return;
        }
        context.named = label.text_content().is_some_and(|text| text.len() <= NAME_LIMIT * 2);
        context.in_control = true;
    }

    fn improvised(
        &mut self,
        element: &Node,
        tag: &str,
        role: &'static str,
        context: &mut Context,
    ) -> bool {
        let mut identity = Identity::new(element, tag, role);
        let mut inner = element
            .all(role::controls_selector())
            .take(12)
            .chain(element.shadow(tag).and_then(|root| root.first(role::controls_selector())));
        let first = inner.next();
        // A mere wrapper adds nothing to the controls inside it.
        if let Some(first) = &first
            && role == "clickable"
        {
            let own: usize = [first.clone()]
                .into_iter()
                .chain(inner)
                .map(|control| text_of(&control, 400).len() + 1)
                .sum();
            if identity.name.len() <= own || first.root() != element.root() {
                return true;
            }
        }
        if element.rect().is_empty()
            || context.faint && style_of(element).value(js!("pointer-events")) == "none"
        {
            return true;
        }
        context.named = identity.name.len() <= NAME_LIMIT;
        if !context.named {
            identity.name = protocol::text::clip(&identity.name, 40);
        }
        context.in_clickable = true;
        context.in_control = role::of_cursor(style_of(element).cursor()).is_some();
        self.add_control(element, identity, *context);
        true
    }

    /// Removes the line of a clickable that says nothing but the names of the controls in it,
    /// whose lines begin at `inner`. It only listens on their behalf.
    pub(super) fn drop_wrapper(&mut self, element: &Node, inner: usize) {
        let (before, parts) = self.lines.split_at(inner);
        let Some(own) = before.last().filter(|line| {
            !parts.is_empty() && line.role() == "clickable" && line.node == *element
        }) else {
            return;
        };
        let length = |line: &Line| {
            line.identity()
                .map_or(0, |identity| identity.name.split_whitespace().map(str::len).sum())
        };
        if length(own) > 0 && parts.iter().map(length).sum::<usize>() >= length(own) {
            self.lines.remove(inner - 1);
        }
    }

    fn add_control(&mut self, element: &Node, identity: Identity, context: Context) {
        self.flush();
        let text = std::mem::take(&mut self.prefix) + &identity.head();
        let tail =
            if self.only_names { String::new() } else { state::tail(element, identity.role) };
        if let Some(texts) = &mut self.texts {
            let spoken = element
                .matches(js!("input,select,textarea,[aria-label]"))
                .then(|| [identity.name.clone(), state::shown_value(element)]);
            texts.extend(spoken.into_iter().flatten().map(|text| (element.clone(), text)));
        }
        let kind = Kind::Control(Box::new(identity));
        self.push(Line {
            node: element.clone(),
            kind,
            text,
            tail,
            tokens: 0,
            zone: context.zone,
            in_dialog: context.in_dialog,
        });
    }

    fn image(&mut self, image: &Node, context: Context) {
        if let Some(alt) = image.attr(js!("alt")).filter(|_| !context.faint) {
            self.text(image, &format!(" [image: {}] ", protocol::text::clip(&alt, 100)), context);
        }
    }

    /// The areas of an image map have no boxes of their own.
    pub(super) fn image_map(&mut self, element: &Node, tag: &str, context: Context) -> bool {
        if tag == "area" && element.has(js!("href")) && self.pruner.has_started() {
            self.add_control(element, Identity::new(element, tag, "link"), context);
        }
        false
    }
}

/// In a clickable row every cursor is a pointer, so only a handler shows the row's own buttons.
fn is_icon_button(element: &Node, tag: &str) -> bool {
    role::of_behaviour(element, tag).is_some()
        && !matches!(tag, "td" | "th")
        && (1.0..120.0).contains(&element.rect().width)
}

fn improvised_role(element: &Node, tag: &str, look: &Look) -> Option<&'static str> {
    if matches!(tag, "html" | "body" | "slot" | "ul" | "ol") {
        return None;
    }
    role::of_cursor(look.style.cursor())
        .or_else(|| role::of_behaviour(element, tag).filter(|_| role::is_modest(element.rect())))
}
