//! `call`, `run` and `replay`.

use std::{fs, process::Stdio};

use outrigger_tests::{
    PATIENCE, Reply, ScriptedModel, Site,
    client::{Finished, User},
    manual,
};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Child,
    time::timeout,
};

use crate::{
    fixtures::{PNG, click, form, message, private, reference, save},
    processes,
};

/// A private browser that commands reach with `--profile private`.
struct Kept {
    user: User,
    launcher: Child,
}

impl Kept {
    async fn start() -> Self {
        let user = User::default();
        let mut launcher =
            user.outrigger(&["launch"]).args(private()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(launcher.stdout.take().unwrap()).lines();
        assert!(lines.next_line().await.unwrap().unwrap().starts_with("Ready"));
        Self { user, launcher }
    }

    async fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(self.user.outrigger(arguments).env("OUTRIGGER_PROFILE", "private")).await
    }

    async fn call(&self, tool: &str, arguments: Value) -> Finished {
        self.run(&["call", tool, &arguments.to_string()]).await
    }

    async fn end(mut self) {
        processes::signal(self.launcher.id().unwrap(), "INT");
        self.launcher.wait().await.unwrap();
        processes::assert_nothing_is_left(&self.user).await;
    }
}

#[tokio::test]
async fn successive_calls_share_their_tab_and_refs() {
    let (site, kept) = (Site::start(), Kept::start().await);
    let snapshot = kept.call("navigate", json!({"url": form(&site)})).await.ok();
    kept.call("act", click("No such button")).await.fails_with("No such button");
    kept.call("act", click(&reference(&snapshot, "Save"))).await.ok();
    assert_eq!(site.posts().len(), 1);

    let printed = kept.call("screenshot", json!({"format": "png"})).await.ok();
    assert!(printed.contains("1280 by"), "{printed}");
    let path = printed.lines().last().unwrap().strip_prefix("Saved ").unwrap();
    assert!(fs::read(path).unwrap().starts_with(PNG));
    let result: Value = kept.run(&["call", "--json", "screenshot"]).await.ok().parse().unwrap();
    assert_eq!(result["status"], "done");
    assert!(fs::exists(result["files"][0].as_str().unwrap()).unwrap());

    let sign_up = site.page("/join", "<form method=post action=/joined><button>Sign up</button>");
    for line in manual::commands("mcp.md").iter().filter(|line| line.starts_with("outrigger call"))
    {
        let mut shell = kept.user.program("sh");
        shell.args(["-c", &line.replace("http://localhost:3000", &sign_up)]);
        Finished::of(shell.env("OUTRIGGER_PROFILE", "private")).await.ok();
    }
    site.wait_for_post("/joined").await;
    kept.end().await;
}

#[tokio::test]
async fn every_command_in_the_manual_has_its_options() {
    let user = User::default();
    let lines = ["mcp.md", "relay.md"].map(manual::commands).concat();
    assert!(lines.len() > 10, "{lines:#?}");
    for line in lines {
        // An unknown word is an error before `--help` is reached.
        let help = Finished::of(user.program("sh").args(["-c", &format!("{line} --help")])).await;
        assert!(help.ok().contains("Usage: outrigger"), "{line}");
    }
}

#[tokio::test]
async fn run_shows_its_steps_and_succeeds_only_when_the_job_is_done() {
    let (site, kept) = (Site::start(), Kept::start().await);
    let run = async |url: &str, replies: [Reply; 2]| {
        let model = ScriptedModel::replies(replies);
        model.set_scope(json!({"sites": [], "change": true, "submit": true}));
        let (name, address) = (model.name().to_string(), model.address());
        let options = ["--url", url, "--model", &name, "--base-url", &address, "--tier", "large"];
        let mut command =
            kept.user.outrigger(&["run", "Save or send the form", "--profile", "private"]);
        let finished =
            Finished::of(command.args(options).env("OUTRIGGER_API_KEY", "test-key\n")).await;
        assert_eq!(model.site().posts()[0].header("authorization"), Some("Bearer test-key"));
        finished
    };

    let saved =
        run(&form(&site), [Reply::call("act", save("Ada")), Reply::text("Ada is saved.")]).await;
    assert!(saved.stderr.contains("Save"), "{saved:?}");
    assert!(saved.ok().contains("Ada is saved."));

    let unsent =
        run(&message(&site), [Reply::call("act", click("Send")), Reply::text("Sent!")]).await;
    assert_eq!(unsent.code, Some(1), "{unsent:?}");
    assert_eq!(site.posts().iter().map(|post| &post.path).collect::<Vec<_>>(), ["/save"]);
    kept.end().await;
}

#[tokio::test]
async fn replay_takes_values_as_text_and_fails_at_a_step_that_fails() {
    let (site, kept) = (Site::start(), Kept::start().await);
    let procedure = "\u{feff}name: Add\r\nparams: [who]\r\nsteps:\r\n\
        - {action: fill, target: Name, value: \"{{who}}\"}\r\n- {action: click, target: Save}\r\n";
    fs::write(kept.user.path("work/add.yaml"), procedure).unwrap();
    let replay = async |url: &str| {
        kept.run(&["replay", "add.yaml", "--json", "--url", url, "--set", "who=a=b: {c}"]).await
    };

    let done = replay(&form(&site)).await;
    assert!(done.stderr.contains("Save"), "{done:?}");
    assert_eq!(done.ok().parse::<Value>().unwrap()["status"], "done");
    assert_eq!(site.requests_to("/save")[0].field("name"), "a=b: {c}");
    replay(&message(&site)).await.fails_with("\"status\":\"failed\"");
    kept.end().await;
}

#[tokio::test]
async fn an_approval_is_asked_for_on_a_terminal() {
    let (site, kept) = (Site::start(), Kept::start().await);
    let open = json!({"url": message(&site)});
    kept.call("navigate", open.clone()).await.ok();
    let command = format!("outrigger call --profile private act '{}'", click("Send"));
    for (typed, sent) in [("\n", 0), ("y\n", 1)] {
        let mut terminal = kept.user.program("script");
        terminal.args(["--quiet", "--return", "--command", &command, "/dev/null"]);
        let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut screen = BufReader::new(terminal.stdout.take().unwrap());
        let mut shown = Vec::new();
        while !shown.ends_with(b"Allow?") {
            let read =
                timeout(PATIENCE, screen.read_until(b'?', &mut shown)).await.unwrap().unwrap();
            assert!(read > 0, "{}", String::from_utf8_lossy(&shown));
        }
        assert!(String::from_utf8_lossy(&shown).contains("Hello"));
        let mut keyboard = terminal.stdin.take().unwrap();
        keyboard.write_all(typed.as_bytes()).await.unwrap();
        assert_eq!(terminal.wait().await.unwrap().success(), sent == 1);
        assert_eq!(site.posts().len(), sent);
    }
    kept.call("navigate", open).await.ok();
    kept.run(&["call", "--yes", "act", &click("Send").to_string()]).await.ok();
    assert_eq!(site.posts().len(), 2);
    kept.end().await;
}

#[tokio::test]
async fn bad_input_is_named_without_a_browser() {
    let user = User::default();
    for (command, cause) in [
        (&["call", "clik"][..], "The tools are act, "),
        (&["call", "navigate", "{url: x}"], "not valid JSON"),
        (&["call", "--json", "navigate", "{"], "\"status\":\"failed\""),
        (&["replay", "missing.yaml"], "Could not open missing.yaml"),
        (&["replay", "-", "--set", "who"], "is not NAME=VALUE"),
        (&["call", "list_tabs"], "Run `outrigger install`"),
        (&["run", " "], "The task is empty"),
        (&["run", "Go", "--model", "gpt"], "is not PROVIDER/ID"),
    ] {
        user.run(command).await.fails_with(cause);
    }
}

#[tokio::test]
async fn completions_and_the_list_of_tools_are_printed() {
    let user = User::default();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(user.run(&["completions", shell]).await.ok().contains("user-data-dir"));
    }
    assert!(user.run(&["tools", "navigate"]).await.ok().contains("\"url\""));
}
