//! Turns what the agent did in a chat into a procedure.

use agent::procedure::draft::{self, Deed};
use protocol::{
    chat::{Activity, Body, ToolRow},
    output::Status,
    procedure::{Draft, Report},
};

use super::invalid;
use crate::{Result, chats::LiveChat, platform};

/// Keeps a step's lasting form with the call that is running.
pub fn note_step(chat: &LiveChat, report: Report) {
    let activity = chat.conversation.chat().activity.clone();
    if let Activity::Tool { entry } = activity {
        chat.conversation.annotate(entry, |body| {
            if let Body::Tool(row) = body {
                row.steps.push(report);
            }
        });
    }
}

pub(super) async fn draft(chat: &LiveChat) -> Result<Draft> {
    let page = platform::address_of(chat.session.tab()).await;
    let entries = chat.conversation.entries();
    let calls: Vec<&ToolRow> = entries
        .iter()
        .filter_map(|entry| if let Body::Tool(row) = &entry.body { Some(row) } else { None })
        .collect();
    let start = calls.iter().flat_map(|call| &call.steps).next().map_or(&page, |first| &first.url);
    draft::write(&chat.conversation.chat().title, start, &deeds(&calls)).ok_or_else(|| {
        invalid(
            "This chat has no steps that worked, so there is nothing to save. \
             Finish the job first.",
        )
    })
}

fn deeds(calls: &[&ToolRow]) -> Vec<Deed> {
    let (mut deeds, mut seen) = (Vec::new(), Vec::new());
    for (position, call) in calls.iter().enumerate() {
        if call.status == Some(Status::Done) && draft::is_kept(&call.name) {
            deeds.push(Deed::Tool { name: call.name.clone(), arguments: lasting_arguments(call) });
        }
        for report in &call.steps {
            // The result of a step names each tab that it opened.
            let opened = |tab: &i32| {
                calls[..=position]
                    .iter()
                    .any(|call| !call.steps.is_empty() && call.result.contains(&tab.to_string()))
            };
            if let Some(tab) = report.tab.filter(|tab| !seen.contains(tab)) {
                let by_tool = matches!(deeds.last(), None | Some(Deed::Tool { .. }));
                deeds.extend((!by_tool && opened(&tab)).then_some(Deed::Popup(tab)));
                seen.push(tab);
            }
            deeds.push(Deed::Step(report.clone()));
        }
    }
    deeds
}

/// A table that was named by its ref is named by its longest column heading instead, which is
/// on the second line of the result.
fn lasting_arguments(call: &ToolRow) -> serde_json::Value {
    let mut arguments = call.arguments.clone();
    let by_ref = arguments["target"].as_str().is_some_and(|target| target.contains("@e"));
    let headings = call.result.lines().nth(1).unwrap_or_default().split(" | ");
    let heading = headings
        .filter(|name| !name.is_empty() && !name.starts_with("column "))
        .max_by_key(|name| name.len());
    if let Some(heading) = heading.filter(|_| by_ref && arguments["kind"] == "table") {
        arguments["target"] = format!("cell {}", protocol::target::quote(heading)).into();
    }
    arguments
}
