//! Inside the page: snapshots, targets, actions and the ribbon.
