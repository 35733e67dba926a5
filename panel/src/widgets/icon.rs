//! Line icons on a 20 by 20 grid.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Attach,
    Back,
    Check,
    Chevron,
    Close,
    Cloud,
    Copy,
    Down,
    Download,
    Edit,
    Eye,
    File,
    Globe,
    History,
    Info,
    Key,
    Lock,
    Pause,
    Pin,
    Play,
    Plug,
    Plus,
    Record,
    Retry,
    Send,
    Settings,
    Shield,
    Spinner,
    Stop,
    Tools,
    Trash,
    Warning,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Icon::Attach => "M14.5 7v6a4.5 4.5 0 0 1-9 0V5.5a3 3 0 0 1 6 0V13a1.5 1.5 0 0 1-3 0V7",
            Icon::Back => "M16 10H4m5-5-5 5 5 5",
            Icon::Check => "m4 10.5 4 4 8-9",
            Icon::Chevron => "m6 8 4 4 4-4",
            Icon::Close => "m5 5 10 10M15 5 5 15",
            Icon::Cloud => "M6 15.5a3.5 3.5 0 0 1-.4-7 4.5 4.5 0 0 1 8.8 0 3.5 3.5 0 0 1-.4 7z",
            Icon::Copy => "M7 7h10v10H7zM13 7V3H3v10h4",
            Icon::Down => "M10 4v12m-5-5 5 5 5-5",
            Icon::Download => "M10 3v10M6 9l4 4 4-4M4 17h12",
            Icon::Edit => "m3 17 1-4L14 3l3 3L7 16zM12 5l3 3",
            Icon::Eye => "M2 10c4-7 12-7 16 0-4 7-12 7-16 0zm6 0a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
            Icon::File => "M5 2h6l4 4v12H5zm6 0v4h4",
            Icon::Globe => {
                "M3 10a7 7 0 1 0 14 0 7 7 0 1 0-14 0h14m-7-7c-4 4-4 10 0 14 4-4 4-10 0-14"
            }
            Icon::History => "M3 10a7 7 0 1 0 14 0 7 7 0 1 0-14 0m7-4v4l3 2",
            Icon::Info => "M3 10a7 7 0 1 0 14 0 7 7 0 1 0-14 0m7 0v3m0-6v.1",
            Icon::Key => "M3 13.5a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M9 11l8-8m-3 3 2.5 2.5",
            Icon::Lock => "M4 9h12v8H4zm3 0V6a3 3 0 0 1 6 0v3",
            Icon::Pause => "M7 5v10m6-10v10",
            Icon::Pin => "M7 3h6v5l2 4H5l2-4zm3 9v5",
            Icon::Play => "m6 4 10 6-10 6z",
            Icon::Plug => "M7 2v4m6-4v4M5 6h10v3A5 5 0 0 1 5 9zm5 8v4",
            Icon::Plus => "M10 4v12M4 10h12",
            Icon::Record => {
                "M3 10a7 7 0 1 0 14 0 7 7 0 1 0-14 0m4.5 0a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0m1.5 0h2"
            }
            Icon::Retry => "M16 12a6.3 6.3 0 1 1-.5-5M16 3v4h-4",
            Icon::Send => "M10 16V4M5 9l5-5 5 5",
            Icon::Settings => {
                "M3 6h7m4 0h3M3 14h3m4 0h7M10 6a2 2 0 1 0 4 0 2 2 0 1 0-4 0m-4 8a2 2 0 1 0 4 0 2 \
                2 0 1 0-4 0"
            }
            Icon::Shield => "m10 2 6 3v5c0 4-3 6-6 8-3-2-6-4-6-8V5z",
            Icon::Spinner => "M10 3a7 7 0 1 1-7 7",
            Icon::Stop => "M6 6h8v8H6z",
            Icon::Tools => "M3 7h14v9H3zm4 0V4h6v3M3 11h14",
            Icon::Trash => "M3 6h14M8 6V3h4v3M5 6l1 11h8l1-11",
            Icon::Warning => "m10 3 8 14H2zm0 5v4m0 2.5v.1",
        }
    }

    pub fn view(self) -> AnyView {
        let class = match self {
            Icon::Spinner => "icon spin",
            Icon::Chevron => "icon chevron",
            Icon::Stop => "icon solid",
            _ => "icon",
        };
        view! {
            <svg class=class viewBox="0 0 20 20" aria-hidden="true"><path d=self.path() /></svg>
        }
        .into_any()
    }
}
