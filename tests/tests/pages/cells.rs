use protocol::output::Status;

use crate::stage::*;

/// A double click opens an editor over a cell, but not in the last column. Only numbers are kept,
/// and none above 99.
const GRID: &str = r#"<input id="elsewhere" autofocus>
    <table onmousedown="event.preventDefault()"><tr><th colspan=2>Item<th>Count ▲<th>Sum
    <tr><td rowspan=2>Ink<td>Blue<td>1<td>4<tr><td>Blue-black<td>2<td>8</table><script>
    ondblclick = ({ target: cell }) => {
      if (!cell.nextSibling) return;
      const editor = document.body.appendChild(document.createElement("input"));
      const { x, y } = cell.getBoundingClientRect();
      editor.style = `position: fixed; left: ${x}px; top: ${y}px`;
      editor.focus();
      editor.onkeydown = ({ key }) => {
        if (key !== "Enter") return;
        if (Number(editor.value)) cell.textContent = Math.min(editor.value, 99).toFixed(1);
        editor.remove();
        elsewhere.focus();
      };
    };</script>"#;

#[tokio::test]
async fn a_cell_is_filled_by_its_column_and_row_and_read_back() {
    let stage = Stage::start().await;
    stage.open(GRID).await;
    let fill = |target, value| [("fill", target, value)];
    has(&stage.act(&fill("cell \"Count\" in \"Blue-black\"", "7")).await, &["now shows \"7.0\""]);
    has(&stage.fails(&fill("cell \"Count\" in \"Blue\"", "many")).await, &["did not keep"]);
    has(&stage.fails(&fill("cell \"Sum\" in \"Blue\"", "9")).await, &["opened no editor"]);
    has(&stage.snapshot().await, &["Ink | Blue | 1 | 4", "Blue-black | 7.0 | 8"]);
    assert_eq!(stage.eval::<String>("elsewhere.value").await, "");
    let capped = steps(&fill("cell \"Count\" in \"Blue-black\"", "150"));
    has(&stage.expect(Status::Unknown, "act", capped).await, &["\"99.0\" instead"]);
}
