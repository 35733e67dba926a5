//! What a provider says of its models, and the connection test.

use protocol::{
    model::{Message, ModelError, ModelErrorKind as Kind, Prompt},
    provider::{ModelInfo, Provider},
};
use serde_json::{Value, json};

use crate::{Client, endpoint::segment, failure::Failure, json::Lenient};

/// Words in the ids of listed models that cannot hold a conversation.
const NOT_FOR_CHAT: &str =
    "embed embedding embeddings whisper tts dall moderation realtime transcribe sora rerank";

/// WebLLM's builds take no more, and a longer prompt would crowd a laptop's graphics memory.
const IN_BROWSER_CONTEXT: u32 = 4096;

impl Client {
    /// The models that can chat. A server with no listing has none, and so has Azure, whose
    /// listing names models rather than the user's deployments.
    pub async fn list(&self) -> Result<Vec<ModelInfo>, ModelError> {
        match self.listing().await {
            Err(Failure::Refused(refusal)) if matches!(refusal.status, Some(404 | 405 | 501)) => {
                Ok(Vec::new())
            }
            outcome => outcome.map_err(|failure| failure.explain(&self.endpoint, "")),
        }
    }

    /// What is known of a model, without running it.
    pub async fn describe(&self, model: &str) -> Result<ModelInfo, ModelError> {
        let provider = self.endpoint.provider;
        let failure = match self.entry(model).await {
            Ok(entry) => return Ok(info(provider, model, &entry)),
            Err(failure) => failure,
        };
        match failure.kind(provider) {
            Kind::ServerDown | Kind::OriginRefused | Kind::BadKey => {}
            Kind::MissingModel if provider == Provider::Ollama => {}
            _ => return Ok(info(provider, model, &Value::Null)),
        }
        Err(failure.explain(&self.endpoint, model))
    }

    /// Proves that the address, the key and the model all work.
    pub async fn test(&self, model: &str) -> Result<ModelInfo, ModelError> {
        if model.trim().is_empty() {
            self.list().await?;
            let message = "No model is chosen. Choose one in Settings.".into();
            return Err(ModelError { kind: Kind::MissingModel, message });
        }
        if self.endpoint.provider == Provider::Ollama {
            // This lookup is a POST, so it meets the origin check without loading the model.
            let entry = self.entry(model).await.map_err(|f| f.explain(&self.endpoint, model))?;
            return Ok(info(Provider::Ollama, model, &entry));
        }
        let prompt = Prompt {
            system: "",
            messages: &[Message::User { text: "Reply with OK.".into(), images: Vec::new() }],
            tools: &[],
            reply_schema: None,
            context_tokens: 2048,
            max_output_tokens: 16,
        };
        self.complete(model, prompt, &mut |_| {}).await?;
        self.describe(model).await
    }

    async fn listing(&self) -> Result<Vec<ModelInfo>, Failure> {
        let provider = self.endpoint.provider;
        let entries = self.entries().await?;
        let usable = entries.iter().filter(|entry| can_chat(entry));
        Ok(usable.map(|entry| info(provider, id_of(entry), entry)).collect())
    }

    async fn entries(&self) -> Result<Vec<Value>, Failure> {
        let get = |path| self.endpoint.look_up(path, None);
        let listing = match self.endpoint.provider {
            Provider::Azure => return Ok(Vec::new()),
            Provider::Anthropic => get("v1/models?limit=1000").await?,
            Provider::Gemini => get("v1beta/models?pageSize=1000").await?,
            provider if provider.has_library() => get("api/tags").await?,
            // Only LM Studio's own listing gives the window that a model was loaded with.
            Provider::LmStudio => match get("../api/v0/models").await {
                Ok(listing) if listing["data"].is_array() => listing,
                _ => get("models").await?,
            },
            _ => get("models").await?,
        };
        let list = listing.get("data").or(listing.get("models")).unwrap_or(&listing);
        Ok(list.items().to_vec())
    }

    async fn entry(&self, model: &str) -> Result<Value, Failure> {
        let id = segment(model.trim_start_matches("models/"));
        let endpoint = &self.endpoint;
        match endpoint.provider {
            // Their listings say nothing of what a model can do.
            Provider::OpenAi | Provider::Azure => Ok(Value::Null),
            Provider::Anthropic => endpoint.look_up(&format!("v1/models/{id}"), None).await,
            Provider::Gemini => endpoint.look_up(&format!("v1beta/models/{id}"), None).await,
            Provider::Ollama => endpoint.look_up("api/show", Some(json!({ "model": model }))).await,
            // These get the small tier, whose replies need a schema rather than tool calls.
            provider if provider.is_in_browser() => {
                Ok(json!({ "context_length": IN_BROWSER_CONTEXT, "capabilities": [] }))
            }
            provider => {
                let entries = self.entries().await?;
                // With one model loaded, llama.cpp answers to any name.
                let only = provider == Provider::LlamaCpp && entries.len() == 1;
                Ok(entries.into_iter().find(|e| only || id_of(e) == model).unwrap_or_default())
            }
        }
    }
}

fn id_of(entry: &Value) -> &str {
    entry["id"].as_str().unwrap_or(entry["name"].text().trim_start_matches("models/"))
}

fn can_chat(entry: &Value) -> bool {
    let id = id_of(entry);
    let excluded = |word| NOT_FOR_CHAT.split(' ').any(|known| known == word);
    !id.is_empty()
        && !id.split(['-', '/', ':', '_']).any(excluded)
        && entry["lifecycle"] != "retired"
        && lists(&entry["supportedGenerationMethods"], &["generateContent"]) != Some(false)
}

/// Whether a list holds any of the names, if there is a list.
fn lists(list: &Value, names: &[&str]) -> Option<bool> {
    Some(list.as_array()?.iter().any(|item| names.contains(&item.text())))
}

/// Providers' field names do not clash, so one reading serves them all.
fn info(provider: Provider, id: &str, entry: &Value) -> ModelInfo {
    let (capabilities, details) = (&entry["capabilities"], &entry["model_info"]);
    let architecture = details["general.architecture"].text();
    let windows = [
        &entry["max_input_tokens"],
        &entry["inputTokenLimit"],
        &details[format!("{architecture}.context_length")],
        &entry["loaded_context_length"],
        &entry["meta"]["n_ctx"],
        &entry["context_length"],
        &entry["context_window"],
        &entry["max_model_len"],
    ];
    let counted =
        details["general.parameter_count"].as_f64().or(entry["meta"]["n_params"].as_f64());
    ModelInfo {
        id: id.into(),
        context_tokens: windows
            .iter()
            .find_map(|size| u32::try_from(size.count()).ok().filter(|size| *size > 0)),
        billions_of_parameters: counted
            .map(|count| (count / 1e9) as f32)
            .or_else(|| size_in(entry["details"]["parameter_size"].text()))
            .or_else(|| size_in(id)),
        vision: capabilities["image_input"]["supported"]
            .as_bool()
            .or(lists(&entry["architecture"]["input_modalities"], &["image"]))
            .or((entry["type"] == "vlm").then_some(true))
            .or(lists(capabilities, &["vision", "multimodal"]))
            .or((entry["type"] == "llm").then_some(false)),
        tools: lists(capabilities, &["tools", "tool_use"])
            .or(lists(&entry["supported_parameters"], &["tools"])),
        bound_to_prefix: is_bound_to_prefix(provider, id),
        relayed: !entry["remote_host"].text().is_empty(),
    }
}

/// Claude has bound its reasoning since the fifth generation. Unknown names are assumed to.
fn is_bound_to_prefix(provider: Provider, id: &str) -> bool {
    let generation = id.split(['-', '.']).find_map(|word| word.parse::<u32>().ok());
    (provider == Provider::Anthropic || id.contains("claude"))
        && generation.is_none_or(|generation| generation >= 5)
}

/// Billions of parameters, from a word such as "7b", "360M", "8x7b" or "e2b".
fn size_in(name: &str) -> Option<f32> {
    let name = name.to_ascii_lowercase();
    name.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').find_map(|word| {
        let word = word.trim_end_matches(".gguf").trim_start_matches('e');
        let (number, unit) = word.split_at_checked(word.len().checked_sub(1)?)?;
        let factors = number.split('x').map(|n| n.parse::<f32>().ok().filter(|n| n.is_finite()));
        let size = factors.product::<Option<f32>>()?;
        match unit {
            "b" => Some(size),
            // A small number of millions, as in "1m", is a context length.
            "m" if size >= 50.0 => Some(size / 1000.0),
            _ => None,
        }
    })
}
