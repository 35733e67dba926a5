//! Messages between the executor and the content script.
