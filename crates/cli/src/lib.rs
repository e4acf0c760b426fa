//! The Skillkeep command line, and the few facts about this system that the window needs too.

mod args;
mod clashes;
mod commands;
mod findings;
pub mod interrupt;
mod progress;
mod report;
mod review;
mod review_parts;
pub mod system;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use skillkeep_core::{Error, ErrorCode};

use crate::args::Cli;
use crate::terminal::Terminal;

/// How a command ended. Scripts depend on these numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Undecided = 3,
}

/// Runs the command that this process was started with.
pub fn run() -> ExitCode {
    interrupt::listen();
    let exit = match Cli::try_parse() {
        Ok(cli) => {
            let terminal = Terminal::new(cli.json);
            commands::run(cli, &terminal).unwrap_or_else(|failure| {
                terminal.error(&failure);
                Exit::Failed
            })
        }
        Err(usage) => show_usage(&usage),
    };
    ExitCode::from(interrupt::exit_code().unwrap_or(exit as u8))
}

/// Prints the help, the version or a usage error, all of which clap hands over as errors.
fn show_usage(usage: &clap::Error) -> Exit {
    if usage.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let text = usage.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let error = Error::new(ErrorCode::InvalidInput, cause)
            .with_help("run `skillkeep --help` to see the commands and their options");
        Terminal::new(true).object(&json!({ "error": error }));
    } else {
        usage.print().ok();
    }
    if usage.use_stderr() { Exit::Usage } else { Exit::Done }
}
