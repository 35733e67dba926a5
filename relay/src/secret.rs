//! Makes and hashes tokens and passwords.

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier, password_hash::SaltString};
use sha2::{Digest, Sha256};

use crate::{Error, Result, limits::SHORTEST_PASSWORD};

fn random() -> [u8; 16] {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// 128 random bits as text.
pub fn generate() -> String {
    format!("{:032x}", u128::from_ne_bytes(random()))
}

/// A token cannot be guessed, so a fast hash is enough.
pub fn hash(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

pub fn hash_password(password: &str) -> Result<String> {
    if password.chars().count() < SHORTEST_PASSWORD {
        let rule = format!("A password needs at least {SHORTEST_PASSWORD} characters.");
        return Err(Error::Invalid(rule));
    }
    let salt = SaltString::encode_b64(&random()).expect("16 bytes are a valid salt");
    let hashed = Argon2::default().hash_password(password.as_bytes(), &salt);
    hashed.map(|hash| hash.to_string()).map_err(|error| Error::Invalid(error.to_string()))
}

/// Takes as long without a hash as with one, so that timing does not tell which names exist.
pub fn is_password(password: &str, hash: Option<&str>) -> bool {
    match hash.and_then(|hash| PasswordHash::new(hash).ok()) {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            std::hint::black_box(hash_password(&generate())).ok();
            false
        }
    }
}
