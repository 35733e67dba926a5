use protocol::text::estimate_tokens;
use serde_json::json;

use crate::stage::*;

#[tokio::test]
async fn a_snapshot_shows_what_a_person_sees_and_can_use() {
    let stage = Stage::start().await;
    let text = stage
        .open(
            r##"<title>Shop</title><h1>Basket</h1><p>Two <b>items</b>, see <a href="/terms">terms</a>.</p>
            <p hidden>gone-1</p><p style="opacity:0">gone-2</p><p style="position:absolute;left:-9999px">gone-3</p>
            <p style="font-size:0">gone-4</p><p style="visibility:hidden">gone-5</p><details><summary>More</summary>gone-6</details>
            <label>Name <input value="Ada" required></label><select aria-label="Size"><option>S<option selected>M</select>
            <button disabled>Pay</button><button><i class="fa fa-trash"></i></button>
            <div style="cursor:pointer" onclick="out.textContent='card'">Open card</div><div id="plain">Plain row</div>
            <input id="news" type="checkbox" style="display:none"><label for="news">Newsletter</label>
            <div style="height:40px;overflow:auto"><p style="height:200px">Long</p></div>
            <div onclick="void 0"><b style="cursor:pointer">Reply</b> <b style="cursor:pointer">Forward</b></div>
            <div style="cursor:pointer">Mail from Ada <i class="icon-star" onclick="void 0" style="padding:8px"></i></div>
            <canvas width="100" height="40"></canvas><p id="out"></p><p id="odd"></p>
            <script>plain.addEventListener("click", () => out.textContent = "row"); odd.textContent = "half \ud83c flag 🇩🇪"</script>"##,
        )
        .await;
    has(
        &text,
        &[
            "Shop — http",
            "# Basket",
            "Two items, see",
            "link \"terms\" @e",
            "= \"Ada\" required",
            "= \"M\" [S|M]",
            "collapsed",
            "disabled",
        ],
    );
    has(
        &text,
        &[
            "button (trash) @e",
            "clickable \"Open card\"",
            "clickable \"Plain row\"",
            "checkbox \"Newsletter\"",
            "more below",
            "canvas",
            "half \u{fffd} flag 🇩🇪",
        ],
    );
    has(&text, &["clickable \"Forward\"", "clickable (star)"]);
    lacks(&text, &["gone-", "Outrigger is working", "Reply Forward"]);

    has(&stage.click(&ref_of(&text, "Plain row")).await, &["+ row"]);
    has(
        &stage.act(&[("check", "Newsletter", ""), ("check", "Newsletter", "")]).await,
        &["already checked"],
    );
    assert!(stage.eval::<bool>("news.checked").await);
    has(
        &stage.done("inspect_element", json!({ "target": "Pay", "highlight": true })).await,
        &["enabled: false", "visible: true", "in viewport: true", "box: x="],
    );
}

#[tokio::test]
async fn controls_in_open_closed_and_nested_shadow_roots_work() {
    let stage = Stage::start().await;
    let text = stage
        .open(
            r#"<div id="host"><span>Slotted words</span></div><p id="out"></p><script>
            const outer = host.attachShadow({ mode: "closed" });
            outer.innerHTML = "<button><slot></slot></button><x-inner></x-inner>";
            const inner = outer.querySelector("x-inner").attachShadow({ mode: "open" });
            inner.innerHTML = "<label>Deep <input></label>";
            outer.firstChild.onclick = () => out.textContent = "got " + inner.querySelector("input").value;
            </script>"#,
        )
        .await;
    assert_eq!(text.matches("Slotted words").count(), 1);
    let result = stage
        .act(&[("fill", &ref_of(&text, "Deep"), "down"), ("click", "Slotted words", "")])
        .await;
    has(&result, &["+ got down"]);
}

#[tokio::test]
async fn a_huge_page_stays_in_budget_and_its_end_can_be_reached() {
    let stage = Stage::start().await;
    let rows: String = (0..5000).map(|at| format!("<tr><td>Invoice {at}<td><b>日本</b><td><i>a</i><td><u>b</u><td><button onclick='this.textContent=`Paid {at}`'>Pay</button>")).collect();
    let text = stage.open(format!("<table>{rows}</table><footer><p>The end</p><button style='position:fixed;right:20px;bottom:20px;padding:20px'>Chat</button></footer>")).await;
    assert!(estimate_tokens(&text) <= 2000);
    has(&text, &["in \"Invoice 3\"", "button \"Chat\"", "cursor"]);
    stage.snapshot().await;

    let next =
        stage.done("snapshot", json!({ "cursor": cursor_of(&text), "max_tokens": 300 })).await;
    assert!(estimate_tokens(&next) <= 300);
    lacks(&next, &["Invoice 3 "]);
    let found = stage.done("find", json!({ "query": "pay invoice 4999" })).await;
    has(&stage.click(&ref_of(&found, "in \"Invoice 4999\"")).await, &["Paid 4999"]);
    has(&stage.snapshot().await, &["The end", "More above"]);
    has(
        &stage.done("snapshot", json!({ "target": "row \"Invoice 2500\"" })).await,
        &["Invoice 2500 | 日本"],
    );
}

#[tokio::test]
async fn paging_shows_every_line_once() {
    let stage = Stage::start().await;
    let words: String = (0..1500).map(|at| format!("w{at}x ")).collect();
    stage.open(format!("<h1>Top</h1><p>{words}</p><a href='/z'>Last link</a>")).await;
    let (mut all, mut cursor) = (String::new(), Some("top".to_owned()));
    while let Some(at) = cursor {
        let page = stage.done("snapshot", json!({ "cursor": at, "max_tokens": 700 })).await;
        cursor = cursor_of(&page);
        all.push_str(&page);
    }
    assert!((0..1500).all(|at| all.matches(&format!("w{at}x")).count() == 1));
    has(&all, &["Last link"]);
}

#[tokio::test]
async fn read_page_gives_markdown_and_the_passages_that_matter() {
    let stage = Stage::start().await;
    let filler: String = (0..300)
        .map(|at| format!("<p>Paragraph {at} says nothing of note about anything.</p>"))
        .collect();
    stage
        .open(format!(
            "<nav><a href='/'>Menu link</a></nav><h1>Guide</h1><p>See <a href='/a(b)'>the <b>rules</b></a> and <code>x</code>.<span hidden>gone</span></p>
            <ol><li>One<ul><li>Inner</ul><li>Two</ol><pre>a\n  b</pre><table><tr><th>K<th>V<tr><td>1<td>2</table>{filler}<h2>Board</h2><p>The directors are Ada and Grace.</p>"
        ))
        .await;
    let text = stage.done("read_page", json!({})).await;
    let link = format!("[the **rules**]({}) and `x`.", stage.site.url("/a%28b%29"));
    has(
        &text,
        &[
            "# Guide",
            &link,
            "1. One\n  - Inner\n2. Two",
            "```\na\n  b\n```",
            "| K | V |\n| --- | --- |\n| 1 | 2 |",
        ],
    );
    lacks(&text, &["gone", "Menu link", "Grace"]);
    has(&stage.done("read_page", json!({ "cursor": cursor_of(&text) })).await, &["Grace"]);
    let answer = stage.done("read_page", json!({ "query": "who is a director" })).await;
    has(&answer, &["## Board", "Ada and Grace"]);
    assert!(estimate_tokens(&answer) < 1300);
}

#[tokio::test]
async fn a_row_is_shown_whole_when_a_budget_cuts_its_list_or_the_page_redraws_it() {
    let stage = Stage::start().await;
    stage
        .open(
            r#"<button onclick="draw(3)">Filter</button><ul id="list"></ul><script>
            const row = n => `<li><p>Sender ${n}</p><a href="/${n}">Subject ${n}</a></li>`;
            const draw = length => list.innerHTML = Array.from({ length }, (_, n) => row(n)).join("");
            draw(200);</script>"#,
        )
        .await;
    for max_tokens in (400..430).step_by(5) {
        for cursor in [None, Some("top")] {
            let arguments = json!({ "cursor": cursor, "max_tokens": max_tokens });
            let text = stage.done("snapshot", arguments).await;
            assert_eq!(text.matches("Sender").count(), text.matches("Subject").count());
        }
    }
    stage.click("Filter").await;
    has(&stage.click("Filter").await, &["+ Sender 2\n+ link \"Subject 2\""]);

    let text = "Words that use up the budget. ".repeat(150);
    let cut = "style='position:absolute;top:calc(100vh - 10px);line-height:80px'";
    let row = "<tr><td>Last row<td><button>Open</button>";
    stage.open(format!("<small>{text}</small><table {cut}>{row}</table>")).await;
    has(&stage.snapshot().await, &["Last row\nbutton \"Open\""]);
}
