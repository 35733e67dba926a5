//! Reading the page.

pub mod changes;
mod errors;
pub mod extract;
pub mod find;
pub mod inspect;
pub mod line;
mod markdown;
mod prune;
pub mod snapshot;
mod table;
pub mod walk;

pub use markdown::article;

use crate::dom::{Dynamic, collapsed, document};

fn title() -> String {
    protocol::text::clip(&collapsed(&document().string("title")), 120)
}

fn is_pdf() -> bool {
    document().string("contentType") == "application/pdf"
}
