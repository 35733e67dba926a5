//! The files of a release.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    build::{self, EXTENSION, Profile},
    shell::{Run, files_in},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn all(profile: Profile) -> Result<()> {
    build::all(profile)?;
    println!("{}", store_zip()?.display());
    println!("{}", archive()?.display());
    Ok(())
}

fn store_zip() -> Result<PathBuf> {
    let path = PathBuf::from(format!("dist/outrigger-{VERSION}-web-store.zip"));
    let mut zip = ZipWriter::new(File::create(&path)?);
    for file in files_in(Path::new(EXTENSION))? {
        let mut contents = fs::read(Path::new(EXTENSION).join(&file))?;
        if file == Path::new("manifest.json") {
            contents = store_manifest(&contents)?;
        }
        zip.start_file_from_path(file, SimpleFileOptions::default())?;
        zip.write_all(&contents)?;
    }
    zip.finish()?;
    Ok(path)
}

/// The Web Store assigns its own key, and refuses a manifest that has one.
fn store_manifest(built: &[u8]) -> Result<Vec<u8>> {
    let mut manifest: Value = serde_json::from_slice(built)?;
    ensure!(manifest["version"] == VERSION, "manifest/manifest.json must have version {VERSION}");
    manifest.as_object_mut().context("the manifest is not an object")?.remove("key");
    Ok(serde_json::to_vec_pretty(&manifest)?)
}

/// One folder, with the program and `extension/` side by side.
fn archive() -> Result<PathBuf> {
    let target = Command::new("rustc").args(["--print", "host-tuple"]).read()?;
    let name = format!("outrigger-{VERSION}-{}", target.trim());
    let path = PathBuf::from(format!("dist/{name}.tar.gz"));
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default()));
    tar.mode(tar::HeaderMode::Deterministic);

    let program = Path::new("dist").join(build::program_name());
    for file in [&program, Path::new("README.md"), Path::new("LICENSE")] {
        let inside = Path::new(&name).join(file.file_name().unwrap_or_default());
        tar.append_path_with_name(file, inside)
            .with_context(|| format!("cannot add {}", file.display()))?;
    }
    tar.append_dir_all(Path::new(&name).join("extension"), EXTENSION)?;
    tar.into_inner()?.finish()?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_store_gets_the_manifest_without_its_key() {
        let source = include_bytes!("../../manifest/manifest.json");
        let store: Value = serde_json::from_slice(&store_manifest(source).unwrap()).unwrap();
        assert_eq!(store.get("key"), None);
        assert_eq!(store["name"], "Outrigger");
    }
}
