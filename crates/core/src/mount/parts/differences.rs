//! Compares the files that are wanted with those that are there, for reports and the grid.

use std::path::{Path, PathBuf};

use super::ledger::Purpose;
use super::plan::{ChangeKind, PartChange, PartFault, PartState, PartsPlan};
use super::shared_file;
use crate::disk::layout::Layout;

/// Fills in the plan's changes and faults.
pub(super) fn add_to(plan: &mut PartsPlan, layout: &Layout, tags: &[String]) {
    let mut changes = Vec::new();
    let mut add = |kind, path: &Path, purpose: &Purpose, is_meant: &dyn Fn(&String) -> bool| {
        let change = |part: &String| PartChange {
            kind,
            path: path.to_owned(),
            part: part.clone(),
            agents: purpose.agents.clone(),
        };
        changes.extend(purpose.items.iter().filter(|part| is_meant(part)).map(change));
    };
    for (path, old) in
        plan.ledger.files.iter().filter(|(path, old)| old.name.is_some() && !plan.files.contains_key(*path))
    {
        add(ChangeKind::Removed, path, &old.purpose, &|_| true);
    }
    for (path, new) in plan.files.iter().filter(|(_, new)| new.record.name.is_some() && new.text.is_some()) {
        let kind = if path.exists() { ChangeKind::Rewritten } else { ChangeKind::Added };
        add(kind, path, &new.record.purpose, &|_| true);
    }
    let mut unusable = Vec::new();
    for (path, share) in &plan.shared {
        let known = plan.ledger.shared.get(path);
        let (old, new) = (known.map(|known| known.purpose.clone()).unwrap_or_default(), &share.purpose);
        match shared_file::edit(layout, tags, path, share, known) {
            Ok(edit) if edit.before == edit.after => {}
            Ok(_) if old.items == new.items => add(ChangeKind::Rewritten, path, new, &|_| true),
            Ok(_) => {
                add(ChangeKind::Removed, path, &old, &|part| !new.items.contains(part));
                add(ChangeKind::Added, path, new, &|part| !old.items.contains(part));
            }
            Err(reason) => unusable.push((path.clone(), &old.agents | &new.agents, reason)),
        }
    }
    plan.changes = changes;

    for place in &plan.places {
        let conflicts = place.parts.iter().filter_map(|(id, mount)| match &mount.state {
            PartState::Conflict(path, reason) => Some((id, path, reason)),
            _ => None,
        });
        plan.faults.extend(conflicts.map(|(id, path, reason)| PartFault {
            path: path.clone(),
            part: Some(id.clone()),
            agents: [place.agent.clone()].into(),
            message: reason.clone(),
            failed: false,
        }));
    }
    // The file is the user's own, and its being broken must not fail every other change.
    for (path, agents, reason) in unusable {
        plan.shared.remove(&path);
        let message = format!("its rules or hooks were not updated, because {reason}");
        plan.add_fault(PartFault { path, part: None, agents, message, failed: false });
    }
}

/// The files in a project that hold nothing of the user's, and that git should therefore not see.
pub(crate) fn files_in(plan: &PartsPlan, project: &Path) -> Vec<PathBuf> {
    let is_in_it = |purpose: &Purpose| purpose.project.as_deref() == Some(project);
    let own = plan.files.iter().filter(|(_, file)| is_in_it(&file.record.purpose)).map(|(path, _)| path);
    let shared = plan.shared.iter().filter(|(path, share)| {
        is_in_it(&share.purpose) && shared_file::holds_only_ours(path, plan.ledger.shared.get(*path))
    });
    own.chain(shared.map(|(path, _)| path)).cloned().collect()
}
