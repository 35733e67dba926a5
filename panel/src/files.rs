//! Files that the user hands over, and files that they save.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use leptos::prelude::*;
use protocol::file::{Dataset, File};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, FileList, HtmlElement, Url};

pub fn in_list(list: Option<FileList>) -> Vec<web_sys::File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at))).collect()
}

pub async fn read(file: &web_sys::File) -> Result<File, String> {
    let name = file.name();
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| {
        format!("{name} could not be read. If it is a folder, choose the files in it.")
    })?;
    let base64 = BASE64_STANDARD.encode(js_sys::Uint8Array::new(&buffer).to_vec());
    let mime = Some(file.type_()).filter(|mime| !mime.is_empty());
    Ok(File { name, mime: mime.unwrap_or("application/octet-stream".into()), base64 })
}

/// Hands `contents` to the browser as a download.
pub fn save(name: &str, mime: &str, contents: &str) {
    let kind = BlobPropertyBag::new();
    kind.set_type(mime);
    let parts = js_sys::Array::of1(&JsValue::from_str(contents));
    let url = Blob::new_with_str_sequence_and_options(&parts, &kind)
        .and_then(|blob| Url::create_object_url_with_blob(&blob))
        .expect("text makes a blob");
    let link = document().create_element("a").expect("a is a tag name");
    for (attribute, value) in [("href", url.as_str()), ("download", name)] {
        link.set_attribute(attribute, value).expect("the attribute's name is valid");
    }
    link.unchecked_into::<HtmlElement>().click();
    set_timeout(move || _ = Url::revoke_object_url(&url), Duration::from_secs(60));
}

pub fn save_csv(name: &str, rows: &Dataset) {
    // Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    save(name, "text/csv", &format!("\u{feff}{}", rows.to_csv()));
}
