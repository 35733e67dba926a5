//! The handler of each tool.

mod act;
mod attachment;
mod devtools;
pub mod downloads;
mod extract;
mod paint;
mod passages;
mod pdf;
mod picture;
mod read;
mod screenshot;
pub mod tabs;

use protocol::{output::Output, tools::browser::BrowserCall};
pub use read::candidates;

use crate::{call::Call, failure::Result};

pub async fn run(call: &Call<'_>, tool: BrowserCall) -> Result<Output> {
    use BrowserCall::*;
    let text = match tool {
        Act(arguments) => return act::run(call, arguments).await,
        Extract(arguments) => return extract::run(call, arguments).await,
        Screenshot(arguments) => return screenshot::run(call, arguments).await,
        Navigate(arguments) => tabs::navigate(call, &arguments.url, false).await,
        OpenTab(arguments) => tabs::navigate(call, &arguments.url, true).await,
        SwitchTab(arguments) => tabs::switch_tab(call, arguments).await,
        CloseTab(arguments) => tabs::close(call, arguments).await,
        ListTabs(_) => tabs::list(call).await,
        Window(arguments) => tabs::window(call, arguments).await,
        Snapshot(arguments) => read::snapshot(call, arguments).await,
        Find(arguments) => read::find(call, arguments).await,
        ReadPage(arguments) => return read::read_page(call, arguments).await,
        InspectElement(arguments) => read::inspect(call, arguments).await,
        Console(arguments) => devtools::logs::console(call, arguments).await,
        Network(arguments) => devtools::logs::network(call, arguments).await,
        Performance(_) => read::performance(call).await,
        Evaluate(arguments) => devtools::control::evaluate(call, arguments).await,
        Cdp(arguments) => devtools::control::cdp(call, arguments).await,
        EditPage(arguments) => devtools::control::edit_page(call, arguments).await,
        Cookies(arguments) => devtools::data::cookies(call, arguments).await,
        Storage(arguments) => devtools::data::storage(call, arguments).await,
        SiteState(arguments) => devtools::data::site_state(call, arguments).await,
        ClearCache(_) => devtools::data::clear_cache(call).await,
        Emulate(arguments) => devtools::emulation::emulate(call, arguments).await,
        BlockResources(arguments) => devtools::emulation::block(call, arguments).await,
        Downloads(arguments) => downloads::run(call, arguments).await,
    };
    text.map(Output::done)
}
