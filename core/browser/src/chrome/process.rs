//! The part that depends on the platform: pipes on descriptors 3 and 4, and a process group.

use super::{
    error::LaunchError,
    flags::{Launch, flags},
    lookup::{find_browser, is_headless_shell},
    profile::{Profile, sweep_abandoned},
    sandbox,
};
use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, kill_process_group};
use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};
use tokio::{
    net::unix::pipe::{self, Receiver, Sender},
    process::{Child, Command},
    task::{JoinHandle, spawn_blocking},
    time::timeout,
};

const EXIT_PATIENCE: Duration = Duration::from_secs(2);
const DOWNLOADS_FOLDER: &str = "downloaded";
const LOG_FILE: &str = "stderr.log";
/// Chrome's GPU thread sets this. Adding a variable can move the environment and crash a thread that is reading it,
/// while replacing one cannot.
const VULKAN_DRIVERS: &str = "VK_ICD_FILENAMES";

/// Chrome ends when its pipe closes, which the kernel sees to even if this process is killed.
pub struct Process {
    child: Child,
    executable: PathBuf,
    sweep: JoinHandle<()>,
    profile: Profile,
    pub is_sandboxed: bool,
}

impl Process {
    pub fn start(launch: Launch) -> Result<(Self, Sender, Receiver), LaunchError> {
        let executable = find_browser(launch != Launch::Headed)?;
        let profile = Profile::create().map_err(|error| LaunchError::Profile(env::temp_dir(), error))?;
        let is_sandboxed = sandbox::is_worth_trying();
        match spawn(&executable, profile.path(), launch, is_sandboxed) {
            Ok((child, commands, messages)) => {
                let sweep = spawn_blocking(sweep_abandoned);
                Ok((Self { child, executable, sweep, profile, is_sandboxed }, commands, messages))
            }
            Err(error) => Err(LaunchError::Spawn(executable, error)),
        }
    }

    /// It is inside the profile, so it is as private, and goes with it.
    pub fn downloads_folder(&self) -> PathBuf {
        self.profile.path().join(DOWNLOADS_FOLDER)
    }

    /// Why Chrome gave no answer, in its own last words.
    pub fn start_failure(&self) -> LaunchError {
        let log = fs::read(self.profile.path().join(LOG_FILE)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        if self.is_sandboxed && sandbox::note_failure(&log) {
            return LaunchError::NoSandbox;
        }
        let lines: Vec<_> = log.lines().collect();
        let output = match lines[lines.len().saturating_sub(4)..].join(" ") {
            last if last.is_empty() => "It printed nothing.".into(),
            last => format!("It printed: {}", kit_util::text::clip(&last, 1500)),
        };
        LaunchError::NoAnswer { path: self.executable.clone(), output }
    }

    /// To be called once the pipe is closed.
    pub async fn finish(mut self) {
        let group = self.group();
        // A full Chrome must tidy files outside its profile. The shell has none, and takes 40 ms to wind down.
        let is_shell = is_headless_shell(&self.executable);
        if is_shell || timeout(EXIT_PATIENCE, self.child.wait()).await.is_err() {
            kill(group);
            let _ = self.child.wait().await;
        }
        let _ = (&mut self.sweep).await;
    }

    /// None once the child is reaped, when its id may belong to someone else.
    fn group(&self) -> Option<Pid> {
        Pid::from_raw(self.child.id()?.try_into().ok()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill(self.group());
    }
}

/// The whole group, since the executable is often a shell script around the browser.
fn kill(group: Option<Pid>) {
    if let Some(group) = group {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

fn spawn(
    executable: &Path,
    profile: &Path,
    launch: Launch,
    is_sandboxed: bool,
) -> io::Result<(Child, Sender, Receiver)> {
    let (commands, their_input) = pipe::pipe()?;
    let (their_output, messages) = pipe::pipe()?;
    let mut data_dir = OsString::from("--user-data-dir=");
    data_dir.push(profile);
    let child = Command::new(executable)
        .args(flags(launch, is_sandboxed))
        .arg(data_dir)
        .envs((launch != Launch::Headed).then(|| (VULKAN_DRIVERS, env::var_os(VULKAN_DRIVERS).unwrap_or_default())))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(profile.join(LOG_FILE))?)
        .process_group(0)
        .fd_mappings(vec![
            FdMapping { parent_fd: their_input.into_blocking_fd()?, child_fd: 3 },
            FdMapping { parent_fd: their_output.into_blocking_fd()?, child_fd: 4 },
        ])
        .map_err(io::Error::other)?
        .spawn()?;
    Ok((child, commands, messages))
}
