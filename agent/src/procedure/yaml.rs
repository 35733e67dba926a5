//! YAML as a tree that knows its positions. Every scalar stays the text that was written, so
//! `007`, `1.10` and `no` reach a page unchanged.

use std::{collections::HashMap, ops::Range};

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Span};
use protocol::procedure::Mistake;

use super::suggest;

/// Room for thousands of steps.
pub const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 40;
/// What aliases may add, counting a value as its text and a little more.
const MAX_REPEATED_BYTES: usize = 4 * MAX_BYTES;

pub type Parsed<T> = Result<T, Mistake>;

#[derive(Clone, Debug)]
pub struct Node {
    pub line: usize,
    pub column: usize,
    /// Where a scalar stands in the source, unless an alias repeats it.
    pub span: Option<Range<usize>>,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Empty,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

pub fn read(source: &str) -> Parsed<Node> {
    let start = Node { line: 1, column: 1, span: None, shape: Shape::Empty };
    if source.len() > MAX_BYTES {
        return Err(start.mistake(
            "The procedure is larger than 1 MB. Split it, or move its data to a file of rows.",
        ));
    }
    let events =
        Parser::new_from_str(source).map(|event| event.map_err(|error| syntax(source, &error)));
    let mut reader = Reader { events: Box::new(events), anchors: HashMap::new(), repeated: 0 };
    let mut documents = Vec::new();
    while let Some(node) = reader.node(0)? {
        documents.extend(Some(node).filter(|node| !matches!(node.shape, Shape::Empty)));
    }
    match documents.get(1) {
        Some(second) => {
            Err(second.mistake("A file holds one procedure. Move this one to a file of its own."))
        }
        None => Ok(documents.pop().unwrap_or(start)),
    }
}

fn at(marker: &Marker, shape: Shape) -> Node {
    Node { line: marker.line(), column: marker.col() + 1, span: None, shape }
}

fn syntax(source: &str, error: &ScanError) -> Mistake {
    let line = source.lines().nth(error.marker().line().saturating_sub(1)).unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let fix = if indentation.contains(|c| c != ' ') {
        "Indent with plain spaces only."
    } else if line.starts_with("```") {
        "Remove the lines of backticks around it."
    } else if line.contains("{{") {
        "Put text that holds a {{placeholder}} in quotes."
    } else if line.contains(['"', '\'', '@', '#']) {
        "Put the whole value in single quotes, as in 'button \"Save\" in \"Row 1\"'."
    } else {
        "Check the indentation and the brackets, and put text that holds a colon in quotes."
    };
    at(error.marker(), Shape::Empty)
        .mistake(format!("This is not valid YAML ({}). {fix}", error.info()))
}

struct Reader<'a> {
    events: Box<dyn Iterator<Item = Parsed<(Event<'a>, Span)>> + 'a>,
    anchors: HashMap<usize, Node>,
    repeated: usize,
}

impl Reader<'_> {
    /// The next node, or `None` at the end of its collection or of the text.
    fn node(&mut self, depth: usize) -> Parsed<Option<Node>> {
        while let Some((event, span)) = self.events.next().transpose()? {
            let mut node = at(&span.start, Shape::Empty);
            if depth > MAX_DEPTH {
                return Err(too_deep(&node));
            }
            let anchor = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    let unwritten = span.is_empty() || value.is_empty();
                    if !(unwritten && matches!(style, ScalarStyle::Plain { .. })) {
                        (node.shape, node.span) = (Shape::Text(value.into()), span.byte_range());
                    }
                    anchor_id
                }
                Event::SequenceStart { anchor_id, .. } => {
                    node.shape = Shape::List(self.children(depth)?);
                    anchor_id
                }
                Event::MappingStart { anchor_id, .. } => {
                    node.shape = mapping(self.children(depth)?);
                    anchor_id
                }
                Event::Alias { anchor_id, .. } => {
                    let Some(named) = self.anchors.get(&anchor_id).cloned() else {
                        return Err(node.mistake("An alias cannot stand inside what it names."));
                    };
                    return self.repeat(named, depth, &node).map(Some);
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                _ => continue,
            };
            if anchor != 0 {
                let copy = self.repeat(node.clone(), depth, &node)?;
                self.anchors.insert(anchor, copy);
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn children(&mut self, depth: usize) -> Parsed<Vec<Node>> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }

    /// Charges for a copy of a node, since aliases of aliases grow exponentially.
    fn repeat(&mut self, mut copy: Node, depth: usize, place: &Node) -> Parsed<Node> {
        let mut waiting = vec![(&mut copy, depth)];
        while let Some((node, depth)) = waiting.pop() {
            node.span = None;
            self.repeated += size_of::<Node>();
            match &mut node.shape {
                _ if depth > MAX_DEPTH => return Err(too_deep(place)),
                Shape::Empty => {}
                Shape::Text(text) => self.repeated += text.len(),
                Shape::List(items) => {
                    waiting.extend(items.iter_mut().map(|item| (item, depth + 1)))
                }
                Shape::Map(pairs) => waiting.extend(
                    pairs
                        .iter_mut()
                        .flat_map(|(key, value)| [(key, depth + 1), (value, depth + 1)]),
                ),
            }
        }
        match self.repeated > MAX_REPEATED_BYTES {
            true => Err(place.mistake("The aliases repeat more than 4 MB. Use for_each instead.")),
            false => Ok(copy),
        }
    }
}

fn too_deep(node: &Node) -> Mistake {
    node.mistake(format!("This is nested more than {MAX_DEPTH} levels deep. Flatten it."))
}

/// To YAML an unquoted `{{name}}` is a mapping whose key is a mapping, which nobody means.
fn mapping(children: Vec<Node>) -> Shape {
    if let [Node { shape: Shape::Map(inner), .. }, Node { shape: Shape::Empty, .. }] = &children[..]
        && let [(Node { shape: Shape::Text(name), .. }, Node { shape: Shape::Empty, .. })] =
            &inner[..]
    {
        return Shape::Text(format!("{{{{{name}}}}}"));
    }
    let mut children = children.into_iter();
    Shape::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
}

impl Node {
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { line: self.line, column: self.column, message: message.into() }
    }

    pub fn text(&self) -> Parsed<&str> {
        match &self.shape {
            Shape::Text(text) => Ok(text),
            Shape::Empty => Err(self.mistake(
                "A value is missing. Write \"\" for empty text, and quote text that starts with #.",
            )),
            _ => Err(self.mistake("Text is expected here. Put it in quotes.")),
        }
    }

    pub fn flag(&self) -> Parsed<bool> {
        match self.text()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(self.mistake("Write true or false.")),
        }
    }

    pub fn fields(&self) -> Parsed<Fields<'_>> {
        let pairs = match &self.shape {
            Shape::Map(pairs) => pairs.as_slice(),
            Shape::Empty => &[],
            _ => return Err(self.mistake("Keys and values are expected here, as in {key: value}.")),
        };
        let mut seen = std::collections::HashSet::new();
        let mut entries = Vec::new();
        for (key, value) in pairs {
            let name = key.text()?;
            if !seen.insert(name) {
                return Err(key.mistake(format!(
                    "`{name}` is given twice. Remove one, or start a new step with a dash."
                )));
            }
            entries.push((name, key, value));
        }
        Ok(Fields { node: self, entries })
    }
}

pub struct Fields<'a> {
    pub node: &'a Node,
    /// Each key's name, the key, and its value.
    pub entries: Vec<(&'a str, &'a Node, &'a Node)>,
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Node> {
        self.entries.iter().find(|entry| entry.0 == name).map(|entry| entry.2)
    }

    pub fn need(&self, name: &str) -> Parsed<&'a Node> {
        self.get(name).ok_or_else(|| self.node.mistake(format!("`{name}` is missing. Add it.")))
    }

    /// The text under a key that may be absent or left blank.
    pub fn optional(&self, name: &str) -> Parsed<Option<String>> {
        let given = self.get(name).filter(|node| !matches!(node.shape, Shape::Empty));
        given.map(|node| node.text().map(str::to_owned)).transpose()
    }

    pub fn allow(&self, known: &[&str]) -> Parsed<()> {
        let Some((name, key, value)) = self.entries.iter().find(|entry| !known.contains(&entry.0))
        else {
            return Ok(());
        };
        let fix = match value.shape {
            Shape::Empty if name.contains(':') => "Put a space after the colon.".into(),
            Shape::Empty => {
                "If it belongs to the text before the comma, put all that text in quotes.".into()
            }
            _ if name.contains(' ') => "If this line is a sentence, put it in quotes.".into(),
            _ => suggest(name, known),
        };
        Err(key.mistake(format!("`{name}` is not known here. {fix}")))
    }
}

/// Writes `text` so that it reads back the same, also between braces.
pub fn scalar(text: &str) -> String {
    let plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " ._-/+\"".contains(c))
        && !["true", "false", "null", "yes", "no", "on", "off"]
            .contains(&text.to_lowercase().as_str());
    let unprintable = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if plain {
        return text.into();
    }
    if text.contains(['"', '\\']) && !text.contains(unprintable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        _ if unprintable(c) => format!("\\u{:04x}", c as u32),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
