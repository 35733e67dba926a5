//! The side panel and the options page.
