//! What the picker and Options both need to know of a provider.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    model::ModelError,
    panel::Request,
    provider::{Account, ModelInfo, Provider},
    settings::Settings,
};

use crate::worker;

/// The provider's place in Options.
pub fn place(provider: Provider) -> String {
    format!("models/{}", provider.preset().id)
}

/// A provider's model ids: those known at once, joined by those that its server lists.
#[derive(Clone, Copy)]
pub struct Catalogue {
    pub ids: RwSignal<Vec<String>>,
    pub error: RwSignal<Option<String>>,
}

impl Catalogue {
    pub fn load(settings: &Settings, provider: Provider) -> Self {
        let catalogue = Catalogue { ids: RwSignal::default(), error: RwSignal::default() };
        catalogue.add(provider.preset().models.iter().map(|id| id.to_string()));
        catalogue.add(provider.lineup().into_iter().flatten().map(str::to_owned));
        catalogue.add(settings.model.clone().filter(|m| m.provider == provider).map(|m| m.id));
        if settings.is_set_up(provider) {
            let account = settings.account(provider);
            spawn_local(async move { _ = catalogue.fetch(provider, account).await });
        }
        catalogue
    }

    /// Adds the server's models, and returns the first of them.
    pub async fn fetch(
        self,
        provider: Provider,
        account: Account,
    ) -> Result<Option<String>, ModelError> {
        let listed: Result<Vec<ModelInfo>, _> =
            ask_provider(Request::ListModels { provider, account }).await;
        self.error.try_set(listed.as_ref().err().map(|error| error.message.clone()));
        let ids: Vec<_> = listed?.into_iter().map(|model| model.id).collect();
        self.add(ids.clone());
        Ok(ids.into_iter().next())
    }

    fn add(self, more: impl IntoIterator<Item = String>) {
        self.ids.try_update(|ids| {
            for id in more {
                if !ids.contains(&id) {
                    ids.push(id);
                }
            }
        });
    }
}

/// Makes a request that the worker passes on to a provider.
pub async fn ask_provider<T: serde::de::DeserializeOwned>(
    request: Request,
) -> Result<T, ModelError> {
    let kind = protocol::model::ModelErrorKind::Other;
    worker::request(request).await.map_err(|message| ModelError { kind, message })?
}
