//! The reference pages that follow from the program: its commands and its error codes.

use std::fs;

use regex::Regex;
use skillkeep_core::ErrorCode;
use skillkeep_testkit::Home;

use super::{keep_current, repository};
use crate::PROGRAM;

const INTRODUCTION: &str = "\
# Commands

This page is generated from the program's own help, which `skillkeep COMMAND --help` prints. The global options in the first section work with every command. For scripts, see also [JSON output](json.md) and [Errors and exit codes](errors.md).
";

fn help(home: &Home, command: &str, flag: &str) -> String {
    let output = home.command(PROGRAM).args(command.split(' ').skip(1)).arg(flag).output().unwrap();
    assert!(output.status.success(), "{command}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The section of a command, followed by those of its subcommands.
fn sections(home: &Home, command: &str) -> String {
    // The long help has the whole description, and the short one lists the options more compactly.
    let (long, short) = (help(home, command, "--help"), help(home, command, "-h"));
    let description = long[..long.find("Usage:").unwrap()].trim().split("\n\n");
    let description =
        description.map(|text| format!("{}.\n\n", text.replace('\n', " ").trim_end_matches('.')));
    let depth = command.matches(' ').count();
    let usage = short[short.find("Usage:").unwrap()..].trim().split("\n\n").filter_map(|part| match part {
        _ if depth == 0 => Some(part),
        _ if part.starts_with("Global options:") => None,
        _ => Some(part.split("\n  -h, --help").next().unwrap()).filter(|part| *part != "Options:"),
    });
    let mut text = format!(
        "\n{} `{command}`\n\n{}```text\n{}\n```\n",
        "#".repeat(depth.max(1) + 1),
        String::from_iter(description),
        Vec::from_iter(usage).join("\n\n")
    );
    let subcommands = short.split("\n\n").find_map(|part| part.strip_prefix("Commands:")).unwrap_or_default();
    for found in Regex::new(r"(?m)^  (\S+)").unwrap().captures_iter(subcommands) {
        if &found[1] != "help" {
            text += &sections(home, &format!("{command} {}", &found[1]));
        }
    }
    text
}

#[test]
fn the_commands_page_is_current() {
    let page = INTRODUCTION.to_owned() + &sections(&Home::bare(), "skillkeep");
    keep_current(&repository().join("docs/reference/commands.md"), &page)
        .unwrap_or_else(|stale| panic!("{stale}"));
}

#[test]
fn the_errors_page_has_every_code() {
    let page = fs::read_to_string(repository().join("docs/reference/errors.md")).unwrap();
    let codes = (1..).map_while(|number| serde_json::from_value(format!("E{number:03}").into()).ok());
    let codes: Vec<String> = codes.map(|code: ErrorCode| code.to_string()).collect();
    let row = Regex::new(r"(?m)^\| (E\d{3}) \|").unwrap();
    assert_eq!(Vec::from_iter(row.captures_iter(&page).map(|found| found[1].to_owned())), codes);
}
