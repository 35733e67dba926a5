//! One provider, and the round trip of a prompt.

use std::rc::Rc;

use http::Method;
use protocol::{
    model::{Delta, ModelError, Prompt, Reply},
    provider::{Account, ModelName, Provider},
};

use crate::{
    adapters::{self, Request},
    draft::Draft,
    endpoint::Endpoint,
    events::Events,
    failure::Failure,
    history,
    settings::{Refusals, Settings},
    transport::Transport,
};

/// A connection to one provider. Keep it: it and its clones remember the settings that each
/// model has refused.
#[derive(Clone)]
pub struct Client {
    pub(crate) endpoint: Endpoint,
    refusals: Refusals,
}

impl Client {
    pub fn over(transport: Rc<dyn Transport>, provider: Provider, account: &Account) -> Client {
        let endpoint = Endpoint::new(transport, provider, account);
        Client { endpoint, refusals: Refusals::default() }
    }

    /// Streams one reply. Dropping the future aborts the request.
    ///
    /// It never waits to try again. It does repeat the request at once, without an optional
    /// setting that the provider's error names.
    pub async fn complete(
        &self,
        model: &str,
        prompt: Prompt<'_>,
        on_delta: &mut dyn FnMut(Delta<'_>),
    ) -> Result<Reply, ModelError> {
        let name = ModelName { provider: self.endpoint.provider, id: model.to_owned() };
        let mut settings = self.refusals.settings_for(model);
        loop {
            let mut failure = match self.attempt(&name, prompt, &settings, on_delta).await {
                Ok(reply) => {
                    self.refusals.remember(model, &settings);
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            if let Failure::Refused(refusal) = &mut failure {
                refusal.sent_images = history::has_images(prompt.messages);
            }
            if !settings.drop_one_named_by(&failure) {
                return Err(failure.explain(&self.endpoint, model));
            }
        }
    }

    async fn attempt(
        &self,
        model: &ModelName,
        prompt: Prompt<'_>,
        settings: &Settings,
        on_delta: &mut dyn FnMut(Delta<'_>),
    ) -> Result<Reply, Failure> {
        let messages = history::well_formed(prompt, model, settings);
        let mut adapter = adapters::of(model.provider);
        let request = Request { model, prompt: Prompt { messages: &messages, ..prompt }, settings };
        let post = adapter.post(&request);
        let mut http = self.endpoint.request(Method::POST, &post.path, Some(&post.body))?;
        if let Some((name, value)) = post.header {
            http.headers_mut().insert(name, http::HeaderValue::from_static(value));
        }
        let mut events = Events::of(self.endpoint.send(http).await?, model.provider)?;
        let mut draft = Draft::new(model, prompt, on_delta);
        while let Some(event) = events.next().await? {
            adapter.read(&event, &mut draft)?;
            if draft.closed {
                break;
            }
        }
        let original = adapter.finish(&mut draft);
        draft.into_reply(original)
    }
}
