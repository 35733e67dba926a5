//! What the relay refuses or fails at, worded for whoever asked.

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The relay's database failed: {0}.")]
    Database(#[from] rusqlite::Error),
    #[error("{0}")]
    Invalid(String),
    #[error("The token is missing, wrong or revoked.")]
    BadToken,
    #[error("The name or the password is wrong.")]
    BadPassword,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("The procedure has changed on the relay since it was read.")]
    Conflict,
    #[error("The request is larger than {} MB.", .0 >> 20)]
    TooLarge(usize),
    #[error("There have been too many {what}. Try again in {} min.", seconds.div_ceil(60))]
    TooMany { what: &'static str, seconds: u64 },
    #[error("The relay could not reach its model's provider.")]
    Upstream,
    /// No browser can take a call, so it was not sent.
    #[error("{0}")]
    Unreachable(String),
}

impl Error {
    pub(crate) fn status(&self) -> StatusCode {
        match self {
            Self::Database(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::BadToken => StatusCode::UNAUTHORIZED,
            Self::BadPassword | Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::Conflict => StatusCode::CONFLICT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooMany { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::Upstream | Self::Unreachable(_) => StatusCode::BAD_GATEWAY,
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let header = match &self {
            Self::BadToken => Some([(header::WWW_AUTHENTICATE, "Bearer".to_owned())]),
            Self::TooMany { seconds, .. } => Some([(header::RETRY_AFTER, seconds.to_string())]),
            Self::Database(_) => {
                eprintln!("outrigger: {self}");
                None
            }
            _ => None,
        };
        (self.status(), header, self.to_string()).into_response()
    }
}
