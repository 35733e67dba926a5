//! The tools that read a page.

use protocol::{
    intent::Candidate,
    output::Output,
    page::{Article, Budget, Hits, Purpose, Reach, Request, Start},
    target::{Ref, quote},
    tools::browser::{Find, InspectElement, ReadPage, Snapshot},
};

use super::{
    attachment::{self, Contents},
    passages, pdf,
};
use crate::{
    call::Call,
    failure::{Failure, Result},
    page::{
        frame::Frame,
        view::{DEFAULT_BUDGET, heading},
    },
};

const SMALLEST_BUDGET: usize = 150;
const LARGEST_BUDGET: usize = 2_000_000;
const READING_TOKENS: usize = 3000;
const PASSAGE_TOKENS: usize = 1200;
const HITS_SHOWN: usize = 12;
const MOST_CANDIDATES: usize = 60;

/// Models often send an empty string for an argument that they mean to leave out.
pub fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn bounded(tokens: usize) -> usize {
    tokens.clamp(SMALLEST_BUDGET, LARGEST_BUDGET)
}

fn bad_cursor(cursor: &str) -> Failure {
    Failure::invalid(format!(
        "{} is not a cursor of this page. Call again without one.",
        quote(cursor)
    ))
}

pub async fn snapshot(call: &Call<'_>, arguments: Snapshot) -> Result<String> {
    let budget = arguments
        .max_tokens
        .map(bounded)
        .map_or(DEFAULT_BUDGET, |most| Budget { usual: most, most });
    let (cursor, target) = (given(&arguments.cursor), given(&arguments.target));
    if cursor.or(target).is_none() {
        return call.current_snapshot(budget).await;
    }
    let top = call.page().await?;
    let (frame, start) = match (cursor, target) {
        (Some("top"), None) | (None, None) => (top, Start::Top),
        (Some("top") | None, Some(target)) => {
            let found = call.locate(&top, &target.parse()?, Purpose::Look, Reach::None).await?;
            match found.aim.control.role.as_str() {
                "iframe" => (call.inside(&found.frame, found.aim.element).await?, Start::Top),
                _ => (found.frame, Start::Element(found.aim.element)),
            }
        }
        (Some(cursor), _) => {
            let number = Ref(cursor.parse().map_err(|_| bad_cursor(cursor))?);
            (
                call.issuer(&top, number).await?.ok_or_else(|| bad_cursor(cursor))?,
                Start::Cursor(number),
            )
        }
    };
    call.snapshot(&frame, start, budget).await
}

pub async fn find(call: &Call<'_>, Find { query }: Find) -> Result<String> {
    let top = call.page().await?;
    let (mut best, mut total, mut frames) = (Vec::new(), 0, vec![top]);
    while let Some(frame) = frames.pop() {
        let hits: Hits = match call.ask(&frame, Request::Find { query: query.clone() }).await {
            Err(_) if !frame.is_top() => continue,
            hits => hits?,
        };
        frames.extend(
            call.children(&frame, &hits.frames.iter().collect::<Vec<_>>())
                .await
                .into_iter()
                .flatten(),
        );
        total += hits.total;
        best.extend(hits.best);
    }
    best.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut lines: Vec<String> = best.into_iter().take(HITS_SHOWN).map(|(_, line)| line).collect();
    match total {
        0 => lines.push(format!(
            "Nothing on the page matches {}. Try other words, or take a snapshot.",
            quote(&query)
        )),
        _ if total > lines.len() => {
            lines.push(format!("[{} weaker matches left out]", total - lines.len()))
        }
        _ => {}
    }
    Ok(lines.join("\n"))
}

pub async fn read_page(call: &Call<'_>, arguments: ReadPage) -> Result<Output> {
    let (heading, blocks) = match &arguments.file {
        Some(name) => match attachment::contents(call, name).await? {
            Contents::Blocks(blocks) => (name.clone(), blocks),
            Contents::Picture(image) => {
                return Ok(Output {
                    images: vec![image],
                    ..Output::done(format!("{name}, an image."))
                });
            }
        },
        None => page_blocks(call).await?,
    };
    let blocks = passages::split_long(blocks);
    let budget = |default| bounded(arguments.max_tokens.unwrap_or(default)) - SMALLEST_BUDGET / 2;
    let first = given(&arguments.cursor)
        .map(|cursor| {
            cursor
                .parse()
                .ok()
                .filter(|first| *first < blocks.len())
                .ok_or_else(|| bad_cursor(cursor))
        })
        .transpose()?;
    let body = match (given(&arguments.query), first) {
        (Some(query), None) => passages::matching(&blocks, query, budget(PASSAGE_TOKENS)),
        (_, first) => passages::page(&blocks, first.unwrap_or(0), budget(READING_TOKENS)),
    };
    Ok(Output::done(format!("{heading}\n\n{body}")))
}

/// The current page's heading and Markdown.
async fn page_blocks(call: &Call<'_>) -> Result<(String, Vec<String>)> {
    let top = call.page().await?;
    let article = article(call, &top).await?;
    let blocks = if article.pdf { pdf::blocks(call, &top).await? } else { article.blocks };
    Ok((heading(&article.title, &top.url), blocks))
}

/// A frame's Markdown, with that of its readable frames in place.
async fn article(call: &Call<'_>, frame: &Frame) -> Result<Article> {
    let mut article: Article = call.ask(frame, Request::Markdown).await?;
    let slots = if article.pdf { Vec::new() } else { std::mem::take(&mut article.frames) };
    let children =
        call.children(frame, &slots.iter().map(|(_, slot)| slot).collect::<Vec<_>>()).await;
    for ((at, _), child) in slots.iter().zip(children).rev() {
        let inner = match child {
            Ok(child) => Box::pin(self::article(call, &child)).await.ok(),
            Err(_) => None,
        };
        article.blocks.splice(
            at..at,
            inner.map_or_else(
                || vec!["\n\n[A frame here cannot be read.]".into()],
                |inner| inner.blocks,
            ),
        );
    }
    Ok(article)
}

pub async fn inspect(
    call: &Call<'_>,
    InspectElement { target, highlight }: InspectElement,
) -> Result<String> {
    let found = call.find(&call.page().await?, &target.parse()?, Purpose::Attached).await?;
    call.ask(&found.frame, Request::Inspect { element: found.element, highlight }).await
}

pub async fn performance(call: &Call<'_>) -> Result<String> {
    call.ask(&call.page().await?, Request::Metrics).await
}

pub async fn candidates(call: &Call<'_>) -> Result<Vec<Candidate>> {
    let (mut all, mut frames) = (Vec::new(), vec![call.page().await?]);
    while let Some(frame) = frames.pop() {
        let limit = MOST_CANDIDATES - all.len();
        let Ok((found, slots)) =
            call.ask::<(Vec<Candidate>, Vec<_>)>(&frame, Request::Candidates { limit }).await
        else {
            continue;
        };
        all.extend(found.into_iter().take(limit));
        if all.len() < MOST_CANDIDATES {
            frames.extend(
                call.children(&frame, &slots.iter().collect::<Vec<_>>())
                    .await
                    .into_iter()
                    .flatten(),
            );
        }
    }
    Ok(all)
}
