//! `skillkeep project`

use std::path::{Path, PathBuf};

use serde_json::json;
use skillkeep_core::{LockStatus, Locked, Project, ProjectState, Result, Skillkeep};

use super::Context;
use crate::args::ProjectAction;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, YELLOW, cell, tilde};
use crate::{Exit, findings};

/// The project that was named, or else the one around the working folder.
pub fn named_or_current(keep: &Skillkeep, named: Option<&PathBuf>) -> Result<PathBuf> {
    named.map_or_else(|| keep.project_around(Path::new(".")), |named| Ok(named.clone()))
}

pub fn run(context: &Context, action: Option<ProjectAction>) -> Result<Exit> {
    let (keep, terminal) = (&context.open()?, context.terminal);
    match action.unwrap_or(ProjectAction::List) {
        ProjectAction::List => list(keep, terminal),
        ProjectAction::Show { dir } => {
            let project = keep.project(&named_or_current(keep, dir.as_ref())?)?;
            terminal.json_or(&project, || show(terminal, &project));
            Ok(Exit::Done)
        }
        ProjectAction::Suggest { dir } => suggest(keep, terminal, &named_or_current(keep, dir.as_ref())?),
        ProjectAction::Add { dir } => {
            context.change(|keep, options| keep.add_project(&named_or_current(keep, dir.as_ref())?, options))
        }
        ProjectAction::Remove { dir } => context.change(|keep, options| keep.remove_project(&dir, options)),
        ProjectAction::Use { ids, project } => context.change(|keep, options| {
            keep.use_in_project(&named_or_current(keep, project.folder.as_ref())?, &ids, options)
        }),
        ProjectAction::Drop { ids, project } => context.change(|keep, options| {
            keep.drop_from_project(&named_or_current(keep, project.folder.as_ref())?, &ids, options)
        }),
        ProjectAction::Vendor { ids, agents, project } => context.change(|keep, options| {
            keep.vendor_in_project(&named_or_current(keep, project.folder.as_ref())?, &ids, &agents, options)
        }),
        ProjectAction::Only { ids, off } => {
            context.change(|keep, options| keep.set_project_only(&ids, !off, options))
        }
        ProjectAction::AllowJust { dir, off } => context
            .change(|keep, options| keep.allow_just(&named_or_current(keep, dir.as_ref())?, !off, options)),
    }
}

fn list(keep: &Skillkeep, terminal: &Terminal) -> Result<Exit> {
    let projects = keep.projects()?;
    terminal.json_or(&json!({ "projects": projects }), || {
        terminal.table(projects.iter().map(|project| {
            let state = match &project.moved_to {
                Some(now) => format!("has moved to {}; run `skillkeep project add` there", tilde(now)),
                None if project.state == ProjectState::Gone => "its folder is gone".to_owned(),
                None => String::new(),
            };
            vec![cell(BOLD, &project.name), cell(DIM, tilde(&project.path)), cell(YELLOW, state)]
        }));
        if projects.is_empty() {
            terminal.line(PLAIN, "There are no projects. Run `skillkeep project add DIR` to add one.");
        }
    });
    Ok(Exit::Done)
}

fn suggest(keep: &Skillkeep, terminal: &Terminal, folder: &Path) -> Result<Exit> {
    let found = keep.suggest(folder)?;
    terminal.json_or(&found, || {
        let names = Vec::from_iter(found.detected.iter().map(|detected| detected.name.as_str()));
        terminal.line(
            PLAIN,
            if names.is_empty() {
                "No framework was detected".to_owned()
            } else {
                format!("Detected {}", names.join(", "))
            },
        );
        terminal.table(
            found
                .suggestions
                .iter()
                .map(|one| vec![cell(PLAIN, format!("  {}", one.id)), cell(DIM, &one.reason)]),
        );
        found.problems.iter().for_each(|problem| terminal.warning(problem));
        terminal.note(if found.suggestions.is_empty() {
            "the library has no further skills to suggest for this project"
        } else {
            "run `skillkeep project use ID` to add one of these to the project"
        });
    });
    Ok(Exit::Done)
}

fn show(terminal: &Terminal, project: &Project) {
    terminal.line(
        BOLD,
        format!(
            "{}{}",
            tilde(&project.path),
            if project.added { "" } else { " (not added as a project yet)" }
        ),
    );
    if project.items.is_empty() && project.errors.is_empty() {
        terminal.line(DIM, "  It uses nothing from the library");
    }
    show_lock_state(terminal, project);
    if !project.own.is_empty() {
        terminal.line(BOLD, "Its own skills");
        terminal.table(
            project
                .own
                .iter()
                .map(|skill| vec![cell(PLAIN, format!("  {}", skill.name)), cell(DIM, &skill.file)]),
        );
    }
    findings::show(terminal, &project.findings);
}

pub fn show_lock_state(terminal: &Terminal, project: &Project) {
    let rows = |item: &Locked| {
        let word = match item.state {
            LockStatus::NoSource => "no source".to_owned(),
            LockStatus::InProject => "in the project".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        };
        let about = item.message.as_ref().or(item.source.as_ref()).cloned().unwrap_or_default();
        let heading = vec![
            cell(PLAIN, format!("  {}", item.id)),
            cell(if item.state.is_in_sync() { GREEN } else { YELLOW }, word),
            cell(DIM, about),
        ];
        let parts =
            item.used.iter().filter(|id| **id != item.id).map(|id| vec![cell(DIM, format!("    {id}"))]);
        Vec::from_iter([heading].into_iter().chain(parts))
    };
    terminal.table(project.items.iter().flat_map(rows));
    project.errors.iter().for_each(|error| terminal.warning(&error.message));
    project
        .conflicts
        .iter()
        .for_each(|conflict| terminal.warning(format!("{}: {}", tilde(&conflict.path), conflict.message)));
    project.notes.iter().for_each(|note| terminal.note(note));
}
