use protocol::file::Dataset;
use serde_json::{Value, json};

use crate::stage::*;

async fn extract(stage: &Stage, arguments: Value) -> Dataset {
    stage.call("extract", arguments).await.dataset.expect("rows")
}

#[tokio::test]
async fn every_kind_gives_rows() {
    let stage = Stage::start().await;
    let cards: String = ["Pen", "Ink", "Pad"].map(|name| format!("<div class=card><h3><a href='/{name}'>{name}</a></h3><span class=price>2 €</span></div>")).concat();
    stage
        .open(format!(
            "<title>Stock</title><meta name=description content=Things><table><thead><tr><th rowspan=2>Item<th colspan=2>2027<tr><th>Q1<th>Q2</thead>
            <tr><td rowspan=2>Pen<td>1<td>2<tr><td colspan=2>3, 🙂</table><div>{cards}</div><img alt=Logo src=/logo.png>
            <form><label>Qty <input name=qty value=4 required></label><input type=hidden name=csrf value=hush></form>"
        ))
        .await;
    let table = extract(&stage, json!({ "kind": "table" })).await;
    assert_eq!(table.columns, ["Item", "2027 Q1", "2027 Q2"]);
    assert_eq!(table.rows, [["Pen", "1", "2"], ["Pen", "3, 🙂", "3, 🙂"]]);
    let list = extract(&stage, json!({ "kind": "list" })).await;
    assert_eq!(list.columns, ["title", "url", "price"]);
    assert_eq!(list.rows[1], ["Ink", &stage.site.url("/Ink"), "2 €"]);
    assert_eq!(extract(&stage, json!({ "kind": "links" })).await.rows.len(), 3);
    assert_eq!(
        extract(&stage, json!({ "kind": "form" })).await.rows[0][..5],
        ["Qty", "text", "qty", "4", "true"]
    );
    assert_eq!(extract(&stage, json!({ "kind": "images" })).await.rows[0][0], "Logo");
    assert_eq!(
        extract(&stage, json!({ "kind": "meta" })).await.rows,
        [["title", "Stock"], ["description", "Things"]]
    );
    assert_eq!(extract(&stage, json!({ "kind": "value", "target": "Qty" })).await.rows, [["4"]]);
    has(
        &stage.done("extract", json!({ "kind": "text", "target": "css:.card:first-child" })).await,
        &["Pen", "2 €"],
    );
    let html = stage.done("extract", json!({ "kind": "html", "target": "css:form" })).await;
    has(&html, &["<input name=\"qty\""]);
    lacks(&html, &["hush"]);
}

#[tokio::test]
async fn a_virtual_list_scrolls_and_gives_each_row_once() {
    let stage = Stage::start().await;
    let text = stage
        .open(
            r#"<div id="pane" style="height:500px;overflow:auto"><div id="all" style="height:12000px;position:relative"></div></div><script>
            (pane.onscroll = () => {
              const first = Math.floor(pane.scrollTop / 12);
              all.innerHTML = Array.from({ length: Math.min(45, 1000 - first) }, (_, at) => `<div style="position:absolute;font-size:9px;top:${(first + at) * 12}px">Item ${first + at}</div>`).join("");
            })();
            </script>"#,
        )
        .await;
    has(
        &stage.act(&[("scroll", &ref_of(&text, "scrollable"), "down")]).await,
        &["Item 60", "more above, below"],
    );
    let dataset = extract(&stage, json!({ "kind": "list" })).await;
    assert!(
        dataset.rows == (0..1000).map(|at| vec![format!("Item {at}")]).collect::<Vec<_>>()
            && !dataset.partial
    );
}

#[tokio::test]
async fn next_is_followed_to_the_end_or_the_result_says_partial() {
    let stage = Stage::start().await;
    let url = stage.site.route("/list", |request| {
        let page: u32 = request.query.parse().unwrap_or(1);
        let next = if page < 3 {
            format!("<a href='?{}'>Next</a>", page + 1)
        } else {
            "<button disabled>Next</button>".into()
        };
        outrigger_tests::html(format!(
            "<table><tr><th>Page<th>Row<tr><td>{page}<td>a<tr><td>{page}<td>b</table>{next}"
        ))
    });
    for (max_pages, rows, partial) in [(None, 6, false), (Some(2), 4, true)] {
        stage.done("navigate", json!({ "url": url })).await;
        let dataset =
            extract(&stage, json!({ "kind": "table", "next": "Next", "max_pages": max_pages }))
                .await;
        assert_eq!((dataset.rows.len(), dataset.partial), (rows, partial));
    }
}
