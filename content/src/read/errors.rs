//! Tells a page's error messages from its other text.

use protocol::text::clip;

use super::line::{Kind, Line};
use crate::element::role;

/// Wording alone does not make an error of a line that `is_content`.
pub fn first_error<'a>(
    mut lines: impl Iterator<Item = &'a Line>,
    is_content: impl Fn(&str) -> bool,
) -> Option<String> {
    let mut invalid = None;
    let message = lines.find(|line| {
        if role::is_field(line.role()) && line.node.attr_is(js!("aria-invalid"), "true") {
            invalid.get_or_insert_with(|| format!("{} is marked invalid", line.text));
        }
        matches!(line.kind, Kind::Text) && is_error(line, is_content(&line.text))
    });
    message.map(|line| clip(line.text.trim_start_matches("alert: "), 200)).or(invalid)
}

fn is_error(line: &Line, is_content: bool) -> bool {
    const OPENINGS: &[&str] = &[
        "error",
        "failed",
        "something went wrong",
        "could not",
        "couldn't",
        "unable to",
        "invalid ",
        "fehler",
        "erreur",
    ];
    const WORDS: &[&str] = &[
        "error",
        "fail",
        "invalid",
        "required",
        "incorrect",
        "wrong",
        "try again",
        "could not",
        "couldn't",
        "cannot",
        "unable",
        "must ",
        "not valid",
        "already",
        "denied",
        "declined",
        "fehler",
        "ungültig",
        "erreur",
        "inválid",
        "erro",
        "ошибка",
        "错误",
        "エラー",
    ];
    let text = line.text.to_lowercase();
    let text = text.trim_start_matches(['#', ' ']);
    let near = |selector| line.node.lineage().take(3).any(|node| node.matches(selector));
    let styled = near(js!(":is([class*=error i],[class*=invalid i],.alert-danger,[id*=error i])\
        :not(body,form,main,pre,code,pre *,code *,[class*=boundary i])"));
    let live_region = js!("[role=alert],[role=alertdialog],[role=status],[aria-live],\
        [class*=toast],[class*=danger]");
    let announced = line.node.nearest(live_region).is_some();
    let says_so = WORDS.iter().any(|word| text.contains(word))
        && !text.contains("no error")
        && !text.contains("0 error");
    text.len() < 400
        && text.chars().any(char::is_alphabetic)
        && (styled
            || announced && says_so
            || !is_content
                && text.len() < 160
                && OPENINGS.iter().any(|opening| text.starts_with(opening)))
}
