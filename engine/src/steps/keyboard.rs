//! Steps of the keyboard.

use protocol::{
    intent::{ControlKind, Refusal},
    page::{Button, Caret, Entry, Input, Operation, Problem, Purpose, Reach},
    step::Action,
    target::Target,
};

use super::Run;
use crate::{
    failure::{Failure, Result},
    page::{
        input::clicks,
        keys::{self, Chord},
        locate::Located,
        settle::Patience,
    },
};

/// Each key is a round trip, so longer text belongs in `fill` or `paste`.
const LONGEST_TYPED: usize = 5000;

/// The events that type one character. In a text field a tab must not move the focus.
pub fn keystrokes(c: char, in_field: bool) -> Vec<Input> {
    if in_field && (c.is_control() || !c.is_ascii()) {
        return vec![Input::Text(c.into())];
    }
    Chord(vec![keys::of_character(c)]).press()
}

impl Run<'_> {
    pub(super) async fn focus(&self) -> Result<String> {
        let target = self.locate(&self.required_target()?, Purpose::Edit, Reach::Keyboard).await?;
        let target = self.clear(target, Action::Focus, None).await?;
        let mark = self.arm(&target).await?;
        self.operate(&target, Operation::Focus(Caret::End)).await?;
        self.conclude(&target, mark, Patience::Caused, false).await?;
        Ok(format!("Focused {}.", target.aim.line))
    }

    /// The element that has the keyboard now, which is not always the one that was focused.
    pub(super) async fn keyboard_owner(&self) -> Result<Located> {
        self.call.locate(&self.page().await?, &Target::Focused, Purpose::Edit, Reach::None).await
    }

    /// Gives the target the keyboard. A canvas or a grid takes it only from a click.
    async fn take_keyboard(&self, target: Located) -> Result<()> {
        let target = self.clear(target, Action::Focus, None).await?;
        self.arm(&target).await?;
        match self.operate(&target, Operation::Focus(Caret::End)).await {
            Err(Failure::Page(Problem::Unsuited(_)))
                if target.aim.control.kind == ControlKind::Other =>
            {
                let target = self.call.aim(&target.frame, target.aim.element, Reach::Press).await?;
                let target = self.clear(target, Action::Click, None).await?;
                self.press(&target, |at| clicks(at, Button::Left, 1, 0)).await
            }
            other => other.map(drop),
        }
    }

    pub(super) async fn keys(&self) -> Result<String> {
        let chord = Chord::parse(self.required_value("a key such as Enter or Control+A")?)?;
        match self.target()? {
            Some(target) => {
                self.take_keyboard(self.locate(&target, Purpose::Edit, Reach::Keyboard).await?)
                    .await?
            }
            None => _ = self.call.prefer_debugger(&self.page().await?.tab).await?,
        }
        let line = self.stroke(&chord, self.step.action).await?;
        let verb = match self.step.action {
            Action::KeyDown => "Holding",
            Action::KeyUp => "Released",
            _ => "Pressed",
        };
        Ok(format!("{verb} {}{line}.", chord.name()))
    }

    /// Clears and sends a chord to whatever has the keyboard. Returns where it went.
    pub(super) async fn stroke(&self, chord: &Chord, action: Action) -> Result<String> {
        let owner = self.keyboard_owner().await?;
        self.guard_clipboard(chord, &owner)?;
        let owner = self.clear(owner, action, Some(&chord.name())).await?;
        // Answering a card in the panel takes the user's focus, and they may have moved the page's.
        if self.call.find(&self.page().await?, &Target::Focused, Purpose::Edit).await?.element
            != owner.origin.0
        {
            return Err(Failure::ApprovalVoid);
        }
        let mark = self.arm(&owner).await?;
        let inputs = match action {
            Action::KeyDown => chord.down(),
            Action::KeyUp => chord.up(),
            _ => chord.press(),
        };
        self.call.send(&owner, inputs).await?;
        let (control, enter) = (&owner.aim.control, chord.name().ends_with("Enter"));
        let in_real_form =
            control.form.as_ref().is_some_and(|form| form.action.is_some() && !form.search);
        let submits = enter
            && in_real_form
            && matches!(control.kind, ControlKind::Line | ControlKind::Submit);
        self.conclude(
            &owner,
            mark,
            if enter { Patience::Watchful } else { Patience::Caused },
            submits,
        )
        .await?;
        Ok(if control.kind == ControlKind::Other {
            String::new()
        } else {
            format!(" on {}", owner.aim.line)
        })
    }

    /// The clipboard is the user's, and may hold a password.
    fn guard_clipboard(&self, chord: &Chord, owner: &Located) -> Result<()> {
        let modifiers = chord.modifiers() | owner.frame.tab.state().held.modifiers();
        let mut state = self.call.holder.state.borrow_mut();
        match chord.0.last().and_then(|key| keys::command(key, modifiers)) {
            Some("copy" | "cut") if owner.aim.control.secret.is_some() => {
                return Err(Refusal("A secret cannot be copied.".into()).into());
            }
            Some("copy" | "cut") => state.copied = true,
            Some("paste") if !state.copied => {
                return Err(Refusal(
                    "The clipboard holds what the user copied, which is private. \
                    Use the step paste with your own text."
                        .into(),
                )
                .into());
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) async fn type_text(&self) -> Result<String> {
        let text = self.required_value("the text")?.replace("\r\n", "\n").replace('\r', "\n");
        if text.chars().count() > LONGEST_TYPED {
            return Err(Failure::invalid(format!(
                "type takes at most {LONGEST_TYPED} characters. Use fill or paste."
            )));
        }
        let field = self.field().await?;
        let (line, before) = (field.aim.line.clone(), self.read_back(&field).await);
        let takes_text = field.aim.entry != Entry::None;
        if self.target()?.is_some() {
            self.take_keyboard(self.call.aim(&field.frame, field.origin.0, Reach::Keyboard).await?)
                .await?;
        }
        let mut rest = text.as_str();
        while !rest.is_empty() {
            rest = self.type_into(self.keyboard_owner().await?, rest).await?;
        }
        let unchanged = before
            .zip(self.read_back(&field).await)
            .is_some_and(|(before, after)| before.value == after.value);
        let kept_focus = async || {
            self.keyboard_owner().await.is_ok_and(|owner| owner.aim.element == field.aim.element)
        };
        if takes_text
            && unchanged
            && !text.is_empty()
            && !text.contains('\n')
            && field.aim.rect.width > 4.0
            && kept_focus().await
        {
            self.remark(["Its value did not change.".into()]);
        }
        Ok(if field.aim.control.kind == ControlKind::Other {
            "Typed the keys.".into()
        } else {
            format!("Typed into {line}.")
        })
    }

    /// Types as much as can go to `owner` under one clearance, and returns the rest.
    async fn type_into<'t>(&self, owner: Located, text: &'t str) -> Result<&'t str> {
        let in_editor = matches!(owner.aim.entry, Entry::Area | Entry::Rich);
        let in_field = in_editor || owner.aim.entry == Entry::Line;
        // Outside an editor these are commands, and reach the gate as the keys that they are.
        let is_command = |c: char| {
            c == '\n' && !in_editor
                || !in_field
                    && (c == '\t' || c == ' ' && owner.aim.control.kind != ControlKind::Other)
        };
        if let Some(key) = text.chars().next().filter(|c| is_command(*c)) {
            self.stroke(&Chord::parse(&key.to_string())?, Action::Press).await?;
            return Ok(&text[1..]);
        }
        let mut run = &text[..text.find(is_command).unwrap_or(text.len())];
        let owner = self.clear(owner, Action::Type, Some(run)).await?;
        let mark = self.arm(&owner).await?;
        if run.contains('\n') {
            self.insert(&owner, run).await?;
        } else {
            run = self.type_keys(&owner, run, in_field).await?;
        }
        let is_last = run.len() == text.len();
        self.conclude(
            &owner,
            mark,
            if is_last { self.edit_patience() } else { Patience::None },
            false,
        )
        .await?;
        Ok(&text[run.len()..])
    }

    /// Returns the part typed. The page may move the focus, as boxes for a code do, and a space
    /// would press a button that it landed on.
    async fn type_keys<'t>(
        &self,
        owner: &Located,
        text: &'t str,
        in_field: bool,
    ) -> Result<&'t str> {
        for (at, c) in text.char_indices() {
            if at > 0
                && c == ' '
                && self
                    .call
                    .find(&self.page().await?, &Target::Focused, Purpose::Edit)
                    .await?
                    .element
                    != owner.origin.0
            {
                return Ok(&text[..at]);
            }
            if owner.frame.tab.state().is_halted() {
                return Err(Failure::Ineffective(format!(
                    "Typing stopped after {} characters. {}",
                    text[..at].chars().count(),
                    self.call.screen(owner.frame.tab.why_halted())
                )));
            }
            self.call.send(owner, keystrokes(c, in_field)).await?;
        }
        Ok(text)
    }
}
