//! AES-256-GCM under a key stretched from a passphrase, all by WebCrypto.

use base64::prelude::*;
use js_sys::{Array, Object, Reflect, Uint8Array};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::CryptoKey;

use crate::{Error, Result, platform};

/// OWASP's figure for PBKDF2 with SHA-256.
const ITERATIONS: u32 = 600_000;
/// An imported file could otherwise keep the browser busy for hours.
const MOST_ITERATIONS: u32 = 10 * ITERATIONS;

/// How a key follows from a passphrase. Bytes are in base64 throughout.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    salt: String,
    iterations: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Key {
    pub recipe: Recipe,
    bits: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sealed {
    pub recipe: Recipe,
    nonce: String,
    data: String,
}

fn failed(thrown: JsValue) -> Error {
    Error::Browser(thrown.into())
}

fn random<const N: usize>() -> Result<String> {
    let mut bytes = [0; N];
    platform::crypto().get_random_values_with_u8_array(&mut bytes).map_err(failed)?;
    Ok(BASE64_STANDARD.encode(bytes))
}

fn bytes(base64: &str) -> Result<Uint8Array> {
    let decoded = BASE64_STANDARD.decode(base64).map_err(|_| Error::Unreadable("logins".into()))?;
    Ok(decoded.as_slice().into())
}

/// An algorithm's parameters, one of which is bytes.
fn algorithm(plain: Value, name: &str, base64: &str) -> Result<Object> {
    let parameters = chrome::to_js(&plain)?;
    Reflect::set(&parameters, &name.into(), &bytes(base64)?.into()).map_err(failed)?;
    Ok(parameters.unchecked_into())
}

async fn import(material: &Uint8Array, algorithm: &str, usage: &str) -> Result<CryptoKey> {
    let usages = Array::of1(&usage.into());
    let subtle = platform::crypto().subtle();
    let key = subtle.import_key_with_str("raw", material, algorithm, false, &usages);
    Ok(JsFuture::from(key.map_err(failed)?).await.map_err(failed)?.unchecked_into())
}

async fn output(started: Result<js_sys::Promise, JsValue>) -> Result<Vec<u8>> {
    let buffer = JsFuture::from(started.map_err(failed)?).await.map_err(failed)?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

impl Recipe {
    pub fn fresh() -> Result<Self> {
        Ok(Self { salt: random::<16>()?, iterations: ITERATIONS })
    }

    pub async fn key(&self, passphrase: &str) -> Result<Key> {
        // Keyboards differ in whether an accent is a character of its own.
        let passphrase = String::from(js_sys::JsString::from(passphrase).normalize("NFKC"));
        let material = import(&passphrase.as_bytes().into(), "PBKDF2", "deriveBits").await?;
        let iterations = self.iterations.min(MOST_ITERATIONS);
        let stretch = json!({ "name": "PBKDF2", "hash": "SHA-256", "iterations": iterations });
        let stretch = algorithm(stretch, "salt", &self.salt)?;
        let bits = platform::crypto().subtle().derive_bits_with_object(&stretch, &material, 256);
        Ok(Key { recipe: self.clone(), bits: BASE64_STANDARD.encode(output(bits).await?) })
    }
}

impl Key {
    async fn prepare(&self, usage: &str, nonce: &str) -> Result<(Object, CryptoKey)> {
        let key = import(&bytes(&self.bits)?, "AES-GCM", usage).await?;
        Ok((algorithm(json!({ "name": "AES-GCM" }), "iv", nonce)?, key))
    }

    pub async fn seal(&self, plain: &[u8]) -> Result<Sealed> {
        let nonce = random::<12>()?;
        let (gcm, key) = self.prepare("encrypt", &nonce).await?;
        let data = platform::crypto().subtle().encrypt_with_object_and_u8_array(&gcm, &key, plain);
        let data = BASE64_STANDARD.encode(output(data).await?);
        Ok(Sealed { recipe: self.recipe.clone(), nonce, data })
    }

    pub async fn open(&self, sealed: &Sealed) -> Result<Vec<u8>> {
        let (gcm, key) = self.prepare("decrypt", &sealed.nonce).await?;
        let subtle = platform::crypto().subtle();
        let plain =
            subtle.decrypt_with_object_and_buffer_source(&gcm, &key, &bytes(&sealed.data)?.into());
        output(plain)
            .await
            .map_err(|_| Error::Invalid("That is not the passphrase. Type it again.".into()))
    }
}
