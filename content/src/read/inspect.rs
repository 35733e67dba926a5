//! Everything about one element, and its markup.

use protocol::{page::MASK, target::quote, text::clip};

use crate::{
    act::aim,
    dom::{sight::*, *},
    element::{Identity, describe, name, secret, state},
};

pub fn report(element: &Node) -> String {
    let rect = element.rect();
    let identity = Identity::of(element);
    let mut lines = vec![
        describe(element) + &state::tail(element, identity.role),
        format!(
            "box: x={} y={} width={} height={}",
            rect.x as i32, rect.y as i32, rect.width as i32, rect.height as i32
        ),
        format!("visible: {}", is_visible(element) && !rect.is_empty()),
        format!("enabled: {}", !state::is_disabled(element)),
        format!("in viewport: {}", rect.overlaps(viewport())),
        format!("focused: {}", focused() == *element),
    ];
    lines.extend(state::checked(element).map(|checked| format!("checked: {checked}")));
    lines.extend(aim::cover(element).map(|cover| format!("covered by: {}", describe(&cover))));
    let descriptions: Vec<String> = name::referenced(element, js!("aria-describedby"))
        .iter()
        .map(|node| text_of(node, 300))
        .collect();
    if !descriptions.is_empty() {
        lines.push(format!("description: {}", quote(&descriptions.join(" "))));
    }
    let style = style_of(element);
    let styles = ["display", "color", "background-color", "font-size"]
        .map(|name| format!("{name}: {}", style.value(&name.into())));
    lines.push(format!("style: {}", styles.join("; ")));
    let attributes = element.nodes("attributes").into_iter().take(30).map(|attribute| {
        let name = attribute.string("name");
        let value = if name == "value" && hides_value(element) {
            MASK.into()
        } else {
            clip(&attribute.string("value"), 200)
        };
        format!(" {name}={}", quote(&value))
    });
    lines.push(format!("<{}{}>", element.tag(), attributes.collect::<String>()));
    lines.join("\n")
}

/// Hidden inputs carry tokens that authorise requests.
fn hides_value(field: &Node) -> bool {
    secret::of(field).is_some() || field.matches(js!("input[type=hidden]"))
}

/// The element's HTML, without scripts, styles or secrets.
pub fn html(element: &Node) -> String {
    // A copy in a document with no window loads nothing and runs no custom element.
    let inert = document().prop("implementation").invoke("createHTMLDocument", &[]);
    let copy: Node =
        wasm_bindgen::JsCast::unchecked_into(inert.invoke("importNode", &[element, &true.into()]));
    let fields = |root: &Node| [root.clone()].into_iter().chain(root.all(js!("input,textarea")));
    for (_, twin) in fields(element).zip(fields(&copy)).filter(|(field, _)| hides_value(field)) {
        twin.put("defaultValue", MASK);
    }
    for noise in copy.all(js!("script,style,outrigger-overlay,meta[name*=csrf i]")) {
        noise.invoke("remove", &[]);
    }
    copy.string("outerHTML")
}
