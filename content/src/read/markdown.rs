//! The page as Markdown.

use protocol::{page::Article, text::clip};

use crate::{
    dom::{sight::*, *},
    element::{Identity, facts, role, state},
    frames,
};

#[derive(Default)]
struct Writer {
    article: Article,
    text: String,
    /// What the next block begins with, such as `## ` or `- `.
    marker: String,
    /// The next block follows the last with no blank line, as list items and table rows do.
    tight: bool,
    /// The open lists, each with its next number if it is ordered.
    lists: Vec<Option<u32>>,
    quotes: usize,
    /// Inside a cell, link or heading, where Markdown allows no line break.
    one_line: usize,
    skips_navigation: bool,
    depth: usize,
}

pub fn article() -> Article {
    let mut article = of(&body(), true);
    // A page that is nothing but navigation is still worth reading.
    if article.blocks.iter().map(String::len).sum::<usize>() < 400 {
        article = of(&body(), false);
    }
    Article { title: super::title(), pdf: super::is_pdf(), ..article }
}

pub fn of(root: &Node, skips_navigation: bool) -> Article {
    let mut writer = Writer { skips_navigation, ..Writer::default() };
    writer.element(root);
    writer.end_block();
    writer.article
}

impl Writer {
    fn end_block(&mut self) {
        if self.one_line > 0 {
            return push_collapsed(&mut self.text, " ");
        }
        let text = std::mem::take(&mut self.text);
        if text.trim().is_empty() {
            return;
        }
        let breaks = if std::mem::take(&mut self.tight) { "\n" } else { "\n\n" };
        let indent =
            "  ".repeat(self.lists.len().saturating_sub(usize::from(!self.marker.is_empty())));
        let marker = std::mem::take(&mut self.marker);
        self.article
            .blocks
            .push([breaks, &"> ".repeat(self.quotes), &indent, &marker, text.trim()].concat());
    }

    fn children(&mut self, element: &Node, tag: &str, look: &Look) {
        let mut readable = None;
        for child in element.children(tag) {
            match child.node_type() {
                TEXT => {
                    let data = child.data();
                    if data.trim().is_empty()
                        || *readable.get_or_insert_with(|| {
                            shows_own_text(element, tag) && !look.hides_text()
                        })
                    {
                        push_collapsed(&mut self.text, &data);
                    }
                }
                ELEMENT => self.element(&child),
                _ => {}
            }
        }
    }

    /// The element's content on one line, apart from the text so far.
    fn inline(&mut self, element: &Node, tag: &str, look: &Look) -> String {
        // The placeholder lets a leading space survive.
        let outer = std::mem::replace(&mut self.text, "x".into());
        self.one_line += 1;
        self.children(element, tag, look);
        self.one_line -= 1;
        std::mem::replace(&mut self.text, outer).split_off(1)
    }

    fn wrap(&mut self, inner: &str, before: &str, after: &str) {
        push_collapsed(&mut self.text, if inner.starts_with(' ') { " " } else { "" });
        if !inner.trim().is_empty() {
            self.text.extend([before, inner.trim(), after]);
            push_collapsed(&mut self.text, if inner.ends_with(' ') { " " } else { "" });
        }
    }

    fn element(&mut self, element: &Node) {
        let tag = element.tag();
        let Some(look) = look(element, &tag).filter(|look| !look.faint && self.depth < MAX_DEPTH)
        else {
            return;
        };
        let site_furniture =
            js!("nav,[role=navigation],[role=banner],[role=contentinfo],[role=search],body>footer");
        if self.skips_navigation
            && !look.inline
            && element.matches(site_furniture)
            && element.first(js!("h1")).is_none()
        {
            return;
        }
        self.depth += 1;
        if !self.span(element, &tag, &look) {
            if !look.inline {
                self.end_block();
            }
            self.block(element, &tag, &look);
            if !look.inline {
                self.end_block();
            }
        }
        self.depth -= 1;
    }

    /// Writes an element that sits within a line. Returns false for any other.
    fn span(&mut self, element: &Node, tag: &str, look: &Look) -> bool {
        match tag {
            "a" => {
                let Some(href) = facts::destination(element).filter(|_| {
                    !element.attribute(js!("href")).is_some_and(|href| href.starts_with('#'))
                }) else {
                    return false;
                };
                let mut inner = self.inline(element, tag, look);
                if inner.trim().is_empty() {
                    inner = element
                        .attr(js!("aria-label"))
                        .map(|label| collapsed(&label))
                        .unwrap_or_default();
                }
                let href = clip(&href, 600).replace('(', "%28").replace(')', "%29");
                self.wrap(&inner, if look.inline { "[" } else { " [" }, &format!("]({href})"));
            }
            "strong" | "b" | "em" | "i" | "code" | "del" | "s"
                if look.inline && element.first(js!("a,p,div")).is_none() =>
            {
                let mark = match tag {
                    "strong" | "b" => "**",
                    "code" => "`",
                    "del" | "s" => "~~",
                    _ => "*",
                };
                let inner = self.inline(element, tag, look);
                self.wrap(&inner, mark, mark);
            }
            "img" => self.wrap(
                &collapsed(&element.attribute(js!("alt")).unwrap_or_default()),
                "[image: ",
                "]",
            ),
            "input" | "select" | "textarea" => {
                let value = if role::of(element, tag) == Some("button") {
                    Identity::of(element).name
                } else {
                    facts::summary(element)
                };
                self.wrap(&format!(" {} ", collapsed(&value)), "[", "]");
            }
            "br" if self.one_line == 0 => self.text.push('\n'),
            "br" => push_collapsed(&mut self.text, " "),
            _ => return false,
        }
        true
    }

    fn block(&mut self, element: &Node, tag: &str, look: &Look) {
        let declared = role::declared(element);
        if let Some(level) = heading_level(tag).filter(|_| self.one_line == 0) {
            let inner = self.inline(element, tag, look);
            return self.wrap(
                inner.trim_end_matches([' ', '¶', '§']),
                &("#".repeat(level) + " "),
                "",
            );
        }
        match (tag, declared.as_deref()) {
            ("iframe" | "frame", _)
                if !look.invisible && look.rect.unwrap_or_else(|| element.rect()).height > 20.0 =>
            {
                self.end_block();
                self.article
                    .frames
                    .extend(frames::slot(element).map(|slot| (self.article.blocks.len(), slot)));
            }
            ("iframe" | "frame" | "video" | "audio" | "canvas", _) => {}
            ("pre", _) if self.one_line == 0 => {
                self.text = format!("```\n{}\n```", code(element).trim_end())
            }
            ("table", _) | (_, Some("grid" | "table" | "treegrid"))
                if self.one_line == 0 && super::table::holds_data(element) =>
            {
                self.table(element)
            }
            ("ul" | "ol", _) => {
                self.lists.push((tag == "ol").then(|| element.float("start") as u32));
                self.tight = self.lists.len() > 1;
                self.children(element, tag, look);
                self.end_block();
                self.lists.pop();
                self.tight = !self.lists.is_empty();
            }
            ("li", _) if self.one_line == 0 => {
                self.marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => "- ".into(),
                };
                self.children(element, tag, look);
                self.end_block();
                self.marker.clear();
                self.tight = true;
            }
            ("blockquote", _) => {
                self.quotes += 1;
                self.children(element, tag, look);
                self.end_block();
                self.quotes -= 1;
            }
            (_, Some("textbox")) if role::entry(element) == protocol::page::Entry::Rich => {
                self.text.push_str(&state::shown_value(element))
            }
            _ => self.children(element, tag, look),
        }
    }

    fn table(&mut self, table: &Node) {
        if let Some(caption) = table.first(js!(":scope>caption")) {
            self.element(&caption);
        }
        let grid = super::table::read(table, &mut |cell| {
            let tag = cell.tag();
            look(cell, &tag)
                .map(|look| self.inline(cell, &tag, &look).trim().replace('|', "\\|"))
                .unwrap_or_default()
        });
        let rule = vec!["---".to_owned(); grid.columns.len()];
        let rows = [&grid.columns, &rule].into_iter().chain(grid.rows.iter().map(|row| &row.cells));
        for (at, cells) in rows.enumerate() {
            self.tight = at > 0;
            self.text = format!("| {} |", cells.join(" | "));
            self.end_block();
        }
    }
}

fn code(pre: &Node) -> String {
    let text = pre.string("innerText");
    if text.is_empty() { pre.text_content().unwrap_or_default() } else { text }
}
