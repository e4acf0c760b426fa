//! Runs git's transfers so that they can neither prompt, nor hang, nor outlive a cancel.

use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use url::Url;

use super::limits::{DOWNLOAD_LIMIT, POLL_INTERVAL, idle_timeout, timed_out};
use super::progress::Progress;
use crate::error::Result;
use crate::git::{ask, git, not_started};
use crate::platform::{Host, calls};

const KEPT_OUTPUT: usize = 16 * 1024;
const NO_FILTER: &str = "filtering not recognized by server";

/// Gives git a login for one origin through the environment. The empty helper comes first, so that
/// none of the user's own stores it.
pub(super) fn log_in(command: &mut Command, url: &Url, user: &str, password: &str) {
    let key = format!("credential.{}.helper", url.origin().ascii_serialization());
    let helper =
        r#"!f() { printf 'username=%s\npassword=%s\n' "$SKILLKEEP_GIT_USER" "$SKILLKEEP_GIT_PASSWORD"; }; f"#;
    command.args(["-c", &format!("{key}="), "-c", &format!("{key}={helper}")]);
    command.env("SKILLKEEP_GIT_USER", user).env("SKILLKEEP_GIT_PASSWORD", password);
}

/// ssh asks on the terminal itself, whatever git is told.
pub(crate) fn forbid_ssh_prompts(host: &Host, command: &mut Command, folder: &Path) -> Result<()> {
    let configured = ask(git(host, folder).args(["config", "core.sshCommand"]))?;
    let chosen = host.first_variable(&["GIT_SSH_COMMAND"]).or(configured.as_deref());
    if let Some(ssh) =
        chosen.or(host.variable("GIT_SSH").is_none().then_some("ssh")).filter(|ssh| !ssh.contains("plink"))
    {
        command.env("GIT_SSH_COMMAND", format!("{ssh} -o BatchMode=yes"));
    }
    Ok(())
}

/// One exchange with a server, which fills the repository in `folder`.
pub(crate) struct Transfer<'a> {
    pub(crate) host: &'a Host,
    pub(crate) progress: &'a Progress,
    pub(crate) folder: &'a Path,
    pub(crate) address: &'a str,
    /// How much may come. A server that cannot hold files back may send up to the download limit.
    pub(crate) limit: u64,
}

impl Transfer<'_> {
    /// The inner error is git's own.
    pub(crate) fn run(self, mut command: Command) -> Result<Result<(), GitError>> {
        let Self { host, progress, folder, address, mut limit } = self;
        let size_before = size_of(folder);
        let mut process = GitProcess::start(command.stderr(Stdio::piped()))?;
        let (sender, chunks) = mpsc::channel();
        if let Some(mut errors) = process.0.stderr.take() {
            std::thread::spawn(move || {
                let mut buffer = [0; 4096];
                while let Ok(length @ 1..) = errors.read(&mut buffer) {
                    sender.send(buffer[..length].to_vec()).ok();
                }
            });
        }
        let (mut stderr, mut size, mut last_activity) = (Vec::new(), 0, Instant::now());
        let mut is_running = true;
        loop {
            match chunks.recv_timeout(POLL_INTERVAL) {
                Ok(chunk) => {
                    stderr.extend(chunk);
                    if String::from_utf8_lossy(&stderr).contains(NO_FILTER) {
                        limit = DOWNLOAD_LIMIT;
                    }
                    stderr.drain(..stderr.len().saturating_sub(KEPT_OUTPUT));
                    last_activity = Instant::now();
                }
                // A credential cache or a shared ssh connection can keep the pipe open after git has gone.
                // Its last words may still be on their way then, so they get one more interval.
                Err(RecvTimeoutError::Timeout) if is_running => {
                    is_running = matches!(process.0.try_wait(), Ok(None))
                }
                Err(_) => break,
            }
            let new_size = size_of(folder).saturating_sub(size_before);
            if std::mem::replace(&mut size, new_size) != new_size {
                last_activity = Instant::now();
            }
            progress.advance(size, percent_received(&String::from_utf8_lossy(&stderr)))?;
            if size > limit {
                return Ok(Err(GitError { is_too_large: true, ..GitError::from_stderr("") }));
            }
            if last_activity.elapsed() > idle_timeout(host) {
                return Err(timed_out(address, idle_timeout(host)));
            }
        }
        let status = process.0.wait().map_err(|cause| not_started(&cause))?;
        Ok(if status.success() {
            Ok(())
        } else {
            Err(GitError::from_stderr(&String::from_utf8_lossy(&stderr)))
        })
    }
}

fn size_of(repository: &Path) -> u64 {
    let files = walkdir::WalkDir::new(repository).into_iter().flatten();
    files
        .filter_map(|entry| entry.metadata().ok())
        .filter(std::fs::Metadata::is_file)
        .map(|file| file.len())
        .sum()
}

fn percent_received(stderr: &str) -> Option<u8> {
    stderr.rsplit_once("Receiving objects:")?.1.split('%').next()?.trim().parse().ok()
}

/// Why git says that a transfer failed. Its exit status is the same for every cause, so this is the one
/// place that reads its words. They are always English, because it runs with `LC_ALL=C`.
pub(crate) struct GitError {
    pub(crate) message: String,
    /// The server cannot send a commit without its history.
    pub(super) is_shallow_unsupported: bool,
    pub(super) is_missing_reference: bool,
    pub(crate) is_too_large: bool,
    /// A server says the same of a private repository as of one that does not exist.
    pub(super) needs_login: bool,
}

impl GitError {
    fn from_stderr(stderr: &str) -> Self {
        let is_cause = |line: &&str| {
            !line.is_empty()
                && !line.contains('%')
                && !line.contains(NO_FILTER)
                && !line.ends_with("done.")
                && !line.starts_with("remote: Total")
        };
        let lines = stderr.split(['\n', '\r']).map(str::trim).filter(is_cause);
        let lines: Vec<&str> = lines
            .map(|line| {
                line.trim_start_matches("fatal: ").trim_start_matches("error: ").trim_end_matches('.')
            })
            .take(2)
            .collect();
        let message =
            if lines.is_empty() { "git failed without saying why".to_owned() } else { lines.join("; ") };
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        Self {
            is_too_large: false,
            is_shallow_unsupported: says(&["shallow"]),
            is_missing_reference: says(&[
                "couldn't find remote ref",
                "not our ref",
                "unadvertised object",
                "Unable to find",
                "no such remote ref",
            ]),
            needs_login: says(&[
                "could not read Username",
                "could not read Password",
                "Authentication failed",
                "Permission denied",
                "error: 40",
                "not found",
            ]),
            message,
        }
    }
}

/// A git that is ended, with its helpers, when we stop waiting for it.
pub(super) struct GitProcess(pub(super) Child);

impl GitProcess {
    pub(super) fn start(command: &mut Command) -> Result<Self> {
        calls::start_group(command).map(Self).map_err(|cause| not_started(&cause))
    }
}

impl Drop for GitProcess {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            calls::end_group(&mut self.0);
            self.0.wait().ok();
        }
    }
}
