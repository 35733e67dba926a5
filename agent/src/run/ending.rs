//! Decides how a job has ended: by the model's claim, or by the user's denial.

use protocol::{approval::Card, chat::Outcome, text::clip, tools::agent::Claim};

use super::{Ending, Progress, Run};

impl Run<'_> {
    /// The model's claim stands only if the record bears it out.
    pub(super) fn verify(&self, claim: Claim, progress: &Progress) -> Ending {
        match (claim, self.doubt(progress)) {
            (Claim::Done, None) => {
                self.conversation
                    .change(|chat| chat.plan.iter_mut().for_each(|step| step.done = true));
                Ending::new(Outcome::Done, "")
            }
            (Claim::Done, Some(doubt)) => Ending::new(
                Outcome::Partial,
                format!("Not verified, because {doubt}. Check the page."),
            ),
            (Claim::Partial, _) => {
                Ending::new(Outcome::Partial, "The agent did only part of the job.")
            }
            (Claim::Blocked, _) => {
                Ending::new(Outcome::Blocked, "The agent cannot go on without you.")
            }
            (Claim::Failed, _) => Ending::new(Outcome::Failed, "The agent could not do the job."),
        }
    }

    /// Why a claim of success cannot be believed.
    fn doubt(&self, progress: &Progress) -> Option<String> {
        if let Some(step) = self.gate.failed_commit() {
            Some(format!("this step was not seen to succeed: {step}"))
        } else if let Some(tool) = &progress.failure {
            Some(format!("its last `{tool}` did not succeed"))
        } else if let Some(tool) = &progress.refusal {
            Some(format!("`{tool}` was refused"))
        } else {
            progress.script.as_ref()?.doubt()
        }
    }

    /// After a denial the model gets no turn in which to try another way.
    pub(super) fn stop_if_denied(&self) -> Result<(), Ending> {
        let Some(card) = self.gate.take_denial() else { return Ok(()) };
        self.say(&what_would_have_happened(&card));
        Err(Ending::new(Outcome::Blocked, "You denied a step. Say how to go on."))
    }
}

fn what_would_have_happened(card: &Card) -> String {
    let details = card.details.iter().map(|field| {
        format!("\n- {}: {}", literal(&field.label), literal(&clip(&field.value, 200)))
    });
    format!(
        "I stopped before this step, and did not take it: {} on {}.\n{}",
        literal(&card.action),
        literal(&card.origin),
        details.collect::<String>()
    )
}

/// Page text as Markdown that means just that text.
pub(crate) fn literal(text: &str) -> String {
    let escaped = |c: char| {
        let backslash = "\\`*_[]<>#&!~|".contains(c).then_some('\\');
        backslash.into_iter().chain([c])
    };
    text.replace('\n', " ").chars().flat_map(escaped).collect()
}
