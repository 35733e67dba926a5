//! Real-browser tests, fixture sites and benchmarks.
