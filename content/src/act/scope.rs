//! The `in "words"` of a target.

use super::phrase::Occurrence;
use crate::{dom::*, element::row};

/// Keeps the candidates that share the smallest row, card or group with the scope's words.
pub fn within<Fit>(found: Vec<(Fit, Node)>, scopes: &[Occurrence]) -> Vec<(Fit, Node)> {
    let holders = NodeSet::new();
    for (_, element) in &found {
        element
            .lineage()
            .take_while(|node| !holders.holds(node))
            .collect::<Vec<_>>()
            .iter()
            .for_each(|node| holders.add(node));
    }
    let group = |scope: &Occurrence| {
        let mut path: Vec<Node> = Vec::new();
        for node in scope.holder.lineage() {
            if holders.holds(&node) {
                return Some((node, path));
            }
            if node.matches(js!("tr,[role=row],article,fieldset,dialog,[role=dialog]")) {
                return None;
            }
            path.push(node);
        }
        None
    };
    // A row that is named exactly wins over one that only mentions those words.
    let exact = scopes.iter().any(|scope| scope.whole);
    let groups: Vec<_> =
        scopes.iter().filter(|scope| scope.whole || !exact).take(200).filter_map(group).collect();
    let belongs = |element: &Node, (group, path): &(Node, Vec<Node>)| {
        element.is_within(group)
            && path.last().is_none_or(|branch| goes_with(element, branch, group))
            && !is_in_twin(element, path, group)
    };
    found
        .into_iter()
        .filter(|(_, element)| groups.iter().any(|group| belongs(element, group)))
        .collect()
}

/// Whether `element` lies in a card built like one on `path`, the boxes around the scope's
/// words. Wrappers and grid rows keep such cards from being siblings.
fn is_in_twin(element: &Node, path: &[Node], group: &Node) -> bool {
    let opening = |card: &Node| card.first_element().map(|first| row::shape(&first));
    let is_twin = |card: &Node, other: &Node| {
        card.element_count() > 1
            && row::alike(card, other)
            && opening(card) == opening(other)
            && !is_cell(card)
    };
    element.lineage().take_while(|node| node != group).skip(1).any(|card| {
        path.iter().any(|other| is_twin(&card, other))
            && !row::lead(&card, Some(element)).is_empty()
    })
}

/// Whether `element` goes with `branch`, the child of `group` that holds the scope's words,
/// rather than with a neighbouring item.
fn goes_with(element: &Node, branch: &Node, group: &Node) -> bool {
    let Some(own) = element.lineage().take_while(|node| node != group).last() else { return true };
    if is_cell(branch) {
        return true;
    }
    let has_own_words = own != *element && !row::lead(&own, Some(element)).is_empty();
    if row::alike(&own, branch)
        && has_own_words
        && (branch.element_count() > 0 || branch.matches(js!("li,[class]")))
    {
        return false;
    }
    // Under headings with no box around them, a section runs until the next heading.
    let tag = branch.tag();
    heading_level(&tag).is_none()
        || group.elements().filter(|child| child.tag() == tag).count() == 1
        || std::iter::successors(branch.next_element(), Node::next_element)
            .take_while(|next| next.tag() != tag)
            .any(|next| next == own)
}

fn is_cell(element: &Node) -> bool {
    element.matches(js!("td,th,[role=cell],[role=gridcell],[role=rowheader]"))
}
