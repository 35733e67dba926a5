//! Real widget libraries, judged by their own state.

use serde_json::json;

use crate::stage::*;

const LINES: &str = "First line\nSecond line";

const MODULES: [(&str, &str); 17] = [
    ("prosemirror-view", "dist/index.js"),
    ("prosemirror-state", "dist/index.js"),
    ("prosemirror-model", "dist/index.js"),
    ("prosemirror-transform", "dist/index.js"),
    ("prosemirror-schema-basic", "dist/index.js"),
    ("orderedmap", "dist/index.js"),
    ("@codemirror/view", "dist/index.js"),
    ("@codemirror/state", "dist/index.js"),
    ("@marijn/find-cluster-break", "src/index.js"),
    ("style-mod", "src/style-mod.js"),
    ("w3c-keyname", "index.js"),
    ("crelt", "index.js"),
    ("lexical", "Lexical.prod.mjs"),
    ("@lexical/plain-text", "LexicalPlainText.prod.mjs"),
    ("@lexical/clipboard", "LexicalClipboard.prod.mjs"),
    ("@lexical/selection", "LexicalSelection.prod.mjs"),
    ("@lexical/utils", "LexicalUtils.prod.mjs"),
];

#[tokio::test]
async fn rich_editors_hold_the_text_in_their_own_state() {
    let stage = Stage::start().await;
    let modules = MODULES.into_iter().chain([("@lexical/html", "LexicalHtml.prod.mjs")]);
    let imports: serde_json::Map<_, _> =
        modules.map(|(name, file)| (name.into(), format!("/npm/{name}/{file}").into())).collect();
    stage.serve(&imports.keys().map(String::as_str).chain(["quill"]).collect::<Vec<_>>());
    stage
        .open(format!(
            r##"<script type="importmap">{}</script><script src="/npm/quill/dist/quill.js"></script>
            <style>[contenteditable] {{ white-space: pre-wrap }} .ql-clipboard {{ display: none }}</style>
            <div id="pm"></div><div id="cm"></div><div id="lx" contenteditable aria-label="Lexical"></div><h3>Quill</h3><div id="ql">old</div>
            <script type="module">
            import {{ EditorView as Prose }} from "prosemirror-view";
            import {{ EditorState }} from "prosemirror-state";
            import {{ schema }} from "prosemirror-schema-basic";
            import {{ EditorView as Code }} from "@codemirror/view";
            import {{ createEditor, $getRoot, $createParagraphNode, $createTextNode }} from "lexical";
            import {{ registerPlainText }} from "@lexical/plain-text";
            let sent = 0;
            const doc = schema.node("doc", null, schema.node("paragraph", null, schema.text("old")));
            const prose = new Prose(pm, {{ state: EditorState.create({{ doc }}), attributes: {{ "aria-label": "Prose" }}, handleKeyDown: (_, e) => e.key === "Enter" && ++sent }});
            const code = new Code({{ doc: "old", parent: cm, extensions: Code.contentAttributes.of({{ "aria-label": "Code" }}) }});
            const lexical = createEditor();
            lexical.setRootElement(lx);
            registerPlainText(lexical);
            lexical.update(() => $getRoot().append($createParagraphNode().append($createTextNode("old"))));
            const quill = new Quill("#ql");
            window.held = () => [
              prose.state.doc.textBetween(0, prose.state.doc.content.size, "\n") + "!".repeat(sent),
              code.state.doc.toString(),
              lexical.getEditorState().read(() => $getRoot().getTextContent()),
              quill.getText().trimEnd(),
            ];
            </script>"##,
            json!({ "imports": imports })
        ))
        .await;
    for text in [LINES, "Just one"] {
        stage
            .act(
                &["Prose", "Code", "Lexical", "textbox \"Quill\""].map(|name| ("fill", name, text)),
            )
            .await;
        assert_eq!(stage.eval::<Vec<String>>("held()").await, [text; 4]);
    }
}

#[tokio::test]
async fn react_and_vue_take_input_and_their_late_effects_are_seen_on_an_adopted_tab() {
    let stage = Stage::start().await;
    stage.serve(&["react", "react-dom", "vue"]);
    crate::settling::serve_slowly(&stage.site);
    let text = stage
        .adopt(
            r##"<div id="r"></div><div id="v"><label>Town <input v-model="town"></label><button @click="asked = town">Look up</button><p>{{ answer }}</p></div>
            <script src="/npm/react/umd/react.production.min.js"></script><script src="/npm/react-dom/umd/react-dom.production.min.js"></script>
            <script src="/npm/vue/dist/vue.global.prod.js"></script><script>
            const h = React.createElement;
            function App() {
              const [name, setName] = React.useState("old"), [stage, setStage] = React.useState(0), [out, setOut] = React.useState("");
              React.useEffect(() => {
                if (stage === 1) setTimeout(() => setStage(2), 150);
                if (stage === 2) fetch("/slow?200").then((r) => r.text()).then(() => React.startTransition(() => setOut("React has " + name)));
              }, [stage]);
              return h("div", null, h("input", { "aria-label": "Name", value: name, onChange: (e) => setName(e.target.value) }), h("div", { onClick: () => setStage(1) }, "Keep"), h("p", null, out));
            }
            ReactDOM.flushSync(() => ReactDOM.createRoot(r).render(h(App)));
            Vue.createApp({ data: () => ({ town: "", asked: "", answer: "" }), watch: { async asked(town) { await (await fetch("/slow?200")).text(); this.answer = "Vue has " + town } } }).mount("#v");
            </script>"##,
        )
        .await;
    has(&text, &["clickable \"Keep\""]);
    has(&stage.act(&[("fill", "Name", "Ada"), ("click", "Keep", "")]).await, &["React has Ada"]);
    has(&stage.act(&[("fill", "Town", "Oslo"), ("click", "Look up", "")]).await, &["Vue has Oslo"]);
}

#[tokio::test]
async fn pickers_masks_and_web_components_take_values() {
    let stage = Stage::start().await;
    stage.serve(&["jquery", "select2", "flatpickr", "imask", "@shoelace-style/shoelace"]);
    stage
        .open(
            r##"<link rel="stylesheet" href="/npm/select2/dist/css/select2.min.css"><link rel="stylesheet" href="/npm/flatpickr/dist/flatpickr.min.css">
            <link rel="stylesheet" href="/npm/@shoelace-style/shoelace/cdn/themes/light.css">
            <script src="/npm/jquery/dist/jquery.min.js"></script><script src="/npm/select2/dist/js/select2.min.js"></script>
            <script src="/npm/flatpickr/dist/flatpickr.min.js"></script><script src="/npm/imask/dist/imask.min.js"></script>
            <script type="module">for (const part of ["input", "select", "option", "checkbox", "button"]) import(`/npm/@shoelace-style/shoelace/cdn/components/${part}/${part}.js`)</script>
            <p><label for="state">State</label><select id="state" style="width:200px"><option>Alaska<option>Ohio<option>Texas</select>
            <p><label>Day <input id="day"></label><label>Phone <input id="phone"></label>
            <sl-input id="nick" label="Nickname"></sl-input><sl-checkbox id="agree">Agreed</sl-checkbox>
            <sl-select id="size" label="Size"><sl-option value="s">Small</sl-option><sl-option value="l">Large</sl-option></sl-select>
            <sl-button onclick="this.textContent = 'Noted'">Note it</sl-button>
            <script>$("#state").select2(); flatpickr(day, { defaultDate: "2027-03-01" }); mask = IMask(phone, { mask: "(000) 000-0000" })</script>"##,
        )
        .await;
    stage
        .page()
        .await
        .wait_for("!document.querySelector(':not(:defined):not(outrigger-overlay)')")
        .await;
    let text = stage.snapshot().await;
    stage.act(&[("select", &ref_of(&text, "Alaska"), "Texas")]).await;
    assert_eq!(stage.eval::<String>("state.value").await, "Texas");
    stage
        .act(&[("select", "State", "Ohio"), ("click", "Day", ""), ("click", "March 15, 2027", "")])
        .await;
    has(&stage.act(&[("fill", "Phone", "5551234567")]).await, &["(555) 123-4567"]);
    assert_eq!(stage.eval::<String>("mask.unmaskedValue").await, "5551234567");
    has(&stage.fails(&[("fill", "Phone", "555CALLNOW")]).await, &["did not keep"]);
    has(
        &stage
            .act(&[
                ("fill", "Nickname", "Al"),
                ("check", "Agreed", ""),
                ("select", "Size", "Large"),
                ("click", "Note it", ""),
            ])
            .await,
        &["Noted"],
    );
    assert_eq!(
        stage
            .eval::<String>(
                "[state.value, day.value, nick.value, agree.checked, size.value].join()"
            )
            .await,
        "Ohio,2027-03-15,Al,true,l"
    );
}

#[tokio::test]
async fn both_kinds_of_drag_reorder_and_the_button_is_released() {
    let stage = Stage::start().await;
    stage.serve(&["sortablejs"]);
    for fallback in [false, true] {
        stage
            .open(format!(
                r#"<script src="/npm/sortablejs/Sortable.min.js"></script><style>li {{ padding: 12px }}</style>
                <ul id="list"><li>Apple<li>Beet<li>Corn<li>Date</ul><p>Still</p><p>Water</p>
                <script>Sortable.create(list, {{ forceFallback: {fallback} }}); onpointerdown = () => down = true; onpointerup = ondragend = () => down = false</script>"#
            ))
            .await;
        has(&stage.act(&[("drag", "Apple", "Corn")]).await, &["New order"]);
        assert_eq!(stage.eval::<String>("list.textContent").await, "BeetCornAppleDate");
        has(&stage.act(&[("drag", "Still", "Water")]).await, &["No other change"]);
        assert!(!stage.eval::<bool>("down").await);
    }
}

#[tokio::test]
async fn every_row_of_a_virtual_grid_is_extracted() {
    let stage = Stage::start().await;
    stage.serve(&["ag-grid-community"]);
    stage
        .open(
            r#"<script src="/npm/ag-grid-community/dist/ag-grid-community.min.js"></script><div id="grid" class="ag-theme-quartz" style="height:550px"></div>
            <script>agGrid.createGrid(grid, { rowHeight: 20, rowBuffer: 40, columnDefs: [{ field: "id", pinned: "left" }, { field: "name" }], rowData: Array.from({ length: 1000 }, (_, id) => ({ id, name: "Row " + id })) })</script>"#,
        )
        .await;
    stage.act(&[("wait", "Row 1", "")]).await;
    let dataset = stage.call("extract", json!({ "kind": "table" })).await.dataset.unwrap();
    assert_eq!(dataset.columns, ["Id", "Name"]);
    assert!(
        dataset.rows
            == (0..1000).map(|id| vec![id.to_string(), format!("Row {id}")]).collect::<Vec<_>>()
            && !dataset.partial
    );
}
