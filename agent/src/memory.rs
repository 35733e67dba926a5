//! What is kept of a finished job, and which of it a later chat is told.

use std::collections::BTreeSet;

use protocol::{
    memory::Memory,
    text::{clip, estimate_tokens},
};
use url::{Host, Url};

use crate::small::words;

/// Beyond this many, a domain's least recently useful memories are dropped.
pub const MAX_PER_DOMAIN: usize = 20;
const MAX_SUMMARY_CHARS: usize = 600;
const MAX_WORKED: usize = 16;

/// The registrable domain of a web page, so that tenants of a shared host stay apart.
pub fn domain_of(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"))?;
    let registrable = match url.host()? {
        Host::Domain(name) if !name.ends_with(".localhost") => {
            psl::domain_str(name.trim_end_matches('.'))
        }
        _ => None,
    };
    Some(match registrable {
        Some(domain) => domain.to_owned(),
        None => format!("{}:{}", url.host()?, url.port_or_known_default()?),
    })
}

pub fn heading(domain: &str) -> String {
    format!("Prior visits to {domain}:")
}

fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f32 {
    a.intersection(b).count() as f32 / a.union(b).count().max(1) as f32
}

/// Prepares `new` for storing beside `known`, and returns the memories that it displaces: the
/// same job done before, and the oldest beyond the cap.
pub fn admit(new: &mut Memory, mut known: Vec<Memory>) -> Vec<Memory> {
    new.summary = clip(new.summary.trim(), MAX_SUMMARY_CHARS);
    new.worked.dedup();
    new.worked.truncate(MAX_WORKED);
    let summary = words(&new.summary);
    let same_job = |old: &mut Memory| {
        let same_steps = new.worked.len() > 1 && old.worked == new.worked;
        overlap(&summary, &words(&old.summary)) >= if same_steps { 0.3 } else { 0.9 }
    };
    let mut displaced: Vec<Memory> = known.extract_if(.., same_job).collect();
    new.times = 1 + displaced.iter().map(|old| old.times).sum::<u32>();
    known.sort_by_key(|old| std::cmp::Reverse(old.at));
    displaced.extend(known.into_iter().skip(MAX_PER_DOMAIN - 1));
    displaced
}

/// The memories that best fit `request`, each as a line, within `tokens`.
pub fn most_relevant<'a>(
    memories: &'a [Memory],
    request: &str,
    tokens: usize,
) -> Vec<(&'a Memory, String)> {
    let request = words(request);
    let line = |memory: &Memory| match memory.worked.as_slice() {
        [] => format!("- {}", memory.summary),
        worked => format!("- {}\n  What worked: {}", memory.summary, worked.join("; ")),
    };
    let mut ranked: Vec<(&Memory, String)> =
        memories.iter().map(|memory| (memory, line(memory))).collect();
    // Short words are mostly grammar, so a shared word counts for its length.
    let relevance = |line: &str| {
        words(line).intersection(&request).map(|word| word.len().saturating_sub(2)).sum::<usize>()
    };
    ranked.sort_by_cached_key(|(memory, line)| std::cmp::Reverse((relevance(line), memory.at)));

    let mut room = tokens;
    let fitting = ranked.into_iter().filter_map(|(memory, line)| {
        let line = [line, format!("- {}", memory.summary)]
            .into_iter()
            .find(|line| estimate_tokens(line) <= room)?;
        room -= estimate_tokens(&line);
        Some((memory, line))
    });
    fitting.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory(at: u64, summary: &str, worked: &[&str]) -> Memory {
        let worked = worked.iter().map(|step| step.to_string()).collect();
        Memory { at, summary: summary.into(), worked, times: 1, ..Memory::default() }
    }

    #[test]
    fn tenants_and_ports_do_not_share_a_domain() {
        for (address, domain) in [
            ("https://mail.example.co.uk/a", "example.co.uk"),
            ("https://one.github.io/", "one.github.io"),
            ("http://localhost:3000/", "localhost:3000"),
            ("http://app.localhost:3000/", "app.localhost:3000"),
            ("http://127.0.0.1/", "127.0.0.1:80"),
            ("http://[::1]:8/", "[::1]:8"),
        ] {
            assert_eq!(domain_of(address).as_deref(), Some(domain));
        }
        assert_eq!(domain_of("chrome://settings"), None);
    }

    #[test]
    fn a_repeat_replaces_the_same_job_and_no_other() {
        let steps = ["Fill textbox \"Name\"", "Click button \"Save\""];
        let known = vec![
            memory(1, "Added the contact Kim", &steps),
            memory(2, "Deleted the contact Kim", &[]),
        ];
        let mut new = memory(3, "Added the contact Lee", &steps);
        assert_eq!(admit(&mut new, known.clone()), known[..1]);
        assert_eq!(new.times, 2);
    }

    #[test]
    fn a_full_domain_drops_its_oldest() {
        let known: Vec<Memory> =
            (0..MAX_PER_DOMAIN as u64).map(|n| memory(n, &format!("job{n}"), &[])).collect();
        assert_eq!(admit(&mut memory(99, "another", &[]), known.clone()), known[..1]);
    }

    #[test]
    fn recall_prefers_what_fits_the_request_and_keeps_to_its_budget() {
        let mut memories: Vec<Memory> =
            (1..20).map(|n| memory(n, &format!("Booked room {n}"), &["Open /rooms"])).collect();
        memories.push(memory(0, "Invoices are under Billing", &[]));
        for tokens in (10..300).step_by(7) {
            let recalled = most_relevant(&memories, "download my invoices", tokens);
            assert_eq!(recalled[0].0.at, 0);
            assert!(
                recalled.iter().map(|(_, line)| estimate_tokens(line)).sum::<usize>() <= tokens
            );
        }
    }
}
