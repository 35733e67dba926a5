//! Notices a module that starts to store something of which there is no sample.

use std::{collections::BTreeSet, fs, path::Path};

use outrigger_tests::paths;

use crate::sample;

/// Each module of the worker that writes to disk, with a part of the key of one of its samples.
const WRITERS: [(&str, &str); 21] = [
    ("audit.rs", "log/"),
    ("backup.rs", "notes"),
    ("chats/journal.rs", "/entry/"),
    ("chats/live.rs", "/file/"),
    ("chats/mod.rs", "/enclosures"),
    ("chats/principal.rs", "/trail"),
    ("clients/mod.rs", "profile-id"),
    ("clients/pairing.rs", "client/"),
    ("grants.rs", "grant/"),
    ("logins/vault.rs", "logins"),
    ("memory/mod.rs", "memory/"),
    ("outside/servers.rs", "outside-tools"),
    ("procedures/batch.rs", "rows/"),
    ("procedures/job.rs", "/job"),
    ("procedures/library.rs", "procedure/"),
    ("procedures/schedules.rs", "schedule/"),
    ("procedures/stage.rs", "/job/place"),
    ("providers/library.rs", "install/"),
    ("relay/mod.rs", "relay"),
    ("relay/sync.rs", "relay-sync"),
    ("settings.rs", "settings"),
];

fn find_writers(root: &Path, name: &str, found: &mut BTreeSet<String>) {
    let path = root.join(name);
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            let inner = format!("{name}/{}", entry.unwrap().file_name().display());
            find_writers(root, inner.trim_start_matches('/'), found);
        }
    } else {
        let code: String = fs::read_to_string(path).unwrap().split_whitespace().collect();
        if ["KEPT.set(", "db.put("].iter().any(|write| code.contains(write)) {
            found.insert(name.into());
        }
    }
}

#[test]
fn every_module_that_stores_something_has_a_sample() {
    let mut found = BTreeSet::new();
    find_writers(&paths::root().join("background/src"), "", &mut found);
    let listed = BTreeSet::from(WRITERS.map(|(module, _)| module.to_owned()));
    assert_eq!(found, listed, "freeze a sample of what a new module stores, and list it here");

    let stores = [sample("local.json"), sample("database.json")["records"].take()];
    let keys: Vec<_> = stores.iter().flat_map(|store| store.as_object().unwrap().keys()).collect();
    for (module, part) in WRITERS {
        assert!(keys.iter().any(|key| key.contains(part)), "{module} has no sample");
    }
}
