//! The relay, and the tools of sites and servers.

mod access;
mod cloud;
mod remote;
mod servers;
mod site_tools;
mod sync;

use std::path::PathBuf;

use outrigger_tests::{Browser, Page, Reply, paths};
use protocol::{panel, relay};
use serde_json::{Value, json};

fn here(name: &str) -> PathBuf {
    paths::root().join("tests/tests/reach").join(name)
}

async fn tell(browser: &Browser, request: relay::Request) {
    browser.request::<()>(panel::Request::Relay { request }).await;
}

async fn options(browser: &Browser, section: &str) -> Page {
    browser.open(&launcher::extension_url(&format!("options.html#{section}"))).await
}

fn call_tool(name: &str, arguments: Value) -> Reply {
    Reply::call("call_tool", json!({ "name": name, "arguments": arguments.to_string() }))
}
