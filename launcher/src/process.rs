//! The browser's process and its debugging pipes.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, PipeReader, PipeWriter},
    path::Path,
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

pub use system::is_root;

use crate::{Error, Options, Result};

/// How long a browser that was asked to close has to save its profile before it is killed.
const GRACE: Duration = Duration::from_secs(10);
const LOG_LINES: usize = 40;

/// A browser process. Dropping it waits for it to exit, then kills whatever is left of it.
pub(crate) struct Process {
    child: Child,
    log: Arc<Mutex<VecDeque<String>>>,
}

impl Process {
    /// Returns the process with the pipes that carry its replies and our commands.
    pub fn spawn(executable: &Path, options: &Options) -> Result<(Self, PipeReader, PipeWriter)> {
        let (their_commands, commands) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let mut command = Command::new(executable);
        command.args(options.arguments()).envs(options.env.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = system::spawn(command, &options.url, their_commands, their_replies)
            .map_err(Error::at(executable))?;

        let log = Arc::new(Mutex::new(VecDeque::new()));
        let stderr = child.stderr.take().expect("stderr is piped");
        let tail = log.clone();
        thread::spawn(move || {
            for line in BufReader::new(stderr).split(b'\n').map_while(io::Result::ok) {
                let mut tail = tail.lock().unwrap();
                if tail.len() == LOG_LINES {
                    tail.pop_front();
                }
                tail.push_back(String::from_utf8_lossy(&line).into_owned());
            }
        });
        Ok((Process { child, log }, replies, commands))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The last lines of its standard error.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().make_contiguous().join("\n")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let deadline = Instant::now() + GRACE;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        system::kill(&mut self.child);
        let _ = self.child.wait();
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;

    use command_fds::{CommandFdExt, FdMapping};
    use rustix::process::{Pid, Signal, geteuid, kill_process_group};

    use super::{Child, Command, PipeReader, PipeWriter, io};

    pub fn is_root() -> bool {
        geteuid().is_root()
    }

    pub fn spawn(
        mut command: Command,
        url: &str,
        commands: PipeReader,
        replies: PipeWriter,
    ) -> io::Result<Child> {
        let pipes = vec![
            FdMapping { parent_fd: commands.into(), child_fd: 3 },
            FdMapping { parent_fd: replies.into(), child_fd: 4 },
        ];
        // A group of its own lets us end its helpers with it, and keeps Ctrl-C for us to handle.
        command.fd_mappings(pipes).map_err(io::Error::other)?.process_group(0);
        command.args(["--", url]).spawn()
    }

    pub fn kill(child: &mut Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    use super::{Child, Command, PipeReader, PipeWriter, io};

    pub fn is_root() -> bool {
        false
    }

    #[allow(unsafe_code)]
    pub fn spawn(
        mut command: Command,
        url: &str,
        commands: PipeReader,
        replies: PipeWriter,
    ) -> io::Result<Child> {
        let handles = [commands.as_raw_handle(), replies.as_raw_handle()];
        for handle in handles {
            // SAFETY: The pipes own these handles and outlive the call.
            let done =
                unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) };
            if done == 0 {
                return Err(io::Error::last_os_error());
            }
        }
        let [read, write] = handles.map(|handle| handle as usize);
        command.arg(format!("--remote-debugging-io-pipes={read},{write}"));
        command.args(["--", url]).spawn()
    }

    pub fn kill(child: &mut Child) {
        let _ = child.kill();
    }
}
