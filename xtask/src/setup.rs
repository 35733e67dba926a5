//! Installs what the tasks need, when it is missing.

use std::{fs, path::Path};

use anyhow::Result;

use crate::shell::{Run, node_program, when_stale};

/// Installs a folder's npm packages if its lock file has changed.
pub fn npm_packages(folder: &Path) -> Result<()> {
    let lock = fs::read_to_string(folder.join("package-lock.json"))?;
    let modules = folder.join("node_modules");
    when_stale(&modules, &modules.join(".installed-lock"), &lock, || {
        let arguments = ["ci", "--no-audit", "--no-fund", "--ignore-scripts", "--include=dev"];
        node_program("npm").args(arguments).current_dir(folder).run()
    })
}
