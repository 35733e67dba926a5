//! Tools that sites and the user's MCP servers offer. What they say is data, and every call
//! passes the gate.

mod cards;
mod mcp;
mod servers;
mod webmcp;

use std::rc::Rc;

use agent::{gate::origin_of, outside};
use chrome::navigation::{self, Frame};
use protocol::{
    TabId,
    intent::{Deed, Intent, OutsideCall},
    output::{Output, Status},
    outside::{Request, Source, Tool},
    tools::service::CallTool,
};
use serde_json::{Value, json};

pub use self::servers::KEY;
use crate::{Result, platform::within, supervision::Supervised, worker::worker};

/// A page that takes longer is behind a dialog or frozen, and no turn should wait for it.
const GLANCE_MS: u64 = 300;
/// For a caller that has asked for the tools.
const LOOK_MS: u64 = 10_000;

/// The user's servers are for the panel's agent. A client has servers of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Agent,
    Client,
}

/// A tab's top document, as the browser reports it.
#[derive(Clone)]
struct Page {
    tab: TabId,
    url: String,
    document_id: String,
}

enum Route {
    Page(Page),
    Server(Rc<mcp::Client>),
}

/// The page, if its tools may be looked for.
async fn page(tab: Option<TabId>) -> Option<Page> {
    let tab = tab?;
    let (stored, frame) = futures::join!(servers::stored(), navigation::top_frame(tab));
    stored.ok().filter(|stored| !stored.sites_off)?;
    let Frame { url, document_id, .. } = frame.ok()??;
    let open = url.starts_with("http") && worker().settings.admit(&url).is_ok();
    (open && !document_id.is_empty()).then_some(Page { tab, url, document_id })
}

/// A server card that is still on its way is waited for only by a `patient` caller.
async fn of_site(page: &Page, patient: bool) -> Vec<(Tool, Route)> {
    let origin = origin_of(&page.url);
    let limit = if patient { LOOK_MS } else { GLANCE_MS };
    let (registered, published) =
        futures::join!(within(limit, webmcp::list(page)), cards::tools(&origin, patient));
    let registered = outside::tools(&registered.unwrap_or_default(), &Source::Site(origin));
    let registered = registered.into_iter().map(|tool| (tool, Route::Page(page.clone())));
    let published = published.into_iter().map(|(tool, client)| (tool, Route::Server(client)));
    registered.chain(published).collect()
}

/// What a site says of its tools is part of its page, so it is cleared as a read.
async fn of_bound_site(
    browser: Supervised<'_>,
    patient: bool,
) -> Result<Vec<(Tool, Route)>, Output> {
    let Some(page) = page(browser.session.tab()).await else { return Ok(Vec::new()) };
    let tools = of_site(&page, patient).await;
    if tools.is_empty() {
        return Ok(tools);
    }
    let read = Intent { tab: Some(page.tab), url: page.url, deed: Deed::Read };
    let cleared = browser.perform(&read, async { Output::done("") }).await;
    if cleared.is_error() { Err(cleared) } else { Ok(tools) }
}

/// The tools that the agent is told of without asking.
pub async fn offered(browser: Supervised<'_>) -> Vec<Tool> {
    let (site, servers) = futures::join!(of_bound_site(browser, false), servers::tools());
    site.unwrap_or_default().into_iter().map(|(tool, _)| tool).chain(servers).collect()
}

pub async fn call(browser: Supervised<'_>, call: CallTool, audience: Audience) -> Output {
    attempt(browser, call, audience).await.unwrap_or_else(|failure| failure)
}

async fn attempt(
    browser: Supervised<'_>,
    call: CallTool,
    audience: Audience,
) -> Result<Output, Output> {
    let server = match audience {
        Audience::Agent => servers::offering(&call.name).await,
        Audience::Client => None,
    };
    let found = match server {
        Some(listed) => {
            let (client, tools) = listed.map_err(|error| Output::failed(error.to_string()))?;
            tools.into_iter().map(|tool| (tool, Route::Server(client.clone()))).collect()
        }
        None => of_bound_site(browser, true).await?,
    };
    if let Some((tool, route)) = found.iter().find(|(tool, _)| tool.name == call.name) {
        return run(browser, tool, route, &call).await;
    }
    let mut all: Vec<Tool> = found.into_iter().map(|(tool, _)| tool).collect();
    if audience == Audience::Agent && !all.iter().any(Tool::is_from_server) {
        all.extend(servers::tools().await);
    }
    Ok(outside::look_up(all, &call.name))
}

async fn run(
    browser: Supervised<'_>,
    tool: &Tool,
    route: &Route,
    call: &CallTool,
) -> Result<Output, Output> {
    let arguments = outside::arguments(tool, &call.arguments).map_err(Output::failed)?;
    let deed = Deed::Outside(OutsideCall {
        tool: tool.own_name().into(),
        arguments: outside::fields(&arguments),
        hint: tool.hint,
        users_server: tool.is_from_server(),
    });
    let arguments = Value::Object(arguments);
    match route {
        Route::Page(page) => {
            browser.session.bind(page.tab).await?;
            let intent = Intent { tab: Some(page.tab), url: page.url.clone(), deed };
            Ok(browser.perform(&intent, webmcp::call(page, tool, &arguments)).await)
        }
        Route::Server(client) => {
            let origin = client.origin();
            let intent = Intent { tab: None, url: origin.clone(), deed };
            let output = browser.perform(&intent, client.call(tool, &arguments)).await;
            if tool.is_from_server() && output.status != Status::Refused {
                browser.gate.note_source(&origin);
            }
            Ok(output)
        }
    }
}

pub async fn handle(request: Request) -> Result<Value> {
    match request {
        Request::Offered { tab } => {
            let site = match page(tab).await {
                Some(page) => of_site(&page, true).await,
                None => Vec::new(),
            };
            let site = site.into_iter().map(|(tool, _)| tool);
            return Ok(json!(site.chain(servers::tools().await).collect::<Vec<_>>()));
        }
        Request::Setup => {}
        Request::AllowSites(on) => servers::change(|stored| stored.sites_off = !on).await?,
        Request::AddServer { name, address, token } => {
            servers::add(&name, &address, &token).await?
        }
        Request::RefreshServer { name } => drop(servers::refresh(&name).await?),
        Request::RemoveServer { name } => servers::remove(&name).await?,
    }
    Ok(json!(servers::stored().await?.setup()))
}
