//! Answers the executor's requests.

use std::cell::Cell;

use protocol::page::{Envelope, Operation, Problem, Reply, Request};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::{
    act::{aim, operate, options, resolve, settle, simulate, watch},
    dom::{next_frame, sight},
    element::{name, secret},
    frames, login, overlay, probe,
    read::{self, changes, extract, find, inspect, snapshot},
    refs, site,
};

thread_local! {
    /// The first number of the grant in force.
    static GRANT: Cell<u32> = const { Cell::new(0) };
}

pub async fn answer(message: &str) -> String {
    let reply = match serde_json::from_str(message) {
        Ok(envelope) => serve(envelope).await,
        Err(error) => Reply {
            answer: Err(Problem::Browser(error.to_string())),
            refs_used: 0,
            secrets: Vec::new(),
        },
    };
    serde_json::to_string(&reply).unwrap_or_default()
}

async fn serve(Envelope { request, refs: (first, end) }: Envelope) -> Reply<Box<RawValue>> {
    if first < end {
        GRANT.set(first);
        refs::grant(first..end);
    }
    name::forget_labels();
    secret::survey();
    let answer = handle(request).await;
    // If a later request took over, nobody knows how many of these numbers were used.
    let next = if first < end && GRANT.get() == first { refs::end_grant() } else { end };
    Reply { answer, refs_used: next - first, secrets: secret::values() }
}

fn json(answer: impl Serialize) -> Result<Box<RawValue>, Problem> {
    to_raw_value(&answer).map_err(|error| Problem::Browser(error.to_string()))
}

async fn handle(request: Request) -> Result<Box<RawValue>, Problem> {
    if matches!(
        request,
        Request::Snapshot { .. }
            | Request::Changes { .. }
            | Request::Find { .. }
            | Request::Candidates { .. }
    ) {
        probe::expire_handlers();
    }
    match request {
        Request::Record(on) => {
            crate::recorder::set(on);
            json(())
        }
        Request::Ribbon(on) => {
            set_controlled(on);
            json(())
        }
        Request::Ready { ms } => json(settle::until_ready(ms.into()).await),
        Request::Announce { token } => {
            frames::announce(&token);
            json(())
        }
        Request::Owners { tokens } => json(frames::owners(&tokens).await),
        Request::Issued(number) => json(refs::issued(number)),
        Request::Snapshot { start, budget } => {
            watch::end();
            json(snapshot::take(start, budget)?)
        }
        Request::Changes { call, tokens } => {
            watch::end();
            json(changes::since(call, tokens))
        }
        Request::Find { query } => json(find::search(&query)),
        Request::Markdown => json(read::article()),
        Request::Extract { kind, root, ms } => {
            json(extract::rows(kind, root.map(refs::element).transpose()?, ms.into()).await?)
        }
        Request::Inspect { element, highlight } => {
            let element = refs::element(element)?;
            if highlight {
                overlay::mark(&element, 4000.0);
            }
            json(inspect::report(&element))
        }
        Request::Visible(element) => {
            json(refs::node(element).is_ok_and(|element| sight::is_visible(&aim::face(&element))))
        }
        Request::Candidates { limit } => json(find::candidates(limit)),
        Request::LinksTo(address) => json(find::links_to(&address)),
        Request::Scene { labels, whole } => {
            overlay::remove();
            json(find::scene(labels, whole))
        }
        Request::Resolve { target, purpose } => json(resolve::resolve(&target, purpose)?),
        Request::Options { control, wanted, opened } => json(options::custom(
            &refs::node(control).unwrap_or_else(|_| crate::dom::focused()),
            &wanted,
            opened,
        )),
        Request::Aim { element, reach } => {
            let aim = aim::aim(refs::element(element)?, reach).await?;
            // Scrolling to it may have made a virtual list give the element to another row.
            refs::element(element)?;
            json(aim)
        }
        Request::Project { owner, point, check } => {
            json(aim::project(&refs::node(owner)?, point, check).await?)
        }
        Request::Arm { call, touched, guard } => {
            watch::arm(call, touched.map(refs::element).transpose()?, guard);
            json(())
        }
        Request::Settle { ms, watch } => json(settle::after_action(ms.into(), watch).await),
        Request::Complaint { call } => json(changes::complaint(call)),
        Request::ReadBack(element) => json(operate::read_back(&refs::node(element)?)),
        Request::Operate { element, operation } => {
            let scrolls = matches!(operation, Operation::Scroll(_));
            let outcome = operate::perform(&refs::node(element)?, operation)?;
            if scrolls {
                probe::expect_scroll();
                next_frame().await;
            }
            json(outcome)
        }
        Request::Simulate(inputs) => {
            simulate::send(inputs);
            json(())
        }
        Request::Storage { session, action, entries } => {
            json(site::storage(session, action, &entries)?)
        }
        Request::Alter { element, alteration, name, value } => {
            site::alter(&refs::element(element)?, alteration, &name, &value).and_then(json)
        }
        Request::TypedLogin => json(login::typed()),
        Request::FillLogin(credentials) => {
            login::fill(&credentials);
            json(())
        }
        Request::Metrics => json(site::metrics()),
    }
}

fn set_controlled(on: bool) {
    watch::observe(on);
    if on {
        overlay::show_ribbon();
    } else {
        overlay::remove();
        probe::disarm();
    }
}
