//! Follows a call on a terminal: steps and questions on stderr, the result on stdout.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use anyhow::Result;
use protocol::{
    approval::{Approval, Decision},
    output::Output,
};
use tokio::sync::mpsc;

use crate::{
    artifacts::{Artifacts, saved_rows},
    client::{Call, Event},
    wording,
};

/// A reader that has left, such as `head`, is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let printed = match stdout.is_terminal() {
        true => writeln!(stdout, "{}", wording::printable(text)),
        false => writeln!(stdout, "{text}"),
    };
    printed.or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    })
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Goes on listening while a question is open, because the panel may answer it first.
pub async fn follow(mut call: Call, yes: bool, show_steps: bool) -> Output {
    let mut keyboard = None;
    let mut open: Option<Approval> = None;
    loop {
        let typed = async { keyboard.get_or_insert_with(typed_lines).recv().await };
        let event = tokio::select! {
            event = call.next() => event,
            line = typed, if open.is_some() => {
                if let Some(approval) = open.take() {
                    let decision = decide(&line.unwrap_or_default(), approval.card.grantable);
                    call.answer(&approval, decision);
                }
                continue;
            }
        };
        match event {
            Event::Reply(output) => return output,
            Event::Pairing(code) => eprintln!("{}", wording::pairing(&code)),
            Event::Progress(text) if show_steps => eprintln!("{}", wording::one_line(&text)),
            Event::Progress(_) => {}
            Event::Approval(approval) if yes => call.answer(&approval, Decision::Allow),
            Event::Approval(approval) => {
                // What was typed before this question is no answer to it.
                while keyboard.as_mut().is_some_and(|lines| lines.try_recv().is_ok()) {}
                let always = if approval.card.grantable { ", [a]lways" } else { "" };
                eprint!("\n{}\nAllow? [y]es{always}, [N]o: ", wording::card(&approval.card));
                open = Some(approval);
            }
        }
    }
}

fn typed_lines() -> mpsc::UnboundedReceiver<String> {
    let (sender, lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

fn decide(line: &str, grantable: bool) -> Decision {
    match line.trim().to_lowercase().as_str() {
        "y" | "yes" => Decision::Allow,
        "a" | "always" if grantable => Decision::AlwaysAllow,
        _ => Decision::Deny,
    }
}

/// A file that cannot be saved fails the command, but the text of the result is still printed.
pub fn report(output: &Output, artifacts: &Artifacts, json: bool) -> Result<ExitCode> {
    let images: crate::Result<Vec<_>> = output.images.iter().map(|i| artifacts.image(i)).collect();
    let rows = output.dataset.as_ref().map(|dataset| artifacts.dataset(dataset)).transpose();
    let saved_images = images.as_deref().unwrap_or_default();
    let row_files = rows.as_ref().ok().and_then(Option::as_ref);
    if json {
        let files: Vec<_> = saved_images.iter().chain(row_files.into_iter().flatten()).collect();
        let Output { status, text, dataset, .. } = output;
        let result =
            serde_json::json!({"status": status, "text": text, "files": files, "dataset": dataset});
        print(&result.to_string())?;
    } else {
        let mut lines = vec![output.text.clone()];
        lines.extend(saved_images.iter().map(|path| format!("Saved {}", path.display())));
        lines.extend(output.dataset.as_ref().zip(row_files).map(|(rows, at)| saved_rows(rows, at)));
        print(&lines.join("\n"))?;
    }
    images?;
    rows?;
    Ok(if output.is_error() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_yes_allows() {
        assert_eq!(decide(" Y \r", false), Decision::Allow);
        assert_eq!(decide("a", true), Decision::AlwaysAllow);
        for line in ["", "n", "a", "yn"] {
            assert_eq!(decide(line, false), Decision::Deny);
        }
    }
}
