//! Searches and lists that cover the whole page.

use protocol::{
    intent::Candidate,
    page::{Entry, Hits, Scene, rank},
    text::clip,
};

use super::{
    line::*,
    walk::{Extent, Walk},
};
use crate::{
    dom::{sight::*, *},
    element::{facts, role, row, secret, state},
    frames, refs,
};

const HITS_SHOWN: usize = 12;

pub fn search(query: &str) -> Hits {
    let lines = Walk::new(Extent::Whole).page().lines;
    let searchable: Vec<String> =
        lines.iter().map(|line| [line.text.as_str(), &line.tail].concat()).collect();
    let mut scores = rank::scores(query, searchable.iter().map(String::as_str));
    // A control is also found by the text just before it, which is usually its row or label.
    let mut inherited = 0.0;
    for (score, line) in scores.iter_mut().zip(&lines) {
        if line.identity().is_none() {
            inherited = if line.text.len() < 120 { *score } else { 0.0 };
        } else {
            *score += inherited * if *score > 0.0 { 1.0 } else { 0.5 };
            inherited *= 0.7;
        }
    }
    let order = rank::best_first(&scores);
    // What scores far below the best is noise.
    let floor = order.first().map_or(0.0, |&best| scores[best] / 4.0);
    let order: Vec<usize> = order.into_iter().take_while(|&at| scores[at] >= floor).collect();
    Hits {
        best: order.iter().take(HITS_SHOWN).map(|&at| (scores[at], hit(&lines[at]))).collect(),
        total: order.len(),
        frames: frames::slots(&lines),
    }
}

fn hit(line: &Line) -> String {
    if line.identity().is_some() {
        return line.written(true);
    }
    let holder = line.node.nearest(js!("tr,[role=row]")).or_else(|| line.node.parent());
    [
        "text ",
        &protocol::target::quote(&line.text),
        &holder.map(|holder| refs::suffix(&holder)).unwrap_or_default(),
    ]
    .concat()
}

pub fn candidates(limit: usize) -> (Vec<Candidate>, Vec<protocol::page::Slot>) {
    let lines = Walk::new(Extent::Around(limit * 30)).page().lines;
    let mut usable: Vec<(usize, &Line)> = lines
        .iter()
        .filter(|line| role::is_operable(line.role()) && !state::is_disabled(&line.node))
        .enumerate()
        .collect();
    usable.sort_by_key(|(_, line)| line.zone != Zone::Visible);
    usable.truncate(limit);
    usable.sort_by_key(|(at, _)| *at);
    let usable: Vec<&Line> = usable.into_iter().map(|(_, line)| line).collect();
    let repeated = ambiguous(&usable);
    let candidate = |(line, repeated): (&Line, bool)| {
        let (element, identity) = (&line.node, line.identity()?);
        Some(Candidate {
            target: refs::of(element)?.to_string(),
            role: identity.role.into(),
            name: clip(identity.label(), 100),
            kind: facts::kind(element, identity.role),
            value: clip(&facts::summary(element), 200),
            options: if role::entry(element) == Entry::Select {
                state::option_names(element)
            } else {
                Vec::new()
            },
            in_viewport: line.zone == Zone::Visible,
            row: repeated.then(|| row::context(element)).flatten().unwrap_or_default(),
        })
    };
    (usable.into_iter().zip(repeated).filter_map(candidate).collect(), frames::slots(&lines))
}

pub fn links_to(address: &str) -> bool {
    let leads_there = |link: &Node| link.string("href") == address;
    document().all(js!("a[href],area[href]")).any(|link| leads_there(&link))
        || page_root().deep_all(js!("a[href]")).iter().any(leads_there)
}

pub fn scene(labels: bool, whole: bool) -> Scene {
    let (screen, scroller) = (viewport(), page_scroller());
    let document = protocol::page::Rect {
        x: -scroller.scroll_left(),
        y: -scroller.scroll_top(),
        width: scroller.scroll_width().max(screen.width),
        height: scroller.scroll_height().max(screen.height),
    };
    let area = if whole { document } else { screen };
    let mut scene = Scene { viewport: screen, document, pdf: super::is_pdf(), ..Scene::default() };
    // Masking must not depend on what a walk thinks visible or worth its budget.
    for element in page_root().deep_all(js!("input,textarea,iframe,frame,object,embed")) {
        if !element.rect().overlaps(area) || !is_rendered(&element) {
            continue;
        }
        if !element.matches(js!("input,textarea")) {
            scene.frames.extend(frames::slot(&element));
        } else if secret::of(&element).is_some() && !element.string("value").is_empty() {
            scene.secrets.push(element.rect());
        }
    }
    scene.secrets.extend(echoes(&secret::values()).into_iter().filter(|rect| rect.overlaps(area)));
    if labels {
        let lines = Walk::new(if whole { Extent::Whole } else { Extent::Around(0) }).page().lines;
        let controls = lines
            .iter()
            .filter(|line| role::is_operable(line.role()) && (whole || line.zone == Zone::Visible));
        scene.labels = controls
            .filter_map(|line| {
                Some((refs::of(&line.node)?, crate::act::aim::face(&line.node).rect()))
            })
            .collect();
    }
    scene
}

/// The boxes of text that repeats a secret, as some pages do to show a password.
fn echoes(secrets: &[String]) -> Vec<protocol::page::Rect> {
    let secrets: Vec<&String> = secrets.iter().filter(|secret| secret.len() >= 6).collect();
    let page =
        if secrets.is_empty() { String::new() } else { body().text_content().unwrap_or_default() };
    let repeats = |text: &str| secrets.iter().any(|secret| text.contains(*secret));
    if !repeats(&page) {
        return Vec::new();
    }
    let texts = Walk::new(Extent::Whole).with_texts().over(&page_root()).texts.unwrap_or_default();
    texts.iter().filter(|(_, text)| repeats(text)).map(|(node, _)| node.rect()).collect()
}
