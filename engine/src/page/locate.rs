//! Finds the one element that a target means, in whichever frame it is.

use protocol::{
    page::{Aim, Match, Point, Problem, Purpose, Reach, Request, Resolution, Scene},
    target::{Ref, Target},
};

use super::frame::Frame;
use crate::{
    call::Call,
    failure::{Failure, Result},
};

pub struct Found {
    pub frame: Frame,
    pub element: Ref,
    pub line: String,
    /// The exact point in its frame, if the target was one.
    pub point: Option<Point>,
}

/// An element that is ready for input.
pub struct Located {
    pub frame: Frame,
    pub aim: Aim,
    /// What to add to a point of its frame to get a point of the tab.
    pub offset: Point,
    /// How it was found, so that it can be aimed at again.
    pub origin: (Ref, Reach),
}

#[derive(Default)]
pub struct Search {
    pub matches: Vec<(Frame, Match)>,
    total: usize,
    similar: Vec<String>,
}

impl Call<'_> {
    /// Every match of the best rank, over all readable frames.
    pub async fn search(&self, top: &Frame, target: &Target, purpose: Purpose) -> Result<Search> {
        match self.search_from(top, target, purpose).await {
            Err(Failure::Page(Problem::Gone(number))) => {
                let frame = self.issuer(top, number).await?.ok_or(Problem::Gone(number))?;
                self.search_from(&frame, target, purpose).await
            }
            search => search,
        }
    }

    async fn search_from(
        &self,
        start: &Frame,
        target: &Target,
        purpose: Purpose,
    ) -> Result<Search> {
        let mut search = Search::default();
        let mut frames = vec![start.clone()];
        while let Some(frame) = frames.pop() {
            let found: Resolution = match self
                .ask(&frame, Request::Resolve { target: target.clone(), purpose })
                .await
            {
                Err(_) if frame.document != start.document => continue,
                found => found?,
            };
            frames.extend(
                self.children(&frame, &found.frames.iter().collect::<Vec<_>>())
                    .await
                    .into_iter()
                    .flatten(),
            );
            search.similar.extend(found.similar);
            let Some(rank) = found.matches.first().map(|first| first.rank) else { continue };
            let best = search.matches.first().map_or(u8::MAX, |(_, first)| first.rank);
            if rank < best {
                (search.matches, search.total) = (Vec::new(), 0);
            }
            if rank <= best {
                search.total += found.total;
                search
                    .matches
                    .extend(found.matches.into_iter().map(|found| (frame.clone(), found)));
            }
        }
        Ok(search)
    }

    pub async fn find(&self, top: &Frame, target: &Target, purpose: Purpose) -> Result<Found> {
        match target {
            Target::Point(point) => {
                return self.descend(top, Some(self.unshot(top, *point).await?)).await;
            }
            Target::Focused => return self.descend(top, None).await,
            _ => {}
        }
        let Search { mut matches, total, similar } = self.search(top, target, purpose).await?;
        if total > 1 {
            let candidates: Vec<&str> =
                matches.iter().take(8).map(|(_, found)| found.line.as_str()).collect();
            return Err(Failure::Ambiguous {
                target: target.to_string(),
                total,
                candidates: candidates.join("\n"),
            });
        }
        let advice = if similar.is_empty() {
            " Take a snapshot, or use find.".into()
        } else {
            format!(
                " A name must be given whole. Nearest:\n{}",
                similar[..similar.len().min(8)].join("\n")
            )
        };
        let (frame, found) =
            matches.pop().ok_or_else(|| Failure::Missing { target: target.to_string(), advice })?;
        Ok(Found { frame, element: found.element, line: found.line, point: None })
    }

    /// Follows a point, or else the focus, down through frames. One that is closed to us ends it.
    pub async fn descend(&self, top: &Frame, mut point: Option<Point>) -> Result<Found> {
        let mut frame = top.clone();
        loop {
            let request = Request::Resolve {
                target: point.map_or(Target::Focused, Target::Point),
                purpose: Purpose::Press,
            };
            let mut found: Resolution = self.ask(&frame, request).await?;
            let Some(slot) = found.frames.first() else {
                let outside = || Failure::Missing {
                    target: "that point".into(),
                    advice: " It lies outside the viewport.".into(),
                };
                let Match { element, line, .. } = found.matches.pop().ok_or_else(outside)?;
                return Ok(Found { frame, element, line, point });
            };
            frame = self.children(&frame, &[slot]).await.remove(0)?;
            point = point.map(|point| Point { x: point.x - slot.rect.x, y: point.y - slot.rect.y });
        }
    }

    /// Where a point of the last screenshot lies in the viewport now.
    async fn unshot(&self, top: &Frame, point: Point) -> Result<Point> {
        let Some(shot) = top.tab.state().shot else { return Ok(point) };
        let scene: Scene = self.ask(top, Request::Scene { labels: false, whole: false }).await?;
        super::link::show_ribbon(top);
        Ok(Point {
            x: shot.origin.x + point.x * shot.scale + scene.document.x - shot.document.x,
            y: shot.origin.y + point.y * shot.scale + scene.document.y - shot.document.y,
        })
    }

    pub async fn locate(
        &self,
        top: &Frame,
        target: &Target,
        purpose: Purpose,
        reach: Reach,
    ) -> Result<Located> {
        // Most refs are the top frame's, and need no search.
        if let Target::Ref(number) = target {
            match self.aim(top, *number, reach).await {
                Err(Failure::Page(Problem::Gone(_))) => {}
                located => return located,
            }
        }
        let found = self.find(top, target, purpose).await?;
        let reach = found
            .point
            .filter(|_| matches!(reach, Reach::Press | Reach::Hover))
            .map_or(reach, Reach::At);
        self.aim(&found.frame, found.element, reach).await
    }

    pub async fn aim(&self, frame: &Frame, element: Ref, reach: Reach) -> Result<Located> {
        let aim: Aim = self.ask(frame, Request::Aim { element, reach }).await?;
        let mut point = aim.point;
        let check = matches!(reach, Reach::Press | Reach::Hover);
        for (parent, owner) in frame.lineage().filter_map(|frame| frame.parent.as_deref()) {
            point = self.ask(parent, Request::Project { owner: *owner, point, check }).await?;
        }
        let offset = Point { x: point.x - aim.point.x, y: point.y - aim.point.y };
        Ok(Located { frame: frame.clone(), aim, offset, origin: (element, reach) })
    }
}
