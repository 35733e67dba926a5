//! Models inside the browser. Test browsers have no GPU, so transformers.js runs on the CPU.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use outrigger_tests::{Page, Received, Site};
use protocol::provider::Provider;

use crate::Stage;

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
    panel.glance("presets").await;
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
    options.glance("in-browser").await;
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

/// Real weights on one CPU thread outlast the harness's patience.
async fn wait_long(page: &Page, condition: &str) {
    let start = Instant::now();
    while !page.eval::<bool>(&format!("Boolean({condition})")).await {
        assert!(start.elapsed() < Duration::from_secs(1200), "{}", page.text("body").await);
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

#[tokio::test]
#[ignore = "needs OUTRIGGER_ONNX_MODEL, a folder with a chat model in transformers.js's layout"]
async fn transformers_js_takes_a_valid_step_with_real_weights() {
    let (hub, folder) = (Site::start(), std::env::var("OUTRIGGER_ONNX_MODEL").unwrap());
    for name in [
        "config.json",
        "generation_config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        WEIGHTS,
    ] {
        let file = std::fs::read(std::path::Path::new(&folder).join(name)).unwrap();
        hub.route(&format!("{FILES}{name}"), move |request| part(&request, &file));
    }
    let form = "<label>City <input id=city></label><label>Street <input></label>";
    let (stage, options) = install_from(&hub, form).await;
    wait_long(&options, "document.querySelector('#library .danger, .install .error')").await;
    assert!(options.has("#library .danger").await, "{}", options.text("#library").await);
    options.close().await;
    stage.page.bring_to_front().await;
    let (downloads, start) = (hub.requests().len(), Instant::now());

    stage.panel.send("Set the city to Lisbon").await;
    wait_long(&stage.panel, "document.querySelector('.ending, .card.waiting')").await;
    println!("After {:.0?}: {:#?}", start.elapsed(), stage.panel.rows().await);
    assert_eq!(stage.page.value("#city").await, "Lisbon");
    assert_eq!(hub.requests().len(), downloads);
}

#[tokio::test]
async fn a_constrained_reply_can_only_be_one_that_its_schema_allows() {
    assert!(crate::node("check-pattern.js").status().await.unwrap().success());
}
