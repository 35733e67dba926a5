//! Optional settings, and the context window.

use protocol::{
    model::{ModelErrorKind, Prompt},
    provider::Provider,
};
use serde_json::json;

use crate::{strict, support::*};

/// A strict server that also refuses any request holding one of these fields.
async fn refusing(provider: Provider, fields: &'static [(&str, &str)]) -> Server {
    Server::start(move |request| {
        match fields.iter().find(|(field, _)| request.body.pointer(field).is_some()) {
            Some((_, message)) => respond(400, &json!({ "error": { "message": message } })),
            None => strict::answer(provider, request),
        }
    })
    .await
}

#[tokio::test]
async fn no_sampling_setting_or_forced_format_is_sent_by_default() {
    for provider in Provider::servers() {
        let server = strict::server(provider).await;
        greet(&server.client(provider)).await.unwrap();
        let sent = server.last().body.to_string();
        for setting in ["temperature", "top_p", "topP", "tool_choice", "format"] {
            assert!(!sent.contains(setting), "{provider:?}: {sent}");
        }
    }
}

#[tokio::test]
async fn a_refused_setting_is_dropped_once_and_remembered_for_that_model() {
    let cases: [(_, &[_]); 6] = [
        (Provider::Anthropic, &[("/thinking", "adaptive thinking is not supported on this model")]),
        (Provider::OpenAi, &[("/reasoning/summary", "Unsupported parameter: 'reasoning.summary'")]),
        (
            Provider::Gemini,
            &[(
                "/generationConfig/thinkingConfig/thinkingLevel",
                "Thinking level is not supported",
            )],
        ),
        (Provider::Compatible, &[("/response_format", "This response_format is unavailable")]),
        (Provider::Compatible, &[("/max_tokens", "Use 'max_completion_tokens', not 'max_tokens'")]),
        (
            Provider::Compatible,
            &[("/stream_options", "stream_options?"), ("/max_tokens", "max_tokens?")],
        ),
    ];
    let schema = json!({ "type": "object", "properties": { "a": { "type": "string" } } });
    let prompt = Prompt { reply_schema: Some(&schema), ..prompt(&[], &[]) };
    for (provider, fields) in cases {
        let server = refusing(provider, fields).await;
        let client = server.client(provider);
        hear(&client, prompt).await.unwrap();
        assert_eq!(server.seen().len(), fields.len() + 1, "{fields:?}");
        hear(&client.clone(), prompt).await.unwrap();
        assert_eq!(server.seen().len(), fields.len() + 2, "{fields:?}");
        client.complete("other", prompt, &mut |_| {}).await.ok();
        assert!(server.seen()[fields.len() + 2].body.pointer(fields[0].0).is_some());
    }
}

#[tokio::test]
async fn an_error_that_outlasts_the_retry_is_reported_and_not_remembered() {
    let server = Server::refusing(400, json!({ "error": "stream_options is bad" })).await;
    let client = server.client(Provider::Compatible);
    for _ in 0..2 {
        assert_eq!(greet(&client).await.unwrap_err().kind, ModelErrorKind::Other);
    }
    let sent: Vec<_> = server.seen().iter().map(|s| s.body["stream_options"].is_object()).collect();
    assert_eq!(sent, [true, false, true, false]);
}

#[tokio::test]
async fn a_constrained_reply_from_the_cloud_has_low_effort_and_room_to_reason() {
    let schema = json!({ "type": "object", "properties": { "a": { "type": "string" } } });
    for provider in [Provider::Anthropic, Provider::OpenAi, Provider::Gemini] {
        let server = strict::server(provider).await;
        let prompt = Prompt { reply_schema: Some(&schema), ..prompt(&[], &[]) };
        hear(&server.client(provider), prompt).await.unwrap();
        let sent = server.last().body.to_string().to_lowercase();
        assert!(sent.contains("tokens\":3584") && sent.contains(":\"low\""), "{sent}");
    }
}

#[tokio::test]
async fn ollama_is_given_the_window_and_told_not_to_truncate() {
    let server = strict::server(Provider::Ollama).await;
    greet(&server.client(Provider::Ollama)).await.unwrap();
    let body = server.last().body;
    assert_eq!(body["options"], json!({ "num_ctx": 8192, "num_predict": 512 }));
    assert_eq!([&body["truncate"], &body["shift"]], [false, false]);
}

#[tokio::test]
async fn a_prompt_count_far_below_what_was_sent_raises_a_warning() {
    for provider in [Provider::Ollama, Provider::LmStudio] {
        let client = strict::server(provider).await.client(provider);
        for (words, warned) in [(100, false), (4000, true)] {
            let heard = hear(&client, prompt(&[user(&"word ".repeat(words))], &[])).await.unwrap();
            assert_eq!(heard.reply.warning.is_some_and(|w| w.contains("only 100 tokens")), warned);
        }
    }
}
