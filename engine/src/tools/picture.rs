//! Decodes, shrinks and encodes images with the browser's own codecs.

use base64::{Engine, prelude::BASE64_STANDARD};
use protocol::file::Image;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ImageBitmap, ImageEncodeOptions, OffscreenCanvas,
    OffscreenCanvasRenderingContext2d as Context,
};

use crate::{failure::Result, page::fetch::worker};

/// Providers scale down anything wider, and some refuse it.
pub const WIDEST: f64 = 1568.0;

pub async fn decode(bytes: &[u8]) -> Result<ImageBitmap> {
    let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(bytes));
    let blob = Blob::new_with_u8_array_sequence(&parts)?;
    Ok(JsFuture::from(worker().create_image_bitmap_with_blob(&blob)?).await?.unchecked_into())
}

pub fn canvas(width: u32, height: u32) -> Result<(OffscreenCanvas, Context)> {
    let canvas = OffscreenCanvas::new(width, height)?;
    let context = canvas.get_context("2d")?.unwrap_or_default().unchecked_into();
    Ok((canvas, context))
}

/// Returns base64.
pub async fn encode(canvas: &OffscreenCanvas, mime: &str) -> Result<String> {
    let options = ImageEncodeOptions::new();
    options.set_type(mime);
    options.set_quality(0.8);
    let blob: Blob =
        JsFuture::from(canvas.convert_to_blob_with_options(&options)?).await?.unchecked_into();
    let bytes = js_sys::Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?);
    Ok(BASE64_STANDARD.encode(bytes.to_vec()))
}

/// A JPEG of a size that every provider takes. Being drawn anew, it has lost the file's metadata,
/// such as where a photograph was taken.
pub async fn for_model(bytes: &[u8]) -> Result<Image> {
    let bitmap = decode(bytes).await?;
    let scale = (f64::from(bitmap.width().max(bitmap.height())) / WIDEST).max(1.0);
    let [width, height] =
        [bitmap.width(), bitmap.height()].map(|side| (f64::from(side) / scale).round().max(1.0));
    let (canvas, context) = canvas(width as u32, height as u32)?;
    // What is transparent would turn black.
    context.set_fill_style_str("#fff");
    context.fill_rect(0.0, 0.0, width, height);
    context.draw_image_with_image_bitmap_and_dw_and_dh(&bitmap, 0.0, 0.0, width, height)?;
    bitmap.close();
    let mime = "image/jpeg";
    Ok(Image { mime: mime.into(), base64: encode(&canvas, mime).await? })
}
