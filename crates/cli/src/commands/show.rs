//! `skillkeep show` and `skillkeep impact`

use serde_json::{Value, json};
use skillkeep_core::{
    Choices, Detail, Document, FileEntry, Need, NeedState, Part, PartKind, Presence, Result, Skill,
};

use super::{Context, list, presence};
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, YELLOW, cell, local_time, tilde};
use crate::{Exit, report, review};

pub fn item(context: &Context, id: &str) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let detail = keep.show(id).map_err(|failure| failure.during("showing"))?;
    let (agents, inventory) = (keep.presence(&detail.id)?, keep.inventory()?);
    let skills = if detail.skill.is_some() { &[] } else { inventory.skills_of(&detail.id) };
    let parts = inventory.parts_of(&detail.id);
    let choices = keep.choices(&detail.id).ok().filter(|choices| choices.id == detail.id);
    terminal.json_or(&as_json(&detail, &agents, skills, parts, choices.as_ref()), || {
        terminal.line(BOLD, &detail.id);
        let description = match (&detail.skill, &detail.part) {
            (Some(skill), _) => &skill.description,
            (_, Some(part)) => &part.description,
            _ => &detail.bundle.description,
        };
        description.iter().for_each(|description| terminal.text(description));
        terminal.line(PLAIN, "");
        let mut facts = facts(&detail, &agents, skills, parts);
        facts.extend(
            choices.iter().filter(|it| it.auto_update).map(|_| ("updates", cell(PLAIN, "automatic"))),
        );
        let on_offer = choices.iter().flat_map(|choices| &choices.on_offer);
        facts.extend(on_offer.map(|one| ("on offer", cell(DIM, format!("{}/{}", detail.id, one.id)))));
        terminal.whole_table(facts.into_iter().map(|(label, value)| vec![cell(DIM, label), value]));
        detail
            .problems
            .iter()
            .for_each(|problem| terminal.warning(format!("{}: {}", tilde(&problem.path), problem.message)));
    });
    Ok(Exit::Done)
}

/// The keys that `list` gives, with the detail beside them.
fn as_json(
    detail: &Detail,
    agents: &[Presence],
    skills: &[Skill],
    parts: &[Part],
    choices: Option<&Choices>,
) -> Value {
    let (mut object, kind) = match (&detail.skill, &detail.part) {
        (Some(skill), _) => (json!(skill), json!("skill")),
        (_, Some(part)) => (json!(part), json!(part.kind)),
        _ => (json!(detail.bundle), json!("bundle")),
    };
    let more = json!({
        "kind": kind,
        "choices": choices,
        "version": detail.version,
        "author": detail.author,
        "homepage": detail.homepage,
        "license": detail.license,
        "keywords": detail.keywords,
        "manifests": detail.manifests,
        "reason": detail.reason,
        "note": detail.note,
        "text": detail.document.as_ref().and_then(|document| document.text.as_ref()),
        "pages": detail.pages,
        "files": detail.files,
        "problems": detail.problems,
        "agents": agents,
        "skills": skills.iter().map(|skill| &skill.id).collect::<Vec<_>>(),
        "parts": parts.iter().map(|part| &part.id).collect::<Vec<_>>(),
    });
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

fn facts(
    detail: &Detail,
    agents: &[Presence],
    skills: &[Skill],
    parts: &[Part],
) -> Vec<(&'static str, Cell)> {
    let off_with_bundle = || cell(DIM, "off, because its bundle is disabled");
    let state = match (&detail.skill, &detail.part) {
        (Some(skill), _) if !skill.switched_off && !detail.bundle.enabled => off_with_bundle(),
        (Some(skill), _) => list::state(skill, &detail.bundle),
        (_, Some(part)) if !part.switched_off && !detail.bundle.enabled => off_with_bundle(),
        (_, Some(part)) => list::part_state(part, &detail.bundle),
        _ if detail.bundle.enabled && detail.bundle.manual_only => cell(GREEN, "on, manual-only"),
        _ if detail.bundle.enabled => cell(GREEN, "on"),
        _ => cell(DIM, "off"),
    };
    let linked_to = detail.skill.as_ref().map_or(&detail.bundle.linked_to, |skill| &skill.linked_to);
    let tags =
        detail.skill.iter().flat_map(|skill| &skill.tags).chain(&detail.bundle.tags).cloned().collect();
    let tags = Some(list::hashed(&tags)).filter(|tags| !tags.is_empty());
    let optional = [
        ("reason", &detail.reason),
        ("tags", &tags),
        ("note", &detail.note),
        ("linked to", linked_to),
        ("version", &detail.version),
        ("author", &detail.author),
        ("licence", &detail.license),
        ("homepage", &detail.homepage),
    ];
    let path = cell(PLAIN, tilde(&detail.path));
    let mut facts = match &detail.part {
        Some(part) => vec![("kind", cell(PLAIN, part.kind.noun())), ("state", state), ("file", path)],
        None => vec![("state", state), ("folder", path)],
    };
    facts.extend(
        optional.into_iter().filter_map(|(label, value)| Some((label, cell(PLAIN, value.as_ref()?)))),
    );
    if let Some(own) = detail
        .skill
        .as_ref()
        .and_then(|skill| skill.provenance.as_ref())
        .or(detail.bundle.provenance.as_ref())
    {
        facts.push(("source", cell(PLAIN, &own.source.location)));
        facts.extend(own.source.commit.iter().map(|commit| ("commit", cell(PLAIN, commit))));
        facts.push((
            "installed",
            cell(PLAIN, format!("{}, {}", local_time(&own.updated_at), review::verdict(own.verification).1)),
        ));
    }
    facts.extend(detail.skill.iter().flat_map(|skill| &skill.needs).chain(&detail.bundle.needs).map(need));
    facts.extend(agents.iter().flat_map(|presence| agent(detail, presence)));
    facts.extend(detail.pages.iter().map(|page| ("tab", cell(PLAIN, &page.label))));
    facts.extend(skills.iter().map(|skill| {
        ("skill", cell(PLAIN, format!("{} ({})", skill.id, list::state(skill, &detail.bundle).1)))
    }));
    facts.extend(parts.iter().map(|part| {
        (part.kind.noun(), cell(PLAIN, format!("{} ({})", part.id, list::part_state(part, &detail.bundle).1)))
    }));
    facts.extend(
        detail.files.iter().filter(|_| detail.skill.is_some()).map(|file| ("file", cell(PLAIN, &file.path))),
    );
    facts
}

fn need(need: &Need) -> (&'static str, Cell) {
    let remark = match need.state {
        NeedState::Met => "",
        NeedState::Disabled => " (disabled)",
        NeedState::WrongVersion => " (another version is installed)",
        _ => " (missing)",
    };
    let text = format!(
        "{}{}{remark}",
        need.name,
        need.range.as_ref().map(|range| format!(" {range}")).unwrap_or_default()
    );
    if need.required {
        ("requires", cell(if need.state == NeedState::Met { PLAIN } else { YELLOW }, text))
    } else {
        ("can use", cell(PLAIN, text))
    }
}

fn agent(detail: &Detail, presence: &Presence) -> Vec<(&'static str, Cell)> {
    let (style, state) = presence::state(presence);
    let name = match (detail.part.as_ref().map(|part| part.kind), &presence.loaded_as) {
        (Some(PartKind::Command | PartKind::Subagent), Some(name)) => format!(" as {name}"),
        (Some(PartKind::Hook), Some(event)) => format!(" on {event}"),
        _ => String::new(),
    };
    let place = presence.path.as_deref().map(|path| format!(" at {}", tilde(path))).unwrap_or_default();
    let heading = ("agent", cell(style, format!("{}: {state}{name}{place}", presence.agent)));
    let reasons = presence::reasons(&detail.id, presence).into_iter();
    [heading].into_iter().chain(reasons.map(|reason| ("", cell(DIM, format!("  {reason}"))))).collect()
}

pub fn document(context: &Context, document: &Document) -> Result<Exit> {
    context.terminal.json_or(document, || match &document.text {
        Some(text) => context.terminal.text(text),
        None => context.terminal.note(format!("{} is a binary file", document.path)),
    });
    Ok(Exit::Done)
}

pub fn files(context: &Context, files: &[FileEntry]) {
    let rows =
        files.iter().map(|file| vec![cell(PLAIN, &file.path), cell(DIM, format!("{} bytes", file.size))]);
    context.terminal.json_or(&json!({ "files": files }), || context.terminal.table(rows));
}

pub fn impact(context: &Context, id: &str) -> Result<Exit> {
    let (impact, terminal) = (context.open()?.impact(&[id])?, context.terminal);
    terminal.json_or(&impact, || {
        terminal.line(
            PLAIN,
            if impact.is_empty() {
                format!("Nothing depends on or mentions {id}")
            } else {
                format!("{id} is")
            },
        );
        report::show_impact(terminal, &impact);
    });
    Ok(Exit::Done)
}
