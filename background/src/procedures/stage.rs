//! What the interpreter works with: the executor behind its gate, a timeline and a person.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use agent::{
    Browser, Ending,
    gate::{Gate, Scope, Trail, origin_of},
    procedure::{Stage, Trust},
};
use async_trait::async_trait;
use protocol::{
    TabId, Timestamp,
    approval::{Card, Decision, Effect},
    chat::{Activity, Body, Outcome, ToolRow},
    file::File,
    intent::{Clearance, ControlKind, Deed, Intent, Refusal},
    output::{Output, Status},
    procedure::{Draft, Repair, Report},
    routing::Workload,
    step::Action,
    tools::browser::BrowserCall,
};
use serde_json::Value;

use crate::{
    attention,
    chats::{LiveChat, Order},
    clients::Caller,
    platform,
    routing::Router,
    supervision::{Principal, Supervised},
    worker::worker,
};

pub struct Live<'a> {
    pub browser: Supervised<'a>,
    pub draft: &'a Draft,
    /// `None` when the agent runs a procedure as one of its own calls.
    pub chat: Option<&'a Rc<LiveChat>>,
    pub caller: Option<&'a Caller>,
    pub may_repair: bool,
    /// The row of the approved batch that is under way. Only the first one's steps are shown.
    pub row: Cell<Option<usize>>,
    /// What to store before a step that must not be done twice.
    pub marker: RefCell<Option<(String, Value)>>,
    /// Such a step was begun, and is not known to have ended.
    pub in_doubt: Cell<bool>,
    /// Such a step was begun since this was last cleared.
    pub committed: Cell<bool>,
    /// The run's tabs, in the order in which it got them.
    pub tabs: RefCell<Vec<TabId>>,
    /// The session's other tabs, which it held before the run.
    others: Vec<TabId>,
    /// The step under way is the first such step, and the executor would say if it were in doubt.
    retractable: Cell<bool>,
    open: Cell<Option<(u32, Timestamp)>>,
    router: OnceCell<Option<Router>>,
}

impl<'a> Live<'a> {
    pub fn new(browser: Supervised<'a>, draft: &'a Draft) -> Self {
        Self {
            browser,
            draft,
            chat: None,
            caller: None,
            may_repair: false,
            row: Cell::default(),
            marker: RefCell::default(),
            in_doubt: Cell::default(),
            committed: Cell::default(),
            tabs: RefCell::default(),
            others: browser.session.tabs(),
            retractable: Cell::default(),
            open: Cell::default(),
            router: OnceCell::new(),
        }
    }

    pub fn note_tabs(&self) {
        let (session, mut known) = (self.browser.session, self.tabs.borrow_mut());
        if known.is_empty() {
            known.extend(session.tab());
        }
        let mut gained = session.tabs();
        gained.retain(|tab| !known.contains(tab) && !self.others.contains(tab));
        gained.sort_unstable();
        known.extend(gained);
    }

    /// One for the whole replay, so that a batch has one cap on its tokens.
    fn router(&self) -> Option<&Router> {
        self.router.get_or_init(|| Some(Router::new(self.chat?, self.chat?.choice()?))).as_ref()
    }

    /// Stores the marker, so that not even a crash can lead to the next deed being repeated.
    async fn commit(&self) -> crate::Result<()> {
        self.in_doubt.set(true);
        self.committed.set(true);
        if let Some((key, value)) = self.marker.take() {
            worker().db.put(key, &value);
            worker().db.flush().await?;
        }
        Ok(())
    }
}

/// Adds a tool's row to a chat's timeline, as the one that is running.
pub fn open_row(chat: &LiveChat, name: &str, arguments: Value) -> u32 {
    let entry = chat.conversation.push(Body::Tool(ToolRow {
        name: name.into(),
        arguments,
        ..ToolRow::default()
    }));
    chat.conversation.set_activity(Activity::Tool { entry });
    entry
}

pub fn close_row(chat: &LiveChat, entry: u32, started: Timestamp, output: &Output) {
    chat.conversation.close_row(entry, output, platform::now().saturating_sub(started));
}

#[async_trait(?Send)]
impl Stage for Live<'_> {
    async fn call(&self, call: BrowserCall, trust: Trust, stepped: &dyn Fn(Report)) -> Output {
        let principal = &Listening { stage: self, stepped };
        let (output, _) = match trust {
            Trust::Literal => Supervised { principal, ..self.browser }.call(call).await,
            // The user asked for the step, but not on the element that a model chose.
            Trust::Repair => {
                let scope = async { Scope { change: true, ..Scope::default() } };
                let gate =
                    &Gate::for_task(scope, &[], &[self.url().await], self.browser.gate.trail());
                Supervised { principal, gate, ..self.browser }.call(call).await
            }
        };
        self.note_tabs();
        output
    }

    async fn url(&self) -> String {
        platform::address_of(self.browser.session.tab()).await
    }

    async fn use_tab(&self, number: usize) -> Output {
        self.note_tabs();
        let Some(tab) = self.tabs.borrow().get(number - 1).copied() else {
            return Output::failed(format!("The run has no tab {number}."));
        };
        self.browser
            .session
            .bind(tab)
            .await
            .map_or_else(|busy| busy, |()| Output::done(format!("Now in tab {number}.")))
    }

    fn begin(&self, op: usize, name: &str, arguments: Value) {
        if let Some(row) = self.row.get() {
            self.browser.gate.at(Some((row, op)));
        }
        if let Some(chat) = self.chat.filter(|_| self.row.get().unwrap_or_default() == 0) {
            self.open.set(Some((open_row(chat, name, arguments), platform::now())));
        }
    }

    fn end(&self, output: &Output) {
        self.in_doubt.set(output.status == Status::Unknown);
        if self.retractable.take() && output.status == Status::Failed {
            self.committed.set(false);
        }
        if let Some((chat, (entry, started))) = self.chat.zip(self.open.take()) {
            close_row(chat, entry, started, output);
        }
    }

    async fn pause(&self, text: &str) -> Output {
        let card = Card {
            effect: Effect::Read,
            origin: origin_of(&self.url().await),
            action: format!("Your turn: {text}"),
            reason: "The procedure waits for you. Allow it to go on when you are done.".into(),
            details: Vec::new(),
            grantable: false,
        };
        match self.browser.principal.ask(&card).await {
            Ok(Decision::Deny) => {
                Output::new(Status::Refused, "It was not allowed to go on after its pause.")
            }
            Ok(_) => Output::done(""),
            Err(refusal) => Output::new(Status::Refused, refusal.0),
        }
    }

    fn notify(&self, text: &str) {
        let chat = self.chat.map_or("", |chat| &chat.id);
        attention::notify(&format!("{chat}/{}", platform::new_id()), &self.draft.name, text);
        self.browser.principal.progress(text);
        self.chat.inspect(|chat| _ = chat.conversation.push(Body::Notice { text: text.into() }));
    }

    async fn delegate(&self, sentence: String, data: Vec<String>) -> Result<String, Ending> {
        let Some(chat) = self.chat else {
            return Err(Ending::new(
                Outcome::Partial,
                format!("This step is for you: {sentence}\n{}", data.join("\n")),
            ));
        };
        if self.router().is_none() {
            return Err(Ending::new(
                Outcome::Failed,
                "This step is a sentence, which needs a model. Choose one in Settings.",
            ));
        }
        self.commit().await.map_err(Ending::failed)?;
        let start = chat.conversation.push(Body::user(&sentence));
        let order = Order {
            text: Some(sentence),
            data,
            continues: true,
            router: self.router().cloned(),
            caller: self.caller.cloned(),
            ..Order::default()
        };
        let ending = chat.work(order).await;
        self.note_tabs();
        let answer = chat.answer_since(start);
        if ending.outcome != Outcome::Done {
            return Err(Ending::new(ending.outcome, format!("{answer} {}", ending.note).trim()));
        }
        self.in_doubt.set(false);
        Ok(answer)
    }

    async fn repairer(&self) -> Option<(Box<dyn agent::Model>, u32)> {
        let model =
            self.router().filter(|_| self.may_repair)?.model(Workload::Repair).await.ok()?;
        let window = model.profile.context_tokens;
        Some((Box::new(model), window))
    }

    fn repaired(&self, repair: Repair) {
        self.browser.principal.progress(&format!(
            "Repaired line {}:\n-{}\n+{}",
            repair.line, repair.before, repair.after
        ));
        let procedure = Some(self.draft.id.clone()).filter(|id| !id.is_empty());
        self.chat.inspect(|chat| {
            _ = chat.conversation.push(Body::Repair(Repair { procedure, ..repair }))
        });
    }
}

/// Whether doing a deed twice could do a job twice. A scripted button may save without the gate
/// seeing a form, so every press of one counts.
fn is_unrepeatable(intent: &Intent, clearance: Clearance) -> bool {
    use ControlKind::*;
    clearance.commits
        || match &intent.deed {
            Deed::Input { action: Action::Click, control, .. } => {
                !matches!(control.kind, Link | Disclosure | Line | Editor | Choice)
            }
            Deed::Input { action, .. } => {
                use Action::*;
                matches!(action, DoubleClick | Submit | Press | KeyDown | MouseUp | Drag | Upload)
            }
            Deed::AcceptDialog { .. } | Deed::FullControl { .. } => true,
            _ => false,
        }
}

/// The stage's principal, for a call whose steps the interpreter follows.
struct Listening<'a> {
    stage: &'a Live<'a>,
    stepped: &'a dyn Fn(Report),
}

#[async_trait(?Send)]
impl Principal for Listening<'_> {
    fn identity(&self) -> (String, String) {
        self.stage.browser.principal.identity()
    }

    async fn ask(&self, card: &Card) -> Result<Decision, Refusal> {
        self.stage.browser.principal.ask(card).await
    }

    async fn file(&self, name: &str) -> Result<File, Refusal> {
        self.stage.browser.principal.file(name).await
    }

    fn progress(&self, text: &str) {
        if self.stage.row.get().is_none() {
            self.stage.browser.principal.progress(text);
        }
    }

    fn read_only(&self) -> bool {
        self.stage.browser.principal.read_only()
    }

    fn keep(&self, trail: Trail) {
        self.stage.browser.principal.keep(trail);
    }

    async fn cleared(&self, intent: &Intent, clearance: Clearance) -> Result<(), Refusal> {
        if !is_unrepeatable(intent, clearance) {
            return Ok(());
        }
        self.stage.retractable.set(clearance.commits && !self.stage.committed.get());
        self.stage.commit().await.map_err(|error| Refusal(error.to_string()))
    }

    fn witness(&self, intent: &Intent, status: Status) {
        self.stage.browser.principal.witness(intent, status);
    }

    fn stepped(&self, report: Report) {
        if self.stage.chat.is_none() && self.stage.row.get().is_none() {
            self.stage.browser.principal.stepped(report.clone());
        }
        (self.stepped)(report);
    }
}
