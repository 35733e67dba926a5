//! Sites' and servers' tools, in the badge's popover.

use leptos::prelude::*;
use protocol::{
    outside::{Request, Source, Tool},
    panel,
    text::clip,
};

use super::session::Session;

/// Asks when the popover opens, so that the tools are those of the page as it is.
pub fn outside_tools(session: Session) -> impl IntoView {
    let tools = RwSignal::new(Vec::<Tool>::new());
    let shown = session.app.shown.get_untracked().map(|tab| tab.id);
    let request = Request::Offered { tab: session.state.read_untracked().tab.or(shown) };
    session.app.ask(panel::Request::Outside { request }, move |found| _ = tools.try_set(found));
    let item = |tool: Tool| {
        let (mark, from) = match tool.source {
            Source::Site(origin) => ("site", origin),
            Source::Server(name) => ("server", name),
        };
        view! {
            <li class="stack">
                <span class="line">
                    <code class="clip">{tool.name}</code>
                    <span class="tag warn" title=from>{mark}</span>
                </span>
                <small>{clip(&tool.description, 140)}</small>
            </li>
        }
    };
    move || {
        let tools = Some(tools.get()).filter(|tools| !tools.is_empty())?;
        let title = format!("From this site and your servers ({})", tools.len());
        Some(view! {
            <h3>{title}</h3>
            <ul id="outside-tools" class="tool-list">
                {tools.into_iter().map(item).collect_view()}
            </ul>
        })
    }
}
