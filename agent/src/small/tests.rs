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

    fn offered(&self, tool: &str, argument: &str) -> Vec<&str> {
        let steps =
            self.question.schema["anyOf"].as_array().unwrap().iter().map(|it| &it["properties"]);
        let of_tool = steps.filter(|step| step["tool"]["enum"][0] == tool);
        of_tool
            .flat_map(|step| step[argument]["enum"].as_array().unwrap())
            .flat_map(Value::as_str)
            .collect()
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
        let steps =
            scene.question.schema["anyOf"].as_array().unwrap().iter().map(|it| &it["properties"]);
        let fills = steps.filter(|step| step["tool"]["enum"][0] == "fill");
        let mut values = fills.flat_map(|step| step["value"]["enum"].as_array()).flatten();
        assert!(values.all(|value| request.contains(value.as_str().unwrap())), "{request:?}");
    }
}
