//! Walks the drawn page and turns it into lines of text and controls.

use protocol::page::Rect;

pub use super::prune::{Extent, Skipped};
use super::{line::*, prune::Pruner};
use crate::{
    dom::{sight::*, *},
    element::{Identity, NAME_LIMIT, name, role, state},
};

/// Longer runs of text are split, so that a budget can cut between them.
const LINE_BYTES: usize = 400;

/// What an element inherits from those around it.
#[derive(Clone, Copy)]
struct Context {
    /// The part of the screen that can show it.
    window: Rect,
    zone: Zone,
    /// Its text is already printed as a control's name or value.
    named: bool,
    faint: bool,
    /// A control holds it, so its cursor is inherited and means nothing new.
    in_control: bool,
    in_dialog: bool,
    in_cell: bool,
    preformatted: bool,
    depth: usize,
}

pub struct Walk {
    pub lines: Vec<Line>,
    /// Every piece of visible text with its node, if asked for.
    pub texts: Option<Vec<(Node, String)>>,
    pruner: Pruner,
    run: Option<Line>,
    prefix: String,
}

impl Walk {
    pub fn new(extent: Extent) -> Self {
        name::forget_labels();
        crate::probe::learn_handlers();
        Walk {
            lines: Vec::new(),
            texts: None,
            pruner: Pruner::new(extent),
            run: None,
            prefix: String::new(),
        }
    }

    pub fn with_texts(mut self) -> Self {
        self.texts = Some(Vec::new());
        self
    }

    /// Walks what can be used now: the modal dialog if there is one, or else the page.
    pub fn page(self) -> Self {
        self.over(&modal().unwrap_or_else(page_root))
    }

    pub fn over(mut self, root: &Node) -> Self {
        let window = if is_scroller(root) { root.rect() } else { viewport() };
        let context = Context {
            window,
            zone: Zone::Visible,
            named: false,
            faint: false,
            in_control: root
                .parent()
                .is_some_and(|parent| role::of_cursor(&style_of(&parent).cursor()).is_some()),
            in_dialog: false,
            in_cell: false,
            preformatted: false,
            depth: 0,
        };
        self.element(root, context);
        self.flush();
        self
    }

    pub fn skipped(&self) -> Skipped {
        self.pruner.skipped.clone()
    }

    fn push(&mut self, line: Line) {
        self.pruner.spend(line.zone, line.tokens());
        self.lines.push(line);
    }

    fn gap(&mut self, node: &Node, zone: Zone) {
        self.flush();
        if self.lines.last().is_none_or(|last| !last.is_gap() || last.zone != zone) {
            self.lines.push(Line {
                node: node.clone(),
                kind: Kind::Gap,
                text: String::new(),
                tail: String::new(),
                zone,
                in_dialog: false,
            });
        }
    }

    /// Returns whether the element was skipped for lying off screen.
    fn element(&mut self, element: &Node, mut context: Context) -> bool {
        let tag = element.tag();
        let Some(look) = look(element, &tag).filter(|_| context.depth < MAX_DEPTH) else {
            return self.image_map(element, &tag, context);
        };
        if let Some(rect) =
            look.rect.filter(|rect| !rect.is_empty() && !matches!(tag.as_str(), "html" | "body"))
        {
            if !place(&mut context, &look, rect) {
                return false;
            }
            if self.pruner.skips(element, context.zone) {
                self.gap(element, context.zone);
                return true;
            }
        }
        let attributed = element.has_attributes();
        if attributed && element.has(js!("inert")) {
            return false;
        }
        context.depth += 1;
        context.faint |= look.faint;
        context.preformatted |= tag == "pre";
        let declared = attributed.then(|| role::declared(element)).flatten();
        let breaks = self.open(element, &tag, declared.as_deref(), &look, &mut context);
        let descend = look.invisible
            || !self.pruner.has_started()
            || self.describe(element, &tag, declared.as_deref(), &look, &mut context);
        if descend {
            self.children(element, &tag, &look, context);
        }
        if breaks {
            self.flush();
            self.prefix.clear();
        } else if !look.inline {
            self.append(" ");
        }
        false
    }

    /// Begins a line or a cell as the element's layout asks. Returns whether it ends a line too.
    fn open(
        &mut self,
        element: &Node,
        tag: &str,
        declared: Option<&str>,
        look: &Look,
        context: &mut Context,
    ) -> bool {
        if matches!(tag, "td" | "th")
            || matches!(declared, Some("cell" | "gridcell" | "columnheader" | "rowheader"))
        {
            context.in_cell = true;
            self.append(" | ");
            return false;
        }
        let level = heading_level(tag).or_else(|| {
            (declared == Some("heading")).then(|| {
                element.attr(js!("aria-level")).and_then(|level| level.parse().ok()).unwrap_or(2)
            })
        });
        let is_row = tag == "tr" || declared == Some("row");
        let short_cell = context.in_cell
            && !is_row
            && level.is_none()
            && self.run.as_ref().is_none_or(|run| run.text.len() < 160);
        if look.inline && tag != "br" || short_cell {
            if !look.inline || tag == "br" {
                self.append(" ");
            }
            return false;
        }
        self.flush();
        if let Some(level) = level {
            self.prefix = "#".repeat(level.clamp(1, 6)) + " ";
        } else if declared == Some("alert") {
            self.prefix = "alert: ".into();
        }
        true
    }

    /// Adds the element's own line, if it has one. Returns whether to walk its children.
    fn describe(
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
        let opaque = matches!(
            tag,
            "input"
                | "select"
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
            .take(4)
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
        context.in_control = role::of_cursor(&style_of(element).cursor()).is_some();
        self.add_control(element, identity, *context);
        true
    }

    fn add_control(&mut self, element: &Node, identity: Identity, context: Context) {
        self.flush();
        let text = std::mem::take(&mut self.prefix) + &identity.head();
        let tail = state::tail(element, identity.role);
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
    fn image_map(&mut self, element: &Node, tag: &str, context: Context) -> bool {
        if tag == "area" && element.has(js!("href")) && self.pruner.has_started() {
            self.add_control(element, Identity::new(element, tag, "link"), context);
        }
        false
    }

    fn children(&mut self, element: &Node, tag: &str, look: &Look, mut context: Context) {
        if let Some(rect) = look.rect.filter(|_| look.clips) {
            context.window = context.window.meet(rect);
        }
        // In a tall block, only each piece of text knows whether it is on screen.
        let straddles = context.zone == Zone::Visible
            && look.rect.is_some_and(|rect| rect.height > context.window.height);
        let mut readable = None;
        let mut skipped_run = 0;
        for child in element.children(tag) {
            if self.pruner.is_before_start(&child) {
                continue;
            }
            if self.pruner.is_full() {
                return self.gap(&child, Zone::Below);
            }
            match child.node_type() {
                TEXT if context.faint || context.named && self.texts.is_none() => {}
                TEXT => {
                    let data = child.data();
                    if data.trim().is_empty() && !context.preformatted {
                        self.append(" ");
                    } else if *readable
                        .get_or_insert_with(|| shows_own_text(element, tag) && !look.hides_text())
                    {
                        let zone = if straddles {
                            zone(child.rect(), context.window)
                        } else {
                            context.zone
                        };
                        self.text(&child, &data, Context { zone, ..context });
                    }
                }
                ELEMENT if self.element(&child, context) => {
                    skipped_run += 1;
                    if self.pruner.leaps(&child, skipped_run) {
                        return self
                            .pruner
                            .pinned_after(&child)
                            .iter()
                            .for_each(|pinned| _ = self.element(pinned, context));
                    }
                }
                ELEMENT => skipped_run = 0,
                _ => {}
            }
        }
    }

    fn text(&mut self, node: &Node, data: &str, context: Context) {
        if let Some(texts) = &mut self.texts {
            texts.push((node.clone(), data.into()));
        }
        if context.named {
            return;
        }
        for piece in data.split_inclusive(|c: char| c.is_whitespace() || c == '。').flat_map(chunks)
        {
            let run = self.run.get_or_insert_with(|| Line {
                node: node.clone(),
                kind: Kind::Text,
                text: String::new(),
                tail: String::new(),
                zone: context.zone,
                in_dialog: context.in_dialog,
            });
            push_collapsed(&mut run.text, piece);
            if run.text.len() > LINE_BYTES || context.preformatted && piece.ends_with('\n') {
                self.flush();
            }
        }
    }

    fn append(&mut self, separator: &str) {
        if let Some(run) = &mut self.run {
            push_collapsed(&mut run.text, separator);
        }
    }

    fn flush(&mut self) {
        let Some(mut run) = self.run.take() else { return };
        let text = run.text.trim_matches([' ', '|']);
        // The commas and bars between links say nothing once each link has its own line.
        if text.chars().all(|c| " ,.;:|()[]·•/-–—".contains(c)) {
            return;
        }
        run.text = std::mem::take(&mut self.prefix) + text;
        self.push(run);
    }
}

/// Splits a word that is longer than a line.
fn chunks(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (chunk, rest) = word.split_at(word.floor_char_boundary(LINE_BYTES));
        word = rest;
        (!chunk.is_empty()).then_some(chunk)
    })
}

fn improvised_role(element: &Node, tag: &str, look: &Look) -> Option<&'static str> {
    if matches!(tag, "html" | "body" | "slot") {
        return None;
    }
    role::of_cursor(&look.style.cursor())
        .or_else(|| role::of_behaviour(element).filter(|_| role::is_modest(element.rect())))
}

fn zone(rect: Rect, window: Rect) -> Zone {
    if rect.overlaps(window) {
        Zone::Visible
    } else if rect.bottom() <= window.y.max(0.0) {
        Zone::Above
    } else {
        Zone::Below
    }
}

/// Sets the zone of a box. Returns false for a fixed one parked off screen, such as a closed
/// drawer, which no scrolling would show.
fn place(context: &mut Context, look: &Look, rect: Rect) -> bool {
    let inherited = context.zone;
    context.zone = zone(rect, context.window);
    if context.zone == Zone::Visible
        || inherited != Zone::Visible && context.window.height > 0.0 && context.window.y <= 0.0
    {
        return true;
    }
    let position = look.style.position();
    if position == "fixed" {
        context.window = viewport();
        context.zone = zone(rect, context.window);
    }
    position != "fixed" || context.zone == Zone::Visible || inherited != Zone::Visible
}
