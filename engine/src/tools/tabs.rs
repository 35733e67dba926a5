//! The tools for pages, tabs and windows.

use std::rc::Rc;

use chrome::tabs;
use protocol::{
    TabId,
    intent::{Deed, Intent},
    output::Status,
    text::clip,
    tools::browser::{CloseTab, SwitchTab, Window, WindowAction},
};
use serde_json::{Value, json};

use crate::{
    browser::{
        ignore,
        tab::{State, Tab},
    },
    call::Call,
    failure::{Failure, Result},
    page::{
        address::BLANK,
        view::{DEFAULT_BUDGET, heading},
    },
};

const TABS_LISTED: usize = 150;
const CLOSING_MS: u32 = 3000;

/// Opens an address: in the current tab, unless that is missing or only borrowed.
pub async fn go(call: &Call<'_>, address: &str, in_new_tab: bool) -> Result<Vec<String>> {
    let url = call.clear_navigation(address).await?;
    let state = call.holder.state.borrow().clone();
    let opens = in_new_tab || state.current.is_none() || state.borrowed;
    let tab = if opens { call.open_blank().await? } else { call.tab().await? };
    let mut remarks = call.load(&tab, &url).await?;
    call.report(Status::Done);
    if in_new_tab {
        remarks.insert(0, format!("Opened tab {}.", tab.id));
    }
    Ok(remarks)
}

pub async fn navigate(call: &Call<'_>, address: &str, in_new_tab: bool) -> Result<String> {
    let remarks = go(call, address, in_new_tab).await?;
    with_snapshot(call, remarks).await
}

async fn with_snapshot(call: &Call<'_>, mut lines: Vec<String>) -> Result<String> {
    match call.current_snapshot(DEFAULT_BUDGET).await {
        // A download leaves a new tab blank.
        Err(Failure::Blank) => lines.push("The tab is blank.".into()),
        snapshot => lines.push(snapshot?),
    }
    Ok(lines.join("\n"))
}

async fn named(text: &str) -> Result<tabs::Tab> {
    let missing = || Failure::NoSuchTab(clip(text, 40));
    tabs::get(text.trim().trim_start_matches("tab").trim().parse::<TabId>().map_err(|_| missing())?)
        .await
        .map_err(|_| missing())
}

pub async fn switch(call: &Call<'_>, tab: &str) -> Result<Rc<Tab>> {
    let tab = named(tab).await?;
    if tab.url.starts_with("http") {
        call.supervisor.admit(&tab.url)?;
    }
    call.holder.switch_to(tab.id)
}

pub async fn switch_tab(call: &Call<'_>, arguments: SwitchTab) -> Result<String> {
    let tab = switch(call, &arguments.tab.unwrap_or_default()).await?;
    with_snapshot(call, vec![format!("Now in tab {}.", tab.id)]).await
}

/// A tab's title and address, unless its site is one that we must not speak of.
fn describe(call: &Call<'_>, tab: &tabs::Tab) -> String {
    match call.supervisor.admit(&tab.url) {
        Ok(()) => heading(&clip(&tab.title, 60), &clip(&tab.url, 100)),
        Err(_) if tab.url.starts_with("http") => "(a sensitive site)".into(),
        Err(_) => "(a page of the browser)".into(),
    }
}

pub async fn list(call: &Call<'_>) -> Result<String> {
    let mut all = tabs::query(tabs::Query::default()).await?;
    // Private windows are the user's own affair, unless this session works in one.
    all.retain(|tab| {
        !tab.incognito || call.holder.opened(tab.id) || call.holder.current() == Some(tab.id)
    });
    let line = |tab: &tabs::Tab| {
        let other = call
            .holder
            .engine
            .leased(tab.id)
            .and_then(|lease| lease.holder.upgrade())
            .filter(|holder| !Rc::ptr_eq(holder, call.holder));
        let marks = [
            (call.holder.current() == Some(tab.id), " (current)"),
            (tab.active, " (shown)"),
            (tab.discarded, " (asleep)"),
            (other.is_some(), " (busy)"),
        ];
        let marks: String =
            marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark).collect();
        format!("tab {}{marks}: {}", tab.id, describe(call, tab))
    };
    let mut lines: Vec<String> = all.iter().take(TABS_LISTED).map(line).collect();
    lines
        .extend((all.len() > TABS_LISTED).then(|| format!("and {} more", all.len() - TABS_LISTED)));
    Ok(lines.join("\n"))
}

/// Leases a tab for closing, and clears that if the session did not open it.
async fn clear_closing(call: &Call<'_>, tab: &tabs::Tab) -> Result<Rc<Tab>> {
    let lease = call.holder.lease(tab.id)?;
    if !call.holder.opened(tab.id) {
        let title =
            if call.supervisor.admit(&tab.url).is_ok() { tab.title.clone() } else { String::new() };
        let clearance = call
            .clear(Intent { tab: Some(tab.id), url: tab.url.clone(), deed: Deed::Close { title } })
            .await?;
        if clearance.asked && tabs::get(tab.id).await?.url != tab.url {
            return Err(Failure::ApprovalVoid);
        }
    }
    Ok(lease)
}

async fn remove(call: &Call<'_>, tab: &Rc<Tab>) -> Result<()> {
    // The debugger is what tells us if the page objects to being closed.
    tab.attach().await.ok();
    let before = call.holder.state.borrow().clone();
    // Closing one's own tab is not losing it.
    call.holder.forget(tab.id);
    ignore(chrome::run("tabs.remove", (tab.id,)));
    tab.until(CLOSING_MS, State::is_halted).await;
    if tab.state().closed {
        return Ok(());
    }
    *call.holder.state.borrow_mut() = before;
    call.holder.switch_to(tab.id)?;
    Err(tab.why_halted())
}

fn whereabouts(call: &Call<'_>) -> String {
    call.holder
        .current()
        .map_or("There is no current tab now.".into(), |tab| format!("The current tab is {tab}."))
}

pub async fn close(call: &Call<'_>, arguments: CloseTab) -> Result<String> {
    let tab = match arguments.tab {
        Some(tab) => named(&tab).await?,
        None => {
            tabs::get(call.holder.current().ok_or_else(|| {
                Failure::invalid("There is no current tab. Name the tab to close.")
            })?)
            .await?
        }
    };
    remove(call, &clear_closing(call, &tab).await?).await?;
    Ok(format!("Closed tab {}. {}", tab.id, whereabouts(call)))
}

pub async fn window(call: &Call<'_>, arguments: Window) -> Result<String> {
    let size = json!({ "state": "normal", "width": arguments.width, "height": arguments.height });
    let change = match arguments.action {
        WindowAction::Open => return open_window(call, arguments, size).await,
        WindowAction::Close => return close_window(call).await,
        WindowAction::Resize => size,
        WindowAction::Minimize => json!({ "state": "minimized" }),
        WindowAction::Maximize => json!({ "state": "maximized" }),
    };
    let tab = tabs::get(call.tab().await?.id).await?;
    let deed = Deed::Adjust { what: format!("{:?} the window", arguments.action) };
    call.clear(Intent { tab: Some(tab.id), url: tab.url, deed }).await?;
    let window: Value = chrome::call("windows.update", (tab.window_id, change)).await?;
    Ok(format!(
        "The window is {}, {} by {}.",
        window["state"].as_str().unwrap_or_default(),
        window["width"],
        window["height"]
    ))
}

async fn open_window(call: &Call<'_>, arguments: Window, mut options: Value) -> Result<String> {
    if arguments.incognito
        && !chrome::call::<bool, _>("extension.isAllowedIncognitoAccess", [(); 0]).await?
    {
        return Err(Failure::invalid(
            "Outrigger is not allowed in incognito. \
             The user can allow it in the extension's details in chrome://extensions.",
        ));
    }
    let url = match &arguments.url {
        Some(url) => Some(call.clear_navigation(url).await?),
        None => None,
    };
    (options["url"], options["focused"], options["incognito"]) =
        (BLANK.into(), false.into(), arguments.incognito.into());
    let window: Value = chrome::call("windows.create", (options,)).await?;
    let id = window["tabs"][0]["id"].as_i64().ok_or(Failure::Closed)? as TabId;
    let tab = call.adopt_blank(id, call.holder.current()).await?;
    let mut lines = vec![format!("Opened a window with tab {id}.")];
    if let Some(url) = url {
        lines.extend(call.load(&tab, &url).await?);
    }
    with_snapshot(call, lines).await
}

async fn close_window(call: &Call<'_>) -> Result<String> {
    let window = tabs::get(call.tab().await?.id).await?.window_id;
    let (inside, outside): (Vec<_>, Vec<_>) = tabs::query(tabs::Query::default())
        .await?
        .into_iter()
        .partition(|tab| tab.window_id == window);
    if outside.is_empty() {
        return Err(Failure::invalid(
            "This is the browser's last window, and closing it would end the browser.",
        ));
    }
    let mut leases = Vec::new();
    for tab in &inside {
        leases.push(clear_closing(call, tab).await?);
    }
    for tab in &leases {
        remove(call, tab).await?;
    }
    Ok(format!("Closed the window. {}", whereabouts(call)))
}
