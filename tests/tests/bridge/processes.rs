//! The processes that a test's own user has started, and what they listen on.

use std::{fs, path::PathBuf, process::Command};

use outrigger_tests::{client::User, eventually};

/// Those whose arguments or environment name the user's home folder.
pub fn of(user: &User) -> Vec<u32> {
    let home = user.path("").display().to_string();
    let names_home = |pid: &u32| {
        ["cmdline", "environ"].iter().any(|part| {
            let bytes = fs::read(format!("/proc/{pid}/{part}")).unwrap_or_default();
            String::from_utf8_lossy(&bytes).contains(home.trim_end_matches('/'))
        })
    };
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(names_home)
        .collect()
}

pub fn signal(pid: u32, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).output().unwrap();
}

/// Ends the browser whose data is in `folder`, and waits until only `others` are left.
pub async fn end_browser(user: &User, folder: &str, others: &[u32]) {
    // The browser names its process in a link to HOST-PID.
    let lock = fs::read_link(user.path(folder).join("SingletonLock")).unwrap();
    signal(lock.to_str().unwrap().rsplit('-').next().unwrap().parse().unwrap(), "TERM");
    eventually("the browser to end", async || (of(user) == others).then_some(())).await;
}

pub async fn assert_nothing_is_left(user: &User) {
    eventually("every process to end", async || of(user).is_empty().then_some(())).await;
    let left: Vec<PathBuf> =
        fs::read_dir(user.path("tmp")).unwrap().map(|e| e.unwrap().path()).collect();
    assert!(left.is_empty(), "{left:?}");
}

pub fn assert_no_port_listens(pids: &[u32]) {
    const LISTEN: &str = "0A";
    let tables = ["tcp", "tcp6"]
        .map(|name| fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default());
    let rows = tables.iter().flat_map(|table| table.lines().skip(1));
    let listening: Vec<PathBuf> = rows
        .map(|row| row.split_whitespace().collect::<Vec<_>>())
        .filter(|columns| columns[3] == LISTEN)
        .map(|columns| format!("socket:[{}]", columns[9]).into())
        .collect();
    for pid in pids {
        for descriptor in fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten() {
            let target = fs::read_link(descriptor.path()).unwrap_or_default();
            assert!(!listening.contains(&target), "process {pid} listens on a port");
        }
    }
}
