//! Files chosen, pasted or dropped into the draft.

use leptos::{html, prelude::*, task::spawn_local};
use protocol::file::File;
use web_sys::{ClipboardEvent, DataTransfer, Event};

use super::session::Session;
use crate::{
    files,
    widgets::{Icon, focus, icon_button},
};

/// As base64, this still fits in one message to the worker, which the browser caps at 64 MiB.
const MAX_MEGABYTES: usize = 32;

pub fn attach_button(session: Session) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let browse = move || _ = input.get().map(|input| input.click());
    let chosen = move |_| {
        if let Some(input) = input.get() {
            attach(session, files::in_list(input.files()));
            input.set_value("");
        }
    };
    view! {
        <input type="file" multiple hidden node_ref=input on:change=chosen />
        {icon_button(Icon::Attach, "Attach files", browse)}
    }
}

pub fn chips(session: Session) -> impl IntoView {
    let files = session.draft.files;
    let chip = move |(place, file): (usize, &File)| {
        let remove = move || {
            files.write().remove(place);
            session.draft.save_enclosures();
            focus("message");
        };
        view! {
            <span class="chip file">
                {Icon::File.view()}<span class="clip">{file.name.clone()}</span>
                {icon_button(Icon::Close, "Remove file", remove)}
            </span>
        }
    };
    move || files.read().iter().enumerate().map(chip).collect_view()
}

/// Office programs copy a picture of the selection beside its text; the text is what was meant.
pub fn take_paste(session: Session, event: &ClipboardEvent) {
    let is_text = |data: &DataTransfer| {
        ["text/plain", "text/html"].iter().all(|kind| data.types().includes(&(*kind).into(), 0))
    };
    take_transfer(session, event, event.clipboard_data().filter(|data| !is_text(data)));
}

/// Takes the files of a paste or a drop, and leaves any other kind to the browser.
pub fn take_transfer(session: Session, event: &Event, data: Option<DataTransfer>) {
    let files = files::in_list(data.and_then(|data| data.files()));
    if !files.is_empty() {
        event.prevent_default();
        attach(session, files);
    }
}

fn attach(session: Session, files: Vec<web_sys::File>) {
    *session.draft.reading.write() += 1;
    spawn_local(async move {
        for file in files {
            if let Err(problem) = add(session.draft.files, file).await {
                session.app.report(problem);
            }
        }
        session.draft.save_enclosures();
        *session.draft.reading.write() -= 1;
    });
    focus("message");
}

async fn add(files: RwSignal<Vec<File>>, file: web_sys::File) -> Result<(), String> {
    let name = file.name();
    let held: usize = files.read_untracked().iter().map(|file| file.base64.len() / 4 * 3).sum();
    if held as f64 + file.size() > (MAX_MEGABYTES << 20) as f64 {
        return Err(format!(
            "{name} was not attached: a message can carry {MAX_MEGABYTES} MB of files. Choose a \
            smaller one."
        ));
    }
    let file = files::read(&file).await?;
    files.update(|files| {
        let name = unused_name(&name, |name| files.iter().any(|file| file.name == name));
        files.push(File { name, ..file });
    });
    Ok(())
}

/// The agent knows files by name, and every pasted screenshot is called image.png.
fn unused_name(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let numbered = (2..).map(|number| format!("{stem} ({number}){extension}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_name_is_numbered_before_its_extension() {
        let taken = |name: &str| ["a.png", "a (2).png", "notes"].contains(&name);
        let names = ["a.png", "notes", "b.png"].map(|name| unused_name(name, taken));
        assert_eq!(names, ["a (3).png", "notes (2)", "b.png"]);
    }
}
