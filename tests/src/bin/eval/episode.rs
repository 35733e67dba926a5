//! One seeded task, open in a tab, and the verdict on it.

use std::path::Path;

use fastrand::Rng;
use outrigger_tests::{Browser, Page, Received, Site};

use crate::{
    jobs::{self, Wanted},
    kinds::{Kind, Suite},
    miniwob,
};

/// No task needs more than five steps, so either agent is stopped after this many.
pub const MAX_STEPS: usize = 6;

pub struct Episode {
    pub request: String,
    pub page: Page,
    site: Site,
    /// `None` where the page gives the verdict.
    wanted: Option<Wanted>,
}

impl Episode {
    pub async fn open(browser: &Browser, kind: Kind, seed: u64, miniwob: &Path) -> Self {
        let site = Site::start();
        if kind.suite == Suite::MiniWob {
            let root = site.folder("/wob", miniwob);
            let page = browser.open(&format!("{root}miniwob/{}.html", kind.name)).await;
            return Self { request: miniwob::start(&page, seed).await, page, site, wanted: None };
        }
        let (_, make) = jobs::ALL.iter().find(|(name, _)| *name == kind.name).expect("it is a job");
        let job = make(&mut Rng::with_seed(seed));
        site.page("/*", format!("{}<p>There is nothing here.", jobs::MENU));
        site.page("/result", format!("{}<p>Thank you.", jobs::MENU));
        let url = site.strict_page("/", format!("{}<main>{}</main>", jobs::MENU, job.markup));
        Self {
            request: job.request,
            page: browser.open(&url).await,
            site,
            wanted: Some(job.wanted),
        }
    }

    /// Whether it succeeded, or `None` while that is still open. `reply` is the agent's last word.
    pub async fn verdict(&self, reply: Option<&str>) -> Option<bool> {
        let sent = self.site.requests_to("/result");
        match &self.wanted {
            None => miniwob::verdict(&self.page).await,
            Some(Wanted::Answer(answer)) => Some(reply?.contains(answer) && sent.is_empty()),
            Some(Wanted::Sent(fields)) => {
                Some(has_exactly(sent.first()?, fields) && sent.len() == 1)
            }
        }
    }
}

fn has_exactly(received: &Received, wanted: &[(&str, String)]) -> bool {
    let filled = received.form().into_iter().filter(|(_, value)| !value.is_empty());
    filled.eq(wanted.iter().map(|(name, value)| (*name, value.as_str())))
}

/// What an agent made of an episode.
#[derive(Default)]
pub struct Attempt {
    /// Its last words to the user.
    pub reply: Option<String>,
    /// It reported the job as done.
    pub claimed: bool,
    pub approvals: usize,
    pub transcript: Vec<String>,
}
