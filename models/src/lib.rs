//! Adapters for model providers.
