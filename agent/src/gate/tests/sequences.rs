//! Steps whose ruling depends on the steps around them.

use super::*;

const ASKS: [Effect; 1] = [Effect::Irreversible];

fn at_home(deed: Deed) -> Intent {
    Intent { tab: None, url: HOME.into(), deed }
}

fn unsubscribe(row: &str) -> Deed {
    click(Control { row: Some(row.into()), ..control(Button, "Unsubscribe") })
}

fn send(button: &str, to: &str, amount: &str) -> Deed {
    let field = |(label, value): (&str, &str)| Field {
        label: label.into(),
        value: value.into(),
        secret: None,
    };
    let fields = [("To", to), ("Amount", amount)].map(field).into();
    click(Control { form: Some(Form { fields, ..Form::default() }), ..control(Submit, button) })
}

#[test]
fn one_card_covers_the_steps_that_it_shows_each_once() {
    let (user, gate) = (User::default(), task(true, true));
    user.upcoming.replace(["B", "C"].map(|row| at_home(unsubscribe(row))).into());
    block_on(gate.clear(&at_home(unsubscribe("A")), &user)).unwrap();
    let card = user.asked.take().remove(0);
    let rows = card.details.iter().filter(|field| field.label == "Row");
    assert_eq!(rows.map(|field| field.value.as_str()).collect::<String>(), "ABC");

    assert_eq!(user.is_asked(&gate, HOME, unsubscribe("B")), []);
    gate.end_call(true);
    assert_eq!(user.is_asked(&gate, HOME, unsubscribe("B")), ASKS);
    assert_eq!(user.is_asked(&gate, HOME, unsubscribe("C")), ASKS);
}

#[test]
fn one_card_covers_a_batchs_rows_while_the_page_matches() {
    let (user, gate) = (User::default(), Gate::literal());
    let names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"];
    gate.cover(Batch {
        steps: vec!["fill To {{name}}".into(), "click Send".into()],
        columns: vec!["name".into()],
        rows: names.map(|name| vec![name.into()]).into(),
    });
    gate.at(Some((0, 1)));
    block_on(gate.clear(&at_home(send("Send", "Ada", "5")), &user)).unwrap();
    let card = user.asked.take().remove(0);
    assert!(card.action.ends_with("each of 6 rows"), "{}", card.action);
    assert_eq!(card.details.last().unwrap().value, "name: Flo");

    let asked = |row, url, deed| {
        gate.at(Some((row, 1)));
        user.is_asked(&gate, url, deed)
    };
    assert_eq!(asked(1, HOME, send("Send", "Bo", "5")), []);
    assert_eq!(asked(1, HOME, send("Send", "Bo", "5")), ASKS);
    assert_eq!(asked(2, HOME, send("Send", "Cy", "500")), ASKS);
    assert_eq!(asked(3, HOME, send("Send to all", "Di", "5")), ASKS);
    assert_eq!(asked(4, ELSEWHERE, send("Send", "Ed", "5")), ASKS);
    assert_eq!(asked(5, HOME, send("Send", "Eve", "5")), ASKS);
    assert_eq!(asked(5, HOME, send("Send", "Flo", "5")), []);
}

#[test]
fn a_held_modifier_counts_as_part_of_the_chord() {
    let (user, gate) = (User::default(), task(true, true));
    let key = |action, key| user.is_asked(&gate, HOME, input(action, key, control(Editor, "Text")));
    assert_eq!(key(Action::KeyDown, "Control"), []);
    assert_eq!(key(Action::Press, "Enter"), ASKS);
    assert_eq!(key(Action::KeyUp, "Control"), []);
    assert_eq!(key(Action::Press, "Enter"), []);
}

#[test]
fn the_second_half_of_an_approved_step_does_not_ask_again() {
    let (user, gate) = (User::default(), task(true, true));
    let asked = |deed| user.is_asked(&gate, HOME, deed);
    let in_dialog =
        |name| click(Control { dialog: Some("Delete it?".into()), ..control(Button, name) });
    assert_eq!(asked(input(Action::MouseDown, "", control(Button, "Send"))), ASKS);
    assert_eq!(asked(input(Action::MouseUp, "", control(Button, "Send"))), []);
    assert_eq!(asked(click(control(Button, "Delete"))), ASKS);
    assert_eq!(asked(in_dialog("OK")), []);
    assert_eq!(asked(in_dialog("OK")), ASKS);
    assert_eq!(asked(click(control(Button, "Delete"))), ASKS);
    assert_eq!(asked(in_dialog("Delete everything")), ASKS);
}

#[test]
fn a_doubtful_submit_is_known_again_by_another_route() {
    let (user, gate) = (User::default(), Gate::literal());
    user.is_asked(&gate, HOME, save());
    gate.report(Status::Unknown);
    let enter = input(Action::Press, "Enter", in_form(control(Line, "Name"), &["Name"], &["Save"]));
    assert_eq!(user.is_asked(&gate, HOME, enter), ASKS);
}

#[test]
fn text_cannot_leave_through_a_redirect_or_a_link_that_the_model_wrote() {
    let leak = "https://other.example/?q=secret";
    for steps in [
        vec![open("https://mail.example/out?to=https%3A%2F%2Fother.example%2Fsecret")],
        vec![open("https://mail.example/out?to=//other.example/secret")],
        vec![input(Action::Fill, leak, control(Editor, "Note")), link("Note", leak)],
        vec![
            Deed::Adjust { what: "edit".into() },
            Deed::Navigate { to: leak.into(), linked: true },
        ],
    ] {
        let (user, gate) = (User::default(), task(true, true));
        user.is_asked(&gate, HOME, Deed::Read);
        let asked = steps.iter().flat_map(|deed| user.is_asked(&gate, HOME, deed.clone()));
        assert_eq!(asked.collect::<Vec<_>>(), [Effect::Transfer], "{steps:?}");
    }
}

#[test]
fn pages_that_are_private_without_a_cookie_ask_to_be_read() {
    let (user, gate) = (User::default(), task(false, false));
    gate.note_open_tabs([(7, ELSEWHERE)]);
    assert_eq!(user.is_asked(&gate, "http://wiki.internal/", Deed::Read), [Effect::Read]);
    for (tab, cards) in [(8, 0), (7, 1)] {
        let read = Intent { tab: Some(tab), url: ELSEWHERE.into(), deed: Deed::Read };
        block_on(gate.clear(&read, &user)).unwrap();
        assert_eq!(user.asked.take().len(), cards);
    }
}

#[test]
fn stored_details_ask_before_they_go_into_a_payment_form() {
    let (user, gate) = (User::default(), task(true, true));
    let address = input(Action::Fill, "x", in_form(control(Line, "Street"), &["Number"], &[]));
    assert_eq!(user.is_asked(&gate, HOME, address.clone()), []);
    gate.note_source("your notes");
    assert_eq!(user.is_asked(&gate, HOME, fill()), []);
    assert_eq!(user.is_asked(&gate, HOME, address.clone()), [Effect::Transfer]);
    assert_eq!(user.is_asked(&gate, HOME, address), []);
}

#[test]
fn an_address_that_a_page_showed_opens_freely_unless_the_model_wrote_there() {
    for (first, expected) in [(Deed::Read, vec![]), (fill(), vec![Effect::Transfer])] {
        let (user, gate) = (User::default(), task(true, true));
        user.is_asked(&gate, HOME, first);
        user.is_asked(&gate, HOME, Deed::Read);
        gate.note_page(&format!("[Source]({ELSEWHERE}a)"));
        assert_eq!(user.is_asked(&gate, HOME, open(&format!("{ELSEWHERE}a"))), expected);
    }
}

#[test]
fn only_the_early_pages_of_a_form_turn_without_a_requested_submit() {
    let asks = |gate: &Gate, name: &str, pages_left| {
        let mut button = in_form(control(Submit, name), &["Name"], &[name]);
        button.surroundings.pages_left = pages_left;
        !User::default().is_asked(gate, HOME, click(button)).is_empty()
    };
    let (fills, reads) = (task(true, false), task(false, false));
    assert!(!asks(&fills, "Next", 2) && !asks(&fills, "Save & continue", 3));
    assert!(asks(&fills, "Next", 1) && asks(&fills, "Submit and continue", 3));
    assert!(asks(&reads, "Next", 3));
}
