//! Local models as the picker and Options both show them: on offer, installing or installed.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    library::{self, Install, OFFERS, Stage, offer_of, trusted_with},
    panel::Request,
    provider::{ModelInfo, ModelName, Provider},
};
use wasm_bindgen::{JsValue, prelude::wasm_bindgen};

use crate::{
    app::App,
    options::providers::{last_listing, list_models},
    widgets::button,
};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = LanguageModel, js_name = create)]
    async fn create_built_in_session() -> Result<JsValue, JsValue>;
}

pub fn tell(app: App, request: library::Request) {
    app.tell(Request::Library { request });
}

pub fn install(app: App, model: ModelName) {
    // Chrome starts its own download only from a click. The worker then follows it.
    if model.provider == Provider::Chrome {
        spawn_local(async { drop(create_built_in_session().await) });
    }
    tell(app, library::Request::Install { model });
}

pub fn install_of(app: App, model: &ModelName) -> Option<Install> {
    app.installs.read().iter().find(|install| install.model == *model).cloned()
}

pub fn percent(install: &Install) -> Option<u64> {
    (install.completed_bytes * 100).checked_div(install.total_bytes)
}

/// One provider's models, kept current as installs end.
#[derive(Clone, Copy)]
pub struct Shelf {
    app: App,
    provider: Provider,
    installed: RwSignal<Vec<ModelInfo>>,
    pub error: RwSignal<Option<String>>,
}

impl Shelf {
    pub fn load(app: App, provider: Provider) -> Self {
        let is_set_up = app.settings.get_untracked().is_some_and(|s| s.is_set_up(provider));
        let installed = RwSignal::new(if is_set_up { last_listing(provider) } else { Vec::new() });
        let shelf = Shelf { app, provider, installed, error: RwSignal::default() };
        let unfinished = Memo::new(move |_| app.installs.read().len());
        Effect::new(move || {
            unfinished.track();
            app.settings.track();
            shelf.refresh();
        });
        shelf
    }

    pub fn refresh(self) {
        let (provider, settings) = (self.provider, self.app.settings.get_untracked());
        let Some(settings) = settings.filter(|settings| settings.is_set_up(provider)) else {
            return;
        };
        spawn_local(async move {
            let listed = list_models(provider, settings.account(provider)).await;
            self.error.try_set(listed.as_ref().err().map(|error| error.message.clone()));
            self.installed.try_set(listed.unwrap_or_default());
        });
    }

    /// Those installed or being installed, and then the rest on offer.
    pub fn models(self) -> Vec<ModelName> {
        let name = |id: &str| ModelName { provider: self.provider, id: id.into() };
        let mut models: Vec<_> = self.installed.read().iter().map(|info| name(&info.id)).collect();
        let offered = OFFERS.iter().filter(|offer| offer.provider == self.provider);
        let unfinished = self.app.installs.get().into_iter().map(|install| install.model);
        for model in offered.map(|offer| name(offer.id)).chain(unfinished) {
            if model.provider == self.provider && !models.contains(&model) {
                models.push(model);
            }
        }
        models
    }

    fn is_reached(self) -> bool {
        let is_set_up = self.app.settings.get().is_some_and(|s| s.is_set_up(self.provider));
        is_set_up && self.error.read().is_none()
    }

    pub fn has(self, model: &ModelName) -> bool {
        self.installed.read().iter().any(|info| info.id == model.id)
    }

    /// Its name, what it needs until it is installed, and what it can be trusted with.
    pub fn caption(self, model: ModelName) -> AnyView {
        let (offer, name) = (offer_of(&model), label(&model));
        let about = move || {
            let info = self.installed.read().iter().find(|info| info.id == model.id).cloned();
            if info.as_ref().is_some_and(|info| info.relayed) {
                return "Runs in Ollama's cloud, not on this computer.".into();
            }
            let needs = offer.filter(|_| info.is_none()).map(|offer| format!("{}. ", offer.needs));
            let size = info.and_then(|info| info.billions_of_parameters);
            let size = offer.map(|offer| offer.billions_of_parameters).or(size);
            needs.unwrap_or_default() + size.map_or("", trusted_with)
        };
        view! {
            <span class="stack grow"><span class="clip">{name}</span><small>{about}</small></span>
        }
        .into_any()
    }
}

pub fn label(model: &ModelName) -> String {
    offer_of(model).map_or_else(|| model.id.clone(), |offer| offer.label.into())
}

/// The state of a model's install and its controls, while there is one.
pub fn progress(shelf: Shelf, model: ModelName) -> AnyView {
    let app = shelf.app;
    let model = StoredValue::new(model);
    let current = Memo::new(move |_| install_of(app, &model.get_value()));
    let stage = move || current.get().map(|install| install.stage);
    let running = Memo::new(move |_| matches!(stage(), Some(Stage::Running { .. })));
    let failed = move || matches!(stage(), Some(Stage::Failed { .. }));
    let share = move || current.read().as_ref().and_then(percent);
    let words = move || {
        let share = share().map(|share| format!(", {share}%")).unwrap_or_default();
        Some(match stage()? {
            Stage::Running { status } if share.is_empty() || share == ", 100%" => status,
            Stage::Running { .. } => format!("Downloading{share}"),
            Stage::Stopped => format!("Stopped{share}"),
            Stage::Failed { reason } => reason,
        })
    };
    // One button serves both purposes, so that it keeps the focus.
    let toggle = move |_| match running.get_untracked() {
        true => tell(app, library::Request::Cancel { model: model.get_value() }),
        false => install(app, model.get_value()),
    };
    let verb = move || match (running.get(), failed()) {
        (true, _) => "Cancel",
        (_, true) => "Try again",
        _ => "Resume",
    };
    let discard = move || tell(app, library::Request::Remove { model: model.get_value() });
    let lacks_ollama =
        move || failed() && shelf.provider == Provider::Ollama && !shelf.is_reached();
    view! {
        <Show when=move || current.read().is_some()>
            <div class="install">
                <Show when=move || running.get() || share().is_some()>
                    <progress max="100" value=share aria-label="Download"></progress>
                </Show>
                <small class:error=failed>{words}</small>
                <span class="line">
                    <button type="button" class="button small" on:click=toggle>
                        {verb}
                    </button>
                    <Show when=move || !running.get()>
                        {button("button small", "Discard", discard)}
                    </Show>
                    <Show when=lacks_ollama>
                        <a
                            href="https://ollama.com/download"
                            target="_blank"
                            rel="noopener noreferrer"
                        >
                            "Get Ollama"
                        </a>
                    </Show>
                </span>
            </div>
        </Show>
    }
    .into_any()
}
