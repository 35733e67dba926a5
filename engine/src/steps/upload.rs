//! The step that gives files to a page.

use protocol::{
    intent::ControlKind,
    page::{Operation, Problem, Purpose, Reach},
    step::Action,
    target::{Target, quote},
};

use super::Run;
use crate::{
    failure::{Failure, Result},
    page::settle::Patience,
};

impl Run<'_> {
    pub(super) async fn upload(&self) -> Result<String> {
        let names = self.required_value("the name of an attached file")?;
        // A name may hold a comma, so it is a list only if it is not a name.
        let files = match self.call.supervisor.file(names).await {
            Ok(file) => vec![file],
            Err(_) if names.contains([',', '\n']) => {
                futures::future::try_join_all(
                    names.split([',', '\n']).map(|name| self.call.supervisor.file(name.trim())),
                )
                .await?
            }
            Err(refusal) => return Err(refusal.into()),
        };
        let target = self.target()?.unwrap_or_else(|| Target::Css("input[type=file]".into()));
        let target = self.locate(&target, Purpose::Edit, Reach::Keyboard).await?;
        let target = self.clear(target, Action::Upload, Some(names)).await?;
        let mark = self.arm(&target).await?;
        match self.operate_last(&target, Operation::Upload(files.clone())).await {
            // Some buttons make their file input only when pressed.
            Err(Failure::Page(Problem::Unsuited(_)))
                if target.aim.control.kind == ControlKind::Button =>
            {
                self.click_as(
                    self.call.aim(&target.frame, target.aim.element, Reach::Press).await?,
                    Action::Click,
                    None,
                )
                .await?;
                self.record.borrow_mut().remarks.clear();
                self.operate_last(&target, Operation::Upload(files)).await?
            }
            other => other?,
        };
        self.conclude(&target, mark, Patience::Caused, false).await?;
        Ok(format!("Gave {} to {}.", quote(names), target.aim.line))
    }
}
