//! Writing a procedure from what was done.

use protocol::{
    intent::Secret,
    output::Status,
    procedure::Report,
    step::{Action, Step},
};
use serde_json::json;

use crate::procedure::{
    Procedure,
    draft::{Deed, write},
};

fn report(action: Action, target: &str, value: Option<&str>) -> Report {
    Report {
        step: Step::new(action, Some(target), value),
        status: Status::Done,
        text: String::new(),
        tab: Some(7),
        url: "https://a.test/find".into(),
        label: target.split('"').nth(1).unwrap_or_default().into(),
        secret: None,
        unresolved: false,
    }
}

fn body(deeds: &[Deed]) -> String {
    let draft = write("Job", "", deeds).unwrap();
    assert_eq!(Procedure::of(&draft).unwrap().domain, "a.test");
    draft.body
}

#[test]
fn what_worked_is_kept_and_typed_values_become_parameters() {
    let deeds = [
        report(Action::Fill, "textbox \"Full name *\"", Some("Ad")),
        report(Action::Fill, "textbox \"Full name *\"", Some("Ada")),
        Report { status: Status::Failed, ..report(Action::Click, "button \"Go\"", None) },
        report(Action::Click, "button \"Edit\" in \"Ada\"", None),
        report(Action::Click, "link \"Adam {{x}}\"", None),
        report(Action::Select, "combobox \"Size\"", Some("Large")),
        Report {
            secret: Some(Secret::Password),
            ..report(Action::Fill, "textbox \"Password\"", Some("canary"))
        },
    ];
    assert_eq!(
        body(&deeds.map(Deed::Step)),
        r#"params:
  - {name: full_name, example: Ada}
  - {name: size, default: Large}
  - {name: password, secret: true}
steps:
  - {action: navigate, value: "https://a.test/find"}
  - {action: fill, target: 'textbox "Full name *"', value: "{{full_name}}"}
  - {action: click, target: 'button "Edit" in "{{full_name}}"'}
  - {action: click, target: 'link "Adam {{{{x}}"'}
  - {action: select, target: combobox "Size", value: "{{size}}"}
  - {action: fill, target: textbox "Password", value: "{{password}}"}
"#
    );
}

#[test]
fn tabs_are_numbered_in_the_order_in_which_a_replay_gets_them() {
    let click = |tab| Deed::Step(Report { tab: Some(tab), ..report(Action::Click, "Go", None) });
    let opened =
        Deed::Tool { name: "open_tab".into(), arguments: json!({ "url": "https://b.test/" }) };
    let body = body(&[
        click(7),
        Deed::Popup(9),
        click(9),
        click(7),
        click(3),
        opened,
        click(12),
        click(3),
    ]);
    let moves: Vec<&str> =
        body.lines().filter(|line| line.contains("_tab")).map(|line| &line[4..]).collect();
    let opens = [
        "{tool: open_tab, url: \"https://a.test/find\"}",
        "{tool: open_tab, url: \"https://b.test/\"}",
    ];
    assert_eq!(moves, ["{use_tab: 2}", "{use_tab: 1}", opens[0], opens[1], "{use_tab: 3}"]);
}
