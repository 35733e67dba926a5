//! Drives the side panel as a user would:
//!
//! ```no_run
//! # async fn example(browser: outrigger_tests::Browser) {
//! use outrigger_tests::panel::Panel;
//! use protocol::{approval::Decision, chat::Outcome};
//!
//! let panel = Panel::open(&browser).await;
//! panel.send("Fill in the form").await;
//! assert!(panel.wait_for_card().await.contains("Save"));
//! panel.answer(Decision::Allow).await;
//! assert_eq!(panel.wait_for_ending().await, Outcome::Done);
//! # }
//! ```

use std::{ops::Deref, path::Path};

use protocol::{approval::Decision, chat::Outcome};
use serde::Deserialize;

use crate::{Browser, Page};

/// The panel, once it has built all that it spreads over several frames.
const BUILT: &str = ".panel:not(:has([aria-busy]))";
const WAITING_CARD: &str = ".card.waiting";

/// The real side panel. Every method of [`Page`] works on it too.
#[derive(Clone)]
pub struct Panel(Page);

/// A row of the timeline, as it is shown.
#[derive(Clone, Debug, Deserialize)]
pub struct Row {
    /// `user`, `assistant`, `tool`, `card`, `notice` or `ending`.
    pub kind: String,
    pub text: String,
}

impl Deref for Panel {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.0
    }
}

impl Panel {
    /// Opens the panel and waits until it shows a chat.
    pub async fn open(browser: &Browser) -> Self {
        Self::of(browser.open_panel().await).await
    }

    /// Takes a panel that something else opened, once it shows a chat.
    pub async fn of(page: Page) -> Self {
        page.wait_for_element(&format!("{BUILT}[data-chat]")).await;
        Panel(page)
    }

    pub async fn chat_id(&self) -> String {
        self.eval("document.querySelector('.panel').dataset.chat").await
    }

    pub async fn new_chat(&self) {
        let before = self.chat_id().await;
        self.click("[aria-label='New chat']").await;
        self.wait_for_element(&format!(".panel:not([data-chat='{before}'])")).await;
    }

    /// Types a message, presses Enter, and waits until the timeline has it.
    pub async fn send(&self, text: &str) {
        let last = "Number([...document.querySelectorAll('.row:has(> \
        .user)')].pop()?.dataset.index ?? -1)";
        let before: i64 = self.eval(last).await;
        self.fill("#message", text).await;
        self.press("Enter").await;
        self.wait_for(&format!("{last} > {before} && !document.querySelector('#message').value"))
            .await;
    }

    /// Chooses a file with the paper clip, and waits until the draft has it.
    pub async fn attach(&self, file: &Path) {
        self.choose_file(file).await;
        self.wait_for_text(&file.file_name().unwrap().to_string_lossy()).await;
    }

    pub async fn draft(&self) -> String {
        self.value("#message").await
    }

    /// The text of the card that waits for an answer, the agent's or a client's.
    pub async fn wait_for_card(&self) -> String {
        self.text(WAITING_CARD).await
    }

    /// Waits for a card, answers it, and waits until it has gone.
    pub async fn answer(&self, decision: Decision) {
        self.wait_for_card().await;
        self.run(&format!("void (window.answered = document.querySelector('{WAITING_CARD}'))"))
            .await;
        let button = match decision {
            Decision::Allow => ":first-child",
            Decision::AlwaysAllow => ":nth-child(2):not(:last-child)",
            Decision::Deny => ":last-child",
        };
        self.click(&format!("{WAITING_CARD} .buttons > {button}")).await;
        self.wait_for("!window.answered.isConnected").await;
    }

    /// Waits until the timeline ends with the end of a run, and the chat is idle.
    pub async fn wait_for_ending(&self) -> Outcome {
        let ending = format!("{BUILT}:not([data-running]) .row:not(:has(~ .row)) > .ending");
        let script = format!("document.querySelector('{ending}')?.dataset.outcome");
        Outcome::deserialize(self.poll("the run to end", &script).await).unwrap()
    }

    /// Sends a message and waits for its run to end.
    pub async fn ask(&self, text: &str) -> Outcome {
        self.send(text).await;
        self.wait_for_ending().await
    }

    pub async fn stop(&self) {
        self.click("[aria-label='Stop']").await;
    }

    /// Resumes the run that has ended, and waits until the panel shows that.
    pub async fn resume(&self) {
        self.wait_for_ending().await;
        self.run("void (window.resumed = document.querySelector('.ending .button'))").await;
        self.click(".ending .button").await;
        self.wait_for("!window.resumed.isConnected").await;
    }

    /// The rows that are built, which in a long chat are only the latest.
    pub async fn rows(&self) -> Vec<Row> {
        self.eval(
            "[...document.querySelectorAll('.row > *')].map(row => ({
                kind: row.classList[0],
                text: (row.querySelector('.bubble, .markdown') ?? row).innerText,
            }))",
        )
        .await
    }

    /// The text of every row of one [`Row::kind`].
    pub async fn texts(&self, kind: &str) -> Vec<String> {
        self.rows().await.into_iter().filter(|row| row.kind == kind).map(|row| row.text).collect()
    }

    /// The agent's latest message.
    pub async fn last_reply(&self) -> String {
        self.texts("assistant").await.pop().expect("the agent has said nothing")
    }
}
