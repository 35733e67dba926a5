//! What the relay refuses, with simulated browsers.

use futures::{SinkExt, StreamExt};
use outrigger_tests::{
    PATIENCE, Site,
    client::User,
    relay::{OWNERS_KEY, PASSWORD, Relay, Socket, answer_calls},
};
use protocol::relay::{MAX_MESSAGE_BYTES, REVOKED};
use reqwest::{Method, RequestBuilder};
use serde_json::json;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

fn listing(relay: &Relay, token: &str) -> RequestBuilder {
    relay.tool_request("/mcp", token, "list_tabs", json!({}))
}

fn extension() -> String {
    format!("chrome-extension://{}", launcher::EXTENSION_ID)
}

/// The code with which the relay closes a tunnel, or `None` if it just drops it.
async fn ending(mut socket: Socket) -> Option<u16> {
    match timeout(PATIENCE, socket.next()).await.expect("it ends") {
        Some(Ok(Message::Close(frame))) => frame.map(|frame| frame.code.into()),
        Some(Ok(other)) => panic!("the relay sent {other}"),
        _ => None,
    }
}

#[tokio::test]
async fn a_token_reaches_only_its_own_accounts_browsers_and_only_the_one_named() {
    let relay = Relay::start(&[]).await;
    let other = relay.store.add_account("other", PASSWORD).unwrap();
    for (account, name) in [(relay.ada(), "work"), (relay.ada(), "home"), (other.clone(), "shop")] {
        tokio::spawn(answer_calls(relay.simulate(&account, name).await, format!("I am {name}")));
    }
    let (own, others) =
        (relay.client_token(), relay.store.issue_client_token(&other, "x").unwrap());
    let call = async |path, token| relay.call(path, token, "list_tabs", json!({})).await;

    assert_eq!(call("/mcp?browser=Work", &own).await, "I am work");
    assert_eq!(call("/mcp?browser=home", &own).await, "I am home");
    assert!(call("/mcp", &own).await.contains("Add ?browser=NAME"));
    assert_eq!(call("/mcp", &others).await, "I am shop");
    let refused = call("/mcp?browser=work", &others).await;
    assert!(
        refused.starts_with("No browser of that name") && !refused.contains("home"),
        "{refused}"
    );
}

#[tokio::test]
async fn wrong_and_revoked_tokens_and_tokens_of_another_kind_are_refused() {
    let relay = Relay::start(&[]).await;
    let browser = relay.store.sign_in(&relay.ada(), "id", "spare").unwrap();
    let client = relay.owner.run(&["relay", "add-token", "ada", "agent"]).await.ok();
    let client = client.trim();
    for token in ["", "wrong", &browser.token, &browser.model_key] {
        assert_eq!(status(listing(&relay, token)).await, 401);
    }
    let in_address =
        relay.tool_request(&format!("/mcp?token={client}"), "", "list_tabs", json!({}));
    assert_eq!(status(in_address).await, 401);
    for token in ["wrong", client] {
        assert_eq!(ending(relay.dial(token, &extension()).await.unwrap()).await, Some(REVOKED));
        assert_eq!(
            status(relay.request(Method::GET, "/api/procedures").bearer_auth(token)).await,
            401
        );
    }

    let tunnel = relay.simulate(&relay.ada(), "work").await;
    assert_eq!(status(listing(&relay, client)).await, 200);
    relay.owner.run(&["relay", "reset-password", "ada"]).await.ok();
    assert_eq!(status(listing(&relay, client)).await, 401);
    assert!(ending(tunnel).await.is_some());
}

#[tokio::test]
async fn foreign_origins_and_hosts_are_refused_even_with_a_good_token() {
    let relay = Relay::start(&[]).await;
    let browser = relay.store.sign_in(&relay.ada(), "id", "work").unwrap().token;
    let client = relay.client_token();
    for origin in ["https://other.test", "null", "chrome-extension://another"] {
        let from = |request: RequestBuilder| status(request.header("origin", origin));
        assert_eq!(from(listing(&relay, &client)).await, 403);
        assert_eq!(
            from(relay.request(Method::GET, "/api/procedures").bearer_auth(&browser)).await,
            403
        );
        assert_eq!(from(relay.request(Method::POST, "/dashboard/revoke")).await, 403);
        assert!(relay.dial(&browser, origin).await.is_err());
    }
    assert_eq!(status(listing(&relay, &client).header("host", "other.test")).await, 403);
}

#[tokio::test]
async fn oversized_messages_are_refused_and_the_relay_goes_on() {
    let relay = Relay::start(&[]).await;
    let (mut tunnel, token) = (relay.simulate(&relay.ada(), "work").await, relay.client_token());
    // The relay answers before it has read the body, which may cut the sending short.
    let large = listing(&relay, &token).body(" ".repeat(relay::MCP_BODY_BYTES + 1)).send().await;
    assert!(large.map_or_else(|error| error.is_request(), |response| response.status() == 413));
    let padded = format!("{{\"type\":\"ping\"}}{}", " ".repeat(MAX_MESSAGE_BYTES));
    tunnel.send(Message::text(padded)).await.ok();
    ending(tunnel).await;

    tokio::spawn(answer_calls(relay.simulate(&relay.ada(), "work").await, "Fine".into()));
    assert_eq!(relay.call("/mcp", &token, "list_tabs", json!({})).await, "Fine");
}

#[tokio::test]
async fn signing_in_is_limited_after_five_wrong_passwords() {
    let relay = Relay::start(&[]).await;
    let made_up = relay.owner.run(&["relay", "add-user", "bo"]).await.ok();
    let sign_in = |name: &str, password: &str| {
        let form = relay.request(Method::POST, "/sign-in").header("origin", relay.url(""));
        let form = form.header("content-type", "application/x-www-form-urlencoded");
        status(form.body(format!("name={name}&password={password}")))
    };
    for _ in 0..5 {
        assert_eq!(sign_in("ada", "mistyped").await, 403);
    }
    assert_eq!(sign_in("ADA", PASSWORD).await, 429);
    assert_eq!(sign_in("bo", made_up.trim()).await, 303);
}

#[tokio::test]
async fn a_public_address_must_be_encrypted() {
    let plain = ["relay", "--listen", "127.0.0.1:0", "--public-url", "http://relay.test"];
    User::default().run(&plain).await.fails_with("https://");
}

#[tokio::test]
async fn the_shared_model_is_limited_and_never_shows_the_owners_key() {
    let provider = Site::start();
    let quote = || (axum::http::StatusCode::BAD_REQUEST, format!("Bad request with {OWNERS_KEY}"));
    provider.route("/v1/chat/completions", move |_| quote());
    let base = provider.url("/v1");
    let relay = Relay::start(&[
        "--model",
        "compatible/small",
        "--base-url",
        &base,
        "--daily-requests",
        "1",
    ])
    .await;
    let key = relay.store.sign_in(&relay.ada(), "id", "work").unwrap().model_key;
    let ask = |key: &str, model: &str| {
        let request = relay.request(Method::POST, "/model/chat/completions");
        request.bearer_auth(key).json(&json!({ "model": model }))
    };

    assert_eq!(status(ask(&relay.client_token(), "small")).await, 401);
    assert_eq!(status(ask(&key, "large")).await, 403);
    let text = ask(&key, "small").send().await.unwrap().text().await.unwrap();
    assert_eq!(text, "Bad request with [hidden]");
    assert_eq!(status(ask(&key, "small")).await, 429);
    assert_eq!(provider.posts().len(), 1);
}
