//! What a chat's agent has beside the browser: memory, the user's notes and the worker's tools.

use agent::{Recollection, Services, gate::origin_of};
use async_trait::async_trait;
use protocol::{
    approval::{Card, Effect},
    chat::ChatId,
    intent::Field,
    output::{Output, Status},
    outside::Tool,
    tools::service::ServiceCall,
};

use crate::{
    memory,
    outside::{self, Audience},
    platform,
    routing::Router,
    services,
    supervision::Supervised,
};

pub struct ChatServices<'a> {
    pub chat: &'a ChatId,
    pub browser: Supervised<'a>,
    pub router: &'a Router,
}

#[async_trait(?Send)]
impl Services for ChatServices<'_> {
    async fn call(&self, call: ServiceCall) -> Output {
        if let ServiceCall::CallTool(call) = call {
            return outside::call(self.browser, call, Audience::Agent).await;
        }
        let ServiceCall::CrawlPage(crawl) = &call else {
            return services::call(self.browser, call).await;
        };
        let query = crawl.query.clone();
        self.router.summarise(services::call(self.browser, call).await, query.as_deref()).await
    }

    async fn outside_tools(&self) -> Vec<Tool> {
        outside::offered(self.browser).await
    }

    async fn recall(
        &self,
        request: &str,
        tokens: usize,
        is_new: &mut dyn for<'a> FnMut(&'a str) -> bool,
    ) -> Option<Recollection> {
        memory::recall(self.browser.session, self.browser.gate, self.chat, request, tokens, is_new)
            .await
    }

    /// A look-alike shop is in scope as soon as the user is on it, so stored details are
    /// released for one site at a time.
    async fn notes(&self) -> Output {
        let notes = match memory::notes().await {
            Ok(notes) if notes.trim().is_empty() => {
                return Output::done("The user keeps no notes. Ask them.");
            }
            Ok(notes) => notes,
            Err(error) => return Output::failed(error.to_string()),
        };
        let page = platform::address_of(self.browser.session.tab()).await;
        if !page.starts_with("http") {
            return Output::failed("Open the page that needs the notes first.");
        }
        let card = Card {
            effect: Effect::Transfer,
            origin: origin_of(&page),
            action: "Use your notes".into(),
            reason: "The agent wants your saved details, to enter them on this site.".into(),
            details: vec![Field { label: "Notes".into(), value: notes.clone(), secret: None }],
            grantable: true,
        };
        if let Err(refusal) = self.browser.put(&card).await {
            return Output::new(Status::Refused, refusal.0);
        }
        self.browser.gate.note_source_for("your notes", &card.origin);
        Output::done(notes)
    }
}
