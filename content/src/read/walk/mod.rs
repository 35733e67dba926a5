//! Walks the drawn page and turns it into lines of text and controls.

mod controls;
mod text;

use protocol::page::Rect;

pub use super::prune::{Extent, Skipped};
use super::{line::*, prune::Pruner};
use crate::{
    dom::{sight::*, *},
    element::{name, role},
};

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
    in_clickable: bool,
    in_dialog: bool,
    in_cell: bool,
    preformatted: bool,
    depth: usize,
}

pub struct Walk {
    pub lines: Vec<Line>,
    /// Every piece of visible text with its node, if asked for.
    pub texts: Option<Vec<(Node, String)>>,
    only_names: bool,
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
            only_names: false,
            pruner: Pruner::new(extent),
            run: None,
            prefix: String::new(),
        }
    }

    /// Leaves out text and states, which halves the cost of looking for a control.
    pub fn only_names(mut self) -> Self {
        self.only_names = true;
        self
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
            in_control: root.parent().and_then(|parent| role::operated_by(&parent)).is_some(),
            in_clickable: false,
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

    fn push(&mut self, mut line: Line) {
        line.tokens = line.estimate_tokens();
        self.pruner.spend(line.zone, line.tokens);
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
                tokens: 0,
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
            look.rect.filter(|rect| !rect.is_empty() && !matches!(&*tag, "html" | "body"))
        {
            if !place(&mut context, &look, rect) {
                return false;
            }
            if self.pruner.skips(element, context.zone) {
                self.gap(element, context.zone);
                return true;
            }
            if matches!(&*tag, "tr" | "li") && context.zone == Zone::Visible {
                take_in_row(&mut context.window, rect);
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
            let inner = self.lines.len();
            self.children(element, &tag, &look, context);
            if context.in_clickable {
                self.drop_wrapper(element, inner);
            }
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
                TEXT if self.only_names
                    || context.faint
                    || context.named && self.texts.is_none() => {}
                TEXT => {
                    let data = child.data();
                    if data.trim_ascii().trim().is_empty() && !context.preformatted {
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
}

/// A short row that the edge of the screen cuts counts as on screen with all that it holds.
fn take_in_row(window: &mut Rect, row: Rect) {
    const TALLEST_ROW: f64 = 120.0;
    if row.height <= TALLEST_ROW {
        let bottom = window.bottom().max(row.bottom());
        window.y = window.y.min(row.y);
        window.height = bottom - window.y;
    }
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
