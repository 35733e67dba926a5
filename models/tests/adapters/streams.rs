//! Reading replies: split, cut off, irregular, or with reasoning in the text.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering},
};

use axum::{body::Body, response::Response};
use protocol::{
    model::{ModelErrorKind, Usage},
    provider::Provider,
};
use serde_json::{Value, json};

use crate::{strict, support::*};

const TEMPORARY: ModelErrorKind = ModelErrorKind::Temporary { retry_after_ms: None };

fn calls(heard: &Heard) -> Value {
    heard.reply.turn.calls.iter().map(|call| json!([call.name, call.arguments])).collect()
}

/// A server that passes the stream and the number of earlier requests to `answer`.
async fn counting(body: String, answer: fn(&[u8], usize) -> Response) -> Server {
    let count = AtomicUsize::new(0);
    Server::start(move |_| answer(body.as_bytes(), count.fetch_add(1, Ordering::Relaxed))).await
}

#[tokio::test]
async fn a_stream_split_at_any_byte_gives_the_same_reply() {
    for provider in FORMATS {
        let body = strict::reply(provider, &Value::Null);
        let heard = replay(provider, body.clone()).await.unwrap();
        let cached = if provider == Provider::Ollama { 0 } else { 60 };
        assert_eq!(heard.reply.usage, Usage { input: 100, cached, output: 7, cost: 0.0 });
        assert_eq!([&heard.text, &heard.reply.turn.text], [strict::TEXT; 2]);
        assert_eq!(heard.reasoning, strict::REASONING);
        assert_eq!(calls(&heard), json!([["find", strict::arguments()], ["look", {}]]));
        let server = counting(body.clone(), |body, at| stream([&body[..at], &body[at..]])).await;
        let client = server.client(provider);
        for at in 0..body.len() {
            assert_eq!(greet(&client).await.unwrap(), heard, "{provider:?} at {at}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_ends_early_is_a_temporary_error() {
    for provider in FORMATS {
        let body = strict::reply(provider, &Value::Null);
        let last_event = match provider {
            Provider::Compatible => body.find(r#""finish_reason":"tool_calls""#).unwrap(),
            _ => body.trim_end().len(),
        };
        let client = counting(body, |body, at| stream([&body[..at]])).await.client(provider);
        for at in 0..last_event {
            assert_eq!(greet(&client).await.unwrap_err().kind, TEMPORARY, "{provider:?} at {at}");
        }
    }
    let half = json!({ "tool_calls": [{ "function": { "name": "find", "arguments": "{\"te" } }] });
    let closed_by_a_proxy = replay(Provider::Compatible, chat_stream(&[half], None)).await;
    assert_eq!(closed_by_a_proxy.unwrap_err().kind, TEMPORARY);
}

#[tokio::test]
async fn a_reply_that_was_cut_short_has_no_calls() {
    let cases = [
        (Provider::Anthropic, r#"reason":"tool_use"#, r#"reason":"max_tokens"#),
        (Provider::Anthropic, r#"reason":"tool_use"#, r#"reason":"schema_enforcement_failed"#),
        (Provider::OpenAi, "response.completed", "response.incomplete"),
        (Provider::Gemini, "STOP", "MAX_TOKENS"),
        (Provider::Gemini, "STOP", "SAFETY"),
        (Provider::Ollama, "stop", "length"),
        (Provider::Compatible, r#"reason":"tool_calls"#, r#"reason":"length"#),
    ];
    for (provider, finished, cut) in cases {
        let body = strict::reply(provider, &Value::Null).replace(finished, cut);
        let reply = replay(provider, body).await.unwrap().reply;
        assert!(reply.cut_short && reply.turn.calls.is_empty() && reply.turn.original.is_none());
        assert_eq!(reply.turn.text, strict::TEXT);
    }
}

#[tokio::test]
async fn irregular_ids_and_indexes_give_the_same_calls_as_the_unstreamed_reply() {
    let pieces = [r#"{"text":"#, r#""a}"}"#];
    let whole = json!({ "function": { "name": "find", "arguments": pieces.concat() } });
    let message = json!({ "content": null, "tool_calls": [whole, whole] });
    let unstreamed = json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] });
    let server = Server::start(move |_| respond(200, &unstreamed)).await;
    let expected = calls(&greet(&server.client(Provider::Compatible)).await.unwrap());
    assert_eq!(expected, json!([["find", { "text": "a}" }], ["find", { "text": "a}" }]]));

    let indexes = [[None, None], [Some(0), Some(0)], [Some(0), Some(1)], [Some(1), Some(2)]];
    let ids = [[None, None], [Some(""), Some("")], [Some("a"), Some("a")], [Some("a"), Some("b")]];
    for (index, id) in indexes.into_iter().flat_map(|index| ids.map(|id| (index, id))) {
        for repeats in [false, true] {
            let mut order = vec![(0, 0), (0, 1), (1, 0), (1, 1)];
            if index[0] != index[1] {
                order.swap(1, 2);
            }
            let deltas = order.into_iter().map(|(call, part): (usize, usize)| {
                let headed = part == 0 || repeats;
                let function =
                    json!({ "name": headed.then_some("find"), "arguments": pieces[part] });
                let id = id[call].filter(|_| headed);
                json!({ "tool_calls": [{ "index": index[call], "id": id, "function": function }] })
            });
            let body = chat_stream(&deltas.collect::<Vec<_>>(), Some("stop"));
            let heard = replay(Provider::Compatible, body).await.unwrap();
            assert_eq!(calls(&heard), expected, "{index:?} {id:?} {repeats}");
            let [first, second] = &heard.reply.turn.calls[..] else { panic!("two calls") };
            assert!(first.id != second.id && !first.id.is_empty() && !second.id.is_empty());
        }
    }
}

#[tokio::test]
async fn arguments_that_do_not_parse_arrive_as_their_text() {
    let call =
        json!({ "tool_calls": [{ "function": { "name": "find", "arguments": "{text: a" } }] });
    let heard = replay(Provider::Compatible, chat_stream(&[call], Some("stop"))).await.unwrap();
    assert_eq!(calls(&heard), json!([["find", "{text: a"]]));
}

async fn say(pieces: impl Iterator<Item = String>) -> Heard {
    let deltas: Vec<_> = pieces.map(|piece| json!({ "content": piece })).collect();
    let body = chat_stream(&deltas, Some("stop"));
    let server = Server::start(move |_| stream([body.as_bytes()])).await;
    greet(&server.client(Provider::Compatible)).await.unwrap()
}

#[tokio::test]
async fn think_tags_stay_out_of_the_answer_however_they_are_split() {
    let quoted = |text| (text, "", text);
    let cases = [
        ("<think>a < b é</think>\n\nYes", "a < b é", "Yes"),
        ("\n<THINK>a</Think>Yes", "a", "Yes"),
        ("<thinking>a</thinking>[THINK]b[/THINK]{\"x\":1}", "ab", "{\"x\":1}"),
        ("Sure. <think>a</think>Yes", "a", "Sure. Yes"),
        ("<think>{\"name\":\"find\"} </thi", "{\"name\":\"find\"} </thi", ""),
        quoted("Use `<think>` or the <think> tag, then </think>."),
        quoted("{\"value\":\"Hi. <think>a</think>\"}"),
        quoted("```\n<think>a</think>\n```"),
        quoted("[1] <thin> x <<th"),
    ];
    for (written, reasoning, answer) in cases {
        let whole = say([written.to_owned()].into_iter()).await;
        assert_eq!(
            [&whole.reasoning, &whole.text, &whole.reply.turn.text],
            [reasoning, answer, answer]
        );
        assert_eq!(say(written.chars().map(String::from)).await, whole);
    }
    let opened_by_the_template = say("Let me see.\n</think>\nYes".chars().map(String::from)).await;
    assert_eq!(opened_by_the_template.reply.turn.text, "Yes");
}

#[tokio::test]
async fn a_call_inside_unclosed_reasoning_is_dropped() {
    let body = strict::reply(Provider::Compatible, &Value::Null).replace(strict::TEXT, "<think>Or");
    assert_eq!(calls(&replay(Provider::Compatible, body).await.unwrap()), json!([]));
}

#[tokio::test]
async fn dropping_the_future_closes_the_connection() {
    let (pieces, endless) = futures::channel::mpsc::unbounded::<std::io::Result<&str>>();
    let (held, released) = tokio::sync::oneshot::channel::<()>();
    let body = futures::StreamExt::inspect(endless, move |_| assert!(!held.is_closed()));
    let body = Mutex::new(Some(Body::from_stream(body)));
    let server = Server::start(move |_| Response::new(body.lock().unwrap().take().unwrap())).await;
    pieces.unbounded_send(Ok("{\"message\":{\"content\":\"Hi\"}}\n")).unwrap();
    let (client, spoke) = (server.client(Provider::Ollama), tokio::sync::Notify::new());
    tokio::select! {
        _ = async { client.complete("m", prompt(&[], &[]), &mut |_| spoke.notify_one()).await } => {
            panic!("the stream has no end")
        }
        () = spoke.notified() => {}
    }
    assert!(released.await.is_err(), "the server drops the body when the client hangs up");
}
