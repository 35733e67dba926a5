//! The manual's examples of procedures, steps and settings.

use outrigger_tests::{Site, client::Bridge, manual::examples};
use protocol::{approval::Decision, backup::Backup, output::Status};

use crate::*;

#[tokio::test]
async fn every_example_in_the_manual_runs() {
    let (site, bridge) = (Site::start(), Bridge::start().await);
    contacts(&site);
    site.page("/contacts/new", CONTACT_FORM);
    let banner = "<button onclick=this.remove()>Accept cookies</button>";
    let row =
        |(name, stock): (&str, u32)| format!("<tr><td><a href=/item/{name}>{name}</a><td>{stock}");
    let rows = [("Kettle", 2), ("Mug", 40), ("Pan", 0)].map(row).concat();
    site.page("/stock", format!("{banner}<table><tr><th>Product<th>In stock{rows}</table>"));
    for (name, supplier) in [("Kettle", "Acme"), ("Pan", "Birch")] {
        site.page(
            &format!("/item/{name}"),
            format!("<main><h1>{name}</h1><p>Supplier: {supplier}</p><p>Price: <b><a href=/>$20</a></b></p></main>"),
        );
    }
    let client = bridge.client();
    client.set_policy(|_| Decision::Allow);
    let run = async |example: &str, given: &[(&str, &str)]| {
        let source = example
            .replace("https://example.com", &site.url(""))
            .replace("example.com", &site.url(""));
        let output = client.request(from_file(&source, given)).await;
        assert_eq!(output.status, Status::Done, "{}", output.text);
        output
    };
    let [contact, stock, price] = &examples("procedures.md", "yaml")[..] else {
        panic!("an example has no test")
    };
    run(contact, &[("full_name", "Ada")]).await;
    assert_eq!(
        (posted(&site, "name"), posted(&site, "team")),
        (vec!["Ada".into()], vec!["Sales".into()])
    );
    assert_eq!(
        run(stock, &[]).await.dataset.unwrap().to_csv(),
        "Product,Supplier\nKettle,Acme\nPan,Birch\n"
    );
    assert!(run(price, &[]).await.text.contains("price: $20"));
    assert!(client.progress().contains(&"The kettle is down to $20".into()));

    let form = CONTACT_FORM.replace("Team", "Country").replace("Support", "Germany");
    client.done("navigate", serde_json::json!({ "url": site.page("/country", form) })).await;
    client.done("act", examples("steps.md", "json")[0].parse().unwrap()).await;
    assert_eq!(posted(&site, "team"), ["Sales", "Germany"]);

    let (file, _) = Backup::from_file(&examples("safety.md", "json")[0]).unwrap();
    assert_eq!(file.settings["sensitiveHosts"][1], "*clinic*");
}
