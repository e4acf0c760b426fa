//! `skillkeep usage`

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::json;
use skillkeep_core::{ItemUsage, Result, Skillkeep, Usage};

use super::Context;
use crate::Exit;
use crate::args::UsageArgs;
use crate::terminal::{BOLD, Cell, DIM, PLAIN, Terminal, YELLOW, cell, counted, listed, local_time, tilde};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn run(context: &Context, arguments: &UsageArgs) -> Result<Exit> {
    let (keep, terminal, options) = (context.open()?, context.terminal, context.options);
    if arguments.disable {
        keep.set_usage_counting(false, options)?;
        terminal.json_or(&json!({ "enabled": false, "items": [], "dry_run": options.dry_run }), || {
            let start = if options.dry_run { "Dry run: " } else { "" };
            terminal.line(PLAIN, format!("{start}Counting is off, and the counts are deleted"));
        });
        return Ok(Exit::Done);
    }
    let mut usage = keep.usage(arguments.id.as_deref(), arguments.since, options)?;
    if arguments.enable && !usage.enabled {
        if !terminal.json {
            say_what_is_read(terminal, &usage);
        }
        if terminal.can_ask()
            && !options.consent
            && !options.dry_run
            && !terminal.confirm("Turn counting on?")
        {
            return Ok(Exit::Undecided);
        }
        keep.set_usage_counting(true, options)?;
        usage = keep.usage(None, arguments.since, options)?;
    }
    if arguments.unused {
        let enabled = enabled_ids(&keep)?;
        usage.items.retain(|item| item.uses == Some(0) && enabled.contains(&item.id));
    }
    terminal.json_or(&usage, || {
        match &usage.items[..] {
            _ if !usage.enabled => {
                return terminal
                    .line(PLAIN, "Counting is off. Run `skillkeep usage --enable` to turn it on.");
            }
            [only] if arguments.id.is_some() => details(terminal, only, usage.days),
            items if arguments.unused => {
                rows(terminal, items.iter());
                let period = counted(usage.days as usize, "day");
                terminal.line(
                    DIM,
                    format!("{} enabled and known to be unused in the last {period}", items.len()),
                );
            }
            items => summary(terminal, items, usage.days, arguments.id.is_some()),
        }
        gaps(terminal, &usage);
    });
    Ok(Exit::Done)
}

fn enabled_ids(keep: &Skillkeep) -> Result<HashSet<String>> {
    let inventory = keep.inventory()?;
    let skills = inventory.skills.iter().filter(|skill| skill.enabled).map(|skill| skill.id.clone());
    Ok(skills.chain(inventory.parts.iter().filter(|part| part.enabled).map(|part| part.id.clone())).collect())
}

fn say_what_is_read(terminal: &Terminal, usage: &Usage) {
    terminal.line(PLAIN, "To count uses, Skillkeep reads the records of your conversations in these places:");
    let readable = usage.records.iter().filter(|own| !own.places.is_empty());
    terminal.whole_table(readable.map(|own| {
        let places = Vec::from_iter(own.places.iter().map(|place| tilde(place)));
        vec![cell(PLAIN, format!("  {}", own.name)), cell(DIM, places.join(", "))]
    }));
    terminal
        .line(PLAIN, "It keeps only ids, times and project folders, and never the text of a conversation.");
    terminal.line(PLAIN, "Nothing leaves this machine, and `skillkeep usage --disable` deletes the counts.");
}

pub fn uses(item: &ItemUsage) -> Cell {
    match item.uses {
        Some(0) => cell(YELLOW, "unused"),
        Some(uses) => cell(PLAIN, counted(uses as usize, "use")),
        None => cell(DIM, "not known"),
    }
}

fn rows<'a>(terminal: &Terminal, items: impl Iterator<Item = &'a ItemUsage>) {
    terminal.table(items.map(|item| {
        let last = item.last_used.as_ref().map(|time| format!("last {}", local_time(time)));
        vec![
            cell(PLAIN, &item.id),
            uses(item),
            cell(DIM, last.unwrap_or_default()),
            cell(DIM, shares(&item.agents)),
        ]
    }));
}

/// A large library's unused items would hide the used ones, so those are only counted unless they are asked for.
fn summary(terminal: &Terminal, items: &[ItemUsage], days: u32, shows_all: bool) {
    rows(terminal, items.iter().filter(|item| shows_all || item.uses.is_some_and(|uses| uses > 0)));
    let number = |uses: Option<u32>| items.iter().filter(|item| item.uses == uses).count();
    let (unused, unknown) = (number(Some(0)), number(None));
    let used = items.len() - unused - unknown;
    let period = counted(days as usize, "day");
    terminal.line(DIM, format!("In the last {period}: {used} used, {unused} unused and {unknown} not known"));
    if unused > 0 && !shows_all {
        terminal.note("add --unused to list what is enabled and unused");
    }
    let mut reasons: BTreeMap<&String, usize> = BTreeMap::new();
    items
        .iter()
        .flat_map(|item| &item.unknown_because)
        .for_each(|reason| *reasons.entry(reason).or_default() += 1);
    reasons.iter().for_each(|(reason, number)| terminal.note(format!("not known for {number}: {reason}")));
}

fn shares(counts: &BTreeMap<String, u32>) -> String {
    let each = counts.iter().map(|(name, uses)| format!("{} {uses}", tilde(Path::new(name))));
    Vec::from_iter(each).join(", ")
}

fn details(terminal: &Terminal, item: &ItemUsage, days: u32) {
    terminal.line(BOLD, &item.id);
    let (style, word) = uses(item);
    let reason =
        item.unknown_because.as_ref().map(|reason| format!(", because {reason}")).unwrap_or_default();
    let mut facts = vec![(counted(days as usize, "day"), cell(style, format!("{word}{reason}")))];
    if let Some(most) = item.daily.iter().max().filter(|most| **most > 0) {
        let bar =
            |uses: &u32| if *uses == 0 { '·' } else { BARS[((uses * 8).div_ceil(*most) - 1) as usize] };
        facts.push(("by day".to_owned(), cell(PLAIN, String::from_iter(item.daily.iter().map(bar)))));
    }
    let callers = (item.by_user + item.by_model > 0)
        .then(|| format!("you {}, a model {}", item.by_user, item.by_model));
    let others = [
        ("started by", callers.unwrap_or_default()),
        ("agents", shares(&item.agents)),
        ("projects", shares(&item.projects)),
        ("last use", item.last_used.as_deref().map(local_time).unwrap_or_default()),
        ("on record", if item.total > 0 { counted(item.total as usize, "use") } else { String::new() }),
    ];
    let others = others.into_iter().filter(|(_, value)| !value.is_empty());
    facts.extend(others.map(|(label, value)| (label.to_owned(), cell(PLAIN, value))));
    terminal.whole_table(facts.into_iter().map(|(label, value)| vec![cell(DIM, label), value]));
}

/// Says whose uses are missing from the counts.
fn gaps(terminal: &Terminal, usage: &Usage) {
    if (1..usage.days).contains(&usage.days_on_record) {
        let days = counted(usage.days_on_record as usize, "day");
        terminal.note(format!("your agents have records of only the last {days}"));
    }
    let unread =
        Vec::from_iter(usage.records.iter().filter(|own| own.places.is_empty()).map(|own| own.name.clone()));
    if !unread.is_empty() {
        terminal.note(format!(
            "uses in {} are not counted, because Skillkeep cannot read those records",
            listed(&unread)
        ));
    }
    for own in usage.records.iter().filter(|own| own.unknown_files > 0) {
        let files = counted(own.unknown_files as usize, "file");
        terminal
            .warning(format!("Skillkeep cannot read {files} of {}, so some uses may be missing", own.name));
    }
}
