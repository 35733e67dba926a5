//! Waits for what an action caused, and for nothing else.

use std::cell::RefCell;

use protocol::page::Settled;
use wasm_bindgen::JsValue;

use super::watch;
use crate::{
    dom::{sight::*, *},
    probe,
};

/// Longer animations are decoration, such as a toast's countdown.
const LONGEST_ANIMATION_MS: f64 = 1000.0;
/// How long a page that the probe cannot see into is watched for a late change.
const BLIND_WATCH_MS: f64 = 1100.0;
/// How long a page that already shows content is given for the requests it began on loading.
const LOAD_GRACE_MS: f64 = 400.0;

thread_local! {
    /// Animations that ran before the action, and so are not its effects.
    static EARLIER: RefCell<Vec<JsValue>> = const { RefCell::new(Vec::new()) };
}

fn animations() -> Vec<JsValue> {
    let roots = [document(), focused().root()];
    let distinct = if roots[0] == roots[1] { &roots[..1] } else { &roots[..] };
    distinct.iter().flat_map(|root| items(&root.invoke("getAnimations", &[]))).take(200).collect()
}

pub fn note_running_animations(first: bool) {
    if first {
        EARLIER.set(animations());
    }
}

/// How long an animation has left, if it will end soon and can move, show or hide something.
fn time_left(animation: &JsValue) -> Option<f64> {
    let effect = animation.prop("effect");
    let left =
        effect.invoke("getComputedTiming", &[]).float("endTime") - animation.float("currentTime");
    let property = animation.string("transitionProperty");
    let cosmetic = [
        "color",
        "shadow",
        "background",
        "border",
        "outline",
        "fill",
        "stroke",
        "filter",
        "decoration",
    ]
    .iter()
    .any(|word| property.contains(word));
    // A ripple or an icon has no text to wait for.
    let has_content = effect.prop("pseudoElement").is_null()
        && effect.node("target").is_some_and(|target| {
            target.element_count() > 0
                || target.text_content().is_some_and(|text| !text.trim().is_empty())
        });
    (animation.string("playState") == "running"
        && left <= LONGEST_ANIMATION_MS
        && !cosmetic
        && has_content)
        .then_some(left)
}

/// Waits while the element, or something around it, is on the move.
pub async fn until_still(element: &Node) {
    let deadline = now() + LONGEST_ANIMATION_MS;
    let carries = |animation: &JsValue| {
        animation.prop("effect").node("target").is_some_and(|target| element.is_within(&target))
    };
    while now() < deadline
        && animations().iter().any(|animation| carries(animation) && time_left(animation).is_some())
    {
        next_frame().await;
    }
}

fn caused_animation() -> Option<f64> {
    let is_new = |animation: &JsValue| EARLIER.with_borrow(|earlier| !earlier.contains(animation));
    // Hover effects on the control itself change nothing that we report.
    let on_control = |animation: &JsValue| {
        animation
            .prop("effect")
            .node("target")
            .is_some_and(|target| target.closest(js!("a,button,label,[role=button]")).is_some())
    };
    animations()
        .iter()
        .filter(|animation| is_new(animation) && !on_control(animation))
        .filter_map(time_left)
        .reduce(f64::max)
}

/// Waits until the probe and the animations are idle, and returns what is not.
async fn drain(deadline: f64) -> probe::Status {
    let mut was_animating = false;
    loop {
        next_task().await;
        let mut status = probe::status();
        let animation = caused_animation();
        // The event that ends an animation is sent with the next frame.
        if std::mem::replace(&mut was_animating, animation.is_some()) && animation.is_none() {
            next_frame().await;
            continue;
        }
        if status.pending.is_empty() && animation.is_none() || watch::is_leaving() {
            return status;
        }
        if now() >= deadline {
            status.pending.extend(animation.map(|_| "an animation".into()));
            return status;
        }
        match animation {
            Some(_) if status.pending.is_empty() => next_frame().await,
            _ => doze((deadline - now()).min(100.0)).await,
        }
    }
}

/// With `watch`, a page whose timers may bypass the probe is also watched for a late change.
pub async fn after_action(ms: f64, watch: bool) -> Settled {
    let start = now();
    let outcome = watch::outcome();
    let mut status = drain(start + ms).await;
    if watch
        && status.late
        && watch::chooser().is_none()
        && outcome.intercepted.is_none()
        && outcome.invalid.is_none()
    {
        let awaits_change = |status: &probe::Status| {
            let latest = watch::latest();
            latest.is_empty() && !status.worked
                || latest.iter().any(|node| node.is_connected() && says_busy(&text_of(node, 100)))
        };
        while now() < start + ms.min(BLIND_WATCH_MS)
            && !watch::is_leaving()
            && awaits_change(&status)
        {
            doze(50.0).await;
            status = drain(start + ms).await;
        }
    }
    watch::keep_row_refs();
    Settled {
        pending: status.pending,
        leaving: watch::is_leaving(),
        wants_file: watch::chooser().is_some(),
        blind: status.late,
        seen: status.seen,
        ..outcome
    }
}

/// Scrolls, and waits for the rows that scrolling makes the page draw or fetch.
pub async fn after_scroll(scroll: impl FnOnce()) {
    probe::arm(true);
    probe::expect_scroll();
    scroll();
    next_frame().await;
    drain(now() + 3000.0).await;
}

fn says_busy(text: &str) -> bool {
    let text = text.to_lowercase();
    text.len() < 60
        && (text.ends_with("...")
            || text.ends_with('…')
            || ["loading", "please wait"].iter().any(|word| text.contains(word)))
}

/// Whether the page shows a placeholder in place of its content.
fn is_skeleton() -> bool {
    let placeholders = js!("[aria-busy=true],[class*=skeleton i],[class*=spinner i],\
        [role=progressbar]:not([aria-valuenow])");
    let text = text_of(&body(), 300);
    let sparse = text.len() < 300;
    sparse
        && (text.to_lowercase().contains("loading")
            || text.len() < 20
                && body().first(js!("input,button,canvas,img,iframe,embed")).is_none())
        || document()
            .all(placeholders)
            .take(20)
            .any(|node| is_rendered(&node) && node.rect().overlaps(viewport()))
}

/// Waits until a new document is parsed and has replaced its placeholders.
pub async fn until_ready(ms: f64) -> Settled {
    let deadline = now() + ms;
    let parsing = || document().string("readyState") == "loading";
    // Deferred scripts run between the end of parsing and this event.
    let scripts_ran = || {
        items(&window().prop("performance").invoke("getEntriesByType", &[js!("navigation")]))
            .all(|entry| entry.float("domContentLoadedEventEnd") > 0.0)
    };
    while (parsing() || !scripts_ran() && document().string("readyState") != "complete")
        && now() < deadline
    {
        doze(20.0).await;
        next_task().await;
    }
    let grace = now() + LOAD_GRACE_MS;
    loop {
        let status = probe::status();
        let skeleton = !status.pending.is_empty() && is_skeleton();
        let waits = skeleton || status.requests > 0 && now() < grace;
        if !waits || now() >= deadline {
            let mut pending = if skeleton { status.pending } else { Vec::new() };
            pending.extend(parsing().then(|| "the document".into()));
            return Settled { pending, ..Settled::default() };
        }
        doze(30.0).await;
        next_task().await;
    }
}
