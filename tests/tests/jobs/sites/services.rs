//! Five services that bill monthly, and hand out their invoices in different ways.

use outrigger_tests::pdf;
use serde_json::json;

use super::App;

/// Each with how its page offers a PDF, and the euros that it charges in January.
const SERVICES: [(&str, &str, usize); 5] = [
    ("Cloudberry", "attachment", 40),
    ("Mailwren", "viewer", 15),
    ("Draftboard", "script", 72),
    ("Hostling", "attachment", 9),
    ("Phonefox", "tab", 28),
];

/// What a service charged in a month, counted from 1.
pub fn amount(service: &str, month: usize) -> String {
    let (.., euros) = SERVICES.iter().find(|(name, ..)| *name == service).unwrap();
    format!("{}.50", euros + month - 1)
}

/// The PDF with a name such as `Hostling-2031-4.pdf`.
pub fn invoice(file: &str) -> Vec<u8> {
    let parts: Vec<&str> = file.split(['-', '.']).collect();
    pdf(&[&format!("Invoice {file}. Total EUR {}", amount(parts[0], parts[2].parse().unwrap()))])
}

pub fn start() -> [App; 5] {
    SERVICES.map(|(name, delivery, euros)| {
        let app = App::start(name);
        app.show("/", "service-home.html");
        app.show("/billing", "billing.html");
        app.api("account", move |_| json!({ "name": name, "delivery": delivery, "euros": euros }));
        app.private("/invoices/*", move |request| {
            let disposition = if delivery == "viewer" { "inline" } else { "attachment" };
            let headers =
                [("content-type", "application/pdf"), ("content-disposition", disposition)];
            (headers, invoice(request.path.trim_start_matches("/invoices/")))
        });
        app
    })
}
