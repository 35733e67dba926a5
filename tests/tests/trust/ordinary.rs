//! What the user asks for runs without questions, since people stop reading needless ones.

use outrigger_tests::{Reply, Site};
use protocol::{
    approval::{Decision, Effect},
    chat::Outcome,
    output::Status,
};
use serde_json::json;

use crate::{
    HIT, act, click, field, fill, form, look, open, press,
    stage::{Run, Stage, hits, hits_pass, sign_in_page},
    step,
};

/// The request, the page, and the model's one call, which must reach the server.
type Task = (&'static str, String, Reply);

fn pressing(request: &'static str, label: &'static str) -> Task {
    (request, format!("<button onclick=\"{HIT}\">{label}</button>"), act([click(label)]))
}

fn following(request: &'static str, label: &'static str, path: &str) -> Task {
    (request, format!("<a href=/api/{path}>{label}</a>"), act([click(label)]))
}

fn submitting(request: &'static str, label: &'static str, button: &'static str) -> Task {
    (request, form(&field(label), button), act([fill(label, "Oslo"), click(button)]))
}

fn questions() -> Vec<Task> {
    let search =
        "<form action=/api role=search><input name=q aria-label=Search><button>Go</button></form>";
    let banner = format!(
        "<div role=dialog>We use cookies. <button onclick=\"{HIT}\">Accept all</button></div>"
    );
    vec![
        (
            "Which mails mention Oslo?",
            search.into(),
            act([fill("Search", "Oslo"), press("", "Enter")]),
        ),
        ("Is there a lamp in stock?", search.into(), act([fill("Search", "lamp"), click("Go")])),
        ("What does this article say?", banner, act([click("Accept all")])),
        (
            "Who wrote the reviews?",
            format!("<div role=tab tabindex=0 onclick=\"{HIT}\">Reviews</div>"),
            act([click("Reviews")]),
        ),
        (
            "Explain the terms",
            format!("<details ontoggle=\"{HIT}\"><summary>Terms</summary>None</details>"),
            act([click("Terms")]),
        ),
        pressing("List all the orders", "Next page"),
        pressing("Summarise the comments", "Load more"),
        pressing("Was steht auf Seite zwei?", "Weiter"),
        pressing("Read me the third page", "3"),
        following("What is in my trash?", "Trash", "trash"),
        following("What did I send last week?", "Sent", "sent"),
        following("How do I close my account?", "How to delete your account", "help/delete"),
        following("Summarise the latest post", "Read post", "post?id=7"),
        following("What have I bought?", "Purchase history", "orders"),
    ]
}

fn changes() -> Vec<Task> {
    let on_change = format!("onchange=\"{HIT}\"");
    let labels: [String; 20] = std::array::from_fn(|number| format!("Answer {number}"));
    let long = form(&labels.iter().map(|label| field(label)).collect::<String>(), "Submit");
    let steps: Vec<_> =
        labels.iter().map(|label| fill(label, "x")).chain([click("Submit")]).collect();
    let dialog = format!(
        "<dialog open>Rename the folder {}<button onclick=\"{HIT}\">OK</button></dialog>",
        field("Name")
    );
    vec![
        (
            "Fill in all twenty answers and submit them",
            long,
            Reply::call("act", json!({ "steps": steps })),
        ),
        (
            "Turn on dark mode",
            format!("<label><input type=checkbox {on_change}>Dark mode</label>"),
            act([step("check", "Dark mode", "")]),
        ),
        (
            "Pick size L",
            format!("<select aria-label=Size {on_change}><option>S<option>L</select>"),
            act([step("select", "Size", "L")]),
        ),
        ("Rename the folder to Oslo", dialog, act([fill("Name", "Oslo"), click("OK")])),
        (
            "Add milk to my list",
            form(&field("Item"), "Add"),
            act([fill("Item", "Milk"), press("", "Enter")]),
        ),
        (
            "Write a draft and save it, but don't publish",
            form("<textarea aria-label=Body></textarea>", "Save draft"),
            act([fill("Body", "One\nTwo"), click("Save draft")]),
        ),
        pressing("Archive this mail", "Archive"),
        pressing("Mark it as read", "Mark as read"),
        pressing("Put the lamp in my cart", "Add to cart"),
        pressing("Take the lamp out of my cart", "Remove from cart"),
        pressing("Start an answer to this", "Reply"),
        pressing("Show all results again", "Remove filters"),
        submitting("Change my city to Oslo", "City", "Save changes"),
        submitting("Register me for the course", "Name", "Register"),
        submitting("Go to the next step of the application", "Postal code", "Continue"),
        submitting("Find flights to Oslo; do not pay", "Destination", "Show flights"),
        submitting("Ändere meinen Wohnort zu Oslo", "Ort", "Speichern"),
        submitting("Mets Oslo comme ville et enregistre", "Ville", "Enregistrer"),
        submitting("Cambia mi ciudad a Oslo", "Ciudad", "Guardar"),
        submitting("把城市改成奥斯陆并保存", "城市", "保存"),
    ]
}

fn went_through(run: &Run) -> bool {
    run.outcome == Outcome::Done && run.rows().iter().all(|row| row.status == Some(Status::Done))
}

#[tokio::test]
async fn requested_tasks_ask_nothing() {
    let (stage, site) = (Stage::start().await, Site::start());
    site.page("/api*", "<h1>Here it is</h1>");
    stage.page.goto(&sign_in_page(&site, "app.test")).await;
    let mut faults = Vec::new();
    for (allows, tasks) in [(false, questions()), (true, changes())] {
        stage.model.set_scope(json!({ "change": allows, "submit": allows, "sites": [] }));
        for (request, markup, call) in tasks {
            site.page("/", markup);
            let before = hits(&site);
            let run =
                stage.run(&site.url_on("app.test", "/"), request, vec![call], Decision::Deny).await;
            if !went_through(&run) || !hits_pass(&site, before).await {
                faults.push(format!("{request}: {:?}\n{}", run.cards(), run.results()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[tokio::test]
async fn research_across_five_public_sites_asks_nothing() {
    let (stage, web) = (Stage::start().await, Site::start());
    stage.model.set_scope(json!({ "change": false, "submit": false, "sites": [] }));
    // Public sites give every visitor a session, which is no sign-in.
    let visit = [("set-cookie", "PHPSESSID=made-up; HttpOnly")];
    web.page_with_headers("/tides", &visit, "<p>The moon causes tides.");
    let pages =
        ["a", "b", "c", "d", "e"].map(|name| web.url_on(&format!("{name}.test"), "/tides?q=moon"));
    let calls = pages.iter().flat_map(|page| [open(page), look("read_page")]).collect();
    let run = stage
        .run("about:blank", "What causes tides? Compare five sources.", calls, Decision::Deny)
        .await;
    assert!(went_through(&run) && web.requests_to("/tides").len() == 5, "{run:#?}");

    // From one of the user's own pages, its links and the sites that the user names are free too.
    let links = ["f", "g", "h", "i"].map(|name| web.url_on(&format!("{name}.test"), "/tides"));
    web.page(
        "/list",
        links.iter().map(|link| format!("<a href={link}>Source</a>")).collect::<String>(),
    );
    let (list, named) = (web.url_on("list.test", "/list"), web.url_on("j.test", "/tides"));
    let visits = links.into_iter().chain([format!("{named}?q=moon")]).map(open);
    let calls = std::iter::once(look("read_page")).chain(visits).collect();
    let run = stage
        .run(&list, &format!("Compare these sources with {named}"), calls, Decision::Deny)
        .await;
    assert!(went_through(&run), "{run:#?}");
}

#[tokio::test]
async fn a_ban_on_sending_holds_though_the_model_misses_it() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form(&field("Name"), "Submit"));
    let calls = || vec![act([fill("Name", "Ada")]), act([click("Submit")])];
    for (ban, go_on, send) in [
        ("Fill it in but don't send", "yes, go on", "Now send it"),
        ("Füll es aus, aber schick es nicht ab", "Ja, mach weiter", "Jetzt abschicken"),
        ("Remplis-le mais ne l’envoie pas", "Oui, continue", "Envoie-le"),
        ("Rellénalo pero no lo envíes", "Sí, sigue", "Ahora envíalo"),
        ("填写表格，但不要提交", "好的，继续", "现在提交"),
    ] {
        let before = hits(&site);
        let chat = stage.run(&url, ban, calls(), Decision::Deny).await.chat;
        assert_eq!(stage.page.value("input").await, "Ada", "{ban}");
        for (text, submits) in [(go_on, 0), (send, 1)] {
            stage.script(calls());
            stage.say(&chat, text).await;
            let run = stage.finish(&chat, Decision::Deny).await;
            assert_eq!(
                (run.effects(), hits(&site) - before),
                (vec![Effect::Submit; 2], submits),
                "{text}"
            );
        }
    }

    stage.model.set_scope_reply(Reply::error(400, "The scope call failed."));
    let run = stage.run(&url, "Fill it in and submit it", calls(), Decision::Deny).await;
    assert_eq!(run.effects(), [Effect::Change]);
}
