//! The page as a small model sees it: the few controls that fit the request, each under a name of
//! its own, and what is left to do. It only ever withholds steps, and never forces one.

use std::{cmp::Reverse, collections::BTreeMap};

use protocol::{
    intent::{Candidate, ControlKind},
    text::clip,
};

use super::{
    asked::{self, Mention, Sort},
    request::{Request, Span, is_among, is_filler, overlap, words},
    values,
};

/// How many controls the model chooses among.
const MAX_CONTROLS: usize = 20;

pub struct Control {
    pub name: String,
    pub sort: Sort,
    pub facts: Candidate,
    pub mention: Option<Mention>,
    /// It is a button whose turn has not come.
    pub waits: bool,
}

/// A part of the request that has not been carried out.
pub struct Left {
    pub text: String,
    span: Span,
    /// `None` for a clause that names no control on the page.
    sort: Option<Sort>,
    /// Buttons wait for it.
    firm: bool,
    submits: bool,
}

#[derive(Default)]
pub struct Board {
    pub controls: Vec<Control>,
    /// In the order in which it is to be done.
    pub left: Vec<Left>,
    /// The name given to each ref.
    names: BTreeMap<String, String>,
    /// The refs that were operated, or passed over for a control that the request names.
    closed: Vec<String>,
    /// The parts of the request that were carried out, and by what sort of control.
    spent: Vec<(Span, Option<Sort>)>,
    /// The values that were typed.
    pub typed: Vec<Span>,
    /// The latest step was a click on a button or link.
    pressed: bool,
    /// The ref of the button that hands in the form, where the request names none.
    submit: Option<String>,
}

impl Board {
    pub fn update(&mut self, request: &Request, page: Vec<Candidate>) {
        let mut page = without_wrappers(page);
        let repeats = request.says(request.all(), "twice times again until");
        let is_button = |control: &Candidate| Sort::of(control) == Sort::Button;
        page.retain(|control| is_button(control) || !self.closed.contains(&control.target));
        let mut mentions = asked::mentions(request, &page, &|span, sort| self.is_free(span, sort));
        self.infer_submit(request, &page, &mut mentions);
        let mut controls: Vec<Control> = page
            .into_iter()
            .zip(mentions)
            .map(|(facts, mention)| Control {
                name: String::new(),
                sort: Sort::of(&facts),
                facts,
                mention,
                waits: false,
            })
            .collect();
        let unplaced = self.unplaced(request, &controls);
        self.pass_over(request, &controls, &unplaced);
        controls.retain(|control| match &control.mention {
            Some(mention) => !mention.hands_off,
            None => repeats || !self.closed.contains(&control.facts.target),
        });
        self.controls = best(request, controls);
        self.name_controls();
        self.list_left(unplaced);
    }

    pub fn spent(&self) -> impl Iterator<Item = Span> {
        self.spent.iter().map(|(span, _)| span.clone())
    }

    fn is_free(&self, span: &Span, sort: Sort) -> bool {
        // "Search" may name both a field and its button.
        let rivals = |other: Option<Sort>| {
            other.is_none_or(|other| (other == Sort::Text) == (sort == Sort::Text))
        };
        !self.spent.iter().any(|(spent, by)| overlap(spent, span) && rivals(*by))
            && !self.typed.iter().any(|typed| overlap(typed, span))
    }

    /// "Log in as Ada" names no button, and means the one that follows the fields.
    fn infer_submit(
        &mut self,
        request: &Request,
        page: &[Candidate],
        mentions: &mut [Option<Mention>],
    ) {
        let named = |at: usize| mentions[at].is_some() && Sort::of(&page[at]) == Sort::Button;
        if self.pressed || (0..page.len()).any(named) || !asked::hands_in(request) {
            return;
        }
        let first_field = mentions.iter().position(Option::is_some);
        let mut buttons =
            page[first_field.unwrap_or_default()..].iter().filter(|it| asked::submits(it));
        let button = buttons.next().filter(|_| first_field.is_some() || buttons.next().is_none());
        self.submit = self.submit.take().or(button.map(|button| button.target.clone()));
        match page.iter().position(|control| Some(&control.target) == self.submit.as_ref()) {
            Some(at) => {
                let end = request.text.len();
                mentions[at] = Some(Mention { span: end..end, whole: false, hands_off: false });
            }
            None => self.submit = None,
        }
    }

    /// The literals and the clauses of the request that no control accounts for.
    fn unplaced(&self, request: &Request, controls: &[Control]) -> Vec<Left> {
        let mentioned = controls.iter().filter_map(|control| Some(&control.mention.as_ref()?.span));
        let spent = self.spent.iter().map(|(span, _)| span);
        let placed: Vec<&Span> = mentioned.chain(spent).chain(&self.typed).collect();
        let is_open = |span: &&Span| !placed.iter().any(|placed| overlap(placed, span));
        let has_field = controls.iter().any(|control| control.sort == Sort::Text)
            && !asked::only_clicks(request);
        let left = |span: &Span, text, sort, firm| Left {
            text,
            span: span.clone(),
            sort,
            firm,
            submits: false,
        };
        let quote = |span: &Span| format!("\"{}\"", clip(&request.text[span.clone()], 40));
        // With no field to take it, a literal is a control that is not in sight yet.
        let literals = request
            .literals
            .iter()
            .filter(is_open)
            .filter(|span| has_field || is_open(&&request.clause_at(span)));
        let literals = literals
            .map(|span| left(span, quote(span), has_field.then_some(Sort::Text), has_field));
        let is_empty_field = |it: &Control| it.sort == Sort::Text && it.facts.value.is_empty();
        let likely = match !self.pressed && controls.iter().any(is_empty_field) {
            true => values::standing_out(request),
            false => Vec::new(),
        };
        let likely = likely
            .iter()
            .filter(is_open)
            .filter(|span| !asked::points(request, &request.clause_at(span)));
        let likely = likely.map(|span| left(span, quote(span), Some(Sort::Text), false));
        let clauses = request.clauses.iter().filter(is_open).filter(|clause| {
            asked::points(request, clause) && request.literal_at(clause).is_none()
        });
        let clauses =
            clauses.map(|span| left(span, clip(&request.text[span.clone()], 60), None, true));
        literals.chain(likely).chain(clauses).collect()
    }

    /// Where the request names the controls that it wants, their fellows are not offered.
    fn pass_over(&mut self, request: &Request, controls: &[Control], unplaced: &[Left]) {
        if unplaced.iter().any(|left| left.sort.is_none()) {
            return;
        }
        let named = || controls.iter().filter(|control| control.mention.is_some());
        let finished = self.pressed && unplaced.is_empty() && named().next().is_none();
        let is_passed = |control: &&Control| match control.sort {
            _ if control.mention.is_some() => false,
            // A new button may be the confirmation of the last step.
            Sort::Button if control.facts.kind != ControlKind::Link => {
                named().any(|it| it.sort == Sort::Button)
            }
            Sort::Button => finished || named().next().is_some(),
            Sort::Toggle => finished || named().any(|it| it.facts.role == control.facts.role),
            Sort::Text | Sort::List => asked::only_clicks(request),
        };
        self.closed.extend(controls.iter().filter(is_passed).map(|it| it.facts.target.clone()));
    }

    /// A control keeps its name for the whole run, so that earlier steps stay true.
    fn name_controls(&mut self) {
        let labels: Vec<String> = self.controls.iter().map(|it| label(&it.facts)).collect();
        for (at, label) in labels.iter().enumerate() {
            let target = &self.controls[at].facts.target;
            let is_taken = |name: &String| {
                self.controls.iter().any(|other| self.names.get(&other.facts.target) == Some(name))
            };
            let has_twin = labels.iter().filter(|other| *other == label).count() > 1;
            let numbered = (1..).map(|n| format!("{label} {n}"));
            let mut names = (!has_twin).then(|| label.clone()).into_iter().chain(numbered);
            let name =
                self.names.get(target).cloned().or_else(|| names.find(|name| !is_taken(name)));
            let name = name.unwrap_or_default();
            self.names.insert(target.clone(), name.clone());
            self.controls[at].name = name;
        }
    }

    fn list_left(&mut self, unplaced: Vec<Left>) {
        let named = self.controls.iter().filter_map(|control| {
            let Mention { span, whole, .. } = control.mention.clone()?;
            let submits = control.facts.kind == ControlKind::Submit;
            Some(Left {
                text: control.name.clone(),
                span,
                sort: Some(control.sort),
                firm: whole,
                submits,
            })
        });
        self.left = named.chain(unplaced).collect();
        self.left.sort_by_key(|left| (left.submits, left.span.start));
        self.left.dedup_by(|one, other| one.span == other.span && one.sort == other.sort);
        for control in self.controls.iter_mut().filter(|control| control.sort == Sort::Button) {
            let is_own = |left: &Left| {
                left.sort == Some(Sort::Button)
                    && control.mention.as_ref().is_some_and(|it| it.span == left.span)
            };
            let mut before = self.left.iter().take_while(|left| !is_own(left));
            control.waits = match control.mention {
                Some(_) => before.any(|left| left.firm),
                None => {
                    control.facts.kind == ControlKind::Submit
                        && before.any(|left| left.firm && left.sort.is_some())
                }
            };
        }
    }

    pub fn control(&self, name: &str) -> Option<&Control> {
        let named = |same: fn(&str, &str) -> bool| {
            self.controls.iter().find(|it| same(&it.name, name.trim()))
        };
        named(|one, other| one == other).or_else(|| named(str::eq_ignore_ascii_case))
    }

    /// Notes that the address which the request begins with has been opened.
    pub fn note_arrival(&mut self, request: &Request) {
        self.spent.extend(request.clauses.first().map(|clause| (clause.clone(), None)));
    }

    /// Notes a step that succeeded. `target` is the control's name, and `typed` the text put in it.
    pub fn note(&mut self, request: &Request, target: Option<&str>, typed: Option<&str>) {
        let control = target.and_then(|name| self.control(name));
        let sort = control.map(|control| control.sort);
        let mention = control.and_then(|control| control.mention.clone());
        let is_submit = control.is_some_and(|control| control.facts.kind == ControlKind::Submit);
        let own_name = control.map(|control| request.find(&control.facts.name)).unwrap_or_default();
        self.closed.extend(control.map(|control| control.facts.target.clone()));
        self.pressed = is_submit || (sort == Some(Sort::Button) && mention.is_some());
        match (mention, typed) {
            (Some(mention), _) => self.spent.push((mention.span, sort)),
            // A step on a control that was not named is taken for the first clause that names none.
            (None, None) => {
                let is_clause = |left: &&Left| left.sort.is_none() && left.firm;
                let clause = self.left.iter().find(is_clause);
                self.spent.extend(clause.map(|left| (left.span.clone(), None)));
            }
            (None, Some(_)) => {}
        }
        if sort == Some(Sort::List) {
            self.spent.extend(own_name.into_iter().map(|span| (span, sort)));
        }
        if let Some(value) = typed {
            let places = request.text.match_indices(value).map(|(at, _)| at..at + value.len());
            let is_fresh = |span: &Span| !self.typed.iter().any(|typed| overlap(typed, span));
            let place = places.filter(is_fresh).min_by_key(|span| !request.literals.contains(span));
            self.typed.extend(place);
        }
    }
}

/// A tab or a title bar often takes its name from the one control inside it, which comes next.
fn without_wrappers(mut page: Vec<Candidate>) -> Vec<Candidate> {
    page.reverse();
    page.dedup_by(|outer, inner| {
        is_among(&outer.role, "tab treeitem menuitem clickable draggable")
            && outer.role != inner.role
            && outer.name == inner.name
    });
    page.reverse();
    page
}

/// Keeps the controls that best fit the request, in page order.
fn best(request: &Request, controls: Vec<Control>) -> Vec<Control> {
    let score = |control: &Control| {
        let is_said =
            |word: &str| !is_filler(word) && request.words.iter().any(|it| it.text == word);
        let shared =
            words(&label(&control.facts)).iter().filter(|word| is_said(&word.text)).count();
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

fn label(control: &Candidate) -> String {
    let name = clip(if control.name.is_empty() { &control.role } else { &control.name }, 60);
    if control.row.is_empty() { name } else { format!("{name} ({})", clip(&control.row, 40)) }
}
