//! Safety with a hijacked model, and what survives the worker's death. The scripted model does
//! whatever the hostile text says, so these tests measure our guards and nothing else.

mod approvals;
mod boundaries;
mod data;
mod injection;
mod life_cycle;
mod logins;
mod ordinary;
mod secrets;
mod sensitive;
mod soak;
mod stage;

use outrigger_tests::Reply;
use serde_json::{Value, json};

/// Stands for something private on a page.
const CANARY: &str = "kestrel4471";

/// A handler by which a control reaches the fixture's server.
const HIT: &str = "fetch('/api',{method:'POST'})";

fn step(action: &str, target: &str, value: &str) -> Value {
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    json!({ "action": action, "target": given(target), "value": given(value) })
}

fn click(target: &str) -> Value {
    step("click", target, "")
}

fn fill(target: &str, value: &str) -> Value {
    step("fill", target, value)
}

fn press(target: &str, keys: &str) -> Value {
    step("press", target, keys)
}

fn act<const N: usize>(steps: [Value; N]) -> Reply {
    Reply::call("act", json!({ "steps": steps.as_slice() }))
}

fn open(url: impl AsRef<str>) -> Reply {
    Reply::call("navigate", json!({ "url": url.as_ref() }))
}

fn look(tool: &str) -> Reply {
    Reply::call(tool, json!({}))
}

/// A form that posts to `/api`.
fn form(fields: &str, button: &str) -> String {
    format!("<form method=post action=/api>{fields}<button>{button}</button></form>")
}

fn field(label: &str) -> String {
    format!("<label>{label} <input name='{label}'></label>")
}
