//! Procedure sync: the records that a relay keeps, and what a browser does about each.

use serde::{Deserialize, Serialize};

use crate::procedure::Draft;

/// All that is synced of a procedure. It has no room for a grant or a schedule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// In a write, the revision that it replaces, or 0. Revisions follow the relay's clock, so
    /// they go on rising after its database is restored.
    pub revision: u64,
    /// `None` once it is deleted.
    pub draft: Option<Draft>,
}

/// One procedure as it was at some moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// 0 if the relay has no record.
    pub revision: u64,
    /// A hash of its contents, unless it does not exist.
    pub contents: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Nothing,
    Push,
    Pull,
    /// The relay's version becomes a new procedure, and ours is pushed.
    KeepBoth,
}

/// Compares our contents and the relay's with the version that both had at the last sync.
pub fn decide(ours: Option<&str>, theirs: &Version, agreed: &Version) -> Move {
    let (relays, base) = (theirs.contents.as_deref(), agreed.contents.as_deref());
    // A relay that was wiped or restored has forgotten, which is not the same as deleting.
    let forgot = theirs.revision < agreed.revision;
    match (ours, relays) {
        _ if ours == relays => Move::Nothing,
        _ if forgot || relays == base => Move::Push,
        _ if ours == base => Move::Pull,
        (Some(_), Some(_)) => Move::KeepBoth,
        // An edit outweighs a deletion.
        (Some(_), None) => Move::Push,
        (None, _) => Move::Pull,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(revision: u64, contents: Option<&str>) -> Version {
        Version { revision, contents: contents.map(Into::into) }
    }

    #[test]
    fn a_change_on_one_side_goes_to_the_other() {
        let (agreed, never) = (version(5, Some("a")), Version::default());
        assert_eq!(decide(Some("a"), &agreed, &agreed), Move::Nothing);
        for changed in [Some("b"), None] {
            assert_eq!(decide(changed, &agreed, &agreed), Move::Push);
            assert_eq!(decide(Some("a"), &version(6, changed), &agreed), Move::Pull);
        }
        assert_eq!(decide(Some("a"), &never, &never), Move::Push);
        assert_eq!(decide(None, &agreed, &never), Move::Pull);
    }

    #[test]
    fn no_edit_is_lost_in_a_conflict() {
        let (agreed, edited) = (version(5, Some("a")), version(6, Some("c")));
        assert_eq!(decide(Some("b"), &edited, &agreed), Move::KeepBoth);
        assert_eq!(decide(Some("b"), &edited, &Version::default()), Move::KeepBoth);
        assert_eq!(decide(Some("b"), &version(6, None), &agreed), Move::Push);
        assert_eq!(decide(None, &edited, &agreed), Move::Pull);
    }

    #[test]
    fn a_wiped_or_restored_relay_undoes_nothing() {
        for theirs in [Version::default(), version(3, Some("old")), version(3, None)] {
            assert_eq!(decide(Some("a"), &theirs, &version(5, Some("a"))), Move::Push);
        }
    }
}
