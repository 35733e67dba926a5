//! The same server over Streamable HTTP, for one client of a relay.

use std::sync::Arc;

use protocol::bridge::Hello;
use relay::{Endpoint, Grantee, MCP_BODY_BYTES};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};

use super::{Server, ToolSet, seat::Seat};
use crate::deadlines;

pub fn endpoint(grantee: Grantee) -> Endpoint {
    let Grantee { name, secret, session, core_tools_only, dialer, ended } = grantee;
    let hello = Hello { name, secret, session, lingers: false, can_answer: false, headless: false };
    let tools = if core_tools_only { ToolSet::Core } else { ToolSet::All };
    // The current revision has no sessions, so every request must find the same tabs.
    let server = Arc::new(Server::new(Seat::Remote { dialer: dialer.into(), hello }, tools));
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(deadlines::IDLE_SESSION);
    // The relay has checked `Host` and `Origin`.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(MCP_BODY_BYTES)
        .with_cancellation_token(ended);
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(sessions), config);
    Endpoint::new().fallback_service(service)
}
