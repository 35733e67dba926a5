//! Tokens: of browsers, of MCP clients and of the dashboard. Each is good for its kind alone.

use std::collections::HashSet;

use protocol::{Timestamp, relay::Credentials};
use rusqlite::{Params, Row};

use super::{Account, Store, checked_name};
use crate::{Error, Result, limits, now, secret};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Browser,
    Client,
    Dashboard,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Browser => "browser",
            Kind::Client => "client",
            Kind::Dashboard => "dashboard",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub id: i64,
    pub account: Account,
    pub name: String,
    pub created: Timestamp,
    /// A browser's own id, which outlasts a new sign-in.
    pub profile: String,
}

impl Token {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let (id, account, account_name, name, created, profile): (_, _, _, _, i64, Option<String>) =
            row.try_into()?;
        let account = Account { id: account, name: account_name };
        Ok(Self {
            id,
            account,
            name,
            created: created as u64,
            profile: profile.unwrap_or_default(),
        })
    }
}

impl Store {
    fn select(&self, condition: &str, values: impl Params) -> Result<Vec<Token>> {
        let db = self.db();
        let mut select = db.prepare_cached(&format!(
            "SELECT tokens.id, account, accounts.name, tokens.name, created, profile
             FROM tokens JOIN accounts ON accounts.id = account WHERE {condition}"
        ))?;
        Ok(select.query_map(values, Token::read)?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn verify(&self, kind: Kind, token: &str) -> Result<Token> {
        let found = self.select("kind = ? AND hash = ?", (kind.name(), secret::hash(token)))?.pop();
        let lasts = |token: &Token| kind != Kind::Dashboard || token.created > dashboard_cutoff();
        found.filter(lasts).ok_or(Error::BadToken)
    }

    pub(crate) fn verify_model_key(&self, key: &str) -> Result<Token> {
        self.select("model_hash = ?", [secret::hash(key)])?.pop().ok_or(Error::BadToken)
    }

    pub(crate) fn tokens(&self, account: &Account, kind: Kind) -> Result<Vec<Token>> {
        self.select("account = ? AND kind = ? ORDER BY tokens.id", (account.id, kind.name()))
    }

    pub(crate) fn live_tokens(&self) -> Result<HashSet<i64>> {
        let db = self.db();
        let mut select = db.prepare_cached("SELECT id FROM tokens")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// `browser` is a profile's id and its key to the shared model.
    fn issue(
        &self,
        account: &Account,
        kind: Kind,
        name: &str,
        browser: Option<(&str, &str)>,
    ) -> Result<String> {
        if self.tokens(account, kind)?.len() >= limits::TOKENS {
            let (most, kind) = (limits::TOKENS, kind.name());
            return Err(Error::Invalid(format!("An account has at most {most} {kind} tokens.")));
        }
        let token = format!("outrigger_{}_{}", kind.name(), secret::generate());
        let (profile, model_hash) = browser.map(|(id, key)| (id, secret::hash(key))).unzip();
        let (hash, name) = (secret::hash(&token), checked_name(name)?);
        self.db().execute(
            "INSERT OR REPLACE INTO tokens (account, kind, hash, name, created, profile, model_hash)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            (account.id, kind.name(), hash, name, now() as i64, profile, model_hash),
        )?;
        Ok(token)
    }

    pub fn issue_client_token(&self, account: &Account, name: &str) -> Result<String> {
        self.issue(account, Kind::Client, name, None)
    }

    pub(crate) fn issue_dashboard_token(&self, account: &Account) -> Result<String> {
        let expired = (Kind::Dashboard.name(), dashboard_cutoff() as i64);
        self.db().execute("DELETE FROM tokens WHERE kind = ? AND created <= ?", expired)?;
        self.issue(account, Kind::Dashboard, &account.name, None)
    }

    /// Replaces the token that this profile had before.
    pub fn sign_in(&self, account: &Account, profile: &str, name: &str) -> Result<Credentials> {
        let model_key = format!("outrigger_model_{}", secret::generate());
        let browser = Some((checked_name(profile)?, model_key.as_str()));
        let token = self.issue(account, Kind::Browser, name, browser)?;
        Ok(Credentials { account: account.name.clone(), token, model_key })
    }

    pub(crate) fn rename(&self, token: i64, name: &str) -> Result<()> {
        let update = "UPDATE tokens SET name = ?1 WHERE id = ?2 AND name != ?1";
        self.db().execute(update, (checked_name(name)?, token))?;
        Ok(())
    }

    pub(crate) fn revoke(&self, account: &Account, token: i64) -> Result<()> {
        self.db()
            .execute("DELETE FROM tokens WHERE account = ? AND id = ?", (account.id, token))?;
        Ok(())
    }
}

fn dashboard_cutoff() -> Timestamp {
    now().saturating_sub(limits::DASHBOARD_LIFE.as_millis() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASSWORD: &str = "a made-up password";

    #[test]
    fn a_token_works_for_its_own_kind_until_its_own_account_revokes_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let [one, other] = ["One", "other"].map(|name| store.add_account(name, PASSWORD).unwrap());
        let token = store.issue_client_token(&one, "agent").unwrap();
        assert!(store.verify(Kind::Browser, &token).is_err());
        let id = store.verify(Kind::Client, &token).unwrap().id;
        store.revoke(&other, id).unwrap();
        assert_eq!(store.verify(Kind::Client, &token).unwrap().account.name, "one");
        store.revoke(&one, id).unwrap();
        assert!(store.verify(Kind::Client, &token).is_err());
    }

    #[test]
    fn a_backup_restores_the_tokens_and_holds_no_secret() {
        let [folder, restored] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let store = Store::open(folder.path()).unwrap();
        let account = store.add_account("one", PASSWORD).unwrap();
        let Credentials { token, model_key, .. } = store.sign_in(&account, "id", "work").unwrap();
        let copy = restored.path().join(super::super::FILE);
        store.back_up(&copy).unwrap();
        assert!(store.back_up(&copy).is_err());
        let bytes = String::from_utf8_lossy(&std::fs::read(copy).unwrap()).into_owned();
        assert!([PASSWORD, &token, &model_key].iter().all(|secret| !bytes.contains(secret)));
        assert!(Store::open(restored.path()).unwrap().verify(Kind::Browser, &token).is_ok());
    }
}
