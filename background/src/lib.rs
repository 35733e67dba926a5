//! The service worker: messages, storage and connections.
