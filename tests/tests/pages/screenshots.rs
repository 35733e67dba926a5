use protocol::file::Image;
use serde_json::{Value, json};

use crate::stage::*;

pub async fn shoot(stage: &Stage, arguments: Value) -> Image {
    stage.call("screenshot", arguments).await.images.pop().expect("an image")
}

/// Evaluates `script` with the image's `width`, `height` and `at(x, y)`, which gives "r,g,b".
pub async fn examine<T: serde::de::DeserializeOwned>(
    stage: &Stage,
    image: &Image,
    script: &str,
) -> T {
    let script = format!(
        "createImageBitmap(new Blob([Uint8Array.fromBase64('{}')])).then((bitmap) => {{
          const {{ width, height }} = bitmap, context = new OffscreenCanvas(width, height).getContext('2d');
          context.drawImage(bitmap, 0, 0);
          const {{ data }} = context.getImageData(0, 0, width, height);
          const at = (x, y) => data.slice((y * width + x) * 4, (y * width + x) * 4 + 3).join();
          {script}
        }})",
        image.base64
    );
    stage.browser.extension().eval(&script).await
}

#[tokio::test]
async fn a_small_target_seen_in_a_screenshot_is_hit_at_any_zoom_and_density() {
    const CENTRE: &str = "for (let y = 0; y < height; y += 2) for (let x = 0; x < width; x += 2) if (at(x, y) === '255,0,0') return `xy:${x + 5},${y + 5}`";
    for density in [1, 2] {
        let stage = Stage::start_with(|options| {
            options
                .args
                .retain(|argument| !argument.to_string_lossy().starts_with("--screen-info"));
            options.args.push(
                format!(
                    "--screen-info={{{}x{} devicePixelRatio={density}}}",
                    1280 * density,
                    720 * density
                )
                .into(),
            );
        })
        .await;
        stage.browser.open_panel().await;
        stage.adopt("<div onclick='out.textContent++' style='position:absolute;left:400px;top:250px;width:16px;height:16px;background:red'></div><p id=out>0</p>").await;
        for (at, zoom) in [0.8, 1.0, 1.5].into_iter().enumerate() {
            stage.done("emulate", json!({ "zoom": zoom })).await;
            let point: String =
                examine(&stage, &shoot(&stage, json!({ "format": "png" })).await, CENTRE).await;
            has(&stage.click(&point).await, &[&format!("+ {}", at + 1)]);
        }
    }
}

#[tokio::test]
async fn a_hidden_tab_gives_pages_elements_and_regions() {
    let stage = Stage::start().await;
    stage.open("<body style='margin:0'><div style='height:2000px'><button>Top</button></div><div id=end style='width:200px;height:100px;background:blue'></div>").await;
    let describe = "return `${width}x${height} ${at(50, height - 20)}`";
    let whole: String = examine(
        &stage,
        &shoot(&stage, json!({ "full_page": true, "format": "png" })).await,
        describe,
    )
    .await;
    has(&whole, &["x2100 0,0,255"]);
    let region = shoot(&stage, json!({ "region": "0,0,300,200", "refs": true })).await;
    assert_eq!(region.mime, "image/jpeg");
    has(&examine::<String>(&stage, &region, describe).await, &["300x200"]);
    let element = shoot(&stage, json!({ "target": "css:#end", "format": "png" })).await;
    assert_eq!(examine::<String>(&stage, &element, describe).await, "200x100 0,0,255");
}
