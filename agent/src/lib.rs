//! The run loop, its modes and tiers, and the gate.
