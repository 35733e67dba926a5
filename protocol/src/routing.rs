//! Which model does which work, what that may cost, and where it is traced.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    model::Usage,
    provider::{ModelName, Provider},
    settings::Settings,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    #[default]
    Acting,
    Summarising,
    Vision,
    Repair,
    Judging,
}

impl Workload {
    pub const ALL: [Workload; 5] =
        [Self::Acting, Self::Summarising, Self::Vision, Self::Repair, Self::Judging];

    pub fn name(self) -> &'static str {
        match self {
            Self::Acting => "Acting",
            Self::Summarising => "Summarising",
            Self::Vision => "Vision",
            Self::Repair => "Repair",
            Self::Judging => "Judging",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Template {
    CostOptimized,
    Balanced,
    QualityFirst,
    /// No model outside this computer is called, whatever a chat or a client picks.
    Local,
}

impl Template {
    /// Its model for a workload among the provider's own, so that no template brings in another
    /// provider. `None` leaves the work to the chat's model.
    fn model(self, workload: Workload, provider: Provider) -> Option<ModelName> {
        use Workload::{Acting, Judging, Repair, Summarising, Vision};
        let [fast, standard, best] = provider.lineup()?;
        let id = match (self, workload) {
            (Self::Local, _) | (_, Vision) => return None,
            (Self::CostOptimized, Acting | Summarising | Judging) => fast,
            (Self::CostOptimized, Repair) => standard,
            (Self::Balanced, Summarising | Judging) => fast,
            (Self::Balanced, Acting | Repair) => standard,
            (Self::QualityFirst, Summarising | Judging) => standard,
            (Self::QualityFirst, Acting | Repair) => best,
        };
        Some(ModelName { provider, id: id.into() })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Routing {
    pub template: Option<Template>,
    /// Routes set by hand, which override the template. Acting is always the chat's model.
    pub routes: BTreeMap<Workload, ModelName>,
    pub cap: Cap,
    /// By `PROVIDER/ID`.
    pub prices: BTreeMap<String, Price>,
    pub langfuse: Option<Langfuse>,
}

/// What a task may spend before it pauses. `None` is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cap {
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
}

impl Default for Cap {
    fn default() -> Self {
        Cap { tokens: Some(1_000_000), dollars: Some(2.0) }
    }
}

/// US dollars for a million tokens, as the user entered them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub cached: f64,
    pub output: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Langfuse {
    pub address: String,
    pub public_key: String,
    pub secret_key: String,
}

/// What one model has used for one workload of a chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub workload: Workload,
    pub model: ModelName,
    pub usage: Usage,
    /// The cost of some of its calls is unknown, and missing from `usage`.
    pub unpriced: bool,
}

impl Settings {
    /// The model for a workload of a chat whose own model is `chat`.
    pub fn route(&self, workload: Workload, chat: &ModelName) -> ModelName {
        // Picking a local model for one chat is how a user keeps that chat private.
        let stays_here =
            self.is_local_only() || (self.is_local(chat) && self.model.as_ref() != Some(chat));
        let allowed = |model: &&ModelName| {
            self.is_set_up(model.provider) && (!stays_here || self.is_local(model))
        };
        let by_hand = self.routing.routes.get(&workload).filter(allowed).cloned();
        let routed = by_hand.or_else(|| self.routing.template?.model(workload, chat.provider));
        routed.filter(|_| workload != Workload::Acting).unwrap_or_else(|| chat.clone())
    }

    /// Starts afresh from a template. `local` are the installed local models, the best first.
    pub fn apply_template(&mut self, template: Option<Template>, local: &[ModelName]) {
        self.routing.template = template;
        self.routing.routes.clear();
        let current = self.model.clone();
        let acting = match template {
            Some(Template::Local) => {
                current.iter().chain(local).find(|m| self.is_local(m)).cloned()
            }
            Some(template) => {
                current.as_ref().and_then(|model| template.model(Workload::Acting, model.provider))
            }
            None => None,
        };
        if acting.is_some() && acting != current {
            (self.model, self.tier) = (acting, None);
        }
    }

    pub fn is_local_only(&self) -> bool {
        self.routing.template == Some(Template::Local)
    }

    pub fn is_local(&self, model: &ModelName) -> bool {
        self.account(model.provider).runs_here(model)
    }

    /// A local server needs no key, but it is not contacted until the user has chosen it.
    pub fn is_set_up(&self, provider: Provider) -> bool {
        let chosen = self.accounts.contains_key(&provider)
            || self.model.as_ref().is_some_and(|model| model.provider == provider);
        chosen && !self.account(provider).needs_setup(provider)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::Account;

    const TEMPLATES: [Template; 4] =
        [Template::CostOptimized, Template::Balanced, Template::QualityFirst, Template::Local];

    fn name(text: &str) -> ModelName {
        text.parse().unwrap()
    }

    fn with_every_key(default: &str) -> Settings {
        let account = Account { key: "key".into(), ..Account::default() };
        let accounts = Provider::ALL.map(|provider| (provider, account.clone())).into();
        Settings { model: Some(name(default)), accounts, ..Settings::default() }
    }

    #[test]
    fn no_template_leaves_the_provider_of_the_chat() {
        for (template, provider) in TEMPLATES.iter().flat_map(|t| Provider::ALL.map(|p| (*t, p))) {
            let mut settings = with_every_key("anthropic/any");
            settings.apply_template(Some(template), &[]);
            let chat = ModelName { provider, id: "any".into() };
            for workload in Workload::ALL {
                assert_eq!(settings.route(workload, &chat).provider, provider);
            }
            assert_eq!(settings.route(Workload::Acting, &chat), chat);
        }
    }

    #[test]
    fn a_template_sets_the_default_model_and_the_side_routes() {
        let mut settings = with_every_key("anthropic/any");
        settings.apply_template(Some(Template::Balanced), &[]);
        let acting = settings.model.clone().unwrap();
        assert!(acting.id.contains("sonnet"));
        assert!(settings.route(Workload::Judging, &acting).id.contains("haiku"));

        settings.apply_template(Some(Template::Local), &[name("ollama/a:cloud"), name("ollama/b")]);
        assert_eq!(settings.model, Some(name("ollama/b")));
    }

    #[test]
    fn a_route_by_hand_is_skipped_where_it_would_leak_or_fail() {
        let (default, other, cloud) = (name("ollama/a"), name("ollama/b"), name("openai/eyes"));
        let mut settings = with_every_key("ollama/a");
        settings.routing.routes.insert(Workload::Vision, cloud.clone());
        assert_eq!(settings.route(Workload::Vision, &default), cloud);
        assert_eq!(settings.route(Workload::Vision, &other), other);

        settings.routing.template = Some(Template::Local);
        assert_eq!(settings.route(Workload::Vision, &default), default);

        settings.routing.template = None;
        settings.accounts.remove(&Provider::OpenAi);
        assert_eq!(settings.route(Workload::Vision, &default), default);
    }

    #[test]
    fn only_a_model_on_this_computer_is_local() {
        for (model, address, local) in [
            ("ollama/a", "", true),
            ("lmstudio/a", "http://LOCALHOST:99/v1", true),
            ("llamacpp/a", "http://[::1]:99", true),
            ("transformers/a/b", "", true),
            ("ollama/gpt-oss:120b-cloud", "", false),
            ("ollama/a", "http://192.168.1.4:11434", false),
            ("ollama/a", "http://127.0.0.1.example.com", false),
            ("ollama/a", "http://localhost@example.com", false),
            ("openai/a", "http://127.0.0.1:99", false),
            ("compatible/a", "http://127.0.0.1:99", false),
        ] {
            let account = Account { address: address.into(), ..Account::default() };
            assert_eq!(account.runs_here(&name(model)), local, "{model} at {address}");
        }
    }
}
