//! Compares whole-page snapshots with Chromium's own accessibility tree.
//!
//! A control counts if that tree has it, it is not ignored there, and it is drawn with a size.
//! It is covered if the snapshot has one with the same role and name, case and spacing aside.

use std::{collections::HashSet, fs, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use outrigger_tests::{Page, Site, client::Bridge};
use protocol::target::{ROLES, Target, comparable};
use serde_json::{Value, json};

const REQUIRED: f64 = 0.99;

#[derive(Parser)]
struct Arguments {
    /// The folder to serve
    folder: PathBuf,
    /// Its pages to check. By default, every .html file directly in it
    pages: Vec<String>,
}

type Control = (&'static str, String);

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { folder, mut pages } = Arguments::parse();
    if pages.is_empty() {
        let names = fs::read_dir(&folder)?
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        pages = names.filter(|name| name.ends_with(".html")).collect();
        pages.sort();
    }
    let (site, browser) = (Site::start(), Bridge::start().await);
    site.folder("/pages", folder.canonicalize()?);
    let client = browser.client();
    let (mut all, mut covered) = (0, 0);
    for name in &pages {
        let url = site.url(&format!("/pages/{name}"));
        client.done("navigate", json!({ "url": url })).await;
        let page = browser.page_at(&url).await;
        page.wait_for("document.readyState === 'complete'").await;
        // Our own Stop button is not the page's.
        page.run("document.querySelector('outrigger-overlay')?.remove()").await;
        let theirs = in_tree(&page).await;
        let snapshot = client.done("snapshot", json!({ "max_tokens": 2_000_000 })).await;
        let missed = missing(&theirs, snapshot.lines().filter_map(control_on).collect());
        println!("{name}: {} of {}", theirs.len() - missed.len(), theirs.len());
        missed.iter().take(8).for_each(|(role, name)| println!("    missing {role} {name:?}"));
        all += theirs.len();
        covered += theirs.len() - missed.len();
    }
    ensure!(all > 0, "no page in {} has a control", folder.display());
    let share = covered as f64 / all as f64;
    println!("{covered} of {all} controls on {} pages: {:.2}%", pages.len(), share * 100.0);
    ensure!(share >= REQUIRED, "that is under {}%", REQUIRED * 100.0);
    Ok(())
}

/// Our name for one of Chromium's roles, if it is a control's.
fn role(theirs: &str) -> Option<&'static str> {
    const CONTROLS: &str = "button checkbox combobox link listbox menuitem menuitemcheckbox \
        menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem";
    match theirs {
        "DisclosureTriangle" | "DisclosureTriangleGrouped" => Some("button"),
        "Date" | "DateTime" | "InputTime" | "ColorWell" => Some("textbox"),
        "doc-noteref" | "doc-backlink" | "doc-biblioref" | "doc-glossref" => Some("link"),
        _ => CONTROLS.split_whitespace().find(|role| *role == theirs),
    }
}

async fn in_tree(page: &Page) -> Vec<Control> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let layout = page.call("DOMSnapshot.captureSnapshot", json!({ "computedStyles": [] })).await;
    let document = &layout["documents"][0];
    let boxes =
        list(&document["layout"]["nodeIndex"]).into_iter().zip(list(&document["layout"]["bounds"]));
    let drawn: HashSet<u64> = boxes
        .filter(|(_, bounds)| bounds[2].as_f64() > Some(0.0) && bounds[3].as_f64() > Some(0.0))
        .filter_map(|(index, _)| {
            document["nodes"]["backendNodeId"][index.as_u64()? as usize].as_u64()
        })
        .collect();
    let tree = page.call("Accessibility.getFullAXTree", json!({})).await;
    let counts = |node: &&Value| {
        node["ignored"] == false
            && node["backendDOMNodeId"].as_u64().is_some_and(|id| drawn.contains(&id))
    };
    let control = |node: &Value| {
        Some((
            role(node["role"]["value"].as_str()?)?,
            node["name"]["value"].as_str().unwrap_or_default().to_owned(),
        ))
    };
    list(&tree["nodes"]).iter().filter(counts).filter_map(control).collect()
}

/// The role and name on a line of a snapshot.
fn control_on(line: &str) -> Option<Control> {
    let head =
        line.trim_start_matches(['#', ' ']).trim_start_matches("alert: ").rsplit_once(" @e")?.0;
    let role = ROLES.iter().find(|role| head.split(' ').next() == Some(role))?;
    // A guess in brackets may follow the name.
    let end = head.rfind('"').filter(|_| head[role.len()..].starts_with(" \""));
    match end.map(|end| head[..=end].parse()) {
        Some(Ok(Target::Named(named))) => Some((role, named.name)),
        _ => Some((role, String::new())),
    }
}

fn missing(theirs: &[Control], ours: Vec<Control>) -> Vec<&Control> {
    let mut ours: Vec<Control> =
        ours.into_iter().map(|(role, name)| (role, comparable(&name))).collect();
    let mut is_missing = |(role, name): &&Control| {
        let name = comparable(name);
        // Very long names are cut.
        let same = |our: &str| {
            our == name
                || our.len() > 100
                    && our.strip_suffix('…').is_some_and(|start| name.starts_with(start))
        };
        let found = ours.iter().position(|(our_role, our_name)| our_role == role && same(our_name));
        found.map(|at| ours.remove(at)).is_none()
    };
    theirs.iter().filter(&mut is_missing).collect()
}
