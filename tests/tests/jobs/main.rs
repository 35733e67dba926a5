//! Whole jobs, as people ask for them. Each is judged by what its sites' servers recorded, and
//! its scripted model knows only the user's words and what its tools showed.

mod application;
mod blog_draft;
mod cheapest_flight;
mod company_websites;
mod desk;
mod export;
mod flow_over_mcp;
mod invoices;
mod model;
mod newsletters;
mod replies;
mod sites;
