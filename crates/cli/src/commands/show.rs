//! `skillkeep show` and `skillkeep impact`

use serde_json::{Value, json};
use skillkeep_core::{Detail, Document, FileEntry, Need, NeedState, Presence, Result, Skill};

use super::{Context, agents, list};
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, YELLOW, cell, local_time, tilde};
use crate::{Exit, report, review};

pub fn item(context: &Context, id: &str) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let detail = keep.show(id).map_err(|failure| failure.during("showing"))?;
    let (agents, inventory) = (keep.presence(&detail.id)?, keep.inventory()?);
    let skills = if detail.skill.is_some() { &[] } else { inventory.skills_of(&detail.id) };
    terminal.json_or(&as_json(&detail, &agents, skills), || {
        terminal.line(BOLD, &detail.id);
        let description =
            detail.skill.as_ref().map_or(&detail.bundle.description, |skill| &skill.description);
        description.iter().for_each(|description| terminal.text(description));
        terminal.line(PLAIN, "");
        terminal.table(
            facts(&detail, &agents, skills).into_iter().map(|(label, value)| vec![cell(DIM, label), value]),
        );
        detail
            .problems
            .iter()
            .for_each(|problem| terminal.warning(format!("{}: {}", tilde(&problem.path), problem.message)));
    });
    Ok(Exit::Done)
}

/// The keys that `list` gives, with the detail beside them.
fn as_json(detail: &Detail, agents: &[Presence], skills: &[Skill]) -> Value {
    let mut object = detail.skill.as_ref().map_or_else(|| json!(detail.bundle), |skill| json!(skill));
    let more = json!({
        "kind": if detail.skill.is_some() { "skill" } else { "bundle" },
        "version": detail.version,
        "author": detail.author,
        "homepage": detail.homepage,
        "license": detail.license,
        "keywords": detail.keywords,
        "manifests": detail.manifests,
        "reason": detail.reason,
        "text": detail.document.as_ref().and_then(|document| document.text.as_ref()),
        "pages": detail.pages,
        "files": detail.files,
        "problems": detail.problems,
        "agents": agents,
        "skills": skills.iter().map(|skill| &skill.id).collect::<Vec<_>>(),
    });
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

fn facts(detail: &Detail, agents: &[Presence], skills: &[Skill]) -> Vec<(&'static str, Cell)> {
    let state = match &detail.skill {
        Some(skill) if !skill.switched_off && !detail.bundle.enabled => {
            cell(DIM, "off, because its bundle is disabled")
        }
        Some(skill) => list::state(skill, &detail.bundle),
        None if detail.bundle.enabled => cell(GREEN, "on"),
        None => cell(DIM, "off"),
    };
    let linked_to = detail.skill.as_ref().map_or(&detail.bundle.linked_to, |skill| &skill.linked_to);
    let optional = [
        ("reason", &detail.reason),
        ("linked to", linked_to),
        ("version", &detail.version),
        ("author", &detail.author),
        ("licence", &detail.license),
        ("homepage", &detail.homepage),
    ];
    let mut facts = vec![("state", state), ("folder", cell(PLAIN, tilde(&detail.path)))];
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
    facts.extend(agents.iter().flat_map(agent));
    facts.extend(detail.pages.iter().map(|page| ("tab", cell(PLAIN, &page.label))));
    facts.extend(skills.iter().map(|skill| {
        ("skill", cell(PLAIN, format!("{} ({})", skill.id, list::state(skill, &detail.bundle).1)))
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

fn agent(presence: &Presence) -> impl Iterator<Item = (&'static str, Cell)> {
    let (style, state) = agents::state(presence);
    let place = presence.path.as_deref().map(|path| format!(" at {}", tilde(path))).unwrap_or_default();
    let reasons = agents::reasons(presence).map(|reason| ("", cell(DIM, format!("  {reason}"))));
    [("agent", cell(style, format!("{}: {state}{place}", presence.agent)))].into_iter().chain(reasons)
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
