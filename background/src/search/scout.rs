//! A hidden tab that is borrowed for a moment, and closed however the work ends.

use agent::Browser;
use engine::Session;
use protocol::{output::Output, tools::browser::BrowserCall};
use serde_json::Value;

use crate::{platform, supervision::Supervised, worker::worker};

pub struct Scout<'a> {
    session: Session,
    of: Supervised<'a>,
}

impl<'a> Scout<'a> {
    pub fn new(of: Supervised<'a>) -> Self {
        Self { session: worker().engine.session("Outrigger search", None, Box::new(drop)), of }
    }

    /// The first call must be `navigate`, which opens the tab.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Output, Output> {
        let call = BrowserCall::parse(tool, &arguments).expect("the executor has this tool");
        let call = call.map_err(|error| Output::failed(error.to_string()))?;
        let (output, _) = Supervised { session: &self.session, ..self.of }.call(call).await;
        if output.is_error() { Err(output) } else { Ok(output) }
    }

    /// Where the tab is, after any redirect.
    pub async fn address(&self) -> String {
        platform::address_of(self.session.tab()).await
    }
}

impl Drop for Scout<'_> {
    fn drop(&mut self) {
        if let Some(tab) = self.session.tab() {
            platform::tell("tabs.remove", (tab,));
        }
    }
}
