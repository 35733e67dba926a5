//! The adapters against strict mocks, the providers' own SDKs and an independent mock.

mod catalogue;
mod conversations;
mod errors;
mod peers;
mod schemas;
mod settings;
mod silence;
mod streams;
mod strict;
mod support;
