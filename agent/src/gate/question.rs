//! Decides whether what a step does needs a person's word.

use protocol::{
    approval::{Card, Effect},
    intent::{Deed, Intent},
};

use super::{
    Authority, Gate, admit,
    card::card,
    class,
    classify::Class,
    flow::carries_text,
    origin_of,
    vocabulary::{Sense, Words},
};

pub(super) const UNNAMED_SITE: &str =
    "You did not name this site. Allowing lets the agent work on it for this task.";
const FULL_CONTROL: &str =
    "This is full control of the site: the code can read and do anything that you can.";
const ALTERED: &str = "The agent altered this control, so pressing it is full control of the site.";
const SITE_DATA: &str = "Cookies and storage can hold the keys to your account.";

fn saves(intent: &Intent) -> bool {
    matches!(&intent.deed, Deed::Input { control, .. } if Words::of(&control.name).has(Sense::Save))
}

/// Whether the step only goes on to the next page of a form. The last page that a form counts is
/// often its receipt, so two more must follow.
fn turns_page(intent: &Intent) -> bool {
    matches!(&intent.deed, Deed::Input { control, .. }
        if control.surroundings.pages_left >= 2 && Words::of(&control.name).is(Sense::Onward))
}

impl Gate {
    /// The card for what the deed does, if it needs one.
    pub(super) async fn question(
        &self,
        intent: &Intent,
        class: Class,
        authority: &dyn Authority,
    ) -> Option<Card> {
        let origin = match &intent.deed {
            Deed::Navigate { to, .. } => origin_of(to),
            _ => origin_of(&intent.url),
        };
        let (effect, reason) = match (&intent.deed, class) {
            (_, Class::Irreversible(reason)) => (Effect::Irreversible, reason),
            (Deed::FullControl { .. }, _) => (Effect::FullControl, FULL_CONTROL),
            (Deed::Input { control, .. }, _) if control.altered => (Effect::FullControl, ALTERED),
            (Deed::SiteData { .. }, _) => (Effect::SiteData, SITE_DATA),
            (_, Class::Browse) => return None,
            _ if self.scope.is_none() => return None,
            (_, Class::Submit) if turns_page(intent) && self.may_fill(&origin).await => {
                return None;
            }
            (_, Class::Submit) => (Effect::Submit, self.unasked_submit(intent, &origin).await?),
            (_, Class::Change) => {
                (Effect::Change, self.unasked_change(intent, &origin, authority).await?)
            }
        };
        Some(card(intent, &origin, effect, reason))
    }

    async fn may_fill(&self, origin: &str) -> bool {
        self.scope().await.change && self.within(origin).await
    }

    async fn unasked_submit(&self, intent: &Intent, origin: &str) -> Option<&'static str> {
        let scope = self.scope().await;
        if matches!(intent.deed, Deed::Outside(_)) {
            let asked =
                scope.submit && !scope.saves_only && self.flow.borrow().within(&scope, origin);
            return (!asked).then_some("This tool may save or submit something.");
        }
        if !scope.submit || (scope.saves_only && !saves(intent)) {
            return Some("You did not ask for this form to be submitted.");
        }
        let within = self.flow.borrow().within(&scope, origin) || self.receives_text(origin);
        (!within).then_some("This submits a form on a site that you did not name.")
    }

    async fn unasked_change(
        &self,
        intent: &Intent,
        origin: &str,
        authority: &dyn Authority,
    ) -> Option<&'static str> {
        let scope = self.scope().await;
        if !scope.change && !scope.submit {
            return Some("You did not ask for anything to be changed.");
        }
        if self.flow.borrow().within(&scope, origin) {
            return None;
        }
        let new_receiver = carries_text(intent) && !self.receives_text(origin);
        (new_receiver || self.signed_in(origin, authority).await).then_some(UNNAMED_SITE)
    }

    /// The cards of the call's later steps that ask the same as `first`, on the same site.
    pub(super) async fn later_cards(&self, first: &Card, authority: &dyn Authority) -> Vec<Card> {
        let mut cards = Vec::new();
        for intent in authority.upcoming().await {
            let class = class(&intent);
            // A card that shows a form's values is void once a step changes them.
            let voids = first.effect != Effect::Change && carries_text(&intent);
            if voids || admit(&intent, class, authority).is_err() {
                break;
            }
            let card = self.question(&intent, class, authority).await;
            cards.extend(card.filter(|card| {
                (card.effect, &card.origin, &card.reason)
                    == (first.effect, &first.origin, &first.reason)
            }));
        }
        cards
    }
}
