//! Where a procedure goes and what it does there, for the person who is about to run it.

use protocol::{
    procedure::{Draft, Mistake, Outline},
    step::Action,
    text::clip,
    tools::{Reach, declaration},
};
use url::Url;

use super::{Kind, Op, Procedure};

/// The host and port of a domain, which may be typed as a whole address.
pub(super) fn domain_of(typed: &str) -> Result<String, String> {
    let typed = typed.trim().trim_start_matches("*.");
    if typed.is_empty() || typed == "*" {
        return Ok(String::new());
    }
    let url =
        Url::parse(&if typed.contains("://") { typed.into() } else { format!("https://{typed}") })
            .ok();
    let host = url.as_ref().and_then(Url::host_str);
    let host =
        host.ok_or_else(|| format!("\"{typed}\" is not a domain. Write it like example.com."))?;
    Ok(url.as_ref().and_then(Url::port).map_or(host.into(), |port| format!("{host}:{port}")))
}

/// Whether the page at `address` belongs to `domain` or lies under it.
pub fn is_on(domain: &str, address: &str) -> bool {
    let (Ok(page), Ok(home)) = (Url::parse(address), Url::parse(&home_page(domain))) else {
        return false;
    };
    let (host, own) = (page.host_str().unwrap_or_default(), home.host_str().unwrap_or_default());
    let under = host.strip_suffix(own.trim_start_matches("www."));
    under.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        && home.port().is_none_or(|port| page.port() == Some(port))
}

/// Servers on this machine or on a bare address seldom have a certificate.
pub fn home_page(domain: &str) -> String {
    let plain = format!("http://{domain}/");
    let is_local = |name: &str| name == "localhost" || name.ends_with(".localhost");
    let named = |url: Url| url.domain().is_some_and(|name| !is_local(name));
    if Url::parse(&plain).is_ok_and(named) { format!("https://{domain}/") } else { plain }
}

impl Procedure {
    /// Reads a draft. A name or domain in its body outranks the one beside it.
    pub fn of(draft: &Draft) -> Result<Self, Mistake> {
        let mut procedure = Self::parse(&draft.body)?;
        if procedure.name.is_empty() {
            procedure.name = draft.name.trim().into();
        }
        if procedure.domain.is_empty() {
            procedure.domain = domain_of(&draft.domain).map_err(|message| Mistake {
                line: 1,
                column: 1,
                message,
            })?;
        }
        Ok(procedure)
    }

    pub fn outline(&self) -> Outline {
        let site = |address: &str| {
            let authority =
                address.split("://").last().and_then(|rest| rest.split(['/', '?', '#']).next());
            match authority.is_some_and(|authority| authority.contains("{{")) {
                true => Some(format!("any address given as {address}")),
                false if address.starts_with('/') && !address[1..].starts_with(['/', '\\']) => None,
                false => Some(
                    domain_of(address.trim_start_matches(['/', '\\']))
                        .unwrap_or_else(|_| address.into()),
                ),
            }
        };
        let opened = self.ops.iter().filter_map(Op::address).filter_map(site);
        let has = |wanted: fn(&Kind) -> bool| self.ops.iter().any(|op| wanted(&op.kind));
        Outline {
            description: self.description.clone(),
            params: self.params.clone(),
            sites: distinct(std::iter::once(self.domain.clone()).chain(opened)),
            effects: distinct(self.ops.iter().filter_map(effect)),
            steps: self.ops.iter().filter(|op| !matches!(op.kind, Kind::Jump(_))).count(),
            uses_model: has(|kind| matches!(kind, Kind::Sentence(_))),
            uploads: has(
                |kind| matches!(kind, Kind::Step { step, .. } if step.action == Action::Upload),
            ),
        }
    }
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    items.filter(|item| !item.is_empty() && seen.insert(item.clone())).collect()
}

/// Everything that reads from a page, changes one, or could carry data to another site.
fn effect(op: &Op) -> Option<String> {
    if let Some(address) = op.address() {
        return Some(format!("Open {address}"));
    }
    Some(match &op.kind {
        Kind::Step { step, .. }
            if matches!(
                step.action,
                Action::Wait | Action::Scroll | Action::Hover | Action::Focus
            ) =>
        {
            return None;
        }
        Kind::Step { step, .. } => {
            let target = step.target.iter().map(|target| format!(" {target}"));
            let value = step.value.iter().map(|value| format!(": {value}"));
            std::iter::once(step.action.to_string()).chain(target).chain(value).collect()
        }
        Kind::Read { target, keep, .. } => format!("read {target} as {keep}"),
        Kind::Tool { name, keep: None, .. }
            if declaration(name).is_some_and(|tool| tool.reach == Reach::Reads) =>
        {
            return None;
        }
        Kind::Tool { name, arguments, keep } => {
            format!(
                "{name} {}{}",
                clip(&arguments.to_string(), 2000),
                keep.iter().map(|keep| format!(" as {keep}")).collect::<String>()
            )
        }
        Kind::Sentence(sentence) => format!("Ask the agent: {sentence}"),
        _ => return None,
    })
}
