//! The devtools mode.

pub mod control;
pub mod data;
pub mod emulation;
pub mod logs;

/// The most characters of a body, a value or a command's result that are returned.
const LONGEST: usize = 6000;

fn shortened(text: &str) -> String {
    match text.chars().count() {
        length if length > LONGEST => {
            format!("{} [{length} characters in all]", protocol::text::clip(text, LONGEST))
        }
        _ => text.into(),
    }
}
