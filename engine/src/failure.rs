//! Why a call or a step did not do what was asked, worded for the caller.

use protocol::{
    TabId,
    intent::Refusal,
    output::{Output, Status},
    page::Problem,
    target::BadTarget,
};

use crate::browser::tab::Dialog;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(
        "The page changed while the user was deciding, so the approval is void and nothing \
         was sent. Look at the page again."
    )]
    ApprovalVoid,
    #[error("The user took tab {0} back. Open a tab of your own with open_tab.")]
    Revoked(TabId),
    #[error("The user cancelled debugging of this tab, which stops the work on it.")]
    Cancelled,

    #[error(
        "Busy: tab {tab} is in use by {holder}. Open a tab of your own with open_tab, or try later."
    )]
    Busy { tab: TabId, holder: String },
    #[error("The tab was closed. Use list_tabs and switch_tab, or open_tab.")]
    Closed,
    #[error("There is no tab {0}. list_tabs gives the open ones.")]
    NoSuchTab(String),
    #[error("The tab is blank. Use navigate to open a page.")]
    Blank,
    #[error("The page navigated meanwhile. Take a new snapshot.")]
    Navigated,
    #[error("{}", .0.describe())]
    Dialog(Dialog),
    #[error(
        "The page is not responding. It may be busy or showing a dialog of its own; \
         try again, or reload it."
    )]
    Unresponsive,
    #[error("The page cannot be read: {0}")]
    Unreadable(String),
    #[error("{url} did not load: {cause}.")]
    NotLoaded { url: String, cause: String },
    #[error("This needs the debugger, which cannot attach because {0}.")]
    NoDebugger(String),
    #[error("The browser said: {0}")]
    Browser(#[from] chrome::Error),

    #[error(transparent)]
    Page(#[from] Problem),
    #[error(transparent)]
    Target(#[from] BadTarget),
    #[error("Nothing matches {target}.{advice}")]
    Missing { target: String, advice: String },
    #[error(
        "{target} matches {total} elements. \
         Use a ref, or add in \"words of its row\":\n{candidates}"
    )]
    Ambiguous { target: String, total: usize, candidates: String },
    #[error("Waited {ms} ms, but {target} did not become {state}.")]
    TimedOut { target: String, state: String, ms: u32 },

    /// The arguments make no sense. Nothing was done.
    #[error("{0}")]
    Invalid(String),
    /// The step was sent, and is known not to have had its effect.
    #[error("{0}")]
    Ineffective(String),
    #[error("Outcome unknown: {0} It may have taken effect, so check before repeating it.")]
    Unknown(String),
}

impl Failure {
    pub fn invalid(why: impl Into<String>) -> Self {
        Failure::Invalid(why.into())
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Refused(_) | Self::ApprovalVoid | Self::Revoked(_) | Self::Cancelled => {
                Status::Refused
            }
            Self::Unknown(_) => Status::Unknown,
            _ => Status::Failed,
        }
    }

    /// The target was not found, so nothing was sent.
    pub fn is_unresolved(&self) -> bool {
        matches!(self, Self::Missing { .. } | Self::Ambiguous { .. } | Self::TimedOut { .. })
    }

    /// Whether it may pass once the page has caught up.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::Page(problem) => problem.may_pass(),
            other => matches!(other, Self::Missing { .. } | Self::Navigated),
        }
    }
}

impl From<Failure> for Output {
    fn from(failure: Failure) -> Self {
        Output::new(failure.status(), failure.to_string())
    }
}

impl From<wasm_bindgen::JsValue> for Failure {
    fn from(thrown: wasm_bindgen::JsValue) -> Self {
        Failure::Browser(thrown.into())
    }
}
