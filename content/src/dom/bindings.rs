//! The parts of the DOM that we use.
//!
//! A walk touches tens of thousands of nodes, so these bindings differ from web-sys in two ways:
//! constant strings stay JavaScript values instead of being decoded on each call, and one
//! [`Node`] type stands for every kind of node, so that no step needs a checked cast.

use js_sys::{Array, Function, Object};
use wasm_bindgen::prelude::*;

use super::keywords::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Node;
    pub type NodeList;
    pub type Style;
    pub type DomRect;
    #[derive(Clone)]
    pub type Event;
    pub type Range;

    #[wasm_bindgen(thread_local_v2, js_name = document)]
    pub static DOCUMENT: Node;
    #[wasm_bindgen(thread_local_v2, js_name = window)]
    pub static WINDOW: Node;

    #[wasm_bindgen(js_name = getComputedStyle)]
    pub fn style_of(element: &Node) -> Style;
    #[wasm_bindgen(js_name = getComputedStyle)]
    pub fn pseudo_style(element: &Node, pseudo: &JsValue) -> Style;
    #[wasm_bindgen(catch, js_namespace = ["chrome", "dom"], js_name = openOrClosedShadowRoot)]
    pub fn any_shadow_root(element: &Node) -> Result<Option<Node>, JsValue>;
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(method, catch, indexing_getter)]
    pub fn get(this: &Node, property: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter = nodeType)]
    pub fn node_type(this: &Node) -> u8;
    #[wasm_bindgen(method, getter = localName)]
    pub fn common_tag(this: &Node) -> Tag;
    #[wasm_bindgen(method, getter = localName)]
    pub fn local_name(this: &Node) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub fn data(this: &Node) -> String;
    #[wasm_bindgen(method, getter = textContent)]
    pub fn text_content(this: &Node) -> Option<String>;
    #[wasm_bindgen(method, getter = firstChild)]
    pub fn first_child(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = nextSibling)]
    pub fn next_sibling(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = previousSibling)]
    pub fn previous_sibling(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = firstElementChild)]
    pub fn first_element(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = nextElementSibling)]
    pub fn next_element(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = previousElementSibling)]
    pub fn previous_element(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = childElementCount)]
    pub fn element_count(this: &Node) -> u32;
    #[wasm_bindgen(method, getter = parentNode)]
    pub fn parent_node(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = assignedSlot)]
    pub fn assigned_slot(this: &Node) -> Option<Node>;
    #[wasm_bindgen(method, getter = isConnected)]
    pub fn is_connected(this: &Node) -> bool;
    #[wasm_bindgen(method, getter = scrollTop)]
    pub fn scroll_top(this: &Node) -> f64;
    #[wasm_bindgen(method, getter = scrollLeft)]
    pub fn scroll_left(this: &Node) -> f64;
    #[wasm_bindgen(method, getter = scrollHeight)]
    pub fn scroll_height(this: &Node) -> f64;
    #[wasm_bindgen(method, getter = scrollWidth)]
    pub fn scroll_width(this: &Node) -> f64;
    #[wasm_bindgen(method, getter = clientHeight)]
    pub fn client_height(this: &Node) -> f64;
    #[wasm_bindgen(method, getter = clientWidth)]
    pub fn client_width(this: &Node) -> f64;

    #[wasm_bindgen(method, js_name = getAttribute)]
    pub fn attribute(this: &Node, name: &JsValue) -> Option<String>;
    #[wasm_bindgen(method, js_name = hasAttribute)]
    pub fn has(this: &Node, name: &JsValue) -> bool;
    #[wasm_bindgen(method, js_name = hasAttributes)]
    pub fn has_attributes(this: &Node) -> bool;
    #[wasm_bindgen(method)]
    pub fn matches(this: &Node, selector: &JsValue) -> bool;
    #[wasm_bindgen(method)]
    pub fn closest(this: &Node, selector: &JsValue) -> Option<Node>;
    #[wasm_bindgen(method, js_name = querySelector)]
    pub fn first(this: &Node, selector: &JsValue) -> Option<Node>;
    #[wasm_bindgen(method, catch, js_name = querySelectorAll)]
    pub fn try_all(this: &Node, selector: &JsValue) -> Result<NodeList, JsValue>;
    #[wasm_bindgen(method, js_name = getElementById)]
    pub fn by_id(this: &Node, id: &str) -> Option<Node>;
    #[wasm_bindgen(method, js_name = getRootNode)]
    pub fn root(this: &Node) -> Node;
    #[wasm_bindgen(method, js_name = assignedNodes)]
    pub fn assigned_nodes(this: &Node) -> Array;
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    pub fn bounding_rect(this: &Node) -> DomRect;
    #[wasm_bindgen(method, js_name = checkVisibility)]
    pub fn check_visibility(this: &Node, options: &JsValue) -> bool;
    #[wasm_bindgen(method, js_name = elementFromPoint)]
    pub fn element_from_point(this: &Node, x: f64, y: f64) -> Option<Node>;
    #[wasm_bindgen(method, js_name = dispatchEvent)]
    pub fn dispatch(this: &Node, event: &JsValue) -> bool;
    #[wasm_bindgen(method, js_name = addEventListener)]
    pub fn add_listener(this: &Node, kind: &str, listener: &Function, options: &JsValue);

    #[wasm_bindgen(method, getter)]
    pub fn length(this: &NodeList) -> u32;
    #[wasm_bindgen(method)]
    pub fn item(this: &NodeList, index: u32) -> Node;

    #[wasm_bindgen(method, getter)]
    pub fn display(this: &Style) -> Display;
    #[wasm_bindgen(method, getter)]
    pub fn cursor(this: &Style) -> Cursor;
    #[wasm_bindgen(method, getter)]
    pub fn position(this: &Style) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn overflow(this: &Style) -> Overflow;
    #[wasm_bindgen(method, js_name = getPropertyValue)]
    pub fn value(this: &Style, property: &JsValue) -> String;

    #[wasm_bindgen(method, getter)]
    pub fn x(this: &DomRect) -> f64;
    #[wasm_bindgen(method, getter)]
    pub fn y(this: &DomRect) -> f64;
    #[wasm_bindgen(method, getter)]
    pub fn width(this: &DomRect) -> f64;
    #[wasm_bindgen(method, getter)]
    pub fn height(this: &DomRect) -> f64;

    #[wasm_bindgen(constructor)]
    pub fn new() -> Range;
    #[wasm_bindgen(method, js_name = selectNodeContents)]
    pub fn select_contents(this: &Range, node: &Node);
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    pub fn bounding_rect(this: &Range) -> DomRect;

    #[wasm_bindgen(method, getter = isTrusted)]
    pub fn is_trusted(this: &Event) -> bool;
    #[wasm_bindgen(method, getter = defaultPrevented)]
    pub fn default_prevented(this: &Event) -> bool;
    #[wasm_bindgen(method, js_name = preventDefault)]
    pub fn prevent_default(this: &Event);
    #[wasm_bindgen(method, js_name = stopImmediatePropagation)]
    pub fn stop(this: &Event);
    #[wasm_bindgen(method, js_name = composedPath)]
    pub fn path(this: &Event) -> Array;

    pub type Pattern;
    #[wasm_bindgen(method)]
    pub fn test(this: &Pattern, text: &JsValue) -> bool;

    pub type WeakRef;
    #[wasm_bindgen(constructor)]
    pub fn new(target: &Node) -> WeakRef;
    #[wasm_bindgen(method, js_name = deref)]
    pub fn upgrade(this: &WeakRef) -> Option<Node>;

    /// A set of nodes that does not keep them alive.
    #[wasm_bindgen(js_name = WeakSet, extends = Object)]
    #[derive(Clone)]
    pub type NodeSet;
    #[wasm_bindgen(constructor, js_class = WeakSet)]
    pub fn new() -> NodeSet;
    #[wasm_bindgen(method, js_class = WeakSet)]
    pub fn add(this: &NodeSet, node: &Node);
    #[wasm_bindgen(method, js_class = WeakSet, js_name = has)]
    pub fn holds(this: &NodeSet, node: &Node) -> bool;

    /// Numbers for nodes, which does not keep them alive.
    #[wasm_bindgen(js_name = WeakMap, extends = Object)]
    pub type NodeNumbers;
    #[wasm_bindgen(constructor, js_class = WeakMap)]
    pub fn new() -> NodeNumbers;
    #[wasm_bindgen(method, js_class = WeakMap, js_name = set)]
    pub fn assign(this: &NodeNumbers, node: &Node, number: u32);
    #[wasm_bindgen(method, js_class = WeakMap, js_name = get)]
    pub fn number(this: &NodeNumbers, node: &Node) -> Option<u32>;
}
