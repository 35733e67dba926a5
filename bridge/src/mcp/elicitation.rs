//! Puts an approval to the person behind an MCP client.
//!
//! Older revisions let a server ask in the middle of a call. From 2026-07-28 the call returns
//! the question, and the client repeats the call with the answer.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use protocol::approval::{Approval, Card, Decision};
use relay::generate_secret;
use rmcp::{
    ErrorData, RoleServer,
    model::{
        CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult,
        ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult, JsonObject,
        ProtocolVersion, ServerRequest,
    },
    service::RequestContext,
};

use crate::{client::Call, deadlines, wording};

const QUESTION: &str = "approval";
const ALWAYS: &str = "always";

/// A capability that names no mode means forms.
pub fn is_supported(context: &RequestContext<RoleServer>) -> bool {
    let modes = context.client_capabilities().and_then(|all| all.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

pub fn is_by_retry(context: &RequestContext<RoleServer>) -> bool {
    let version = context.protocol_version();
    version.is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

fn question(card: &Card) -> ElicitRequest {
    let mut form = ElicitationSchema::builder();
    if card.grantable {
        form = form.optional_bool_with(ALWAYS, |box_| {
            box_.title("Always allow this on this site").with_default(false)
        });
    }
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("Allow this?\n{}", wording::card(card)),
        requested_schema: form.build_unchecked(),
    })
}

/// Anything but an acceptance denies.
fn decision(answer: Option<ElicitResult>, card: &Card) -> Decision {
    match answer {
        Some(ElicitResult { action: ElicitationAction::Accept, content, .. }) => {
            let always = card.grantable && content.is_some_and(|form| form[ALWAYS] == true);
            if always { Decision::AlwaysAllow } else { Decision::Allow }
        }
        _ => Decision::Deny,
    }
}

pub async fn ask(context: &RequestContext<RoleServer>, card: &Card) -> Decision {
    match context.peer.send_request(ServerRequest::ElicitRequest(question(card))).await {
        Ok(ClientResult::ElicitResult(answer)) => decision(Some(answer), card),
        _ => Decision::Deny,
    }
}

struct Pause {
    call: Call,
    approval: Approval,
    tool: String,
    arguments: Option<JsonObject>,
}

/// Calls that wait for their client to come back. The client holds only a random handle, good
/// for one use with the same arguments, so there is nothing in it to tamper with.
#[derive(Clone, Default)]
pub struct Paused(Arc<Mutex<HashMap<String, Pause>>>);

impl Paused {
    pub fn pause(
        &self,
        request: CallToolRequestParams,
        call: Call,
        approval: Approval,
    ) -> InputRequiredResult {
        let questions = [(QUESTION.into(), InputRequest::Elicitation(question(&approval.card)))];
        let handle = generate_secret();
        let pause =
            Pause { call, approval, tool: request.name.into(), arguments: request.arguments };
        self.0.lock().expect("no holder panics").insert(handle.clone(), pause);
        let (paused, expiring) = (self.clone(), handle.clone());
        tokio::spawn(async move {
            tokio::time::sleep(deadlines::ELICITATION).await;
            paused.take(&expiring);
        });
        InputRequiredResult::new(Some(questions.into()), Some(handle))
    }

    /// Passes on the answer in `request`, and returns the call that waited for it.
    pub fn resume(&self, handle: &str, request: &CallToolRequestParams) -> Result<Call, ErrorData> {
        let same =
            |pause: &Pause| pause.tool == request.name && pause.arguments == request.arguments;
        let Pause { call, approval, .. } = self.take(handle).filter(same).ok_or_else(|| {
            ErrorData::invalid_params("This requestState is used up or is another call's.", None)
        })?;
        let answer = request.input_responses.as_ref().and_then(|all| all.get(QUESTION)).cloned();
        let answer = answer.and_then(|answer| serde_json::from_value(answer).ok());
        call.answer(&approval, decision(answer, &approval.card));
        Ok(call)
    }

    fn take(&self, handle: &str) -> Option<Pause> {
        self.0.lock().expect("no holder panics").remove(handle)
    }
}
