//! `evaluate`, `cdp` and `edit_page`, which can make a page do anything.

use protocol::{
    intent::{Deed, Refusal},
    page::{Alteration, Purpose, Request},
    tools::browser::{Cdp, EditPage, Evaluate},
};
use serde_json::{Value, json};

use super::shortened;
use crate::{
    browser::logs::{show, thrown},
    call::Call,
    failure::{Failure, Result},
    page::frame::Frame,
    tools::read::given,
};

/// Domains whose commands stay within the tab.
const CONFINED_DOMAINS: &[&str] = &[
    "Accessibility",
    "Animation",
    "Audits",
    "CSS",
    "DOM",
    "DOMDebugger",
    "DOMSnapshot",
    "Emulation",
    "Input",
    "Log",
    "Overlay",
    "Performance",
    "Profiler",
    "Runtime",
];
/// Single commands that do, from domains that also reach cookies, other sites or the disk.
const CONFINED_METHODS: &[&str] = &[
    "Network.emulateNetworkConditions",
    "Network.setCacheDisabled",
    "Network.setBypassServiceWorker",
    "Page.getFrameTree",
    "Page.getLayoutMetrics",
    "Page.getAppManifest",
    "Page.reload",
    "Page.stopLoading",
    "Page.setFontSizes",
];
/// These name files on the user's disk, or switch off what the executor relies on.
const FORBIDDEN: &[&str] = &[
    "DOM.setFileInputFiles",
    "DOM.getFileInfo",
    "Input.dispatchDragEvent",
    "Emulation.setFocusEmulationEnabled",
];

fn is_confined(method: &str) -> bool {
    let domain = method.split('.').next().unwrap_or_default();
    (CONFINED_DOMAINS.contains(&domain) || CONFINED_METHODS.contains(&method))
        && !FORBIDDEN.contains(&method)
}

/// Clears full control of the page, and first learns its secrets so that they can be struck out.
async fn take_control(call: &Call<'_>, code: String) -> Result<Frame> {
    let top = call.page().await?;
    top.tab.attach().await?;
    call.clear_on(&top, Deed::FullControl { code }).await?;
    call.ask::<bool>(&top, Request::Issued(protocol::target::Ref(0))).await.ok();
    Ok(top)
}

pub async fn evaluate(call: &Call<'_>, Evaluate { script }: Evaluate) -> Result<String> {
    // Its result is wanted as a value, so it is awaited, called if a function, and made into text.
    const PRESENT: &str = "async function () {
        const value = await (typeof this === 'function' ? this() : this);
        const plain = (_, item) => item instanceof Node ? item.outerHTML ?? item.textContent
            : item instanceof Map || item instanceof Set || item instanceof NodeList ? [...item]
            : typeof item === 'bigint' || item instanceof Error ? String(item) : item;
        return typeof value === 'string' ? value : JSON.stringify(value, plain);
    }";
    let tab = take_control(call, script.clone()).await?.tab;
    let run = async |expression: String| {
        let options = json!({
            "expression": expression,
            "replMode": true,
            "awaitPromise": true,
            "timeout": 15_000,
            "objectGroup": "outrigger",
        });
        tab.command::<Value>("Runtime.evaluate", options).await
    };
    let mut outcome = run(script.clone()).await?;
    // A syntax error means that none of it ran.
    if thrown(&outcome["exceptionDetails"]).contains("SyntaxError: Illegal return statement") {
        outcome = run(format!("await (async () => {{\n{script}\n}})()")).await?;
    }
    if let (Some(object), None) =
        (outcome["result"].get("objectId"), outcome.get("exceptionDetails"))
    {
        let options = json!({
            "objectId": object,
            "functionDeclaration": PRESENT,
            "awaitPromise": true,
            "returnByValue": true,
        });
        outcome = tab.command("Runtime.callFunctionOn", options).await?;
    }
    crate::browser::ignore(
        tab.send("Runtime.releaseObjectGroup", json!({ "objectGroup": "outrigger" })),
    );
    match outcome.get("exceptionDetails") {
        Some(details) => {
            Err(Failure::Ineffective(format!("The script threw: {}", shortened(&thrown(details)))))
        }
        None => Ok(shortened(&show(&outcome["result"]))),
    }
}

pub async fn cdp(call: &Call<'_>, Cdp { method, params }: Cdp) -> Result<String> {
    if !is_confined(&method) {
        return Err(Refusal(format!(
            "{method} is not confined to this tab. These domains are: {}.",
            CONFINED_DOMAINS.join(", ")
        ))
        .into());
    }
    let params = match params {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(&text)
            .map_err(|error| Failure::invalid(format!("params is not JSON: {error}.")))?,
        other => other,
    };
    let tab = take_control(call, format!("{method} {params}")).await?.tab;
    // Raw commands see into every frame, and cannot be masked.
    for frame in chrome::navigation::frames(tab.id)
        .await?
        .iter()
        .filter(|frame| frame.url.starts_with("http"))
    {
        call.supervisor.admit(&frame.url)?;
    }
    tab.update(|state| {
        state.emulating |= method.starts_with("Emulation.") || method.starts_with("Network.")
    });
    Ok(shortened(&tab.command::<Value>(&method, params).await?.to_string()))
}

/// Whether an edit can make the page fetch or run something.
fn reaches_out(alteration: Alteration, name: &str, value: &str) -> bool {
    const INERT: &[&str] = &[
        "class",
        "id",
        "title",
        "hidden",
        "disabled",
        "readonly",
        "required",
        "placeholder",
        "lang",
        "dir",
        "open",
        "alt",
        "role",
        "tabindex",
        "width",
        "height",
    ];
    let (name, css) = (name.to_lowercase(), value.to_lowercase());
    let fetches = ["url(", "image-set(", "image(", "src(", "@import", "\\"]
        .iter()
        .any(|sign| css.contains(sign));
    match alteration {
        // Generated text can pass for a control's name.
        Alteration::Css => {
            fetches
                || css
                    .split(|c: char| !c.is_ascii_alphabetic() && c != '-')
                    .any(|word| word == "content")
        }
        Alteration::SetAttribute if name == "style" => fetches,
        Alteration::SetAttribute => !INERT.contains(&name.as_str()) && !name.starts_with("aria-"),
        Alteration::RemoveAttribute => name == "sandbox",
        _ => false,
    }
}

pub async fn edit_page(call: &Call<'_>, arguments: EditPage) -> Result<String> {
    let (alteration, name, value) = (
        arguments.action,
        given(&arguments.name).unwrap_or_default(),
        arguments.value.as_deref().unwrap_or_default(),
    );
    let top = call.page().await?;
    let found = match given(&arguments.target) {
        Some(target) => Some(call.find(&top, &target.parse()?, Purpose::Attached).await?),
        None if alteration == Alteration::Css => None,
        None => return Err(Failure::invalid("That edit needs a target.")),
    };
    let verb = json!(alteration).as_str().unwrap_or_default().replace('_', " ");
    let what = [verb.as_str(), name, value, found.as_ref().map_or("", |found| &found.line)]
        .iter()
        .filter(|part| !part.is_empty())
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    let deed = if reaches_out(alteration, name, value) {
        Deed::FullControl { code: what }
    } else {
        Deed::Adjust { what }
    };
    // Both kinds of edit are addressed to a document, so neither can land on a later page.
    call.clear(found.as_ref().map_or(&top, |found| &found.frame).intent(deed)).await?;
    let Some(found) = found else {
        let target = json!({ "tabId": top.tab.id, "documentIds": [top.document] });
        chrome::run("scripting.insertCSS", (json!({ "target": target, "css": value }),)).await?;
        return Ok("Added the CSS, until the page reloads.".into());
    };
    call.ask::<()>(
        &found.frame,
        Request::Alter {
            element: found.element,
            alteration,
            name: name.into(),
            value: value.into(),
        },
    )
    .await?;
    Ok(format!("Edited {}, until the page reloads.", found.line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_stay_in_the_tab_pass() {
        assert!(["DOM.getDocument", "Page.getLayoutMetrics"].into_iter().all(is_confined));
        for method in [
            "Network.getAllCookies",
            "Storage.getCookies",
            "Target.createTarget",
            "Page.navigate",
            "DOM.setFileInputFiles",
            "Fetch.enable",
            "",
        ] {
            assert!(!is_confined(method), "{method}");
        }
    }

    #[test]
    fn edits_that_can_fetch_or_run_are_full_control() {
        assert!(reaches_out(Alteration::Css, "", "a{background:URL(//x.test)}"));
        assert!(reaches_out(Alteration::SetAttribute, "onclick", "go()"));
        assert!(!reaches_out(Alteration::Css, "", "nav{display:none}"));
        assert!(!reaches_out(Alteration::SetAttribute, "title", "url("));
    }
}
