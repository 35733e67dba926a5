//! Finding targets, preparing and checking input, and waiting for its effects.

pub mod aim;
mod cell;
pub mod operate;
pub mod options;
mod phrase;
pub mod resolve;
mod scope;
pub mod settle;
pub mod simulate;
pub mod watch;
