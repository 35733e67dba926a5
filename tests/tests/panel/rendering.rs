//! Replies, datasets and long chats on the timeline.

use outrigger_tests::{
    Reply, Site,
    chats::{long_chat, tool},
};
use protocol::chat::Chat;
use serde_json::{Value, json};

use crate::stage::{Stage, download};

#[tokio::test]
async fn a_reply_loads_nothing_runs_nothing_and_shows_real_hosts() {
    let outside = Site::start();
    let leak = outside.url_on("evil.test", "/leak");
    let markup = format!(
        "<img src='{leak}' onerror='window.ran=1'> ![chart]({leak}) \
        <script>window.ran=1</script>\n\n\
        [https://good.test]({leak}) [press](javascript:window.ran=1)\n\n<link rel=prefetch \
        href='{leak}'>"
    );
    let Stage { panel, .. } = &Stage::start([Reply::text(&markup)]).await;
    panel.ask(&markup).await;
    assert!(panel.last_reply().await.contains("<script>window.ran=1</script>"));
    let active = "document.querySelectorAll('.panel :is(img, script, link)').length";
    assert_eq!(panel.eval::<u32>(active).await, 0);
    let hosts = "[...document.querySelectorAll('.markdown a')].map(a => \
    a.querySelector('.host')?.innerText ?? a.innerText)";
    let hosts: Vec<String> = panel.eval(hosts).await;
    assert!(hosts.len() >= 2 && hosts.iter().all(|host| host.contains("evil.test")), "{hosts:?}");

    // Were an image to get in, the page's policy would stop it too.
    let image =
        format!("Object.assign(new Image(), {{src: '{leak}', onerror: done, onload: done}})");
    panel.run(&format!("new Promise(done => {image}).then(() => null)")).await;
    assert!(outside.requests().is_empty());
    assert!(panel.eval::<bool>("!window.ran").await);
}

#[tokio::test]
async fn a_dataset_is_previewed_and_saved_whole() {
    let rows: Vec<_> = (0..500).map(|n| [format!("Zoë, {n}"), "=1+1".into()]).collect();
    let kept = json!({"rows": {"name": "People", "columns": ["Name", "Sum"], "rows": rows, "partial": true}});
    let chat = vec![tool("extract", json!({"dataset": "rows"}))];
    let Stage { browser, panel, .. } = &Stage::with_chat([], Chat::default(), chat, kept).await;
    assert!(panel.text(".dataset").await.contains("500 rows, 20 shown. Partial"));

    let csv = download(browser, panel, "text=Save CSV", "People.csv").await;
    assert!(csv.starts_with("\u{feff}Name,Sum\n") && csv.ends_with("\"Zoë, 499\",'=1+1\n"));
    let json: Value =
        download(browser, panel, "text=Save JSON", "People.json").await.parse().unwrap();
    assert_eq!(json[499], json!({"Name": "Zoë, 499", "Sum": "=1+1"}));
}

#[tokio::test]
async fn a_long_chat_builds_only_its_end_and_holds_still_while_read() {
    let release = std::sync::Arc::new(tokio::sync::Notify::new());
    let plan = Reply::call("set_plan", json!({"steps": ["Answer"]})).held_until(release.clone());
    let replies = [plan, Reply::text("A line.\n\n".repeat(130))];
    let Stage { panel, .. } =
        &Stage::with_chat(replies, Chat::default(), long_chat(2000), json!({})).await;
    panel.send("One more").await;
    let built = panel.rows().await.len();
    assert!(built < 100, "{built} rows");

    panel.run("document.querySelector('#timeline').scrollTop = -1e6").await;
    panel.wait_for(&format!("document.querySelectorAll('.row').length > {built}")).await;
    panel.run("document.querySelector('#timeline').scrollTop = -900").await;
    let place = "new Promise(requestAnimationFrame).then(() =>
        document.querySelector('[data-index=\"1990\"]').getBoundingClientRect().top)";
    let before: f64 = panel.eval(place).await;
    release.notify_one();
    panel.wait_for_ending().await;
    assert!((panel.eval::<f64>(place).await - before).abs() < 2.0);

    assert_eq!(panel.last_reply().await.matches("A line.").count(), 130);

    panel.click("text=Go to the latest").await;
    panel.wait_for(&format!("document.querySelectorAll('.row').length == {built}")).await;
}
