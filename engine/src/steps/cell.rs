//! `fill` on a cell of a spreadsheet or grid, which has no field until it is opened.

use protocol::{
    page::{Button, Entry, ExtractKind, Purpose, Reach, Request, Rows},
    step::Action,
    target::{Target, quote},
    text::clip,
};

use super::{
    Run,
    readback::{Kept, compare, is_display_of},
};
use crate::{
    failure::{Failure, Result},
    page::{input::clicks, keys::Chord, locate::Located, settle::Patience},
};

impl Run<'_> {
    pub(super) fn names_cell(&self) -> bool {
        let Ok(Some(Target::Named(named))) = self.target() else { return false };
        named.role.as_deref() == Some("cell")
    }

    /// Opens the cell's editor, replaces its text, commits it with Enter and reads the cell back.
    pub(super) async fn fill_cell(&self, cell: Located, text: &str) -> Result<String> {
        let (target, before) = (self.required_target()?, self.cell_text(&cell).await?);
        let editor = self.open_cell(&target, cell).await?;
        let editor = self.clear(editor, Action::Fill, Some(text)).await?;
        self.replace(&editor, text, Patience::Caused).await?;
        // Some grids commit on a change, and Enter would then open the editor again.
        if self.keyboard_owner().await?.aim.element == editor.aim.element {
            self.stroke(&Chord::parse("Enter")?, Action::Press).await?;
        }
        // The grid may have drawn the row afresh, and the edit may have renamed it.
        match self.call.locate(&self.page().await?, &target, Purpose::Edit, Reach::None).await {
            Ok(cell) => self.verify_cell(&target, &before, text, &self.cell_text(&cell).await?)?,
            Err(_) => self.remark(["Its row is no longer found by those words.".into()]),
        }
        Ok(format!("Filled {target}."))
    }

    async fn open_cell(&self, target: &Target, cell: Located) -> Result<Located> {
        let cell = self.call.aim(&cell.frame, cell.aim.element, Reach::Press).await?;
        if cell.aim.control.href.is_some() || cell.aim.checked.is_some() {
            return Err(Failure::invalid(format!(
                "A click on {target} would press {}. Use press with Enter or F2 on the cell, \
                 and then fill with no target.",
                cell.aim.line
            )));
        }
        let cell = self.clear(cell, Action::DoubleClick, None).await?;
        self.press(&cell, |at| clicks(at, Button::Left, 2, 0)).await?;
        let editor = self.keyboard_owner().await?;
        // A field elsewhere may have kept the focus, and must not get the text.
        let is_editor =
            matches!(editor.aim.entry, Entry::Line | Entry::Area | Entry::Rich | Entry::Picker)
                && !editor.aim.read_only
                && editor.frame.document == cell.frame.document
                && editor.aim.rect.overlaps(cell.aim.rect);
        is_editor.then_some(editor).ok_or_else(|| {
            Failure::Ineffective(format!(
                "A double click on {target} opened no editor, so nothing was entered."
            ))
        })
    }

    async fn cell_text(&self, cell: &Located) -> Result<String> {
        let request =
            Request::Extract { kind: ExtractKind::Value, root: Some(cell.aim.element), ms: 0 };
        Ok(self.call.ask::<Rows>(&cell.frame, request).await?.rows.concat().concat())
    }

    /// A cell may show a date, a number or a formula's result in a form of its own.
    fn verify_cell(&self, target: &Target, before: &str, text: &str, after: &str) -> Result<()> {
        let shown = quote(&clip(after, 200));
        match compare(text, after, false) {
            Kept::Exactly => {}
            Kept::No if !is_display_of(text, after) => {
                return Err(match after == before {
                    true => Failure::Ineffective(format!(
                        "{target} did not keep the text. It shows {shown}."
                    )),
                    false => Failure::Unknown(format!("{target} now shows {shown} instead.")),
                });
            }
            Kept::No if after == before => {
                return Err(Failure::Unknown(format!("{target} still shows {shown}.")));
            }
            _ => self.remark([format!("It now shows {shown}.")]),
        }
        Ok(())
    }
}
