//! Crops, scales, masks and labels a capture. It is done here, where no page can undo it.

use base64::{Engine, prelude::BASE64_STANDARD};
use protocol::{page::Rect, target::Ref};
use web_sys::OffscreenCanvasRenderingContext2d as Context;

use super::picture::{canvas, decode, encode};
use crate::failure::{Failure, Result};

/// All boxes are in CSS pixels from the corner of the viewport.
pub struct Painting {
    /// What the capture shows.
    pub captured: Rect,
    /// The part of it that is wanted.
    pub area: Rect,
    /// CSS pixels for each pixel of the result.
    pub scale: f64,
    pub masks: Vec<Rect>,
    pub labels: Vec<(Ref, Rect)>,
}

impl Painting {
    pub fn size(&self) -> (u32, u32) {
        let pixels = |length: f64| (length / self.scale).round().max(1.0) as u32;
        (pixels(self.area.width), pixels(self.area.height))
    }

    pub async fn apply(&self, base64: String, mime: &str) -> Result<String> {
        let bytes = BASE64_STANDARD
            .decode(&base64)
            .map_err(|error| Failure::Unreadable(error.to_string()))?;
        let bitmap = decode(&bytes).await?;
        let (width, height) = self.size();
        if (bitmap.width(), bitmap.height()) == (width, height)
            && self.area == self.captured
            && self.masks.is_empty()
            && self.labels.is_empty()
        {
            bitmap.close();
            return Ok(base64);
        }
        let (canvas, context) = canvas(width, height)?;
        context.scale(1.0 / self.scale, 1.0 / self.scale)?;
        context.translate(-self.area.x, -self.area.y)?;
        // The debugger's bar can change the viewport's height meanwhile, but not its width.
        let Rect { x, y, width, .. } = self.captured;
        let height = width * f64::from(bitmap.height()) / f64::from(bitmap.width());
        context.draw_image_with_image_bitmap_and_dw_and_dh(&bitmap, x, y, width, height)?;
        bitmap.close();
        self.mark(&context)?;
        encode(&canvas, mime).await
    }

    fn mark(&self, context: &Context) -> Result<()> {
        context.set_fill_style_str("#444");
        for mask in self.masks.iter().filter(|mask| !mask.is_empty()) {
            context.fill_rect(mask.x - 1.0, mask.y - 1.0, mask.width + 2.0, mask.height + 2.0);
        }
        context.set_font("bold 11px sans-serif");
        context.set_stroke_style_str("#d4145a");
        for (number, rect) in self.labels.iter().filter(|(_, rect)| rect.overlaps(self.area)) {
            let (text, top) = (number.0.to_string(), (rect.y - 12.0).max(self.area.y));
            context.stroke_rect(rect.x, rect.y, rect.width, rect.height);
            context.set_fill_style_str("#d4145a");
            context.fill_rect(rect.x, top, 7.5 * text.len() as f64 + 4.0, 12.0);
            context.set_fill_style_str("#fff");
            context.fill_text(&text, rect.x + 2.0, top + 10.0)?;
        }
        Ok(())
    }
}
