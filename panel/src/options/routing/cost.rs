//! The cap on a task, and the prices that the user enters.

use leptos::prelude::*;
use protocol::{
    provider::ModelName,
    routing::{Cap, Price},
    settings::Settings,
};

use crate::{
    app::App,
    widgets::{Icon, icon_button},
};

/// `None` for an empty field. Commas may only group thousands, since elsewhere one may be a point.
fn amount(typed: &str) -> Result<Option<f64>, String> {
    let text: String = typed.chars().filter(|c| !c.is_whitespace() && *c != '$').collect();
    let whole = text.split('.').next().unwrap_or_default();
    let grouped =
        !whole.starts_with("0,") && whole.split(',').skip(1).all(|group| group.len() == 3);
    let number = text.replace(',', "").parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0);
    match number {
        _ if text.is_empty() => Ok(None),
        Some(number) if grouped => Ok(Some(number)),
        _ => Err(format!("“{}” is not an amount. Write it like 2.5 or 500,000.", typed.trim())),
    }
}

pub fn cap(app: App, settings: Memo<Settings>) -> AnyView {
    let problem = RwSignal::new(None);
    let field = move |id,
                      label,
                      get: fn(Cap) -> Option<f64>,
                      set: fn(&mut Cap, Option<f64>),
                      least: f64| {
        let change = move |event| {
            let parsed = amount(&event_target_value(&event)).and_then(|limit| match limit {
                Some(limit) if limit < least => {
                    Err(format!("That cap must be at least {least}, or empty."))
                }
                limit => Ok(limit),
            });
            problem.set(parsed.clone().err());
            if let Ok(limit) = parsed {
                app.change_settings(|settings| set(&mut settings.routing.cap, limit), || {});
            }
        };
        let shown = Memo::new(move |_| {
            get(settings.read().routing.cap).map(|n| n.to_string()).unwrap_or_default()
        });
        view! {
            <label class="field grow">
                <span>{label}</span>
                <input
                    id=id
                    type="text"
                    inputmode="decimal"
                    placeholder="No limit"
                    prop:value=shown
                    on:change=change
                />
            </label>
        }
    };
    let tokens = field(
        "cap-tokens",
        "Tokens",
        |cap| cap.tokens.map(|n| n as f64),
        |cap, n| cap.tokens = n.map(|n| n as u64),
        1000.0,
    );
    let dollars = field(
        "cap-dollars",
        "US dollars, where the cost is known",
        |cap| cap.dollars,
        |cap, n| cap.dollars = n,
        0.01,
    );
    view! {
        <div class="line">{tokens}{dollars}</div>
        <p class="error" role="alert">{problem}</p>
    }
    .into_any()
}

fn price([input, cached, output]: [String; 3]) -> Result<Price, String> {
    let missing = "Give the prices of both input and output.";
    let input = amount(&input)?.ok_or(missing)?;
    Ok(Price {
        input,
        cached: amount(&cached)?.unwrap_or(input),
        output: amount(&output)?.ok_or(missing)?,
    })
}

pub fn prices(app: App, settings: Memo<Settings>, models: Memo<Vec<ModelName>>) -> AnyView {
    let default = settings.get_untracked().model.map(|model| model.to_string());
    let (model, problem) = (RwSignal::new(default.unwrap_or_default()), RwSignal::new(None));
    let fields = [(); 3].map(|()| RwSignal::new(String::new()));
    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let name = model.get_untracked().trim().parse::<ModelName>();
        let entry =
            name.and_then(|name| Ok((name, price(fields.map(|field| field.get_untracked()))?)));
        problem.set(entry.clone().err());
        if let Ok((name, price)) = entry {
            let clear = move || fields.iter().for_each(|field| _ = field.try_set(String::new()));
            app.change_settings(|s| _ = s.routing.prices.insert(name.to_string(), price), clear);
        }
    };
    let row = move |(name, Price { input, cached, output }): (String, Price)| {
        let label = name.clone();
        let remove = move || app.change_settings(|s| _ = s.routing.prices.remove(&name), || {});
        view! {
            <li class="line">
                <code class="grow clip">{label}</code>
                <small>{format!("${input} input, ${cached} cached, ${output} output")}</small>
                {icon_button(Icon::Trash, "Remove", remove)}
            </li>
        }
    };
    let input = |(label, field): (&'static str, RwSignal<String>)| {
        view! {
            <input
                type="text"
                inputmode="decimal"
                aria-label=label
                placeholder=label
                bind:value=field
            />
        }
    };
    let suggestion = |model: ModelName| view! { <option value=model.to_string()></option> };
    view! {
        <ul id="prices" class="items">
            {move || settings.get().routing.prices.into_iter().map(row).collect_view()}
        </ul>
        <form class="price" on:submit=add>
            <input
                type="text"
                list="priced"
                aria-label="Model"
                placeholder="PROVIDER/ID"
                spellcheck="false"
                bind:value=model
            />
            <datalist id="priced">
                {move || models.get().into_iter().map(suggestion).collect_view()}
            </datalist>
            {["Input", "Cached", "Output"].into_iter().zip(fields).map(input).collect_view()}
            <button type="submit" class="button">"Add"</button>
        </form>
        <p class="error" role="alert">{problem}</p>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_read_as_people_type_it_or_refused() {
        assert_eq!(amount(" $ 1,250.50 "), Ok(Some(1250.5)));
        assert_eq!(amount("500\u{a0}000"), Ok(Some(500_000.0)));
        assert_eq!(amount(" "), Ok(None));
        for typed in ["2,5", "0,125", "-1", "inf", "1.000.000", "lots"] {
            assert!(amount(typed).unwrap_err().contains(typed));
        }
    }
}
