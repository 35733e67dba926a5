//! The browser tools, called as a client calls them, on the pages where agents usually fail.

mod cells;
mod clicking;
mod devtools;
mod extracting;
mod fields;
mod frames;
mod libraries;
mod screenshots;
mod secrets;
mod seeing;
mod settling;
mod stage;
mod tabs;
