//! Steps that put a value in a field.

use protocol::{
    page::{Caret, Entry, Input, Operation, Purpose, Reach},
    step::Action,
    target::{Target, quote},
    text::clip,
};

use super::{
    Run,
    keyboard::keystrokes,
    readback::{Kept, compare},
};
use crate::{
    failure::{Failure, Result},
    page::{
        keys::Chord,
        locate::Located,
        settle::{Mark, Patience},
    },
};

/// A field that wants key events is a mask, and no masked value is longer than this.
const LONGEST_RETYPED: usize = 100;

impl Run<'_> {
    /// Finds a field that can take text.
    pub(super) async fn field(&self) -> Result<Located> {
        let reach = if self.step.action == Action::Fill { Reach::Text } else { Reach::Keyboard };
        let field =
            self.locate(&self.target()?.unwrap_or(Target::Focused), Purpose::Edit, reach).await?;
        if field.aim.read_only {
            return Err(Failure::invalid(format!(
                "{} is read-only, and was left as it is. If it opens a picker, click it.",
                field.aim.line
            )));
        }
        if let (Some(_), Some(value)) = (field.aim.control.secret, &self.step.value) {
            self.call.holder.engine.secrets.learn(value);
        }
        Ok(field)
    }

    pub(super) async fn fill(&self) -> Result<String> {
        let text = self.required_value("the text, which may be empty")?;
        let field = self.field().await?;
        let line = field.aim.line.clone();
        match field.aim.entry {
            Entry::Select => {
                // A choice may commit, so the gate needs the form's values.
                let select = self.call.aim(&field.frame, field.origin.0, Reach::Keyboard).await?;
                return self.choose_native(select, text).await;
            }
            Entry::File => {
                return Err(Failure::invalid(format!("{line} takes a file. Use upload.")));
            }
            Entry::None if self.names_cell() => return self.fill_cell(field, text).await,
            Entry::None => {
                return Err(Failure::invalid(format!(
                    "{line} is not a text field. Use check, select or click, \
                     or click it and then type."
                )));
            }
            _ => {}
        }
        let field = self.clear(field, Action::Fill, Some(text)).await?;
        self.replace(&field, text, self.edit_patience()).await?;
        Ok(format!("Filled {line}."))
    }

    /// Replaces a cleared field's value, and reads it back.
    pub(super) async fn replace(
        &self,
        field: &Located,
        text: &str,
        patience: Patience,
    ) -> Result<()> {
        let entry = field.aim.entry;
        let mut text = if entry == Entry::Line {
            text.trim_matches(['\r', '\n']).replace("\r\n", " ").replace(['\r', '\n'], " ")
        } else {
            text.replace("\r\n", "\n")
        };
        let mark;
        if entry == Entry::Picker {
            mark = self.arm(field).await?;
            text = self.operate_last(field, Operation::SetValue(text)).await?;
        } else {
            mark = self.arm_and_select_all(field).await?;
            self.insert(field, &text).await?;
            let held = self.operate(field, Operation::FinishEdit(Some(text.clone()))).await;
            match held {
                Ok(held) if held == text && patience == Patience::None => return Ok(()),
                Ok(held) if held != text => self.finish_altered(field, &text, &held).await?,
                _ => {}
            }
        }
        self.conclude(field, mark, patience, false).await?;
        self.verify(field, &text).await
    }

    /// A field that dropped the text may be a mask that wants it key by key.
    async fn finish_altered(&self, field: &Located, text: &str, held: &str) -> Result<()> {
        let is_lost = compare(text, held, false) == Kept::No;
        if is_lost && field.aim.entry == Entry::Line && text.len() <= LONGEST_RETYPED {
            self.select_all(field).await?;
            self.call.send(field, Chord::parse("Backspace")?.press()).await?;
            // The mask may move the focus, and a space key would press a button that it landed on.
            for c in text.chars() {
                let inputs =
                    if c == ' ' { vec![Input::Text(c.into())] } else { keystrokes(c, true) };
                self.call.send(field, inputs).await?;
            }
        }
        self.operate(field, Operation::FinishEdit(None)).await.ok();
        Ok(())
    }

    async fn arm_and_select_all(&self, field: &Located) -> Result<Mark> {
        // The page answers in order, so in a plain field both requests can be on their way at once.
        if field.frame.is_top() && field.aim.entry != Entry::Rich {
            return Ok(futures::try_join!(self.arm(field), self.select_all(field))?.0);
        }
        let mark = self.arm(field).await?;
        self.select_all(field).await.map(|()| mark)
    }

    async fn select_all(&self, field: &Located) -> Result<()> {
        self.operate(field, Operation::Focus(Caret::SelectAll)).await?;
        if field.aim.entry != Entry::Rich {
            return Ok(());
        }
        // Editors keep a selection of their own, and draw only part of a long text.
        let on_mac = chrome::call::<serde_json::Value, _>("runtime.getPlatformInfo", [(); 0])
            .await?["os"]
            == "mac";
        self.call
            .send(field, Chord::parse(if on_mac { "Meta+a" } else { "Control+a" })?.press())
            .await?;
        self.call.settle(&field.frame, field.frame.tab.mark(), Patience::None).await.map(drop)
    }

    /// Puts text at the caret without ever pressing Enter.
    pub(super) async fn insert(&self, field: &Located, text: &str) -> Result<()> {
        match field.aim.entry {
            _ if text.is_empty() => self.call.send(field, Chord::parse("Backspace")?.press()).await,
            Entry::Rich if text.contains('\n') => self
                .operate_last(field, Operation::Paste { text: text.into(), rich: false })
                .await
                .map(drop),
            _ => self.call.send(field, vec![Input::Text(text.into())]).await,
        }
    }

    async fn verify(&self, field: &Located, text: &str) -> Result<()> {
        // A field that its own input replaced or submitted cannot be read back.
        let Some(held) = self.read_back(field).await else { return Ok(()) };
        let (line, is_secret) = (&field.aim.line, field.aim.control.secret.is_some());
        let shown =
            if is_secret { "something else".into() } else { quote(&clip(&held.value, 200)) };
        match compare(text, &held.value, matches!(field.aim.entry, Entry::Area | Entry::Rich)) {
            Kept::Exactly => {}
            Kept::Formatted => self.remark((!is_secret).then(|| format!("It now reads {shown}."))),
            // A code editor draws only the lines in view.
            Kept::No
                if field.aim.entry == Entry::Rich
                    && held.value.lines().count() > 20
                    && held.value.lines().all(|line| text.contains(line.trim())) => {}
            Kept::No => {
                return Err(Failure::Ineffective(format!(
                    "{line} did not keep the text. It holds {shown}."
                )));
            }
        }
        Ok(())
    }

    pub(super) async fn paste(&self) -> Result<String> {
        let text = self.required_value("the text or HTML")?;
        let field = self.clear(self.field().await?, Action::Paste, Some(text)).await?;
        let mark = self.arm(&field).await?;
        if self.target()?.is_some() {
            self.operate(&field, Operation::Focus(Caret::End)).await?;
            self.call.settle(&field.frame, mark, Patience::None).await?;
        }
        let before = self.read_back(&field).await.map(|reading| reading.value);
        let rich = field.aim.entry != Entry::Line
            && field.aim.entry != Entry::Area
            && (text.contains("</") || text.contains("<br"));
        self.operate_last(&field, Operation::Paste { text: text.into(), rich }).await?;
        self.conclude(&field, mark, Patience::Caused, false).await?;
        if field.aim.entry != Entry::None
            && before.is_some()
            && self.read_back(&field).await.map(|reading| reading.value) == before
        {
            return Err(Failure::Ineffective(format!(
                "{} did not take the pasted text. Try fill or type.",
                field.aim.line
            )));
        }
        Ok(format!("Pasted into {}.", field.aim.line))
    }
}
