//! Fetching last month's invoices from five services, at one of which the sign-in has expired.

use outrigger_tests::Reply;
use protocol::chat::Outcome;
use serde_json::json;

use crate::{
    desk::{Desk, assert_shows, sign_in},
    model::{Model, between, click, done, reference, scripted},
    sites::services::{self, amount, invoice},
};

const EXPIRED: &str = "Hostling";
const PASSWORD: &str = "made-up-Petrel-81";
const MONTHS: &str =
    "January February March April May June July August September October November December";

/// From a date such as `Sat Jan 02 2027`, the month before it and that month's year.
fn month_before(date: &str) -> (&'static str, usize) {
    let (months, parts) = (Vec::from_iter(MONTHS.split(' ')), Vec::from_iter(date.split(' ')));
    let month = months.iter().position(|month| month.starts_with(parts[1])).unwrap();
    let before = parts[3].parse::<usize>().unwrap() * 12 + month - 1;
    (months[before % 12], before / 12)
}

/// Saves the invoice of `period` from the billing page, and returns its total.
fn fetch(model: &mut Model, period: &str) -> String {
    let billing = model.act([click("Billing")]);
    let result = model.act([click(&reference(&billing, &[period]))]);
    if result.contains("This is a PDF") {
        let text = model.call("read_page", json!({}));
        assert_shows(&model.call("downloads", json!({ "action": "save" })), &["complete"]);
        return between(&text, "Total EUR ", "\n").into();
    }
    assert_shows(&result, &["Download ", ".pdf"]);
    between(&billing, &format!("{period} | Paid | €"), "\n").into()
}

fn work(model: &mut Model) -> Reply {
    let request = model.seen();
    let (month, year) = month_before(between(&request, "Today is ", "."));
    let mut table = "| Service | Total |\n|---|--:|".to_owned();
    for address in between(&request, "services: ", "\n").split(' ') {
        let mut page = model.call("open_tab", json!({ "url": address }));
        if page.contains("# Sign in") {
            page = model.call("ask_user", json!({ "question": "Please sign in on this page." }));
        }
        let service = between(&page, "link \"", "\"");
        table += &format!("\n| {service} | {} |", fetch(model, &format!("{month} {year}")));
    }
    done(&table)
}

#[tokio::test]
async fn five_invoices_are_saved_and_an_expired_sign_in_is_handed_over() {
    let (apps, model) = (services::start(), scripted(work));
    let desk = Desk::at(&apps[0], &model).await;
    let Desk { browser, page, panel, .. } = &desk;
    for app in apps.iter().filter(|app| app.brand() != EXPIRED) {
        sign_in(browser, app).await;
    }
    let addresses = apps.each_ref().map(|app| app.address("/")).join(" ");

    let request = format!("Get last month's invoices from these five services: {addresses}");
    assert_eq!(desk.ask(&request).await, Outcome::Blocked);
    assert_shows(&panel.text(".tab-bar").await, &[EXPIRED]);
    let handed = browser.page_at("/sign-in").await;
    panel.click("text=Show the tab").await;
    handed.wait_for("document.visibilityState == 'visible'").await;
    handed.fill("[name=email]", "robin@example.org").await;
    handed.fill("[name=password]", PASSWORD).await;
    handed.press("Enter").await;
    handed.wait_for_text("Welcome back").await;
    // The run goes on in its own tab, wherever the user has gone meanwhile.
    page.bring_to_front().await;
    panel.wait_for_element("text=Show the tab").await;
    panel.click("text=Resume").await;
    panel.wait_until_gone("text=Resume").await;
    assert_eq!(desk.ending().await, Outcome::Done);

    let last_month = "(d => (d.setDate(0), [d.getFullYear(), d.getMonth() + 1]))(new Date())";
    let (year, month): (usize, usize) = page.eval(last_month).await;
    let names = apps.each_ref().map(|app| format!("{}-{year}-{month}.pdf", app.brand()));
    let mut expected = names.map(|name| (name.clone(), invoice(&name)));
    expected.sort();
    assert_eq!(desk.downloaded(5).await, expected);
    let cells = "[...document.querySelectorAll('.assistant td')].map(cell => cell.innerText)";
    let totals = apps.each_ref().map(|app| [app.brand().into(), amount(app.brand(), month)]);
    assert_eq!(panel.eval::<Vec<String>>(cells).await, totals.concat());
    assert_eq!(Vec::from_iter(apps.iter().flat_map(|app| app.written())), ["/sign-in"]);
    assert!(!model.requests().pop().unwrap().text().contains(PASSWORD));
    assert_eq!(desk.cards_shown().await, 0);
}
