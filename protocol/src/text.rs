//! Measuring and cutting text.

/// What each byte of UTF-8 costs, in twelfths of a token. Words compress well; digits,
/// punctuation and ideographs do not. A character is charged at its first byte.
static TWELFTHS: [u8; 256] = {
    let (mut costs, mut byte) = ([0; 256], 0);
    while byte < costs.len() {
        costs[byte] = match byte as u8 {
            b'a'..=b'z' | b' ' => 3,
            b'A'..=b'Z' => 5,
            b'0'..=b'9' => 7,
            ..0x80 => 9,
            0x80..0xc0 => 0,
            0xc0..0xe0 => 6,
            0xe0..0xf0 => 12,
            0xf0.. => 30,
        };
        byte += 1;
    }
    costs
};

/// Estimates the tokens in `text`, erring high, without carrying a tokenizer.
pub fn estimate_tokens(text: &str) -> usize {
    text.bytes().map(|byte| usize::from(TWELFTHS[usize::from(byte)])).sum::<usize>().div_ceil(12)
}

/// Cuts `text` to at most `max` characters, ending in an ellipsis if anything was cut.
pub fn clip(text: &str, max: usize) -> String {
    if text.len() <= max || text.chars().nth(max).is_none() {
        return text.to_owned();
    }
    text.chars().take(max.saturating_sub(1)).chain((max > 0).then_some('…')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_respects_the_limit_at_every_cut_point() {
        let text = "a🇩🇪日本語e\u{301}👩‍👩‍👧";
        let length = text.chars().count();
        for max in 0..=length + 1 {
            let clipped = clip(text, max);
            assert_eq!(clipped.chars().count(), max.min(length));
            assert!(text.starts_with(clipped.trim_end_matches('…')));
        }
    }
}
