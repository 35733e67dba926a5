//! Runs `read`, which keeps one value of the page.

use protocol::{
    file::Dataset,
    output::Output,
    target::{Named, Target},
};
use serde_json::json;

use super::{Halt, Replay};
use crate::procedure::template;

impl Replay<'_> {
    /// A value that is missing or empty is a failure, or a redesigned page would pass as unchanged.
    pub(super) async fn read(
        &self,
        target: &str,
        after: Option<&str>,
        keep: &str,
    ) -> Result<(), Halt> {
        let target = template::target(target, &|name| self.lookup(name))?;
        let after = after.map(|label| self.text(label)).transpose()?;
        let is_field = matches!(target.parse(), Ok(Target::Named(named)) if is_field(&named));
        let arguments =
            json!({ "kind": if is_field { "value" } else { "text" }, "target": target });
        let reading = async {
            let output = self.call("extract", &arguments).await;
            if output.is_error() {
                return output;
            }
            let whole = plain(&output.text, output.dataset.as_ref());
            let whole = if is_field { whole } else { unmarked(&whole) };
            match after.as_deref().map_or(Ok(whole.as_str()), |label| following(&whole, label)) {
                Ok("") if !is_field => Output::failed(format!("{target} holds no text.")),
                Ok(value) => Output::done(value),
                Err(error) => Output::failed(format!("{target} {error}")),
            }
        };
        let value =
            self.shown("read", json!({ "target": target, "as": keep }), reading).await?.text;
        self.state.borrow_mut().values.insert(keep.into(), value);
        Ok(())
    }
}

fn is_field(target: &Named) -> bool {
    let roles = ["textbox", "searchbox", "spinbutton", "combobox", "slider"];
    target.role.as_deref().is_some_and(|role| roles.contains(&role))
}

/// The bare text of an extraction.
pub(super) fn plain(text: &str, rows: Option<&Dataset>) -> String {
    rows.map_or(text.into(), |rows| rows.rows.concat().join("\n")).trim().into()
}

/// The words of the Markdown in which the executor gives an element's text.
fn unmarked(markdown: &str) -> String {
    let line = |line: &str| {
        let heading = line.trim_start_matches('#').strip_prefix(' ');
        let mut rest = heading.or(line.strip_prefix("- ")).unwrap_or(line).trim_matches(['|', ' ']);
        let mut words = String::new();
        while let Some((before, link)) = rest.split_once("](") {
            words.extend(before.rsplit_once('[').map_or([before, ""], <[&str; 2]>::from));
            rest = link.split_once(')').map_or("", |(_, after)| after);
        }
        (words + rest).replace("**", "").replace('`', "")
    };
    markdown.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The first line of text after `label`.
fn following<'a>(text: &'a str, label: &str) -> Result<&'a str, String> {
    match text.split(label).collect::<Vec<_>>()[..] {
        [_, rest] => Ok(rest.trim_start().lines().next().unwrap_or_default().trim()),
        [_] => Err(format!("does not hold \"{label}\".")),
        _ => Err(format!("holds \"{label}\" more than once.")),
    }
}
