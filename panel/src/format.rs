//! Times, numbers and addresses as people read them.

use chrome::tabs::Tab;
use protocol::Timestamp;
use url::Url;

const MINUTE: u64 = 60_000;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

pub fn now() -> Timestamp {
    js_sys::Date::now() as Timestamp
}

fn local(at: Timestamp) -> js_sys::Date {
    js_sys::Date::new(&(at as f64).into())
}

/// HH:MM in local time.
pub fn clock(at: Timestamp) -> String {
    let date = local(at);
    format!("{:02}:{:02}", date.get_hours(), date.get_minutes())
}

/// HH:MM:SS in local time.
pub fn clock_with_seconds(at: Timestamp) -> String {
    format!("{}:{:02}", clock(at), local(at).get_seconds())
}

/// YYYY-MM-DD in local time.
pub fn date(at: Timestamp) -> String {
    let date = local(at);
    format!("{}-{:02}-{:02}", date.get_full_year(), date.get_month() + 1, date.get_date())
}

/// How long ago something was, or its date after a week.
pub fn age(at: Timestamp, now: Timestamp) -> String {
    match now.saturating_sub(at) {
        ms if ms < MINUTE => "Just now".into(),
        ms if ms < HOUR => format!("{} min ago", ms / MINUTE),
        ms if ms < DAY => format!("{} ago", count(ms / HOUR, "hour")),
        ms if ms < 7 * DAY => format!("{} ago", count(ms / DAY, "day")),
        _ => date(at),
    }
}

pub fn duration(ms: u64) -> String {
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..MINUTE => format!("{}.{} s", ms / 1000, ms % 1000 / 100),
        _ => format!("{} min {} s", ms / MINUTE, ms % MINUTE / 1000),
    }
}

/// A large number in a few characters, such as 12.3k.
pub fn compact(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..100_000 => format!("{}.{}k", number / 1000, number % 1000 / 100),
        100_000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{}.{}M", number / 1_000_000, number % 1_000_000 / 100_000),
    }
}

/// A number with its noun, for nouns whose plural adds an s.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The parsed address, if it is http or https.
pub fn web_url(address: &str) -> Option<Url> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The host and port that a browser would contact. Look-alike letters show as punycode.
pub fn host(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}

pub fn tab_host(tab: &Tab) -> String {
    web_url(&tab.url).map(|url| host(&url).to_owned()).unwrap_or_default()
}

pub fn tab_title(tab: &Tab) -> String {
    [&tab.title, &tab.url].into_iter().find(|text| !text.is_empty()).map_or("New tab", |t| t).into()
}

/// A name that is safe on every file system.
pub fn file_name(title: &str, extension: &str) -> String {
    let words: Vec<_> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let stem: String = words.join("-").chars().take(60).collect();
    format!("{}.{extension}", if stem.is_empty() { "outrigger" } else { &stem })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_and_counts_change_unit_at_the_boundary() {
        let durations = [999, 1000, 59_999, 61_000].map(duration);
        assert_eq!(durations, ["999 ms", "1.0 s", "59.9 s", "1 min 1 s"]);
        let numbers = [999, 1000, 12_345, 999_999, 1_250_000].map(compact);
        assert_eq!(numbers, ["999", "1.0k", "12.3k", "999k", "1.2M"]);
    }

    #[test]
    fn ages_survive_a_clock_that_was_set_back() {
        assert_eq!(age(DAY, 0), "Just now");
        let ages = [5 * MINUTE, HOUR, 3 * DAY].map(|now| age(0, now));
        assert_eq!(ages, ["5 min ago", "1 hour ago", "3 days ago"]);
    }

    #[test]
    fn file_names_hold_no_path() {
        assert_eq!(file_name("../Q3: 請求書/all", "csv"), "Q3-請求書-all.csv");
        assert_eq!(file_name("…", "md"), "outrigger.md");
    }
}
