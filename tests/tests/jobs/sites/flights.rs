//! A flight search whose results come ten at a time, and in no order of price.

use serde::Serialize;
use serde_json::json;

use super::App;

const AIRPORTS: [&str; 4] =
    ["Oslo Torp (TRF)", "Oslo Gardermoen (OSL)", "Lisbon (LIS)", "Lismore (LSY)"];

#[derive(Serialize)]
pub struct Flight {
    pub number: String,
    airline: &'static str,
    leaves: String,
    pub stops: usize,
    pub euros: usize,
}

/// Every flight with a stop is cheaper than the cheapest without, which comes late in the list.
pub fn all() -> Vec<Flight> {
    let flight = |at: usize| {
        let stops = usize::from(at % 4 == 1);
        Flight {
            number: format!("SK{}", 410 + at),
            airline: ["Skylark", "Northwing", "Tejo Air"][at % 3],
            leaves: format!("{:02}:{:02}", 5 + at / 3, at % 3 * 20),
            stops,
            euros: if stops > 0 { 90 + at } else { 184 + (at + 9) * 37 % 53 * 6 },
        }
    };
    (0..48).map(flight).collect()
}

pub fn start() -> App {
    let app = App::start("Skyfare");
    app.show("/", "flight-search.html");
    app.show("/flights", "flight-results.html");
    app.show("/checkout", "flight-checkout.html");
    app.api("airports", |_| json!(AIRPORTS));
    app.api("flights", |request| {
        let mut found = all();
        found.retain(|flight| flight.stops == 0 || request.field("direct") != "true");
        let page = found.iter().skip(request.field("skip").parse().unwrap()).take(10);
        json!({ "total": found.len(), "flights": page.collect::<Vec<_>>() })
    });
    app.api("fare", |request| {
        json!(all().iter().find(|flight| flight.number == request.field("flight")))
    });
    app
}
