//! The service worker: messages, storage, alarms and connections. It wires the agent, the
//! executor and the models together, and may be killed at any moment.

mod approvals;
mod attention;
mod audit;
mod backup;
mod chats;
mod clients;
mod grants;
mod logins;
mod memory;
mod outside;
mod panel;
mod platform;
mod procedures;
mod providers;
mod relay;
mod routing;
mod search;
mod services;
mod settings;
mod store;
mod supervision;
mod worker;

use chrome::runtime::Port;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

/// A failure, worded for the user.
#[derive(Clone, Debug, thiserror::Error)]
enum Error {
    #[error("The browser's storage failed: {0}. Free some disk space, then try again.")]
    Storage(String),
    #[error(
        "`{0}` was stored by a newer Outrigger or is damaged. \
         It is untouched; update Outrigger to open it."
    )]
    Unreadable(String),
    #[error("The browser refused ({0}). Try again, or reload Outrigger at chrome://extensions.")]
    Browser(#[from] chrome::Error),
    /// The request cannot be met as it stands.
    #[error("{0}")]
    Invalid(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

fn invalid(error: impl ToString) -> Error {
    Error::Invalid(error.to_string())
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    spawn_local(worker::ready());
}

/// Receives the events that can wake the worker, from the loader.
#[wasm_bindgen]
pub fn on_event(name: String, argument: JsValue) {
    spawn_local(async move {
        worker::ready().await;
        match name.as_str() {
            "runtime.onConnect" => match Port::from(argument) {
                port if port.name() == protocol::login::AUTOFILL_PORT => {
                    logins::autofill(port).await
                }
                port if port.name() == protocol::panel::OPENING_PORT => {
                    port.disconnect();
                    // The panel's own request reports whatever fails here.
                    worker::worker().chats.last_shown().await.ok();
                }
                port => panel::accept(port),
            },
            "runtime.onInstalled" | "runtime.onStartup" => {
                worker::in_background(panel::menu::install());
                clients::host::seek();
            }
            "action.onClicked" => handle(argument, panel::opening::reveal),
            "contextMenus.onClicked" => handle(argument, panel::menu::follow),
            "notifications.onClicked" => handle(argument, attention::follow),
            "runtime.onMessage" => procedures::recorder::hear(argument),
            "alarms.onAlarm" if procedures::schedules::is_alarm(&argument) => {
                worker::in_background(procedures::schedules::tick());
            }
            "alarms.onAlarm" => clients::host::connect(),
            _ => {}
        }
    });
}

fn handle<T: DeserializeOwned + 'static>(
    argument: JsValue,
    handler: impl AsyncFnOnce(T) -> Result<()> + 'static,
) {
    worker::in_background(async move { handler(chrome::from_js(argument)?).await });
}
