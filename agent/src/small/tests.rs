use protocol::intent::ControlKind::{self, *};

use super::*;

const TOOLS: [&str; 7] = ["done", "request_mode", "click", "fill", "select", "press", "scroll"];

/// A script on a page whose controls are written `Name`, `Name=value`, `Name@row` or `Name:a/b`.
struct Scene {
    script: Script,
    page: Vec<Candidate>,
    question: Question,
}

impl Scene {
    fn new(request: &str, controls: &[(ControlKind, &str)]) -> Self {
        let control = |(n, (kind, text)): (usize, &(ControlKind, &str))| {
            let after = |mark| text.split_once(mark).map_or("", |(_, rest)| rest);
            Candidate {
                target: format!("@e{n}"),
                name: text.split(['=', '@', ':']).next().unwrap().into(),
                role: if *kind == Line { "textbox" } else { "" }.into(),
                kind: *kind,
                value: after('=').into(),
                row: after('@').into(),
                options: after(':').split_terminator('/').map(Into::into).collect(),
                ..Candidate::default()
            }
        };
        let page: Vec<_> = controls.iter().enumerate().map(control).collect();
        let mut script = Script::of(request.into());
        let question = script.ask(Mode::Interact, &TOOLS, page.clone());
        Self { script, page, question }
    }

    fn take(&mut self, tool: &str, target: &str, value: &str) {
        self.script.record(
            &call(tool, json!({ "target": target, "value": value })),
            &Output::done(""),
            "",
        );
        let next = self.script.ask(Mode::Interact, &TOOLS, self.page.clone());
        assert!(next.messages.starts_with(&self.question.messages), "the prompt only grows");
        self.question = next;
    }

    /// The arguments of each alternative that the schema has for `tool`.
    fn steps(&self, tool: &str) -> impl Iterator<Item = &Value> {
        let steps = self.question.schema["anyOf"].as_array().unwrap().iter();
        steps.map(|it| &it["properties"]).filter(move |step| step["tool"]["enum"][0] == tool)
    }

    fn offered(&self, tool: &str, argument: &str) -> Vec<&str> {
        let of_tool = self.steps(tool);
        of_tool
            .flat_map(|step| step[argument]["enum"].as_array().unwrap())
            .flat_map(Value::as_str)
            .collect()
    }

    fn values_for(&self, field: &str) -> Vec<&str> {
        let mut fills = self.steps("fill");
        let fill =
            fills.find(|it| it["target"]["enum"].as_array().unwrap().contains(&field.into()));
        let values = fill.and_then(|step| step["value"]["enum"].as_array());
        values.into_iter().flatten().flat_map(Value::as_str).collect()
    }

    fn left(&self) -> String {
        prompt::left(&self.script.board)
    }
}

fn call(tool: &str, arguments: Value) -> Call {
    Call { id: String::new(), name: tool.into(), arguments }
}

const FORM: [(ControlKind, &str); 5] = [
    (Link, "Contact"),
    (Line, "Full name"),
    (Line, "Email"),
    (Choice, "Team:Sales/Support"),
    (Submit, "Save"),
];

#[test]
fn a_form_is_not_saved_until_what_was_named_is_set_and_then_only_once() {
    let mut scene = Scene::new(
        "Save a contact with name Zoë van Dijk, email zoe@example.org, in support",
        &FORM,
    );
    assert_eq!(scene.left(), "Full name, \"Zoë van Dijk\", Email, \"zoe@example.org\", Team, Save");
    assert_eq!(scene.offered("select", "value"), ["Support"]);
    assert!(scene.offered("fill", "value").contains(&"Zoë van Dijk"));
    scene.take("fill", "Full name", "Zoë van Dijk");
    scene.take("fill", "Email", "zoe@example.org");
    assert!(scene.offered("click", "target").is_empty());
    scene.take("select", "Team", "Support");
    assert_eq!(scene.offered("click", "target"), ["Save"]);
    assert_eq!(scene.script.doubt().unwrap(), "this was not done: Save");
    scene.take("click", "Save", "");
    assert!(scene.offered("click", "target").is_empty() && scene.script.doubt().is_none());
}

#[test]
fn what_the_user_rules_out_is_not_offered() {
    let mut scene =
        Scene::new("Set the name to Ada, leave the email alone and don't click Save", &FORM);
    assert_eq!(scene.offered("fill", "target"), ["Full name"]);
    scene.take("fill", "Full name", "Ada");
    assert!(scene.offered("click", "target").is_empty() && scene.script.doubt().is_none());
}

#[test]
fn a_box_that_is_already_as_wanted_is_not_flipped() {
    let boxes =
        [(Choice, "Milk=checked"), (Choice, "Sugar"), (Choice, "Ice=checked"), (Choice, "Lemon")];
    assert_eq!(Scene::new("Tick milk and sugar", &boxes).offered("click", "target"), ["Sugar"]);
    assert_eq!(
        Scene::new("Untick sugar, ice and lemon", &boxes).offered("click", "target"),
        ["Ice"]
    );
}

#[test]
fn a_repeated_button_is_told_apart_by_its_row() {
    let rows = [(Button, "Open@Order 7"), (Button, "Open@Order 8"), (Button, "Print@Order 8")];
    assert_eq!(Scene::new("Open order 8", &rows).offered("click", "target"), ["Open (Order 8)"]);
}

#[test]
fn a_request_to_hand_in_a_form_finds_its_button_among_several() {
    let page = [(Line, "Find"), (Submit, "Go"), (Line, "User"), (Submit, "Let me in")];
    let mut scene = Scene::new("Log in as user ada", &page);
    scene.take("fill", "User", "ada");
    assert_eq!(scene.left(), "Let me in");
}

#[test]
fn words_within_quotes_are_a_value_and_name_no_control() {
    let scene = Scene::new("Put “Save the date, Zoë” in the name", &FORM);
    assert_eq!(scene.left(), "\"Save the date, Zoë\", Full name");
    assert_eq!(scene.offered("fill", "value"), ["Save the date, Zoë"]);
}

#[test]
fn an_invented_value_is_refused_and_a_loosely_written_name_is_mended() {
    let Scene { script, .. } = Scene::new("Set the name to Ada", &FORM);
    let fill = |value| call("fill", json!({ "target": "full name", "value": value }));
    assert!(expand(&fill("Oslo"), Some(&script)).is_err());
    assert_eq!(expand(&fill("Ada"), Some(&script)).unwrap().1["steps"][0]["target"], "@e1");
}

#[test]
fn success_with_nothing_done_is_doubted() {
    let scene = Scene::new("Sign me up", &[]);
    assert_eq!(scene.script.doubt().unwrap(), "nothing was done on the page");
}

#[test]
fn questions_are_read_and_the_rest_is_done() {
    let mode = |request: &str| Script::of(request.into()).first_mode(false);
    for question in
        ["What is the fee", "Summarise this", "Wie hoch ist die Gebühr?", "Could you summarize it?"]
    {
        assert_eq!(mode(question), Mode::Inspect, "{question}");
    }
    for job in ["Fill in my name", "Can you tick the box?", "Open the menu."] {
        assert_eq!(mode(job), Mode::Interact, "{job}");
    }
    assert_eq!(mode("Go to example.org and sign up"), Mode::Navigate);
}

#[test]
fn the_standing_prompt_is_short() {
    let messages = prompt::EXAMPLES.into_iter().chain([prompt::SYSTEM]);
    assert!(messages.map(estimate_tokens).sum::<usize>() <= 600);
}

#[test]
fn any_request_yields_only_its_own_words_as_values() {
    let pieces = [
        "\"", "'", "“", "”", " ", " ", ", ", ".", "\n", "and", "save", "Email", "é", "日本",
        "a@b.co", "İ", "not",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let request: String =
            (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let scene = Scene::new(&request, &FORM);
        let fills = scene.steps("fill");
        let mut values = fills.flat_map(|step| step["value"]["enum"].as_array()).flatten();
        assert!(values.all(|value| request.contains(value.as_str().unwrap())), "{request:?}");
    }
}

#[test]
fn a_value_beside_a_fields_name_is_offered_for_that_field_alone() {
    let scene = Scene::new("Add Ada with email ada@example.org, then save", &FORM);
    assert_eq!(scene.values_for("Email"), ["ada@example.org"]);
    assert_eq!(scene.values_for("Full name"), ["Ada"]);
    let scene = Scene::new("Type \"a\" as the email and \"b\" as the full name", &FORM);
    assert_eq!(scene.values_for("Full name"), ["b"]);
}

#[test]
fn a_guess_among_several_controls_is_not_reported_as_done() {
    let mut scene = Scene::new("Put in Oslo", &[(Line, "Town"), (Line, "Street")]);
    scene.take("fill", "Street", "Oslo");
    assert!(scene.script.doubt().unwrap().contains("chose “Street”"));

    let mut scene = Scene::new("Put in Oslo", &[(Line, "Town")]);
    scene.take("fill", "Town", "Oslo");
    assert_eq!(scene.script.doubt(), None);
}

#[test]
fn a_form_sent_without_one_of_its_values_is_not_reported_as_done() {
    let page = [(Line, "Kind"), (Line, "Size"), (Button, "Search")];
    let mut scene = Scene::new("Search for boots of size 42", &page);
    assert!(scene.offered("click", "target").is_empty());
    scene.take("fill", "Size", "42");
    scene.take("click", "Search", "");
    assert!(scene.script.doubt().unwrap().contains("left empty"));
}

#[test]
fn a_hidden_control_is_sought_behind_tabs_and_finding_it_bears_the_guess_out() {
    let page = [(Disclosure, "General"), (Disclosure, "More"), (Button, "Erase")];
    let mut scene = Scene::new("Click \"Export\"", &page);
    assert_eq!(scene.offered("click", "target"), ["General", "More"]);
    scene.page[2] =
        Candidate { target: "@e9".into(), name: "Export".into(), ..scene.page[2].clone() };
    scene.take("click", "More", "");
    scene.take("click", "Export", "");
    assert_eq!(scene.script.doubt(), None);
}

#[test]
fn a_control_is_named_by_its_place_counting_those_that_are_set() {
    let page = [(Line, "a"), (Line, "b"), (Line, "c")];
    let mut scene = Scene::new("Put 7 in the first field and 8 in the 2nd field", &page);
    scene.take("fill", "a", "7");
    assert_eq!(scene.values_for("b"), ["8"]);
    assert!(scene.values_for("c").is_empty());
}

#[test]
fn a_button_does_not_wait_for_a_step_on_the_page_after_it() {
    let scene = Scene::new("Click Continue, then tick gift wrap", &[(Submit, "Continue")]);
    assert_eq!(scene.offered("click", "target"), ["Continue"]);
}

#[test]
fn a_field_is_named_by_another_form_of_its_word() {
    let scene = Scene::new("Find trains arriving in Bern", &[(Line, "Start"), (Line, "Arrival")]);
    assert_eq!(scene.values_for("Arrival"), ["Bern"]);
}

#[test]
fn a_step_that_keeps_failing_is_given_up() {
    let Scene { mut script, page, .. } = Scene::new("Set the name to Ada", &FORM);
    let fill = call("fill", json!({ "target": "Full name", "value": "Ada" }));
    let mut tools_after_failure = || {
        script.record(&fill, &Output::failed("It is read-only."), "");
        script.ask(Mode::Interact, &TOOLS, page.clone()).schema["anyOf"].as_array().unwrap().len()
    };
    assert!(tools_after_failure() > 1);
    assert_eq!(tools_after_failure(), 1);
}

#[test]
fn a_value_that_the_request_only_describes_is_not_reported_as_done() {
    for (request, typed) in
        [("Type \"oslo\" backwards in the town", "oslo"), ("Set the town to that of Ada", "Ada")]
    {
        let mut scene = Scene::new(request, &[(Line, "Town")]);
        scene.take("fill", "Town", typed);
        assert!(scene.script.doubt().unwrap().contains("says more"), "{request}");
    }
}

#[test]
fn one_of_both_fields_is_not_reported_as_done() {
    let mut scene = Scene::new("Put the code 7 in both fields", &[(Line, "Code"), (Line, "Again")]);
    scene.take("fill", "Code", "7");
    assert!(scene.script.doubt().unwrap().contains("left empty"));
}

#[test]
fn a_control_that_is_not_there_gets_one_guess() {
    let mut scene = Scene::new("Click \"Export\"", &[(Button, "More"), (Button, "Erase")]);
    scene.take("click", "More", "");
    assert!(scene.offered("click", "target").is_empty());
}

#[test]
fn a_question_is_answered_after_one_more_look() {
    let mut script = Script::of("What is the fee?".into());
    let offered = |script: &mut Script| {
        let question = script.ask(Mode::Inspect, &["done", "find", "extract"], Vec::new());
        question.schema["anyOf"].as_array().unwrap().len()
    };
    assert_eq!(offered(&mut script), 3);
    script.record(&call("find", json!({ "query": "fee" })), &Output::done(""), "");
    assert_eq!(offered(&mut script), 1);
}
