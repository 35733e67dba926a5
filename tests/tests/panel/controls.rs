//! The bars, the popovers, the picker and what can be added to a message.

use axum::{Json, http::StatusCode};
use outrigger_tests::{ModelRequest, Reply, panel::Panel};
use protocol::{
    chat::Outcome,
    panel::{Opened, Request},
    tools::agent_catalogue,
};
use serde_json::json;

use crate::stage::Stage;

#[tokio::test]
async fn the_popovers_open_by_keyboard_and_show_the_run() {
    let plan = json!({"steps": ["Read", "Compare", "Write", "Check"], "finished": 2});
    let replies =
        [Reply::call("set_plan", plan).and_call("find", json!({"query": "Name"})), Reply::hang()];
    let Stage { panel, model, .. } = &Stage::start(replies).await;
    panel.send("Make a plan").await;
    model.wait_for_turn(2).await;
    panel.wait_for_element(".tool:not([data-status=Running])").await;
    let read = async |id: &str| {
        panel.run(&format!("document.getElementById('{id}-button').focus()")).await;
        panel.press("Enter").await;
        let text = panel.text(&format!("#{id}")).await;
        panel.press("Escape").await;
        panel.wait_until_gone(&format!("#{id}")).await;
        assert_eq!(panel.eval::<String>("document.activeElement.id").await, format!("{id}-button"));
        text
    };
    assert_eq!(panel.text("#plan-button").await, "Steps 2/4");
    assert_eq!(read("plan").await.matches("(done)").count(), 2);
    assert!(read("modes").await.contains("Devtools"));
    assert!(read("call").await.contains(r#""query": "Name""#));
    assert!(read("usage").await.contains("Received"));
    let tools = read("tools").await;
    assert!(agent_catalogue().all(|tool| tools.contains(tool.name)), "{tools}");

    panel.click(".tool > button").await;
    assert!(panel.text(".tool .call").await.contains("Result"));
}

#[tokio::test]
async fn the_picker_overrides_the_default_for_one_chat_and_leads_to_setup() {
    let Stage { browser, panel, model, .. } = &Stage::start([Reply::hang()]).await;
    let listing = json!({"data": [{"id": "scripted"}, {"id": "tiny-1b"}]});
    model.site().route("/v1/models", move |_| Json(listing.clone()));
    panel.wait_for_element("text=large").await;
    let all_tools = panel.text("#tools-button").await;

    panel.click("#models-button").await;
    panel.wait_for_element("text=tiny-1b").await;
    panel.type_text("tiny").await;
    panel.press("ArrowDown").await;
    panel.press("Enter").await;
    panel.wait_for_element("text=small").await;
    assert_ne!(panel.text("#tools-button").await, all_tools);
    panel.send("Hello").await;
    assert_eq!(model.wait_for_turn(1).await.body["model"], "tiny-1b");
    panel.stop().await;

    panel.new_chat().await;
    assert!(panel.text("#models-button").await.starts_with("scripted"));
    model.site().route("/v1/models", |_| StatusCode::SERVICE_UNAVAILABLE);
    panel.click("#models-button").await;
    // The menu opens on the last listing, so that its rows do not move when the next one comes.
    panel.wait_for_element("text=tiny-1b").await;
    let gemini = "#models [aria-label=Gemini] .provider";
    assert!(panel.text(gemini).await.contains("needs setup"));
    panel.click(gemini).await;
    let options = browser.page_at("options.html#models/gemini").await;
    options.wait_for_element("form[aria-label=Gemini]").await;
}

#[tokio::test]
async fn an_adopted_tab_stays_until_released_and_closed_pages_say_why() {
    let Stage { browser, site, page, panel, .. } = &Stage::start([]).await;
    panel.click("text=Adopt").await;
    panel.wait_for_element("text=Release").await;
    let other = browser.open(&site.page("/other", "<title>Other page</title>")).await;
    let opened: Opened = browser.request(Request::Open { chat: None }).await;
    assert_eq!(opened.state.tab, Some(browser.tab_id(page).await));
    assert_eq!(panel.text(".tab-bar b").await, "New contact");
    panel.click("text=Release").await;
    panel.wait_for_element("text=Other page").await;

    other.goto(&site.url_on("mybank.test", "/other")).await;
    assert!(panel.text(".chip.locked").await.contains("mybank.test"));
    assert!(panel.property::<bool>("text=Adopt", "disabled").await);

    other.goto("chrome://version").await;
    panel.wait_until_gone(".chip.page").await;
    assert!(panel.property::<bool>("text=Adopt", "disabled").await);
    assert!(panel.text(".tab-bar small").await.to_lowercase().contains("browser"));
}

#[tokio::test]
async fn files_mentions_and_read_only_go_with_the_message() {
    let Stage { browser, site, panel, model, .. } =
        &Stage::start(["Got them.", "Again."].map(Reply::text)).await;
    let prices =
        browser.open_in_background(&site.page("/prices", "<title>Price list</title>")).await;
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| {
        std::fs::write(folder.path().join(name), "text").unwrap();
        folder.path().join(name)
    };

    panel.attach(&file("cv.txt")).await;
    let data = json!({"items": [], "files": [file("dropped.txt")], "dragOperationsMask": 1});
    for kind in ["dragEnter", "dragOver", "drop"] {
        let event = json!({"type": kind, "x": 150, "y": 250, "data": data});
        panel.call("Input.dispatchDragEvent", event).await;
    }
    panel.wait_for_text("dropped.txt").await;
    assert!(!panel.has(".dragging").await);
    let paste = "{
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File(['pasted'], 'cv.txt'));
        clipboardData.items.add(new File([new Uint8Array(33 << 20)], 'huge.bin'));
        document.querySelector('#message').dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
    }";
    panel.run(paste).await;
    assert!(panel.text(".problem").await.contains("huge.bin was not attached"));

    panel.click("text=Read-only").await;
    panel.wait_for_element("[role=switch][aria-checked=true]").await;
    panel.click("#message").await;
    panel.type_text("Compare with @pri\n").await;
    assert!(panel.text(".chip.mention").await.contains("Price list"));
    panel.close().await;
    let panel = Panel::open(browser).await;
    panel.wait_for_element(".chip.mention").await;
    panel.press("Enter").await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);

    panel.click("text=Retry from my last message").await;
    panel.wait_for_text("Again.").await;

    let mention = format!("mentioned tab {}", browser.tab_id(&prices).await);
    for told in model.requests().iter().map(ModelRequest::text) {
        for part in ["cv.txt", "cv (2).txt", "dropped.txt", &mention] {
            assert!(told.contains(part), "{part} is missing from:\n{told}");
        }
    }
    assert!(panel.text(".user .chips").await.contains("dropped.txt"));
    assert!(!panel.has(".composer :is(.file, .mention)").await);
}
