//! Outrigger's own agent, given the request through the real side panel.

use std::time::Duration;

use anyhow::{Result, bail};
use outrigger_tests::{Browser, panel::Panel};
use protocol::{
    approval::Decision,
    chat::{Body, Entry, Outcome},
    panel::{Opened, Request},
    text::clip,
};

use crate::episode::{Attempt, Episode, MAX_STEPS};

const POLL: Duration = Duration::from_millis(250);

/// Plays a user who allows every approval, and presses Stop when the steps are used up.
pub async fn attempt(browser: &Browser, panel: &Panel, episode: &Episode) -> Result<Attempt> {
    panel.new_chat().await;
    let chat = panel.chat_id().await;
    panel.send(&episode.request).await;
    loop {
        tokio::time::sleep(POLL).await;
        let Opened { entries, state } =
            browser.request(Request::Open { chat: Some(chat.clone()) }).await;
        let finished =
            |entry: &&Entry| matches!(&entry.body, Body::Tool(row) if row.status.is_some());
        match entries.last().map(|entry| &entry.body) {
            // A model that never answered says nothing about the agent, so it is not scored.
            Some(Body::Ending { outcome: Outcome::Failed, note })
                if state.chat.usage.output == 0 =>
            {
                bail!("{note}")
            }
            Some(Body::Ending { outcome, .. }) => return Ok(read(&entries, *outcome)),
            _ if entries.iter().filter(finished).count() > MAX_STEPS => {
                browser.request::<()>(Request::Stop { chat: chat.clone() }).await;
            }
            Some(Body::Approval { decision: None, .. }) => panel.answer(Decision::Allow).await,
            _ => {}
        }
    }
}

fn read(entries: &[Entry], outcome: Outcome) -> Attempt {
    let mut attempt = Attempt { claimed: outcome == Outcome::Done, ..Attempt::default() };
    for entry in entries {
        let line = match &entry.body {
            Body::Tool(row) => {
                format!("{} {} -> {}", row.name, row.arguments, clip(&row.result, 200))
            }
            Body::Assistant { text } => attempt.reply.insert(text.clone()).clone(),
            Body::Approval { approval, .. } => {
                attempt.approvals += 1;
                format!("Asked: {}", approval.card.action)
            }
            Body::Notice { text } => text.clone(),
            Body::Ending { outcome, note } => format!("{outcome:?}. {note}"),
            _ => continue,
        };
        let seconds = entry.at.saturating_sub(entries[0].at) as f64 / 1000.0;
        attempt.transcript.push(format!("{seconds:.1} s: {line}"));
    }
    attempt
}
