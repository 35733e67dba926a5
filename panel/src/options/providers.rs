//! What the picker and Options both need to know of a provider.

use std::collections::HashSet;

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    model::ModelError,
    panel::Request,
    provider::{Account, ModelInfo, Provider},
    settings::Settings,
};

use crate::{app::page_storage, worker};

/// The provider's place in Options.
pub fn place(provider: Provider) -> String {
    format!("models/{}", provider.preset().id)
}

/// A provider's model ids: those known at once, joined by those that its server lists.
///
/// Until the server answers, its last answer stands in, so that the rows of a menu do not move
/// while the user aims at one.
#[derive(Clone, Copy)]
pub struct Catalogue {
    pub ids: Memo<Vec<String>>,
    listed: RwSignal<Vec<String>>,
    pub error: RwSignal<Option<String>>,
}

impl Catalogue {
    pub fn load(settings: &Settings, provider: Provider) -> Self {
        let default = settings.model.clone().filter(|m| m.provider == provider).map(|m| m.id);
        let presets = provider.preset().models.iter().copied();
        let known = presets.chain(provider.lineup().into_iter().flatten()).map(str::to_owned);
        let known: Vec<String> = known.chain(default).collect();
        let listed = RwSignal::new(Vec::new());
        let ids = Memo::new(move |_| {
            let mut seen = HashSet::new();
            known.iter().cloned().chain(listed.get()).filter(|id| seen.insert(id.clone())).collect()
        });
        let catalogue = Catalogue { ids, listed, error: RwSignal::default() };
        if settings.is_set_up(provider) {
            listed.set(last_listing(provider).iter().map(|model| model.id.clone()).collect());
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
        let listed = list_models(provider, account).await;
        self.error.try_set(listed.as_ref().err().map(|error| error.message.clone()));
        let ids: Vec<_> = listed?.into_iter().map(|model| model.id).collect();
        self.listed.try_set(ids.clone());
        Ok(ids.into_iter().next())
    }
}

fn listing_key(provider: Provider) -> String {
    format!("models:{}", provider.preset().id)
}

/// What [`list_models`] last gave for a provider.
pub fn last_listing(provider: Provider) -> Vec<ModelInfo> {
    let stored =
        page_storage().and_then(|storage| storage.get_item(&listing_key(provider)).ok()?);
    stored.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

pub async fn list_models(
    provider: Provider,
    account: Account,
) -> Result<Vec<ModelInfo>, ModelError> {
    let listed: Vec<ModelInfo> = ask_provider(Request::ListModels { provider, account }).await?;
    let json = serde_json::json!(listed).to_string();
    page_storage().map(|storage| storage.set_item(&listing_key(provider), &json));
    Ok(listed)
}

/// Makes a request that the worker passes on to a provider.
pub async fn ask_provider<T: serde::de::DeserializeOwned>(
    request: Request,
) -> Result<T, ModelError> {
    let kind = protocol::model::ModelErrorKind::Other;
    worker::request(request).await.map_err(|message| ModelError { kind, message })?
}
