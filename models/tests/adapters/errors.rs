//! Each failure is told apart, says what to do, and keeps the key to itself.

use outrigger_models::Client;
use protocol::{
    model::{
        Message,
        ModelErrorKind::{self, *},
    },
    provider::{
        Account,
        Provider::{self, *},
    },
};
use serde_json::{Value, json};

use crate::{strict, support::*};

fn temporary(retry_after_ms: Option<u64>) -> ModelErrorKind {
    Temporary { retry_after_ms }
}

fn said(message: &str) -> Value {
    json!({ "error": { "message": message } })
}

#[tokio::test]
async fn each_refusal_has_its_kind_and_is_sent_once() {
    let quota = |id| {
        let details = json!([{ "violations": [{ "quotaId": id }] }, { "retryDelay": "1.5s" }]);
        json!({ "error": { "message": "Check your plan and billing details.", "details": details } })
    };
    let capped =
        json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } });
    let quoting =
        json!({ "detail": [{ "msg": "Bad role", "input": "Your credit balance, image" }] });
    let cases = [
        (Anthropic, 401, said("invalid x-api-key"), BadKey),
        (
            Anthropic,
            401,
            said("CORS requests are not allowed for this Organization"),
            OriginRefused,
        ),
        (Anthropic, 400, said("Your credit balance is too low"), OutOfCredit),
        (Anthropic, 429, capped, OutOfCredit),
        (Anthropic, 529, said("Overloaded"), temporary(None)),
        (Anthropic, 400, said("prompt is too long: 3 tokens > 2 maximum"), ContextOverflow),
        (
            Anthropic,
            404,
            json!({ "error": { "type": "not_found_error", "message": "model: m" } }),
            MissingModel,
        ),
        (OpenAi, 429, json!({ "error": { "code": "insufficient_quota" } }), OutOfCredit),
        (OpenAi, 400, json!({ "error": { "code": "context_length_exceeded" } }), ContextOverflow),
        (Gemini, 400, said("API key not valid."), BadKey),
        (Gemini, 429, quota("RequestsPerMinute"), temporary(Some(1500))),
        (Gemini, 429, quota("RequestsPerDay"), OutOfCredit),
        (Ollama, 403, Value::Null, OriginRefused),
        (Ollama, 404, json!({ "error": "model 'm' not found" }), MissingModel),
        (
            Ollama,
            400,
            json!({ "error": "the input length exceeds the context length" }),
            ContextOverflow,
        ),
        (Ollama, 500, json!({ "error": "model requires more system memory" }), Other),
        (OpenRouter, 402, said("Pay up"), OutOfCredit),
        (Azure, 404, json!({ "error": { "code": "DeploymentNotFound" } }), MissingModel),
        (LlamaCpp, 503, said("Loading model"), temporary(None)),
        (Compatible, 404, json!({ "detail": "Not Found" }), Other),
        (Compatible, 422, quoting, Other),
    ];
    for (provider, status, body, kind) in cases {
        let server = Server::refusing(status, body.clone()).await;
        assert_eq!(greet(&server.client(provider)).await.unwrap_err().kind, kind, "{body}");
        assert_eq!(server.seen().len(), 1, "{body}");
    }
}

#[tokio::test]
async fn an_image_is_blamed_only_if_one_was_sent() {
    let cases = [
        (Anthropic, 400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum"),
        (Anthropic, 413, "Request exceeds the maximum size"),
        (OpenRouter, 404, "No endpoints found that support image input"),
        (LlamaCpp, 500, "image input is not supported"),
    ];
    let shown = [Message::User { text: "See".into(), images: vec![image()] }];
    for (provider, status, message) in cases {
        let client = Server::refusing(status, said(message)).await.client(provider);
        assert_eq!(hear(&client, prompt(&shown, &[])).await.unwrap_err().kind, ImageRefused);
        assert_ne!(greet(&client).await.unwrap_err().kind, ImageRefused);
    }
}

#[tokio::test]
async fn a_rate_limit_carries_the_stated_delay() {
    let (now, later) = ("Sun, 06 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994 08:49:42 GMT");
    let cases: [(&[_], _); 5] = [
        (&[("retry-after", "7")], temporary(Some(7000))),
        (&[("retry-after", "7"), ("retry-after-ms", "250")], temporary(Some(250))),
        (&[("retry-after", later), ("date", now)], temporary(Some(5000))),
        (&[("retry-after", "-1")], temporary(None)),
        (&[("x-should-retry", "false")], Other),
    ];
    for (headers, kind) in cases {
        let headers = headers.to_vec();
        let server = Server::start(move |_| {
            let mut response = respond(429, &said("Slow down"));
            for (name, value) in &headers {
                response.headers_mut().insert(*name, value.parse().unwrap());
            }
            response
        });
        assert_eq!(greet(&server.await.client(OpenAi)).await.unwrap_err().kind, kind);
    }
}

#[tokio::test]
async fn an_error_in_mid_stream_is_an_error() {
    let failed = json!({ "error": { "code": "insufficient_quota", "message": "No" } });
    let cases = [
        (
            Anthropic,
            json!({ "type": "error", "error": { "type": "overloaded_error" } }),
            temporary(None),
        ),
        (OpenAi, json!({ "type": "response.failed", "response": failed }), OutOfCredit),
        (OpenAi, json!({ "type": "error", "code": "context_length_exceeded" }), ContextOverflow),
        (OpenRouter, json!({ "error": { "code": 402, "message": "No" } }), OutOfCredit),
    ];
    for (provider, event, kind) in cases {
        let body = server_sent(&[event]) + &strict::reply(provider, &Value::Null);
        assert_eq!(replay(provider, body).await.unwrap_err().kind, kind);
    }
    let crashed = replay(Ollama, "{\"error\":\"the runner stopped\"}\n".into()).await.unwrap_err();
    assert!(crashed.message.ends_with("the runner stopped"));
}

#[tokio::test]
async fn no_message_or_address_holds_a_key() {
    for provider in Provider::servers() {
        let server = Server::refusing(401, said(&format!("Bad {KEY} and team-secret"))).await;
        let headers = [("X-Team".to_owned(), "Token team-secret".to_owned())].into();
        let client = Client::new(provider, &Account { headers, ..account(&server.address) });
        let message = greet(&client).await.unwrap_err().message;
        assert!(message.ends_with("in Settings. It said: Bad [hidden] and [hidden]"), "{message}");
        assert!(!server.last().path.contains(KEY));
        assert_eq!(server.last().headers["x-team"], "Token team-secret");
    }
}

#[tokio::test]
async fn addresses_and_keys_work_as_people_paste_them() {
    let cases = [
        (Anthropic, "/v1/", "/v1/messages"),
        (Ollama, "/v1", "/api/chat"),
        (Ollama, "/proxy/api/ ", "/proxy/api/chat"),
        (Azure, "", "/openai/v1/chat/completions"),
        (LmStudio, "/", "/v1/chat/completions"),
        (Compatible, "/x/v1/chat/completions", "/x/v1/chat/completions"),
    ];
    for (provider, typed, path) in cases {
        let server = strict::server(provider).await;
        let mut account = account(&format!(" {}{typed}", server.address));
        account.key = format!(" {KEY}\n");
        greet(&Client::new(provider, &account)).await.unwrap();
        assert_eq!(server.last().path, path);
    }
}

#[tokio::test]
async fn a_bad_account_is_explained_before_anything_is_sent() {
    let server = strict::server(Compatible).await;
    let good = account(&server.address);
    let cases = [
        (account(""), "http://"),
        (account(server.address.trim_start_matches("http://")), "http://"),
        (Account { key: "sk-…abcd".into(), ..good.clone() }, "Paste it again"),
        (Account { headers: [("a b".into(), "c".into())].into(), ..good }, "custom header"),
    ];
    for (account, advice) in cases {
        let error = greet(&Client::new(Compatible, &account)).await.unwrap_err();
        assert!(error.message.contains(advice), "{error}");
    }
    assert!(server.seen().is_empty());
}
