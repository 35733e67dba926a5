//! Runs a procedure once for each row of a file.
//!
//! A ledger in the database holds each row's result. A row is entered as "unknown" just before
//! its first step that must not be done twice, so no crash can lead to a row being repeated.
//! The ledger is found by what is run, not by chat, so running the same file again also resumes.

use std::{cell::RefCell, collections::BTreeSet};

use agent::{
    Ending,
    gate::{Batch, origin_of},
    procedure::{
        Procedure, Replay, Stage, State,
        results::{Entry, Verdict, results, tally, unfinished},
        rows::{Row, Table},
    },
};
use protocol::{
    approval::{Card, Effect},
    chat::{Activity, Body, Outcome},
    intent::Refusal,
    output::{Output, Status},
    text::clip,
};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{
    job::{self, Findings, Job},
    stage::{Live, close_row, open_row},
};
use crate::{chats::LiveChat, platform, store::records::PASSING, worker::worker};

/// So many bad rows in a row mean that the site or the procedure is broken, not the data.
const MAX_FAILURES: usize = 5;

thread_local! {
    static IN_USE: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// The prefix of one batch's entries, which only one run holds at a time.
struct Ledger(String);

impl Ledger {
    /// The steps are left out of the name, so that a batch resumes after they are mended.
    fn claim(job: &Job, table: &Table, procedure: &Procedure) -> Result<Self, Ending> {
        let values: Vec<_> =
            job.values.iter().filter(|(name, _)| !procedure.is_secret(name)).collect();
        let digest = Sha256::digest(
            json!([job.draft.name, procedure.domain, job.url, values, table]).to_string(),
        );
        let prefix = format!("rows/{digest:x}/");
        match IN_USE.with_borrow_mut(|in_use| in_use.insert(prefix.clone())) {
            true => Ok(Ledger(prefix)),
            false => {
                Err(Ending::new(Outcome::Blocked, "These rows are being run in another chat."))
            }
        }
    }

    fn key(&self, row: &Row) -> String {
        format!("{}{:08}", self.0, row.number)
    }

    /// Marks, until the browser closes, a batch that ran to its end with some rows not done.
    fn partly_done_key(&self) -> String {
        format!("{}partly-done", self.0)
    }

    /// A batch that reports bad rows invites a retry, which would do its good rows twice.
    async fn ask_if_repeated(&self, stage: &Live<'_>) -> Result<(), Ending> {
        let key = self.partly_done_key();
        let Some(rows) = PASSING.get::<usize>(&key).await.map_err(Ending::failed)? else {
            return Ok(());
        };
        let card = Card {
            effect: Effect::Irreversible,
            origin: origin_of(&stage.url().await),
            action: "Run every row of this file again".into(),
            reason: format!(
                "{rows} of its rows have already run, and would be done twice. \
                 To retry only the others, put them in a file of their own."
            ),
            details: Vec::new(),
            grantable: false,
        };
        let refused = |refusal: Refusal| Ending::new(Outcome::Blocked, refusal.0);
        stage.browser.put(&card).await.map_err(refused)?;
        PASSING.remove(&key).await.map_err(Ending::failed)
    }

    async fn entries(&self) -> Result<Vec<Entry>, Ending> {
        worker().db.list(&self.0, None).await.map_err(Ending::failed)
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        IN_USE.with_borrow_mut(|in_use| in_use.remove(&self.0));
    }
}

pub(super) async fn run(
    job: &Job,
    table: &Table,
    procedure: &Procedure,
    stage: &Live<'_>,
    chat: &LiveChat,
    findings: &RefCell<Findings>,
) -> Result<Ending, Ending> {
    let (ledger, started) = (Ledger::claim(job, table, procedure)?, platform::now());
    ledger.ask_if_repeated(stage).await?;
    let earlier =
        ledger.entries().await?.into_iter().filter(|entry| entry.verdict != Verdict::Failed);
    let settled: BTreeSet<usize> = earlier.map(|entry| entry.number).collect();
    let left: Vec<&Row> = table.rows.iter().filter(|row| !settled.contains(&row.number)).collect();
    if !settled.is_empty() {
        let text =
            format!("An earlier run was cut short. Its {} rows are not run again.", settled.len());
        stage.browser.principal.progress(&text);
        chat.conversation.push(Body::Notice { text });
    }
    let shown = table.without_secrets(procedure, left.iter().copied());
    stage.browser.gate.cover(Batch {
        steps: procedure.outline().effects,
        columns: shown.columns,
        rows: shown.rows,
    });

    let progress = open_row(chat, "rows", json!({}));
    let show = |text: String| {
        chat.conversation.revise(progress, |body| {
            if let Body::Tool(row) = body {
                row.arguments = json!({ "target": text });
            }
        });
        chat.conversation.set_activity(Activity::Tool { entry: progress });
    };
    // A resumed batch finds its tab wherever the last row left it.
    let home_key = job::home_key(&chat.id);
    let first_home: Option<String> = worker().db.get(&home_key).await.map_err(Ending::failed)?;
    let (resumed, home) = (first_home.is_some(), first_home.unwrap_or(stage.url().await));
    worker().db.put(home_key, &home);
    let runner = Runner {
        job,
        table,
        procedure,
        stage,
        ledger: &ledger,
        home,
        resumed,
        repairs: RefCell::default(),
    };
    let (mut halt, mut failures, mut has_effects) = (None, 0, !settled.is_empty());
    for (index, row) in left.iter().enumerate() {
        let place = format!("{} of {}", settled.len() + index + 1, table.rows.len());
        show(place.clone());
        let (entry, outcome) = runner.row(index, row).await;
        has_effects |= stage.committed.get();
        stage.browser.principal.progress(
            format!("Row {} ({place}): {}. {}", row.number, entry.verdict, entry.note).trim(),
        );
        worker().db.put(ledger.key(row), &entry);
        failures = if outcome == Outcome::Done { 0 } else { failures + 1 };
        if outcome == Outcome::Blocked || failures >= MAX_FAILURES && index + 1 < left.len() {
            let why = if outcome == Outcome::Blocked {
                ""
            } else {
                " Too many rows in a row went wrong."
            };
            halt = Some(format!(
                "Stopped at row {}.{why} Resume, or run the same file again, to go on.",
                row.number
            ));
            break;
        }
    }

    let entries = ledger.entries().await?;
    let (all_done, counts) = tally(table, &entries);
    close_row(
        chat,
        progress,
        started,
        &Output::new(if halt.is_none() { Status::Done } else { Status::Failed }, &counts),
    );
    let output =
        Output { dataset: Some(results(table, procedure, &entries)), ..Output::done(&counts) };
    close_row(chat, open_row(chat, "results", json!({})), platform::now(), &output);
    findings.borrow_mut().output = Some(output);
    if let Some(note) = halt {
        return Ok(Ending::new(Outcome::Partial, note));
    }
    let ran = entries.iter().filter(|entry| entry.verdict != Verdict::Failed).count();
    if has_effects && !all_done {
        PASSING.set(&ledger.partly_done_key(), &ran).await.map_err(Ending::failed)?;
    }
    worker().db.delete_under(&ledger.0, "");
    job::forget(&chat.id);
    Ok(match all_done {
        true => Ending::new(Outcome::Done, ""),
        false => Ending::new(Outcome::Partial, unfinished(&entries)),
    })
}

struct Runner<'a> {
    job: &'a Job,
    table: &'a Table,
    procedure: &'a Procedure,
    stage: &'a Live<'a>,
    ledger: &'a Ledger,
    /// The page on which the first row began.
    home: String,
    resumed: bool,
    repairs: RefCell<std::collections::BTreeMap<usize, String>>,
}

impl Runner<'_> {
    /// `index` counts the rows of this run.
    async fn row(&self, index: usize, row: &Row) -> (Entry, Outcome) {
        let (stage, state) = (self.stage, RefCell::default());
        let cut_off = Entry::new(
            row.number,
            Verdict::Unknown,
            "The run was cut off in this row. Check whether it went through.",
        );
        stage.marker.replace(Some((self.ledger.key(row), json!(cut_off))));
        stage.committed.set(false);
        stage.row.set(Some(index));
        stage.browser.gate.at(None);
        let ending = self.replay(index, row, &state).await.unwrap_or_else(|ending| ending);
        let verdict = match ending.outcome {
            Outcome::Done => Verdict::Done,
            _ if stage.committed.get() => Verdict::Unknown,
            _ => Verdict::Failed,
        };
        let state: State = state.take();
        let entry = Entry {
            dataset: state.dataset(),
            values: state.values,
            ..Entry::new(row.number, verdict, &clip(&ending.note, 400))
        };
        (entry, ending.outcome)
    }

    async fn replay(
        &self,
        index: usize,
        row: &Row,
        state: &RefCell<State>,
    ) -> Result<Ending, Ending> {
        let (procedure, stage) = (self.procedure, self.stage);
        let params = self.table.values(row, procedure, &self.job.values).map_err(Ending::failed)?;
        if index > 0 || self.resumed {
            self.start_afresh().await?;
        }
        Ok(Replay { procedure, params: &params, state, repairs: &self.repairs, stage }.run().await)
    }

    /// Leaves nothing of the last row behind: not its tabs, its half-filled form, or a
    /// confirmation that would pass for this row's.
    async fn start_afresh(&self) -> Result<(), Ending> {
        let stage = self.stage;
        if stage.tabs.borrow().len() > 1 {
            let opened = stage.tabs.borrow_mut().split_off(1);
            stage.use_tab(1).await;
            for tab in opened {
                stage.browser.session.revoke(tab);
                platform::tell("tabs.remove", (tab,));
            }
            stage.tabs.borrow_mut().truncate(1);
        }
        match self.procedure.navigates_first() {
            true => Ok(()),
            false => job::open(stage, self.home.clone()).await,
        }
    }
}
