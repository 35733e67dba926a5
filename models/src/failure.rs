//! What went wrong, as far as a provider's answer tells.

mod wording;

use std::time::Duration;

use http::HeaderMap;
use protocol::{model::ModelErrorKind as Kind, provider::Provider};
use serde_json::Value;

use crate::{
    json::Lenient,
    transport::{self, Response},
};

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "spend_limit_reached",
    "credit balance",
    "billing_error",
    "insufficient balance",
    "insufficient credits",
    "key limit exceeded",
];
const BAD_KEY: &[&str] = &["api_key_invalid", "api key not valid", "api key expired"];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input token count",
];
const NO_MODEL: &[&str] = &[
    "model_not_found",
    "deploymentnotfound",
    "not a valid model",
    "invalid model",
    "model not exist",
    "no models loaded",
    "file does not exist",
];
const IMAGE: &[&str] = &["image", "multimodal", "multi-modal"];

pub(crate) enum Failure {
    /// The account cannot be used as it is written.
    Setup(&'static str),
    MalformedKey,
    Unreachable,
    NotAnApi,
    Redirected,
    /// Nothing came for this long.
    Stalled(Duration),
    /// The stream ended early or held something unreadable.
    Broken,
    Refused(Refusal),
}

/// An error in the provider's own words.
pub(crate) struct Refusal {
    /// `None` for an error in mid-stream.
    pub status: Option<u16>,
    code: Option<u64>,
    message: String,
    /// The message, codes and details in lower case, for recognising the cause.
    pub evidence: String,
    /// Whether there was an image to blame.
    pub sent_images: bool,
    retry_after_ms: Option<u64>,
    should_retry: Option<bool>,
}

impl Failure {
    pub async fn of_response(response: Response) -> Failure {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = String::from_utf8_lossy(&transport::read(response).await).into_owned();
        // A proxy's HTML error page says nothing that the status does not.
        let plain = if text.trim_start().starts_with('<') { "" } else { text.trim() };
        let mut refusal = Refusal::of(&plain.parse().unwrap_or_else(|_| Value::from(plain)));
        refusal.status = Some(status);
        refusal.retry_after_ms = stated_delay(&headers).or(refusal.retry_after_ms);
        refusal.should_retry = header(&headers, "x-should-retry").and_then(|v| v.parse().ok());
        Failure::Refused(refusal)
    }

    pub fn of_event(event: &Value) -> Failure {
        Failure::Refused(Refusal::of(event))
    }

    pub fn kind(&self, provider: Provider) -> Kind {
        match self {
            Failure::Setup(_) | Failure::NotAnApi | Failure::Redirected | Failure::Stalled(_) => {
                Kind::Other
            }
            Failure::MalformedKey => Kind::BadKey,
            Failure::Unreachable => Kind::ServerDown,
            Failure::Broken => Kind::Temporary { retry_after_ms: None },
            // A runtime in the browser has no passing troubles, keys or credit.
            Failure::Refused(refusal) if provider.is_in_browser() => {
                if refusal.mentions(OVERFLOW) {
                    Kind::ContextOverflow
                } else {
                    Kind::Other
                }
            }
            Failure::Refused(refusal) if refusal.is_of_origin(provider) => Kind::OriginRefused,
            Failure::Refused(refusal) => refusal.kind(),
        }
    }
}

impl Refusal {
    fn of(body: &Value) -> Refusal {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let places = [
            &error["metadata"]["raw"],
            &error["message"],
            error,
            &body["detail"],
            &body["detail"][0]["msg"],
        ];
        let delay = error["details"].items().iter().find_map(|info| info["retryDelay"].as_str());
        Refusal {
            status: None,
            code: error["code"].as_u64(),
            message: places.iter().find_map(|place| place.as_str()).unwrap_or_default().into(),
            evidence: own_words(body).to_lowercase(),
            sent_images: false,
            retry_after_ms: delay.and_then(|d| milliseconds(d.trim_end_matches('s'), 1000.0)),
            should_retry: None,
        }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.evidence.contains(phrase))
    }

    fn is_of_origin(&self, provider: Provider) -> bool {
        match self.status {
            Some(403) if provider == Provider::Ollama && self.message.is_empty() => true,
            Some(401 | 403) => self.mentions(&["cors", "origin "]),
            _ => false,
        }
    }

    pub fn kind(&self) -> Kind {
        let temporary = Kind::Temporary { retry_after_ms: self.retry_after_ms };
        let missing = self.mentions(&["model"])
            && self.mentions(&["not found", "not_found", "does not exist"]);
        match self.status.map(u64::from).or(self.code) {
            Some(402) => Kind::OutOfCredit,
            _ if self.mentions(NO_CREDIT) => Kind::OutOfCredit,
            // Gemini states a delay of seconds even when the day's quota is gone.
            Some(429) if self.mentions(&["perday"]) => Kind::OutOfCredit,
            Some(401) => Kind::BadKey,
            _ if self.mentions(BAD_KEY) => Kind::BadKey,
            Some(408 | 409 | 429 | 502..) if self.should_retry != Some(false) => temporary,
            _ if self.mentions(OVERFLOW) => Kind::ContextOverflow,
            _ if self.mentions(NO_MODEL) => Kind::MissingModel,
            Some(400 | 404) if missing => Kind::MissingModel,
            Some(403) if !self.mentions(&["moderation", "flagged"]) => Kind::BadKey,
            Some(413) if self.sent_images => Kind::ImageRefused,
            _ if self.sent_images && self.mentions(IMAGE) => Kind::ImageRefused,
            Some(413) => Kind::ContextOverflow,
            _ if self.should_retry == Some(true) => temporary,
            _ if self.should_retry == Some(false) => Kind::Other,
            _ if self.mentions(&["invalid_request", "invalid_prompt", "more system memory"]) => {
                Kind::Other
            }
            None | Some(500) => temporary,
            _ => Kind::Other,
        }
    }
}

/// Every string in an error, except where it quotes the request, which may hold any page's text.
fn own_words(error: &Value) -> String {
    const QUOTES: [&str; 4] = ["input", "body", "flagged_input", "failed_generation"];
    let parts: Vec<&Value> = match error {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !QUOTES.contains(&key.as_str()))
            .map(|(_, value)| value)
            .collect(),
        other => return format!("{}\n", other.text()),
    };
    parts.into_iter().map(own_words).collect()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn stated_delay(headers: &HeaderMap) -> Option<u64> {
    let number = |name, unit| milliseconds(header(headers, name)?, unit);
    let date = |name| httpdate::parse_http_date(header(headers, name)?).ok();
    number("retry-after-ms", 1.0).or_else(|| number("retry-after", 1000.0)).or_else(|| {
        let wait = date("retry-after")?.duration_since(date("date")?).ok()?;
        wait.as_millis().try_into().ok()
    })
}

fn milliseconds(number: &str, unit: f64) -> Option<u64> {
    let number = number.parse::<f64>().ok().filter(|n| n.is_finite() && *n >= 0.0)?;
    Some((number * unit).ceil() as u64)
}
