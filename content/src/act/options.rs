//! The options of native and custom dropdowns.

use protocol::{
    page::{Entry, Options, Problem},
    target::{comparable, quote},
    text::clip,
};

use super::{operate::announce_change, resolve::matched, watch};
use crate::{
    dom::{sight::*, *},
    element::{Identity, describe, name, role, state},
    read::walk::{Extent, Walk},
    refs,
};

const NAMES_SHOWN: usize = 30;

/// Whether an option, with its name, is the one wanted.
type Test<'a> = dyn Fn(&Node, &str) -> bool + 'a;

/// The options that `wanted` names whole or, failing that, the only one that it begins, as
/// "Paris" does "Paris, France".
fn fitting<'a>(options: &'a [(Node, String)], wanted: &str) -> Vec<&'a Node> {
    let key = comparable(wanted);
    let pick = |fits: &Test| -> Vec<&Node> {
        options.iter().filter(|(node, name)| fits(node, name)).map(|(node, _)| node).collect()
    };
    let begins = |name: &str| {
        name.split([',', '(', '–', '—', '·']).next().is_some_and(|start| comparable(start) == key)
    };
    let tiers: [&Test; 4] = [
        &|_, name| name == wanted,
        &|_, name| comparable(name) == key,
        &|node, _| node.tag() == "option" && node.string("value") == wanted,
        &|_, name| begins(name),
    ];
    tiers.into_iter().map(pick).find(|found| !found.is_empty()).unwrap_or_default()
}

pub fn choose_native(select: &Node, wanted: &str) -> Result<String, Problem> {
    let usable =
        select.nodes("options").into_iter().filter(|option| !option.matches(js!(":disabled")));
    let options: Vec<(Node, String)> =
        usable.map(|option| (option.clone(), state::option_name(&option))).collect();
    let one = |wanted: &str| match fitting(&options, wanted.trim())[..] {
        [first, ref rest @ ..]
            if rest.iter().all(|other| other.string("value") == first.string("value")) =>
        {
            Ok(first)
        }
        ref several => {
            let names: Vec<String> = if several.is_empty() {
                state::option_names(select)
            } else {
                several
                    .iter()
                    .map(|option| {
                        format!("{} (value {})", state::option_name(option), option.string("value"))
                    })
                    .collect()
            };
            let more = if names.len() > NAMES_SHOWN {
                format!(" and {} more", names.len() - NAMES_SHOWN)
            } else {
                String::new()
            };
            let listed: Vec<String> =
                names.iter().take(NAMES_SHOWN).map(|name| quote(&clip(name, 60))).collect();
            Err(Problem::NoOption {
                field: describe(select),
                wanted: quote(wanted),
                options: listed.join(", ") + &more,
            })
        }
    };
    let chosen: Vec<&Node> = match one(wanted) {
        Err(_) if select.flag("multiple") => {
            wanted.split([',', '\n']).map(one).collect::<Result<_, _>>()?
        }
        single => vec![single?],
    };
    select.invoke("focus", &[&object(r#"{"preventScroll":true}"#)]);
    select.put("selectedIndex", -1);
    chosen.iter().for_each(|option| option.put("selected", true));
    let value = state::value(select);
    announce_change(select);
    Ok(value)
}

/// The options on show after `control` was opened.
pub fn custom(control: &Node, wanted: &str, opened: bool) -> Options {
    let options = showing(control, opened);
    let typed = focused();
    let scroller =
        options.first().and_then(|(option, _)| option.lineage().take(6).find(is_scroller));
    Options {
        matches: fitting(&options, wanted)
            .into_iter()
            .take(8)
            .filter_map(|option| matched(option, 0, false))
            .collect(),
        names: options.iter().take(NAMES_SHOWN).map(|(_, name)| clip(name, 60)).collect(),
        search: (role::entry(&typed) == Entry::Line && !state::is_read_only(&typed))
            .then(|| refs::of(&typed))
            .flatten(),
        scroller: scroller
            .filter(|list| Slack::of(list).down > 1.0)
            .and_then(|list| refs::of(&list)),
    }
}

fn showing(control: &Node, opened: bool) -> Vec<(Node, String)> {
    let selector =
        js!("[role=option],[role^=menuitem],[role=treeitem],[role=radio],input[type=radio]");
    let usable = |option: &Node| is_rendered(option) && !state::is_disabled(option);
    let mut lists: Vec<Node> = [Some(control.clone()), opened.then(focused)]
        .iter()
        .flatten()
        .flat_map(|owner| {
            [js!("aria-controls"), js!("aria-owns")].map(|link| name::referenced(owner, link))
        })
        .flatten()
        .collect();
    // A web component's options are its host's children.
    lists.extend([Some(control.clone()), control.root().node("host")].into_iter().flatten());
    lists.extend(watch::rewritten().into_iter().filter(|root| opened && !control.is_within(root)));
    let under = |list: &Node| {
        list.deep_all(selector)
            .into_iter()
            .chain(list.matches(selector).then(|| list.clone()))
            .filter(usable)
            .collect::<Vec<_>>()
    };
    let named = |option: Node| (option.clone(), Identity::of(&option).label().to_owned());

    let seen = NodeSet::new();
    let mut first_time = |option: &Node| {
        !seen.holds(option) && {
            seen.add(option);
            true
        }
    };
    let mut options: Vec<Node> = lists.iter().flat_map(under).filter(&mut first_time).collect();
    if options.is_empty() && opened {
        options = page_root().deep_all(js!("[role=option]")).into_iter().filter(usable).collect();
    }
    if !options.is_empty() || !opened {
        return options.into_iter().map(named).collect();
    }
    // With no roles to go by, the options are whatever came into view.
    let lines = lists
        .iter()
        .filter(|list| !control.is_within(list) && is_visible(list))
        .flat_map(|list| Walk::new(Extent::From(None, 4000)).over(list).lines);
    let plain = lines
        .filter(|line| {
            !line.is_gap() && !role::is_field(line.role()) && line.role() != "scrollable"
        })
        .filter_map(|line| match line.identity() {
            Some(identity) => Some((line.node.clone(), identity.label().to_owned())),
            None => Some((line.node.parent()?, line.text)),
        });
    let is_part =
        |option: &Node| option.lineage().skip(1).take(3).any(|holder| seen.holds(&holder));
    plain.filter(|(option, _)| !is_part(option) && first_time(option)).collect()
}
