//! What a person can see.

use protocol::page::Rect;
use wasm_bindgen::JsValue;

use super::*;

/// How an element is drawn.
pub struct Look {
    pub style: Style,
    /// It flows within a line of text.
    pub inline: bool,
    /// Its box, unless it is a plain inline, whose box is slow to get and says little.
    pub rect: Option<Rect>,
    /// It cuts off or scrolls what does not fit.
    pub clips: bool,
    /// Nothing in it can be seen, though it may be used: it is transparent, or meant for screen
    /// readers.
    pub faint: bool,
    /// It is not drawn itself, though a descendant may be.
    pub invisible: bool,
}

fn strict() -> &'static JsValue {
    constant!(object(r#"{"opacityProperty":true,"visibilityProperty":true}"#))
}

/// Returns `None` if nothing in the element is drawn.
pub fn look(element: &Node, tag: &str) -> Option<Look> {
    if matches!(tag, "script" | "style" | "head" | "noscript" | "template" | "outrigger-overlay") {
        return None;
    }
    let style = style_of(element);
    let display = style.display();
    if display == Display::None {
        return None;
    }
    let inline = display != Display::__Invalid;
    let mut look = Look { style, inline, rect: None, clips: false, faint: false, invisible: false };
    if display == Display::Contents {
        look.invisible = look.style.value(js!("visibility")) != "visible";
        return Some(look);
    }
    if !element.check_visibility(strict()) {
        if !element.check_visibility(&JsValue::UNDEFINED) {
            return None;
        }
        look.invisible = look.style.value(js!("visibility")) != "visible";
        look.faint =
            look.style.value(js!("opacity")) == "0" && !appears_on_scroll(element, &look.style);
    }
    if display != Display::Inline {
        look.measure(element, tag)?;
    }
    Some(look)
}

/// Pages fade sections in as they are scrolled to. Those are content, not hidden text.
fn appears_on_scroll(element: &Node, style: &Style) -> bool {
    style.value(js!("transition-duration")) != "0s"
        && matches!(style.position().as_str(), "static" | "relative")
        && element.rect().y > viewport().height
}

impl Look {
    fn measure(&mut self, element: &Node, tag: &str) -> Option<()> {
        let rect = element.rect();
        self.rect = Some(rect);
        // The overflow of these two belongs to the viewport.
        if matches!(tag, "html" | "body" | "tr" | "td") {
            return Some(());
        }
        self.clips = self.style.overflow() != Overflow::Visible;
        if self.clips
            && rect.is_empty()
            && element.first(js!("dialog[open],[role=dialog],:popover-open")).is_none()
        {
            // A field of no size is usually the real input behind a styled one.
            (tag == "input").then_some(())?;
        }
        let tiny = rect.width <= 1.0 || rect.height <= 1.0;
        let outside = rect.right() <= 0.0 || rect.bottom() < -500.0 && rect.height < 100.0;
        self.faint |= tiny && self.clips && !rect.is_empty();
        if tiny || outside || self.clips {
            let placed = matches!(self.style.position().as_str(), "absolute" | "fixed");
            self.faint |=
                placed && (self.is_clipped_away() || outside && is_off_page(element, rect));
        }
        Some(())
    }

    fn is_clipped_away(&self) -> bool {
        matches!(
            self.style.value(js!("clip")).as_str(),
            "rect(0px, 0px, 0px, 0px)" | "rect(1px, 1px, 1px, 1px)"
        )
    }

    /// Whether the element's own text cannot be read, for its size or colour.
    pub fn hides_text(&self) -> bool {
        if self.invisible || matches!(self.style.value(js!("font-size")).as_str(), "0px" | "1px") {
            return true;
        }
        let colour = self.style.value(js!("color"));
        colour.starts_with("rgba")
            && colour.ends_with(", 0)")
            && self.style.value(js!("background-clip")) != "text"
    }
}

/// Whether no scrolling could bring the box into view.
fn is_off_page(element: &Node, rect: Rect) -> bool {
    let (left, top) = element
        .lineage()
        .fold((0.0, 0.0), |(left, top), node| (left + node.scroll_left(), top + node.scroll_top()));
    !rect.is_empty() && (rect.right() + left <= 0.0 || rect.bottom() + top <= 0.0)
}

/// Whether the element is drawn, even if transparent.
pub fn is_rendered(element: &Node) -> bool {
    element.check_visibility(constant!(object(r#"{"visibilityProperty":true}"#)))
        || style_of(element).display() == Display::Contents
            && element.parent().is_some_and(|parent| is_rendered(&parent))
}

pub fn is_visible(element: &Node) -> bool {
    element.is_connected()
        && is_rendered(element)
        && element.lineage().all(|node| look(&node, &node.tag()).is_some_and(|look| !look.faint))
}

/// Whether the element itself is too small or faint to be aimed at.
pub fn is_unseen(element: &Node) -> bool {
    let rect = element.rect();
    rect.width <= 2.0
        || rect.height <= 2.0
        || look(element, &element.tag()).is_none_or(|look| look.faint || look.invisible)
}

/// Of a closed `details`, only the summary is drawn. Its elements know that, but not its text.
pub fn shows_own_text(element: &Node, tag: &str) -> bool {
    tag != "details" || element.has(js!("open"))
}

/// The text that can be seen in an element, on one line. It stops soon after `limit` bytes.
pub fn text_of(element: &Node, limit: usize) -> String {
    let mut text = String::new();
    gather(element, &mut text, limit, 0);
    text.truncate(text.trim_end().len());
    text
}

fn gather(element: &Node, text: &mut String, limit: usize, depth: usize) {
    let tag = element.tag();
    let Some(look) = look(element, &tag).filter(|look| !look.faint && depth < MAX_DEPTH) else {
        return;
    };
    let gap = if look.inline && tag != "br" { "" } else { " " };
    push_collapsed(text, gap);
    if matches!(&*tag, "select" | "textarea") {
        return;
    }
    for child in element.children(&tag) {
        match child.node_type() {
            _ if text.len() > limit => return,
            TEXT if shows_own_text(element, &tag) && !look.hides_text() => {
                push_collapsed(text, &child.data())
            }
            ELEMENT => gather(&child, text, limit, depth + 1),
            _ => {}
        }
    }
    push_collapsed(text, gap);
}

/// How far an element can be scrolled each way.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slack {
    pub up: f64,
    pub down: f64,
    pub sideways: f64,
}

impl Slack {
    pub fn of(element: &Node) -> Slack {
        let range = element.scroll_height() - element.client_height();
        // In a reversed column, as chats use, the offset runs from zero downwards.
        let top = element.scroll_top();
        let reversed = top < 0.0
            || top == 0.0
                && range > 0.0
                && style_of(element).value(js!("flex-direction")) == "column-reverse";
        let up = if reversed { range + top } else { top };
        Slack { up, down: range - up, sideways: element.scroll_width() - element.client_width() }
    }

    /// Returns `None` unless a person could scroll the element.
    pub fn of_scroller(element: &Node, style: &Style) -> Option<Slack> {
        let scrolls = |axis| matches!(style.value(axis).as_str(), "auto" | "scroll");
        let (vertical, horizontal) = (scrolls(js!("overflow-y")), scrolls(js!("overflow-x")));
        let slack = (vertical || horizontal).then(|| Slack::of(element))?;
        (vertical && slack.up + slack.down > 8.0 || horizontal && slack.sideways > 8.0)
            .then_some(slack)
    }
}

pub fn is_scroller(element: &Node) -> bool {
    *element != page_scroller()
        && *element != page_root()
        && Slack::of_scroller(element, &style_of(element)).is_some()
}

pub fn page_scroller() -> Node {
    document().node("scrollingElement").unwrap_or_else(page_root)
}

/// The modal dialog that makes the rest of the page inert.
pub fn modal() -> Option<Node> {
    focused()
        .nearest(js!("dialog:modal"))
        .or_else(|| tagged(js!("dialog")).filter(|dialog| dialog.matches(js!(":modal"))).last())
}
