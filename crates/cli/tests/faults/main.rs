//! The real program under real faults: kills, failing system calls, full and read-only disks, and bombs.

#![cfg(target_os = "linux")]
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod bombs;
mod cases;
mod copies;
mod disks;
mod interruptions;
mod pushing;
mod recovery;
mod state;
mod watching;

use std::path::PathBuf;
use std::process::{Command, Output};

use skillkeep_testkit::Home;

/// The program that was just built, unless `SKILLKEEP_CLI` names another.
fn program() -> PathBuf {
    std::env::var_os("SKILLKEEP_CLI").unwrap_or_else(|| env!("CARGO_BIN_EXE_skillkeep").into()).into()
}

/// A shell in the home, with `skillkeep` on its path.
fn shell(home: &Home, script: &str) -> Command {
    let mut command = home.command("sh");
    let path = format!("{}:{}", program().parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).args(["-ec", script]);
    command
}

fn attempt(home: &Home, script: &str) -> Output {
    shell(home, script).output().unwrap()
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[track_caller]
fn run(home: &Home, script: &str) -> String {
    let output = attempt(home, script);
    assert!(output.status.success(), "{script}: {}", text(&output));
    text(&output)
}

#[track_caller]
fn assert_fails(home: &Home, script: &str, cause: &str) {
    let output = attempt(home, script);
    assert!(output.status.code() == Some(1) && text(&output).contains(cause), "{script}: {output:?}");
}

/// Runs the current test again as root of a namespace, where its mounts and limits are its own.
fn in_namespace(test: impl FnOnce()) {
    const INSIDE: &str = "SKILLKEEP_TEST_NAMESPACE";
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let probe = Command::new("unshare").args(["-rm", "true"]).status();
    assert!(probe.is_ok_and(|status| status.success()), "this system allows no user namespaces");
    // The homes cannot delete themselves while something is mounted in them.
    let (scratch, name) = (Home::bare(), std::thread::current().name().unwrap().to_owned());
    let mut again = Command::new("unshare");
    again.arg("-rm").arg(std::env::current_exe().unwrap()).args(["--include-ignored", "--exact", &name]);
    let output = again.env(INSIDE, "1").env("TMPDIR", scratch.path("")).output().unwrap();
    assert!(output.status.success() && text(&output).contains(" 1 passed"), "{}", text(&output));
}
