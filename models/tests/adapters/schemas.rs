//! Tool and reply schemas reach each provider in a dialect that it accepts.

use protocol::{
    model::{Prompt, ToolSpec},
    provider::Provider,
    tools::{agent_catalogue, client_catalogue},
};
use serde_json::{Value, json};

use crate::{strict, support::*};

/// Every request of the exchange, which must succeed.
async fn send(provider: Provider, prompt: Prompt<'_>) -> Vec<Seen> {
    let server = strict::server(provider).await;
    let outcome = hear(&server.client(provider), prompt).await;
    assert!(outcome.is_ok(), "{provider:?}: {outcome:?} for {:?}", prompt.tools);
    server.seen()
}

#[tokio::test]
async fn every_tool_passes_every_provider() {
    for tool in agent_catalogue().chain(client_catalogue()).map(|tool| tool.spec()) {
        for provider in FORMATS {
            let seen = send(provider, prompt(&[], std::slice::from_ref(&tool))).await;
            let sent = seen[0].body["tools"].to_string();
            for name in tool.schema["properties"].as_object().unwrap().keys() {
                assert!(sent.contains(&format!("\"{name}\":")), "{provider:?} lost {name}");
            }
        }
    }
}

#[tokio::test]
async fn a_union_of_objects_is_rewritten_and_keeps_its_fields() {
    let schema = json!({
        "$schema": "draft",
        "oneOf": [
            { "properties": { "kind": { "const": "one" }, "list": { "type": "array" } } },
            { "properties": { "kind": { "const": "two" } } },
            { "properties": { "const": { "type": ["string", "null"] } } },
            { "properties": { "bag": { "type": "object", "additionalProperties": true } } },
        ],
    });
    let tools = [ToolSpec { name: "site".into(), description: String::new(), schema }];
    for provider in FORMATS {
        let sent = send(provider, prompt(&[], &tools)).await[0].body["tools"].to_string();
        for word in ["one", "two", "const", "bag", "list"] {
            assert!(sent.contains(&format!("\"{word}\"")), "{provider:?} lost {word}: {sent}");
        }
    }
}

#[tokio::test]
async fn a_reply_schema_is_enforced_with_its_properties_in_order() {
    let step = |properties: Value| {
        let required: Vec<_> = properties.as_object().unwrap().keys().collect();
        json!({ "type": "object", "properties": properties, "required": required })
    };
    let click = step(json!({ "zeta": { "const": "click" }, "alpha": { "enum": ["e1", "e2"] } }));
    let done = step(json!({ "answer": { "type": "string", "maxLength": 200 } }));
    let schema = step(json!({ "step": { "anyOf": [click, done] } }));
    let places = [
        (Provider::Anthropic, "/output_config/format/schema"),
        (Provider::OpenAi, "/text/format/schema"),
        (Provider::Gemini, "/generationConfig/responseJsonSchema"),
        (Provider::Ollama, "/format"),
        (Provider::OpenRouter, "/response_format/json_schema/schema"),
    ];
    for (provider, place) in places {
        let seen = send(provider, Prompt { reply_schema: Some(&schema), ..prompt(&[], &[]) }).await;
        assert_eq!(seen.len(), 1, "{provider:?}");
        let sent = seen[0].body.pointer(place).unwrap().to_string();
        let positions = ["zeta", "click", "alpha", "e2", "200"].map(|w| sent.find(w).unwrap());
        assert!(positions.is_sorted(), "{provider:?}: {sent}");
        assert!(!seen[0].body.to_string().contains("\"strict\":false"));
    }
}
