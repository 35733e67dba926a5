//! Options → Outside tools.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    outside::{Request, Server, Setup},
    panel,
};

use super::group;
use crate::{
    app::App,
    format,
    widgets::{Icon, icon_button, text_field},
    worker,
};

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    let setup = RwSignal::new(Setup::default());
    let ask = move |request| {
        app.ask(panel::Request::Outside { request }, move |new| _ = setup.try_set(new))
    };
    ask(Request::Setup);
    let sites = view! {
        <label class="line">
            <input
                id="site-tools"
                type="checkbox"
                prop:checked=move || setup.read().sites
                on:change=move |event| ask(Request::AllowSites(event_target_checked(&event)))
            />
            "Offer a site's own tools to the agent"
        </label>
    };
    let row = move |Server { name, address, tools }: Server| {
        let host = format::web_url(&address).map(|url| format::host(&url).to_owned());
        let about =
            format!("{} · {}", host.unwrap_or_default(), format::count(tools.len() as u64, "tool"));
        let name = StoredValue::new(name);
        let refresh = move || ask(Request::RefreshServer { name: name.get_value() });
        let remove = move || ask(Request::RemoveServer { name: name.get_value() });
        view! {
            <li class="line">
                <span class="stack grow">
                    <b class="clip">{name.get_value()}</b><small class="clip">{about}</small>
                </span>
                {icon_button(Icon::Retry, "List its tools again", refresh)}
                {icon_button(Icon::Trash, "Remove server", remove)}
            </li>
        }
    };
    let servers = view! {
        <ul id="servers" class="items">
            {move || setup.get().servers.into_iter().map(row).collect_view()}
        </ul>
        {add(setup)}
    };
    view! {
        {group(
            "Site tools",
            "A page may register tools with WebMCP, and a site may publish a server card. Their \
            calls ask you as clicks would.",
            sites,
        )}
        {group(
            "MCP servers",
            "The agent can use the tools of any Streamable HTTP server. It asks before it sends \
            one what it has read.",
            servers,
        )}
    }
    .into_any()
}

fn add(setup: RwSignal<Setup>) -> impl IntoView {
    let typed: [RwSignal<String>; 3] = Default::default();
    let (waiting, problem) = (RwSignal::new(false), RwSignal::new(None::<String>));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        waiting.set(true);
        let [name, address, token] = typed.map(|text| text.get_untracked());
        let request = Request::AddServer { name, address, token };
        spawn_local(async move {
            let added = worker::request(panel::Request::Outside { request }).await.map(|new| {
                setup.try_set(new);
                typed.iter().for_each(|text| _ = text.try_set(String::new()));
            });
            problem.try_set(added.err());
            waiting.try_set(false);
        });
    };
    view! {
        <form class="fields" on:submit=submit>
            {text_field("server-name", "Name", "text", typed[0])}
            {text_field("server-address", "Address", "text", typed[1])}
            {text_field("server-token", "Bearer token (optional)", "password", typed[2])}
            <button id="add-server" type="submit" class="button primary" disabled=waiting>
                {move || if waiting.get() { "Connecting" } else { "Add server" }}
            </button>
        </form>
        <p class="error" role="alert">{problem}</p>
    }
}
