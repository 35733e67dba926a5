//! Which of the page's controls the request names, and what it wants of them.

use protocol::intent::{Candidate, ControlKind};

use super::request::{Request, Span, is_among, is_filler, overlap, words};
use crate::gate::vocabulary::{Sense, Words};

/// How well a mention fits a control: its length, the words shared with the row, and whether
/// it is exact.
type Fit = (usize, usize, bool);

/// Verbs that tell the agent to operate a control.
pub const POINTING: &str = "click press hit tap push open go follow switch expand collapse close \
    dismiss choose select pick tick check untick uncheck deselect enable disable turn accept focus";
/// Verbs that tell it to type.
pub const TYPING: &str = "enter type fill put set write change search";
const SWITCHING_OFF: &str = "untick uncheck deselect unselect disable off without no";
const SWITCHING_ON: &str = "tick check select choose pick enable turn switch";
pub const FORBIDDING: &str = "not don dont never leave except";

/// How a control is operated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Text,
    List,
    Toggle,
    Button,
}

impl Sort {
    pub fn of(control: &Candidate) -> Self {
        match control.kind {
            ControlKind::Line | ControlKind::Editor => Sort::Text,
            _ if !control.options.is_empty() => Sort::List,
            ControlKind::Choice => Sort::Toggle,
            _ => Sort::Button,
        }
    }
}

/// A place where the request names a control.
#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    /// It gives the whole name, or a whole option, and not just one word of it.
    pub whole: bool,
    /// The control is to be left alone, or is already as it should be.
    pub hands_off: bool,
}

/// The mention of each control. `places` are the refs that the request names by position. `is_free`
/// tells whether a part of the request is still to be carried out by a control of that sort.
pub fn mentions(
    request: &Request,
    controls: &[Candidate],
    places: &[(Span, String)],
    is_free: &dyn Fn(&Span, Sort) -> bool,
) -> Vec<Option<Mention>> {
    let usable = |control: &Candidate, span: &Span| {
        is_free(span, Sort::of(control)) && is_meant(request, control, span)
    };
    let whole = |control: &Candidate| {
        let mut options: Vec<Span> =
            control.options.iter().flat_map(|it| request.find(it)).collect();
        options.sort_by_key(|span| std::cmp::Reverse(span.len()));
        let mut spans = options.into_iter().chain(request.find(&control.name));
        spans.find(|span| usable(control, span))
    };
    let mut wholes: Vec<Option<Span>> = controls.iter().map(whole).collect();
    for (span, target) in places {
        let Some(at) = controls.iter().position(|it| it.target == *target) else { continue };
        // In "the first field" on a form with a "First field", the name wins.
        let is_name = wholes.iter().flatten().any(|whole| whole.start == span.start);
        if !is_name && usable(&controls[at], span) {
            wholes[at] = Some(span.clone());
        }
    }
    let is_button = |control: &Candidate| Sort::of(control) == Sort::Button;
    let names: Vec<_> = controls.iter().map(|control| words(&control.name)).collect();
    let by_one_word = |at: usize| {
        let rivals =
            || (0..controls.len()).filter(|&n| is_button(&controls[n]) == is_button(&controls[at]));
        let telling = names[at].iter().filter(|word| word.text.len() > 2 && !is_filler(&word.text));
        let is_field = Sort::of(&controls[at]) == Sort::Text;
        let mut spans = telling.flat_map(|word| {
            let kin =
                request.said(request.all()).filter(|it| is_field && are_kin(&it.text, &word.text));
            let spans = request.find(&word.text).into_iter().chain(kin.map(|it| it.span.clone()));
            spans.map(move |span| (word, span)).collect::<Vec<_>>()
        });
        let found = spans.find(|(word, span)| {
            let shares = |n: usize| names[n].iter().any(|other| other.text == word.text);
            let claims = |n: usize| wholes[n].as_ref().is_some_and(|whole| overlap(whole, span));
            usable(&controls[at], span)
                && request.literal_at(span).is_none()
                && (is_button(&controls[at])
                    || !opens_clause(request, span)
                    || !Words::of(&word.text).has(Sense::Act))
                && rivals()
                    .all(|n| !claims(n) && (!shares(n) || controls[n].name == controls[at].name))
        });
        found.map(|(_, span)| span)
    };
    let found: Vec<Option<Mention>> = (0..controls.len())
        .map(|at| {
            let span = wholes[at].clone().or_else(|| by_one_word(at))?;
            let hands_off = is_hands_off(request, &controls[at], &span);
            Some(Mention { span, whole: wholes[at].is_some(), hands_off })
        })
        .collect();
    without_worse_fits(request, controls, &found)
}

/// Of the controls that the same words could mean, keeps those that fit best: "First name" rather
/// than "Name", and the button in the row that the request speaks of.
fn without_worse_fits(
    request: &Request,
    controls: &[Candidate],
    found: &[Option<Mention>],
) -> Vec<Option<Mention>> {
    let fit = |(control, mention): (&Candidate, &Option<Mention>)| {
        let Mention { span, .. } = mention.as_ref()?;
        let row = words(&control.row);
        let in_row =
            row.iter().filter(|word| request.words.iter().any(|said| said.text == word.text));
        let exact = request.text[span.clone()] == control.name;
        Some((span.clone(), Sort::of(control) == Sort::Text, (span.len(), in_row.count(), exact)))
    };
    let fits: Vec<_> = controls.iter().zip(found).map(fit).collect();
    let keep = |(mention, fit): (&Option<Mention>, &Option<(Span, bool, Fit)>)| {
        let (span, is_text, fit) = fit.as_ref()?;
        let beaten = fits.iter().flatten().any(|(other, other_is_text, other_fit)| {
            overlap(span, other)
                && (is_text == other_is_text || other.len() > span.len())
                && other_fit > fit
        });
        mention.clone().filter(|_| !beaten)
    };
    found.iter().zip(&fits).map(keep).collect()
}

/// Whether two words differ only in their endings, as "arriving" and "arrival" do.
fn are_kin(one: &str, other: &str) -> bool {
    let stem = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    stem >= 5 && one.chars().count().max(other.chars().count()) <= stem + 3
}

fn opens_clause(request: &Request, span: &Span) -> bool {
    request.said(request.lead(span)).all(|word| is_among(&word.text, "please can could you now"))
}

/// Links and buttons have everyday words for names, so the word alone is not enough.
fn is_meant(request: &Request, control: &Candidate, span: &Span) -> bool {
    let next = request.said(span.end..request.text.len()).next();
    Sort::of(control) != Sort::Button
        || request.literal_at(span).is_some()
        || request.says(request.lead(span), POINTING)
        || next.is_some_and(|word| is_among(&word.text, "button link page tab menu"))
        || (opens_clause(request, span) && (control.kind != ControlKind::Link || span.start > 0))
}

fn is_hands_off(request: &Request, control: &Candidate, span: &Span) -> bool {
    let is_toggle = Sort::of(control) == Sort::Toggle;
    let clause = if is_toggle { request.ruling_clause(span) } else { request.clause_at(span) };
    let leads = |list| request.says(clause.start..clause.end.min(span.start), list);
    match is_toggle {
        _ if leads(FORBIDDING) && !leads("forget") => true,
        true if leads(SWITCHING_OFF) || request.says(span.end..clause.end, "off") => {
            control.value.is_empty()
        }
        true if leads(SWITCHING_ON) => control.value == "checked",
        true => false,
        false => Sort::of(control) == Sort::Button && is_negated(request, request.lead(span)),
    }
}

fn is_negated(request: &Request, span: Span) -> bool {
    let words = own_words(request, span);
    (words.has(Sense::NotBefore) || words.has(Sense::NotAfter)) && !words.has(Sense::Reminder)
}

fn own_words(request: &Request, span: Span) -> Words {
    Words::of(&request.said(span).map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
}

/// Whether a clause asks for a control to be operated, whichever that is.
pub fn points(request: &Request, clause: &Span) -> bool {
    let verb = request.said(clause.clone()).find(|word| word.text != "please");
    verb.is_some_and(|verb| is_among(&verb.text, POINTING)) && !is_negated(request, clause.clone())
}

/// Whether every clause asks for a click, so that there is nothing to type.
pub fn only_clicks(request: &Request) -> bool {
    const CLICKING: &str = "click press hit tap push focus close dismiss expand collapse";
    let verb = |clause: &Span| request.said(clause.clone()).find(|word| word.text != "please");
    request.clauses.iter().all(|it| verb(it).is_some_and(|verb| is_among(&verb.text, CLICKING)))
}

/// Whether a control hands in its form, which on many pages is no `form` element.
pub fn submits(control: &Candidate) -> bool {
    let name = control.name.to_lowercase();
    let says_so = Words::of(&name).opens_with(Sense::Submit)
        || is_among(name.trim_end_matches('!'), "search go");
    control.kind == ControlKind::Submit || (control.kind == ControlKind::Button && says_so)
}

/// Whether the request asks for a form to be handed in, and nowhere rules that out.
pub fn hands_in(request: &Request) -> bool {
    let speaks_of_it = |clause: &&Span| {
        let words = own_words(request, (*clause).clone());
        [Sense::HandIn, Sense::Save, Sense::Submit, Sense::Pay]
            .iter()
            .any(|it| words.opens_with(*it))
            || words.has(Sense::HandIn)
            || request.said((*clause).clone()).next().is_some_and(|verb| verb.text == "search")
    };
    let mut clauses = request.clauses.iter().filter(speaks_of_it).peekable();
    clauses.peek().is_some() && clauses.all(|clause| !is_negated(request, clause.clone()))
}
