//! The side panel and the options page, used as a person would.

mod chat;
mod clients;
mod controls;
mod history;
mod opening;
mod options;
mod rendering;
mod screens;
mod stage;
