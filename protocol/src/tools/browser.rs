//! The tools that the executor runs.
//!
//! Doc comments here and on the arguments are sent to models on every turn, so each word is
//! paid for many times.

mod devtools;
mod pages;

pub use devtools::*;
pub use pages::*;

use super::Nothing;

tools! {
    /// A call for the executor.
    BrowserCall {
        /// Run up to 50 steps, stopping at the first failure. Waits for their effects and returns
        /// what changed. Batch all you can: names are resolved as each step runs, across pages.
        "act" => Act(Act): Interact, Changes, Core, Slow;
        /// Go to a URL in the current tab. Returns its snapshot.
        "navigate" => Navigate(Navigate): Navigate, Browses, Core, Slow;
        /// Open a URL in a new tab and work there. Returns its snapshot.
        "open_tab" => OpenTab(Navigate): Navigate, Browses, Core, Slow;
        /// Work in another tab. Returns its snapshot.
        "switch_tab" => SwitchTab(SwitchTab): Navigate, Browses, Core;
        /// Close a tab, by default the current one.
        "close_tab" => CloseTab(CloseTab): Navigate, Browses, Core;
        /// List open tabs.
        "list_tabs" => ListTabs(Nothing): Navigate, Reads, Core;
        /// Open a window, or change the current tab's.
        "window" => Window(Window): Navigate, Browses, Slow;
        /// The page's text and controls with @refs, viewport first.
        "snapshot" => Snapshot(Snapshot): Inspect, Reads, Core;
        /// Search the whole page for controls and text, best first.
        "find" => Find(Find): Inspect, Reads, Core;
        /// Read the page or PDF as Markdown with links; with a query, only matching passages.
        "read_page" => ReadPage(ReadPage): Inspect, Reads, Core;
        /// Collect data as rows for the user, following virtual scrolling. Returns a preview.
        "extract" => Extract(Extract): Inspect, Browses, Core, Slow;
        /// Picture of the viewport, page, an element or a region.
        "screenshot" => Screenshot(Screenshot): Inspect, Reads, Core, Slow;
        /// An element's box, ARIA, attributes and state.
        "inspect_element" => InspectElement(InspectElement): Inspect, Reads;
        /// Console messages and page errors.
        "console" => Console(Console): Devtools, Reads;
        /// List requests, or one's headers and bodies by id.
        "network" => Network(Network): Devtools, Reads;
        /// Page load metrics.
        "performance" => Performance(Nothing): Devtools, Reads;
        /// Run JavaScript in the page and return its value.
        "evaluate" => Evaluate(Evaluate): Devtools, Changes;
        /// This site's cookies.
        "cookies" => Cookies(Cookies): Devtools, Changes;
        /// This site's local or session storage.
        "storage" => Storage(Storage): Devtools, Changes;
        /// Save or restore this site's cookies and storage.
        "site_state" => SiteState(SiteState): Devtools, Changes;
        /// Emulate a device or setting in this tab. No arguments resets.
        "emulate" => Emulate(Emulate): Devtools, Browses;
        /// Inject CSS (value), or alter the target.
        "edit_page" => EditPage(EditPage): Devtools, Changes;
        /// Block requests in this tab. None unblocks.
        "block_resources" => BlockResources(BlockResources): Devtools, Browses;
        /// Clear this site's cache.
        "clear_cache" => ClearCache(Nothing): Devtools, Changes;
        /// List, wait for or cancel your downloads, or save a URL (default: this page).
        "downloads" => Downloads(Downloads): Devtools, Browses, Slow;
        /// Send a DevTools Protocol command to this tab.
        "cdp" => Cdp(Cdp): Devtools, Changes;
    }
}
