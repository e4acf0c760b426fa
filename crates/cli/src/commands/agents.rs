//! `skillkeep agents` and `skillkeep connect`

use serde_json::json;
use skillkeep_core::{Agent, Result};

use super::Context;
use crate::Exit;
use crate::args::AgentsAction;
use crate::terminal::{Cell, DIM, GREEN, PLAIN, cell, counted, tilde};

pub fn run(context: &Context, action: Option<AgentsAction>, all: bool) -> Result<Exit> {
    match action {
        Some(AgentsAction::Set { agent, folder, name }) => {
            let folder = std::path::absolute(context.host.expand(&folder)).unwrap_or(folder);
            context.change(|keep, options| keep.set_agent(&agent, Some(&folder), name.as_deref(), options))
        }
        Some(AgentsAction::Reset { agent }) => {
            context.change(|keep, options| keep.set_agent(&agent, None, None, options))
        }
        None => list(context, all),
    }
}

pub fn connect(context: &Context, agents: &[String]) -> Result<Exit> {
    let exit = context.change(|keep, options| keep.connect(agents, options))?;
    if !context.terminal.json && !context.options.dry_run {
        context
            .terminal
            .note("an agent that is running may need a restart to notice skills coming and going");
    }
    Ok(exit)
}

fn list(context: &Context, all: bool) -> Result<Exit> {
    let (agents, terminal) = (context.open()?.agents()?, context.terminal);
    terminal.either(&json!({ "agents": agents }), || {
        let shown: Vec<&Agent> =
            agents.iter().filter(|agent| all || agent.detected || agent.connected || agent.custom).collect();
        terminal.table(shown.iter().map(|agent| row(agent)));
        for agent in &shown {
            agent.error.iter().for_each(|error| terminal.warning(format!("{}: {error}", agent.id)));
            for conflict in &agent.conflicts {
                terminal.warning(format!(
                    "conflict between {} and {}: {} ({})",
                    agent.id,
                    conflict.skill,
                    conflict.message,
                    tilde(&conflict.path)
                ));
            }
        }
        if shown.len() < agents.len() {
            terminal.note(format!(
                "{} not found on this machine; --all lists them",
                counted(agents.len() - shown.len(), "known agent")
            ));
        }
    });
    Ok(Exit::Done)
}

fn row(agent: &Agent) -> Vec<Cell> {
    let state = match (agent.connected, agent.detected) {
        (true, _) => cell(GREEN, format!("connected, {}", counted(agent.mounted as usize, "skill"))),
        (false, true) => cell(PLAIN, "detected"),
        (false, false) => cell(DIM, "not found"),
    };
    vec![
        cell(PLAIN, &agent.id),
        cell(DIM, &agent.name),
        state,
        cell(DIM, agent.path.as_deref().map_or_else(|| "(projects only)".to_owned(), tilde)),
    ]
}
