//! Options → Routing and cost.

mod cost;
mod tracing;

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    panel::Request,
    provider::{ModelInfo, ModelName, Provider},
    routing::{Template, Workload},
    settings::Settings,
};

use super::{
    group,
    providers::{Catalogue, ask_provider},
};
use crate::app::App;

const TEMPLATES: [(Option<Template>, &str, &str); 5] = [
    (None, "One model", "The chat's model does everything"),
    (Some(Template::CostOptimized), "Cost-optimized", "The provider's fast model"),
    (Some(Template::Balanced), "Balanced", "Standard acts, fast reads"),
    (Some(Template::QualityFirst), "Quality-first", "Best acts, standard reads"),
    (Some(Template::Local), "Local", "Only models on this computer"),
];

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    let settings = Memo::new(move |_| app.settings.get().unwrap_or_default());
    let models = known_models(&settings.get_untracked());
    let routes = view! {
        <div class="tiles">{TEMPLATES.map(|template| tile(app, settings, template))}</div>
        <p id="routing-note" class="error" role="status">{move || caveat(&settings.read())}</p>
        {Workload::ALL.map(|workload| route(app, settings, models, workload))}
    };
    view! {
        {group(
            "Routes",
            "A template chooses among the models of the chat's own provider. Pages reach another \
             provider only by a route that you set here.",
            routes,
        )}
        {group(
            "Cap for each task",
            "A task pauses before its next call once it reaches either. A cached token counts as \
             a tenth, and local models do not count. Leave a field empty for no limit.",
            cost::cap(app, settings),
        )}
        {group(
            "Prices",
            "In US dollars for a million tokens. They are used where the provider reports no \
             cost; with neither, only tokens are shown.",
            cost::prices(app, settings, models),
        )}
        {group(
            "Langfuse tracing",
            "Sends each model turn and tool call with its tokens, cost and duration. No message, \
             page text or typed value is sent.",
            tracing::form(app, settings),
        )}
    }
    .into_any()
}

/// The models of every provider that is set up.
fn known_models(settings: &Settings) -> Memo<Vec<ModelName>> {
    let ready = Provider::ALL.into_iter().filter(|provider| settings.is_set_up(*provider));
    let catalogues: Vec<_> = ready.map(|p| (p, Catalogue::load(settings, p))).collect();
    Memo::new(move |_| {
        let names = |&(provider, catalogue): &(Provider, Catalogue)| {
            catalogue.ids.get().into_iter().map(move |id| ModelName { provider, id })
        };
        catalogues.iter().flat_map(names).collect()
    })
}

fn tile(
    app: App,
    settings: Memo<Settings>,
    (template, name, about): (Option<Template>, &'static str, &'static str),
) -> AnyView {
    let choose = move |_| {
        spawn_local(async move {
            let local = match template {
                Some(Template::Local) => local_models(&settings.get_untracked()).await,
                _ => Vec::new(),
            };
            app.change_settings(|settings| settings.apply_template(template, &local), || {});
        })
    };
    let current = move || (settings.read().routing.template == template).then_some("true");
    view! {
        <button
            type="button"
            class="tile stack"
            data-template=name
            aria-current=current
            on:click=choose
        >
            <b>{name}</b><small>{about}</small>
        </button>
    }
    .into_any()
}

/// The installed local models, the largest first.
async fn local_models(settings: &Settings) -> Vec<ModelName> {
    let mut found = Vec::new();
    for provider in Provider::ALL.into_iter().filter(|provider| settings.is_set_up(*provider)) {
        if settings.is_local(&ModelName { provider, id: String::new() }) {
            let request = Request::ListModels { provider, account: settings.account(provider) };
            let listed: Vec<ModelInfo> = ask_provider(request).await.unwrap_or_default();
            found.extend(
                listed.into_iter().filter(|info| !info.relayed).map(|info| (provider, info)),
            );
        }
    }
    let size = |info: &ModelInfo| info.billions_of_parameters.unwrap_or_default();
    found.sort_by(|(_, a), (_, b)| size(b).total_cmp(&size(a)));
    found.into_iter().map(|(provider, info)| ModelName { provider, id: info.id }).collect()
}

fn caveat(settings: &Settings) -> Option<String> {
    let (template, model) = (settings.routing.template?, settings.model.as_ref()?);
    match template {
        Template::Local => (!settings.is_local(model)).then(|| {
            "No local model is set up, so no task can run. Install one under Models, and make it \
             the default."
                .into()
        }),
        _ => model.provider.lineup().is_none().then(|| {
            let provider = model.provider.preset().label;
            format!("Templates know no models of {provider}, so choose the routes below.")
        }),
    }
}

fn route(
    app: App,
    settings: Memo<Settings>,
    models: Memo<Vec<ModelName>>,
    workload: Workload,
) -> AnyView {
    let acts = workload == Workload::Acting;
    let chosen = Memo::new(move |_| match acts {
        true => settings.get().model,
        false => settings.read().routing.routes.get(&workload).cloned(),
    });
    let choose = move |event| {
        let change = |settings: &mut Settings| match event_target_value(&event).parse() {
            Ok(model) if acts => (settings.model, settings.tier) = (Some(model), None),
            Ok(model) => drop(settings.routing.routes.insert(workload, model)),
            Err(_) => drop(settings.routing.routes.remove(&workload)),
        };
        app.change_settings(change, || {});
    };
    let automatic = move || {
        let mut settings = settings.get();
        settings.routing.routes.clear();
        let model =
            settings.model.as_ref().filter(|_| !acts).map(|own| settings.route(workload, own));
        model.map_or("None yet".into(), |model| format!("Automatic ({model})"))
    };
    let options = move || {
        let settings = settings.read();
        let mut all = models.get();
        all.retain(|model| !settings.is_local_only() || settings.is_local(model));
        all.extend(chosen.get().filter(|chosen| !all.contains(chosen)));
        all
    };
    let option = move |model: ModelName| {
        let name = model.to_string();
        view! {
            <option prop:selected=move || chosen.get().as_ref() == Some(&model)>{name}</option>
        }
    };
    let about = match workload {
        Workload::Acting => "The default model. It plans the job and works the page.",
        Workload::Summarising => "Condenses the pages of a crawl for the acting model.",
        Workload::Vision => "Describes screenshots for the acting model.",
        Workload::Repair => "Mends a procedure whose page has changed.",
        Workload::Judging => "Decides what you asked for, from your own words alone.",
    };
    view! {
        <label class="route">
            <span class="stack"><b>{workload.name()}</b><small>{about}</small></span>
            <select id=format!("route-{}", workload.name().to_lowercase()) on:change=choose>
                <Show when=move || !acts || chosen.read().is_none()>
                    <option value="" prop:selected=move || chosen.read().is_none()>
                        {automatic}
                    </option>
                </Show>
                <For each=options key=Clone::clone children=option />
            </select>
        </label>
    }
    .into_any()
}
