//! Recognises what the words on a control mean, in the web's major languages.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::sections;

/// A section of `vocabulary.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Destroy,
    Pay,
    Send,
    Answer,
    Harmless,
    Submit,
    Agree,
    Browse,
    Edit,
    Message,
    PaymentField,
    Final,
    Place,
    Record,
}

static PHRASES: LazyLock<Vec<(Sense, String)>> = LazyLock::new(|| {
    let phrases = sections(include_str!("vocabulary.txt")).flat_map(|(section, line)| {
        let sense = match section {
            "destroy" => Sense::Destroy,
            "pay" => Sense::Pay,
            "send" => Sense::Send,
            "answer" => Sense::Answer,
            "harmless" => Sense::Harmless,
            "submit" => Sense::Submit,
            "agree" => Sense::Agree,
            "browse" => Sense::Browse,
            "edit" => Sense::Edit,
            "message" => Sense::Message,
            "payment field" => Sense::PaymentField,
            "final" => Sense::Final,
            "place" => Sense::Place,
            "record" => Sense::Record,
            other => panic!("vocabulary.txt has an unknown section `{other}`"),
        };
        line.split(',').map(move |phrase| (sense, fold(phrase)))
    });
    let unspaced = |phrase: &str| phrase.chars().any(is_written_without_spaces);
    phrases
        .map(|(sense, phrase)| {
            (sense, if unspaced(&phrase) { phrase.trim().into() } else { phrase })
        })
        .collect()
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
        if matches!(c, '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
        {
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
    PHRASES.iter().filter(move |(of, _)| *of == sense).map(|(_, phrase)| phrase.as_str())
}

/// A label, ready to be looked up.
#[derive(Debug)]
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

    /// Whether it speaks of destroying, paying or sending.
    pub fn commitment(&self) -> Option<Sense> {
        let rest = Self(
            phrases(Sense::Harmless).fold(self.0.clone(), |text, phrase| text.replace(phrase, " ")),
        );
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
