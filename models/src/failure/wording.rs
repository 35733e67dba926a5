//! Tells the user of a failure, and what to do about it.

use protocol::{
    model::{ModelError, ModelErrorKind as Kind},
    provider::Provider,
};

use super::Failure;
use crate::endpoint::Endpoint;

/// The most characters of a provider's own message that are passed on.
const LONGEST_QUOTE: usize = 400;

impl Failure {
    pub fn explain(&self, endpoint: &Endpoint, model: &str) -> ModelError {
        let kind = self.kind(endpoint.provider);
        let who = server_name(endpoint.provider);
        let message = match self {
            Failure::Setup(cause) => format!("{cause}. Correct it in Settings."),
            Failure::MalformedKey => {
                "The key holds a character that no key has. Paste it again in Settings.".into()
            }
            Failure::NotAnApi => format!(
                "{} did not answer as a model server would. Check the address in Settings.",
                endpoint.origin()
            ),
            Failure::Redirected => format!(
                "{} redirects elsewhere, and neither keys nor pages follow a redirect. Enter the \
                 final address in Settings.",
                endpoint.origin()
            ),
            Failure::Stalled(silence) => format!(
                "{who} sent nothing for {} minutes. Try again, or choose another model.",
                silence.as_secs() / 60
            ),
            Failure::Refused(refusal) if endpoint.provider.is_in_browser() => {
                refusal.message.clone()
            }
            Failure::Broken => format!("{who} broke off its reply. Try again."),
            Failure::Unreachable => advice(kind, None, endpoint, model),
            Failure::Refused(refusal) => {
                let advice = advice(kind, refusal.status, endpoint, model);
                let quote: String =
                    endpoint.redact(&refusal.message).chars().take(LONGEST_QUOTE).collect();
                if quote.is_empty() { advice } else { format!("{advice} It said: {quote}") }
            }
        };
        ModelError { kind, message }
    }
}

fn server_name(provider: Provider) -> &'static str {
    match provider {
        Provider::Compatible => "The server",
        _ if provider.is_in_browser() => "The model in this browser",
        _ => provider.preset().label,
    }
}

fn advice(kind: Kind, status: Option<u16>, endpoint: &Endpoint, model: &str) -> String {
    let (provider, at) = (endpoint.provider, endpoint.origin());
    let (who, key_page) = (server_name(provider), provider.preset().key_page);
    let code = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    match kind {
        Kind::ServerDown if provider.is_in_browser() => {
            format!("{who} could not start. Reload Outrigger at chrome://extensions.")
        }
        Kind::ServerDown => {
            let check = if key_page.is_some() { "Check your connection" } else { "Start it" };
            format!("{who} did not answer at {at}. {check}, or correct the address in Settings.")
        }
        Kind::OriginRefused if provider == Provider::Ollama => format!(
            "Ollama at {at} refused this extension's origin. Set OLLAMA_ORIGINS to \
             chrome-extension:// followed by the extension's id, and restart Ollama."
        ),
        Kind::OriginRefused => {
            format!("{who} refuses requests from a browser. Allow them (CORS) in its settings.")
        }
        Kind::BadKey => {
            let what = if endpoint.has_key() { "refused the key" } else { "needs a key" };
            let source = key_page.map(|page| format!(" from {page}")).unwrap_or_default();
            format!("{who} {what}. Paste a valid key{source} in Settings.")
        }
        Kind::MissingModel if provider == Provider::Ollama => {
            format!("Ollama has no model `{model}`. Check the name and pull it in Settings.")
        }
        Kind::MissingModel => format!("{who} has no model `{model}`. Choose another model."),
        Kind::OutOfCredit => {
            format!("{who} says your credit or quota is spent. Add more, or choose another model.")
        }
        Kind::Temporary { .. } => format!("{who} is busy or failing{code}. Try again shortly."),
        Kind::ContextOverflow => format!(
            "The chat is too long for `{model}`. Start a new chat, or choose a larger model."
        ),
        Kind::ImageRefused => {
            format!("`{model}` refused an image. Go on without it, or choose another model.")
        }
        Kind::Other if matches!(status, Some(404 | 405)) => format!(
            "{who} could not serve this request at {at}{code}. Check the model and the address \
             in Settings; a Chat Completions address usually ends in /v1."
        ),
        Kind::Other => {
            format!("{who} refused the request{code}. Start a new chat, or choose another model.")
        }
    }
}
