//! Whether a field holds what was put in it.

#[derive(Debug, PartialEq)]
pub enum Kept {
    Exactly,
    /// With only a mask's punctuation, spacing or case changed.
    Formatted,
    No,
}

pub fn compare(wanted: &str, held: &str, multiline: bool) -> Kept {
    let lines = |text: &str| {
        text.lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
    };
    if lines(wanted) == lines(held) {
        return Kept::Exactly;
    }
    let formatted = if multiline {
        lines(wanted).len() <= lines(held).len() && letters(wanted) == letters(held)
    } else {
        is_masked(wanted, held)
    };
    if formatted { Kept::Formatted } else { Kept::No }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_masked(wanted: &str, held: &str) -> bool {
    // In an amount, a moved point or a lost sign is another number, however alike the digits.
    if let Some(number) = wanted.trim().parse::<f64>().ok().filter(|_| wanted.len() < 16)
        && let Some(amounts) = amounts(held)
    {
        return amounts.contains(&number);
    }
    let is_separator = |c: &char| c.is_whitespace() || "()-/.,+:_".contains(*c);
    let mut rest = held.chars().flat_map(char::to_lowercase);
    let symbols_kept = wanted
        .chars()
        .filter(|c| !is_separator(c))
        .flat_map(char::to_lowercase)
        .all(|c| rest.any(|kept| kept == c));
    let numeric = !wanted.chars().any(char::is_alphabetic);
    let separators_kept =
        numeric || wanted.chars().filter(|c| ".,+:/".contains(*c)).all(|c| held.contains(c));
    // A phone mask may supply its own country code.
    let own_prefix = held.starts_with('+')
        && !wanted.starts_with('+')
        && wanted.len() >= 7
        && letters(held).strip_suffix(&letters(wanted)).is_some_and(|code| code.len() <= 3);
    symbols_kept
        && separators_kept
        && !letters(wanted).is_empty()
        && (letters(wanted) == letters(held) || own_prefix)
        || wanted.is_empty() && letters(held).len() <= 1
}

/// The numbers that `text` may mean with a point or a comma for decimals, if it is an amount.
fn amounts(text: &str) -> Option<Vec<f64>> {
    let body = text.trim_matches(|c: char| !c.is_ascii_digit());
    let is_amount = !body.is_empty()
        && body.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ',' | '\''))
        && !text.chars().any(char::is_alphabetic);
    let sign = if text.contains(['-', '−']) { -1.0 } else { 1.0 };
    let read = |decimal: char| {
        let (whole, fraction) = body.split_once(decimal).unwrap_or((body, "0"));
        let grouped = whole.split(['.', ',', '\'']).skip(1).all(|group| group.len() == 3);
        format!("{}.{fraction}", whole.replace(['.', ',', '\''], ""))
            .parse::<f64>()
            .ok()
            .filter(|_| grouped)
            .map(|number| number * sign)
    };
    Some(['.', ','].into_iter().filter_map(read).collect::<Vec<_>>())
        .filter(|amounts| is_amount && !amounts.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_add_punctuation() {
        for (wanted, held) in [
            ("5551234567", "(555) 123-4567"),
            ("555-123-4567", "+1 (555) 123 4567"),
            ("1234.5", "$1,234.50"),
            ("1234.5", "1.234,50"),
            ("ab12cd", "AB12 CD"),
            ("01022027", "01.02.2027"),
            ("", "(___) ___"),
        ] {
            assert_eq!(compare(wanted, held, false), Kept::Formatted, "{held}");
        }
    }

    #[test]
    fn lost_moved_or_extra_characters_fail() {
        for (wanted, held) in [
            ("5551234567", "(555) 123-456"),
            ("1234", "1243"),
            ("Ada", "OldAda"),
            ("12.5", "125"),
            ("1234", "12.34"),
            ("-5", "5"),
            ("a@b.c", "ab.c"),
            ("a.b", "ab"),
            ("👍", ""),
            ("", "old"),
        ] {
            assert_eq!(compare(wanted, held, false), Kept::No, "{held}");
        }
    }

    #[test]
    fn an_editor_must_keep_the_lines() {
        assert_eq!(compare("a\nb", "a\n\nb\n", true), Kept::Exactly);
        assert_eq!(compare("a\nb", "a b", true), Kept::No);
    }
}
