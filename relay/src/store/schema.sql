CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL
) STRICT;

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    created INTEGER NOT NULL,
    -- Only browsers have these two.
    profile TEXT,
    model_hash TEXT UNIQUE,
    UNIQUE (account, profile)
) STRICT;

CREATE TABLE procedures (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    -- JSON, which is `null` once the procedure is deleted.
    draft TEXT NOT NULL,
    PRIMARY KEY (account, id)
) STRICT;

PRAGMA user_version = 1;
