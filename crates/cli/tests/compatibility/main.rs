//! What a release wrote and promised still holds.
//! docs/development/compatibility.md says what, and how to add a release.

#![cfg(target_os = "linux")]
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod command_line;
mod every_command;
mod old_home;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use skillkeep_testkit::Home;

/// The program that was just built, unless `SKILLKEEP_CLI` names another.
fn program() -> PathBuf {
    std::env::var_os("SKILLKEEP_CLI").unwrap_or_else(|| env!("CARGO_BIN_EXE_skillkeep").into()).into()
}

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility").join(name)
}

fn command(home: &Home, line: &str) -> Command {
    let mut command = home.command(program());
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).args(line.split_whitespace());
    command
}

#[track_caller]
fn object(home: &Home, line: &str, exit: i32) -> Value {
    let output = command(home, line).arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(exit), "{line}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}
