//! Checks by other people's code. They need `npm ci` in this crate's folder.

use std::process::Stdio;

use outrigger_models::Client;
use protocol::{
    model::{Message, ModelErrorKind},
    provider::Provider,
};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::{strict, support::*};

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(format!("{}/tests/peers/{script}", env!("CARGO_MANIFEST_DIR"))).kill_on_drop(true);
    command
}

#[tokio::test]
async fn the_official_sdks_read_the_mocks_as_the_adapters_do() {
    let mut servers = Vec::new();
    for provider in FORMATS {
        servers.push(strict::server(provider).await);
    }
    let addresses = servers.iter().map(|server| &server.address);
    let output = node("sdks.js").arg(KEY).args(addresses).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read: Value = serde_json::from_slice(&output.stdout).unwrap();
    for (at, (provider, server)) in FORMATS.into_iter().zip(&servers).enumerate() {
        let reply = greet(&server.client(provider)).await.unwrap().reply;
        let calls: Value = reply.turn.calls.iter().map(|c| json!([c.name, c.arguments])).collect();
        let ours = json!({ "text": reply.turn.text, "calls": calls, "output": reply.usage.output });
        assert_eq!(read[at], ours, "{provider:?}");
    }
}

#[tokio::test]
async fn every_adapter_completes_an_exchange_with_aimock() {
    let mut mock = node("aimock.js").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(mock.stdout.take().unwrap()).lines();
    let address = lines.next_line().await.unwrap().expect("aimock starts after `npm ci`");
    for provider in Provider::servers() {
        let path = if provider == Provider::Compatible { "/v1" } else { "" };
        let client = Client::new(provider, &account(&format!("{address}{path}")));
        let (mut messages, tools) = (vec![user("Find it")], tools());
        let turn = hear(&client, prompt(&messages, &tools)).await.unwrap().reply.turn;
        let calls: Value = turn.calls.iter().map(|c| json!([c.name, c.arguments])).collect();
        assert_eq!(calls, json!([["find", { "text": "café" }], ["look", {}]]), "{provider:?}");
        messages.extend([Message::Assistant(turn.clone()), results(&turn, &[])]);
        let heard = hear(&client, prompt(&messages, &tools)).await.unwrap();
        assert_eq!([heard.text, heard.reply.turn.text], ["Both tools worked."; 2], "{provider:?}");
        for trouble in ["Be busy", "Hang up"] {
            let error = hear(&client, prompt(&[user(trouble)], &[])).await.unwrap_err();
            assert!(
                matches!(error.kind, ModelErrorKind::Temporary { .. }),
                "{provider:?}: {error}"
            );
        }
    }
}
