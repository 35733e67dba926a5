use serde_json::json;

use super::*;
use crate::settings::Settings;

fn backup(parts: Value) -> Backup {
    serde_json::from_value(parts).unwrap()
}

fn fresh() -> Backup {
    backup(json!({ "settings": Settings::default() }))
}

fn account(address: &str) -> Value {
    json!({ "accounts": { "openai": { "address": address, "key": "sk-1", "headers": { "a": "b" } } } })
}

#[test]
fn a_settings_file_is_read_as_people_write_it() {
    for text in [
        r#"{"sensitiveHosts": ["hr.example", "*clinic*"]}"#,
        "\u{feff}{\r\n\"sensitive_hosts\": [\" HR.example \", \"\", \"*clinic*\"]\r\n}\r\n",
        r#"{"SensitiveHosts": "https://hr.example:8443/pay, *clinic*"}"#,
        r#"{"$schema": "x", "sensitiveHosts": ["*://hr.example/*", "*clinic*"]}"#,
    ] {
        let (file, _) = Backup::from_file(text).unwrap();
        assert_eq!(json!(file.settings), json!({ "sensitiveHosts": ["hr.example", "*clinic*"] }));
    }
}

#[test]
fn a_file_that_is_unclear_is_refused_with_the_cause() {
    for (text, cause) in [
        (r#"{"sensitiveHost": []}"#, "no setting `sensitiveHost`"),
        (r#"{"sensitiveHosts": ["a"], "sensitiveHosts": ["b"]}"#, "twice"),
        (r#"{"sensitiveHosts": [7]}"#, "7 is not a host"),
        (r#"{"sensitiveHosts": ["a!b"]}"#, "a!b"),
        (r#"{"sensitiveHosts": ["chrome://settings"]}"#, "chrome://settings"),
        (r#"{"exemptHosts": ["*"]}"#, "“*”"),
        (r#"{"tier": "huge"}"#, "In `tier`"),
        ("{\n\"sensitiveHosts\": [\"a\",]}", "line 2"),
        (r#"["a.example"]"#, "expected an object"),
        ("// Mine\n{}", "no comments"),
        ("", "empty"),
        (r#"{"outrigger": 2}"#, "newer"),
    ] {
        let error = Backup::from_file(text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_file_cut_short_anywhere_is_refused_and_a_whole_one_comes_back() {
    let whole = backup(json!({ "settings": account(""), "records": { "notes": "日本語 🙂" } }));
    let rows = vec![("chat/1".to_owned(), json!({ "title": "é" }))];
    let text = whole.to_file(rows.clone());
    assert!(text.char_indices().all(|(at, _)| Backup::from_file(&text[..at]).is_err()));
    assert_eq!(Backup::from_file(&text), Ok((whole, rows)));
}

#[test]
fn keys_and_logins_leave_only_on_request() {
    let records = json!({ "relay": { "authToken": "t-1" }, "procedure/a": { "key": "Enter" } });
    let all = backup(json!({ "settings": account(""), "records": records, "logins": "l-1" }));
    let text = all.without_secrets().to_file(Vec::new());
    assert!(
        !["sk-1", "t-1", "l-1", "headers"].iter().any(|secret| text.contains(secret)),
        "{text}"
    );
    assert!(text.contains("Enter"));
}

#[test]
fn powers_come_in_only_when_ticked() {
    let grant = json!({ "origin": "https://a.example", "effect": "submit", "at": 1 });
    let file = backup(json!({
        "settings": { "sensitiveHosts": ["hr.example"], "exemptHosts": ["mybank.example"] },
        "records": {
            "memory/a.example/1": {},
            "grant/https://a.example/Submit": grant,
            "grant/https://b.example/Read": grant,
            "client/7": { "id": "7", "name": "Editor", "answers_approvals": true },
            "schedule/1": {},
            "of a later version": {},
        },
    }));
    let review = Plan::new(&file, &fresh()).review();
    assert_eq!(review.additions, ["Memories: 1", "Sensitive sites: 1"]);
    assert_eq!(review.choices.len(), 5, "{review:?}");
    assert_eq!(Plan::new(&file, &fresh()).edits(&[]).len(), 2);
    assert_eq!(Plan::new(&file, &fresh()).edits(&review.choices[..1]).len(), 3);
}

#[test]
fn a_stored_key_is_neither_lost_nor_sent_to_a_files_address() {
    let here = backup(json!({ "settings": account("") }));
    assert_eq!(Plan::new(&here.clone().without_secrets(), &here).review(), Review::default());

    let file = backup(json!({ "settings": account("https://other.example") })).without_secrets();
    let plan = Plan::new(&file, &here);
    let (choices, mut settings) = (plan.review().choices, account(""));
    assert!(choices[0].contains("https://other.example"));
    plan.edits(&choices).iter().for_each(|edit| edit.apply(&mut settings));
    assert_eq!(settings["accounts"]["openai"], json!({ "address": "https://other.example" }));
}

#[test]
fn a_key_written_in_an_address_is_left_out_with_the_other_secrets() {
    let account = json!({"address": "https://ada:pw@ai.test/v1?version=2&api-key=k", "id": "a:b"});
    let bare = json!({"address": "https://ai.test/v1?version=2", "id": "a:b"});
    assert_eq!(super::without_secrets(&account), bare);
}

#[test]
fn an_address_loses_its_key_whatever_the_service_calls_it() {
    for name in ["api_key", "appKey", "subscriptionkey", "token", "sig", "auth"] {
        let bare = without_credentials(&format!("https://a.example/mcp?{name}=x&team=7"));
        assert_eq!(bare.as_deref(), Some("https://a.example/mcp?team=7"), "{name}");
    }
}
