//! Finds a browser, starts it with the extension and speaks CDP to it over a pipe.
