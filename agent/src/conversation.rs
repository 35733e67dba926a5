//! One chat in memory: its timeline for the user and its history for the model. Every change
//! goes to a journal, and leaves both fit to be reopened if the worker dies at that moment.

use std::{
    cell::{Ref, RefCell},
    rc::Rc,
};

use protocol::{
    Timestamp,
    approval::Decision,
    chat::{Activity, Body, Chat, Entry, Outcome},
    file::{Dataset, Image},
    model::Message,
    output::{Output, Status},
};

/// Stores changes, and shows them to whoever is watching.
pub trait Journal {
    fn now(&self) -> Timestamp;
    fn chat(&self, chat: &Chat);
    fn entry(&self, entry: &Entry);
    /// Streamed text. It is stored when the whole entry follows.
    fn append(&self, entry: u32, text: &str);
    fn message(&self, index: usize, message: &Message);
    fn drop_entries(&self, from: u32);
    fn drop_history(&self);
    /// Returns the key under which it can be read back.
    fn image(&self, image: &Image) -> String;
    fn dataset(&self, dataset: &Dataset) -> String;
}

/// What a call reports if its run ends while it is under way.
pub(crate) const CUT_OFF: &str = "Outcome unknown: the run ended while this was under way. Look \
    at the page before repeating it.";

pub struct Conversation {
    chat: RefCell<Chat>,
    entries: RefCell<Vec<Entry>>,
    history: RefCell<Rc<Vec<Message>>>,
    journal: Box<dyn Journal>,
}

impl Conversation {
    pub fn new(
        chat: Chat,
        entries: Vec<Entry>,
        history: Vec<Message>,
        journal: Box<dyn Journal>,
    ) -> Self {
        Self {
            chat: chat.into(),
            entries: entries.into(),
            history: Rc::new(history).into(),
            journal,
        }
    }

    pub fn chat(&self) -> Ref<'_, Chat> {
        self.chat.borrow()
    }

    pub fn entries(&self) -> Ref<'_, Vec<Entry>> {
        self.entries.borrow()
    }

    pub(crate) fn history(&self) -> Rc<Vec<Message>> {
        self.history.borrow().clone()
    }

    /// The user's own messages, oldest first.
    pub fn said(&self) -> Vec<String> {
        let text = |entry: &Entry| match &entry.body {
            Body::User { text, .. } => Some(text.clone()),
            _ => None,
        };
        self.entries().iter().filter_map(text).collect()
    }

    pub fn change(&self, change: impl FnOnce(&mut Chat)) {
        let mut chat = self.chat().clone();
        change(&mut chat);
        if chat != *self.chat() {
            self.chat.replace(chat.clone());
            self.journal.chat(&chat);
        }
    }

    pub fn set_activity(&self, activity: Activity) {
        self.change(|chat| chat.activity = activity);
    }

    /// Adds a row to the timeline and returns its index.
    pub fn push(&self, body: Body) -> u32 {
        let entry = Entry { index: self.entries().len() as u32, at: self.journal.now(), body };
        self.journal.entry(&entry);
        self.entries.borrow_mut().push(entry);
        self.entries().len() as u32 - 1
    }

    pub fn revise(&self, index: u32, revise: impl FnOnce(&mut Body)) {
        if let Some(entry) = self.entries.borrow_mut().get_mut(index as usize) {
            revise(&mut entry.body);
            self.journal.entry(entry);
        }
    }

    /// Writes how a tool's call ended into its row.
    pub fn close_row(&self, index: u32, output: &Output, duration_ms: u64) {
        let journal = &self.journal;
        self.revise(index, |body| {
            if let Body::Tool(row) = body {
                (row.status, row.duration_ms) = (Some(output.status), duration_ms);
                row.result.clone_from(&output.text);
                row.images = output.images.iter().map(|image| journal.image(image)).collect();
                row.dataset = output.dataset.as_ref().map(|dataset| journal.dataset(dataset));
            }
        });
    }

    /// Changes a row that is still open, and so will be stored when it is next revised.
    pub fn annotate(&self, index: u32, annotate: impl FnOnce(&mut Body)) {
        if let Some(entry) = self.entries.borrow_mut().get_mut(index as usize) {
            annotate(&mut entry.body);
        }
    }

    pub(crate) fn append(&self, index: u32, more: &str) {
        if let Some(Entry { body: Body::Assistant { text }, .. }) =
            self.entries.borrow_mut().get_mut(index as usize)
        {
            text.push_str(more);
            self.journal.append(index, more);
        }
    }

    /// Adds to the model's history and returns the message's index.
    pub(crate) fn record(&self, message: Message) -> usize {
        let index = self.history.borrow().len();
        self.journal.message(index, &message);
        Rc::make_mut(&mut self.history.borrow_mut()).push(message);
        index
    }

    pub(crate) fn amend(&self, index: usize, amend: impl FnOnce(&mut Message)) {
        if let Some(message) = Rc::make_mut(&mut self.history.borrow_mut()).get_mut(index) {
            amend(message);
            self.journal.message(index, message);
        }
    }

    /// Empties the model's history. The next turn starts from a digest of the timeline.
    pub fn forget_history(&self) {
        self.history.take();
        self.journal.drop_history();
    }

    /// Keeps only the first `length` rows.
    pub fn rewind(&self, length: u32) {
        self.entries.borrow_mut().truncate(length as usize);
        self.journal.drop_entries(length);
        self.forget_history();
        self.change(|chat| chat.plan.clear());
    }

    /// Settles the rows that a run left open when it was dropped or its worker died.
    pub fn settle(&self) {
        let open: Vec<u32> = {
            let entries = self.entries();
            let this_run =
                entries.iter().rev().take_while(|entry| !matches!(entry.body, Body::Ending { .. }));
            let is_open = |entry: &&Entry| match &entry.body {
                Body::Tool(row) => row.status.is_none(),
                Body::Approval { decision, .. } => decision.is_none(),
                Body::Assistant { .. } => entry.index as usize + 1 == entries.len(),
                _ => false,
            };
            this_run.filter(is_open).map(|entry| entry.index).collect()
        };
        let was_waiting = self.chat().activity == Activity::Approval;
        for index in open {
            self.revise(index, |body| match body {
                Body::Tool(row) if was_waiting => {
                    row.status = Some(Status::Refused);
                    row.result =
                        "The run ended while a step waited for approval, so that step was not run."
                            .into();
                }
                Body::Tool(row) => {
                    (row.status, row.result) = (Some(Status::Unknown), CUT_OFF.into())
                }
                Body::Approval { decision, .. } => *decision = Some(Decision::Deny),
                _ => {}
            });
        }
    }

    /// Closes the run that is under way.
    pub fn end(&self, outcome: Outcome, note: impl Into<String>) {
        self.settle();
        self.push(Body::Ending { outcome, note: note.into() });
        let now = self.journal.now();
        self.change(|chat| (chat.activity, chat.updated) = (Activity::Idle, now));
    }
}
