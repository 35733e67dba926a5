//! Where the checkout and its built files are.

use std::{
    env,
    path::{Path, PathBuf},
};

pub fn root() -> PathBuf {
    let tests = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&tests).parent().expect("the tests are inside the workspace").to_owned()
}

/// The unpacked extension, as last built.
pub fn extension() -> PathBuf {
    built("extension")
}

/// The `outrigger` program, as last built.
pub fn program() -> PathBuf {
    built(&format!("outrigger{}", env::consts::EXE_SUFFIX))
}

fn built(name: &str) -> PathBuf {
    let path = root().join("dist").join(name);
    assert!(path.exists(), "{} is missing: run `cargo xtask build --quick`", path.display());
    path
}
