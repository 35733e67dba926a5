//! Words that a walk reads from every element. As enums they cross from JavaScript as numbers,
//! where text would be allocated and copied. Any other word arrives as `__Invalid`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    Div = "div",
    Span = "span",
    A = "a",
    Li = "li",
    P = "p",
    Td = "td",
    Tr = "tr",
    Ul = "ul",
    Img = "img",
    Input = "input",
    Button = "button",
    Label = "label",
    Svg = "svg",
    Path = "path",
    I = "i",
    B = "b",
    Br = "br",
    Script = "script",
    H2 = "h2",
    H3 = "h3",
    H4 = "h4",
    Option = "option",
    Strong = "strong",
    Em = "em",
    Th = "th",
    Section = "section",
    Code = "code",
    Sup = "sup",
}

impl Tag {
    pub fn name(self) -> Option<&'static str> {
        (self != Tag::__Invalid).then(|| self.to_str())
    }
}

/// The values of `display` that flow within a line, and `none`.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Display {
    Inline = "inline",
    InlineBlock = "inline-block",
    InlineFlex = "inline-flex",
    InlineGrid = "inline-grid",
    InlineTable = "inline-table",
    InlineListItem = "inline list-item",
    InlineWebkitBox = "-webkit-inline-box",
    Contents = "contents",
    Ruby = "ruby",
    RubyText = "ruby-text",
    None = "none",
}

/// The cursors that announce a control.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Cursor {
    Pointer = "pointer",
    Move = "move",
    Grab = "grab",
    AllScroll = "all-scroll",
}

#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    Visible = "visible",
}
