//! The work that a run hands to other models: judging, summarising and looking.

use agent::{Browser, Profile, gate::Scope, routing};
use async_trait::async_trait;
use protocol::{
    chat::Body, intent::Candidate, model::ModelError, output::Output, routing::Workload,
    text::estimate_tokens, tools::browser::BrowserCall,
};

use super::Router;

/// A shorter crawl costs less to read than to summarise.
const WORTH_SUMMARISING_TOKENS: usize = 600;

impl Router {
    /// What the user asked for, from their messages alone.
    pub async fn judge(self, said: Vec<String>) -> Scope {
        match self.model(Workload::Judging).await {
            Ok(model) => Scope::derive(&model, model.profile.context_tokens, &said).await,
            Err(error) => {
                self.report(Workload::Judging, &error);
                Scope::default()
            }
        }
    }

    /// Condenses a crawl if a model is routed for that. If it fails, the pages stay whole.
    pub async fn summarise(&self, mut pages: Output, query: Option<&str>) -> Output {
        let workload = Workload::Summarising;
        let short = estimate_tokens(&pages.text) < WORTH_SUMMARISING_TOKENS;
        if pages.is_error() || short || !self.delegates(workload) {
            return pages;
        }
        let task = format!("{}\n{}", query.unwrap_or_default(), self.request());
        let summary = async {
            let model = self.model(workload).await?;
            routing::summarise(&model, model.profile, task.trim(), &pages.text).await
        };
        match summary.await {
            Ok(summary) => pages.text = format!("Another model's summary of the pages:\n{summary}"),
            Err(error) => self.report(workload, &error),
        }
        pages
    }

    /// The acting model is sent no images while another looks for it.
    pub fn acting_profile(&self, profile: Profile) -> Profile {
        Profile { vision: profile.vision && !self.delegates(Workload::Vision), ..profile }
    }

    async fn describe(&self, output: &mut Output) {
        let description = async {
            let model = self.model(Workload::Vision).await?;
            routing::describe(&model, model.profile, &self.request(), &output.images).await
        };
        match description.await {
            Ok(seen) => output.text += &format!("\nAnother model describes the image:\n{seen}"),
            Err(error) => self.report(Workload::Vision, &error),
        }
    }

    /// The user's latest messages, the newest first.
    fn request(&self) -> String {
        let said = self.chat().map(|chat| chat.conversation.said()).unwrap_or_default();
        said.into_iter().rev().take(3).collect::<Vec<_>>().join("\nEarlier: ")
    }

    /// Tells the user that the run goes on without a routed model.
    pub(super) fn report(&self, workload: Workload, error: &ModelError) {
        let (work, model) = (workload.name().to_lowercase(), self.choice(workload).name);
        if let Some(chat) = self.chat().filter(|_| self.delegates(workload)) {
            let text = format!("Going on without the {work} model, {model}. {error}");
            chat.conversation.push(Body::Notice { text });
        }
    }
}

/// A browser whose screenshots are described by the vision model, if one is routed.
pub struct Sighted<'a> {
    pub browser: &'a dyn Browser,
    pub router: &'a Router,
}

#[async_trait(?Send)]
impl Browser for Sighted<'_> {
    async fn call(&self, call: BrowserCall) -> (Output, u64) {
        let (mut output, duration) = self.browser.call(call).await;
        if !output.images.is_empty() && self.router.delegates(Workload::Vision) {
            self.router.describe(&mut output).await;
        }
        (output, duration)
    }

    async fn candidates(&self) -> Vec<Candidate> {
        self.browser.candidates().await
    }
}
