//! Decides which parts of the page a walk skips, so that its cost follows its budget rather
//! than the size of the page.

use protocol::page::Point;

use super::line::Zone;
use crate::dom::*;

/// Pages with fewer elements are walked whole, which is as quick as finding what floats.
const SMALL_PAGE: f64 = 250.0;
/// After this many siblings below the viewport, the rest are taken to be there too.
const RUN_BEFORE_LEAP: usize = 12;

/// What a walk skipped, so that a later one can cover the same ground.
#[derive(Clone)]
pub struct Skipped {
    subtrees: NodeSet,
    leaps: NodeSet,
}

pub enum Extent {
    Whole,
    /// The viewport, and this many tokens on each side of it.
    Around(usize),
    /// In document order, from a node or the top, for this many tokens.
    From(Option<Node>, usize),
    Again(Skipped),
}

pub struct Pruner {
    extent: Extent,
    pub skipped: Skipped,
    /// Elements that hold something on screen although their own boxes are not.
    pinned: Option<NodeSet>,
    above: usize,
    visible: usize,
    below: usize,
}

impl Pruner {
    pub fn new(extent: Extent) -> Self {
        let is_small = || {
            let all = document().invoke("getElementsByTagName", &[js!("*")]);
            all.invoke("item", &[&SMALL_PAGE.into()]).is_null()
        };
        let extent = match extent {
            Extent::Around(_) if is_small() => Extent::Whole,
            other => other,
        };
        let skipped = Skipped { subtrees: NodeSet::new(), leaps: NodeSet::new() };
        Pruner { extent, skipped, pinned: None, above: 0, visible: 0, below: 0 }
    }

    pub fn spend(&mut self, zone: Zone, tokens: usize) {
        *match zone {
            Zone::Above => &mut self.above,
            Zone::Visible => &mut self.visible,
            Zone::Below => &mut self.below,
        } += tokens;
    }

    /// Whether the walk has gathered more than anyone will read.
    pub fn is_full(&self) -> bool {
        let total = self.above + self.visible + self.below;
        match self.extent {
            Extent::Whole => false,
            Extent::From(_, budget) => total > budget,
            Extent::Around(allowance) => self.visible > allowance + 40_000,
            Extent::Again(_) => total > 60_000,
        }
    }

    /// Whether `node` comes wholly before the start. Meeting the start ends the search.
    pub fn is_before_start(&mut self, node: &Node) -> bool {
        let Extent::From(start @ Some(_), _) = &mut self.extent else { return false };
        let Some(first) = start.as_ref().filter(|first| *first != node) else {
            *start = None;
            return false;
        };
        let path = self.pinned.get_or_insert_with(|| {
            let path = NodeSet::new();
            pin(&path, first);
            path
        });
        !path.holds(node)
    }

    pub fn has_started(&self) -> bool {
        !matches!(self.extent, Extent::From(Some(_), _))
    }

    pub fn skips(&mut self, element: &Node, zone: Zone) -> bool {
        let skips = match &self.extent {
            Extent::Again(earlier) => return earlier.subtrees.holds(element),
            Extent::Around(allowance) => match zone {
                Zone::Visible => false,
                Zone::Above => self.above > *allowance,
                Zone::Below => self.below + self.visible > *allowance,
            },
            _ => false,
        } && !self.is_pinned(element);
        if skips {
            self.skipped.subtrees.add(element);
        }
        skips
    }

    /// Whether to pass over the siblings after `element`, the last of `run` skipped in a row.
    pub fn leaps(&mut self, element: &Node, run: usize) -> bool {
        if let Extent::Again(earlier) = &self.extent {
            return earlier.leaps.holds(element);
        }
        let leaps = run >= RUN_BEFORE_LEAP && element.rect().y > viewport().height;
        if leaps {
            self.skipped.leaps.add(element);
        }
        leaps
    }

    /// The children of `parent` after `last` that must be visited despite a leap.
    pub fn pinned_after(&mut self, last: &Node) -> Vec<Node> {
        let parent = last.parent_node();
        let mut found: Vec<Node> = Vec::new();
        for node in FLOATING.with_borrow(Clone::clone) {
            let child = node.lineage().find(|ancestor| ancestor.parent_node() == parent);
            found.extend(child.filter(|child| last.precedes(child) && !found.contains(child)));
        }
        found
    }

    fn is_pinned(&mut self, element: &Node) -> bool {
        self.pinned
            .get_or_insert_with(|| {
                let (pinned, floating) = (NodeSet::new(), floating());
                floating.iter().for_each(|node| pin(&pinned, node));
                FLOATING.set(floating);
                pinned
            })
            .holds(element)
    }
}

thread_local! {
    /// What the last walk found on screen, kept for a walk that repeats it.
    static FLOATING: std::cell::RefCell<Vec<Node>> = const { std::cell::RefCell::new(Vec::new()) };
}

fn pin(pinned: &NodeSet, node: &Node) {
    node.lineage().for_each(|ancestor| pinned.add(&ancestor));
}

/// Finds fixed and absolutely placed things by what they are, and by sampling the screen where
/// banners, toasts and chat buttons sit.
fn floating() -> Vec<Node> {
    let screen = viewport();
    // One plain selector at a time is several times as quick as a list of them.
    let by_role =
        document().all(js!("[role]:is([role$=dialog],[role=alert],[role=menu],[role=listbox])"));
    let popups = by_role.chain(document().all(js!("[popover]"))).chain(tagged(js!("dialog")));
    let mut found: Vec<Node> =
        popups.take(200).filter(|popup| popup.rect().overlaps(screen)).collect();
    for y in [30.0, screen.height / 2.0, screen.height - 40.0] {
        for x in [40.0, screen.width / 2.0, screen.width - 55.0] {
            found.extend(element_at(Point { x, y }));
        }
    }
    found
}
