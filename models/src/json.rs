//! Lenient reads of JSON. Providers add, omit and null fields freely.

use serde_json::Value;

pub(crate) trait Lenient {
    /// The string, or an empty one.
    fn text(&self) -> &str;
    /// The array's items, or none.
    fn items(&self) -> &[Value];
    /// The whole number, or zero.
    fn count(&self) -> u64;
    /// Extends the string under `key`, starting it if need be.
    fn append(&mut self, key: &str, more: &str);
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn append(&mut self, key: &str, more: &str) {
        let Value::Object(fields) = self else { return };
        match fields.entry(key).or_insert(Value::Null) {
            Value::String(text) => text.push_str(more),
            other => *other = more.into(),
        }
    }
}
