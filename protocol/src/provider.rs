//! Model providers, and how the user has set them up.

use std::{collections::BTreeMap, net::IpAddr};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
    Ollama,
    OpenRouter,
    Azure,
    LmStudio,
    LlamaCpp,
    /// Any other Chat Completions server.
    Compatible,
    /// transformers.js, inside the browser.
    Transformers,
    WebLlm,
    /// Chrome's built-in model.
    Chrome,
}

/// What is known of a provider before the user sets it up.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// Its name in `PROVIDER/ID`.
    pub id: &'static str,
    pub label: &'static str,
    /// Empty where the user must give one. Inside the browser, it is where weights come from.
    pub address: &'static str,
    /// Where to get a key; `None` if it works without one.
    pub key_page: Option<&'static str>,
    /// Suggested models, the default first.
    pub models: &'static [&'static str],
}

impl Provider {
    pub const ALL: [Provider; 12] = [
        Provider::Anthropic,
        Provider::OpenAi,
        Provider::Gemini,
        Provider::Ollama,
        Provider::OpenRouter,
        Provider::Azure,
        Provider::LmStudio,
        Provider::LlamaCpp,
        Provider::Compatible,
        Provider::Transformers,
        Provider::WebLlm,
        Provider::Chrome,
    ];

    /// Those that are reached over HTTP.
    pub fn servers() -> impl Iterator<Item = Provider> {
        Self::ALL.into_iter().filter(|provider| !provider.is_in_browser())
    }

    pub fn is_in_browser(self) -> bool {
        matches!(self, Provider::Transformers | Provider::WebLlm | Provider::Chrome)
    }

    /// Whether its models can be installed and removed from here, by Ollama's API or our own
    /// runtimes' imitation of it.
    pub fn has_library(self) -> bool {
        self == Provider::Ollama || self.is_in_browser()
    }

    /// Its fast, its standard and its best model, if every account has the same ones.
    pub fn lineup(self) -> Option<[&'static str; 3]> {
        Some(match self {
            Provider::Anthropic => ["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"],
            Provider::OpenAi => ["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol"],
            Provider::Gemini => {
                ["gemini-3.5-flash-lite", "gemini-flash-latest", "gemini-pro-latest"]
            }
            _ => return None,
        })
    }

    pub fn preset(self) -> Preset {
        let preset =
            |id, label, address, key_page, models| Preset { id, label, address, key_page, models };
        match self {
            Provider::Anthropic => preset(
                "anthropic",
                "Anthropic",
                "https://api.anthropic.com",
                Some("https://platform.claude.com/settings/keys"),
                &["claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5"],
            ),
            Provider::OpenAi => preset(
                "openai",
                "OpenAI",
                "https://api.openai.com/v1",
                Some("https://platform.openai.com/api-keys"),
                &["gpt-6.2-sol", "gpt-6.1-terra", "gpt-6-luna"],
            ),
            Provider::Gemini => preset(
                "gemini",
                "Gemini",
                "https://generativelanguage.googleapis.com",
                Some("https://aistudio.google.com/apikey"),
                &["gemini-flash-latest", "gemini-pro-latest"],
            ),
            Provider::Ollama => preset("ollama", "Ollama", "http://127.0.0.1:11434", None, &[]),
            Provider::OpenRouter => preset(
                "openrouter",
                "OpenRouter",
                "https://openrouter.ai/api/v1",
                Some("https://openrouter.ai/settings/keys"),
                &[],
            ),
            Provider::Azure => {
                preset("azure", "Azure OpenAI", "", Some("https://ai.azure.com"), &[])
            }
            Provider::LmStudio => {
                preset("lmstudio", "LM Studio", "http://127.0.0.1:1234/v1", None, &[])
            }
            Provider::LlamaCpp => {
                preset("llamacpp", "llama.cpp", "http://127.0.0.1:9931/v1", None, &[])
            }
            Provider::Compatible => {
                preset("compatible", "Other Chat Completions server", "", None, &[])
            }
            Provider::Transformers => preset("transformers", "In this browser", HUB, None, &[]),
            Provider::WebLlm => preset("webllm", "WebLLM", HUB, None, &[]),
            Provider::Chrome => preset("chrome", "Chrome's built-in model", "", None, &[]),
        }
    }
}

const HUB: &str = "https://huggingface.co";

/// Whether an address names this computer.
pub fn is_loopback(address: &str) -> bool {
    let rest = address.split_once("://").map_or("", |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    let port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = port.map_or(authority, |(host, _)| host);
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// How to reach one provider.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Account {
    /// Empty for the preset's address.
    pub address: String,
    pub key: String,
    pub headers: BTreeMap<String, String>,
}

impl Account {
    /// The address in force, without a trailing slash.
    pub fn address_for(&self, provider: Provider) -> &str {
        match self.address.trim() {
            "" => provider.preset().address,
            address => address.trim_end_matches('/'),
        }
    }

    pub fn needs_setup(&self, provider: Provider) -> bool {
        (self.address_for(provider).is_empty() && !provider.is_in_browser())
            || (provider.preset().key_page.is_some() && self.key.trim().is_empty())
    }

    /// Whether the model runs on this computer. Any other server on a loopback address may be a
    /// proxy, and Ollama passes models tagged `cloud` on to its own service.
    pub fn runs_here(&self, model: &ModelName) -> bool {
        match model.provider {
            Provider::Ollama if model.id.to_lowercase().ends_with("cloud") => false,
            Provider::Ollama | Provider::LmStudio | Provider::LlamaCpp => {
                is_loopback(self.address_for(model.provider))
            }
            provider => provider.is_in_browser(),
        }
    }
}

/// One model of one provider, written `PROVIDER/ID`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModelName {
    pub provider: Provider,
    pub id: String,
}

impl std::fmt::Display for ModelName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.provider.preset().id, self.id)
    }
}

impl std::str::FromStr for ModelName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('/')
            .filter(|(_, id)| !id.is_empty())
            .and_then(|(prefix, id)| {
                let provider = Provider::ALL
                    .into_iter()
                    .find(|p| p.preset().id.eq_ignore_ascii_case(prefix))?;
                Some(ModelName { provider, id: id.to_owned() })
            })
            .ok_or_else(|| {
                let providers = Provider::ALL.map(|p| p.preset().id).join(", ");
                format!("`{text}` is not PROVIDER/ID. The providers are {providers}.")
            })
    }
}

/// What a provider says of a model. Whatever it does not say is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelInfo {
    pub id: String,
    pub context_tokens: Option<u32>,
    pub billions_of_parameters: Option<f32>,
    pub vision: Option<bool>,
    pub tools: Option<bool>,
    /// Its reasoning is signed against the prompt, so the tool list must never change.
    pub bound_to_prefix: bool,
    /// Its server passes requests for it on to another host.
    pub relayed: bool,
}
