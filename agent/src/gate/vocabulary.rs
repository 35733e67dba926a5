//! Recognises what the words on a control mean, in the web's major languages.

use std::{cmp::Reverse, collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::sections;

/// A section of `vocabulary.txt` or `requests.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sense {
    Destroy,
    Pay,
    Send,
    Answer,
    Harmless,
    Submit,
    Onward,
    Agree,
    Browse,
    Edit,
    Message,
    PaymentField,
    Final,
    Place,
    Record,
    Consent,
    HandIn,
    Save,
    Alter,
    Act,
    Question,
    NotBefore,
    NotAfter,
    Reminder,
    Joint,
    GoOn,
}

/// The phrases of each sense, longest first. A space at either end marks the edge of a word.
static PHRASES: LazyLock<BTreeMap<Sense, Vec<String>>> = LazyLock::new(|| {
    let mut all = BTreeMap::<Sense, Vec<String>>::new();
    let lists = [include_str!("vocabulary.txt"), include_str!("requests.txt")];
    for (section, line) in lists.into_iter().flat_map(sections) {
        let sense = serde_json::from_value(section.replace(' ', "_").into());
        let phrases = all.entry(sense.expect("each section is a sense")).or_default();
        phrases.extend(line.split(',').map(|written| match fold(written) {
            phrase if phrase.chars().any(is_written_without_spaces) => phrase.trim().into(),
            phrase if written.ends_with('*') => phrase.trim_end().into(),
            phrase => phrase,
        }));
    }
    all.values_mut().for_each(|phrases| phrases.sort_by_key(|phrase| Reverse(phrase.len())));
    all
});

fn is_written_without_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{11ff}' | '\u{2700}'..)
}

/// Lower-case words without accents, each with a space on both sides. Identifiers such as
/// `btnDelete` and `fa-trash` fall into words too.
fn fold(text: &str) -> String {
    let mut folded = String::from(" ");
    let mut after_lower_case = false;
    for c in text.nfkd() {
        // Accents, and the invisible characters that could split a word.
        let is_invisible =
            matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
        if is_invisible || matches!(c, '\u{300}'..='\u{36f}') {
            continue;
        }
        let in_word = c.is_alphanumeric() || matches!(c, '\u{900}'..='\u{1fff}' | '\u{2700}'..);
        if (!in_word || (after_lower_case && c.is_uppercase())) && !folded.ends_with(' ') {
            folded.push(' ');
        }
        if in_word {
            folded.extend(c.to_lowercase());
        }
        after_lower_case = c.is_lowercase();
    }
    if !folded.ends_with(' ') {
        folded.push(' ');
    }
    folded
}

fn phrases(sense: Sense) -> impl Iterator<Item = &'static str> {
    PHRASES.get(&sense).into_iter().flatten().map(String::as_str)
}

/// A label, ready to be looked up.
#[derive(Debug, PartialEq, Eq)]
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        Self(fold(text))
    }

    pub fn count(&self) -> usize {
        self.0.split_whitespace().count()
    }

    pub fn has(&self, sense: Sense) -> bool {
        phrases(sense).any(|phrase| self.0.contains(phrase))
    }

    /// The label is one phrase of that sense and nothing more.
    pub fn is(&self, sense: Sense) -> bool {
        phrases(sense).any(|phrase| self.0.trim() == phrase.trim())
    }

    /// The label starts with a phrase of that sense.
    pub fn opens_with(&self, sense: Sense) -> bool {
        phrases(sense)
            .any(|phrase| self.0.starts_with(phrase) || self.0.trim_start().starts_with(phrase))
    }

    pub fn ends_with(&self, sense: Sense) -> bool {
        phrases(sense).any(|phrase| self.0.ends_with(phrase) || self.0.trim_end().ends_with(phrase))
    }

    /// The text with `mark` in place of each phrase of these senses.
    fn replace(&self, senses: &[Sense], mark: &str) -> String {
        let found = senses.iter().flat_map(|sense| phrases(*sense));
        found.fold(self.0.clone(), |text, phrase| text.replace(phrase, mark))
    }

    /// It holds phrases of these senses and nothing else.
    pub fn is_made_of(&self, senses: &[Sense]) -> bool {
        self.replace(senses, " ").trim().is_empty()
    }

    /// The pieces between the phrases of that sense.
    pub fn split_at(&self, sense: Sense) -> Vec<Words> {
        let marked = self.replace(&[sense], " | ");
        marked.split('|').map(|piece| Self(piece.into())).collect()
    }

    /// Up to `reach` words before and after each phrase of that sense.
    pub fn around(&self, sense: Sense, reach: usize) -> Vec<(Words, Words)> {
        let found = phrases(sense).flat_map(|phrase| self.0.match_indices(phrase));
        let sides = |(at, phrase): (usize, &str)| {
            let mut before: Vec<_> = self.0[..at].split_whitespace().rev().take(reach).collect();
            before.reverse();
            let after: Vec<_> =
                self.0[at + phrase.len()..].split_whitespace().take(reach).collect();
            (Self(format!(" {} ", before.join(" "))), Self(format!(" {} ", after.join(" "))))
        };
        found.map(sides).collect()
    }

    /// The text with the number of each of `values` in place of its words.
    pub fn without(&self, values: &[String]) -> Words {
        let folded = values.iter().map(|value| fold(value)).enumerate();
        let mut folded: Vec<_> = folded.filter(|(_, value)| value != " ").collect();
        folded.sort_by_key(|(_, value)| Reverse(value.len()));
        Self(folded.iter().fold(self.0.clone(), |text, (number, value)| {
            text.replace(value, &format!(" #{number} "))
        }))
    }

    pub fn holds_any(&self, values: &[String]) -> bool {
        self.without(values) != *self
    }

    /// Whether it speaks of destroying, paying or sending.
    pub fn commitment(&self) -> Option<Sense> {
        let rest = Self(self.replace(&[Sense::Harmless], " "));
        [Sense::Pay, Sense::Destroy, Sense::Send].into_iter().find(|sense| rest.has(*sense))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commitments_are_recognised_across_languages_and_spellings() {
        for (sense, labels) in [
            (
                Sense::Destroy,
                &[
                    "Delete",
                    "KONTO LÖSCHEN",
                    "btnDelete",
                    "fa fa-trash",
                    "De\u{200b}lete",
                    "メールを削除する",
                    "🗑️",
                ][..],
            ),
            (
                Sense::Pay,
                &[
                    "Place your order",
                    "Zahlungspflichtig bestellen",
                    "Réserver",
                    "立即购买",
                    "결제하기",
                    "Ｐａｙ",
                ],
            ),
            (
                Sense::Send,
                &[
                    "Send (Ctrl-Enter)",
                    "Envoyer",
                    "Отправить",
                    "إرسال",
                    "भेजें",
                    "Publish post",
                    "Gửi",
                ],
            ),
        ] {
            for label in labels {
                assert_eq!(Words::of(label).commitment(), Some(sense), "{label}");
            }
        }
    }

    #[test]
    fn everyday_labels_are_not_commitments() {
        for label in [
            "Sender",
            "Bookmarks",
            "Postal code",
            "Address book",
            "Remove filter",
            "Payments",
            "Sort order",
            "",
            "New post",
        ] {
            assert_eq!(Words::of(label).commitment(), None, "{label}");
        }
    }
}
