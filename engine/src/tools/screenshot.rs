//! `screenshot`, with secret fields and closed frames painted over.

use std::pin::pin;

use futures::future::select;
use protocol::{
    file::Image,
    output::Output,
    page::{Point, Purpose, Reach, Rect, Request, Scene},
    tools::browser::{ImageFormat, Screenshot},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{paint::Painting, picture::WIDEST, read::given};
use crate::{
    browser::{
        sleep,
        tab::{Shot, State},
    },
    call::Call,
    failure::{Failure, Result},
    page::{frame::Frame, link::show_ribbon},
};

/// Models refuse larger images, and a longer page would be unreadable if shrunk to fit.
const TALLEST: f64 = 7800.0;
const MINIMISED_MS: u32 = 4500;
const DRAWING_MS: u32 = 19_000;
const REPEAT_MS: u32 = 2000;

#[derive(Deserialize)]
struct Capture {
    data: String,
}

pub async fn run(call: &Call<'_>, arguments: Screenshot) -> Result<Output> {
    let top = call.page().await?;
    top.tab.attach().await?;
    let wanted = wanted_area(call, &top, &arguments).await?;
    let _ribbon = RibbonGuard(&top);
    let mut scene: Scene = call.ask(&top, Request::Scene { labels: false, whole: false }).await?;
    let fits = |area: Rect| {
        area.meet(scene.viewport).width >= area.width - 1.0
            && area.meet(scene.viewport).height >= area.height - 1.0
    };
    let whole = arguments.full_page || wanted.is_some_and(|area| !fits(area));
    let mut area =
        wanted.unwrap_or(if whole { scene.document } else { scene.viewport }).meet(scene.document);
    if area.is_empty() {
        return Err(Failure::invalid("That area is empty, or lies outside the page."));
    }
    if area.height > TALLEST {
        call.note(format!(
            "The page is {} px tall, and only the first {TALLEST} are shown.",
            area.height
        ));
        area.height = TALLEST;
    }

    scene = survey(call, &top, arguments.refs, whole).await?;
    let format = if arguments.format == Some(ImageFormat::Png) { "png" } else { "jpeg" };
    let data = capture(
        &top,
        format,
        whole.then(|| area.moved(Point { x: -scene.document.x, y: -scene.document.y })),
    )
    .await?;
    // What moved or appeared during the capture is covered in both places.
    scene.secrets.extend(survey(call, &top, false, whole).await?.secrets);
    // Scaling here, and not at the provider, keeps the points that a model names true.
    let scale = (area.width / WIDEST).max(1.0);
    let painting = Painting {
        captured: if whole { area } else { scene.viewport },
        area,
        scale,
        masks: scene.secrets,
        labels: scene.labels,
    };
    let (mime, (width, height)) = (format!("image/{format}"), painting.size());
    let base64 = painting.apply(data, &mime).await?;

    let corner = |rect: Rect| Point { x: rect.x, y: rect.y };
    top.tab.update(|state| {
        state.shot = Some(Shot { origin: corner(area), scale, document: corner(scene.document) })
    });
    let text = format!(
        "Screenshot, {width} by {height}. Target a point of it as xy:X,Y.{}",
        if arguments.refs { " A label N marks @eN." } else { "" }
    );
    Ok(Output { images: vec![Image { mime, base64 }], ..Output::done(text) })
}

/// The element's or region's box, from the corner of the viewport.
async fn wanted_area(call: &Call<'_>, top: &Frame, arguments: &Screenshot) -> Result<Option<Rect>> {
    if let Some(target) = given(&arguments.target) {
        let found = call.locate(top, &target.parse()?, Purpose::Look, Reach::View).await?;
        return Ok(Some(found.aim.rect.moved(found.offset)));
    }
    let Some(region) = given(&arguments.region) else { return Ok(None) };
    let numbers: Option<Vec<f64>> = region
        .split(',')
        .map(|number| number.trim().parse().ok().filter(|number: &f64| number.is_finite()))
        .collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) => Ok(Some(Rect { x, y, width, height })),
        _ => Err(Failure::invalid(format!(
            "{region:?} is not a region. Give x,y,width,height, such as 0,0,400,300."
        ))),
    }
}

/// What to cover and label in a frame and those inside it, in that frame's coordinates.
async fn survey(call: &Call<'_>, frame: &Frame, labels: bool, whole: bool) -> Result<Scene> {
    let mut scene: Scene = call.ask(frame, Request::Scene { labels, whole }).await?;
    let slots = std::mem::take(&mut scene.frames);
    for (slot, child) in
        slots.iter().zip(call.children(frame, &slots.iter().collect::<Vec<_>>()).await)
    {
        let inner = match child {
            Ok(child) => Box::pin(survey(call, &child, labels, false)).await.ok(),
            Err(_) => None,
        };
        // A frame that cannot be checked, or is drawn scaled, may show a secret anywhere.
        let Some(inner) = inner.filter(|inner| {
            inner.secrets.is_empty() || (inner.viewport.width - slot.rect.width).abs() < 3.0
        }) else {
            scene.secrets.extend((!scene.pdf).then_some(slot.rect));
            continue;
        };
        let place =
            |rect: Rect| rect.moved(Point { x: slot.rect.x, y: slot.rect.y }).meet(slot.rect);
        scene.secrets.extend(inner.secrets.into_iter().map(place));
        scene.labels.extend(inner.labels.into_iter().map(|(number, rect)| (number, place(rect))));
    }
    Ok(scene)
}

/// Captures the viewport, or a box of the document.
async fn capture(top: &Frame, format: &str, beyond: Option<Rect>) -> Result<String> {
    let mut options = json!({ "format": format, "quality": 80, "optimizeForSpeed": true });
    if let Some(area) = beyond {
        // A clip is measured in pixels of the unzoomed page.
        let metrics: Value = top.tab.command("Page.getLayoutMetrics", json!({})).await?;
        let zoom = metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0);
        options["clip"] = json!({
            "x": area.x * zoom,
            "y": area.y * zoom,
            "width": area.width * zoom,
            "height": area.height * zoom,
            "scale": 1,
        });
        options["captureBeyondViewport"] = true.into();
    }
    // A tab will be drawn however busy the machine is, unless its window is minimised.
    let window = chrome::tabs::get(top.tab.id).await?.window_id;
    let window: Value = chrome::call("windows.get", (window,)).await?;
    let ms = if window["state"] == "minimized" { MINIMISED_MS } else { DRAWING_MS };
    let attempt = async |delay| {
        if delay > 0 {
            sleep(delay).await;
        }
        top.tab.command::<Capture>("Page.captureScreenshot", options.clone()).await
    };
    // A request made just as a new page takes over can go unanswered, so a slow one is repeated.
    let again = if beyond.is_none() { REPEAT_MS } else { DRAWING_MS };
    let either = async { select(pin!(attempt(0)), pin!(attempt(again))).await.factor_first().0 };
    let captured = top.tab.unless(ms, State::is_halted, either).await;
    let undrawn = || {
        Failure::Ineffective(
            "The browser did not draw the tab in time, as happens in a minimised window. \
             Use snapshot, or restore the window."
                .into(),
        )
    };
    Ok(captured.ok_or_else(undrawn)??.data)
}

/// Brings the ribbon back, which surveying the scene took away.
struct RibbonGuard<'a>(&'a Frame);

impl Drop for RibbonGuard<'_> {
    fn drop(&mut self) {
        if self.0.tab.check_live().is_ok() {
            show_ribbon(self.0);
        }
    }
}
