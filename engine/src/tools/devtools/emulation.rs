//! `emulate` and `block_resources`, both of which end with the lease.

use std::rc::Rc;

use protocol::{
    intent::Deed,
    tools::browser::{BlockResources, ColorScheme, Device, Emulate},
};
use serde_json::json;

use crate::{
    browser::tab::{Tab, reset_zoom, set_zoom},
    call::Call,
    failure::{Failure, Result},
    page::frame::Frame,
};

struct Profile {
    width: u32,
    height: u32,
    density: f64,
    /// Empty for the browser's own.
    agent: &'static str,
}

fn profile(device: Device) -> Profile {
    let (width, height, density, agent) = match device {
        Device::Iphone => (
            393,
            852,
            3.0,
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 \
             (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1",
        ),
        Device::Ipad => (
            820,
            1180,
            2.0,
            "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) AppleWebKit/605.1.15 \
             (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1",
        ),
        Device::Android => (
            412,
            915,
            2.625,
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 \
             (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
        ),
        Device::Desktop => (1280, 720, 1.0, ""),
    };
    Profile { width, height, density, agent }
}

/// These may be set on a blank tab, before the first page loads.
async fn clear(call: &Call<'_>, what: String) -> Result<Rc<Tab>> {
    let tab =
        if call.holder.current().is_some() { call.tab().await? } else { call.open_blank().await? };
    call.clear_on(&Frame::top(&tab).await?, Deed::Adjust { what }).await?;
    tab.attach().await?;
    Ok(tab)
}

fn describe(settings: &Emulate) -> String {
    let parts = [
        settings.device.map(|device| format!("{device:?}").to_lowercase()),
        settings.width.map(|width| format!("width {width}")),
        settings.height.map(|height| format!("height {height}")),
        settings.user_agent.as_ref().map(|agent| format!("user agent {agent}")),
        settings.color_scheme.map(|scheme| format!("{scheme:?} colours").to_lowercase()),
        settings.zoom.map(|zoom| format!("zoom {zoom}")),
        settings.javascript.map(|on| format!("JavaScript {}", if on { "on" } else { "off" })),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub async fn emulate(call: &Call<'_>, settings: Emulate) -> Result<String> {
    if [settings.width, settings.height]
        .iter()
        .flatten()
        .any(|length| !(100..=8000).contains(length))
    {
        return Err(Failure::invalid("width and height must be from 100 to 8000."));
    }
    if settings.zoom.is_some_and(|zoom| !(0.25..=5.0).contains(&zoom)) {
        return Err(Failure::invalid("zoom must be from 0.25 to 5, where 1 is 100%."));
    }
    let (resets, what) = (settings == Emulate::default(), describe(&settings));
    let tab = clear(call, if resets { "End emulation".into() } else { format!("Emulate {what}") })
        .await?;
    tab.update(|state| (state.emulating, state.shot) = (!resets, None));
    let device = settings.device.map(profile);
    let mobile = device.as_ref().is_some_and(|device| !device.agent.is_empty());
    if resets {
        tab.order("Emulation.clearDeviceMetricsOverride", json!({})).await?;
    } else if device.is_some() || settings.width.or(settings.height).is_some() {
        // Zero leaves a figure as it is.
        let (width, height, density) = device
            .as_ref()
            .map_or((0, 0, 0.0), |device| (device.width, device.height, device.density));
        let metrics = json!({
            "width": settings.width.unwrap_or(width),
            "height": settings.height.unwrap_or(height),
            "deviceScaleFactor": density,
            "mobile": mobile,
        });
        tab.order("Emulation.setDeviceMetricsOverride", metrics).await?;
    }
    if resets || device.is_some() {
        tab.order("Emulation.setTouchEmulationEnabled", json!({ "enabled": mobile })).await?;
    }
    if let Some(agent) = settings
        .user_agent
        .as_deref()
        .or(device.map(|device| device.agent))
        .or(resets.then_some(""))
    {
        tab.order("Emulation.setUserAgentOverride", json!({ "userAgent": agent })).await?;
    }
    if let Some(scheme) = settings
        .color_scheme
        .map(|scheme| if scheme == ColorScheme::Dark { "dark" } else { "light" })
        .or(resets.then_some(""))
    {
        tab.order(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        )
        .await?;
    }
    if let Some(on) = settings.javascript.or(resets.then_some(true)) {
        tab.order("Emulation.setScriptExecutionDisabled", json!({ "value": !on })).await?;
    }
    if let Some(zoom) = settings.zoom {
        tab.update(|state| state.zoom = Some(zoom));
        set_zoom(tab.id, zoom).await?;
    } else if resets && tab.update(|state| state.zoom.take()).is_some() {
        reset_zoom(tab.id);
    }
    Ok(if resets { "Emulation ended.".into() } else { format!("Emulating {what} in this tab.") })
}

pub async fn block(call: &Call<'_>, BlockResources { patterns }: BlockResources) -> Result<String> {
    const KINDS: [&str; 7] = ["Image", "Font", "Media", "Script", "Stylesheet", "XHR", "Fetch"];
    let list = patterns.join(", ");
    let tab = clear(
        call,
        if patterns.is_empty() { "Stop blocking requests".into() } else { format!("Block {list}") },
    )
    .await?;
    tab.update(|state| state.blocking = !patterns.is_empty());
    if patterns.is_empty() {
        return tab.order("Fetch.disable", json!({})).await.map(|()| "Nothing is blocked.".into());
    }
    let rule = |pattern: &String| match KINDS
        .iter()
        .find(|kind| kind.eq_ignore_ascii_case(pattern.trim_end_matches('s')))
    {
        Some(kind) => json!({ "resourceType": kind }),
        None => {
            let escaped = pattern.replace('\\', "\\\\").replace('?', "\\?");
            json!({ "urlPattern": format!("*{escaped}*") })
        }
    };
    tab.order("Fetch.enable", json!({ "patterns": patterns.iter().map(rule).collect::<Vec<_>>() }))
        .await?;
    Ok(format!("Blocking {list} in this tab, from its next request on."))
}
