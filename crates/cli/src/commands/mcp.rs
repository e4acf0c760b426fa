//! `skillkeep mcp`

use std::process::Command;

use serde_json::json;
use skillkeep_core::{Error, ErrorCode, McpServers, Registration, RegistrationState, Result};

use super::Context;
use crate::Exit;
use crate::args::McpAction;
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, Terminal, YELLOW, cell, tilde};

pub fn run(context: &Context, action: Option<McpAction>) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    match action.unwrap_or(McpAction::List) {
        McpAction::List => {
            let found = keep.mcp_servers()?;
            terminal.either(&found, || list(terminal, &found));
        }
        McpAction::Entry { id } => {
            let server = keep.mcp_servers()?.servers.into_iter().find(|server| server.id == id);
            let server = server.ok_or_else(|| {
                Error::new(ErrorCode::UnknownResource, format!("no MCP server has the id `{id}`"))
                    .with_help("`skillkeep mcp list` shows them")
            })?;
            let entry = server.entry.ok_or_else(|| match server.approved {
                true => Error::new(
                    ErrorCode::State,
                    format!(
                        "`{id}` cannot be written as an entry that other agents would read as it is meant"
                    ),
                ),
                false => Error::new(ErrorCode::State, format!("`{id}` waits for approval"))
                    .with_help(format!("`skillkeep approve {}` shows what it runs", server.bundle)),
            })?;
            terminal.either(&json!({ "entry": entry }), || terminal.text(&entry));
        }
        McpAction::Run { id } if context.options.dry_run => {
            let process = keep.mcp_command(&id, context.options)?;
            let words = [process.get_program()].into_iter().chain(process.get_args());
            let (words, folder) =
                (Vec::from_iter(words.map(|word| word.to_string_lossy())), process.get_current_dir());
            terminal.either(&json!({ "command": words, "cwd": folder, "dry_run": true }), || {
                terminal.line(
                    PLAIN,
                    format!("Dry run: {} (in {})", words.join(" "), folder.map(tilde).unwrap_or_default()),
                );
            });
        }
        McpAction::Run { id } => return Err(become_server(keep.mcp_command(&id, context.options)?)),
    }
    Ok(Exit::Done)
}

/// Returns only if the server cannot start. Otherwise its input, output, signals and exit code are ours.
fn become_server(mut process: Command) -> Error {
    #[cfg(unix)]
    let cause = std::os::unix::process::CommandExt::exec(&mut process);
    #[cfg(not(unix))]
    let cause = match process.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(cause) => cause,
    };
    let folder = process.get_current_dir().map(tilde).unwrap_or_default();
    Error::new(
        ErrorCode::Launch,
        format!("cannot start `{}` in `{folder}`: {cause}", process.get_program().display()),
    )
    .with_help("install it, or see that it is on the agent's PATH and may be executed")
}

fn list(terminal: &Terminal, found: &McpServers) {
    for server in &found.servers {
        let state = match (server.enabled, server.approved) {
            (false, _) => cell(DIM, "disabled"),
            (true, false) => cell(YELLOW, "waits for approval"),
            (true, true) => cell(GREEN, "approved"),
        };
        terminal.table([vec![cell(BOLD, &server.id), state, cell(DIM, &server.detail)]]);
        let agents = server.agents.iter().filter(|_| server.enabled && server.approved);
        terminal.table(
            agents
                .map(|agent| vec![cell(DIM, format!("  {}", agent.agent)), registration(&server.id, agent)]),
        );
    }
    found
        .problems
        .iter()
        .for_each(|problem| terminal.warning(format!("{}: {}", tilde(&problem.path), problem.message)));
    if found.servers.is_empty() {
        terminal.note("no bundle has an MCP server");
    }
}

fn registration(id: &str, agent: &Registration) -> Cell {
    let message = agent.message.as_deref().unwrap_or_default();
    match agent.state {
        RegistrationState::Registered => cell(PLAIN, format!("registered {message}").trim_end()),
        RegistrationState::WithPlugin => cell(PLAIN, "comes with the plugin"),
        RegistrationState::Pending => cell(YELLOW, "not registered yet; run `skillkeep mount`"),
        RegistrationState::Manual => cell(PLAIN, format!("paste what `skillkeep mcp entry {id}` prints")),
        RegistrationState::Unusable => cell(YELLOW, message),
        _ => cell(DIM, "off"),
    }
}
