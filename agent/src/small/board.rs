//! The page as a small model sees it: the few controls that fit the request, each under a name of
//! its own, and what is left to do. It only ever withholds steps, and never forces one.

use std::collections::BTreeMap;

use protocol::{
    intent::{Candidate, ControlKind},
    text::clip,
};

use super::{
    asked::{self, Mention, Sort},
    evidence::Evidence,
    position,
    request::{Request, Span, overlap},
    shortlist::{best, keep_to_disclosures, label, without_doubles},
    values,
};

pub struct Control {
    pub name: String,
    pub sort: Sort,
    pub facts: Candidate,
    pub mention: Option<Mention>,
    /// The values that stand beside this field's name in the request.
    pub values: Vec<Span>,
    /// It is a button whose turn has not come.
    pub waits: bool,
}

impl Control {
    fn new(request: &Request, facts: Candidate, mention: Option<Mention>) -> Self {
        let sort = Sort::of(&facts);
        let name = mention.as_ref().filter(|_| sort == Sort::Text);
        let values = name.map(|name| values::beside(request, &name.span)).unwrap_or_default();
        Self { name: String::new(), sort, facts, mention, values, waits: false }
    }

    pub fn is_blank(&self) -> bool {
        self.sort == Sort::Text && self.facts.value.is_empty()
    }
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
    evidence: Evidence,
}

impl Board {
    pub fn update(&mut self, request: &Request, page: Vec<Candidate>) {
        let page = without_doubles(page);
        let repeats = request.says(request.all(), "twice times again until");
        let is_button = |control: &Candidate| Sort::of(control) == Sort::Button;
        let is_open = |it: &Candidate| is_button(it) || !self.closed.contains(&it.target);
        // "The second field" counts the fields that are set already.
        let places = position::named(request, &page);
        let page: Vec<Candidate> = page.into_iter().filter(is_open).collect();
        let is_free = |span: &Span, sort| self.is_free(span, sort);
        let mut mentions = asked::mentions(request, &page, &places, &is_free);
        self.infer_submit(request, &page, &mut mentions);
        let mut controls: Vec<Control> = page
            .into_iter()
            .zip(mentions)
            .map(|(facts, mention)| Control::new(request, facts, mention))
            .collect();
        let unplaced = self.unplaced(request, &controls);
        self.pass_over(request, &controls, &unplaced);
        controls.retain(|control| match &control.mention {
            Some(mention) => !mention.hands_off,
            None => repeats || !self.closed.contains(&control.facts.target),
        });
        if unplaced.iter().any(|left| left.sort.is_none() && !left.firm) {
            keep_to_disclosures(request, &mut controls, self.evidence.has_guessed_a_click());
        }
        self.controls = best(request, controls);
        let is_new = |control: &Control| !self.names.contains_key(&control.facts.target);
        if self
            .controls
            .iter()
            .any(|it| is_new(it) && it.mention.as_ref().is_some_and(|it| it.whole))
        {
            self.evidence.see_goal();
        }
        self.name_controls();
        self.list_left(request, unplaced);
        if !self.pressed {
            self.evidence.see_form(&self.controls);
        }
    }

    /// Why the steps may not be the ones that were asked for, though nothing is left.
    pub fn doubt(&self, request: &Request) -> Option<String> {
        self.evidence.doubt(request, &self.spent().collect::<Vec<_>>(), &self.typed)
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
        let likely = match !self.pressed && controls.iter().any(Control::is_blank) {
            true => values::standing_out(request),
            false => Vec::new(),
        };
        let likely = likely
            .iter()
            .filter(is_open)
            .filter(|span| !asked::points(request, &request.clause_at(span)));
        // Such a word may be no value at all, so it holds a button back for the first step only.
        let is_untouched = self.spent.is_empty() && self.typed.is_empty();
        let firm = |span| is_untouched && request.says(request.lead(span), asked::TYPING);
        let likely = likely.map(|span| left(span, quote(span), Some(Sort::Text), firm(span)));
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

    fn list_left(&mut self, request: &Request, unplaced: Vec<Left>) {
        let named = self.controls.iter().filter_map(|control| {
            let Mention { span, whole, .. } = control.mention.clone()?;
            let is_pointed_at = asked::points(request, &request.clause_at(&span));
            Some(Left {
                text: control.name.clone(),
                span,
                sort: Some(control.sort),
                firm: whole || is_pointed_at || !control.values.is_empty(),
                submits: asked::submits(&control.facts),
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
            control.waits = match &control.mention {
                // A later clause that names nothing here may be meant for the page that follows.
                Some(own) => before.any(|left| {
                    left.firm && (left.sort.is_some() || left.span.start < own.span.start)
                }),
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
        let facts = control.map(|control| control.facts.clone());
        if let Some(control) = self.controls.iter().find(|it| Some(&it.facts) == facts.as_ref()) {
            self.evidence.note_step(control, &self.controls);
        }
        self.closed.extend(facts.as_ref().map(|facts| facts.target.clone()));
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
        if let Some(list) = facts.filter(|_| sort == Some(Sort::List)) {
            // A list box takes all its named options in one step.
            let options = list.options.iter().filter(|_| list.role == "listbox");
            let spans = options.chain([&list.name]).flat_map(|name| request.find(name));
            self.spent.extend(spans.map(|span| (span, sort)));
        }
        if let Some(value) = typed {
            let places = request.text.match_indices(value).map(|(at, _)| at..at + value.len());
            let is_fresh = |span: &Span| !self.typed.iter().any(|typed| overlap(typed, span));
            let place = places.filter(is_fresh).min_by_key(|span| !request.literals.contains(span));
            self.typed.extend(place);
        }
    }
}
