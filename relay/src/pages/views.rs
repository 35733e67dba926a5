//! The pages' markup. maud escapes every value that goes into it.

use std::time::{Duration, UNIX_EPOCH};

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};
use protocol::procedure::Draft;

use super::DASHBOARD;
use crate::{
    Error,
    limits::{NAME_CHARS, SHORTEST_PASSWORD},
    store::Token,
};

pub struct Dashboard<'a> {
    pub visitor: &'a Token,
    pub origin: &'a str,
    /// Each with whether it is connected.
    pub browsers: Vec<(bool, Token)>,
    pub clients: Vec<Token>,
    pub procedures: Vec<Draft>,
    pub news: Option<News>,
}

pub enum News {
    Token(String),
    Problem(Error),
}

fn page(title: &str, class: &str, contents: Markup) -> Html<String> {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Outrigger relay" }
                link rel="stylesheet" href="/style.css";
            }
            body { main class=(class) { (contents) } }
        }
    };
    Html(document.into_string())
}

fn problem(error: &Error) -> Markup {
    html! { p.problem role="alert" { (error) } }
}

pub fn sign_in(for_browser: bool, name: &str, error: Option<&Error>) -> Html<String> {
    let contents = html! {
        h1 { "Sign in to the relay" }
        p.muted {
            @if for_browser { "This connects your browser. It will ask you before a remote agent first uses it." }
            @else { "The relay's owner creates the accounts." }
        }
        @if let Some(error) = error { (problem(error)) }
        form.stack method="post" {
            label { "Name"
                input #name name="name" value=(name) autocomplete="username" autocapitalize="none"
                    required autofocus[name.is_empty()];
            }
            label { "Password"
                input #password name="password" type="password" autocomplete="current-password"
                    required autofocus[!name.is_empty()];
            }
            button.primary { "Sign in" }
        }
    };
    page("Sign in", "narrow", contents)
}

pub fn dashboard(dashboard: &Dashboard) -> Html<String> {
    let contents = html! {
        header.line {
            h1.grow { "Outrigger relay" }
            span.muted { (dashboard.visitor.account.name) }
            (revoke(dashboard.visitor, "Sign out"))
        }
        @if let Some(News::Problem(error)) = &dashboard.news { (problem(error)) }
        (browsers(dashboard)) (clients(dashboard)) (procedures(&dashboard.procedures)) (password())
    };
    page("Dashboard", "wide", contents)
}

fn revoke(token: &Token, label: &str) -> Markup {
    html! {
        form method="post" action="/dashboard/revoke" {
            button name="token" value=(token.id) aria-label={ (label) " " (token.name) } { (label) }
        }
    }
}

fn browsers(Dashboard { browsers, origin, .. }: &Dashboard) -> Markup {
    let encoded =
        |name: &str| url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>();
    html! {
        section #browsers {
            h2 { "Browsers" }
            p.muted { "Sign one in from the extension's Options → Cloud, with " code { (origin) } "." }
            ul { @for (connected, browser) in browsers {
                li.line {
                    span.dot.on[*connected] {}
                    span.grow {
                        b { (browser.name) } " "
                        span.muted { @if *connected { "Connected" } @else { "Not connected" } }
                        br; code { (origin) "/mcp?browser=" (encoded(&browser.name)) }
                    }
                    (revoke(browser, "Revoke"))
                }
            } }
        }
    }
}

fn clients(Dashboard { clients, news, .. }: &Dashboard) -> Markup {
    let date =
        |token: &Token| httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_millis(token.created));
    html! {
        section #clients {
            h2 { "Client tokens" }
            p.muted { "Give each agent a token of its own, and a browser's address from above." }
            @if let Some(News::Token(token)) = news {
                p.news role="status" {
                    "Copy this header now. It is not shown again." br;
                    code { "Authorization: Bearer " span #token { (token) } }
                }
            }
            ul { @for client in clients {
                li.line {
                    span.grow { b { (client.name) } " " span.muted { (date(client)) } }
                    (revoke(client, "Revoke"))
                }
            } }
            form.line method="post" action=(DASHBOARD) {
                input #client .grow name="name" aria-label="The agent's name"
                    placeholder="The agent's name" maxlength=(NAME_CHARS) required;
                button.primary { "Create token" }
            }
        }
    }
}

fn procedures(procedures: &[Draft]) -> Markup {
    html! {
        section #procedures {
            h2 { "Synced procedures" }
            p.muted { "Browsers keep these in step if sync is on in their Options → Cloud." }
            ul { @for draft in procedures {
                li { details {
                    summary { b { (draft.name) } " " span.muted { (draft.domain) } }
                    pre { (draft.body) }
                } }
            } }
        }
    }
}

fn password() -> Markup {
    html! {
        section {
            h2 { "Password" }
            p.muted { "Changing it signs out every browser and revokes every token." }
            form.line method="post" action="/dashboard/password" {
                input #current .grow name="current" type="password" aria-label="Current password"
                    placeholder="Current password" autocomplete="current-password" required;
                input #new .grow name="new" type="password" aria-label="New password"
                    placeholder="New password" autocomplete="new-password"
                    minlength=(SHORTEST_PASSWORD) required;
                button { "Change" }
            }
        }
    }
}
