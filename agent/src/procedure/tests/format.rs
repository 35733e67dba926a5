//! Reading and writing the YAML.

use protocol::{procedure::Draft, step::Step, target::Target};

use super::values;
use crate::procedure::{Kind, Procedure, condition::number, export, import, is_on, template, yaml};

fn steps(source: &str) -> Vec<Step> {
    let step = |op: crate::procedure::Op| {
        if let Kind::Step { step, .. } = op.kind { Some(step) } else { None }
    };
    Procedure::parse(source).unwrap().ops.into_iter().filter_map(step).collect()
}

#[test]
fn values_stay_the_text_that_was_written() {
    for text in ["007", "1.10", "no", "null", "2024-01-02", "0x1F", "~"] {
        let source = format!("steps:\n  - {{action: fill, target: Code, value: {text}}}");
        assert_eq!(steps(&source)[0].value.as_deref(), Some(text));
    }
    let unquoted = "params: [city]\nsteps:\n- action: fill\n  target: City\n  value: {{city}}\n";
    assert_eq!(steps(unquoted)[0].value.as_deref(), Some("{{city}}"));
    assert_eq!(
        steps(&format!("\u{feff}---\r\n{}", unquoted.replace('\n', "\r\n"))),
        steps(unquoted)
    );
}

#[test]
fn yaml_copied_from_a_chat_or_a_page_reads_as_it_was_typed() {
    let typed = "steps:\n  - {action: fill, target: Net sum, value: 12\u{a0}kg}\n";
    let fenced = format!("```yaml\n{typed}```\n");
    let indented = typed.replace("  ", "\u{a0}\u{a0}").replace(": ", ":\u{a0}");
    for copied in [fenced.replace('\n', "\r\n"), fenced.clone(), indented] {
        assert_eq!(steps(&copied), steps(typed));
        assert_eq!(steps(&export(&import(&copied).unwrap())), steps(typed));
    }
    assert_eq!(Procedure::parse(&fenced.replace("fill", "fil")).unwrap_err().line, 3);
}

#[test]
fn a_mistake_is_placed_and_its_fix_is_named() {
    for (line, column, fix) in [
        ("- {action: clik, target: Save}", 12, "Did you mean `click`?"),
        ("- {action: click, taget: Save}", 19, "Did you mean `target`?"),
        ("- {action: click}", 3, "`target` is missing"),
        ("- {action: click, target: \"@e4\"}", 27, "Name the element"),
        ("- {action: fill, target: A, value: \"{{citty}}\"}", 36, "Did you mean `city`?"),
        ("- {action: fill, target: A, value: Oslo, Norway}", 42, "put all that text in quotes"),
        ("- {action: click, action: fill}", 19, "given twice"),
        ("- {click: Save}", 4, "{action: click"),
        ("- {tool: extract, kind: table, nxt: Next}", 32, "Did you mean `next`?"),
        ("- {for_each: rows, steps: [Go]}", 14, "as: rows"),
        ("- {notify: \"{{pin}}\"}", 12, "secret"),
    ] {
        let mistake = Procedure::parse(&format!(
            "params: [city, {{name: pin, secret: true}}]\nsteps:\n{line}"
        ))
        .unwrap_err();
        assert_eq!((mistake.line, mistake.column), (3, column), "{mistake}");
        assert!(mistake.message.contains(fix), "{mistake}");
    }
    let mistake =
        Procedure::parse("steps:\n- action: click\n  target: \"Delete\" in \"Row\"\n").unwrap_err();
    assert!(mistake.line == 3 && mistake.message.contains("single quotes"), "{mistake}");
}

#[test]
fn oversized_nested_and_self_repeating_yaml_is_refused() {
    let doubling: String = (1..60).map(|n| format!("  - &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (source, cause) in [
        ("word ".repeat(300_000), "larger than 1 MB"),
        (format!("steps: {}", "[".repeat(200_000)), ""),
        (format!("steps:\n{}x", "- ".repeat(200_000)), "nested"),
        (format!("steps:\n  - &a0 [x]\n{doubling}"), "aliases"),
        ("steps: &a [*a]".into(), ""),
    ] {
        let mistake = Procedure::parse(&source).unwrap_err();
        assert!(mistake.message.contains(cause), "{mistake}");
    }
}

#[test]
fn no_text_makes_the_parser_panic() {
    let pieces = [
        "steps:",
        "\n",
        "  ",
        "- ",
        "{",
        "}",
        "[",
        "]",
        "action: fill",
        ", ",
        "if: ",
        "then: ",
        "\"",
        "é",
        "{{",
        "}}",
        "&a ",
        "*a",
        "params: ",
        "name: x",
        "|",
        "---",
        "\r",
        "tool: extract",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for _ in 0..5000 {
        let source: String =
            (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        accepted += import(&source).map_or(0, |draft| usize::from(!export(&draft).is_empty()));
    }
    assert!(accepted > 100);
}

#[test]
fn any_text_survives_being_written_into_a_step() {
    let pieces = [
        "a", " ", "\"", "'", "\\", "\n", "\t", ",", ": ", " #", "{{", "}}", "{", "no", "日",
        "\u{85}", "-",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..2000 {
        let text: String =
            (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let source = format!(
            "steps:\n- {{action: fill, target: A, value: {}}}",
            yaml::scalar(&template::literal(&text))
        );
        let step = template::step(&steps(&source)[0], &|name| Err(name.into())).unwrap();
        assert_eq!(step.value, Some(text));
    }
}

#[test]
fn a_value_is_never_read_as_syntax() {
    let value = "x\" in \"y/?&{{z}}";
    let lookup = |_: &str| Ok(value.to_owned());
    for written in ["{{a}}", "button \"{{a}}\"", "button \"Go\" in \"{{a}}\""] {
        let Ok(Target::Named(named)) = template::target(written, &lookup).unwrap().parse() else {
            panic!()
        };
        assert_eq!(named.within.unwrap_or(named.name), value);
    }
    assert_eq!(template::target("{{a}}", &|_| Ok("css:a".into())).unwrap(), "\"css:a\"");
    assert!(template::target("button \"{{a}}\"", &|_| Ok(" ".into())).is_err());
    assert_eq!(template::target("css:#{{a}}", &|_| Ok("a,b".into())).unwrap(), "css:#a\\00002c b");
    assert_eq!(
        template::address("https://a.test/?q={{a}}", &|_| Ok("a&b=é".into())).unwrap(),
        "https://a.test/?q=a%26b%3D%C3%A9"
    );
    assert_eq!(
        template::address("{{a}}/x", &|_| Ok("http://a.test:81".into())).unwrap(),
        "http://a.test:81/x"
    );
    let script = template::arguments("script", &"f('{{a}}')".into(), &|_| Ok("')".into())).unwrap();
    assert_eq!(script, "f('\\u{27}\\u{29}')");
}

#[test]
fn every_kind_of_body_survives_export_and_import() {
    for body in [
        "# A note\nparams: [a]\nsteps:\n  - {action: click, target: \"{{a}}\"}\n",
        "---\n- {action: click, target: Save}\n- Check it\n",
        "{\"steps\": [{\"action\": \"click\", \"target\": \"Save\"}]}",
        "Find {{city}} on the map.\nThen say: how far is it?",
    ] {
        let draft = Draft {
            name: "Mine: \"1\"".into(),
            domain: "a.test".into(),
            body: body.into(),
            ..Draft::default()
        };
        let again = import(&export(&draft)).unwrap();
        assert_eq!((&again.name, &again.domain), (&draft.name, &draft.domain));
        assert_eq!(
            Procedure::of(&again).unwrap().outline(),
            Procedure::of(&draft).unwrap().outline()
        );
    }
}

#[test]
fn missing_and_misspelt_values_are_named() {
    let procedure = Procedure::parse("params: {city: , size: Large}\nsteps: [Go]").unwrap();
    assert_eq!(
        procedure.complete(&values(&[("city", "Oslo")])),
        Ok(values(&[("city", "Oslo"), ("size", "Large")]))
    );
    assert!(procedure.complete(&values(&[])).unwrap_err().contains("city"));
    assert!(
        procedure
            .complete(&values(&[("city", ""), ("sise", "S")]))
            .unwrap_err()
            .contains("`size`?")
    );
}

#[test]
fn the_outline_names_every_site_and_change() {
    let source = "domain: https://A.test/x\nparams: [to]\nsteps:\n- {action: navigate, value: \
        //b.test/}\n- {tool: open_tab, url: \"{{to}}\"}\n- {action: click, target: Pay}\n- \
        {expect: Paid}";
    let outline = Procedure::parse(source).unwrap().outline();
    assert_eq!(outline.sites, ["a.test", "b.test", "any address given as {{to}}"]);
    assert_eq!(outline.effects, ["Open //b.test/", "Open {{to}}", "click Pay"]);
    assert!(is_on("a.test", "https://shop.a.test/") && !is_on("a.test", "https://nota.test/"));
    assert!(!is_on("localhost:81", "http://localhost:82/"));
}

#[test]
fn numbers_are_read_as_shops_write_them_or_not_at_all() {
    for (text, expected) in [
        ("$1,299.50", 1299.5),
        ("1.299,50 €", 1299.5),
        ("1 299", 1299.0),
        ("£1,299", 1299.0),
        ("-$5", -5.0),
        ("0.125", 0.125),
        ("Rs.40", 40.0),
        ("$.5", 0.5),
        ("Kettle - 7", 7.0),
    ] {
        assert_eq!(number(text), Ok(expected), "{text}");
    }
    for text in ["1.234", "Sold out", "$20 $18", "20 18", "1.2.3"] {
        assert!(number(text).is_err(), "{text}");
    }
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/procedure.schema.json");
    let schema = crate::procedure::schema();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(path, format!("{schema:#}\n")).unwrap();
    }
    let published: serde_json::Value = std::fs::read_to_string(path).unwrap().parse().unwrap();
    assert!(published == schema, "run this test with UPDATE_SCHEMA=1");
}
