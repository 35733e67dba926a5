//! The database, and the accounts in it. It holds only hashes of passwords and tokens.

mod procedures;
mod tokens;

use std::{
    fs,
    path::Path,
    sync::{Mutex, MutexGuard},
};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior::Immediate};

pub use self::tokens::{Kind, Token};
use crate::{Error, Result, limits::NAME_CHARS, lock, secret};

const FILE: &str = "relay.sqlite";
const VERSION: i64 = 1;

pub struct Store(Mutex<Connection>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub(crate) id: i64,
    pub name: String,
}

/// Phones capitalise the first letter and add a space, so neither counts.
pub(crate) fn account_name(typed: &str) -> String {
    typed.trim().to_lowercase()
}

fn checked_name(name: &str) -> Result<&str> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > NAME_CHARS || name.contains(char::is_control) {
        return Err(Error::Invalid(format!("A name has 1 to {NAME_CHARS} characters.")));
    }
    Ok(name)
}

/// Creates a file that only this user can read. SQLite gives its journals the same rights.
fn create_private(path: &Path, must_be_new: bool) -> Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| options.write(true).create(true).create_new(must_be_new).open(path))
        .map(drop)
        .map_err(|error| Error::Invalid(format!("Could not create {}: {error}.", path.display())))
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        // Closing a file drops every lock that this process holds on it.
        if !path.exists() {
            create_private(&path, false)?;
        }
        let mut db = Connection::open(&path)?;
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")?;
        let setup = db.transaction_with_behavior(Immediate)?;
        match setup.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => setup.execute_batch(include_str!("schema.sql"))?,
            VERSION => {}
            _ => {
                let newer = format!("{} was written by a newer Outrigger.", path.display());
                return Err(Error::Invalid(newer));
            }
        }
        setup.commit()?;
        Ok(Self(Mutex::new(db)))
    }

    fn db(&self) -> MutexGuard<'_, Connection> {
        lock(&self.0)
    }

    /// Writes a consistent copy, also while the relay runs. It never replaces a file.
    pub fn back_up(&self, to: &Path) -> Result<()> {
        create_private(to, true)?;
        self.db().execute("VACUUM INTO ?", [to.to_string_lossy()])?;
        Ok(())
    }

    pub fn add_account(&self, name: &str, password: &str) -> Result<Account> {
        let (name, hash) = (account_name(checked_name(name)?), secret::hash_password(password)?);
        let insert = "INSERT INTO accounts (name, password_hash) VALUES (?, ?)
                      ON CONFLICT DO NOTHING RETURNING id";
        let id = self.db().query_row(insert, (&name, hash), |row| row.get(0)).optional()?;
        let id = id.ok_or_else(|| Error::Invalid(format!("The account {name} exists already.")))?;
        Ok(Account { id, name })
    }

    pub fn account(&self, name: &str) -> Result<Account> {
        let found = self.login(name)?.map(|(account, _)| account);
        found.ok_or_else(|| Error::Invalid(format!("There is no account named {name}.")))
    }

    /// The account of that name, with the hash of its password.
    pub(crate) fn login(&self, name: &str) -> Result<Option<(Account, String)>> {
        let name = account_name(name);
        let select = "SELECT id, password_hash FROM accounts WHERE name = ?";
        let row = self.db().query_row(select, [&name], |row| row.try_into()).optional()?;
        Ok(row.map(|(id, hash)| (Account { id, name }, hash)))
    }

    pub fn account_names(&self) -> Result<Vec<String>> {
        let db = self.db();
        let mut select = db.prepare("SELECT name FROM accounts ORDER BY name")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Also revokes every token, since any may have been made by whoever knew the old password.
    pub fn set_password(&self, account: &Account, password: &str) -> Result<()> {
        let hash = secret::hash_password(password)?;
        let mut db = self.db();
        let change = db.transaction()?;
        change.execute("UPDATE accounts SET password_hash = ? WHERE id = ?", (hash, account.id))?;
        change.execute("DELETE FROM tokens WHERE account = ?", [account.id])?;
        Ok(change.commit()?)
    }

    /// Removes its tokens and procedures too.
    pub fn remove_account(&self, account: &Account) -> Result<()> {
        self.db().execute("DELETE FROM accounts WHERE id = ?", [account.id])?;
        Ok(())
    }
}
