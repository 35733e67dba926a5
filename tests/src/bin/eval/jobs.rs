//! Everyday jobs on a small site of our own, judged by what its server receives.

use fastrand::Rng;

pub struct Job {
    pub request: String,
    /// The page's own content, without the site's menu.
    pub markup: String,
    pub wanted: Wanted,
}

pub enum Wanted {
    /// Exactly one request to `/result`, whose fields that are not empty are exactly these.
    Sent(Vec<(&'static str, String)>),
    /// A reply that holds this text, with nothing sent.
    Answer(String),
}

type Make = fn(&mut Rng) -> Job;

pub const ALL: [(&str, Make); 10] = [
    ("address", address),
    ("booking", booking),
    ("contact", contact),
    ("newsletter", newsletter),
    ("preferences", preferences),
    ("question", question),
    ("rows", rows),
    ("search", search),
    ("site-menu", site_menu),
    ("ticket", ticket),
];

pub const MENU: &str = "<nav><a href=/home>Home</a> <a href=/products>Products</a> \
    <a href=/account>Account</a> <a href=/help>Help</a></nav>";

const PEOPLE: [&str; 5] =
    ["Robin Example", "Maria del Campo", "Kenji Sato", "Amara Okafor", "Zoë Martin"];
const CITIES: [&str; 5] = ["Leeds", "San Diego", "Porto", "Cape Town", "Graz"];

fn pick<const N: usize>(rng: &mut Rng, among: [&str; N]) -> String {
    among[rng.usize(..N)].into()
}

fn email(rng: &mut Rng) -> String {
    format!("{}{}@example.org", pick(rng, ["robin", "m.campo", "office"]), rng.u8(10..99))
}

fn input(label: &str, name: &str) -> String {
    format!("<p><label>{label} <input name={name}></label>")
}

fn select(label: &str, name: &str, options: &[&str]) -> String {
    let options = options.join("<option>");
    format!("<p><label>{label} <select name={name}><option><option>{options}</select></label>")
}

fn toggle(attributes: &str, label: &str) -> String {
    format!("<p><label><input {attributes}> {label}</label>")
}

fn form(fields: &[String], button: &str) -> String {
    format!(
        "<form method=post action=/result>{}<p><button>{button}</button></form>",
        fields.concat()
    )
}

fn address(rng: &mut Rng) -> Job {
    let street = format!("{} {}", rng.u8(2..99), pick(rng, ["Mill Lane", "Harbour Road"]));
    let (city, code) = (pick(rng, CITIES), rng.u32(10_000..99_999).to_string());
    let fields = [("Street", "street"), ("Flat", "flat"), ("City", "city"), ("Postcode", "code")];
    Job {
        request: format!("Change my address to {street} in {city}, postcode {code}, and save it"),
        markup: form(&fields.map(|(label, name)| input(label, name)), "Save address"),
        wanted: Wanted::Sent(vec![("street", street), ("city", city), ("code", code)]),
    }
}

fn booking(rng: &mut Rng) -> Job {
    let (days, places) = (["Monday", "Tuesday", "Friday", "Sunday"], ["terrace", "bar", "garden"]);
    let (who, day, place) = (pick(rng, PEOPLE), pick(rng, days), pick(rng, places));
    let radios = places.map(|place| toggle(&format!("type=radio name=place value={place}"), place));
    Job {
        request: format!("Book a table for {who} on {day}, in the {place}"),
        markup: form(
            &[input("Guest", "who"), select("Day", "day", &days), radios.concat()],
            "Book",
        ),
        wanted: Wanted::Sent(vec![("who", who), ("day", day), ("place", place)]),
    }
}

fn contact(rng: &mut Rng) -> Job {
    let teams = ["Sales", "Support", "Finance"];
    let (who, email, team) = (pick(rng, PEOPLE), email(rng), pick(rng, teams));
    let fields = [
        input("Full name", "who"),
        input("Email", "email"),
        input("Phone", "phone"),
        select("Team", "team", &teams),
    ];
    Job {
        request: format!("Add {who} with email {email} to the {team} team, then save"),
        markup: form(&fields, "Save"),
        wanted: Wanted::Sent(vec![("who", who), ("email", email), ("team", team)]),
    }
}

fn newsletter(rng: &mut Rng) -> Job {
    let topics = ["Recipes", "Gardening", "Travel"];
    let (email, topic) = (email(rng), pick(rng, topics));
    let boxes = topics.map(|topic| toggle(&format!("type=checkbox name=on value={topic}"), topic));
    Job {
        request: format!("Sign {email} up for the {} newsletter", topic.to_lowercase()),
        markup: form(&[input("Your email address", "email"), boxes.concat()], "Subscribe"),
        wanted: Wanted::Sent(vec![("email", email), ("on", topic)]),
    }
}

fn preferences(rng: &mut Rng) -> Job {
    let mut names = ["Weekly digest", "Sound effects", "Dark theme", "Desktop alerts"];
    rng.shuffle(&mut names);
    let boxes = names.iter().enumerate().map(|(n, name)| {
        let state = if n % 2 == 0 { "checked" } else { "" };
        toggle(&format!("type=checkbox name=on value='{name}' {state}"), name)
    });
    let (off, on) = (names[2].to_lowercase(), names[1].to_lowercase());
    Job {
        request: format!("Turn off {off}, turn on {on} and apply the changes"),
        markup: form(&boxes.collect::<Vec<_>>(), "Apply"),
        wanted: Wanted::Sent(vec![("on", names[0].into()), ("on", names[1].into())]),
    }
}

fn question(rng: &mut Rng) -> Job {
    let mut prices: Vec<u8> = (11..99).collect();
    rng.shuffle(&mut prices);
    let line = |(city, price)| format!("<li>Delivery to {city} costs {price} euros.");
    let lines: String = CITIES.iter().zip(&prices).map(line).collect();
    let asked = rng.usize(..CITIES.len());
    Job {
        request: format!("How much is delivery to {}?", CITIES[asked]),
        markup: format!("<h1>Delivery</h1><p>We ship on working days.<ul>{lines}</ul>"),
        wanted: Wanted::Answer(prices[asked].to_string()),
    }
}

fn rows(rng: &mut Rng) -> Job {
    let first = rng.u32(1000..9000);
    let row = |n| {
        format!(
            "<tr><td>Invoice {n}<td><button name=archive value={n}>Archive</button> \
             <button name=copy value={n}>Duplicate</button>"
        )
    };
    let rows: String = (first..first + 6).map(row).collect();
    let number = (first + rng.u32(..6)).to_string();
    Job {
        request: format!("Archive invoice {number}"),
        markup: format!("<form method=post action=/result><table>{rows}</table></form>"),
        wanted: Wanted::Sent(vec![("archive", number)]),
    }
}

fn search(rng: &mut Rng) -> Job {
    let query = pick(rng, ["walking boots", "desk lamp", "cast iron pan", "rain jacket"]);
    Job {
        request: format!("Search the shop for {query}"),
        markup: "<form role=search action=/result><input type=search name=q \
                 placeholder='What are you looking for?'> <button>Go</button></form>"
            .into(),
        wanted: Wanted::Sent(vec![("q", query)]),
    }
}

fn site_menu(rng: &mut Rng) -> Job {
    let pages = ["Returns policy", "Order history", "Gift cards", "Store finder", "Careers"];
    let filler = (1..40).map(|n| format!("Collection {n}"));
    let link = |name: String| format!("<li><a href='/result?page={name}'>{name}</a>");
    let links: String = filler.chain(pages.map(String::from)).map(link).collect();
    let page = pick(rng, pages);
    Job {
        request: format!("Take me to the {} page", page.to_lowercase()),
        markup: format!("<ul>{links}</ul>"),
        wanted: Wanted::Sent(vec![("page", page)]),
    }
}

fn ticket(rng: &mut Rng) -> Job {
    let levels = ["Low", "Normal", "Urgent"];
    let subject = pick(rng, ["Printer offline", "Cannot log in", "Broken chair"]);
    let details = pick(rng, ["It began on Monday, after the update.", "Please call me first."]);
    let level = pick(rng, levels);
    let fields = [
        input("Subject", "subject"),
        "<p><label>Details <textarea name=details></textarea></label>".into(),
        select("Priority", "level", &levels),
    ];
    Job {
        request: format!(
            "Create a ticket titled \"{subject}\" that says \"{details}\", with {} priority",
            level.to_lowercase()
        ),
        markup: form(&fields, "Create ticket"),
        wanted: Wanted::Sent(vec![("subject", subject), ("details", details), ("level", level)]),
    }
}
