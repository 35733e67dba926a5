//! The worker's connections to model providers.

pub mod library;
mod network;
mod runtime;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use agent::Profile;
use async_trait::async_trait;
use models::Client;
use protocol::{
    mode::Tier,
    model::{Delta, ModelError, ModelErrorKind, Prompt, Reply},
    provider::{Account, ModelInfo, ModelName, Provider},
};
use serde_json::json;

pub use self::network::network;
use self::runtime::Runtime;
use crate::{platform::within, worker::worker};

/// A local server answers a listing at once if it is there at all.
const DISCOVERY_MS: u64 = 1_500;
/// A model's description only tunes the run, so the run does not wait long for it.
const DESCRIBE_MS: u64 = 5_000;

const OLLAMA_RULE: i32 = 1;

/// A model, and how to reach it.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub name: ModelName,
    pub account: Account,
    /// A tier that was set by hand.
    pub tier: Option<Tier>,
}

#[derive(Clone)]
pub struct Model {
    client: Client,
    id: String,
    pub profile: Profile,
    /// It runs on this computer.
    pub local: bool,
    /// Its provider says that it takes no images. The profile also guesses.
    pub blind: bool,
}

#[async_trait(?Send)]
impl agent::Model for Model {
    async fn complete(
        &self,
        prompt: Prompt<'_>,
        on_delta: &mut dyn for<'a> FnMut(Delta<'a>),
    ) -> Result<Reply, ModelError> {
        // The history may hold images from a model that could see them.
        let messages = match self.profile.vision {
            true => prompt.messages.into(),
            false => models::without_images(prompt.messages),
        };
        self.client.complete(&self.id, Prompt { messages: &messages, ..prompt }, on_delta).await
    }
}

struct Connection {
    account: Account,
    client: Client,
    described: HashMap<String, ModelInfo>,
}

#[derive(Default)]
pub struct Providers(RefCell<HashMap<Provider, Connection>>);

impl Providers {
    pub async fn client(&self, provider: Provider, account: &Account) -> Client {
        if let Some(known) =
            self.0.borrow().get(&provider).filter(|known| known.account == *account)
        {
            return known.client.clone();
        }
        if provider == Provider::Ollama {
            hide_origin_from(account.address_for(provider), OLLAMA_RULE).await;
        }
        let client = match provider.is_in_browser() {
            true => {
                let hub = account.address_for(provider).into();
                Client::over(Rc::new(Runtime { provider, hub }), provider, account)
            }
            false => Client::over(network(), provider, account),
        };
        let connection = Connection {
            account: account.clone(),
            client: client.clone(),
            described: HashMap::new(),
        };
        self.0.borrow_mut().insert(provider, connection);
        client
    }

    pub async fn model(&self, choice: &Choice) -> Result<Model, ModelError> {
        let ModelName { provider, id } = &choice.name;
        if choice.account.needs_setup(*provider) {
            let message = format!(
                "{} needs setup. Open Settings and add its key or address.",
                provider.preset().label
            );
            return Err(ModelError { kind: ModelErrorKind::BadKey, message });
        }
        let local_only = worker().settings.get().is_local_only();
        let runs_here = choice.account.runs_here(&choice.name);
        if local_only && !runs_here {
            return Err(not_local(&choice.name));
        }
        let client = self.client(*provider, &choice.account).await;
        let known = self
            .0
            .borrow()
            .get(provider)
            .and_then(|connection| connection.described.get(id).cloned());
        let info = match known {
            Some(info) => Some(info),
            // Only the description tells whether the server would pass the page on.
            None if local_only => Some(client.describe(id).await?),
            // If this fails, so will the first turn, which reports it and knows when to retry.
            None => within(DESCRIBE_MS, client.describe(id)).await.and_then(Result::ok),
        };
        if let (Some(info), Some(connection)) = (&info, self.0.borrow_mut().get_mut(provider)) {
            connection.described.insert(id.clone(), info.clone());
        }
        let info = info.unwrap_or_default();
        if local_only && info.relayed {
            return Err(not_local(&choice.name));
        }
        // The runtimes in the browser take no tools, which the other tiers need.
        let tier = choice.tier.filter(|_| !provider.is_in_browser());
        let profile = Profile::new(*provider, &info, tier);
        Ok(Model {
            client,
            id: id.clone(),
            profile,
            local: runs_here && !info.relayed,
            blind: info.vision == Some(false),
        })
    }

    /// The most capable model of an Ollama that runs at its usual address.
    pub async fn find_local_model(&self) -> Option<ModelName> {
        let client = self.client(Provider::Ollama, &Account::default()).await;
        let models = within(DISCOVERY_MS, client.list()).await?.ok()?;
        let size = |model: &ModelInfo| model.billions_of_parameters.unwrap_or_default();
        let best = models
            .into_iter()
            .filter(|model| !model.id.contains("embed") && !model.relayed)
            .max_by(|a, b| size(a).total_cmp(&size(b)))?;
        Some(ModelName { provider: Provider::Ollama, id: best.id })
    }
}

fn not_local(model: &ModelName) -> ModelError {
    let message = format!(
        "{model} does not run on this computer, and routing is set to Local. Pick a local model, \
         or change the template in Settings."
    );
    ModelError { kind: ModelErrorKind::Other, message }
}

/// Stock Ollama refuses an extension's `Origin`. The rule removes it from our own requests to
/// that address alone, so web pages gain nothing.
pub async fn hide_origin_from(address: &str, id: i32) {
    let Ok(url) = url::Url::parse(address) else { return };
    let rule = json!({
        "id": id,
        "action": {
            "type": "modifyHeaders",
            "requestHeaders": [{ "header": "Origin", "operation": "remove" }],
        },
        "condition": {
            "urlFilter": format!("|{}/", url.origin().ascii_serialization()),
            "initiatorDomains": [chrome::runtime::id()],
            "resourceTypes": ["xmlhttprequest", "other"],
        },
    });
    let update = json!({ "removeRuleIds": [id], "addRules": [rule] });
    // Without the rule, Ollama's own refusal tells the user what to do.
    chrome::run("declarativeNetRequest.updateSessionRules", (update,)).await.ok();
}
