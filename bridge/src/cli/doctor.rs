//! `doctor` and `profiles`. A profile counts as connected only after a round trip.

use std::process::ExitCode;

use anyhow::Result;
use tokio::time::timeout;

use super::terminal::print;
use crate::{
    client::{Destination, Link},
    deadlines,
    home::Home,
    host, install,
    profile::Profile,
    wording::one_line,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn run(home: &Home, name: Option<&str>) -> Result<ExitCode> {
    print(&format!("outrigger {VERSION}, with its state in {}", home.path().display()))?;
    let registered = check_registrations(home)?;
    if registered && !home.choose(name).is_ok_and(|profile| is_closed(&profile)) {
        // The extension may be between two attempts to reach the host.
        let destination = Destination::profile(home.clone(), name.map(str::to_owned));
        timeout(deadlines::PING, destination.connect()).await.ok();
    }
    let connected = list(home).await?;
    let failure = host::last_failure(home)?;
    let verdict = match home.choose(name) {
        Ok(profile) if connected.contains(&profile.id) && registered => None,
        _ if !registered => Some("no browser can start the host. Run `outrigger install`.".into()),
        _ if let Some(failure) = failure => Some(format!("the host fails: {failure}")),
        Ok(profile) => Some(format!("the profile \"{}\" is not connected.", profile.name)),
        Err(crate::Error::NoProfile) => Some(
            "the extension has never started the host. Open the Outrigger panel in your \
             browser, which makes it try again. If the browser runs with --user-data-dir, \
             give that folder to `outrigger install --user-data-dir`."
                .into(),
        ),
        Err(error) => Some(error.to_string()),
    };
    print(&verdict.as_ref().map_or("All is well.".into(), |cause| format!("Broken: {cause}")))?;
    Ok(if verdict.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Tells whether any browser could start the host.
fn check_registrations(home: &Home) -> Result<bool> {
    let mut usable = false;
    for registration in install::registrations(home)? {
        let browser = registration.browser;
        let program = registration.program();
        usable |= program.is_ok();
        print(&match program {
            Ok(program) => format!("ok      {browser} starts the host {}", program.display()),
            Err(cause) => format!("BROKEN  {browser}: {cause} Run `outrigger install`."),
        })?;
    }
    Ok(usable)
}

pub async fn profiles(home: &Home, default: Option<String>, forget: Option<String>) -> Result<()> {
    if let Some(name) = forget {
        home.forget(&home.choose(Some(&name))?)?;
    }
    if let Some(name) = default {
        home.set_default(&home.choose(Some(&name))?)?;
    }
    if home.profiles()?.is_empty() {
        print(&crate::Error::NoProfile.to_string())?;
    }
    list(home).await.map(drop)
}

/// Prints a line for each profile, and returns the ids of those that are connected.
async fn list(home: &Home) -> Result<Vec<String>> {
    let default = home.default_id()?;
    let mut connected = Vec::new();
    for profile in home.profiles()? {
        let (mark, state) = match probe(&profile).await {
            Ok(version) => {
                connected.push(profile.id.clone());
                let differs = if version == VERSION { "" } else { "; update the older of the two" };
                ("ok", format!("connected to extension {version}{differs}"))
            }
            Err(_) if is_closed(&profile) => {
                ("closed", "its browser is closed; a call starts it".into())
            }
            Err(cause) => ("BROKEN", cause.into()),
        };
        let role = if default.as_ref() == Some(&profile.id) { "default, " } else { "" };
        let Profile { name, id, .. } = profile;
        print(&one_line(&format!("{mark:<7} Profile \"{name}\" ({role}id {id}): {state}")))?;
    }
    Ok(connected)
}

fn is_closed(profile: &Profile) -> bool {
    profile.restart.as_ref().is_some_and(|browser| !browser.is_running())
}

async fn probe(profile: &Profile) -> Result<String, &'static str> {
    let link = Link::open(&profile.address).await.map_err(|_| {
        "its host is not running. Open a window of this profile, and check that the extension is on"
    })?;
    let pong = timeout(deadlines::PING, link.ping()).await.ok().flatten();
    pong.ok_or("its host is there, but the extension does not answer. Reload the extension")
}
