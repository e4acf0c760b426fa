//! A desktop starts the app without the `PATH` that the user's shell sets up, so editors, git's helpers and
//! `npx` would not be found.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A start-up file may wait for ever, and the window waits for this.
const PATIENCE: Duration = Duration::from_secs(3);

/// Puts the login shell's folders before those that the app has. Call it before any thread has started.
#[allow(unsafe_code)]
pub fn adopt() {
    let is_from_terminal = std::env::var_os("TERM").is_some_and(|kind| kind != "dumb" && kind != "linux");
    let shell = std::env::var_os("SHELL").filter(|_| cfg!(unix) && !is_from_terminal);
    let Some(theirs) = shell.and_then(|shell| path_in(&shell)) else { return };
    let mut folders = Vec::from_iter(std::env::split_paths(&theirs));
    for own in std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()) {
        folders.extend((!folders.contains(&own)).then_some(own));
    }
    if let Ok(path) = std::env::join_paths(folders.iter().filter(|folder| folder.is_absolute())) {
        // SAFETY: there is no other thread that could be reading the environment.
        unsafe { std::env::set_var("PATH", path) };
    }
}

fn path_in(shell: &OsStr) -> Option<OsString> {
    // A pipe would stay open for as long as any agent that a start-up file has left running.
    let mut output = tempfile::tempfile().ok()?;
    // Version managers are set up for interactive shells only. `env` is the same in every shell's language.
    let mut process = Command::new(shell)
        .args(["-i", "-l", "-c", "/usr/bin/env"])
        .stdin(Stdio::null())
        .stdout(output.try_clone().ok()?)
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let started = Instant::now();
    while process.try_wait().ok()?.is_none() {
        if started.elapsed() > PATIENCE {
            process.kill().ok();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let mut printed = Vec::new();
    output.rewind().and_then(|()| output.read_to_end(&mut printed)).ok()?;
    String::from_utf8_lossy(&printed)
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("PATH="))
        .map(Into::into)
}
