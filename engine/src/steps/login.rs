//! The step that fills in a saved login.

use protocol::{
    intent::Secret,
    page::{Purpose, Reach},
    step::Action,
    target::Target,
};

use super::Run;
use crate::{
    call::origin_of,
    failure::{Failure, Result},
    page::settle::Patience,
};

const PASSWORD: &str = "input[type=password]:not([autocomplete~=new-password]),\
    input[autocomplete~=current-password]";
/// Ways to find the user name's field, the surest first.
const USERS: [&str; 3] = [
    "input[autocomplete~=username]",
    "form:has([type=password]) input:is([type=email],[type=text],[type=tel],:not([type]))",
    "input:is([type=email],[name*=user i],[name*=login i],[name*=email i],[id*=user i],\
    [id*=email i]):not([type=password],[type=hidden],[type=checkbox],[type=submit])",
];

impl Run<'_> {
    /// Fills whichever of the two fields the page shows, since many ask for them in turn.
    pub(super) async fn login(&self) -> Result<String> {
        let top = self.page().await?;
        self.call.prefer_debugger(&top.tab).await?;
        let first_usable = async |selector: &str, frame: &crate::page::frame::Frame| {
            for (frame, found) in self
                .call
                .search(frame, &Target::Css(selector.into()), Purpose::Edit)
                .await
                .ok()?
                .matches
            {
                if let Ok(field) = self.call.aim(&frame, found.element, Reach::Keyboard).await
                    && !field.aim.read_only
                {
                    return Some(field);
                }
            }
            None
        };
        let password = first_usable(PASSWORD, &top)
            .await
            .filter(|field| field.aim.control.secret == Some(Secret::Password));
        let home = password.as_ref().map_or(top.clone(), |field| field.frame.clone());
        let mut user = None;
        for selector in USERS {
            user = first_usable(selector, &home).await.filter(|field| {
                field.frame.document == home.document && field.aim.control.secret.is_none()
            });
            if user.is_some() {
                break;
            }
        }
        let main = password
            .as_ref()
            .or(user.as_ref())
            .ok_or_else(|| Failure::invalid("There is no sign-in form on this page."))?;
        let main = self
            .clear(
                self.call.aim(&home, main.aim.element, Reach::Keyboard).await?,
                Action::Login,
                self.step.value.as_deref(),
            )
            .await?;
        let (name, secret) = self
            .call
            .supervisor
            .login(&origin_of(&main.frame.url), self.step.value.as_deref())
            .await?;
        self.call.holder.engine.secrets.learn(&secret);
        let mut filled = Vec::new();
        for (field, text, what) in [(user, name, "user name"), (password, secret, "password")] {
            let Some(field) = field else { continue };
            // A failure must not quote the saved values.
            self.replace(&field, &text, Patience::None).await.map_err(|_| {
                Failure::Ineffective(format!("{} did not take the saved {what}.", field.aim.line))
            })?;
            filled.push(what);
        }
        Ok(format!("Filled in the saved {}. Nothing was submitted.", filled.join(" and ")))
    }
}
