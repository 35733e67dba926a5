//! Reads the files that `upload` steps and `run_procedure` name. A model chooses these paths, and
//! may be obeying a page, so they are confined.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use base64::prelude::*;
use protocol::{bridge::Request, file::File};
use serde_json::Value;

use crate::{
    error::{At, Error, Result},
    home::Home,
};

/// As base64, this much still fits in one message.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct Uploads {
    working: PathBuf,
    roots: Vec<PathBuf>,
    state: PathBuf,
}

impl Uploads {
    /// Allows the `working` folder and the `extra` ones. Desktop apps start their servers in the
    /// home folder or above it, which says nothing of what the user means to share.
    pub fn new(working: &Path, extra: &[PathBuf], state: &Home) -> Result<Self> {
        let working = working.canonicalize().at(working)?;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let too_wide =
            working.parent().is_none() || home.is_some_and(|home| home.starts_with(&working));
        let mut roots: Vec<_> =
            extra.iter().map(|root| root.canonicalize().at(root)).collect::<Result<_>>()?;
        roots.extend((!too_wide).then(|| working.clone()));
        Ok(Self { working, roots, state: state.path().to_owned() })
    }

    /// Builds a tool call in which each path is replaced by the name of a file sent along.
    pub fn call(&self, tool: &str, mut arguments: Value) -> Result<Request> {
        let mut paths = Vec::new();
        for value in paths_in(tool, &mut arguments) {
            if let Value::String(value) = value {
                let refused = |cause| Error::Upload { path: value.clone(), cause };
                let path = self.confine(value).map_err(refused)?;
                *value = name_of(&path);
                paths.push(path);
            }
        }
        Ok(Request::Call { tool: tool.into(), arguments, files: read_all(&paths)? })
    }

    fn confine(&self, value: &str) -> Result<PathBuf, String> {
        let named = self.working.join(value);
        // Links are followed first, so that none leads out of the allowed folders.
        let real = named.canonicalize().map_err(|error| {
            format!("{error}; relative paths start in {}", self.working.display())
        })?;
        let inside: Vec<_> = self.roots.iter().filter_map(|r| real.strip_prefix(r).ok()).collect();
        if inside.is_empty() {
            return Err("it is outside the folders that may be uploaded from. The user can allow \
                        one with --allow-files DIR"
                .into());
        }
        let ours = self.state.canonicalize().is_ok_and(|state| real.starts_with(state));
        if ours || inside.into_iter().all(is_hidden) || is_hidden(Path::new(&name_of(&real))) {
            return Err("hidden files, and files in hidden folders, are never uploaded".into());
        }
        Ok(real)
    }
}

fn paths_in<'a>(tool: &str, arguments: &'a mut Value) -> Vec<&'a mut Value> {
    if tool == "run_procedure" {
        return Vec::from_iter(arguments.get_mut("rows").filter(|rows| **rows != ""));
    }
    let steps = arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
    let uploads = steps.filter(|step| step["action"] == "upload");
    uploads.filter_map(|step| step.get_mut("value")).collect()
}

fn is_hidden(path: &Path) -> bool {
    path.components().any(
        |part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")),
    )
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Reads files that travel together, and that steps tell apart by name.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut files: Vec<(&PathBuf, File)> = Vec::new();
    let mut total = 0;
    for path in paths {
        let refused =
            |cause: &str| Error::Upload { path: path.display().to_string(), cause: cause.into() };
        let name = name_of(path);
        match files.iter().find(|(_, file)| file.name == name) {
            Some((same, _)) if *same == path => continue,
            Some(_) => return Err(refused("another file in this call has the same name")),
            None => {}
        }
        let metadata = fs::metadata(path).at(path)?;
        total += metadata.len();
        if !metadata.is_file() {
            return Err(refused("it is not a file"));
        } else if total > MAX_BYTES {
            return Err(refused(&format!("one call can carry {} MB of files", MAX_BYTES >> 20)));
        }
        let mime = mime_guess::from_path(path).first_or_octet_stream().to_string();
        let base64 = BASE64_STANDARD.encode(fs::read(path).at(path)?);
        files.push((path, File { name, mime, base64 }));
    }
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tree() -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        for file in [
            "work/cv.pdf",
            "work/old/cv.pdf",
            "work/.env",
            "work/.git/config",
            "work/state/secret",
            "other/a.txt",
        ] {
            let path = top.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "x").unwrap();
        }
        top
    }

    fn upload(top: &Path, extra: &[PathBuf], paths: &[&str]) -> Result<Request, String> {
        let steps: Vec<_> = paths.iter().map(|p| json!({"action": "upload", "value": p})).collect();
        let uploads = Uploads::new(&top.join("work"), extra, &Home::new(top.join("work/state")));
        uploads.unwrap().call("act", json!({ "steps": steps })).map_err(|error| error.to_string())
    }

    #[test]
    fn a_path_becomes_the_name_of_a_file_that_is_sent_once() {
        let request = upload(tree().path(), &[], &["old/cv.pdf", "./old/cv.pdf"]).unwrap();
        let Request::Call { arguments, files, .. } = request else { panic!("not a call") };
        assert_eq!(arguments["steps"][1]["value"], "cv.pdf");
        let (name, mime, base64) = ("cv.pdf".into(), "application/pdf".into(), "eA==".into());
        assert_eq!(files, [File { name, mime, base64 }]);
    }

    #[test]
    fn a_file_of_rows_is_confined_as_an_upload_is() {
        let top = tree();
        let uploads = Uploads::new(&top.path().join("work"), &[], &Home::new(top.path()));
        let outside = uploads.unwrap().call("run_procedure", json!({ "rows": "../other/a.txt" }));
        assert!(outside.unwrap_err().to_string().contains("--allow-files"));
    }

    #[test]
    fn what_may_not_be_sent_is_refused_with_the_cause() {
        let top = tree();
        fs::File::create(top.path().join("work/big")).unwrap().set_len(MAX_BYTES + 1).unwrap();
        for (paths, cause) in [
            (&["../other/a.txt"][..], "--allow-files"),
            (&[".env"], "hidden"),
            (&[".git/config"], "hidden"),
            (&["state/secret"], "hidden"),
            (&["old"], "not a file"),
            (&["big"], "64 MB"),
            (&["missing.txt"], "relative paths start in"),
            (&["cv.pdf", "old/cv.pdf"], "same name"),
        ] {
            let error = upload(top.path(), &[], paths).unwrap_err();
            assert!(error.contains(cause), "{paths:?}: {error}");
        }
    }

    #[test]
    fn an_allowed_folder_widens_the_reach_but_not_to_hidden_files() {
        let top = tree();
        let extra = [top.path().to_owned()];
        assert!(upload(top.path(), &extra, &["../other/a.txt"]).is_ok());
        assert!(upload(top.path(), &extra, &[".env"]).unwrap_err().contains("hidden"));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_does_not_lead_out() {
        let top = tree();
        std::os::unix::fs::symlink("../other/a.txt", top.path().join("work/link.txt")).unwrap();
        assert!(upload(top.path(), &[], &["link.txt"]).unwrap_err().contains("outside"));
    }
}
