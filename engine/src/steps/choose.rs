//! `select`, for native selects and for the dropdowns that pages build themselves.

use protocol::{
    page::{Entry, Operation, Options, Problem, Purpose, Reach, Request, Scroll},
    step::Action,
    target::{comparable, quote},
};

use super::{Run, keyboard::keystrokes};
use crate::{
    browser::{now, sleep},
    failure::{Failure, Result},
    page::{keys::Chord, locate::Located, settle::Patience},
};

/// How long an empty list is watched for options that the probe did not see coming.
const OPTIONS_MS: f64 = 1500.0;
const MOST_SCREENS: usize = 60;

impl Run<'_> {
    pub(super) async fn select(&self) -> Result<String> {
        let wanted = self.required_value("the option")?;
        let control = self.locate(&self.required_target()?, Purpose::Edit, Reach::Keyboard).await?;
        if control.aim.entry == Entry::Select {
            return self.choose_native(control, wanted).await;
        }
        let line = control.aim.line.clone();
        let mut options = self.options(&control, wanted).await?;
        if options.matches.is_empty() {
            options = self.open(&control, wanted).await?;
        }
        let option = match options.matches.as_slice() {
            [only] => only,
            [] => {
                let names: Vec<String> = options.names.iter().map(|name| quote(name)).collect();
                let options =
                    if names.is_empty() { "none appeared".into() } else { names.join(", ") };
                return Err(
                    Problem::NoOption { field: line, wanted: quote(wanted), options }.into()
                );
            }
            several => {
                let candidates: Vec<&str> =
                    several.iter().map(|option| option.line.as_str()).collect();
                return Err(Failure::Ambiguous {
                    target: quote(wanted),
                    total: several.len(),
                    candidates: candidates.join("\n"),
                });
            }
        };
        let option = self.call.aim(&control.frame, option.element, Reach::Press).await?;
        // Anything but a real option may be a command, such as Delete in a menu.
        let action =
            if option.aim.control.role == "option" { Action::Select } else { Action::Click };
        let option = self
            .click_as(option, action, Some(wanted).filter(|_| action == Action::Select))
            .await?;
        self.confirm_choice(&control, &option, wanted).await?;
        Ok(format!("Selected {} in {line}.", quote(wanted)))
    }

    pub(super) async fn choose_native(&self, select: Located, wanted: &str) -> Result<String> {
        let select = self.clear(select, Action::Select, Some(wanted)).await?;
        // Its options may depend on an earlier step, and still be on their way.
        let choose = async || {
            Ok((
                self.arm(&select).await?,
                self.operate_last(&select, Operation::Choose(wanted.into())).await?,
            ))
        };
        let is_first = !self.call.acted.get();
        let (mark, chosen) = if is_first { choose().await } else { self.patiently(choose).await }?;
        self.conclude(&select, mark, Patience::Caused, false).await?;
        match self.read_back(&select).await {
            Some(held) if held.value != chosen && !chosen.is_empty() => {
                Err(Failure::Unknown(format!(
                    "{} was set to {}, and then went back to {}.",
                    select.aim.line,
                    quote(&chosen),
                    quote(&held.value)
                )))
            }
            _ => Ok(format!(
                "Selected {} in {}.",
                quote(if chosen.is_empty() { wanted } else { &chosen }),
                select.aim.line
            )),
        }
    }

    async fn options(&self, control: &Located, wanted: &str) -> Result<Options> {
        let opened = self.record.borrow().opened;
        self.call
            .ask(
                &control.frame,
                Request::Options { control: control.aim.element, wanted: wanted.into(), opened },
            )
            .await
    }

    /// Opens the list, and brings the option into it by typing or scrolling.
    async fn open(&self, control: &Located, wanted: &str) -> Result<Options> {
        let mut options = self.options(control, wanted).await?;
        if options.names.is_empty() {
            self.click_as(
                self.call.aim(&control.frame, control.origin.0, Reach::Press).await?,
                Action::Click,
                None,
            )
            .await?;
            self.record.borrow_mut().opened = true;
            options = self.options(control, wanted).await?;
        }
        self.record.borrow_mut().opened = true;
        if let Some(search) = options.search.filter(|_| options.matches.is_empty()) {
            let search = self.call.aim(&control.frame, search, Reach::Keyboard).await?;
            return self.filter(control, search, wanted, options.names).await;
        }
        if options.names.is_empty() {
            options = self.await_options(control, wanted).await?;
        }
        let names = options.names.clone();
        for _ in 0..MOST_SCREENS {
            let Some(element) = options.scroller.filter(|_| options.matches.is_empty()) else {
                break;
            };
            let operation = Operation::Scroll(Scroll::Screens { down: 1.0, right: 0.0 });
            self.call
                .ask::<String>(&control.frame, Request::Operate { element, operation })
                .await?;
            options = self.options(control, wanted).await?;
        }
        Ok(Options { names, ..options })
    }

    /// Types the option's name. On a miss the field gets its old text back.
    async fn filter(
        &self,
        control: &Located,
        search: Located,
        wanted: &str,
        unfiltered: Vec<String>,
    ) -> Result<Options> {
        let search = self.clear(search, Action::Type, Some(wanted)).await?;
        let before = self.read_back(&search).await.unwrap_or_default().value;
        let mut options = Options::default();
        // A service that finds nothing for "Paris, France" may know "Par".
        let start: String = wanted.chars().take(3).collect();
        for query in [wanted].into_iter().chain((start != wanted).then_some(start.as_str())) {
            self.retype(&search, query).await?;
            options = self.await_options(control, wanted).await?;
            if !options.matches.is_empty() {
                return Ok(options);
            }
        }
        self.retype(&search, &before).await?;
        options.names.extend(
            unfiltered.into_iter().filter(|name| !options.names.contains(name)).collect::<Vec<_>>(),
        );
        Ok(options)
    }

    async fn retype(&self, search: &Located, text: &str) -> Result<()> {
        let mark = self.arm(search).await?;
        self.operate(search, Operation::Focus(protocol::page::Caret::SelectAll)).await?;
        // One insertion and one real key start a single search, where each key would start its own.
        let (head, last) = text.split_at(text.char_indices().last().map_or(0, |(at, _)| at));
        let head = (!head.is_empty())
            .then(|| protocol::page::Input::Text(head.replace(['\r', '\n'], " ")));
        let last = match last.chars().next().filter(|c| !c.is_control()) {
            Some(c) => keystrokes(c, true),
            None => Chord::parse("Backspace")?.press(),
        };
        if !text.is_empty()
            || self.read_back(search).await.is_some_and(|held| !held.value.is_empty())
        {
            self.call.send(search, head.into_iter().chain(last).collect()).await?;
        }
        self.conclude(search, mark, Patience::Caused, false).await.map(drop)
    }

    async fn await_options(&self, control: &Located, wanted: &str) -> Result<Options> {
        let deadline = now() + OPTIONS_MS;
        loop {
            let options = self.options(control, wanted).await?;
            let is_busy = options.names.iter().all(|name| name.ends_with(['…', '.']));
            if !options.matches.is_empty() || !is_busy || now() > deadline {
                return Ok(options);
            }
            sleep(50).await;
        }
    }

    /// A dropdown shows its choice, or at least closes.
    async fn confirm_choice(
        &self,
        control: &Located,
        option: &Located,
        wanted: &str,
    ) -> Result<()> {
        let still_open = self
            .call
            .ask(&control.frame, Request::Visible(option.aim.element))
            .await
            .unwrap_or(false);
        let Some(held) = self.read_back(control).await.filter(|_| still_open) else {
            return Ok(());
        };
        let is_marked = self
            .read_back(option)
            .await
            .is_some_and(|option| option.checked == Some(true) || option.selected);
        if is_marked || comparable(&(held.value + &held.around)).contains(&comparable(wanted)) {
            return Ok(());
        }
        Err(Failure::Ineffective(format!(
            "{} was clicked, but {} does not show it as chosen.",
            option.aim.line, control.aim.line
        )))
    }
}
