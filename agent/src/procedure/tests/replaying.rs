//! The interpreter, on a stage that only takes notes.

use std::cell::RefCell;

use async_trait::async_trait;
use futures::executor::block_on;
use protocol::{
    chat::Outcome,
    file::Dataset,
    output::{Output, Status},
    procedure::{Repair, Report},
    tools::browser::BrowserCall,
};
use serde_json::Value;

use super::values;
use crate::{
    Ending, Model,
    procedure::{Procedure, Replay, Stage, State, Trust, repair},
};

/// Every target is there, except those named "Gone".
#[derive(Default)]
struct Notes {
    done: RefCell<Vec<String>>,
    shown: RefCell<Vec<String>>,
    calls: RefCell<usize>,
}

#[async_trait(?Send)]
impl Stage for Notes {
    async fn call(&self, call: BrowserCall, _: Trust, stepped: &dyn Fn(Report)) -> Output {
        *self.calls.borrow_mut() += 1;
        let BrowserCall::Act(act) = call else {
            let rows = [["Kettle", "$30"], ["Mug", "$4"]]
                .map(|row| row.map(String::from).to_vec())
                .to_vec();
            let dataset = Dataset {
                columns: vec!["Name".into(), "Price".into()],
                rows,
                ..Dataset::default()
            };
            return Output { dataset: Some(dataset), ..Output::done("2 rows") };
        };
        for step in act.steps {
            let text = [step.target.clone(), step.value.clone()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("=");
            let unresolved = text.contains("Gone");
            let status = if unresolved { Status::Failed } else { Status::Done };
            stepped(Report {
                step,
                status,
                text: text.clone(),
                tab: None,
                url: String::new(),
                label: String::new(),
                secret: None,
                unresolved,
            });
            if unresolved {
                return Output::failed(text);
            }
            self.done.borrow_mut().push(text);
        }
        Output::done("")
    }

    async fn url(&self) -> String {
        "https://a.test/start".into()
    }

    async fn use_tab(&self, _: usize) -> Output {
        Output::done("")
    }

    fn begin(&self, _: usize, name: &str, arguments: Value) {
        self.shown.borrow_mut().push(format!("{name} {arguments}"));
    }

    fn end(&self, output: &Output) {
        self.shown.borrow_mut().push(output.text.clone());
    }

    async fn pause(&self, _: &str) -> Output {
        Output::new(Status::Refused, "No.")
    }

    fn notify(&self, text: &str) {
        self.done.borrow_mut().push(text.into());
    }

    async fn delegate(&self, sentence: String, data: Vec<String>) -> Result<String, Ending> {
        self.done.borrow_mut().push(format!("{sentence} {data:?}"));
        Ok(String::new())
    }

    async fn repairer(&self) -> Option<(Box<dyn Model>, u32)> {
        None
    }

    fn repaired(&self, _: Repair) {}
}

fn run(source: &str, given: &[(&str, &str)], state: State) -> (Ending, Notes, State) {
    let (procedure, notes, state) =
        (Procedure::parse(source).unwrap(), Notes::default(), RefCell::new(state));
    let replay = Replay {
        procedure: &procedure,
        params: &values(given),
        state: &state,
        repairs: &RefCell::default(),
        stage: &notes,
    };
    (block_on(replay.run()), notes, state.into_inner())
}

#[test]
fn neighbouring_steps_go_as_one_call_and_are_shown_one_by_one() {
    let source = "- {action: navigate, value: /new}\n- {action: fill, target: A, value: b}\n- \
        {expect: Saved}";
    let (ending, notes, _) = run(source, &[], State::default());
    assert_eq!(
        (ending.outcome, notes.calls.take(), notes.shown.take().len()),
        (Outcome::Done, 1, 6)
    );
    assert_eq!(notes.done.take(), ["https://a.test/new", "A=b", "Saved=visible"]);
}

#[test]
fn a_miss_stops_at_its_line_and_a_stored_state_goes_on_from_there() {
    let source = "- for_each: [a, b]\n  steps:\n  - {action: fill, target: A, value: \
        \"{{item}}\"}\n  - {action: click, target: Gone}";
    let (ending, notes, state) = run(source, &[], State::default());
    assert_eq!(
        (ending.outcome, ending.note.as_str()),
        (Outcome::Failed, "Stopped at line 4. Gone")
    );
    assert_eq!(notes.done.take(), ["A=a"]);
    let stored = serde_json::from_value(serde_json::json!(state)).unwrap();
    let (_, notes, _) = run(&source.replace("Gone", "Back"), &[], stored);
    assert_eq!(notes.done.take(), ["Back", "A=b", "Back"]);
}

#[test]
fn loops_and_conditions_work_on_extracted_rows() {
    let source = r#"
steps:
  - {tool: extract, kind: table, as: goods}
  - for_each: goods
    as: good
    steps:
      - if: {value: "{{good.price}}", below: 10}
        then: [{collect: {Cheap: "{{good.Name}}"}}]
        else: [{notify: "{{good}} is dear"}]
  - {if: {visible: Gone}, then: [{pause: Never}]}
  - {expect: {url: /start}}"#;
    let (ending, notes, state) = run(source, &[], State::default());
    assert_eq!((ending.outcome, notes.done.take()), (Outcome::Done, vec!["Kettle is dear".into()]));
    assert_eq!(state.dataset().unwrap().to_csv(), "Cheap\nMug\n");
}

#[test]
fn an_endless_loop_a_false_expectation_and_a_denied_pause_each_stop_it() {
    for (source, outcome, cause) in [
        ("- {while: Here, steps: [{notify: x}]}", Outcome::Failed, "1000 times"),
        ("- {expect: {value: 3, above: 4}}", Outcome::Failed, "\"3\" above \"4\""),
        ("- {pause: Sign in}", Outcome::Blocked, "No."),
    ] {
        let (ending, ..) = run(source, &[], State::default());
        assert!(ending.outcome == outcome && ending.note.contains(cause), "{ending:?}");
    }
}

#[test]
fn page_text_reaches_the_agent_as_data_and_secrets_reach_only_the_page() {
    let source = r#"
params: [who, {name: pin, secret: true}]
steps:
  - {action: fill, target: PIN, value: "{{pin}}"}
  - {read: Offer, as: offer}
  - Tell {{who}} about {{offer}}"#;
    let (_, notes, _) = run(source, &[("who", "Ada"), ("pin", "4711")], State::default());
    let done = notes.done.take();
    assert_eq!(done[0], "PIN=4711");
    assert!(done[1].starts_with("Tell Ada about {{offer}} [\"{{offer}} is: Kettle"), "{done:?}");
    assert!(!notes.shown.take().concat().contains("4711"));
}

#[test]
fn a_secret_that_holds_another_is_masked_whole() {
    let source = r#"
params: [{name: code, secret: true}, {name: word, secret: true}]
steps: [{action: fill, target: Word, value: "{{word}}"}]"#;
    let (_, notes, _) = run(source, &[("code", "47"), ("word", "rain47bow")], State::default());
    assert_eq!(notes.shown.take()[1], "Word=••••");
}

#[test]
fn a_repair_keeps_its_row_and_changes_one_line() {
    let source = "params: [who]\r\nsteps:\r\n- {action: click, target: 'button \"Edit\" in \
        \"{{who}}\"'} # é\r\n- {action: click, target: button \"Save\"}\r\n";
    let procedure = Procedure::parse(source).unwrap();
    let crate::procedure::Kind::Step { step, .. } = &procedure.ops[0].kind else { panic!() };
    let target =
        repair::merge(&procedure, &repair::mendable(step).unwrap(), "link \"Change\" in \"Bob\"")
            .unwrap();
    let diff = repair::diff(&procedure, 0, &target).unwrap();
    assert_eq!(
        repair::apply(source, &diff).unwrap(),
        source.replace("button \"Edit\"", "link \"Change\"")
    );
    assert_eq!(repair::apply(&source.replace("Edit", "Open"), &diff), None);
    assert_eq!(repair::merge(&procedure, &Default::default(), "button \"Save\""), None);
}
