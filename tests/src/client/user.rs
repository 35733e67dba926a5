//! Someone who installs and runs the built program, in a home folder of their own.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use launcher::Options;
use outrigger::home::{HOME_VARIABLE, Home};
use protocol::panel::{Client, Clients, Request};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{process::Command, time::timeout};

use super::Mcp;
use crate::{Browser, PATIENCE, eventually, paths};

pub struct User(TempDir);

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub async fn of(command: &mut Command) -> Self {
        let output = timeout(PATIENCE * 2, command.output()).await.expect("it ends").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Returns what a command that must succeed printed.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Checks that the command failed, and named `cause`.
    #[track_caller]
    pub fn fails_with(&self, cause: &str) {
        let named = self.stdout.contains(cause) || self.stderr.contains(cause);
        assert!(self.code != Some(0) && named, "expected {cause:?}: {self:#?}");
    }
}

impl Default for User {
    fn default() -> Self {
        let user = Self(tempfile::Builder::new().prefix("user-").tempdir().unwrap());
        for folder in ["work", "tmp"] {
            fs::create_dir(user.path(folder)).unwrap();
        }
        user
    }
}

impl User {
    /// A path in their home folder. Commands run in `work`, and keep temporary files in `tmp`.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn state(&self) -> Home {
        Home::new(self.path(".outrigger"))
    }

    /// Any program, with this user's folders and with `outrigger` on the path.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            [paths::root().join("dist")].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.current_dir(self.path("work")).stdin(Stdio::null()).kill_on_drop(true);
        command.env("PATH", std::env::join_paths(folders).unwrap());
        command.env("HOME", self.0.path()).env("TMPDIR", self.path("tmp"));
        for variable in [HOME_VARIABLE, "OUTRIGGER_PROFILE", "OUTRIGGER_SESSION", "XDG_CONFIG_HOME"]
        {
            command.env_remove(variable);
        }
        command
    }

    pub fn outrigger(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(paths::program());
        command.args(arguments);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.outrigger(arguments)).await
    }

    /// Starts their everyday browser, in which the program is installed.
    pub async fn browser(&self) -> Browser {
        self.browser_with(|_| {}).await
    }

    pub async fn browser_with(&self, prepare: impl FnOnce(&mut Options)) -> Browser {
        let known = self.state().profiles().unwrap().len();
        let browser = Browser::start_with(|options| {
            options.env.push((HOME_VARIABLE.into(), self.state().path().into()));
            prepare(options);
            let mut install = self.outrigger(&["install", "--user-data-dir"]);
            let output = install.arg(options.profile.path()).as_std_mut().output().unwrap();
            assert!(output.status.success(), "{output:?}");
        })
        .await;
        let recorded = async || (self.state().profiles().unwrap().len() > known).then_some(());
        eventually("the host", recorded).await;
        browser
    }

    /// Starts `outrigger mcp` for a client that calls itself `name`, and pairs it in `browser`.
    pub async fn paired_mcp(&self, browser: &Browser, name: &str, options: &[&str]) -> Mcp {
        let mut mcp = Mcp::start(self.outrigger(&["mcp"]).args(options), name).await;
        tokio::join!(mcp.done("get_agent_state", json!({})), Self::pair(browser, true));
        mcp
    }

    /// Waits for a client to ask for pairing, answers as the panel would, and returns it.
    pub async fn pair(browser: &Browser, allow: bool) -> Client {
        let client = Self::client(browser, |client| client.pairing_code.is_some()).await;
        browser.request::<Value>(Request::Pair { client: client.id.clone(), allow }).await;
        client
    }

    /// Waits for the panel to list a client that passes `test`.
    pub async fn client(browser: &Browser, test: impl Fn(&Client) -> bool) -> Client {
        eventually("a client in the panel", async || {
            let listed: Clients = browser.request(Request::Clients).await;
            listed.clients.into_iter().find(&test)
        })
        .await
    }
}
