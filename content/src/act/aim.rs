//! Brings a target within reach, and finds a point at which input lands on it.

use protocol::page::{Aim, Entry, Point, Problem, Reach, Rect};

use super::{cell, settle};
use crate::{
    dom::{sight::*, *},
    element::{Identity, describe, durable::durable, facts, name, role, state},
    overlay, refs,
};

/// Where in a box to try, as fractions of its width and height.
const SPOTS: [(f64, f64); 7] =
    [(0.5, 0.5), (0.25, 0.5), (0.75, 0.5), (0.5, 0.2), (0.5, 0.8), (0.06, 0.5), (0.94, 0.5)];

pub async fn aim(target: Node, reach: Reach) -> Result<Aim, Problem> {
    let mut element =
        if matches!(reach, Reach::Keyboard | Reach::Text) { field_of(&target) } else { target };
    if matches!(reach, Reach::Press | Reach::Keyboard | Reach::Text)
        && state::is_disabled(&role::operated_by(&element).unwrap_or_else(|| element.clone()))
    {
        return Err(Problem::Disabled(describe(&element)));
    }
    let before = element.rect();
    let point = match reach {
        Reach::None => before.at(0.5, 0.5),
        Reach::At(point) => point,
        Reach::View => {
            let face = visible_face(&element)?;
            reveal(&face, "center");
            face.rect().at(0.5, 0.5)
        }
        Reach::Keyboard | Reach::Text => for_keyboard(&element)?,
        Reach::Hover | Reach::Press => for_pointer(&element).await?,
    };
    let (rect, scrolled) = (face(&element).rect(), element.rect() != before);
    if matches!(reach, Reach::Press | Reach::At(_)) {
        // The gate must judge what is really under the pointer.
        let under = element_at(point).and_then(|hit| role::operated_by(&hit));
        let is_control = role::of(&element, &element.tag()).is_some();
        element = under.filter(|under| !is_control || under.is_within(&element)).unwrap_or(element);
    }
    let identity = Identity::of(&element);
    let form = facts::real_form(&element);
    Ok(Aim {
        element: refs::require(&element)?,
        line: describe(&element),
        control: facts::of(&element, &identity, reach == Reach::Text),
        durable: matches!(reach, Reach::Keyboard | Reach::Text)
            .then(|| cell::durable(&element))
            .flatten()
            .unwrap_or_else(|| durable(&element)),
        entry: role::entry(&element),
        read_only: state::is_read_only(&element),
        checked: state::checked(&element),
        point,
        rect,
        scrolled,
        submitter: form
            .and_then(|form| facts::default_button(&form))
            .and_then(|button| refs::of(&button)),
    })
}

/// The field that is meant when a label, a wrapper or an editor's frame is named.
fn field_of(element: &Node) -> Node {
    let is_field = |node: &Node| role::entry(node) != Entry::None;
    if role::entry(element) == Entry::Rich {
        return element.nearest(js!("[contenteditable]")).unwrap_or_else(|| element.clone());
    }
    if is_field(element) || element.matches(js!("html,body,form,button,a,input")) {
        return element.clone();
    }
    let labelled = || element.nearest(js!("label"))?.node("control");
    let only_inner = || {
        let inner = element
            .deep_all(js!("input,textarea,select,[contenteditable=true],[contenteditable='']"));
        let mut usable = inner
            .into_iter()
            .filter(|field| is_rendered(field) && !field.attr_is(js!("aria-hidden"), "true"));
        usable.next().filter(|_| usable.next().is_none())
    };
    labelled().or_else(only_inner).unwrap_or_else(|| element.clone())
}

/// What can be seen of a control: itself, or the label of a styled checkbox.
pub fn face(element: &Node) -> Node {
    if !element.matches(js!("input")) || !is_unseen(element) {
        return element.clone();
    }
    let labels = name::labels(element).into_iter();
    labels.into_iter().find(|label| !is_unseen(label)).unwrap_or_else(|| element.clone())
}

fn visible_face(element: &Node) -> Result<Node, Problem> {
    Some(face(element)).filter(is_rendered).ok_or_else(|| Problem::Hidden(describe(element)))
}

fn reveal(element: &Node, block: &str) {
    let options = object(r#"{"behavior":"instant","inline":"nearest"}"#);
    options.put("block", block);
    element.invoke("scrollIntoView", &[&options]);
}

fn for_keyboard(element: &Node) -> Result<Point, Problem> {
    // Libraries hide the real select or file input behind one of their own.
    if matches!(role::entry(element), Entry::Select | Entry::File) && is_unseen(element)
        || element.matches(js!("html,body"))
    {
        return Ok(Point::default());
    }
    let face = visible_face(element)?;
    if let Some(dialog) = modal().filter(|dialog| !element.is_within(dialog)) {
        return Err(covered(element, &dialog));
    }
    if find_spot(element).is_err() {
        reveal(&face, "center");
    }
    match find_spot(element) {
        // A floating label or an icon over a field does not keep anyone from typing in it.
        Err(Some(cover)) if floating_layer(&cover, element).is_some() => {
            Err(covered(element, &cover))
        }
        _ => Ok(face.rect().at(0.5, 0.5)),
    }
}

async fn for_pointer(element: &Node) -> Result<Point, Problem> {
    settle::until_still(element).await;
    let face = visible_face(element)?;
    let mut outcome = find_spot(element);
    // Each alignment escapes a different sticky header or footer.
    for block in ["center", "end", "start"] {
        if outcome.is_ok() {
            break;
        }
        let before = face.rect();
        reveal(&face, block);
        if face.rect() != before {
            next_frame().await;
        }
        outcome = find_spot(element);
    }
    outcome.map_err(|cover| {
        cover.map_or_else(|| Problem::Hidden(describe(element)), |cover| covered(element, &cover))
    })
}

/// The fixed layer or dialog that holds `cover` and not `element`.
fn floating_layer(cover: &Node, element: &Node) -> Option<Node> {
    let apart = cover.lineage().take_while(|node| !element.is_within(node));
    apart
        .filter(|node| {
            node.matches(role::dialog_selector()) || style_of(node).position() == "fixed"
        })
        .last()
}

fn covered(element: &Node, cover: &Node) -> Problem {
    let layer = floating_layer(cover, element).unwrap_or_else(|| cover.clone());
    // A bare backdrop is best explained by the dialog that goes with it.
    let dialog = || {
        document()
            .all(role::dialog_selector())
            .filter(|dialog| is_visible(dialog) && !element.is_within(dialog))
            .last()
    };
    let layer = if text_of(&layer, 10).is_empty() { dialog().unwrap_or(layer) } else { layer };
    let buttons: Vec<String> = layer
        .all(js!("button,[role=button]"))
        .filter(is_rendered)
        .take(3)
        .map(|button| describe(&button))
        .collect();
    let offer =
        if buttons.is_empty() { String::new() } else { format!(" (with {})", buttons.join(", ")) };
    Problem::Covered { target: describe(element), cover: describe(&layer) + &offer }
}

/// What lies over the element, if it is in view and wholly covered.
pub fn cover(element: &Node) -> Option<Node> {
    find_spot(element).err().flatten()
}

/// Whether input on `hit` reaches `element`.
pub fn reaches(hit: &Node, element: &Node) -> bool {
    // Text slotted into a shadow tree is hit as its host, or as the host's children.
    let through_slot = || {
        element.first(js!("slot")).is_some()
            && element.root().node("host").is_some_and(|host| {
                *hit == host || hit.root() == host.root() && hit.is_within(&host)
            })
    };
    let through_label = || {
        hit.nearest(js!("label")).and_then(|label| label.node("control")).as_ref() == Some(element)
    };
    let through_map = || element.tag() == "area" && hit.tag() == "img";
    hit.is_within(element) || through_slot() || through_label() || through_map()
}

fn boxes(element: &Node) -> Vec<Rect> {
    let own = items(&element.invoke("getClientRects", &[]))
        .map(|rect| Rect::from(wasm_bindgen::JsCast::unchecked_into::<DomRect>(rect)));
    let own: Vec<Rect> = own.filter(|rect| !rect.is_empty()).take(3).collect();
    if own.is_empty() {
        element.elements().take(3).flat_map(|child| boxes(&child)).collect()
    } else {
        own
    }
}

/// A point on the element, or else what covers it, if it is in view at all.
fn find_spot(element: &Node) -> Result<Point, Option<Node>> {
    let (mut cover, mut on_inner_control) = (None, None);
    let labels = if element.matches(js!("input")) { name::labels(element) } else { Vec::new() };
    let faces = [element].into_iter().chain(&labels).flat_map(boxes);
    for rect in faces.map(|rect| rect.meet(viewport())).filter(|rect| !rect.is_empty()) {
        for point in SPOTS.map(|(across, down)| rect.at(across, down)) {
            let Some(hit) = overlay::element_under(point) else { continue };
            if !reaches(&hit, element) {
                // An ancestor shows through where the element is clipped or takes no pointer.
                cover = cover.or(Some(hit).filter(|hit| {
                    !element.is_within(hit) || hit.matches(js!("html")) && modal().is_some()
                }));
            } else if hit
                .nearest(role::controls_selector())
                .is_some_and(|inner| inner != *element && !element.is_within(&inner))
            {
                on_inner_control.get_or_insert(point);
            } else {
                return Ok(point);
            }
        }
    }
    on_inner_control.or_else(|| through_to_parent(element).filter(|_| cover.is_none())).ok_or(cover)
}

/// The text or icon inside a button often takes no pointer, and leaves it to the button.
fn through_to_parent(element: &Node) -> Option<Point> {
    let point = element.rect().at(0.5, 0.5);
    let passes = style_of(element).value(js!("pointer-events")) == "none"
        && role::of(element, &element.tag()).is_none();
    (passes && element_at(point).is_some_and(|hit| element.is_within(&hit))).then_some(point)
}

/// Where a point of the frame inside `owner` lies in this one.
pub async fn project(owner: &Node, inner: Point, check: bool) -> Result<Point, Problem> {
    let place = || {
        let (content, scale) = (
            crate::frames::content_box(owner),
            owner.rect().width / owner.float("offsetWidth").max(1.0),
        );
        Point { x: content.x + inner.x * scale, y: content.y + inner.y * scale }
    };
    if !check {
        return Ok(place());
    }
    settle::until_still(owner).await;
    if overlay::element_under(place()).as_ref() != Some(owner) {
        reveal(owner, "nearest");
        window().invoke(
            "scrollBy",
            &[&object(&format!(
                r#"{{"top":{},"behavior":"instant"}}"#,
                (place().y - viewport().height / 2.0) as i32
            ))],
        );
        // The browser routes input to frames by what was last drawn.
        next_frame().await;
        next_frame().await;
    }
    match overlay::element_under(place()) {
        Some(hit) if hit == *owner => Ok(place()),
        Some(cover) => Err(covered(owner, &cover)),
        None => Err(Problem::Hidden(describe(owner))),
    }
}
