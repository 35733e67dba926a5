//! Refs: numbers that stay with their elements and are never given out twice.

use std::{cell::RefCell, collections::BTreeMap, ops::Range};

use protocol::{page::Problem, target::Ref};

use crate::{
    dom::{Node, NodeNumbers, WeakRef},
    element::{facts, row},
};

struct Entry {
    node: WeakRef,
    /// What the element stood for when it got its ref. Lists reuse elements for other rows.
    meaning: Vec<String>,
}

struct Registry {
    numbers: NodeNumbers,
    entries: BTreeMap<u32, Entry>,
    /// The numbers that the executor granted to the current request.
    granted: Range<u32>,
    sweep_at: usize,
}

thread_local! {
    static REGISTRY: RefCell<Registry> = RefCell::new(Registry {
        numbers: NodeNumbers::new(),
        entries: BTreeMap::new(),
        granted: 0..0,
        sweep_at: 4096,
    });
}

pub fn grant(numbers: Range<u32>) {
    REGISTRY.with_borrow_mut(|registry| {
        registry.granted = numbers;
        if registry.entries.len() > registry.sweep_at {
            registry.entries.retain(|_, entry| entry.node.upgrade().is_some());
            registry.sweep_at = registry.entries.len() * 2 + 4096;
        }
    });
}

/// Ends the grant, and returns the first number that was not used.
pub fn end_grant() -> u32 {
    REGISTRY.with_borrow_mut(|registry| std::mem::take(&mut registry.granted).start)
}

fn meaning(element: &Node) -> Vec<String> {
    if let Some(href) = facts::destination(element) {
        return vec![href];
    }
    if element.matches(js!("iframe,frame,html,body")) {
        return Vec::new();
    }
    row::of(element).map(|row| row::lead(&row, None)).unwrap_or_default()
}

/// Text added after a row's own, such as a status or an error, leaves it the same row.
fn agrees(before: &[String], now: &[String]) -> bool {
    before.iter().zip(now).all(|(before, now)| before == now)
}

fn stands_for(number: Ref, now: &[String]) -> bool {
    REGISTRY.with_borrow(|registry| {
        registry.entries.get(&number.0).is_some_and(|entry| agrees(&entry.meaning, now))
    })
}

/// A number for a node that is not a control, such as the place where a snapshot stopped.
pub fn bookmark(node: &Node) -> Option<Ref> {
    mint(node, Vec::new())
}

fn mint(node: &Node, meaning: Vec<String>) -> Option<Ref> {
    REGISTRY.with_borrow_mut(|registry| {
        let number = registry.granted.next()?;
        registry.entries.insert(number, Entry { node: WeakRef::new(node), meaning });
        Some(Ref(number))
    })
}

/// The ref that the element was last given, whether or not it still holds.
pub fn last(element: &Node) -> Option<Ref> {
    REGISTRY.with_borrow(|registry| registry.numbers.number(element).map(Ref))
}

/// The element's ref, which is new if it had none or now stands for something else.
pub fn of(element: &Node) -> Option<Ref> {
    let now = meaning(element);
    last(element).filter(|known| stands_for(*known, &now)).or_else(|| {
        let new = mint(element, now)?;
        REGISTRY.with_borrow(|registry| registry.numbers.assign(element, new.0));
        Some(new)
    })
}

pub fn require(element: &Node) -> Result<Ref, Problem> {
    of(element).ok_or_else(|| Problem::Browser("the page is busy with another request".into()))
}

/// The ref as it follows a name on a line.
pub fn suffix(element: &Node) -> String {
    of(element).map(|number| format!(" {number}")).unwrap_or_default()
}

pub fn issued(number: Ref) -> bool {
    REGISTRY.with_borrow(|registry| registry.entries.contains_key(&number.0))
}

/// The node, whatever it stands for now.
pub fn node(number: Ref) -> Result<Node, Problem> {
    let node = REGISTRY.with_borrow(|registry| registry.entries.get(&number.0)?.node.upgrade());
    node.filter(Node::is_connected).ok_or(Problem::Gone(number))
}

/// The element, if it still stands for what it did.
pub fn element(number: Ref) -> Result<Node, Problem> {
    let element = node(number)?;
    if last(&element) != Some(number) {
        return Err(Problem::Recycled(number));
    }
    if stands_for(number, &meaning(&element)) {
        Ok(element)
    } else {
        Err(Problem::Recycled(number))
    }
}

/// A row about to be acted on. Our own action may change its details, such as a quantity,
/// without making it another row.
pub struct ActedRow {
    row: Node,
    title: Option<String>,
    siblings: u32,
}

impl ActedRow {
    pub fn around(element: &Node) -> Option<Self> {
        row::of(element).map(Self::new)
    }

    fn new(row: Node) -> Self {
        // A leading position number stays the same when another row moves in.
        let title =
            row::lead(&row, None).into_iter().find(|piece| piece.chars().any(char::is_alphabetic));
        ActedRow { title, siblings: row.parent().map_or(0, |list| list.element_count()), row }
    }

    pub fn keep_refs(&self) {
        let now = Self::new(self.row.clone());
        if now.title.is_none() || now.title != self.title || now.siblings != self.siblings {
            return;
        }
        for element in self.row.all(js!("*")).take(200).chain([self.row.clone()]) {
            let Some(number) = last(&element).filter(|_| facts::destination(&element).is_none())
            else {
                continue;
            };
            let meaning = meaning(&element);
            REGISTRY.with_borrow_mut(|registry| {
                registry.entries.get_mut(&number.0).map(|entry| entry.meaning = meaning)
            });
        }
    }
}
