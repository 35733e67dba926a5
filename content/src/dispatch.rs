//! Answers the executor's requests.

use std::{cell::Cell, pin::Pin};

use protocol::page::{Envelope, Operation, Problem, Reply, Request};
use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::{
    act::{aim, operate, options, resolve, settle, simulate, watch},
    dom::{next_frame, sight},
    element::{name, row, secret},
    frames, json, login, overlay, probe,
    read::{self, changes, extract, find, inspect, snapshot},
    refs, site,
};

thread_local! {
    /// The first number of the grant in force.
    static GRANT: Cell<u32> = const { Cell::new(0) };
}

/// An answer that is already a JavaScript value.
#[derive(Serialize)]
#[serde(transparent)]
struct Answer(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

type Work = Pin<Box<dyn Future<Output = Result<Answer, Problem>>>>;

pub async fn answer(message: &JsValue) -> JsValue {
    json::text(&match json::parse(message) {
        Ok(envelope) => serve(envelope).await,
        Err(problem) => Reply { answer: Err(problem), refs_used: 0, secrets: Vec::new() },
    })
}

async fn serve(Envelope { request, refs: (first, end) }: Envelope) -> Reply<Answer> {
    if first < end {
        GRANT.set(first);
        refs::grant(first..end);
    }
    name::forget_labels();
    row::forget();
    secret::survey();
    let answer = handle(request).await;
    // If a later request took over, nobody knows how many of these numbers were used.
    let next = if first < end && GRANT.get() == first { refs::end_grant() } else { end };
    Reply { answer, refs_used: next - first, secrets: secret::values() }
}

/// Keeps each request's code in a function of its own, so that a page compiles only what it runs.
fn apart<T: Serialize>(work: impl Future<Output = Result<T, Problem>> + 'static) -> Work {
    Box::pin(async { json::value(&work.await?).map(Answer) })
}

fn handle(request: Request) -> Work {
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
        Request::Record(on) => apart(async move {
            crate::recorder::set(on);
            Ok(())
        }),
        Request::Ribbon => apart(async move {
            watch::observe(true);
            overlay::show_ribbon();
            Ok(())
        }),
        Request::Ready { ms } => apart(async move { Ok(settle::until_ready(ms.into()).await) }),
        Request::Announce { token } => apart(async move {
            frames::announce(&token);
            Ok(())
        }),
        Request::Owners { tokens } => apart(async move { Ok(frames::owners(&tokens).await) }),
        Request::Issued(number) => apart(async move { Ok(refs::issued(number)) }),
        Request::Snapshot { start, budget } => apart(async move {
            watch::end();
            snapshot::take(start, budget)
        }),
        Request::Changes { call, tokens } => apart(async move {
            watch::end();
            Ok(changes::since(call, tokens))
        }),
        Request::Find { query } => apart(async move { Ok(find::search(&query)) }),
        Request::Markdown => apart(async move { Ok(read::article()) }),
        Request::Extract { kind, root, ms } => apart(async move {
            extract::rows(kind, root.map(refs::element).transpose()?, ms.into()).await
        }),
        Request::Inspect { element, highlight } => apart(async move {
            let element = refs::element(element)?;
            if highlight {
                overlay::mark(&element, 4000.0);
            }
            Ok(inspect::report(&element))
        }),
        Request::Visible(element) => apart(async move {
            Ok(refs::node(element).is_ok_and(|element| sight::is_visible(&aim::face(&element))))
        }),
        Request::Candidates { limit } => apart(async move { Ok(find::candidates(limit)) }),
        Request::LinksTo(address) => apart(async move { Ok(find::links_to(&address)) }),
        Request::Scene { labels, whole } => apart(async move {
            overlay::remove();
            Ok(find::scene(labels, whole))
        }),
        Request::Resolve { target, purpose } => {
            apart(async move { resolve::resolve(&target, purpose) })
        }
        Request::Options { control, wanted, opened } => apart(async move {
            Ok(options::custom(
                &refs::node(control).unwrap_or_else(|_| crate::dom::focused()),
                &wanted,
                opened,
            ))
        }),
        Request::Aim { element, reach } => apart(async move {
            let aim = aim::aim(refs::element(element)?, reach).await?;
            // Scrolling to it may have made a virtual list give the element to another row.
            refs::element(element)?;
            Ok(aim)
        }),
        Request::Project { owner, point, check } => {
            apart(async move { aim::project(&refs::node(owner)?, point, check).await })
        }
        Request::Arm { call, touched, guard } => apart(async move {
            watch::arm(call, touched.map(refs::element).transpose()?, guard);
            Ok(())
        }),
        Request::Settle { ms, watch } => {
            apart(async move { Ok(settle::after_action(ms.into(), watch).await) })
        }
        Request::Complaint { call } => apart(async move { Ok(changes::complaint(call)) }),
        Request::ReadBack(element) => {
            apart(async move { Ok(operate::read_back(&refs::node(element)?)) })
        }
        Request::Operate { element, operation } => apart(async move {
            let scrolls = matches!(operation, Operation::Scroll(_));
            let outcome = operate::perform(&refs::node(element)?, operation)?;
            if scrolls {
                probe::expect_scroll();
                next_frame().await;
            }
            Ok(outcome)
        }),
        Request::Simulate(inputs) => apart(async move {
            simulate::send(inputs);
            Ok(())
        }),
        Request::Storage { session, action, entries } => {
            apart(async move { site::storage(session, action, &entries) })
        }
        Request::Alter { element, alteration, name, value } => apart(async move {
            let element = refs::element(element)?;
            site::alter(&element, alteration, &name, &value)
        }),
        Request::TypedLogin => apart(async move { Ok(login::typed()) }),
        Request::FillLogin(credentials) => apart(async move {
            login::fill(&credentials);
            Ok(())
        }),
        Request::Metrics => apart(async move { Ok(site::metrics()) }),
    }
}
