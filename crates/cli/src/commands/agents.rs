//! `skillkeep agents` and `skillkeep connect`

use serde_json::json;
use skillkeep_core::{Agent, Presence, PresenceState, Result};

use super::Context;
use crate::Exit;
use crate::args::AgentsAction;
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, YELLOW, cell, counted, tilde};

pub fn run(context: &Context, action: Option<AgentsAction>, all: bool) -> Result<Exit> {
    match action {
        Some(AgentsAction::Set { agent, folder, name }) => {
            let folder = std::path::absolute(context.host.expand(&folder)).unwrap_or(folder);
            context.change(|keep, options| keep.set_agent(&agent, Some(&folder), name.as_deref(), options))
        }
        Some(AgentsAction::Reset { agent }) => {
            context.change(|keep, options| keep.set_agent(&agent, None, None, options))
        }
        Some(AgentsAction::Grid { ids }) => grid(context, &ids),
        None => list(context, all),
    }
}

pub fn connect(context: &Context, agents: &[String]) -> Result<Exit> {
    let exit = context.change(|keep, options| keep.connect(agents, options))?;
    if !context.terminal.json && !context.options.dry_run {
        context
            .terminal
            .note("you may have to restart a running agent before it notices a change to its skills");
    }
    Ok(exit)
}

fn list(context: &Context, all: bool) -> Result<Exit> {
    let (agents, terminal) = (context.open()?.agents()?, context.terminal);
    terminal.json_or(&json!({ "agents": agents }), || {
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
                "add --all to also list the {} that Skillkeep did not find on this machine",
                counted(agents.len() - shown.len(), "known agent")
            ));
        }
    });
    Ok(Exit::Done)
}

fn grid(context: &Context, ids: &[String]) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let named = ids.iter().map(|id| Ok(format!("{}/", keep.show(id)?.id))).collect::<Result<Vec<_>>>()?;
    let mut grid = keep.grid()?;
    grid.rows.retain(|row| named.is_empty() || named.iter().any(|id| format!("{}/", row.id).starts_with(id)));
    terminal.json_or(&grid, || {
        if grid.agents.is_empty() {
            return terminal.note("no agent is connected; run `skillkeep connect AGENT` to connect one");
        }
        let head = [""]
            .into_iter()
            .chain(grid.agents.iter().map(String::as_str))
            .map(|agent| cell(BOLD, agent))
            .collect();
        let rows = grid.rows.iter().map(|row| {
            let id = row
                .id
                .split_once('/')
                .map_or_else(|| cell(BOLD, &row.id), |(_, name)| cell(PLAIN, format!("  {name}")));
            [id].into_iter().chain(row.cells.iter().map(state)).collect()
        });
        terminal.table([head].into_iter().chain(rows));
        if named.is_empty() {
            return terminal
                .hint("run `skillkeep agents grid ID` to see the reasons for one skill or bundle");
        }
        for (row, presence) in
            grid.rows.iter().flat_map(|row| row.cells.iter().map(move |presence| (row, presence)))
        {
            reasons(presence)
                .for_each(|reason| terminal.line(DIM, format!("{} in {}: {reason}", row.id, presence.agent)));
        }
    });
    Ok(Exit::Done)
}

pub fn state(presence: &Presence) -> Cell {
    match presence.state {
        PresenceState::Mounted => cell(GREEN, "mounted"),
        PresenceState::Repaired => cell(GREEN, "repaired"),
        PresenceState::Original => cell(GREEN, "has the original"),
        PresenceState::Shared => cell(YELLOW, "visible anyway"),
        PresenceState::Pending => cell(YELLOW, "not mounted yet"),
        PresenceState::Conflict => cell(YELLOW, "conflict"),
        _ => cell(DIM, "off"),
    }
}

pub fn reasons(presence: &Presence) -> impl Iterator<Item = &String> {
    presence.message.iter().chain(&presence.repairs).chain(&presence.notes)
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
