//! Narrows a page's controls to the few that are worth a small model's choice.

use std::cmp::Reverse;

use protocol::{
    intent::{Candidate, ControlKind},
    text::clip,
};

use super::{
    board::Control,
    request::{Request, is_among, is_filler, words},
};

/// How many controls the model chooses among.
const MAX_CONTROLS: usize = 20;

/// Leaves one way to do each thing. A list stands for its options. A tab or a title bar often takes
/// its name from the one control inside it, which comes next and stands for it.
pub fn without_doubles(mut page: Vec<Candidate>) -> Vec<Candidate> {
    let options: Vec<String> = page.iter().flat_map(|list| list.options.clone()).collect();
    page.retain(|control| control.role != "option" || !options.contains(&control.name));
    page.reverse();
    page.dedup_by(|outer, inner| {
        let wraps = is_among(&outer.role, "tab treeitem menuitem clickable draggable")
            && outer.role != inner.role
            && outer.name == inner.name;
        if wraps && outer.role == "tab" && inner.kind == ControlKind::Link {
            (inner.role, inner.kind) = (outer.role.clone(), outer.kind);
        }
        wraps
    });
    page.reverse();
    page
}

/// A control that is out of sight is looked for behind tabs and sections first, since opening
/// those does no harm. Any other control gets one guess at most.
pub fn keep_to_disclosures(request: &Request, controls: &mut Vec<Control>, has_guessed: bool) {
    let discloses = |control: &Control| control.facts.kind == ControlKind::Disclosure;
    if has_guessed || controls.iter().any(discloses) {
        controls
            .retain(|it| discloses(it) || it.mention.is_some() || shared_words(request, it) > 0);
    }
}

fn shared_words(request: &Request, control: &Control) -> usize {
    let is_said = |word: &str| !is_filler(word) && request.words.iter().any(|it| it.text == word);
    words(&label(&control.facts)).iter().filter(|word| is_said(&word.text)).count()
}

/// Keeps the controls that best fit the request, in page order.
pub fn best(request: &Request, controls: Vec<Control>) -> Vec<Control> {
    let score = |control: &Control| {
        let shared = shared_words(request, control);
        let is_link = control.facts.kind == ControlKind::Link;
        (
            control.mention.is_some(),
            shared * 4 + usize::from(!is_link) * 2 + usize::from(control.facts.in_viewport),
        )
    };
    let mut ranked: Vec<(usize, Control)> = controls.into_iter().enumerate().collect();
    ranked.sort_by_cached_key(|(_, control)| Reverse(score(control)));
    ranked.truncate(MAX_CONTROLS);
    ranked.sort_by_key(|(position, _)| *position);
    ranked.into_iter().map(|(_, control)| control).collect()
}

pub fn label(control: &Candidate) -> String {
    let name = clip(if control.name.is_empty() { &control.role } else { &control.name }, 60);
    if control.row.is_empty() { name } else { format!("{name} ({})", clip(&control.row, 40)) }
}
