//! The text of a PDF, parsed away from this worker.

use crate::{
    call::Call,
    failure::{Failure, Result},
    page::frame::Frame,
};

pub async fn blocks(_call: &Call<'_>, _frame: &Frame) -> Result<Vec<String>> {
    Err(Failure::Unreadable("it is a PDF.".into()))
}
