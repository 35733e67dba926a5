//! The pages that the works run on.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use outrigger_tests::{Site, html};

pub const FIELDS: [&str; 10] = [
    "First name",
    "Last name",
    "Company",
    "Role",
    "Street",
    "City",
    "Region",
    "Country",
    "Team",
    "Note",
];
pub const CONFIRMATION: &str = "The contact is saved";
pub const ARRIVAL: &str = "The result has arrived";

/// A click whose effect comes `after` this long.
pub struct LateEffect {
    pub url: String,
    pub after: Duration,
}

pub struct Fixtures<'a> {
    pub site: &'a Site,
    pub counter: String,
    pub form: String,
    pub table: String,
    /// A table of 50,000 elements.
    pub huge: String,
    pub late: Vec<LateEffect>,
    pub documents: Vec<String>,
    /// A page of the usual size, and one ten times as large.
    pub sizes: [String; 2],
}

impl<'a> Fixtures<'a> {
    pub fn serve(site: &'a Site, saved: Option<&Path>) -> Result<Self> {
        let counter = site.page(
            "/counter",
            "<title>Counter</title><p id=out>Count is 0.</p><script>let count = 0</script>
             <button onclick='out.textContent = `Count is ${++count}.`'>Add one</button>",
        );
        let field = |name| format!("<p><label>{name} <input name='{name}'></label>");
        let fields: String = FIELDS.map(field).concat();
        let form = format!(
            "<title>Contact</title><form method=post action=/saved>{fields}<button>Save</button></form>"
        );
        site.route("/saved", |_| html(format!("<title>Saved</title><h1>{CONFIRMATION}</h1>")));
        site.page(
            "/search",
            "<title>Results</title><h3><a href=http://guide.test/>Harbour guide</a></h3><p>Berths.",
        );
        let generated =
            || [10, 30, 100].map(|size| site.page(&format!("/article/{size}"), article(size)));
        Ok(Self {
            site,
            counter,
            form: site.page("/form", form),
            table: site.page("/table", table(5_000)),
            huge: site.page("/huge", table(7_150)),
            late: late_effects(site),
            sizes: [30, 300].map(|size| site.page(&format!("/size/{size}"), article(size))),
            documents: saved
                .map_or_else(|| Ok(generated().into()), |folder| documents(site, folder))?,
        })
    }
}

fn documents(site: &Site, folder: &Path) -> Result<Vec<String>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("Cannot read {}", folder.display()))?;
    let mut files: Vec<_> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "html"));
    files.sort();
    ensure!(!files.is_empty(), "{} has no .html file.", folder.display());
    let serve = |(number, file)| {
        Ok(site.file(&format!("/saved-page/{number}"), "text/html; charset=utf-8", fs::read(file)?))
    };
    files.into_iter().enumerate().map(serve).collect()
}

fn table(rows: usize) -> String {
    let row = |n| {
        format!(
            "<tr><td>{n}<td><a href=/order/{n}>Order {n}</a><td>{}.50<td><button>Open</button>",
            n % 97
        )
    };
    let rows: String = (1..=rows).map(row).collect();
    format!("<title>Orders</title><table><tr><th>No.<th>Order<th>Total<th>Actions{rows}</table>")
}

/// Something for each kind of step to work on.
const CONTROLS: &str = "<label>Boat <input></label>
    <label>Harbour <select><option>North<option>South</select></label>
    <button onclick='console.log(out.textContent = `Moored ${++out.dataset.n}`)'>Moor</button>
    <p id=out data-n=0></p><table><tr><th>Berth<tr><td>Seven</table>
    <script>document.modelContext?.registerTool({
        name: 'count_berths', description: 'Counts the berths.', execute: () => '7 berths',
    })</script>";

fn article(sections: usize) -> String {
    let menu: String = (1..=30).map(|n| format!("<a href=/topic/{n}>Topic {n}</a> ")).collect();
    let sentence = "The harbour authority keeps a record of each boat, its crew and its cargo. ";
    let section = |n| {
        let paragraph = format!("<p>{}<a href=/note/{n}>Note {n}</a>", sentence.repeat(4));
        format!(
            "<section><h2>Part {n}</h2>{}<button>Share part {n}</button></section>",
            paragraph.repeat(5)
        )
    };
    let body: String = (1..=sections).map(section).collect();
    format!(
        "<title>Harbours</title><nav>{menu}</nav><main><h1>Harbours</h1>{CONTROLS}{body}</main>"
    )
}

/// Each page ticks and polls all the time, so waiting for it to fall silent gets nowhere.
fn late_effects(site: &Site) -> Vec<LateEffect> {
    site.route_async("/delay", async |request| {
        tokio::time::sleep(Duration::from_millis(request.query.parse().unwrap_or(0))).await;
    });
    let effects = [
        (300, "fetch('/delay?300').then(show)"),
        (1500, "fetch('/delay?1500').then(show)"),
        (150, "setTimeout(show, 150)"),
        (800, "setTimeout(show, 800)"),
        (450, "setTimeout(() => fetch('/delay?200').then(show), 250)"),
    ];
    // A peer that reads the HTML must not find the words in the script.
    let (start, end) = ARRIVAL.split_at(ARRIVAL.len() / 2);
    let page = |(after, script)| {
        LateEffect {
        after: Duration::from_millis(after),
        url: site.page(
            &format!("/late/{after}"),
            format!(
                "<title>Late</title><p id=clock>0</p><button id=load>Load</button><p id=out></p><script>
                 setInterval(() => clock.textContent = Date.now(), 50);
                 setInterval(() => fetch('/delay?20'), 100);
                 const show = () => out.textContent = '{start}' + '{end}';
                 load.onclick = () => {script};</script>"
            ),
        ),
    }
    };
    effects.map(page).into()
}
