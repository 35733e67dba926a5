//! Options → Your data: export and import.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    backup::{BATCH_BYTES, Backup, MAX_FILE_MEGABYTES, Request, Review, Rows},
    panel,
};
use serde::de::{DeserializeOwned, IgnoredAny};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileReader, HtmlInputElement};

use super::group;
use crate::{
    app::App,
    files, format,
    widgets::{button, text_field},
    worker,
};

/// What the last attempt came to.
type Note = RwSignal<Option<Result<&'static str, String>>>;

pub fn section(_app: App, _place: Memo<String>) -> AnyView {
    view! {
        {group(
            "Export",
            "One file with your settings, memory, procedures, chats and activity log.",
            exporter(),
        )}
        {group(
            "Import",
            "An export, or a settings file such as {\"sensitiveHosts\": [\"hr.example.com\"]}. \
             You see what it holds first, and nothing of yours is deleted.",
            importer(),
        )}
    }
    .into_any()
}

async fn ask<T: DeserializeOwned>(request: Request) -> Result<T, String> {
    worker::request(panel::Request::Backup { request }).await
}

/// Runs `work`, and notes how it went.
fn attempt(note: Note, work: impl Future<Output = Result<&'static str, String>> + 'static) {
    note.set(Some(Ok("Working…")));
    spawn_local(async move { _ = note.try_set(Some(work.await)) });
}

fn notes(note: Note) -> impl IntoView {
    view! {
        <p role="status">{move || note.get()?.ok()}</p>
        <p class="error" role="alert">{move || note.get()?.err()}</p>
    }
}

fn exporter() -> impl IntoView {
    let (secrets, note) = (RwSignal::new(false), Note::default());
    view! {
        <label class="line">
            <input id="secrets" type="checkbox" bind:checked=secrets />
            <span>"Include API keys, in plain text, and saved logins, encrypted"</span>
        </label>
        <div>
            {button("button", "Export all data", move || attempt(note, export(secrets.get())))}
        </div>
        {notes(note)}
    }
}

async fn export(secrets: bool) -> Result<&'static str, String> {
    let backup: Backup = ask(Request::Export { secrets }).await?;
    let mut rows = Rows::new();
    loop {
        let after = rows.last().map(|(key, _)| key.clone()).unwrap_or_default();
        match ask::<Rows>(Request::ExportRows { after }).await? {
            batch if batch.is_empty() => break,
            batch => rows.extend(batch),
        }
    }
    let text = backup.to_file(rows);
    within_limit(text.len() as f64).map_err(|error| error + " Delete some chats first.")?;
    let name = format!("outrigger-{}.json", format::date(format::now()));
    files::save(&name, "application/json", &text);
    Ok("Exported to your downloads.")
}

fn within_limit(bytes: f64) -> Result<(), String> {
    match bytes > f64::from(MAX_FILE_MEGABYTES) * 1e6 {
        true => Err(format!("A file can hold at most {MAX_FILE_MEGABYTES} MB.")),
        false => Ok(()),
    }
}

/// A file that waits for the user's word.
#[derive(Clone)]
struct Offer {
    backup: Backup,
    rows: Rows,
    review: Review,
}

fn importer() -> impl IntoView {
    let (offer, note) = (RwSignal::new(None::<Offer>), Note::default());
    let choose = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // Otherwise choosing the same file again, once it is mended, would raise no event.
        input.set_value("");
        offer.set(None);
        attempt(note, async move {
            offer.try_set(Some(read(file).await?));
            Ok("")
        });
    };
    let review = move || offer.with(|offer| offer.as_ref().map(|offer| offer.review.clone()));
    view! {
        <input
            id="import"
            type="file"
            accept=".json,application/json"
            aria-label="File to import"
            on:change=choose
        />
        {move || review().map(|review| review_form(review, offer, note))}
        {notes(note)}
    }
}

async fn text_of(file: &File) -> Option<String> {
    let reader = FileReader::new().ok()?;
    let ended = js_sys::Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_text(file).ok()?;
    JsFuture::from(ended).await.ok()?;
    reader.result().ok()?.as_string()
}

async fn read(file: File) -> Result<Offer, String> {
    within_limit(file.size())?;
    let text = text_of(&file).await.ok_or("The file could not be read. Choose it again.")?;
    let (backup, rows) = Backup::from_file(&text)?;
    let mut review: Review = ask(Request::Review { backup: backup.clone() }).await?;
    for (kind, prefix) in [("Chats", "chat/"), ("Steps of the log", "log/")] {
        let count = rows.iter().filter(|(key, _)| key.starts_with(prefix)).count();
        review
            .additions
            .extend((count > 0).then(|| format!("{kind}, unless they are here: {count}")));
    }
    Ok(Offer { backup, rows, review })
}

fn review_form(review: Review, offer: RwSignal<Option<Offer>>, note: Note) -> impl IntoView {
    let passphrase = RwSignal::new(String::new());
    let choices: Vec<_> =
        review.choices.iter().map(|text| (text.clone(), RwSignal::new(false))).collect();
    let choice = |(text, ticked): (String, RwSignal<bool>)| {
        let tick = view! { <input type="checkbox" bind:checked=ticked /> };
        view! { <li><label class="line">{tick}<span>{text}</span></label></li> }
    };
    let ticks = (!choices.is_empty()).then(|| {
        view! {
            <p><b>"These come in only if you tick them"</b></p>
            <ul id="choices" class="items">{choices.iter().cloned().map(choice).collect_view()}</ul>
        }
    });
    let start = move || {
        let ticked =
            choices.iter().filter(|(_, ticked)| ticked.get()).map(|(text, _)| text.clone());
        let Some(file) = offer.get() else { return };
        let work = import(file, ticked.collect(), passphrase.get());
        attempt(note, async move {
            work.await?;
            offer.try_set(None);
            Ok("Imported.")
        });
    };
    let unlock =
        || text_field("passphrase", "Passphrase of the file's logins", "password", passphrase);
    let is_empty = review == Review::default();
    view! {
        <ul id="additions" class="items">
            {review.additions.into_iter().map(|text| view! { <li>{text}</li> }).collect_view()}
        </ul>
        <Show when=move || is_empty>
            <p class="empty">"The file holds nothing that is not here already."</p>
        </Show>
        {ticks}
        {review.needs_passphrase.then(unlock)}
        <div class="buttons">
            {(!is_empty).then(|| button("button primary", "Import", start))}
            {button("button", "Cancel", move || offer.set(None))}
        </div>
    }
}

async fn import(offer: Offer, confirmed: Vec<String>, passphrase: String) -> Result<(), String> {
    let Offer { backup, mut rows, .. } = offer;
    ask::<IgnoredAny>(Request::Import { backup, confirmed, passphrase }).await?;
    // A chat's header goes last, so that an import that is cut off shows no half chat.
    rows.sort_by_key(|(key, _)| key.starts_with("chat/"));
    let (mut rows, mut batch, mut bytes) = (rows.into_iter().peekable(), Rows::new(), 0);
    while let Some(row) = rows.next() {
        bytes += row.1.to_string().len();
        batch.push(row);
        if bytes >= BATCH_BYTES || rows.peek().is_none() {
            ask::<IgnoredAny>(Request::ImportRows { rows: std::mem::take(&mut batch) }).await?;
            bytes = 0;
        }
    }
    Ok(())
}
