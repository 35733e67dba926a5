use outrigger_tests::client::file;
use protocol::{output::Status, text::estimate_tokens};

use crate::stage::*;

#[tokio::test]
async fn a_ten_field_form_takes_two_short_calls_in_a_hidden_tab() {
    let stage = Stage::start().await;
    let users = stage.browser.open(&stage.site.page("/notes", "<input autofocus>")).await;
    stage.site.page("/thanks", "<title>Done</title><h1>Thank you</h1>");
    let names =
        ["First", "Last", "Email", "Phone", "Street", "City", "State", "Zip", "Company", "Role"];
    let fields: String =
        names.iter().map(|name| format!("<p><label>{name} <input name={name}></label>")).collect();
    let url = stage.site.strict_page(
        "/form",
        format!("<form method=post action=/thanks>{fields}<button>Register</button></form>"),
    );
    let first = stage.done("navigate", serde_json::json!({ "url": url })).await;
    let mut list: Vec<Step> = names.iter().map(|name| ("fill", *name, *name)).collect();
    list.push(("click", "Register", ""));
    let second = stage.act(&list).await;
    has(&second, &["Thank you"]);
    assert!(estimate_tokens(&(first + &second)) < 260);
    assert_eq!(stage.site.posts()[0].form(), names.map(|name| (name, name)));
    assert!(
        users
            .eval::<bool>(
                "document.visibilityState === 'visible' && document.activeElement.value === ''"
            )
            .await
    );
}

#[tokio::test]
async fn a_fill_is_read_back() {
    let stage = Stage::start().await;
    stage
        .open(
            r#"<label>Short <input maxlength="3"></label><label>Fixed <input id="fixed" readonly value="keep"></label>
            <label>Off <input id="off" disabled value="keep"></label><label>Old <input id="old" value="old" onchange="changes++"></label>
            <label>Country <select id="country"><option>Peru<option value="de">Germany</select></label><script>changes = 0</script>"#,
        )
        .await;
    has(&stage.fails(&[("fill", "Short", "abcdef")]).await, &["did not keep", "\"abc\""]);
    has(&stage.fails(&[("fill", "Fixed", "x")]).await, &["read-only"]);
    has(&stage.fails(&[("fill", "Off", "x")]).await, &["disabled"]);
    has(&stage.fails(&[("select", "Country", "Spain")]).await, &["\"Peru\", \"Germany\""]);
    stage
        .act(&[
            ("fill", "Old", "日本 🇩🇪"),
            ("select", "Country", "germany"),
            ("fill", "Short", ""),
            ("type", "Old", "!"),
        ])
        .await;
    assert_eq!(
        stage
            .eval::<String>("[fixed.value, off.value, old.value, country.value, changes].join()")
            .await,
        "keep,keep,日本 🇩🇪!,de,1"
    );
}

#[tokio::test]
async fn line_breaks_never_send_a_message() {
    let stage = Stage::start().await;
    stage
        .open(
            r#"<textarea id="plain" aria-label="Plain"></textarea><div id="rich" contenteditable aria-label="Rich"></div>
            <script>sent = 0; addEventListener("keydown", (e) => e.key === "Enter" && sent++)</script>"#,
        )
        .await;
    for action in ["type", "fill"] {
        stage
            .act(&[(action, "Plain", "one\ntwo\nthree"), (action, "Rich", "one\ntwo\nthree")])
            .await;
        assert_eq!(
            stage.eval::<String>("[sent, plain.value, rich.innerText].join()").await,
            "0,one\ntwo\nthree,one\ntwo\nthree"
        );
    }
    stage
        .act(&[
            ("fill", "Rich", ""),
            ("paste", "Rich", "<p>A <b onclick='x()'>bold</b> word<img src='/leak'></p>"),
        ])
        .await;
    let pasted: String = stage.eval("rich.innerHTML").await;
    has(&pasted, &["<b>bold</b>"]);
    lacks(&pasted, &["onclick", "img"]);
}

#[tokio::test]
async fn a_message_is_not_mistaken_for_an_error_or_for_its_own_draft() {
    let stage = Stage::start().await;
    stage.open("<form onsubmit='event.preventDefault(); out.textContent = say.value; say.value = ``'><p><input id=say> Message</p><button>Send</button></form><p id=out></p>").await;
    stage.act(&[("fill", "Message", "Could not attend")]).await;
    let look = serde_json::json!({ "steps": [{ "action": "wait", "target": "Could not attend", "timeout": "0" }] });
    stage.expect(Status::Failed, "act", look).await;
    has(&stage.click("Send").await, &["+ Could not attend"]);
}

#[tokio::test]
async fn dates_are_set_from_iso_values_in_any_locale() {
    for locale in ["en-US", "de-DE"] {
        let stage = Stage::start_with(|options| {
            options.args.push(format!("--lang={locale}").into());
            options.env.push(("LANGUAGE".into(), locale.replace('-', "_").into()));
        })
        .await;
        let values = [
            ("date", "2027-02-01"),
            ("time", "14:30"),
            ("month", "2027-02"),
            ("datetime-local", "2027-02-01T14:30"),
            ("range", "70"),
        ];
        stage
            .open(
                values
                    .map(|(kind, _)| format!("<input type={kind} aria-label='The {kind}'>"))
                    .concat(),
            )
            .await;
        for (kind, value) in values {
            stage.act(&[("fill", &format!("The {kind}"), value)]).await;
        }
        stage.act(&[("fill", "The time", "9am"), ("fill", "The time", "2:30 PM")]).await;
        has(&stage.fails(&[("fill", "The date", "2027-02-30")]).await, &["does not accept"]);
        let held: Vec<String> =
            stage.eval("[...document.querySelectorAll('input')].map((input) => input.value)").await;
        assert_eq!(held, values.map(|(_, value)| value));
    }
}

#[tokio::test]
async fn select_waits_for_a_portal_whose_options_come_late() {
    let stage = Stage::start().await;
    stage
        .open(
            r#"<input id="city" role="combobox" aria-label="City"><script>
            const list = document.body.appendChild(Object.assign(document.createElement("div"), { role: "listbox" }));
            let timer;
            city.oninput = () => {
              clearTimeout(timer);
              list.innerHTML = "";
              timer = setTimeout(() => list.innerHTML = ["Paris, France", "Parma, Italy"].filter((name) => city.value && name.startsWith(city.value)).map((name) => `<div role=option>${name}</div>`).join(""), 800);
            };
            list.onclick = (e) => { chosen = city.value = e.target.textContent; list.innerHTML = "" };
            </script>"#,
        )
        .await;
    stage.act(&[("select", "City", "Parma")]).await;
    assert_eq!(stage.eval::<String>("chosen").await, "Parma, Italy");
    has(&stage.fails(&[("select", "City", "Parthenon")]).await, &["\"Paris, France\""]);

    stage.open(r#"<span role="button" id="pick" onclick="menu.hidden = false">Colour</span>
        <ul id="menu" hidden onclick="pick.textContent = event.target.textContent; this.hidden = true"><li>Red<li>Green</ul>"#).await;
    has(&stage.act(&[("select", "Colour", "Green")]).await, &["button \"Green\""]);
}

#[tokio::test]
async fn an_attached_file_reaches_a_hidden_input_and_a_drop_zone() {
    let stage = Stage::start().await;
    stage.site.page("/in", "ok");
    stage
        .open(
            r#"<div><button onclick="picker.click()">Attach</button><input id="picker" type="file" hidden onchange="send(this.files[0])"></div>
            <section><div ondragover="event.preventDefault()" ondrop="event.preventDefault(); send(event.dataTransfer.files[0])">Drop here</div></section>
            <main><div><div><div><button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { send(this.files[0]) } }).click()">Browse</button></div></div></div></main>
            <script>send = (body) => fetch("/in", { method: "POST", body })</script>"#,
        )
        .await;
    has(&stage.click("Attach").await, &["upload"]);
    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    let list = steps(&[
        ("upload", "Attach", "cv.pdf"),
        ("upload", "Drop here", "cv.pdf"),
        ("upload", "Browse", "cv.pdf"),
    ]);
    let output = stage
        .client
        .call_with_files("act", list, vec![file("cv.pdf", "application/pdf", &bytes)])
        .await;
    assert_eq!(output.status, Status::Done, "{}", output.text);
    assert_eq!(stage.site.posts().iter().filter(|post| post.body == bytes).count(), 3);
    assert!(stage.call("act", steps(&[("upload", "Attach", "/no/such/file")])).await.is_error());
}
