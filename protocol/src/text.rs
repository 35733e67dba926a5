//! Measuring and cutting text.

/// Estimates the tokens in `text`, erring high, without carrying a tokenizer.
pub fn estimate_tokens(text: &str) -> usize {
    // Counted in twelfths of a token. Words compress well; digits, punctuation and
    // ideographs do not.
    let twelfths: usize = text
        .chars()
        .map(|c| match c {
            'a'..='z' | ' ' => 3,
            'A'..='Z' => 5,
            '0'..='9' => 7,
            _ if c.is_ascii() => 9,
            _ if c.len_utf8() == 2 => 6,
            _ if c.len_utf8() == 3 => 12,
            _ => 30,
        })
        .sum();
    twelfths.div_ceil(12)
}

/// Cuts `text` to at most `max` characters, ending in an ellipsis if anything was cut.
pub fn clip(text: &str, max: usize) -> String {
    if text.chars().nth(max).is_none() {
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
