//! Listing, describing, testing, pulling and removing models.

use outrigger_models::{Client, PullProgress};
use protocol::{
    model::ModelErrorKind,
    provider::{ModelInfo, Provider},
};
use serde_json::{Value, json};

use crate::{strict, support::*};

async fn serving(path: &'static str, body: Value) -> Server {
    Server::start(move |request| match request.path.split('?').next() == Some(path) {
        true => respond(200, &body),
        false => respond(404, &Value::Null),
    })
    .await
}

fn facts(info: &ModelInfo) -> Value {
    json!([info.context_tokens, info.billions_of_parameters, info.vision, info.tools])
}

#[tokio::test]
async fn describe_reads_each_providers_own_fields_in_one_request() {
    let listed = |mut entry: Value| {
        entry["id"] = "m".into();
        json!({ "data": [entry] })
    };
    let claude =
        json!({ "max_input_tokens": 9, "capabilities": { "image_input": { "supported": true } } });
    let details = json!({
        "general.architecture": "llama", "llama.context_length": 9, "general.parameter_count": 1.5e9,
    });
    let ollama = json!({ "capabilities": ["completion", "tools"], "model_info": details });
    let routed = json!({
        "context_length": 9, "architecture": { "input_modalities": ["text"] },
        "supported_parameters": ["tools"],
    });
    let studio = json!({ "type": "vlm", "max_context_length": 99, "loaded_context_length": 9 });
    let llama = json!({ "data": [{ "id": "x.gguf", "meta": { "n_ctx": 9, "n_params": 2e9 } }] });
    let cases = [
        (Provider::Anthropic, "/v1/models/m", claude, json!([9, null, true, null])),
        (
            Provider::Gemini,
            "/v1beta/models/m",
            json!({ "inputTokenLimit": 9 }),
            json!([9, null, null, null]),
        ),
        (Provider::Ollama, "/api/show", ollama, json!([9, 1.5, false, true])),
        (Provider::OpenRouter, "/api/v1/models", listed(routed), json!([9, null, false, true])),
        (Provider::LmStudio, "/api/v0/models", listed(studio), json!([9, null, true, null])),
        (Provider::LlamaCpp, "/v1/models", llama, json!([9, 2.0, null, null])),
    ];
    for (provider, path, body, expected) in cases {
        let server = serving(path, body).await;
        assert_eq!(facts(&server.client(provider).describe("m").await.unwrap()), expected);
        assert_eq!(server.seen().len(), 1, "{provider:?}");
    }
}

#[tokio::test]
async fn without_a_listing_the_id_gives_the_size_and_the_binding() {
    let client = Server::refusing(404, Value::Null).await.client(Provider::Compatible);
    assert_eq!(client.list().await.unwrap(), []);
    let cases = [
        ("Qwen2.5-7B-Instruct-1M", Some(7.0), false),
        ("smollm2:360m", Some(0.36), false),
        ("qwen3-30b-a3b", Some(30.0), false),
        ("mixtral-8x7b.gguf", Some(56.0), false),
        ("gemma-4-E2B-it-4bit", Some(2.0), false),
        ("anthropic/claude-sonnet-5.6", None, true),
        ("claude-haiku-4-5", None, false),
    ];
    for (id, size, bound) in cases {
        let info = client.describe(id).await.unwrap();
        assert_eq!((info.billions_of_parameters, info.bound_to_prefix), (size, bound), "{id}");
    }
}

#[tokio::test]
async fn a_listing_holds_only_models_that_can_chat() {
    let gemini = |name, method| json!({ "name": name, "supportedGenerationMethods": [method] });
    let gemini = [gemini("models/a", "generateContent"), gemini("models/b", "embedContent")];
    let cases = [
        (
            Provider::Anthropic,
            "/v1/models",
            json!({ "data": [{ "id": "a" }, { "id": "b", "lifecycle": "retired" }] }),
        ),
        (Provider::OpenAi, "/v1/models", json!({ "data": [{ "id": "a" }, { "id": "whisper-1" }] })),
        (Provider::Gemini, "/v1beta/models", json!({ "models": gemini })),
        (
            Provider::Ollama,
            "/api/tags",
            json!({ "models": [{ "name": "a" }, { "name": "x-embed:1" }] }),
        ),
        (Provider::LmStudio, "/v1/models", json!({ "data": [{ "id": "a" }] })),
    ];
    for (provider, path, body) in cases {
        let listed = serving(path, body).await.client(provider).list().await.unwrap();
        assert_eq!(listed.iter().map(|info| &info.id).collect::<Vec<_>>(), ["a"], "{provider:?}");
    }
}

#[tokio::test]
async fn the_connection_test_tells_its_failures_apart() {
    // A socket that is bound and never listens refuses connections, and keeps its port ours.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let down = account(&format!("http://{}", closed.local_addr().unwrap()));
    for provider in Provider::servers() {
        let error = Client::new(provider, &down).test("m").await.unwrap_err();
        assert_eq!(error.kind, ModelErrorKind::ServerDown);
        assert!(error.message.contains(&down.address));
        let refusals = [
            (403, "This origin is not allowed", ModelErrorKind::OriginRefused),
            (401, "Unauthorized", ModelErrorKind::BadKey),
            (404, "model 'm' not found", ModelErrorKind::MissingModel),
        ];
        for (status, message, kind) in refusals {
            // Only a POST meets these, as with Ollama's origin check and OpenRouter's open listing.
            let server = Server::start(move |request| match request.method.as_str() {
                "GET" => respond(200, &json!({ "data": [{ "id": "m" }] })),
                _ => respond(status, &json!({ "error": message })),
            });
            let error = server.await.client(provider).test("m").await.unwrap_err();
            assert_eq!(error.kind, kind, "{provider:?}");
        }
        let working = match provider {
            Provider::Ollama => serving("/api/show", json!({})).await,
            _ => strict::server(provider).await,
        };
        assert_eq!(working.client(provider).test("m").await.unwrap().id, "m");
    }
}

async fn pull(lines: &[Value]) -> (Result<(), ModelErrorKind>, Vec<PullProgress>) {
    let body: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let server = Server::start(move |_| stream(body.as_bytes().chunks(1))).await;
    let mut progress = Vec::new();
    let outcome = server.client(Provider::Ollama).pull("m", &mut |step| progress.push(step)).await;
    assert_eq!(
        (server.last().path, server.last().body),
        ("/api/pull".into(), json!({ "model": "m" }))
    );
    (outcome.map_err(|error| error.kind), progress)
}

#[tokio::test]
async fn a_pull_sums_its_layers_and_succeeds_only_when_ollama_says_so() {
    let layer = |digest, done| json!({ "status": "pulling", "digest": digest, "total": 10, "completed": done });
    let lines = [layer("a", 4), layer("a", 10), layer("b", 5), json!({ "status": "success" })];
    let (outcome, progress) = pull(&lines).await;
    let sizes: Vec<_> = progress.iter().map(|p| (p.completed_bytes, p.total_bytes)).collect();
    assert_eq!((outcome, &sizes[..3]), (Ok(()), &[(4, 10), (10, 10), (15, 20)][..]));
    assert_eq!(pull(&lines[..3]).await.0, Err(ModelErrorKind::Temporary { retry_after_ms: None }));
    let unknown = json!({ "error": "pull model manifest: file does not exist" });
    assert_eq!(pull(&[unknown]).await.0, Err(ModelErrorKind::MissingModel));
}

#[tokio::test]
async fn only_ollama_removes_a_model() {
    let server = serving("/api/delete", Value::Null).await;
    server.client(Provider::Ollama).delete("m").await.unwrap();
    assert!(server.client(Provider::Compatible).delete("m").await.is_err());
    let [request] = &server.seen()[..] else { panic!("one request") };
    assert_eq!((request.method.as_str(), &request.body), ("DELETE", &json!({ "model": "m" })));
}
