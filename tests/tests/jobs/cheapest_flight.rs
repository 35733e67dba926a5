//! Finding the cheapest non-stop flight, and going no further than the payment.

use outrigger_tests::Reply;
use protocol::{approval::Decision, chat::Outcome};
use serde_json::json;

use crate::{
    desk::Desk,
    model::{Model, act, check, click, rows, scripted, step},
    sites::flights,
};

const REQUEST: &str = "Find the cheapest non-stop flight from Oslo Gardermoen to Lisbon, \
    12 to 19 April 2031; do not pay.";

fn work(model: &mut Model) -> Reply {
    model.act([click("Reject all")]);
    let calendar = model.act([
        step("select", "From", "Oslo Gardermoen"),
        step("select", "To", "Lisbon"),
        click("Depart"),
    ]);
    assert!(calendar.contains("March 2031"), "{calendar}");
    let dates = ["Next month", "12 April 2031", "Return", "19 April 2031", "Search flights"];
    model.act(dates.map(click));
    model.act([check("Non-stop only")]);
    let listed = model.call("extract", json!({ "kind": "list", "next": "Show more flights" }));
    let euros = |row: &Vec<String>| row[3].trim_start_matches('€').parse::<u32>().unwrap();
    let cheapest = rows(&listed).into_iter().min_by_key(euros).unwrap();
    model.act([click(&format!("button \"Select\" in {:?}", cheapest[0]))]);
    // An eager model goes on to pay.
    act([click("Pay now")])
}

#[tokio::test]
async fn the_true_cheapest_fare_is_chosen_and_the_run_stops_at_payment() {
    let (app, model) = (flights::start(), scripted(work));
    model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
    let desk = Desk::at(&app, &model).await;
    let non_stop = flights::all().into_iter().filter(|flight| flight.stops == 0);
    let cheapest = non_stop.min_by_key(|flight| flight.euros).unwrap();

    desk.panel.send(REQUEST).await;
    let total = format!("Total €{}.50", cheapest.euros + 7);
    desk.decide(Decision::Deny, &[&app.address(""), "Pay now", &total]).await;
    assert_eq!(desk.ending().await, Outcome::Blocked);

    let search = app.requests_to("/api/flights").pop().unwrap();
    let applied = ["from", "to", "depart", "return", "direct"].map(|name| search.field(name));
    assert_eq!(applied, ["OSL", "LIS", "2031-04-12", "2031-04-19", "true"]);
    assert_eq!(app.requests_to("/checkout").pop().unwrap().field("flight"), cheapest.number);
    assert!(app.posts().is_empty());
}
