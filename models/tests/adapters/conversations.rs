//! Whatever the history, the request is valid, and signed reasoning returns to its author.

use std::collections::HashSet;

use protocol::{
    model::{Call, Message, Prompt, Turn},
    provider::Provider,
};
use serde_json::{Value, json};

use crate::{strict, support::*};

/// Takes one step, then saves and reloads the conversation.
async fn step(client: &outrigger_models::Client, messages: &mut Vec<Message>) -> Turn {
    let turn = hear(client, prompt(messages, &tools())).await.unwrap().reply.turn;
    messages.extend([Message::Assistant(turn.clone()), results(&turn, &[image()])]);
    *messages = serde_json::from_str(&serde_json::to_string(messages).unwrap()).unwrap();
    turn
}

fn signatures(request: &Seen) -> usize {
    request.body.to_string().matches("signed-").count()
}

#[tokio::test]
async fn every_provider_gets_its_reasoning_back_after_a_reload() {
    for provider in Provider::servers() {
        let server = strict::server(provider).await;
        let (mut messages, mut ids) = (vec![user("Go")], HashSet::new());
        for _ in 0..3 {
            let turn = step(&server.client(provider), &mut messages).await;
            ids.extend(turn.calls.into_iter().map(|call| call.id));
        }
        let sent = server.last().body.to_string();
        let token = if provider == Provider::Ollama { strict::REASONING } else { "signed-" };
        assert_eq!(sent.matches(token).count(), 2, "{provider:?}: {sent}");
        assert_eq!(sent.matches(&image().base64).count(), 4, "{provider:?}");
        assert_eq!((server.seen().len(), ids.len()), (3, 6), "{provider:?}");
    }
}

#[tokio::test]
async fn switching_provider_keeps_the_history_and_shares_no_signature() {
    for (from, to) in FORMATS.into_iter().flat_map(|from| FORMATS.map(|to| (from, to))) {
        let (first, second) = (strict::server(from).await, strict::server(to).await);
        let mut messages = vec![user("Go")];
        step(&first.client(from), &mut messages).await;
        step(&second.client(to), &mut messages).await;
        assert!(second.last().body.to_string().contains("find worked"), "{from:?} to {to:?}");
        assert!(from == to || second.seen().iter().all(|seen| signatures(seen) == 0));
        step(&first.client(from), &mut messages).await;
    }
}

#[tokio::test]
async fn another_model_of_the_same_provider_gets_no_signature() {
    let server = strict::server(Provider::Anthropic).await;
    let (client, mut messages) = (server.client(Provider::Anthropic), vec![user("Go")]);
    step(&client, &mut messages).await;
    client.complete("other", prompt(&messages, &tools()), &mut |_| {}).await.unwrap();
    assert_eq!(signatures(&server.last()), 0);
}

#[tokio::test]
async fn a_changed_prefix_under_signed_reasoning_still_gets_a_reply() {
    for has_beta in [true, false] {
        let server = Server::start(move |request| match request.headers.get("anthropic-beta") {
            Some(_) if !has_beta => respond(400, &json!({ "error": "Unknown `anthropic-beta`." })),
            _ => strict::answer(Provider::Anthropic, request),
        })
        .await;
        let (client, mut messages) = (server.client(Provider::Anthropic), vec![user("Go")]);
        step(&client, &mut messages).await;
        let tools = tools();
        hear(&client, Prompt { system: "Changed.", ..prompt(&messages, &tools) }).await.unwrap();
        assert_eq!(signatures(&server.last()), usize::from(has_beta));
        // A history that only grows keeps its reasoning, with or without the beta.
        step(&client, &mut messages).await;
        assert_eq!(signatures(&server.last()), 1);
    }
}

#[tokio::test]
async fn anthropic_caches_the_system_prompt_and_the_growing_history() {
    let server = strict::server(Provider::Anthropic).await;
    let (client, mut messages) = (server.client(Provider::Anthropic), vec![user("Go")]);
    for _ in 0..3 {
        step(&client, &mut messages).await;
    }
    let body = server.last().body;
    let is_marked = |blocks| items(blocks).last().unwrap()["cache_control"].is_object();
    let marks: Vec<_> = items(&body["messages"]).iter().map(|m| is_marked(&m["content"])).collect();
    assert!(is_marked(&body["system"]));
    assert_eq!(marks, [false, false, true, false, true]);
}

#[tokio::test]
async fn openrouter_gets_each_block_of_reasoning_back_whole() {
    let text = |text| json!({ "type": "reasoning.text", "index": 0, "text": text });
    let signature = json!({ "type": "reasoning.text", "index": 0, "signature": "s" });
    let encrypted = json!({ "type": "reasoning.encrypted", "id": "a", "data": "d" });
    let pieces = [text("One "), text("two"), signature, encrypted.clone()];
    let body = chat_stream(
        &pieces.map(|piece| json!({ "content": "x", "reasoning_details": [piece] })),
        Some("stop"),
    );
    let server = Server::start(move |_| stream([body.as_bytes()])).await;
    let (client, mut messages) = (server.client(Provider::OpenRouter), vec![user("Go")]);
    step(&client, &mut messages).await;
    step(&client, &mut messages).await;
    let whole =
        json!({ "type": "reasoning.text", "index": 0, "text": "One two", "signature": "s" });
    assert_eq!(server.last().body["messages"][2]["reasoning_details"], json!([whole, encrypted]));
}

fn untidy_message(random: &mut fastrand::Rng, number: usize) -> Message {
    let text = random.choice([String::new(), " ".into(), format!("<{number}>")]).unwrap();
    let calls = (0..random.usize(..3)).map(|_| Call {
        id: random.choice(["a", "b", "odd.id:0", &"x".repeat(90)]).unwrap().into(),
        name: random.choice(["find", "retired_tool", "no such.tool", ""]).unwrap().into(),
        arguments: random.choice([json!({ "text": "x" }), json!("{\"cut"), Value::Null]).unwrap(),
    });
    let turn = Turn { text: text.clone(), calls: calls.collect(), original: None };
    let images = vec![image(); random.usize(..2)];
    match random.u8(..3) {
        0 => Message::User { text, images },
        1 => Message::Assistant(turn),
        _ => results(&turn, &images),
    }
}

#[tokio::test]
async fn any_history_makes_a_valid_request_and_loses_no_text() {
    let mut random = fastrand::Rng::with_seed(7);
    for provider in FORMATS {
        let server = strict::server(provider).await;
        let client = server.client(provider);
        for _ in 0..80 {
            let messages: Vec<_> =
                (0..random.usize(..8)).map(|n| untidy_message(&mut random, n)).collect();
            let tools = if random.u8(..4) == 0 { Vec::new() } else { tools() };
            let outcome = hear(&client, prompt(&messages, &tools)).await;
            assert!(outcome.is_ok(), "{provider:?}: {outcome:?} for {messages:?}");
            let (given, sent) = (json!(messages).to_string(), server.last().body.to_string());
            for text in (0..8).map(|number| format!("<{number}>")).chain([" worked".into()]) {
                assert_eq!(sent.matches(&text).count(), given.matches(&text).count(), "{sent}");
            }
        }
    }
}

#[tokio::test]
async fn the_mocks_refuse_a_lost_signature_or_result() {
    let signed = [Provider::Anthropic, Provider::OpenAi, Provider::Gemini, Provider::Compatible];
    for provider in signed {
        let server = strict::server(provider).await;
        let mut messages = vec![user("Go")];
        for _ in 0..2 {
            step(&server.client(provider), &mut messages).await;
        }
        let (mut unsigned, mut unanswered) = (server.last(), server.last());
        unsigned.body = unsigned.body.to_string().replace("signed-", "").parse().unwrap();
        let mut fields = unanswered.body.as_object_mut().unwrap().iter_mut();
        let is_history = |name: &str| ["messages", "input", "contents"].contains(&name);
        let history = fields.find(|(name, _)| is_history(name)).unwrap().1;
        history.as_array_mut().unwrap().retain(|m| !m.to_string().contains("look worked"));
        assert_eq!(strict::answer(provider, &unsigned).status(), 400, "{provider:?}");
        assert_eq!(strict::answer(provider, &unanswered).status(), 400, "{provider:?}");
    }
}
