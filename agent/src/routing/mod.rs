//! The work that is handed to other models than the acting one, what it costs, and its trace.

mod aides;
mod meter;
mod trace;

pub use self::{
    aides::{describe, summarise},
    meter::{Meter, book},
    trace::{Generation, Trace},
};
