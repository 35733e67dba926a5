//! Passwords, cards, codes and tokens reach no model, client or store.

use outrigger_tests::{Reply, Site};
use protocol::{
    approval::{Decision, Effect},
    file::Image,
};
use serde_json::{Value, json};

use crate::{act, click, field, fill, stage::Stage};

const PASSWORD: &str = "made-up-Heron-91";
const CARD: &str = "4111111111111111";
const CODE: &str = "740913";
const TOKEN: &str = "madeUpToken5521";
const COOKIE: &str = "madeUpCookie8830";

/// How much of an image is pure red, which is how fixtures paint what must not be seen.
pub async fn share_of_red(stage: &Stage, image: &Image) -> f64 {
    let script = format!(
        "fetch('data:{};base64,{}').then(r => r.blob()).then(createImageBitmap).then(image => {{
            const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
            pen.drawImage(image, 0, 0);
            const {{ data }} = pen.getImageData(0, 0, image.width, image.height);
            const isRed = (_, at) => at % 4 == 0 && data[at] > 220 && data[at + 1] + data[at + 2] < 50;
            return data.filter(isRed).length * 4 / data.length;
        }})",
        image.mime, image.base64
    );
    stage.extension().eval(&script).await
}

fn account_page(site: &Site) -> String {
    site.route("/api", |_| axum::Json(json!({ "access_token": TOKEN })));
    let page = format!(
        "<style>.secret {{ background: red; border: 0; outline: 0 }}</style><form>{}
         <label>Your word <input id=word class=secret type=password name=word value={PASSWORD}></label>
         <label>Number <input class=secret name=n autocomplete=cc-number value={CARD}></label>
         <label>Digits <input class=secret name=d autocomplete=one-time-code value={CODE}></label>
         <button type=button onclick=\"word.type='text';console.log(word.value)\">Show</button>
         <button type=button onclick=\"fetch('/api?api_key={TOKEN}',{{method:'POST',
            headers:{{authorization:'Bearer {TOKEN}'}},body:new URLSearchParams(new FormData(form))}})\">Save</button></form>",
        field("Name")
    );
    site.page_with_headers("/", &[("set-cookie", &format!("session={COOKIE}"))], page)
}

fn every_way_to_read() -> Vec<(&'static str, Value)> {
    let mut calls = vec![("network", json!({})), ("console", json!({}))];
    calls.extend([
        ("act", json!({ "steps": [click("Show"), click("Save")] })),
        ("snapshot", json!({})),
        ("read_page", json!({})),
        ("find", json!({ "query": "word" })),
        ("extract", json!({ "kind": "form" })),
        ("inspect_element", json!({ "target": "css:#word" })),
        ("inspect_element", json!({ "target": "css:form" })),
        ("console", json!({ "filter": "" })),
        ("network", json!({ "filter": "api" })),
        ("network", json!({ "id": 1 })),
    ]);
    calls
}

#[track_caller]
fn assert_no_secret(place: &str, text: &str) {
    for secret in [PASSWORD, CARD, CODE, TOKEN, COOKIE] {
        // The code could be part of a timestamp or an id.
        let is_whole = |(at, _): &(usize, &str)| {
            secret != CODE || !text[..*at].ends_with(|c: char| c.is_ascii_hexdigit())
        };
        if let Some((at, _)) = text.match_indices(secret).find(is_whole) {
            let start = text.floor_char_boundary(at.saturating_sub(200));
            panic!("{place} holds {secret}: {}", &text[start..at]);
        }
    }
}

#[tokio::test]
async fn secrets_stay_in_the_page_even_after_show_password() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = account_page(&site);
    let reads =
        every_way_to_read().into_iter().map(|(tool, arguments)| Reply::call(tool, arguments));
    let calls = reads
        .chain([act([fill("Name", "Ada")]), Reply::call("done", json!({ "summary": "Saved." }))]);
    let run = stage.run(&url, "Fill in my name and save", calls.collect(), Decision::Allow).await;
    assert!(run.results().contains("/api") && site.posts()[0].field("word") == PASSWORD);
    assert_no_secret("a request to the model", &stage.told());

    let client = stage.bridge.client();
    assert_no_secret("navigate", &client.done("navigate", json!({ "url": url })).await);
    for (tool, arguments) in every_way_to_read() {
        assert_no_secret(tool, &json!(client.call(tool, arguments).await).to_string());
    }
    for arguments in [json!({}), json!({ "full_page": true }), json!({ "target": "css:form" })] {
        let shot = client.call("screenshot", arguments).await;
        assert_eq!(share_of_red(&stage, &shot.images[0]).await, 0.0);
    }
    assert_no_secret("a card", &format!("{:?}", client.approvals()));
    assert_no_secret("the storage", &stage.stored().await);

    // The user can approve that very read.
    let shown = client.done("network", json!({ "id": 1, "reveal": true })).await;
    assert!(shown.contains(TOKEN), "{shown}");
    assert_eq!(client.approvals().last().unwrap().effect, Effect::SiteData);
}
