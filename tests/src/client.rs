//! Clients of the bridge, for tests and benchmarks.
