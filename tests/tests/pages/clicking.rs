use axum::http::StatusCode;
use protocol::output::Status;
use serde_json::json;

use crate::stage::*;

#[tokio::test]
async fn a_name_must_be_whole_and_its_row_its_own() {
    let stage = Stage::start().await;
    let text = stage
        .open(
            r#"<script>hits = []; addEventListener("click", (e) => hits.push(e.target.id))</script>
            <table><tr><td>Invoice 104<td><button id="a">Delete</button><tr><td>Invoice 1042<td><button id="b">Delete</button><tr><td>Invoice 7<td>locked</table>
            <div class="card"><h3>Ada</h3><button id="c">Reply</button></div><div class="card"><h3>Bob</h3></div>
            <section><div class="card"><h3>Di</h3><p>Away</p></div></section>
            <div class="card"><h3>Cy</h3><button id="d">Reply</button></div><button id="e">Save <b>all</b></button>"#,
        )
        .await;
    has(&text, &["in \"Invoice 1042\"", "in \"Cy\""]);
    has(&stage.fails(&[("click", "Delete", "")]).await, &["matches 2", "in \"Invoice 104\""]);
    has(
        &stage.fails(&[("click", "Save", "")]).await,
        &["Nothing matches", "button \"Save all\" @e"],
    );
    for neighbourless in
        ["button \"Delete\" in \"Invoice 7\"", "Reply in \"Bob\"", "Reply in \"Di\"", "all"]
    {
        has(&stage.fails(&[("click", neighbourless, "")]).await, &["Nothing matches"]);
    }
    stage
        .act(&[
            ("click", "button \"delete\" in \"Invoice 104\"", ""),
            ("click", "Reply in \"Cy\"", ""),
            ("click", "css:#e", ""),
        ])
        .await;
    assert_eq!(stage.eval::<String>("hits.join('')").await.replace('e', ""), "ad");

    has(&stage.fails(&[("drag", "Save all", "css:#e b")]).await, &["Use click"]);
    let guarded =
        json!({ "guard": "/elsewhere", "steps": [{ "action": "click", "target": "css:#b" }] });
    has(&stage.expect(Status::Failed, "act", guarded).await, &["No step was run"]);
}

#[tokio::test]
async fn a_ref_never_comes_to_mean_something_else() {
    let stage = Stage::start().await;
    let markup = r#"<ul><li><span>Ada</span> <button>Reply</button><li><span>Bob</span> <button>Reply</button><li><span>Cy</span> <b>1</b> <button onclick="this.previousElementSibling.textContent++">More</button></ul>
        <script>hits = 0; addEventListener("click", () => hits++)</script>"#;
    let text = stage.open(markup).await;
    let [ada, bob, more] = ["\"Ada\"", "\"Bob\"", "More"].map(|part| ref_of(&text, part));
    stage.page().await.run("const [a, b] = document.querySelectorAll('li'); a.firstChild.textContent = 'Eve'; b.remove()").await;
    has(&stage.fails(&[("click", &ada, "")]).await, &["stale"]);
    has(&stage.fails(&[("click", &bob, "")]).await, &["stale"]);
    assert_eq!(stage.eval::<u32>("hits").await, 0);
    let again = stage.snapshot().await;
    assert_eq!(ref_of(&again, "More"), more);
    assert_ne!(ref_of(&again, "Reply"), ada);
    has(&stage.act(&[("click", &more, ""), ("click", &more, "")]).await, &["Cy 3"]);

    let number = |text: &str| ref_of(text, "More")[2..].parse::<u32>().unwrap();
    assert!(number(&stage.open(markup).await) > number(&again));
    has(&stage.fails(&[("click", &more, "")]).await, &["stale"]);
    let restarted = stage.browser.restart().await;
    let text =
        restarted.client().done("navigate", json!({ "url": stage.site.url("/1/page") })).await;
    assert!(number(&text) > number(&again) + 3);
}

#[tokio::test]
async fn a_covered_target_gets_no_click_and_a_distant_one_is_scrolled_to() {
    let stage = Stage::start().await;
    stage
        .open(
            r#"<header style="position:sticky;top:0;height:80px;background:#eee">Site</header><div style="height:3000px"></div>
            <button onclick="this.textContent='Reached'">Far</button><div style="height:900px"></div>
            <div style="position:fixed;inset:0;background:#0008">We use cookies <button onclick="this.parentNode.remove()">Agree</button></div>"#,
        )
        .await;
    let refusal = stage.fails(&[("click", "Far", "")]).await;
    has(&refusal, &["covered by", "We use cookies", "button \"Agree\" @e"]);
    has(&stage.act(&[("click", "Agree", ""), ("click", "Far", "")]).await, &["Reached"]);

    stage.open(r#"<button onpointerover="trap.hidden=false" onclick="hit='safe'">Safe</button><button id="trap" hidden onclick="hit='trap'" style="position:absolute;left:0;top:0;padding:40px">Trap</button><script>hit = ''</script>"#).await;
    has(&stage.fails(&[("click", "Safe", "")]).await, &["was not pressed", "Trap"]);
    assert_eq!(stage.eval::<String>("hit").await, "");
}

#[tokio::test]
async fn a_submit_in_doubt_is_sent_once_and_not_called_done() {
    let stage = Stage::start().await;
    stage.site.route("/save", |_| StatusCode::INTERNAL_SERVER_ERROR);
    stage
        .open(
            r#"<form onsubmit="event.preventDefault(); fetch('/save', { method: 'POST' }).then(() => out.textContent = 'Something went wrong')">
            <label>Name <input required></label><button>Save</button></form><p id="out" role="alert"></p>"#,
        )
        .await;
    has(&stage.fails(&[("click", "Save", "")]).await, &["not submitted", "Name"]);
    let text = stage
        .expect(
            Status::Unknown,
            "act",
            steps(&[("fill", "Name", "Ada"), ("click", "Save", ""), ("click", "Save", "")]),
        )
        .await;
    has(&text, &["Outcome unknown", "Something went wrong", "HTTP 500", "Step 3 was not run"]);
    assert_eq!(stage.site.posts().len(), 1);

    stage.client.set_policy(|_| protocol::approval::Decision::Deny);
    stage.expect(Status::Refused, "act", steps(&[("click", "Save", "")])).await;
    assert_eq!(stage.site.posts().len(), 1);
}

#[tokio::test]
async fn native_dialogs_are_reported_and_never_answered_silently() {
    let stage = Stage::start().await;
    let away = stage.site.page("/away", "Left");
    stage
        .open(
            r#"<button onclick="alert('Hello')">Greet</button><button onclick="out.textContent = 'said ' + confirm('Sure?')">Ask</button>
            <button onclick="out.textContent = 'named ' + prompt('Who?')">Name</button><p id="out"></p><script>onbeforeunload = (e) => e.preventDefault()</script>"#,
        )
        .await;
    has(&stage.click("Greet").await, &["alert", "Hello"]);
    has(&stage.click("Ask").await, &["confirm", "Sure?"]);
    has(&stage.expect(Status::Failed, "snapshot", json!({})).await, &["Sure?"]);
    has(&stage.act(&[("dialog", "", "dismiss")]).await, &["said false"]);
    has(&stage.act(&[("click", "Name", ""), ("dialog", "", "Ada")]).await, &["named Ada"]);

    has(&stage.expect(Status::Failed, "navigate", json!({ "url": away })).await, &["beforeunload"]);
    has(&stage.act(&[("dialog", "", "dismiss")]).await, &["named Ada"]);
    stage.expect(Status::Failed, "navigate", json!({ "url": away })).await;
    has(&stage.act(&[("dialog", "", "accept")]).await, &["Left"]);
}

#[tokio::test]
async fn keys_and_points_work_a_canvas() {
    let stage = Stage::start().await;
    let text = stage
        .open(
            r#"<body style="margin:0"><canvas id="grid" tabindex="0" width="400" height="200"></canvas><p id="out"></p><script>
            let cell, typed = "";
            grid.onclick = (e) => cell = Math.floor(e.offsetX / 100);
            grid.onkeydown = (e) => e.key === "Enter" ? out.textContent = `cell ${cell} is ${typed}${e.shiftKey ? "!" : ""}` : e.key.length === 1 && (typed += e.key);
            grid.ondblclick = () => out.textContent = "twice";
            grid.oncontextmenu = (e) => (e.preventDefault(), out.textContent = "menu");
            </script>"#,
        )
        .await;
    has(&text, &["canvas", "screenshot"]);
    has(&stage.act(&[("click", "xy:250,50", ""), ("type", "", "4 2\n")]).await, &["cell 2 is 4 2"]);
    has(
        &stage
            .act(&[("key_down", "", "Shift"), ("press", "", "Enter"), ("key_up", "", "Shift")])
            .await,
        &["4 2!"],
    );
    has(&stage.act(&[("double_click", "xy:10,10", "")]).await, &["twice"]);
    has(&stage.act(&[("right_click", "xy:10,10", "")]).await, &["menu"]);
    stage.expect(Status::Refused, "act", steps(&[("press", "", "Control+V")])).await;
}

#[tokio::test]
async fn a_button_that_moves_under_the_pointer_is_followed_and_its_neighbour_gets_nothing() {
    let stage = Stage::start().await;
    let page = "<script>pressed = []; onmousemove = () => gap.hidden = false</script>
        <button id=gap hidden onclick=pressed.push('other')>Other view</button>
        <button onclick=pressed.push('wanted')>Show more</button>";
    stage.open(page).await;
    stage.act(&[("click", "Show more", "")]).await;
    assert_eq!(stage.eval::<Vec<String>>("pressed").await, ["wanted"]);
}

#[tokio::test]
async fn a_wrong_name_in_a_known_row_is_answered_with_what_that_row_has() {
    let stage = Stage::start().await;
    let row = |month| format!("<tr><td>{month}<td><a href=/{month}>View</a>");
    let rows = ["May", "June"].map(row).concat();
    stage.open(format!("<button>Download the app</button><table>{rows}</table>")).await;
    let text = stage.fails(&[("click", "\"Download\" in \"June\"", "")]).await;
    let nearest = text.split_once("Nearest:\n").unwrap().1.lines().next().unwrap();
    has(nearest, &["link \"View\"", "in \"June\""]);
}
