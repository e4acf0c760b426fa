//! `skillkeep health`

use serde_json::json;
use skillkeep_core::{AgentCost, Budget, Cost, Health, ItemCost, PartsCost, Result, Score, Trend};

use super::Context;
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, Terminal, YELLOW, cell, counted};
use crate::{Exit, findings};

const ITEMS_SHOWN: usize = 8;
const BAR_WIDTH: u64 = 24;

pub fn run(context: &Context, id: Option<&str>) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let id = id.map(|id| keep.show(id)).transpose()?.map(|detail| detail.id);
    let health = keep.health(context.options)?;
    match id {
        Some(id) => item(terminal, &health, &id),
        None => terminal.json_or(&health, || library(terminal, &health)),
    }
    Ok(Exit::Done)
}

fn library(terminal: &Terminal, health: &Health) {
    terminal.line(BOLD, format!("{}.", health.advice));
    score(terminal, "Library", &health.score);
    terminal.line(BOLD, "Trends");
    terminal.table(health.deltas.iter().map(|delta| {
        let (style, word) = match delta.trend {
            Trend::Improving => (GREEN, "improving"),
            Trend::Degrading => (YELLOW, "degrading"),
            _ => (DIM, "stable"),
        };
        let from = delta
            .previous
            .filter(|_| delta.trend != Trend::Stable)
            .map(|previous| format!(", from {previous}"));
        vec![
            cell(PLAIN, format!("  {}", delta.metric)),
            cell(PLAIN, delta.value),
            cell(style, format!("{word}{}", from.unwrap_or_default())),
        ]
    }));
    budget(terminal, &health.budget);
    terminal.note(format!(
        "the check found {}; run `skillkeep check` for the details",
        findings::summary(&health.checked.findings)
    ));
}

fn item(terminal: &Terminal, health: &Health, id: &str) {
    let own = health.bundles.get(id).or(health.skills.get(id));
    let is_own = |owner: &Option<String>| owner.as_deref() == Some(id);
    let found = Vec::from_iter(
        health.checked.findings.iter().filter(|finding| is_own(&finding.skill) || is_own(&finding.bundle)),
    );
    let Budget { bundles, skills, parts, .. } = &health.budget;
    let cost = bundles.iter().chain(skills).chain(parts).find(|cost| cost.id == id);
    let mut object = own.map_or_else(|| json!({}), |own| json!(own));
    (object["id"], object["findings"], object["cost"]) = (json!(id), json!(found), json!(cost));
    let accepted = health.checked.accepted.iter();
    let accepted =
        accepted.filter(|accepted| is_own(&accepted.finding.skill) || is_own(&accepted.finding.bundle));
    object["accepted"] = json!(Vec::from_iter(accepted));
    let own_parts =
        Vec::from_iter(parts.iter().filter(|part| part.enabled && part.id.starts_with(&format!("{id}/"))));
    object["parts"] = json!(own_parts);
    terminal.json_or(&object, || {
        own.iter().for_each(|own| score(terminal, id, own));
        cost.iter().for_each(|cost| {
            terminal.line(
                PLAIN,
                format!("Always loaded: {}. When used: {}", amount(cost.listing), amount(cost.invoked)),
            )
        });
        if !own_parts.is_empty() {
            let [characters, tokens] = [|cost: Cost| cost.characters, |cost: Cost| cost.tokens]
                .map(|of| own_parts.iter().map(|part| u64::from(of(part.listing))).sum::<u64>());
            terminal.line(
                PLAIN,
                format!("Always loaded for its parts: {characters} characters, about {tokens} tokens"),
            );
        }
        findings::show(terminal, found.iter().copied());
    });
}

fn score(terminal: &Terminal, subject: &str, score: &Score) {
    terminal.line(BOLD, format!("{subject}: {} ({})", score.grade, score.score));
    terminal.table(score.penalties.iter().map(|penalty| {
        vec![
            cell(YELLOW, format!("  -{}", penalty.points)),
            cell(PLAIN, &penalty.name),
            cell(DIM, &penalty.reason),
        ]
    }));
}

fn amount(cost: Cost) -> String {
    format!("{} characters, about {} tokens", cost.characters, cost.tokens)
}

fn budget(terminal: &Terminal, budget: &Budget) {
    let bundles: Vec<&ItemCost> =
        budget.bundles.iter().filter(|bundle| bundle.enabled).take(ITEMS_SHOWN).collect();
    if let Some(largest) = bundles.first().map(|bundle| u64::from(bundle.listing.characters.max(1))) {
        terminal.line(BOLD, "Loaded in every conversation");
        terminal.table(budget.agents.iter().flat_map(list_rows));
        terminal.table(bundles.iter().map(|bundle| {
            let bar =
                "#".repeat((u64::from(bundle.listing.characters) * BAR_WIDTH).div_ceil(largest) as usize);
            vec![
                cell(PLAIN, format!("  {}", bundle.id)),
                cell(DIM, bar),
                cell(PLAIN, bundle.listing.characters),
            ]
        }));
    }
    parts(terminal, budget);
    for (event, hooks) in &budget.hooks {
        terminal.line(BOLD, format!("Hooks on {event}"));
        terminal.table(hooks.iter().map(|hook| {
            vec![
                cell(
                    PLAIN,
                    format!("  {}{}", hook.bundle, if hook.approved { "" } else { " (not approved)" }),
                ),
                cell(DIM, &hook.action),
            ]
        }));
    }
}

/// An agent's whole list, what is in it besides the library's skills, and its length in each project.
fn list_rows(agent: &AgentCost) -> Vec<Vec<Cell>> {
    let share = |cost: Cost| match agent.budget {
        Some(room) => {
            let share = (100 * u64::from(cost.characters)).div_ceil(u64::from(room.max(1)));
            cell(
                if cost.characters > room { YELLOW } else { GREEN },
                format!("{share}% of its budget of {room}"),
            )
        }
        None => cell(DIM, "it has no known budget"),
    };
    let row = |name: String, what: String, cost| {
        vec![cell(PLAIN, name), cell(PLAIN, what), cell(PLAIN, amount(cost))]
    };
    let whole = |name: String, what: String, cost| [row(name, what, cost), vec![share(cost)]].concat();
    let mut rows =
        vec![whole(format!("  {}", agent.agent), counted(agent.skills as usize, "skill"), agent.counted)];
    let others = [
        ("its own".to_owned(), agent.built_in),
        (format!("{} from elsewhere", agent.outside), agent.outside_listing),
    ];
    let others = others.into_iter().filter(|(_, cost)| cost.characters > 0);
    rows.extend(others.map(|(what, cost)| row("    of that".to_owned(), what, cost)));
    rows.extend(
        agent.projects.iter().map(|it| whole(format!("    in {}", it.name), String::new(), it.counted)),
    );
    rows
}

fn parts(terminal: &Terminal, budget: &Budget) {
    let agents = Vec::from_iter(budget.agents.iter().filter(|agent| agent.parts != PartsCost::default()));
    if agents.is_empty() {
        return;
    }
    terminal.line(BOLD, "Parts loaded in every conversation");
    terminal.table(agents.iter().map(|agent| {
        let own = &agent.parts;
        let kinds = [(own.rules, "rule"), (own.subagents, "subagent"), (own.commands, "command")];
        let kinds = kinds.iter().filter(|(number, _)| *number > 0);
        let kinds = Vec::from_iter(kinds.map(|(number, noun)| counted(*number as usize, noun)));
        let servers = (own.uncounted_servers > 0)
            .then(|| format!("{} not counted", counted(own.uncounted_servers as usize, "MCP server")));
        vec![
            cell(PLAIN, format!("  {}", agent.agent)),
            cell(PLAIN, kinds.join(", ")),
            cell(PLAIN, amount(own.listing)),
            cell(DIM, servers.unwrap_or_default()),
        ]
    }));
    let largest = budget.parts.iter().filter(|part| part.enabled && part.listing.characters > 0);
    terminal.table(
        largest
            .take(ITEMS_SHOWN)
            .map(|part| vec![cell(PLAIN, format!("  {}", part.id)), cell(PLAIN, part.listing.characters)]),
    );
}
