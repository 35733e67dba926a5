//! How to start a user's browser again the way that it last ran.

use std::{
    collections::BTreeMap,
    env,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::error::{At, Result};

/// Switches that belong to one run: they open a control port, or a particular window.
const NOT_REPEATED: [&str; 5] =
    ["--remote-", "--app", "--incognito", "--no-startup-window", "--restart"];

/// MCP clients start their servers without these. A browser that lacks them finds no display, or
/// no keyring and so none of the user's logins.
const DESKTOP: [&str; 9] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DESKTOP_SESSION",
    "DISPLAY",
    "KDE_SESSION_VERSION",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CONFIG_HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restart {
    pub program: PathBuf,
    pub switches: Vec<String>,
    folder: Option<PathBuf>,
    desktop: BTreeMap<String, String>,
    /// With `started`, this identifies the process that ran the host.
    pid: u32,
    started: u64,
}

impl Restart {
    /// Describes the browser that started this process.
    pub(crate) fn of_parent() -> Option<Self> {
        let mut system = System::new();
        let mut pid = process(&mut system, Pid::from_u32(std::process::id()))?.parent()?;
        // On Windows the browser starts a host through the command interpreter.
        if let shell = process(&mut system, pid)?
            && shell.name().eq_ignore_ascii_case("cmd.exe")
        {
            pid = shell.parent()?;
        }
        let browser = process(&mut system, pid)?;
        let arguments: Vec<_> = browser.cmd().iter().map(|word| word.to_string_lossy()).collect();
        Some(Self {
            program: browser.exe()?.to_owned(),
            switches: switches(&arguments),
            folder: browser.cwd().map(PathBuf::from),
            desktop: DESKTOP
                .iter()
                .filter_map(|&name| Some((name.into(), env::var(name).ok()?)))
                .collect(),
            pid: pid.as_u32(),
            started: browser.start_time(),
        })
    }

    pub(crate) fn is_running(&self) -> bool {
        process(&mut System::new(), Pid::from_u32(self.pid)).is_some_and(|process| {
            process.start_time() == self.started && process.status() != ProcessStatus::Zombie
        })
    }

    /// The browser is the user's own, so it outlives this process and its Ctrl-C.
    pub(crate) fn start(&self) -> Result<()> {
        let mut command = Command::new(&self.program);
        command.args(&self.switches).env_remove(crate::KEY_VARIABLE);
        command.envs(self.desktop.iter().filter(|(name, _)| env::var_os(name).is_none()));
        let folder = self.folder.clone().filter(|folder| folder.is_dir()).unwrap_or(".".into());
        let data =
            self.switches.iter().filter_map(|s| s.strip_prefix("--user-data-dir=")).next_back();
        // The browser would make a new, empty profile in place of one that has been deleted.
        if let Some(data) = data.map(|data| folder.join(data)) {
            data.metadata().at(&data)?;
        }
        command.current_dir(folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        tokio::process::Command::from(command).spawn().map(drop).at(&self.program)
    }
}

fn process(system: &mut System, pid: Pid) -> Option<&Process> {
    let always = sysinfo::UpdateKind::Always;
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_exe(always)
        .with_cmd(always)
        .with_cwd(always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    system.process(pid)
}

/// The switches of a command line, without the pages that it opened.
fn switches(arguments: &[impl AsRef<str>]) -> Vec<String> {
    let words: Vec<String> = match arguments {
        // On Linux the browser rewrites its arguments as one line, with spaces between them.
        [line] => {
            line.as_ref().split(" --").skip(1).map(|word| format!("--{}", bare(word))).collect()
        }
        _ => arguments.iter().map(|word| word.as_ref().to_owned()).collect(),
    };
    let repeated = |word: &String| {
        word.starts_with("--") && !NOT_REPEATED.iter().any(|start| word.starts_with(start))
    };
    words.into_iter().filter(repeated).collect()
}

/// Cuts off the addresses that follow a switch, whose value may itself hold spaces.
fn bare(switch: &str) -> String {
    let mut words = switch.split(' ');
    let first = words.next().unwrap_or_default();
    let value = |word: &&str| first.contains('=') && !word.contains(':');
    std::iter::once(first).chain(words.take_while(value)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_keeps_the_profile_and_drops_pages_and_control_ports() {
        let words = [
            "/opt/chrome",
            "--remote-debugging-port=9222",
            "--no-first-run",
            "page.html",
            "--profile-directory=Profile 1",
            "https://example.com/pay",
        ];
        let kept = ["--no-first-run", "--profile-directory=Profile 1"];
        assert_eq!(switches(&words), kept);
        assert_eq!(switches(&[words.join(" ")]), kept);
    }
}
