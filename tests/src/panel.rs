//! Drives the side panel and the options page as a user would.
