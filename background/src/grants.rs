//! What the user has answered with "Always allow", by site and effect.

use std::cell::RefCell;

use protocol::approval::{Effect, Grant};

use crate::{Result, store::records::KEPT};

const PREFIX: &str = "grant/";

#[derive(Default)]
pub struct Grants(RefCell<Vec<Grant>>);

impl Grants {
    pub async fn load(&self) -> Result<()> {
        self.0.replace(KEPT.list(PREFIX).await?);
        Ok(())
    }

    pub fn list(&self) -> Vec<Grant> {
        self.0.borrow().clone()
    }

    pub fn covers(&self, origin: &str, effect: Effect) -> bool {
        self.0.borrow().iter().any(|grant| grant.origin == origin && grant.effect == effect)
    }

    pub async fn add(&self, grant: Grant) -> Result<()> {
        KEPT.set(&grant.key(), &grant).await?;
        self.load().await
    }

    pub async fn revoke(&self, grant: &Grant) -> Result<()> {
        KEPT.remove(&grant.key()).await?;
        self.load().await
    }
}
