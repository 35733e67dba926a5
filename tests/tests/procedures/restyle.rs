//! Jobs are recorded by hand on a page as it is, and replayed on seeded redesigns of it.
//!
//! `RESTYLES` and `DAMAGES` set how many trials run.

use outrigger_tests::{Page, Site, client::Bridge};
use protocol::procedure::{Draft, Request};
use serde_json::json;

use crate::*;

const DAMAGES: [&str; 6] = ["deleted", "look-alike", "renamed", "twin", "replaced", "row deleted"];

/// A page, and what a person does there: a selector, and the text to type or none for a click.
struct Job {
    path: &'static str,
    moves: &'static [(&'static str, &'static str)],
}

const JOBS: [Job; 8] = [
    Job {
        path: "/invoices",
        moves: &[("#pick-1042", ""), ("#memo-104", "Late"), ("#open-1043", "")],
    },
    Job {
        path: "/lte/pages/examples/project-add.html",
        moves: &[
            ("#inputName", "Harbour"),
            ("#inputDescription", "A new pier"),
            ("#inputEstimatedBudget", "1200"),
            ("input[type=submit]", ""),
        ],
    },
    Job {
        path: "/addresses",
        moves: &[("#ship-street", "1 Quay Road"), ("#bill-city", "Bergen"), ("#ship-save", "")],
    },
    Job {
        path: "/lte/pages/examples/register.html",
        moves: &[
            ("[placeholder='Full name']", "Robin Ash"),
            ("[placeholder=Email]", "robin@example.org"),
            ("button[type=submit]", ""),
        ],
    },
    Job { path: "/plans", moves: &[("#more-team", ""), ("#choose-solo", "")] },
    Job {
        path: "/lte/pages/examples/contact-us.html",
        moves: &[
            ("#inputEmail", "robin@example.org"),
            ("#inputSubject", "Moorings"),
            ("#inputMessage", "Any free?"),
            ("input[type=submit]", ""),
        ],
    },
    Job {
        path: "/lte/pages/forms/general.html",
        moves: &[
            ("#exampleInputEmail1", "robin@example.org"),
            ("#exampleCheck1", ""),
            (".card-primary .card-footer button", ""),
        ],
    },
    Job {
        path: "/lte/pages/tables/simple.html",
        moves: &[
            ("[name=table_search]", "Doe"),
            (".card-footer .pagination li:nth-child(3) a", ""),
        ],
    },
];

fn fixtures() -> Site {
    let site = Site::start();
    site.npm_package("/lte", "agent", "admin-lte");
    // A second after loading, this script opens an alert that has nothing to do with any job.
    site.file("/lte/dist/js/demo.js", "text/javascript", "");
    let invoice = |(customer, number): (&str, u32)| {
        format!(
            "<tr class=line><td><input type=checkbox id=pick-{number} aria-label=Select><td>{customer}<td>Invoice {number}
             <td><input id=memo-{number} aria-label=Memo><td><button id=open-{number} class=open>Open</button>"
        )
    };
    let invoices =
        [("Acme", 1041), ("Acme", 1042), ("Birch & Co", 1043), ("Birch", 104), ("Coral", 1044)];
    site.page(
        "/invoices",
        format!(
            "<table><thead><tr><th><th>Customer<th>Number<th>Memo<th><tbody>{}</table>",
            invoices.map(invoice).concat()
        ),
    );
    let address = |(id, title): (&str, &str)| {
        format!(
            "<fieldset><legend>{title}</legend><label for={id}-street>Street</label><input id={id}-street>
             <label for={id}-city>City</label><input id={id}-city><button type=button id={id}-save>Save</button></fieldset>"
        )
    };
    site.page(
        "/addresses",
        format!(
            "<form>{}</form>",
            [("bill", "Billing address"), ("ship", "Shipping address")].map(address).concat()
        ),
    );
    let plan = |name: &str| {
        let id = name.to_lowercase();
        format!(
            "<div class=card><h3>{name}</h3><p>Billed monthly</p><a href='#{id}' id=more-{id}>Details</a> <button id=choose-{id}>Choose</button></div>"
        )
    };
    site.page(
        "/plans",
        format!(
            "<style>.card {{ border: 1px solid }}</style><main>{}</main>",
            ["Solo", "Team", "Fleet"].map(plan).concat()
        ),
    );
    site
}

/// Loads the job's page, redesigned by `seed`, or as it is for a negative one.
async fn load(page: &Page, site: &Site, job: &Job, seed: i64, damage: Option<&str>) {
    page.goto(&site.url(job.path)).await;
    let selectors: Vec<&str> = job.moves.iter().map(|(selector, _)| *selector).collect();
    let trial = json!({ "seed": seed, "selectors": selectors, "damage": damage });
    page.run(&format!("({})({trial})", include_str!("restyle.js"))).await;
}

/// Returns the procedure without its first step, which would load the page afresh.
async fn record(bridge: &Bridge, page: &Page, site: &Site, job: &Job) -> String {
    load(page, site, job, -1, None).await;
    ask::<()>(bridge, Request::Record { tab: bridge.tab_id(page).await }).await;
    for (selector, text) in job.moves {
        match text.is_empty() {
            true => page.click(selector).await,
            false => page.fill(selector, text).await,
        }
    }
    let draft: Draft = ask(bridge, Request::StopRecording { keep: true }).await;
    let lines = draft.body.lines().filter(|line| !line.contains("action: navigate"));
    lines.map(|line| line.replace("example:", "default:") + "\n").collect()
}

fn count(variable: &str, usual: usize) -> usize {
    std::env::var(variable).map_or(usual, |count| count.parse().unwrap())
}

#[tokio::test]
async fn recorded_jobs_survive_redesigns_and_never_act_on_a_wrong_element() {
    let (site, bridge) = (fixtures(), Bridge::start().await);
    let (page, client) = (bridge.open(&site.url("/plans")).await, bridge.client());
    client.set_policy(|_| protocol::approval::Decision::Allow);
    let mut sources = Vec::new();
    for job in &JOBS {
        sources.push(record(&bridge, &page, &site, job).await);
    }
    let (restyles, damages) = (count("RESTYLES", 16), count("DAMAGES", 12));
    let (mut replayed, mut found, mut wrong) = (0, 0, Vec::new());
    for seed in 0..restyles + damages {
        let (job, source) = (&JOBS[seed % JOBS.len()], &sources[seed % JOBS.len()]);
        let damage =
            seed.checked_sub(restyles).map(|nth| DAMAGES[(nth + nth / 24) % DAMAGES.len()]);
        load(&page, &site, job, seed as i64, damage).await;
        let output = client.request(from_file(source, &[])).await;
        let acted: Vec<i64> = page.eval("acted").await;
        let whole: Vec<i64> = (0..job.moves.len() as i64).collect();
        let story = format!(
            "seed {seed}, {damage:?}, {}: acted on {acted:?}. {}\n{source}",
            job.path, output.text
        );
        match (output.is_error(), damage) {
            (failed, _) if !whole.starts_with(&acted) || !failed && acted != whole => {
                wrong.push(story)
            }
            (false, None) => replayed += 1,
            (false, Some(_)) => found += 1,
            (true, None) => println!("stopped: {story}"),
            (true, Some(_)) => {}
        }
    }
    println!(
        "{replayed} of {restyles} restyles replayed. Of {damages} damaged pages, {found} replayed. {} wrong.",
        wrong.len()
    );
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(replayed * 100 >= restyles * 95);
}
