//! Shows Markdown as elements, never as HTML text.

mod tree;

use leptos::prelude::*;
use tree::{Kind, Node};
use url::Url;

use crate::{
    format::{host, web_url},
    widgets::{after_paint, copy_button},
};

/// A reply that arrives in one burst is built over several frames.
const BLOCKS_PER_FRAME: usize = 40;

/// As `text` grows, only the blocks that changed are built again, so a selection survives.
pub fn markdown(text: impl Fn() -> String + Send + Sync + 'static) -> impl IntoView {
    let blocks = Memo::new(move |_| tree::parse(&text()));
    let allowed = RwSignal::new(BLOCKS_PER_FRAME);
    let is_behind = Memo::new(move |_| blocks.read().len() > allowed.get());
    Effect::new(move || {
        let next = allowed.get() + BLOCKS_PER_FRAME;
        if is_behind.get() {
            after_paint(move || _ = allowed.try_set(next));
        }
    });
    let built = move || blocks.read().iter().take(allowed.get()).cloned().collect::<Vec<_>>();
    view! {
        <div class="markdown" aria-busy=move || is_behind.get().then_some("true")>
            <For
                each=move || built().into_iter().enumerate()
                key=|block| block.clone()
                children=|(_, block)| node(block)
            />
        </div>
    }
}

fn node(node: Node) -> AnyView {
    match node {
        Node::Text(text) => text.into_any(),
        Node::Code(code) => view! { <code>{code}</code> }.into_any(),
        Node::CodeBlock(code) => view! {
            <div class="code-block">
                <pre tabindex="0">{code.clone()}</pre>
                {copy_button("Copy code", move || code.clone())}
            </div>
        }
        .into_any(),
        Node::Break => view! { <br /> }.into_any(),
        Node::Rule => view! { <hr /> }.into_any(),
        Node::Task { done } => (if done { "☑ " } else { "☐ " }).into_any(),
        Node::Element(Kind::Link(url), children) => link(url, children),
        Node::Element(Kind::List { start: Some(1) }, items) if items.iter().all(is_choice) => {
            view! { <ol class="choices">{items.into_iter().map(choice).collect_view()}</ol> }
                .into_any()
        }
        Node::Element(kind, children) => element(kind, nodes(children)),
    }
}

/// A numbered list of open tasks is a question's choices, which the user can tick.
fn is_choice(item: &Node) -> bool {
    matches!(item, Node::Element(_, inside) if inside.first() == Some(&Node::Task { done: false }))
}

fn choice(item: Node) -> impl IntoView {
    view! { <li><label><input type="checkbox" />{tree::plain_text(&[item])}</label></li> }
}

fn nodes(children: Vec<Node>) -> Vec<AnyView> {
    children.into_iter().map(node).collect()
}

fn element(kind: Kind, inside: Vec<AnyView>) -> AnyView {
    match kind {
        Kind::Paragraph => view! { <p dir="auto">{inside}</p> }.into_any(),
        Kind::Heading { major } => view! { <h2 class:minor=!major>{inside}</h2> }.into_any(),
        Kind::Quote => view! { <blockquote>{inside}</blockquote> }.into_any(),
        Kind::List { start: None } => view! { <ul>{inside}</ul> }.into_any(),
        Kind::List { start } => view! { <ol start=start>{inside}</ol> }.into_any(),
        Kind::Item => view! { <li>{inside}</li> }.into_any(),
        Kind::Emphasis => view! { <em>{inside}</em> }.into_any(),
        Kind::Strong => view! { <strong>{inside}</strong> }.into_any(),
        Kind::Struck => view! { <s>{inside}</s> }.into_any(),
        Kind::Table => {
            view! { <div class="table" tabindex="0"><table>{inside}</table></div> }.into_any()
        }
        Kind::Row => view! { <tr>{inside}</tr> }.into_any(),
        Kind::Cell { header: true, align } => view! { <th class=align>{inside}</th> }.into_any(),
        Kind::Cell { align, .. } => view! { <td class=align>{inside}</td> }.into_any(),
        Kind::Plain | Kind::Link(_) => inside.into_any(),
    }
}

/// The real host follows the link, unless its text already starts with that very origin.
fn link(url: Url, children: Vec<Node>) -> AnyView {
    let text = tree::plain_text(&children);
    let origin = url.origin().ascii_serialization();
    let evident = text.starts_with(&origin)
        && url.username().is_empty()
        && web_url(&text).is_some_and(|shown| shown == url);
    let real_host = (!evident).then(|| view! { <bdi class="host">{host(&url).to_owned()}</bdi> });
    view! {
        <a href=url.to_string() title=url.to_string() target="_blank" rel="noopener noreferrer">
            <bdi>{nodes(children)}</bdi>
            {real_host}
        </a>
    }
    .into_any()
}
