//! The harness for tests in a real browser. It drives `dist/` as last built, and panics with the
//! cause when something fails, so that a test is only its own steps:
//!
//! ```no_run
//! # async fn example() {
//! use outrigger_tests::{Browser, Site};
//!
//! let site = Site::start();
//! let url = site.page("/", "<form method=post action=/save><input name=who></form>");
//! let browser = Browser::start().await;
//! let page = browser.open(&url).await;
//! page.fill("input", "Ada").await;
//! page.press("Enter").await;
//! assert_eq!(site.wait_for_post("/save").await.field("who"), "Ada");
//! # }
//! ```

mod browser;
pub mod chats;
pub mod client;
mod database;
mod input;
pub mod manual;
mod model;
mod page;
pub mod panel;
pub mod paths;
mod pdf;
mod port;
pub mod relay;
mod review;
mod site;
mod wait;

pub use browser::Browser;
pub use model::{ModelRequest, Reply, ScriptedModel, Turn, turn};
pub use page::Page;
pub use pdf::pdf;
pub use port::Port;
pub use site::{Received, STRICT_CSP, Site, Upload, html};
pub use wait::{PATIENCE, eventually};
