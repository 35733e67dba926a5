//! The grammar of step targets.
