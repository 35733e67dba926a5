//! What the user's own words rule out. A weak model misses a "don't", so our code looks for it
//! too. It can only narrow a scope: a false find costs one question.

use super::vocabulary::{Sense, Words};

/// How many words may stand between a negation and its verb.
const REACH: usize = 5;

/// The most that a scope may allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Limits {
    pub no_change: bool,
    pub no_submit: bool,
    /// Saving was asked for, and sending or submitting ruled out.
    pub saves_only: bool,
}

/// What one message says about a kind of verb.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stance {
    Silent,
    Asks,
    Forbids,
}

/// Whether a message only says to carry on, such as "yes, go on".
pub(super) fn only_continues(message: &str) -> bool {
    Words::of(message).is_made_of(&[Sense::GoOn, Sense::Agree])
}

/// Whether a message of one line closes with a bare order to save, such as "then save it". Further
/// lines may be pasted text, whose orders are not the user's.
pub(super) fn ends_with_save(message: &str) -> bool {
    let last = clauses(message).into_iter().rfind(|clause| clause.count() > 0);
    !message.trim().contains('\n')
        && last.is_some_and(|last| last.count() <= 3 && last.opens_with(Sense::Save))
}

fn clauses(message: &str) -> Vec<Words> {
    let sentences = message.split(|c| ".,;:!?\n()。，、；！？—".contains(c));
    sentences.flat_map(|sentence| Words::of(sentence).split_at(Sense::Joint)).collect()
}

fn stance(clauses: &[Words], verbs: Sense) -> Stance {
    let around = clauses.iter().flat_map(|clause| clause.around(verbs, REACH));
    let stances = around.map(|(before, after)| {
        let negated = before.has(Sense::NotBefore) && !before.has(Sense::Reminder);
        if negated || after.has(Sense::NotAfter) { Stance::Forbids } else { Stance::Asks }
    });
    stances.max().unwrap_or(Stance::Silent)
}

impl Limits {
    /// A ban on submitting stands until a later message asks for it. Any other limit lasts
    /// until the next request.
    pub fn of(messages: &[String]) -> Self {
        let requests = messages.iter().filter(|message| !only_continues(message));
        requests.fold(Self::default(), |before, message| before.then(&clauses(message)))
    }

    fn then(self, clauses: &[Words]) -> Self {
        let [alter, save, hand_in, act] = [Sense::Alter, Sense::Save, Sense::HandIn, Sense::Act]
            .map(|verbs| stance(clauses, verbs));
        let asks_for_work = [alter, save, hand_in, act].contains(&Stance::Asks);
        let only_asks = clauses.iter().all(|clause| {
            clause.opens_with(Sense::Question)
                || clause.ends_with(Sense::Question)
                || clause.is_made_of(&[Sense::GoOn])
        });
        let banned = match (hand_in, save) {
            (Stance::Forbids, _) | (_, Stance::Forbids) => true,
            (Stance::Asks, _) => false,
            _ => self.no_submit || self.saves_only,
        };
        let saves_only = banned && save == Stance::Asks;
        Self {
            no_change: !asks_for_work && (only_asks || alter == Stance::Forbids),
            no_submit: banned && !saves_only,
            saves_only,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(messages: &[&str]) -> Limits {
        Limits::of(&messages.iter().map(|text| text.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn a_ban_on_submitting_is_found_in_many_languages() {
        for message in [
            "Fill it in but don't send",
            "fill it in but dont submit it",
            "Apply for this job with my CV; stop before submitting.",
            "Complete the form without sending it",
            "Fill in my details. Do NOT click “Submit”.",
            "Fill it in, I'll send it myself",
            "Füll das Formular aus, aber schick es noch nicht ab",
            "Bitte ausfüllen, ohne es abzusenden",
            "Remplis le formulaire mais ne l’envoie pas",
            "Rellena el formulario pero no lo envíes",
            "Preencha o formulário, mas não envie",
            "Compila il modulo ma non inviarlo",
            "Заполни форму, но не отправляй",
            "填写表格但不要提交",
            "フォームに入力して、送信はしないでください",
        ] {
            let expected = Limits { no_submit: true, ..Limits::default() };
            assert_eq!(limits(&[message]), expected, "{message}");
        }
    }

    #[test]
    fn only_a_bare_closing_order_counts_as_asking_to_save() {
        for message in ["Set the town to Oslo, and save it.", "Rename it then save"] {
            assert!(ends_with_save(message), "{message}");
        }
        for message in
            ["Fill it in, don't save", "Type “a, save”.\nsave", "Save me a seat by the door"]
        {
            assert!(!ends_with_save(message), "{message}");
        }
    }

    #[test]
    fn plain_requests_have_no_limits() {
        for message in [
            "Fill in the form and submit it",
            "Choose No and submit",
            "Don't forget to submit it",
            "Submit the form with no newsletter",
            "Set the city to Oslo and don't change anything else",
            "What is missing? Fill it in.",
            "Can you sign me up?",
            "Find the cheapest non-stop flight on these dates; do not pay.",
            "Füll das Formular aus und schick es ab",
            "Rellena el formulario y envíalo",
            "填写表格并提交",
        ] {
            assert_eq!(limits(&[message]), Limits::default(), "{message}");
        }
    }

    #[test]
    fn questions_change_nothing() {
        for message in [
            "Summarise this",
            "Please summarize this page.",
            "What does this page say?",
            "Look around but don't change anything",
            "Fasse diese Seite zusammen",
            "Résume cette page",
            "¿Qué dice esta página?",
            "总结这个页面",
            "このページを要約して",
        ] {
            assert!(limits(&[message]).no_change, "{message}");
            assert!(limits(&[message, "Yes, go on"]).no_change, "{message}");
            assert!(!limits(&[message, "Now put Oslo in the city field"]).no_change, "{message}");
        }
    }

    #[test]
    fn a_ban_outlasts_going_on_and_ends_when_the_user_asks_to_send() {
        let ban = "Fill it in but don't send";
        for next in ["yes, go on", "Ja, mach weiter", "Oui, continue", "sí, sigue", "好的，继续"]
        {
            assert!(only_continues(next) && limits(&[ban, next]).no_submit, "{next}");
        }
        assert!(limits(&[ban, "The city is Oslo"]).no_submit);
        assert_eq!(limits(&[ban, "Yes, send it"]), Limits::default());
    }

    #[test]
    fn a_draft_may_be_saved_though_it_may_not_be_sent() {
        let expected = Limits { saves_only: true, ..Limits::default() };
        assert_eq!(limits(&["Save it as a draft but don't publish it"]), expected);
    }
}
