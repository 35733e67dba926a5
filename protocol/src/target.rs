//! The grammar of step targets.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::page::Point;

/// The roles that a snapshot prints and a target may begin with.
pub const ROLES: &[&str] = &[
    "button",
    "canvas",
    "cell",
    "checkbox",
    "clickable",
    "combobox",
    "dialog",
    "draggable",
    "heading",
    "iframe",
    "image",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "row",
    "scrollable",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "text",
    "textbox",
    "treeitem",
    "video",
];

/// The number of an element, written `@e12`. No two elements ever get the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ref(pub u32);

impl Ref {
    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix("@e")?.parse().ok().map(Ref)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "@e{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Ref(Ref),
    Named(Named),
    Css(String),
    Point(Point),
    /// Whatever has the keyboard. It is written by leaving the target out.
    Focused,
}

/// `role "name" in "row"`. An empty name with a role matches any control of that role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub role: Option<String>,
    pub name: String,
    pub within: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTarget {
    #[error("The target is empty. Give a ref such as @e12, or a name such as button \"Save\".")]
    Empty,
    #[error("{0} is not a point. Write it as xy:120,340.")]
    Point(String),
}

impl FromStr for Target {
    type Err = BadTarget;

    fn from_str(text: &str) -> Result<Self, BadTarget> {
        let text = text.trim();
        if text.is_empty() {
            return Err(BadTarget::Empty);
        }
        if let Some(selector) = text.strip_prefix("css:") {
            return Ok(Target::Css(selector.trim().into()));
        }
        if let Some(pair) = text.strip_prefix("xy:") {
            return point(pair).map(Target::Point).ok_or_else(|| BadTarget::Point(text.into()));
        }
        Ok(Ref::parse(text).map(Target::Ref).or_else(|| structured(text)).unwrap_or_else(|| {
            Target::Named(
                bare_with_scope(text).unwrap_or(Named { name: text.into(), ..Named::default() }),
            )
        }))
    }
}

fn point(pair: &str) -> Option<Point> {
    let number = |text: &str| {
        text.trim().parse::<i32>().ok().map(f64::from).or_else(|| serde_json::from_str(text).ok())
    };
    let (x, y) = pair.split_once(',')?;
    Some(Point { x: number(x)?, y: number(y)? })
}

/// Reads `role "name" in "row"`, or a line copied whole from a snapshot, whose ref then counts.
fn structured(text: &str) -> Option<Target> {
    let (role, rest) = match text.split_once(' ') {
        Some((word, rest)) if ROLES.contains(&word) => (Some(word.to_owned()), rest.trim_start()),
        _ => (None, text),
    };
    let (name, rest) = match unquote(rest) {
        Some(found) => found,
        None if role.is_some() && !rest.is_empty() => (String::new(), rest),
        None => return None,
    };
    if let Some(element) = rest.split(' ').next().and_then(Ref::parse) {
        return Some(Target::Ref(element));
    }
    let within = if rest.is_empty() { None } else { Some(scope(rest.strip_prefix("in ")?)?) };
    Some(Target::Named(Named { role, name, within }))
}

fn bare_with_scope(text: &str) -> Option<Named> {
    let at = text.find(" in \"")?;
    Some(Named { role: None, name: text[..at].into(), within: Some(scope(&text[at + 4..])?) })
}

fn scope(text: &str) -> Option<String> {
    unquote(text.trim_start()).filter(|(_, rest)| rest.is_empty()).map(|(scope, _)| scope)
}

/// Splits a leading quoted string from what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut chars = text.char_indices();
    let mark = chars.next().map(|(_, c)| c).filter(|c| matches!(c, '"' | '\''))?;
    let mut inside = String::new();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => match chars.next()?.1 {
                'n' => inside.push('\n'),
                escaped @ ('"' | '\'' | '\\') => inside.push(escaped),
                other => inside.extend(['\\', other]),
            },
            _ if c == mark => return Some((inside, text[at + 1..].trim_start())),
            _ => inside.push(c),
        }
    }
    None
}

/// Writes `text` as a quoted string of this grammar, on one line.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'\n')) {
        let escaped = if rest.as_bytes()[at] == b'\n' { "n" } else { &rest[at..=at] };
        quoted.extend([&rest[..at], "\\", escaped]);
        rest = &rest[at + 1..];
    }
    quoted.push_str(rest);
    quoted.push('"');
    quoted
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Target::Ref(element) => element.fmt(formatter),
            Target::Css(selector) => write!(formatter, "css:{selector}"),
            Target::Point(Point { x, y }) => write!(formatter, "xy:{},{}", *x as i32, *y as i32),
            Target::Focused => formatter.write_str("the focused element"),
            Target::Named(Named { role, name, within }) => {
                if let Some(role) = role {
                    write!(formatter, "{role} ")?;
                }
                formatter.write_str(&quote(name))?;
                within.iter().try_for_each(|row| write!(formatter, " in {}", quote(row)))
            }
        }
    }
}

/// The characters of `text` that count when names are compared: not case, spacing, the style of
/// quotation marks, or the private glyphs of icon fonts.
pub fn significant(text: &str) -> impl Iterator<Item = char> + '_ {
    let is_invisible = |c| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}');
    let is_icon = |c| matches!(c, '\u{e000}'..='\u{f8ff}');
    let counts = move |&c: &char| !c.is_whitespace() && !is_invisible(c) && !is_icon(c);
    text.chars().filter(counts).flat_map(char::to_lowercase).map(|c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => c,
    })
}

/// A name as it is compared, also without the `*` or `:` that labels often end in.
pub fn comparable(name: &str) -> String {
    let mut key: String = significant(name).collect();
    let kept = key.trim_end_matches(['*', ':', '：']).len();
    if kept > 0 {
        key.truncate(kept);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(role: Option<&str>, name: &str, within: Option<&str>) -> Target {
        let (role, within) = (role.map(Into::into), within.map(Into::into));
        Target::Named(Named { role, name: name.into(), within })
    }

    #[test]
    fn every_form_parses() {
        for (text, expected) in [
            ("@e12", Target::Ref(Ref(12))),
            (r#"button "Save" @e7 disabled"#, Target::Ref(Ref(7))),
            ("@elena", named(None, "@elena", None)),
            ("Sign in", named(None, "Sign in", None)),
            ("link to us", named(None, "link to us", None)),
            (r#"Say "hi""#, named(None, r#"Say "hi""#, None)),
            ("button 'Save'", named(Some("button"), "Save", None)),
            (r#"Delete in "Row 1""#, named(None, "Delete", Some("Row 1"))),
            (r#"checkbox in "Row 1""#, named(Some("checkbox"), "", Some("Row 1"))),
            (r#"link "Log in" in "Top""#, named(Some("link"), "Log in", Some("Top"))),
            ("css: #save", Target::Css("#save".into())),
            ("xy:1, 2.5", Target::Point(Point { x: 1.0, y: 2.5 })),
        ] {
            assert_eq!(text.parse(), Ok(expected), "{text}");
        }
        assert_eq!(" ".parse::<Target>(), Err(BadTarget::Empty));
        assert!("xy:NaN,1".parse::<Target>().is_err());
    }

    #[test]
    fn any_name_survives_being_written_and_read() {
        let pieces = ["\"", "\\", " in ", "@e1", "'", "日", "\n", "a", " ", "css:", "n"];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let mut text = || -> String {
                (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
            };
            let target = named(Some("button"), &text(), Some(&text()));
            assert_eq!(target.to_string().parse(), Ok(target));
            text().parse::<Target>().ok();
        }
    }

    #[test]
    fn names_compare_without_case_spacing_or_label_marks() {
        assert_eq!(comparable(" First\u{a0} Name *: "), comparable("first name"));
        assert_ne!(comparable("*"), comparable(":"));
    }
}
