//! Installs and removes local models.

use http::Method;
use protocol::model::ModelError;
use serde_json::json;

use crate::{Client, events::Events, failure::Failure, json::Lenient, transport::Response};

/// How far a download has come, over all the layers announced so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PullProgress {
    /// Ollama's own words, such as "pulling manifest".
    pub status: String,
    pub completed_bytes: u64,
    pub total_bytes: u64,
}

impl Client {
    /// Downloads a model. Dropping the future cancels it; pulling again resumes.
    pub async fn pull(
        &self,
        model: &str,
        on_progress: &mut dyn FnMut(PullProgress),
    ) -> Result<(), ModelError> {
        let outcome = self.download(model, on_progress).await;
        outcome.map_err(|failure| failure.explain(&self.endpoint, model))
    }

    pub async fn delete(&self, model: &str) -> Result<(), ModelError> {
        let outcome = self.manage(Method::DELETE, "api/delete", model).await;
        let finished = async { Events::of(outcome?, self.endpoint.provider)?.next().await };
        finished.await.map(drop).map_err(|failure| failure.explain(&self.endpoint, model))
    }

    async fn download(
        &self,
        model: &str,
        on_progress: &mut dyn FnMut(PullProgress),
    ) -> Result<(), Failure> {
        let response = self.manage(Method::POST, "api/pull", model).await?;
        let mut events = Events::of(response, self.endpoint.provider)?;
        let mut layers = std::collections::BTreeMap::new();
        while let Some(event) = events.next().await? {
            if let Some(digest) = event["digest"].as_str() {
                let sizes = (event["completed"].count(), event["total"].count());
                layers.insert(digest.to_owned(), sizes);
            }
            on_progress(PullProgress {
                status: event["status"].text().into(),
                completed_bytes: layers.values().map(|(completed, _)| completed).sum(),
                total_bytes: layers.values().map(|(_, total)| total).sum(),
            });
            if event["status"] == "success" {
                return Ok(());
            }
        }
        Err(Failure::Broken)
    }

    async fn manage(&self, method: Method, path: &str, model: &str) -> Result<Response, Failure> {
        if !self.endpoint.provider.has_library() {
            return Err(Failure::Setup(
                "Only models of Ollama or in this browser can be pulled or removed",
            ));
        }
        let request = self.endpoint.request(method, path, Some(&json!({ "model": model })))?;
        self.endpoint.send(request).await
    }
}
