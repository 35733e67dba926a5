//! Dragging, both the browser's own kind and the kind that pages make from pointer events.

use protocol::{
    page::{Button, Phase, Point, Purpose, Reach, Rect},
    step::Action,
    target::Target,
};
use serde_json::json;

use super::Run;
use crate::{
    browser::sleep,
    failure::{Failure, Result},
    page::{
        input::{mouse, move_to},
        locate::Located,
        settle::Patience,
    },
};

const MOVES: u32 = 8;
/// Libraries look for the item under the pointer on a timer, commonly every 50 ms.
const DWELL_MS: u32 = 70;

impl Run<'_> {
    pub(super) async fn drag(&self) -> Result<String> {
        let goal: Target = self.required_value("the destination target")?.parse()?;
        let source = self.locate(&self.required_target()?, Purpose::Press, Reach::Press).await?;
        let found = self.call.find(&self.page().await?, &goal, Purpose::Press).await?;
        let planned = self
            .call
            .aim(&found.frame, found.element, found.point.map_or(Reach::None, Reach::At))
            .await?;
        self.record.borrow_mut().destination = Some(planned.aim.durable.clone());
        let name = [&planned.aim.control.name]
            .into_iter()
            .chain(&planned.aim.control.hints)
            .find(|name| !name.is_empty());
        // Pressing and releasing on one control is a click, and must be cleared as one.
        let end = landing(&source, &planned);
        let stays = source.aim.rect.overlaps(Rect { x: end.x, y: end.y, width: 1.0, height: 1.0 });
        if stays && matches!(source.aim.control.role.as_str(), "button" | "link" | "menuitem") {
            return Err(Failure::invalid(format!(
                "The drag starts and ends on {}. Use click for that.",
                source.aim.line
            )));
        }
        let action = if stays && source.aim.control.role == "clickable" {
            Action::Click
        } else {
            Action::Drag
        };
        let source = self.clear(source, action, name.map(String::as_str)).await?;

        let mark = self.arm(&source).await?;
        let tab = &source.frame.tab;
        tab.update(|state| state.drag = None);
        let carried = self.carry(&source, &planned).await;
        tab.release_held();
        tab.send("Input.setInterceptDrags", json!({ "enabled": false })).await.ok();
        carried?;
        self.conclude(&source, mark, Patience::Caused, false).await?;
        Ok(format!("Dragged {} to {}.", source.aim.line, planned.aim.line))
    }

    async fn carry(&self, source: &Located, planned: &Located) -> Result<()> {
        let (tab, start) = (&source.frame.tab, source.aim.point);
        tab.send("Input.setInterceptDrags", json!({ "enabled": true })).await.ok();
        self.call
            .send(source, vec![move_to(start), mouse(Phase::Down, start, Button::Left, 1, 0)])
            .await?;

        // The destination may need scrolling to, which is safe now that the source is held.
        let (element, reach) = planned.origin;
        let goal = match reach {
            Reach::At(_) => None,
            _ => self.call.aim(&planned.frame, element, Reach::Hover).await.ok(),
        };
        let end = landing(source, goal.as_ref().unwrap_or(planned));
        let mut entered = false;
        for step in 1..=MOVES + 1 {
            let share = f64::from(step.min(MOVES)) / f64::from(MOVES);
            // The last move repeats, off by a pixel, for libraries that act on the one after entry.
            let at = Point {
                x: start.x + (end.x - start.x) * share + f64::from(u8::from(step == MOVES)),
                y: start.y + (end.y - start.y) * share,
            };
            if tab.state().drag.is_none() {
                self.call.send(source, vec![move_to(at)]).await?;
            } else {
                self.drag_event(source, if entered { "dragOver" } else { "dragEnter" }, at).await?;
                entered = true;
            }
            sleep(if step >= MOVES { DWELL_MS } else { 10 }).await;
        }
        if tab.state().drag.is_some() {
            self.drag_event(source, "dragOver", end).await?;
            self.drag_event(source, "drop", end).await?;
        }
        self.call.send(source, vec![mouse(Phase::Up, end, Button::Left, 1, 0)]).await
    }

    async fn drag_event(&self, source: &Located, kind: &str, at: Point) -> Result<()> {
        let tab = &source.frame.tab;
        let data = tab.state().drag.clone();
        let (x, y) = (at.x + source.offset.x, at.y + source.offset.y);
        let event = json!({ "type": kind, "x": x, "y": y, "data": data });
        match tab.order("Input.dispatchDragEvent", event).await {
            Err(Failure::Dialog(_)) if kind == "drop" => Ok(()),
            other => other,
        }
    }
}

/// Where to let go, in the source's frame. Sortable lists swap only once the pointer has passed
/// an item's middle, so for an item of the source's own size it goes a little further.
fn landing(source: &Located, goal: &Located) -> Point {
    let (from, to) = (source.aim.rect, goal.aim.rect);
    let alike =
        (from.width - to.width).abs() < 4.0 && (from.height - to.height).abs() < from.height / 2.0;
    let beyond = |distance: f64, size: f64| {
        if alike && distance.abs() > 4.0 && !matches!(goal.origin.1, Reach::At(_)) {
            distance.signum() * size / 5.0
        } else {
            0.0
        }
    };
    Point {
        x: goal.aim.point.x + goal.offset.x - source.offset.x + beyond(to.x - from.x, to.width),
        y: goal.aim.point.y + goal.offset.y - source.offset.y + beyond(to.y - from.y, to.height),
    }
}
