//! Fields whose values must not leave the page.

use std::cell::RefCell;

use js_sys::RegExp;
use protocol::{intent::Secret, page::Entry};
use wasm_bindgen::prelude::*;

use super::{name, role};
use crate::dom::*;

const CODES: &str = "onetimecode|onetimepass|verificationcode|authenticationcode|\
    authenticatorcode|smscode|digitcode|recoverycode|backupcode|验证码";
const CARDS: &str =
    "ccnum|cardnum|creditcard|securitycode|kartennummer|numérodecarte|númerodetarjeta|卡号";
const PASSES: &str = "password|passwd|passphrase|passcode|passwort|kennwort|motdepasse|\
    contraseña|пароль|密码|パスワード|apikey|secretkey|clientsecret";

thread_local! {
    /// Fields that are or were password fields, which "show password" does not change.
    static PASSWORDS: NodeSet = NodeSet::new();
    /// Every secret field met so far, including those in shadow roots.
    static KNOWN: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) };
}

/// Notices password fields being revealed between two looks at the page.
pub fn watch() {
    let on_change = Closure::<dyn Fn(JsValue)>::new(|records: JsValue| {
        let revealed = items(&records)
            .filter(|record| record.string("oldValue").eq_ignore_ascii_case("password"));
        revealed.filter_map(|record| record.node("target")).for_each(|field| mark_password(&field));
    });
    let options = object(r#"{"subtree":true,"attributeFilter":["type"],"attributeOldValue":true}"#);
    construct("MutationObserver", &[&on_change.into_js_value()])
        .invoke("observe", &[&document(), &options]);
}

fn mark_password(field: &Node) {
    PASSWORDS.with(|passwords| passwords.add(field));
    remember(field);
}

fn remember(field: &Node) {
    KNOWN.with_borrow_mut(|known| {
        if known.len() < 200 && !known.contains(field) {
            known.push(field.clone());
        }
    });
}

pub fn of(field: &Node) -> Option<Secret> {
    if !matches!(role::entry(field), Entry::Line | Entry::Area) {
        return None;
    }
    if field.string("type") == "password" {
        mark_password(field);
    }
    let secret = by_wording(field).or_else(|| {
        let masked = PASSWORDS.with(|passwords| passwords.holds(field))
            || !matches!(style_of(field).value(js!("-webkit-text-security")).as_str(), "none" | "");
        masked.then_some(Secret::Password)
    });
    let secret =
        secret.or_else(|| is_card_number(&field.string("value")).then_some(Secret::Card))?;
    remember(field);
    Some(secret)
}

/// Matches a field's wording if it has one of the `words` whole, or one of the `parts` anywhere,
/// however that is spaced or punctuated.
fn pattern(words: &str, parts: &str) -> JsValue {
    let mut source = format!("(?<![0-9a-zà-ž])({words})(?![0-9a-zà-ž])|");
    let mut last = '|';
    for c in parts.chars() {
        if last != '|' && c != '|' {
            // Any punctuation but the bar, which divides one attribute from the next.
            source.push_str(r"[\s!-/:-@[-`{}~]*");
        }
        source.push(c);
        last = c;
    }
    RegExp::new(&source, "i").into()
}

fn by_wording(field: &Node) -> Option<Secret> {
    let mut wording = String::new();
    for attribute in
        [js!("autocomplete"), js!("name"), js!("id"), js!("aria-label"), js!("placeholder")]
    {
        wording.extend([&field.attribute(attribute).unwrap_or_default(), "|"]);
    }
    wording.extend(
        name::labels(field).iter().filter_map(Node::text_content).filter(|text| text.len() < 60),
    );
    let wording = JsValue::from(wording);
    let fits = |pattern: &JsValue| pattern.unchecked_ref::<Pattern>().test(&wording);
    let kinds = [
        (Secret::OneTimeCode, constant!(pattern("otp|totp|2fa|mfa", CODES))),
        (Secret::Card, constant!(pattern("cvv|cvv2|cvc|csc", CARDS))),
        (Secret::Password, constant!(pattern("pwd|pw|pin|senha", PASSES))),
    ];
    let (secret, _) = kinds.into_iter().find(|(_, pattern)| fits(pattern))?;
    // "Password reset e-mail" and India's "PIN code" are not secrets.
    (field.string("type") != "email" && !fits(constant!(pattern("pincode", "pincode"))))
        .then_some(secret)
}

/// Whether `text` has a payment card's length, first digit and check digit.
fn is_card_number(text: &str) -> bool {
    let digits: Option<Vec<u32>> =
        text.chars().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10)).collect();
    let Some(digits) =
        digits.filter(|digits| (15..=16).contains(&digits.len()) && (2..=6).contains(&digits[0]))
    else {
        return false;
    };
    let weighted = digits.iter().rev().enumerate().map(|(at, digit)| digit << (at % 2));
    weighted.map(|value| value / 10 + value % 10).sum::<u32>() % 10 == 0
}

/// Finds the fields that say they are secret, so that [`values`] has them before any is read.
pub fn survey() {
    let marked = js!(
        "[type=password],[autocomplete*=cc-],[autocomplete*=password],[autocomplete=one-time-code]"
    );
    for field in tagged(js!("input")).take(1000).filter(|field| field.matches(marked)) {
        if !KNOWN.with_borrow(|known| known.contains(&field)) {
            of(&field);
        }
    }
}

pub fn values() -> Vec<String> {
    KNOWN.with_borrow_mut(|known| {
        let values = known
            .iter()
            .map(|field| field.string("value"))
            .filter(|value| !value.is_empty())
            .collect();
        known.retain(Node::is_connected);
        values
    })
}
