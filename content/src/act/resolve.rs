//! Turns a target into elements.

use protocol::{
    page::{Entry, Match, Problem, Purpose, Resolution, rank},
    target::{Named, ROLES, Target, comparable},
};

use super::phrase::{Index, Occurrence};
use crate::{
    dom::{sight::*, *},
    element::{Identity, describe, facts, role, row, state},
    frames,
    read::{
        line::Line,
        walk::{Extent, Walk},
    },
    refs,
};

const MATCHES_SHOWN: usize = 8;

/// How well an element fits a name, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Name,
    /// The text that it shows, its placeholder, or our guess at its label.
    Alias,
    /// A link or button, where a field was wanted.
    OtherKind,
    Text,
    Role,

    PartOfText,
}

pub fn resolve(target: &Target, purpose: Purpose) -> Result<Resolution, Problem> {
    let only = |element: Option<Node>| {
        resolution(element.into_iter().map(|element| (Fit::Name, element)).collect())
    };
    Ok(match target {
        Target::Ref(number) => only(Some(refs::element(*number)?)),
        Target::Point(point) => into_frame(only(element_at(*point))),
        Target::Focused => into_frame(only(Some(focused()))),
        Target::Css(selector) => by_selector(selector, purpose)?,
        Target::Named(named) => by_name(named, purpose),
    })
}

fn resolution(mut found: Vec<(Fit, Node)>) -> Resolution {
    let best = found.iter().map(|(fit, _)| *fit).min();
    let seen = NodeSet::new();
    found.retain(|(fit, element)| {
        let keep = Some(*fit) == best && !seen.holds(element);
        if keep {
            seen.add(element);
        }
        keep
    });
    // A wrapper that is named after what it wraps is not a second candidate.
    if let [(_, outer), (_, inner)] = &found[..]
        && inner.is_within(outer)
    {
        found.remove(0);
    }
    let several = found.len() > 1;
    let matches = found
        .iter()
        .take(MATCHES_SHOWN)
        .filter_map(|(fit, element)| matched(element, *fit as u8, several));
    Resolution { matches: matches.collect(), total: found.len(), ..Resolution::default() }
}

pub fn matched(element: &Node, rank: u8, with_row: bool) -> Option<Match> {
    let row = with_row
        .then(|| row::context(element))
        .flatten()
        .filter(|row| row != Identity::of(element).label())
        .map(|row| format!(" in {}", protocol::target::quote(&row)));
    Some(Match {
        element: refs::of(element)?,
        line: describe(element) + &row.unwrap_or_default(),
        rank,
    })
}

/// A point or the focus that falls on a frame belongs to something inside it.
fn into_frame(mut found: Resolution) -> Resolution {
    let frame = found
        .matches
        .first()
        .and_then(|found| refs::node(found.element).ok())
        .filter(|node| node.matches(js!("iframe,frame")));
    found.frames.extend(frame.and_then(|frame| frames::slot(&frame)));
    found
}

fn by_selector(selector: &str, purpose: Purpose) -> Result<Resolution, Problem> {
    let query = selector.into();
    document().try_all(&query).map_err(|_| Problem::Selector(selector.into()))?;
    let mut all: Vec<Node> = document().all(&query).collect();
    if all.is_empty() {
        all = page_root().deep_all(&query);
    }
    let frames =
        if all.is_empty() { page_root().deep_all(js!("iframe,frame")) } else { Vec::new() };
    let fit = |element: Node| {
        (
            if purpose == Purpose::Attached || is_rendered(&element) {
                Fit::Name
            } else {
                Fit::Alias
            },
            element,
        )
    };
    let frames =
        frames.iter().filter(|frame| is_rendered(frame)).filter_map(frames::slot).collect();
    Ok(Resolution { frames, ..resolution(all.into_iter().map(fit).collect()) })
}

fn by_name(named: &Named, purpose: Purpose) -> Resolution {
    let wanted = comparable(&named.name);
    let controls = |lines: &[Line]| -> Vec<(Fit, Node)> {
        lines
            .iter()
            .filter_map(|line| {
                Some((control_fit(line, named, &wanted, purpose)?, line.node.clone()))
            })
            .collect()
    };
    let loose = matches!(purpose, Purpose::Look | Purpose::Attached);
    if named.within.is_none() && !loose {
        let lines = Walk::new(Extent::Whole).only_names().page().lines;
        let mut found = controls(&lines);
        if found.iter().any(|(fit, _)| *fit <= Fit::Alias) {
            prefer_dialog(&mut found);
            return Resolution { frames: frames::slots(&lines), ..resolution(found) };
        }
    }
    let walk = Walk::new(Extent::Whole).with_texts().page();
    let (lines, index) = (walk.lines, Index::new(walk.texts.unwrap_or_default()));
    let mut found = controls(&lines);
    let fits = index.find(&named.name).into_iter().filter(|found| found.whole || loose);
    if found.len() < 100 {
        found.extend(fits.take(500).filter_map(|occurrence| text_fit(occurrence, named, purpose)));
    }
    if found.is_empty() {
        found.extend(
            out_of_sight(named, &wanted, purpose).map(|element| (Fit::PartOfText, element)),
        );
    }
    if let Some(scope) = &named.within {
        let scopes = index.find(scope);
        found = super::scope::within(found, &scopes);
        if found.is_empty() && named.role.as_deref() == Some("cell") {
            let cells = super::cell::in_column(&wanted, &scopes);
            let cells = cells.into_iter().map(|cell| (Fit::Text, cell)).collect();
            found = super::scope::within(cells, &scopes);
        }
    }
    prefer_dialog(&mut found);
    let similar = if found.is_empty() { similar(&lines, named, &index) } else { Vec::new() };
    Resolution { similar, frames: frames::slots(&lines), ..resolution(found) }
}

/// Roles that people and models use for one another.
fn role_fits(wanted: Option<&str>, role: &str) -> bool {
    let typed = |role| matches!(role, "textbox" | "searchbox" | "combobox" | "spinbutton");
    wanted.is_none_or(|wanted| {
        wanted == role
            || typed(wanted) && typed(role)
            || role == "clickable" && matches!(wanted, "button" | "link")
    })
}

fn control_fit(line: &Line, named: &Named, wanted: &str, purpose: Purpose) -> Option<Fit> {
    let identity =
        line.identity().filter(|identity| role_fits(named.role.as_deref(), identity.role))?;
    if wanted.is_empty() {
        return named.role.is_some().then_some(Fit::Role);
    }
    let name = comparable(&identity.name);
    let is_cut_form = || {
        wanted.strip_suffix('…').is_some_and(|start| start.len() >= 20 && name.starts_with(start))
    };
    let exact_role = named.role.as_deref().is_none_or(|role| role == identity.role);
    let fit = if name == wanted || is_cut_form() {
        if exact_role { Fit::Name } else { Fit::Alias }
    } else if comparable(&identity.hint) == wanted.trim_matches(['(', ')'])
        && !identity.hint.is_empty()
        || role::is_field(identity.role)
            && line.node.attr(js!("placeholder")).is_some_and(|text| comparable(&text) == wanted)
    {
        Fit::Alias
    } else if ROLES.contains(&wanted) && wanted == identity.role {
        return Some(Fit::Role);
    } else {
        return None;
    };
    let suits = match purpose {
        Purpose::Edit => {
            role::is_field(identity.role)
                || role::is_toggle(identity.role)
                || role::entry(&line.node) != Entry::None
        }
        Purpose::Press => role::is_operable(identity.role),
        Purpose::Look | Purpose::Attached => true,
    };
    Some(if suits { fit } else { Fit::OtherKind })
}

fn text_fit(occurrence: Occurrence, named: &Named, purpose: Purpose) -> Option<(Fit, Node)> {
    let Occurrence { holder, whole } = occurrence;
    let changes = matches!(purpose, Purpose::Press | Purpose::Edit);
    let control = role::operated_by(&holder);
    let shown =
        || comparable(&text_of(&holder, named.name.len() * 4 + 200)) == comparable(&named.name);
    // A field's value is not its name, and a word of a sentence or of a button is not a target.
    if changes
        && (!shown() || control.as_ref().is_some_and(|control| is_fragment(&holder, control)))
    {
        return None;
    }
    // Waiting for a message must not be satisfied by the draft of it.
    let is_draft = || {
        holder.matches(js!("input,textarea"))
            && !comparable(&Identity::of(&holder).name).contains(&comparable(&named.name))
    };
    if is_draft() {
        return None;
    }
    let fit = if whole { Fit::Text } else { Fit::PartOfText };
    let around = |selector| Some((fit, holder.nearest(selector)?));
    match named.role.as_deref() {
        None | Some("text") => Some((
            fit,
            control
                .filter(|control| changes && role::of(control, &control.tag()).is_some())
                .unwrap_or(holder),
        )),
        Some("heading") => around(js!("h1,h2,h3,h4,h5,h6,[role=heading]")),
        Some("row") => around(js!("tr,li,[role=row]")),
        Some("cell") => around(js!("td,th,[role=cell],[role=gridcell],[role=columnheader]")),
        Some("dialog") => around(role::dialog_selector()),
        Some("image") => around(js!("img")),
        wanted => control
            .filter(|control| role_fits(wanted, Identity::of(control).role))
            .map(|control| (fit, control)),
    }
}

/// Whether `holder` is a word within the control's text, as "Delete" is in "Delete all".
fn is_fragment(holder: &Node, control: &Node) -> bool {
    let has_words =
        |node: Node| node.node_type() == TEXT && node.data().chars().any(char::is_alphabetic);
    let inner = holder.lineage().take_while(|node| node != control);
    holder.is_within(control)
        && inner
            .flat_map(|node| [node.previous_sibling(), node.next_sibling()])
            .flatten()
            .any(has_words)
}

/// Hidden file inputs take uploads, and `wait` may ask only that something is attached.
fn out_of_sight(named: &Named, wanted: &str, purpose: Purpose) -> impl Iterator<Item = Node> {
    let selector = match purpose {
        Purpose::Attached => js!("body :not(script,style)"),
        Purpose::Edit => js!("input[type=file]"),
        _ => js!(":not(*)"),
    };
    let fits =
        move |element: &Node| {
            let own_text = (element.element_count() == 0).then(|| element.text_content()).flatten();
            let name = element
                .matches(role::controls_selector())
                .then(|| Identity::of(element).label().to_owned());
            named.role.as_deref().is_none_or(|role| {
                role == "text" || role::of(element, &element.tag()) == Some(role)
            }) && [own_text, name].iter().flatten().any(|text| comparable(text) == wanted)
        };
    document().all(selector).filter(fits)
}

/// Behind a modal dialog, a control of the same name cannot be meant.
fn prefer_dialog(found: &mut Vec<(Fit, Node)>) {
    let in_modal = |(_, element): &(Fit, Node)| element.nearest(js!("[aria-modal=true]")).is_some();
    let best = found.iter().map(|(fit, _)| *fit).min();
    if found.len() > 1 && found.iter().any(|found| Some(found.0) == best && in_modal(found)) {
        found.retain(in_modal);
    }
    // Nor does it matter which of several links to one place is followed.
    let mut places = found.iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, element)| {
        facts::destination(element)
            .filter(|_| !element.attribute(js!("href")).is_some_and(|href| href.starts_with('#')))
    });
    if let Some(first @ Some(_)) = places.next()
        && places.all(|place| place == first)
    {
        found.retain(|(fit, _)| Some(*fit) == best);
        let at = found
            .iter()
            .position(|(_, link)| !is_unseen(link) && link.rect().overlaps(viewport()))
            .unwrap_or(0);
        *found = vec![found.swap_remove(at)];
    }
}

fn similar(lines: &[Line], named: &Named, index: &Index) -> Vec<String> {
    let mut controls: Vec<&Line> =
        lines.iter().filter(|line| role::is_operable(line.role())).collect();
    // If the row is there, the control most likely goes by another name in it.
    let scopes = named.within.as_ref().map(|scope| index.find(scope)).unwrap_or_default();
    let rows: Vec<Node> =
        scopes.iter().take(MATCHES_SHOWN).filter_map(|scope| row::of(&scope.holder)).collect();
    let is_in_row = |line: &&Line| rows.iter().any(|row| line.node.is_within(row));
    if controls.iter().any(is_in_row) {
        controls.retain(is_in_row);
    }
    let mut order = rank::best_first(&rank::scores(
        &named.name,
        controls.iter().map(|line| line.text.as_str()),
    ));
    if order.is_empty() {
        let usable = |at: &usize| {
            role_fits(named.role.as_deref(), controls[*at].role())
                && !state::is_disabled(&controls[*at].node)
        };
        order = (0..controls.len()).filter(usable).take(MATCHES_SHOWN).collect();
    }
    order
        .iter()
        .take(MATCHES_SHOWN)
        .filter_map(|&at| matched(&controls[at].node, 0, true))
        .map(|found| found.line)
        .collect()
}
