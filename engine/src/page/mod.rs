//! Reaching into a tab's frames.

pub mod address;
pub mod fetch;
pub mod frame;
pub mod input;
pub mod keys;
pub mod link;
pub mod locate;
pub mod navigation;
mod new_tabs;
pub mod settle;
pub mod view;
