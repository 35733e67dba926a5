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

/// Whether a spreadsheet that was given `wanted` could show it so: as a formula's result, a
/// rounded number with its unit, or a date in another spelling.
pub fn is_display_of(wanted: &str, shown: &str) -> bool {
    match wanted.trim().parse::<f64>() {
        Ok(number) => shows_number(number, shown),
        Err(_) if wanted.starts_with('=') => !shown.is_empty() && !shown.starts_with('#'),
        Err(_) => shows_date(wanted, shown),
    }
}

fn shows_number(number: f64, shown: &str) -> bool {
    let figure = shown.trim_matches(|c: char| c.is_alphabetic() || c.is_whitespace());
    let figure = figure.replace(char::is_whitespace, "");
    let last_group = figure.rsplit_once(['.', ',']).map_or("", |(_, group)| group);
    let decimals = last_group.chars().filter(char::is_ascii_digit).count();
    let half_a_place = 0.5 / 10_f64.powi(decimals as i32);
    let meant = [Some(number), shown.contains('%').then_some(number * 100.0)];
    let is_near = |amount: f64| meant.iter().flatten().any(|n| (n - amount).abs() <= half_a_place);
    amounts(&figure).is_some_and(|amounts| amounts.into_iter().any(is_near))
}

fn shows_date(wanted: &str, shown: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let numbers = |text: &str| -> Vec<usize> {
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
    };
    let [year @ 1000..=9999, month @ 1..=12, day] = numbers(wanted)[..] else { return false };
    let mut parts = numbers(shown);
    parts.extend(shown.to_lowercase().contains(MONTHS[month - 1]).then_some(month));
    parts.sort_unstable();
    [year, year % 100].into_iter().any(|year| {
        let mut date = [year, month, day];
        date.sort_unstable();
        parts == date
    })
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
    fn a_cell_may_round_and_respell_but_not_alter() {
        for (wanted, shown, fits) in [
            ("3.14159", "3.14", true),
            ("1234.5", "1 234,50 kr", true),
            ("0.25", "25%", true),
            ("2027-03-04", "4 March 2027", true),
            ("2027-03-04", "3/4/27", true),
            ("=A1+1", "8", true),
            ("3.14159", "3.41", false),
            ("1234", "123", false),
            ("-5", "5", false),
            ("2027-03-04", "4 April 2027", false),
            ("=A1+", "#ERROR!", false),
            ("Tromsø", "Troms", false),
            ("Ada", "", false),
        ] {
            assert_eq!(is_display_of(wanted, shown), fits, "{wanted} as {shown}");
        }
    }

    #[test]
    fn an_editor_must_keep_the_lines() {
        assert_eq!(compare("a\nb", "a\n\nb\n", true), Kept::Exactly);
        assert_eq!(compare("a\nb", "a b", true), Kept::No);
    }
}
