//! A relay that holds a thousand simulated tunnels. They answer at once, so the whole time of a
//! call is what the relay, HTTP and the WebSocket add.

use std::time::Instant;

use anyhow::ensure;
use outrigger_tests::relay::{PASSWORD, Relay, answer_calls};
use serde_json::json;
use sysinfo::{Pid, ProcessesToUpdate, System};
use tokio::task::JoinSet;

use crate::table::{Sample, Samples, Table, millis};

const TUNNELS: usize = 1_000;
const PER_ACCOUNT: usize = 20;

fn megabytes(relay: &Relay) -> f64 {
    let (mut system, pid) = (System::new(), Pid::from_u32(relay.pid()));
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    system.process(pid).map_or(f64::NAN, |process| process.memory() as f64 / 1e6)
}

/// About as long as a snapshot.
fn result_of(name: &str) -> String {
    format!("{name} {}", "word ".repeat(800))
}

/// Calls each browser once, by name.
async fn call_all(relay: &Relay, browsers: &[(String, String)]) -> Samples {
    let mut samples = Vec::new();
    for (name, token) in browsers {
        let started = Instant::now();
        let text = relay.call(&format!("/mcp?browser={name}"), token, "snapshot", json!({})).await;
        samples.push(Sample { time: started.elapsed(), ..Sample::default() });
        ensure!(text == result_of(name), "{name} answered {text}");
    }
    Ok(samples)
}

fn slowest_percent(samples: &[Sample]) -> f64 {
    let mut times: Vec<_> = samples.iter().map(|sample| sample.time).collect();
    times.sort();
    times[times.len() * 99 / 100].as_secs_f64() * 1e3
}

pub async fn table() -> Table {
    let relay = Relay::start(&[]).await;
    let (mut tunnels, mut browsers) = (JoinSet::new(), Vec::new());
    for group in 0..TUNNELS / PER_ACCOUNT {
        let account = relay.store.add_account(&format!("user-{group}"), PASSWORD).unwrap();
        let token = relay.store.issue_client_token(&account, "bench").unwrap();
        for name in (0..PER_ACCOUNT).map(|number| format!("browser-{group}-{number}")) {
            tunnels.spawn(answer_calls(relay.simulate(&account, &name).await, result_of(&name)));
            browsers.push((name, token.clone()));
        }
    }
    let idle = megabytes(&relay);
    let first = [call_all(&relay, &browsers).await];
    let later = [call_all(&relay, &browsers).await];

    let mut table = Table::of_ours(vec!["Relay".into()]);
    table.row("Memory with 1,000 tunnels, MB", &first, |_| idle);
    table.row("The same with a client on each, MB", &later, |_| megabytes(&relay));
    table.row("A client's first call, ms", &first, millis);
    table.row("A later call with a 4 KB result, ms", &later, millis);
    table.row("The same: 99th percentile, ms", &later, slowest_percent);
    table
}
