//! Telling secrets by their names, and masking their values.

use crate::page::MASK;

/// Replaces each of the `secrets` in `text`.
pub fn mask<'a>(text: &mut String, secrets: impl IntoIterator<Item = &'a String>) {
    let is_present = |secret: &&String| !secret.is_empty() && text.contains(*secret);
    let mut present: Vec<&String> = secrets.into_iter().filter(is_present).collect();
    // Masking a secret that is part of a longer one first would leave the rest of that bare.
    present.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    for secret in present {
        *text = text.replace(secret, MASK);
    }
}

/// Whether a header, parameter or field of this name holds a credential.
pub fn names_credential(name: &str) -> bool {
    const PARTS: &[&str] = &[
        "password",
        "passwd",
        "passphrase",
        "secret",
        "token",
        "authorization",
        "cookie",
        "apikey",
        "accesskey",
        "privatekey",
        "credential",
        "signature",
        "sessionid",
        "csrf",
        "xsrf",
        "cardnum",
        "ccnum",
        "securitycode",
    ];
    const WORDS: &[&str] = &[
        "key", "auth", "pass", "pwd", "pin", "otp", "totp", "cvv", "cvc", "jwt", "sid", "sig",
        "session", "card",
    ];
    let name = name.to_lowercase();
    let run_on: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    PARTS.iter().any(|part| run_on.contains(part))
        || name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| WORDS.contains(&word))
}
