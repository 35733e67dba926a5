use serde_json::json;

use crate::stage::*;

fn widget(name: &str) -> String {
    format!(
        "<div style='height:400px'></div><label>{name} field <input id=f></label><button onclick='out.textContent=`{name} got ${{f.value}}`'>{name} go</button><p id=out></p>"
    )
}

#[tokio::test]
async fn one_snapshot_gives_working_refs_in_every_kind_of_frame() {
    let stage = Stage::start().await;
    let site = &stage.site;
    for name in ["Same", "Sibling", "Cross", "Deep"] {
        site.page(&format!("/{name}"), widget(name));
    }
    let frame = |host: &str, path: &str| {
        format!(
            "<iframe src='{}' style='padding:7px;border:5px solid'></iframe>",
            site.url_on(host, path)
        )
    };
    site.page(
        "/middle",
        format!("<div style='height:300px'></div>{}", frame("deep.test", "/Deep")),
    );
    site.page(
        "/top",
        [
            frame("a.shop.test", "/Same"),
            frame("b.shop.test", "/Sibling"),
            frame("other.test", "/Cross"),
            "<div style='height:1500px'></div>".into(),
            frame("other.test", "/middle"),
            frame("unresolvable.invalid", "/"),
            "<iframe srcdoc='<p>Inline words'></iframe>".into(),
        ]
        .concat(),
    );
    stage.done("navigate", json!({ "url": site.url_on("a.shop.test", "/top") })).await;
    stage.act(&[("wait", "Deep go", "")]).await;
    let text = stage.snapshot().await;
    has(&text, &["unreadable", "Inline words"]);
    for name in ["Same", "Sibling", "Cross", "Deep"] {
        let result = stage
            .act(&[
                ("fill", &ref_of(&text, &format!("{name} field")), "x"),
                ("click", &format!("{name} go"), ""),
            ])
            .await;
        has(&result, &[&format!("{name} got x")]);
    }
    has(&stage.done("read_page", json!({})).await, &["Deep got x"]);
    has(&stage.done("find", json!({ "query": "cross go" })).await, &["button \"Cross go\""]);
}

#[tokio::test]
async fn another_extensions_frame_leaves_the_page_usable() {
    let other = tempfile::tempdir().unwrap();
    let manifest = json!({
        "manifest_version": 3, "name": "Menu", "version": "1",
        "content_scripts": [{ "matches": ["http://*/*"], "js": ["menu.js"] }],
        "web_accessible_resources": [{ "resources": ["menu.html"], "matches": ["http://*/*"] }],
    });
    let script = "const add = () => document.body.append(Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html'), onload() { document.title = 'framed' } }));
        if (document.querySelector('[data-at-load]')) add(); else addEventListener('focusin', add, { once: true })";
    for (name, contents) in [
        ("manifest.json", manifest.to_string().as_str()),
        ("menu.js", script),
        ("menu.html", "Menu"),
    ] {
        std::fs::write(other.path().join(name), contents).unwrap();
    }
    let stage = Stage::start().await;
    stage
        .browser
        .cdp()
        .call("Extensions.loadUnpacked", json!({ "path": other.path() }))
        .await
        .unwrap();
    stage.site.page("/in", "Signed in");
    for (at, attribute) in ["data-at-load", ""].into_iter().enumerate() {
        stage.open(format!("<form {attribute} method=post action=/in><label>User <input name=user></label><label>Note <input name=note></label><button>Go on</button></form>")).await;
        stage.act(&[("click", "User", "")]).await;
        stage.page().await.wait_for("document.title === 'framed'").await;
        let result = stage
            .act(&[("fill", "User", "ada"), ("type", "Note", "hi there"), ("click", "Go on", "")])
            .await;
        has(&result, &["Signed in", "another extension"]);
        assert_eq!(stage.site.posts()[at].form(), [("user", "ada"), ("note", "hi there")]);
    }
}
