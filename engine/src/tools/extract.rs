//! `extract`: rows for a dataset, from one page or from several.

use protocol::{
    file::Dataset,
    output::{Output, Status},
    page::{ExtractKind, Purpose, Reach, Request, Rows, Scene},
    step::{Action, Step},
    text::{clip, estimate_tokens},
    tools::browser::Extract,
};

use super::read::given;
use crate::{
    call::Call,
    failure::{Failure, Result},
    page::link::show_ribbon,
    steps::Run,
};

const DEFAULT_PAGES: usize = 50;
/// Rows that cost no more than this are all shown, since a choice among them needs every one.
const WHOLE_TOKENS: usize = 2000;
const PREVIEW_TOKENS: usize = 700;
const TEXT_CHARACTERS: usize = 8000;
/// With less time than this left, another page is not begun.
const PAGE_MS: u32 = 5000;

pub async fn run(call: &Call<'_>, arguments: Extract) -> Result<Output> {
    let mut all = page_rows(call, &arguments).await?;
    let mut notes: Vec<String> = all.note.take().into_iter().collect();
    if let Some(next) = given(&arguments.next) {
        notes.push(follow(call, &arguments, next, &mut all).await);
    }
    let name = format!("{:?}", arguments.kind).to_lowercase();
    let width = all.rows.iter().map(Vec::len).fold(all.columns.len(), usize::max);
    all.rows.iter_mut().for_each(|row| row.resize(width, String::new()));
    let dataset = Dataset {
        name,
        columns: distinct(all.columns, width),
        rows: all.rows,
        partial: all.partial,
    };
    let text = match arguments.kind {
        ExtractKind::Text | ExtractKind::Html | ExtractKind::Value => {
            clip(&dataset.rows.concat().join("\n\n"), TEXT_CHARACTERS)
        }
        _ => preview(&dataset, arguments.max_tokens),
    };
    notes.into_iter().for_each(|note| call.note(note));
    Ok(Output { dataset: Some(dataset), ..Output::done(text) })
}

async fn page_rows(call: &Call<'_>, arguments: &Extract) -> Result<Rows> {
    let top = call.page().await?;
    let kind = arguments.kind;
    if matches!(kind, ExtractKind::Table | ExtractKind::List) {
        // A hidden tab draws no new rows as it scrolls unless the debugger wakes it.
        top.tab.attach().await.ok();
    }
    let ask = async |frame, root| {
        call.ask::<Rows>(
            &frame,
            Request::Extract { kind, root, ms: call.ms_left().saturating_sub(PAGE_MS) },
        )
        .await
    };
    if let Some(target) = given(&arguments.target) {
        let locate =
            async |purpose| call.locate(&top, &target.parse()?, purpose, Reach::None).await;
        let found = match kind {
            // A field of that name comes first, and then text that holds the words.
            ExtractKind::Value => match locate(Purpose::Edit).await {
                Err(Failure::Missing { .. }) => locate(Purpose::Look).await,
                field => field,
            },
            _ => locate(Purpose::Look).await,
        }?;
        return match found.aim.control.role.as_str() {
            "iframe" => ask(call.inside(&found.frame, found.aim.element).await?, None).await,
            _ => ask(found.frame, Some(found.aim.element)).await,
        };
    }
    let none_here = match ask(top.clone(), None).await {
        Err(failure @ Failure::Page(_)) => failure,
        rows => return rows,
    };
    let scene: Scene = call.ask(&top, Request::Scene { labels: false, whole: true }).await?;
    show_ribbon(&top);
    for frame in
        call.children(&top, &scene.frames.iter().collect::<Vec<_>>()).await.into_iter().flatten()
    {
        if let Ok(rows) = ask(frame, None).await {
            return Ok(rows);
        }
    }
    Err(none_here)
}

/// Adds the rows of each next page. Returns a sentence on where it stopped.
async fn follow(call: &Call<'_>, arguments: &Extract, next: &str, all: &mut Rows) -> String {
    let step = Step { timeout: Some("0".into()), ..Step::new(Action::Click, Some(next), None) };
    let mut last = all.rows.clone();
    for pages in 1.. {
        if pages >= arguments.max_pages.unwrap_or(DEFAULT_PAGES) || call.ms_left() < PAGE_MS * 2 {
            all.partial = true;
            return format!(
                "Stopped after {pages} pages, and there may be more. Click {next} and extract \
                 again to go on."
            );
        }
        let clicked = Box::pin(Run::new(call, &step, None).perform()).await;
        call.report(clicked.as_ref().map_or_else(Failure::status, |_| Status::Done));
        let page = match clicked {
            Err(Failure::Missing { .. }) if pages == 1 => {
                return format!("Read 1 page: nothing matches {next}.");
            }
            Err(
                Failure::Missing { .. }
                | Failure::Page(
                    protocol::page::Problem::Disabled(_) | protocol::page::Problem::Hidden(_),
                ),
            ) => return format!("Read all {pages} pages."),
            Err(failure) => Err(failure),
            Ok(_) => page_rows(call, arguments).await,
        };
        match page {
            Ok(page) if page.rows == last => {
                return format!("Read {pages} pages, after which {next} brought nothing new.");
            }
            Ok(page) => last = merge(all, page, &last),
            Err(failure) => {
                all.partial = true;
                return format!("Stopped after {pages} pages. {failure}");
            }
        }
    }
    String::new()
}

/// Adds a page's rows under the columns known so far, and returns them as they came.
fn merge(all: &mut Rows, page: Rows, last: &[Vec<String>]) -> Vec<Vec<String>> {
    // "Load more" keeps the earlier rows on the page.
    let fresh = page.rows.strip_prefix(last).unwrap_or(&page.rows);
    let (known, theirs) = (
        distinct(all.columns.clone(), all.columns.len()),
        distinct(page.columns.clone(), page.columns.len()),
    );
    let place = |(name, given): (&String, &String)| {
        known.iter().position(|column| column == name).unwrap_or_else(|| {
            all.columns.push(given.clone());
            all.columns.len() - 1
        })
    };
    let places: Vec<usize> = theirs.iter().zip(&page.columns).map(place).collect();
    for row in fresh {
        let mut cells = vec![String::new(); all.columns.len()];
        places.iter().zip(row).for_each(|(at, cell)| cells[*at].clone_from(cell));
        all.rows.push(cells);
    }
    all.partial |= page.partial;
    page.rows
}

/// Gives every column a name of its own, which JSON needs.
fn distinct(mut columns: Vec<String>, width: usize) -> Vec<String> {
    columns.resize(width, String::new());
    let mut names: Vec<String> = Vec::new();
    for (at, column) in columns.into_iter().enumerate() {
        let base = if column.is_empty() { format!("column {}", at + 1) } else { column };
        let mut candidates =
            [base.clone()].into_iter().chain((2..).map(|count| format!("{base} {count}")));
        names.extend(candidates.find(|name| !names.contains(name)));
    }
    names
}

fn preview(dataset: &Dataset, max_tokens: Option<usize>) -> String {
    let line = |cells: &Vec<String>| {
        cells.iter().map(|cell| clip(cell, 120).replace('\n', " ")).collect::<Vec<_>>().join(" | ")
    };
    let within = |budget: usize| -> Vec<String> {
        let mut spent = 0;
        let fits = |line: &String| {
            spent += estimate_tokens(line);
            spent <= budget
        };
        dataset.rows.iter().map(line).take_while(fits).collect()
    };
    let (mut shown, count) = (within(max_tokens.unwrap_or(WHOLE_TOKENS)), dataset.rows.len());
    if shown.len() < count && max_tokens.is_none() {
        shown = within(PREVIEW_TOKENS);
    }
    let partial = if dataset.partial { " This is partial: the source has more." } else { "" };
    let first = if shown.len() < count {
        format!(" The user has them all, and max_tokens shows you more. The first {}:", shown.len())
    } else {
        String::new()
    };
    format!(
        "Collected {count} row{}.{partial}{first}\n{}\n{}",
        if count == 1 { "" } else { "s" },
        line(&dataset.columns),
        shown.join("\n")
    )
}
