//! Saves a result's images and rows as files that only this user can read.

use std::{fs, io::Write, path::PathBuf};

use base64::prelude::*;
use protocol::file::{Dataset, Image};

use crate::{
    error::{At, Result},
    home::Home,
};

#[derive(Clone, Debug)]
pub struct Artifacts {
    pub home: Home,
    /// Where the user wants them instead.
    pub chosen: Option<PathBuf>,
}

impl Artifacts {
    pub fn image(&self, image: &Image) -> Result<PathBuf> {
        let extension = match image.mime.as_str() {
            "image/jpeg" => "jpg",
            "image/webp" => "webp",
            _ => "png",
        };
        let bytes = BASE64_STANDARD.decode(&image.base64).map_err(std::io::Error::other);
        self.save("screenshot", extension, &bytes.at("the image".as_ref())?)
    }

    /// CSV is for spreadsheets. JSON is for programs, since it leaves every cell as it was.
    pub fn dataset(&self, dataset: &Dataset) -> Result<[PathBuf; 2]> {
        let csv = self.save("rows", "csv", dataset.to_csv().as_bytes())?;
        Ok([csv, self.save("rows", "json", dataset.to_json().as_bytes())?])
    }

    /// Never replaces a file, and takes no part of the name from a page.
    fn save(&self, stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        let folder = match &self.chosen {
            Some(folder) => fs::create_dir_all(folder).map(|()| folder.clone()).at(folder)?,
            None => self.home.folder("output")?,
        };
        let (prefix, suffix) = (format!("{stem}-"), format!(".{extension}"));
        let mut file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(&suffix)
            .tempfile_in(&folder)
            .at(&folder)?;
        file.write_all(bytes).and_then(|()| Ok(file.keep()?.1)).at(&folder)
    }
}

pub fn saved_rows(dataset: &Dataset, [csv, json]: &[PathBuf; 2]) -> String {
    let partial = if dataset.partial { " (the page holds more)" } else { "" };
    let (count, csv, json) = (dataset.rows.len(), csv.display(), json.display());
    format!("Saved {count} rows{partial} to {csv} and {json}")
}
