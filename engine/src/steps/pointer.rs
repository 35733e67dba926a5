//! Steps of the mouse.

use protocol::{
    intent::ControlKind,
    page::{Button, Input, Operation, Phase, Point, Purpose, Reach, Reading, Request, Settled},
    step::Action,
    target::Target,
};

use super::Run;
use crate::{
    browser::sleep,
    failure::{Failure, Result},
    page::{
        input::{clicks, mouse, move_to},
        keys::Chord,
        locate::Located,
        settle::Patience,
    },
};

/// The debugger's bar moves the page while it slides in, for about as long as these allow together.
const MOST_FOLLOWED: usize = 3;
const MOVING_MS: u32 = 150;

impl Run<'_> {
    pub(super) async fn click(&self) -> Result<String> {
        let (verb, button, times) = match self.step.action {
            Action::DoubleClick => ("Double-clicked", Button::Left, 2),
            Action::RightClick => ("Right-clicked", Button::Right, 1),
            _ => ("Clicked", Button::Left, 1),
        };
        // Small models fill in a value for every step, and only modifiers mean anything here.
        let modifiers = self
            .step
            .value
            .as_deref()
            .and_then(|keys| Chord::parse(keys).ok())
            .map_or(0, |chord| chord.modifiers());
        let target = self.locate(&self.required_target()?, Purpose::Press, Reach::Press).await?;
        let target = self
            .clear(target, self.step.action, self.step.value.as_deref().filter(|_| modifiers != 0))
            .await?;
        self.press(&target, |at| clicks(at, button, times, modifiers)).await?;
        Ok(format!("{verb} {}.", target.aim.line))
    }

    async fn send_press(&self, target: &Located, inputs: Vec<Input>) -> Result<Settled> {
        let kind = target.aim.control.kind;
        let mark = self.call.arm(&target.frame, Some(target.aim.element), true).await?;
        self.call.send(target, inputs).await?;
        let patience =
            if matches!(kind, ControlKind::Line | ControlKind::Editor | ControlKind::Choice) {
                Patience::Caused
            } else {
                Patience::Watchful
            };
        self.conclude(target, mark, patience, kind == ControlKind::Submit).await
    }

    /// Sends a cleared press, makes sure that it landed, and waits for its effects. `inputs`
    /// gives the press for a point.
    pub(super) async fn press(
        &self,
        target: &Located,
        inputs: impl Fn(Point) -> Vec<Input>,
    ) -> Result<()> {
        let frame = &target.frame;
        let mut settled = self.send_press(target, inputs(target.aim.point)).await?;
        // A press that missed was swallowed whole, so following the same control repeats nothing.
        for _ in 0..MOST_FOLLOWED {
            if settled.intercepted.is_none() || self.call.commits() {
                break;
            }
            sleep(MOVING_MS).await;
            let moved = self.call.aim(frame, target.origin.0, target.origin.1).await.ok();
            let is_same = |moved: &Located| {
                moved.aim.element == target.aim.element && moved.aim.control == target.aim.control
            };
            let Some(moved) = moved.filter(is_same) else { break };
            settled = self.send_press(&moved, inputs(moved.aim.point)).await?;
        }
        let line = &target.aim.line;
        match settled.intercepted {
            Some(other) => Err(Failure::Ineffective(format!(
                "{line} was not pressed: {other} moved into its place, \
                 and got no input either. Try again."
            ))),
            None if settled.unreached && frame.tab.is_attached() && !settled.leaving => {
                Err(Failure::Unknown(format!(
                    "the press was sent, but {line} was not seen to receive it."
                )))
            }
            None => Ok(()),
        }
    }

    /// Clears and sends one plain click, as a part of a larger step.
    pub(super) async fn click_as(
        &self,
        target: Located,
        action: Action,
        value: Option<&str>,
    ) -> Result<Located> {
        let target = self.clear(target, action, value).await?;
        self.press(&target, |at| clicks(at, Button::Left, 1, 0)).await?;
        Ok(target)
    }

    pub(super) async fn hover(&self) -> Result<String> {
        let target = self.locate(&self.required_target()?, Purpose::Look, Reach::Hover).await?;
        let target = self.clear(target, Action::Hover, None).await?;
        let mark = self.arm(&target).await?;
        self.call.send(&target, vec![move_to(target.aim.point)]).await?;
        self.conclude(&target, mark, Patience::Caused, false).await?;
        Ok(format!("Hovered over {}.", target.aim.line))
    }

    pub(super) async fn check(&self) -> Result<String> {
        let wanted = self.step.action == Action::Check;
        let state = if wanted { "checked" } else { "unchecked" };
        let target = self.locate(&self.required_target()?, Purpose::Edit, Reach::Press).await?;
        let line = target.aim.line.clone();
        match target.aim.checked {
            None => {
                return Err(Failure::invalid(format!(
                    "{line} is not a checkbox, radio or switch. Click it instead."
                )));
            }
            Some(checked) if checked == wanted => {
                return Ok(format!("{line} was already {state}."));
            }
            Some(_) if !wanted && target.aim.control.role == "radio" => {
                return Err(Failure::invalid(format!(
                    "{line} is unchecked by checking another of its group."
                )));
            }
            Some(_) => {}
        }
        let target = self.click_as(target, self.step.action, None).await?;
        // A box that its own click removed, as a finished to-do's is, cannot be read back.
        match self.read_back(&target).await {
            Some(Reading { checked: Some(checked), .. }) if checked != wanted => Err(
                Failure::Ineffective(format!("{line} was clicked, but did not become {state}.")),
            ),
            _ => Ok(format!("{line} is {state}.")),
        }
    }

    pub(super) async fn read_back(&self, target: &Located) -> Option<Reading> {
        self.call.ask(&target.frame, Request::ReadBack(target.aim.element)).await.ok()
    }

    pub(super) async fn mouse_button(&self) -> Result<String> {
        let button =
            match self.step.value.as_deref().unwrap_or_default().trim().to_lowercase().as_str() {
                "" | "left" => Button::Left,
                "right" => Button::Right,
                "middle" => Button::Middle,
                other => {
                    return Err(Failure::invalid(format!(
                        "{other:?} is not a mouse button. Give left, right or middle."
                    )));
                }
            };
        let target = match self.target()? {
            Some(target) => self.locate(&target, Purpose::Press, Reach::Press).await?,
            None => {
                let top = self.page().await?;
                let pointer = top.tab.state().held.pointer;
                let found = self.call.descend(&top, Some(pointer)).await?;
                self.call
                    .aim(&found.frame, found.element, Reach::At(found.point.unwrap_or(pointer)))
                    .await?
            }
        };
        let target = self.clear(target, self.step.action, None).await?;
        let at = target.aim.point;
        if self.step.action == Action::MouseDown {
            let mark = self.arm(&target).await?;
            self.call
                .send(&target, vec![move_to(at), mouse(Phase::Down, at, button, 1, 0)])
                .await?;
            self.conclude(&target, mark, Patience::None, false).await?;
            return Ok(format!("Pressed the mouse on {}.", target.aim.line));
        }
        let mark = self.arm(&target).await?;
        self.call.send(&target, vec![move_to(at), mouse(Phase::Up, at, button, 1, 0)]).await?;
        self.conclude(
            &target,
            mark,
            Patience::Caused,
            target.aim.control.kind == ControlKind::Submit,
        )
        .await?;
        Ok(format!("Released the mouse on {}.", target.aim.line))
    }

    /// Presses the form's own button where it has one, since pages listen for that click.
    pub(super) async fn submit(&self) -> Result<String> {
        let target = self
            .locate(&self.target()?.unwrap_or(Target::Focused), Purpose::Edit, Reach::None)
            .await?;
        let is_button =
            matches!(target.aim.control.kind, ControlKind::Submit | ControlKind::Button);
        if let Some(button) =
            if is_button { Some(target.aim.element) } else { target.aim.submitter }
        {
            match self.call.aim(&target.frame, button, Reach::Press).await {
                Err(Failure::Page(protocol::page::Problem::Hidden(_))) => {}
                button => {
                    return Ok(format!(
                        "Submitted with {}.",
                        self.click_as(button?, Action::Click, None).await?.aim.line
                    ));
                }
            }
        }
        let target = self.clear(target, Action::Submit, None).await?;
        let mark = self.arm(&target).await?;
        self.operate_last(&target, Operation::Submit).await?;
        self.conclude(&target, mark, Patience::Watchful, true).await?;
        Ok(format!("Submitted the form of {}.", target.aim.line))
    }

    /// Performs an operation whose answer may be cut off by what it causes.
    pub(super) async fn operate_last(
        &self,
        target: &Located,
        operation: Operation,
    ) -> Result<String> {
        match self.operate(target, operation).await {
            Err(Failure::Navigated | Failure::Dialog(_) | Failure::Closed) => Ok(String::new()),
            other => other,
        }
    }
}
