//! Models inside the browser. Test browsers have no GPU, so transformers.js runs on the CPU.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use outrigger_tests::{Page, Received, Site};
use protocol::provider::Provider;

use crate::{Stage, picture};

const FILES: &str = "/example/model/resolve/main/";
const WEIGHTS: &str = "onnx/model_q4.onnx";

fn range(request: &Received) -> (usize, usize) {
    let range = request.header("range").unwrap().trim_start_matches("bytes=");
    range
        .split_once('-')
        .map(|(start, end)| (start.parse().unwrap(), end.parse().unwrap()))
        .unwrap()
}

/// Answers a request for a range of a file, as the hub does.
fn part(request: &Received, file: &[u8]) -> Response {
    let (start, end) = range(request);
    let end = end.min(file.len() - 1);
    let headers = [("content-range", format!("bytes {start}-{end}/{}", file.len()))];
    (StatusCode::PARTIAL_CONTENT, headers, file[start..=end].to_vec()).into_response()
}

async fn install_from(hub: &Site, markup: &str) -> (Stage, Page) {
    let stage = Stage::open(markup, |settings| {
        settings.accounts.entry(Provider::Transformers).or_default().address = hub.url("");
    })
    .await;
    let options = stage.options("models/transformers").await;
    options.fill("#pull", "example/model").await;
    options.press("Enter").await;
    (stage, options)
}

#[tokio::test]
async fn nothing_is_loaded_until_used_and_a_runtime_that_cannot_run_says_why() {
    let stage = Stage::open("", |_| {}).await;
    let panel = &stage.panel;
    panel.click("#models-button").await;
    panel.wait_for_text("Short forms and questions about one page").await;
    picture(panel, "presets").await;
    assert!(!stage.browser.extension().eval::<bool>("chrome.offscreen.hasDocument()").await);

    for (provider, reason) in [
        ("In this browser", "needs WebGPU with"),
        ("WebLLM", "lacks WebLLM's library"),
        ("Chrome's built-in model", "has no built-in model"),
    ] {
        panel.click(&format!("#models [aria-label=\"{provider}\"] .choice")).await;
        panel.wait_for_text(reason).await;
    }
}

#[tokio::test]
async fn a_cancelled_download_resumes_and_the_packaged_runtime_reads_it() {
    const PIECE: usize = 8 << 20;
    let (hub, stalls) = (Site::start(), Arc::new(AtomicBool::new(true)));
    hub.route(&format!("{FILES}config.json"), |request| {
        part(&request, br#"{"model_type":"llama","num_hidden_layers":1,"num_attention_heads":1}"#)
    });
    let (weights, stalling) = (Arc::new(vec![0xff; PIECE * 5 / 2]), stalls.clone());
    hub.route_async(&format!("{FILES}{WEIGHTS}"), move |request| {
        let (weights, stalls) = (weights.clone(), stalling.load(Ordering::SeqCst));
        async move {
            if stalls && range(&request).0 == 2 * PIECE {
                std::future::pending::<()>().await;
            }
            part(&request, &weights)
        }
    });
    let (_stage, options) = install_from(&hub, "").await;
    let of_weights =
        |request: &Received, start| request.path.ends_with(WEIGHTS) && range(request).0 == start;
    hub.wait_for(|request| of_weights(request, 2 * PIECE)).await;
    options.set_viewport(1000, 1000).await;
    picture(&options, "in-browser").await;
    options.click("text=Cancel").await;
    stalls.store(false, Ordering::SeqCst);
    options.click("text=Resume").await;

    // Only ONNX Runtime itself can say this of the bytes.
    options.wait_for_text("protobuf parsing failed").await;
    assert_eq!(hub.requests().iter().filter(|request| of_weights(request, PIECE)).count(), 1);
    options.click("text=Discard").await;
    options.wait_until_gone("[data-model='example/model']").await;
    assert_eq!(options.eval::<Vec<String>>("caches.keys()").await, [""; 0]);
}
