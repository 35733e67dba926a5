//! What `expect`, `if` and `while` test.

use protocol::target::comparable;

#[derive(Clone, Debug)]
pub enum Condition {
    /// `state` is a value of the `wait` step.
    Page {
        target: String,
        state: &'static str,
        timeout: Option<String>,
    },
    /// The tab's address holds this text.
    Address(String),
    Compare {
        value: String,
        test: &'static str,
        with: String,
    },
}

pub const TESTS: [&str; 5] = ["equals", "differs", "contains", "above", "below"];

/// Text is compared as names are: without case and spacing.
pub fn compare(value: &str, test: &str, with: &str) -> Result<bool, String> {
    Ok(match test {
        "equals" => comparable(value) == comparable(with),
        "differs" => comparable(value) != comparable(with),
        "contains" => comparable(value).contains(&comparable(with)),
        "above" => number(value)? > number(with)?,
        _ => number(value)? < number(with)?,
    })
}

/// The one number in text such as `$1,299.50` or `1.299,50 €`.
pub fn number(text: &str) -> Result<f64, String> {
    let digit = |c: char| c.is_ascii_digit();
    let unclear = || format!("\"{text}\" is not one clear number.");
    let (first, last) = text.find(digit).zip(text.rfind(digit)).ok_or_else(unclear)?;
    let groups: Vec<&str> = text[first..=last].split(|c| !digit(c)).collect();
    let marks: Vec<char> = text[first..=last].chars().filter(|c| !digit(*c)).collect();
    let thousands_fit = (1..=3).contains(&groups[0].len()) && groups[0] != "0";
    let fraction = match (&marks[..], groups[groups.len() - 1].len()) {
        (['.'], 3) if thousands_fit => {
            return Err(format!("In \"{text}\" the point could mark thousands or decimals."));
        }
        ([','], 3) => !thousands_fit,
        ([before @ .., mark @ ('.' | ',')], _) => !before.contains(mark),
        _ => false,
    };
    let (whole, decimals) = groups.split_at(groups.len() - usize::from(fraction));
    let grouped = whole.len() == 1
        || whole[whole.len() - 1].len() == 3
            && whole[1..].iter().all(|group| matches!(group.len(), 2 | 3));
    if !grouped || marks.iter().any(|mark| !mark.is_whitespace() && !".,'’".contains(*mark)) {
        return Err(unclear());
    }
    let before = &text[..first];
    let bare_point =
        before.strip_suffix('.').is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
    let written = match bare_point && marks.is_empty() {
        true => format!("0.{}", whole[0]),
        false => format!("{}.{}0", whole.concat(), decimals.concat()),
    };
    let sign = before.trim_end_matches(|c: char| {
        !c.is_alphanumeric() && !c.is_whitespace() && !"-−".contains(c)
    });
    let size: f64 = written.parse().map_err(|_| unclear())?;
    Ok(if sign.ends_with(['-', '−']) { -size } else { size })
}
