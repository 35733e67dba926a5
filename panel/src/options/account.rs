//! The form for one provider, and its connection test.

use std::collections::BTreeMap;

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    mode::Tier,
    model::{ModelError, ModelErrorKind},
    panel::Request,
    provider::{Account, ModelInfo, ModelName, Provider},
};

use super::providers::{Catalogue, ask_provider};
use crate::{
    app::App,
    format,
    widgets::{Icon, button, field, focus, input},
};

#[derive(Clone, Default)]
enum Check {
    #[default]
    Untried,
    Running,
    Passed {
        title: &'static str,
        text: String,
    },
    /// The form itself is wrong, so nothing was sent.
    Invalid(String),
    Failed(ModelError),
}

#[derive(Clone, Copy)]
struct Form {
    app: App,
    provider: Provider,
    catalogue: Catalogue,
    key: RwSignal<String>,
    address: RwSignal<String>,
    headers: RwSignal<String>,
    model: RwSignal<String>,
    make_default: RwSignal<bool>,
    check: RwSignal<Check>,
}

pub fn account_form(app: App, provider: Provider) -> AnyView {
    let form = Form::new(app, provider);
    let preset = provider.preset();
    let running = move || matches!(form.check.get(), Check::Running);
    let stored = move || app.settings.get().is_some_and(|s| s.accounts.contains_key(&provider));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        form.test(true);
    };
    let key_page = preset.key_page.map(|page| {
        view! { <a href=page target="_blank" rel="noopener noreferrer">"Get a key"</a> }
    });
    let usual_address =
        if preset.address.is_empty() { "https://example.com/v1" } else { preset.address };
    let address = input("address", "text", form.address).attr("placeholder", usual_address);
    let model = input("model", "text", form.model)
        .attr("list", "model-ids")
        .attr("placeholder", "Leave empty for the first that the server lists");
    if key_page.is_some() {
        Effect::new(|| focus("key"));
    }
    let ids =
        move || form.catalogue.ids.get().into_iter().map(|id| view! { <option value=id></option> });
    view! {
        <form class="account" aria-label=preset.label on:submit=submit>
            <div class="field">
                <span class="line">
                    <label class="grow" for="key">
                        {if key_page.is_some() { "API key" } else { "API key (optional)" }}
                    </label>
                    {key_page}
                </span>
                {input("key", "password", form.key)}
            </div>
            {field("Address", address)}
            {field("Model", model)}
            <datalist id="model-ids">{move || ids().collect_view()}</datalist>
            <details>
                <summary>"Extra headers"</summary>
                <textarea
                    aria-label="Extra headers"
                    placeholder="Name: value"
                    spellcheck="false"
                    bind:value=form.headers
                >
                </textarea>
            </details>
            <label class="line">
                <input type="checkbox" bind:checked=form.make_default />
                "Make this the default model"
            </label>
            <div class="buttons">
                <button
                    type="submit"
                    class="button primary"
                    aria-disabled=move || running().to_string()
                >
                    "Connect"
                </button>
                {button("button", "Test connection", move || form.test(false))}
                <Show when=stored>{button("button danger", "Remove", move || form.remove())}</Show>
            </div>
            <div role="status">{move || form.result()}</div>
        </form>
    }
    .into_any()
}

impl Form {
    fn new(app: App, provider: Provider) -> Self {
        let settings = app.settings.get_untracked().unwrap_or_default();
        let Account { address, key, headers } = settings.account(provider);
        let default = settings.model.clone().filter(|model| model.provider == provider);
        let suggested = provider.preset().models.first().map(|id| id.to_string());
        Form {
            app,
            provider,
            catalogue: Catalogue::load(&settings, provider),
            key: RwSignal::new(key),
            address: RwSignal::new(address),
            headers: RwSignal::new(
                headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect(),
            ),
            make_default: RwSignal::new(settings.model.is_none() || default.is_some()),
            model: RwSignal::new(default.map(|model| model.id).or(suggested).unwrap_or_default()),
            check: RwSignal::default(),
        }
    }

    fn account(self) -> Result<Account, String> {
        let account = Account {
            address: self.address.get_untracked().trim().into(),
            key: self.key.get_untracked().trim().into(),
            headers: parse_headers(&self.headers.get_untracked())?,
        };
        if format::web_url(account.address_for(self.provider)).is_none() {
            return Err("Enter the server's address, starting with https:// or http://.".into());
        }
        if account.needs_setup(self.provider) {
            return Err("Paste an API key.".into());
        }
        Ok(account)
    }

    /// Nothing is saved before it has worked, so a mistyped key never replaces a good one.
    fn test(self, save: bool) {
        if matches!(self.check.get_untracked(), Check::Running) {
            return;
        }
        let account = match self.account() {
            Ok(account) => account,
            Err(problem) => return self.check.set(Check::Invalid(problem)),
        };
        let (id, make_default) = (self.model.get_untracked(), self.make_default.get_untracked());
        self.check.set(Check::Running);
        spawn_local(async move {
            match self.try_model(id.trim(), &account).await {
                Ok((model, text)) if save => {
                    self.save(account, make_default.then_some(model), text)
                }
                Ok((_, text)) => self.pass("The connection works", text),
                Err(error) => _ = self.check.try_set(Check::Failed(error)),
            }
        });
    }

    async fn try_model(
        self,
        id: &str,
        account: &Account,
    ) -> Result<(ModelName, String), ModelError> {
        let id = match id {
            "" => {
                self.catalogue.fetch(self.provider, account.clone()).await?.ok_or(ModelError {
                    kind: ModelErrorKind::MissingModel,
                    message: "The server lists no models. Add one to it, or type a model's name."
                        .into(),
                })?
            }
            id => id.to_owned(),
        };
        self.model.try_set(id.clone());
        let model = ModelName { provider: self.provider, id: id.clone() };
        let request = Request::TestModel { model: model.clone(), account: account.clone() };
        let (_, tier): (ModelInfo, Tier) = ask_provider(request).await?;
        Ok((model, format!("{id} answered, and gets the {} tier.", tier.name())))
    }

    fn pass(self, title: &'static str, text: String) {
        self.check.try_set(Check::Passed { title, text });
    }

    fn save(self, account: Account, default: Option<ModelName>, text: String) {
        self.check.try_set(Check::Untried);
        self.app.change_settings(
            |settings| {
                settings.accounts.insert(self.provider, account);
                settings.model = default.or(settings.model.take());
            },
            move || self.pass("Saved", text + " Go to a page and ask in the side panel."),
        );
    }

    fn save_untested(self) {
        let id = self.model.get_untracked().trim().to_owned();
        let default = (self.make_default.get_untracked() && !id.is_empty())
            .then_some(ModelName { provider: self.provider, id });
        match self.account() {
            Ok(account) => self.save(account, default, "The connection has not worked yet.".into()),
            Err(problem) => self.check.set(Check::Invalid(problem)),
        }
    }

    fn remove(self) {
        self.app.change_settings(
            |settings| {
                settings.accounts.remove(&self.provider);
                settings.model.take_if(|model| model.provider == self.provider);
            },
            move || {
                for text in [self.key, self.address, self.headers] {
                    text.try_set(String::new());
                }
                self.pass("Removed", "Its key and address are forgotten.".into());
            },
        );
    }

    fn result(self) -> Option<AnyView> {
        let check = self.check.get();
        let anyway = matches!(check, Check::Failed(_))
            .then(|| button("button small", "Save anyway", move || self.save_untested()));
        let (class, icon, title, text) = match check {
            Check::Untried => return None,
            Check::Running => ("banner", Icon::Spinner, "Testing…", String::new()),
            Check::Passed { title, text } => ("banner good", Icon::Check, title, text),
            Check::Invalid(text) => ("banner problem", Icon::Warning, "Check the form", text),
            Check::Failed(error) => {
                ("banner problem", Icon::Warning, headline(error.kind), error.message)
            }
        };
        let text = view! { <p class="stack"><b>{title}</b><span>{text}</span></p> };
        Some(view! { <div id="result" class=class>{icon.view()}{text}{anyway}</div> }.into_any())
    }
}

fn headline(kind: ModelErrorKind) -> &'static str {
    match kind {
        ModelErrorKind::ServerDown => "The server is not answering",
        ModelErrorKind::OriginRefused => "The server refuses this extension",
        ModelErrorKind::BadKey => "The key was not accepted",
        ModelErrorKind::MissingModel => "The model was not found",
        ModelErrorKind::OutOfCredit => "The account is out of credit",
        ModelErrorKind::Temporary { .. } => "The provider is busy",
        _ => "The test failed",
    }
}

fn parse_headers(text: &str) -> Result<BTreeMap<String, String>, String> {
    let header = |(number, line): (usize, &str)| {
        line.split_once(':')
            .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
            .filter(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic()))
            .ok_or(format!("Write line {} of the extra headers as Name: value.", number + 1))
    };
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(header).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_allow_blank_lines_and_name_a_bad_one() {
        let headers = parse_headers("\r\n Referer : https://a.test \r\n").unwrap();
        assert_eq!(headers["Referer"], "https://a.test");
        assert!(parse_headers("A: b\n\nno colon").unwrap_err().contains("line 3"));
    }
}
