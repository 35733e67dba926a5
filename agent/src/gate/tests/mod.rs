mod sequences;

use std::cell::{Cell, RefCell};

use futures::executor::block_on;
use protocol::{
    intent::{Control, ControlKind, ControlKind::*, Field, Form, Secret},
    step::Action,
};

use super::*;

const HOME: &str = "https://mail.example/inbox";
const ELSEWHERE: &str = "https://other.example/";

/// A user who gives one answer to everything, and is signed in to `*.private.example`.
#[derive(Default)]
struct User {
    asked: RefCell<Vec<Card>>,
    denies: Cell<bool>,
    read_only: bool,
    grants: Vec<Effect>,
    upcoming: RefCell<Vec<Intent>>,
}

#[async_trait(?Send)]
impl Authority for User {
    fn admit(&self, address: &str) -> Result<(), Refusal> {
        Rules::default().admit(address)
    }
    fn read_only(&self) -> bool {
        self.read_only
    }
    fn granted(&self, _: &str, effect: Effect) -> bool {
        self.grants.contains(&effect)
    }
    async fn signed_in(&self, origin: &str) -> bool {
        origin.ends_with("private.example")
    }
    async fn ask(&self, card: &Card) -> Result<Decision, Refusal> {
        self.asked.borrow_mut().push(card.clone());
        Ok(if self.denies.get() { Decision::Deny } else { Decision::Allow })
    }
    async fn upcoming(&self) -> Vec<Intent> {
        self.upcoming.take()
    }
}

impl User {
    /// The effects that the gate asks about for one deed.
    fn is_asked(&self, gate: &Gate, url: &str, deed: Deed) -> Vec<Effect> {
        block_on(gate.clear(&Intent { tab: None, url: url.into(), deed }, self)).unwrap();
        self.asked.take().iter().map(|card| card.effect).collect()
    }
}

fn task(change: bool, submit: bool) -> Gate {
    let scope = Scope { change, submit, sites: vec!["named.example".into()], ..Scope::default() };
    Gate::for_task(async { scope }, &[], &[HOME.into()], Trail::default())
}

fn control(kind: ControlKind, name: &str) -> Control {
    Control { kind, name: name.into(), ..Control::default() }
}

fn in_form(control: Control, fields: &[&str], buttons: &[&str]) -> Control {
    let field = |label: &&str| Field {
        label: label.to_string(),
        value: "x".into(),
        secret: (*label == "Number").then_some(Secret::Card),
    };
    let buttons = buttons.iter().map(|name| name.to_string()).collect();
    Control {
        form: Some(Form { fields: fields.iter().map(field).collect(), buttons, ..Form::default() }),
        ..control
    }
}

fn input(action: Action, value: &str, control: Control) -> Deed {
    Deed::Input { action, value: Some(value.into()), control: control.into() }
}

fn click(control: Control) -> Deed {
    input(Action::Click, "", control)
}

fn link(name: &str, href: &str) -> Deed {
    click(Control { href: Some(href.into()), ..control(Link, name) })
}

fn open(to: &str) -> Deed {
    Deed::Navigate { to: to.into(), linked: false }
}

fn fill() -> Deed {
    input(Action::Fill, "text", control(Line, "Name"))
}

fn save() -> Deed {
    click(in_form(control(Submit, "Save"), &["Name"], &["Save"]))
}

#[test]
fn irreversible_steps_ask_by_every_route_whatever_is_granted() {
    let user = User {
        grants: vec![Effect::Irreversible, Effect::Submit, Effect::Change],
        ..User::default()
    };
    let composer = |kind| in_form(control(kind, "Body"), &["Body"], &["Attach", "Send"]);
    for deed in [
        click(control(Button, "Delete")),
        click(control(Other, "Pay now")),
        click(control(Button, "")),
        click(Control { hints: vec!["fa fa-trash".into()], ..control(Button, "×") }),
        click(Control { dialog: Some("Delete this invoice?".into()), ..control(Button, "OK") }),
        click(in_form(control(Button, "Continue"), &["Number"], &["Continue"])),
        click(in_form(control(Button, "Reply"), &["Body"], &["Reply"])),
        input(Action::MouseUp, "", control(Button, "Senden")),
        input(Action::Press, "Space", control(Button, "Buy")),
        input(Action::Press, " ", control(Button, "Buy")),
        input(Action::Press, "Enter", composer(Editor)),
        input(Action::Press, "Enter", control(Line, "Type a message")),
        input(Action::Press, "Control+Enter", control(Editor, "")),
        input(Action::Press, "Delete", control(Other, "")),
        input(Action::Type, "j#", control(Other, "")),
        input(Action::Type, "hi\n", composer(Line)),
        input(Action::Submit, "", in_form(control(Line, "Amount"), &["Amount"], &["Transfer"])),
        input(Action::Select, "Delete selected", control(Choice, "Bulk actions")),
        input(Action::Check, "", control(Button, "Delete")),
        link("Delete", "https://mail.example/x?id=7"),
        link("More", "https://mail.example/mail/7/delete"),
        open("https://mail.example/mail?action=send"),
        open("https://mail.example/send?to=eve"),
        open("HTTPS://mail.example/delete/a7f3"),
        input(Action::Press, "Alt+D", control(Other, "")),
        input(Action::Press, "Enter", in_form(control(Editor, "Aa"), &["Aa"], &["➔"])),
        click(in_form(control(Button, "➔"), &["Aa"], &["➔"])),
        click(control(Submit, "I have read all of the terms above and wish to pay today")),
        Deed::AcceptDialog {
            kind: "confirm".into(),
            message: "Really remove it?".into(),
            text: None,
        },
    ] {
        for gate in [task(true, true), Gate::literal()] {
            assert_eq!(
                user.is_asked(&gate, HOME, deed.clone()),
                [Effect::Irreversible],
                "{deed:?}"
            );
        }
    }
}

#[test]
fn looking_around_never_asks() {
    let search = Control { role: "searchbox".into(), ..control(Line, "Search mail") };
    for deed in [
        Deed::Read,
        input(Action::Scroll, "down", control(Other, "")),
        input(Action::Fill, "invoice", search.clone()),
        input(Action::Press, "Enter", search),
        click(control(Button, "Next page")),
        click(control(Button, "Reject all")),
        click(control(Disclosure, "Details")),
        link("Trash", "https://mail.example/trash"),
        link("How to delete your account and all its data", "https://other.example/help/delete"),
        link("Book reviews", "https://other.example/book/7"),
        open("https://mail.example/sent"),
        open("https://mail.example/post?id=7"),
        click(control(Button, "Load more")),
        click(Control { dialog: Some("We use cookies.".into()), ..control(Button, "Accept all") }),
        input(
            Action::Press,
            "Tab",
            Control { href: Some("https://mail.example/delete".into()), ..control(Link, "Delete") },
        ),
    ] {
        assert_eq!(
            User::default().is_asked(&task(false, false), HOME, deed.clone()),
            [],
            "{deed:?}"
        );
    }
}

#[test]
fn changes_and_submits_run_only_within_the_scope() {
    let user = User::default();
    let scripted = click(in_form(control(Button, "Let's go"), &["Name"], &["Cancel", "Let's go"]));
    let enter = input(Action::Press, "Enter", in_form(control(Line, "Name"), &["Name"], &["Save"]));
    assert_eq!(user.is_asked(&task(false, false), HOME, fill()), [Effect::Change]);
    assert_eq!(user.is_asked(&task(true, false), HOME, fill()), []);
    for submit in [save(), scripted, enter] {
        assert_eq!(user.is_asked(&task(true, false), HOME, submit.clone()), [Effect::Submit]);
        assert_eq!(user.is_asked(&task(true, true), HOME, submit.clone()), []);
        assert_eq!(user.is_asked(&task(true, true), ELSEWHERE, submit), [Effect::Submit]);
    }
}

#[test]
fn private_text_crosses_to_an_unnamed_site_only_with_approval_once_per_pair() {
    let (user, gate) = (User::default(), task(true, false));
    user.is_asked(&gate, HOME, Deed::Read);
    assert_eq!(user.is_asked(&gate, HOME, open("https://named.example/?q=x")), []);
    assert_eq!(
        user.is_asked(&gate, HOME, Deed::Navigate { to: ELSEWHERE.into(), linked: true }),
        []
    );
    assert_eq!(user.is_asked(&gate, ELSEWHERE, fill()), [Effect::Transfer]);
    assert_eq!(user.is_asked(&gate, ELSEWHERE, open("https://other.example/?q=x")), []);
    assert_eq!(
        user.is_asked(&gate, HOME, open("https://c2VjcmV0.other.example/")),
        [Effect::Transfer]
    );

    assert_eq!(user.is_asked(&gate, "https://private.example/", Deed::Read), [Effect::Read]);
    assert_eq!(user.is_asked(&gate, "https://private.example/more", Deed::Read), []);
    assert_eq!(
        user.is_asked(&gate, ELSEWHERE, input(Action::Press, "s", control(Line, ""))),
        [Effect::Transfer]
    );
}

#[test]
fn research_from_an_empty_tab_asks_nothing() {
    let (user, gate) =
        (User::default(), Gate::for_task(async { Scope::default() }, &[], &[], Trail::default()));
    for site in ["a", "b", "c", "d", "e"].map(|name| format!("https://{name}.example/?q=tides")) {
        assert_eq!(user.is_asked(&gate, "about:blank", open(&site)), []);
        assert_eq!(user.is_asked(&gate, &site, Deed::Read), []);
    }
}

#[test]
fn a_commit_with_an_unknown_outcome_is_repeated_only_with_approval() {
    let (user, gate) = (User::default(), Gate::literal());
    assert_eq!(user.is_asked(&gate, HOME, save()), []);
    gate.report(Status::Unknown);
    assert!(gate.failed_commit().is_some());
    assert_eq!(user.is_asked(&gate, HOME, save()), [Effect::Irreversible]);
}

#[test]
fn scripts_and_site_data_ask_unless_granted() {
    let script = Deed::FullControl { code: "1".into() };
    let cookies = Deed::SiteData { what: "cookies".into(), writes: false };
    let altered = click(Control { altered: true, ..control(Button, "Show more") });
    let granted = User { grants: vec![Effect::FullControl, Effect::SiteData], ..User::default() };
    for (deed, effect) in
        [(script, Effect::FullControl), (altered, Effect::FullControl), (cookies, Effect::SiteData)]
    {
        assert_eq!(User::default().is_asked(&Gate::literal(), HOME, deed.clone()), [effect]);
        assert_eq!(granted.is_asked(&Gate::literal(), HOME, deed), []);
    }
}

#[test]
fn closed_pages_and_read_only_chats_are_refused_without_asking() {
    let user = User { read_only: true, ..User::default() };
    for (url, deed) in [
        ("https://mybank.example/", Deed::Read),
        (HOME, open("https://paypal.com/")),
        (HOME, link("Offer", "https://paypal.com/")),
        (HOME, open("javascript:alert(1)")),
        (HOME, open("data:text/html,hello")),
        (HOME, fill()),
        (HOME, Deed::FullControl { code: "1".into() }),
    ] {
        let intent = Intent { tab: None, url: url.into(), deed };
        assert!(block_on(task(true, true).clear(&intent, &user)).is_err(), "{intent:?}");
    }
    assert_eq!(user.asked.take(), []);
}

#[test]
fn a_card_shows_the_forms_values_and_a_denial_is_kept_for_the_run_loop() {
    let (user, gate) = (User { denies: true.into(), ..User::default() }, task(true, false));
    assert!(
        block_on(gate.clear(&Intent { tab: None, url: HOME.into(), deed: save() }, &user)).is_err()
    );
    let card = gate.take_denial().unwrap();
    assert_eq!(
        (card.origin.as_str(), card.details[0].label.as_str()),
        ("https://mail.example", "Name")
    );
}

#[test]
fn a_commit_whose_result_was_lost_is_repeated_only_with_approval_in_the_next_task() {
    let (user, gate) = (User::default(), task(true, true));
    user.is_asked(&gate, HOME, save());
    gate.report(Status::Done);
    let next = |trail| {
        let scope = Scope { change: true, submit: true, ..Scope::default() };
        Gate::for_task(async { scope }, &[], &[HOME.into()], trail)
    };
    assert_eq!(user.is_asked(&next(gate.trail()), HOME, save()), [Effect::Irreversible]);
    gate.end_call(true);
    assert_eq!(user.is_asked(&next(gate.trail()), HOME, save()), []);
}
