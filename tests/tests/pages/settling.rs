use std::{future::pending, time::Duration};

use axum::body::Body;
use futures::{StreamExt, stream};
use outrigger_tests::Site;
use serde_json::json;

use crate::stage::*;

/// `/slow?300` answers after 300 ms, and `/never` does not.
pub fn serve_slowly(site: &Site) {
    site.route_async("/slow", |request| async move {
        tokio::time::sleep(Duration::from_millis(request.query.parse().unwrap())).await;
        "late"
    });
    site.route_async("/never", |_| pending::<&str>());
    site.page("/poll", "");
}

/// A page that is never quiet. Waiting on any of this would be reported as pending.
const RESTLESS: &str = r#"<p id="clock"></p><p id="out"></p><div style="animation:spin 1s infinite">Spinning</div>
    <style>@keyframes spin { to { opacity: .5 } }</style><script>
    setInterval(() => clock.textContent = Date.now(), 50);
    (function poll() { fetch("/poll").then(() => setTimeout(poll, 100)) })();
    fetch("/never");
    const say = (text) => () => out.textContent = text;
    </script>"#;

#[tokio::test]
async fn an_action_waits_for_what_it_caused_and_nothing_else() {
    let stage = Stage::start().await;
    serve_slowly(&stage.site);
    let causes = [
        ("Now", "say('got Now')()"),
        ("Timer", "setTimeout(say('got Timer'), 800)"),
        ("Fetch", "fetch('/slow?300').then((r) => r.text()).then(say('got Fetch'))"),
        (
            "Chain",
            "setTimeout(async () => { await fetch('/slow?200'); requestAnimationFrame(say('got Chain')) }, 250)",
        ),
        (
            "Xhr",
            "const x = new XMLHttpRequest(); x.open('GET', '/slow?200'); x.onload = () => setTimeout(say('got Xhr'), 100); x.send()",
        ),
        (
            "Fade",
            "out.ontransitionend = say('got Fade'); out.style.cssText = 'transition:margin .3s;margin:40px'",
        ),
        ("Poller", "(function again() { say('got Poller')(); setTimeout(again, 100) })()"),
    ];
    let buttons: String = causes
        .iter()
        .map(|(name, script)| format!("<button onclick=\"{script}\">{name}</button>"))
        .collect();
    let markup =
        format!("{buttons}<button onclick=\"fetch('/never?mine')\">Hang</button>{RESTLESS}");
    for adopted in [false, true] {
        _ = if adopted { stage.adopt(&markup).await } else { stage.open(&markup).await };
        for (name, _) in causes {
            let result = stage.click(name).await;
            has(&result, &[&format!("got {name}")]);
            lacks(&result, &["pending"]);
        }
    }
    has(&stage.click("Hang").await, &["Still pending: GET /never"]);
}

#[tokio::test]
async fn a_page_that_kept_its_own_timer_and_fetch_is_still_waited_for() {
    let stage = Stage::start().await;
    serve_slowly(&stage.site);
    let text = stage
        .adopt(
            r#"<button id="a">Timer</button><button id="b">Fetch</button><div id="c">Listener</div><p id="out"></p><script>
            const later = setTimeout, get = fetch;
            a.onclick = () => later(() => out.textContent = "got Timer", 300);
            b.onclick = () => { out.textContent = "Asked"; get("/slow?400").then(() => out.textContent = "got Fetch") };
            c.addEventListener("click", () => {});
            </script>"#,
        )
        .await;
    has(&stage.click(&ref_of(&text, "Timer")).await, &["got Timer"]);
    has(&stage.click("Fetch").await, &["got Fetch"]);
    has(&stage.snapshot().await, &["clickable \"Listener\""]);
}

#[tokio::test]
async fn loading_pages_are_read_without_waiting_for_ever() {
    let stage = Stage::start().await;
    serve_slowly(&stage.site);
    let endless = stage.site.route("/endless", |_| {
        let start = stream::once(async {
            Ok::<_, std::io::Error>(format!("<!doctype html><h1>Begun</h1>{}", " ".repeat(2000)))
        });
        ([("content-type", "text/html")], Body::from_stream(start.chain(stream::pending())))
    });
    has(&stage.done("navigate", json!({ "url": endless })).await, &["Begun", "Not settled"]);

    let skeleton = "<p id=out>Loading…</p><script>fetch('/slow?700').then(() => out.textContent = 'Real content')</script>";
    has(&stage.open(skeleton).await, &["Real content"]);
    let wait = json!({ "steps": [{ "action": "wait", "target": "Never there", "timeout": 200 }] });
    has(&stage.expect(protocol::output::Status::Failed, "act", wait).await, &["Waited 200 ms"]);
}
