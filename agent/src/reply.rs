//! Makes sense of replies from models that write JSON where they should call a tool.

use serde_json::Value;

/// How a call written as text can begin.
const OPENINGS: [&str; 4] = ["{", "```json", "```\n{", "<tool_call>"];

/// The JSON object in `text`, ignoring a code fence or words around it.
pub(crate) fn json_within(text: &str) -> Option<Value> {
    serde_json::from_str(text.get(text.find('{')?..=text.rfind('}')?)?).ok()
}

/// Whether a reply that starts like this may turn out to be a call, and so is not shown yet.
pub(crate) fn may_be_call(start: &str) -> bool {
    let start = start.trim_start();
    OPENINGS.iter().any(|opening| start.starts_with(opening) || opening.starts_with(start))
}

/// The name and arguments of a reply that is one call and nothing else. A call that is quoted
/// in prose, or cut short, is not one.
pub(crate) fn written_call(text: &str) -> Option<(String, Value)> {
    let text = text.trim();
    let inner = [("<tool_call>", "</tool_call>"), ("```json", "```"), ("```", "```")]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let Value::Object(mut call) = serde_json::from_str(inner.unwrap_or(text)).ok()? else {
        return None;
    };
    let name =
        ["tool", "name"].into_iter().find_map(|key| call.shift_remove(key))?.as_str()?.to_owned();
    let arguments =
        match ["arguments", "parameters"].into_iter().find_map(|key| call.shift_remove(key)) {
            Some(Value::String(json)) => serde_json::from_str(&json).ok()?,
            Some(arguments) => arguments,
            None => Value::Object(call),
        };
    Some((name, arguments))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_that_is_wholly_a_call_is_recovered() {
        for text in [
            r#"{"tool":"navigate","url":"u"}"#,
            r#" {"name":"navigate","parameters":{"url":"u"}} "#,
            "```json\n{\"name\":\"navigate\",\"arguments\":\"{\\\"url\\\":\\\"u\\\"}\"}\n```",
            r#"<tool_call>{"name":"navigate","arguments":{"url":"u"}}</tool_call>"#,
        ] {
            assert_eq!(
                written_call(text),
                Some(("navigate".into(), json!({ "url": "u" }))),
                "{text}"
            );
            assert!(text.char_indices().all(|(end, _)| may_be_call(&text[..end])), "{text}");
        }
    }

    #[test]
    fn a_quoted_or_unfinished_call_is_not() {
        for text in [
            r#"I could call {"tool":"navigate","url":"u"}"#,
            r#"{"tool":"navigate","url":"u"#,
            "[]",
            "",
        ] {
            assert_eq!(written_call(text), None, "{text}");
        }
    }
}
