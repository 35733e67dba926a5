//! Drives your own browser from MCP clients, scripts and terminals.
