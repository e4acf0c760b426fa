//! What plugins have retired and a project still has, and the plan that clears it away.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::subject::Subject;
use crate::disk::layout::{PLUGINS, file_name};
use crate::disk::rescue::ArchiveRecord;
use crate::disk::{read, record, text, write};
use crate::error::{Error, Result};
use crate::formats::retirements::{self, Retirement};
use crate::plans::Proposal;
use crate::plans::archiving::new_holder;
use crate::stamp;
use crate::words::counted;

pub(super) const FILE: &str = "retirements.yaml";

pub(crate) struct Leftover {
    pub(super) record: Retirement,
    pub(super) path: PathBuf,
    /// From 0, for a line or block.
    pub(super) lines: Vec<usize>,
}

pub(crate) fn find(subject: &Subject) -> Vec<Leftover> {
    let Some(project) = &subject.project else { return Vec::new() };
    // In a home folder, or outside a repository, such a file is more likely the user's own.
    let has_own_files = project.ancestors().any(|folder| read::occupied(&folder.join(".git")))
        && subject.host.is_none_or(|host| read::real_path_so_far(host.home()) != *project);
    let records = subject.inventory.bundles.iter().flat_map(|bundle| {
        let content = text::read(&bundle.path.join(FILE)).unwrap_or_default();
        retirements::read(&content, bundle.manifest.name.as_deref().unwrap_or(&bundle.id))
            .into_iter()
            .filter_map(|(_, record)| record.ok())
    });
    let look = |record: Retirement| {
        let path: PathBuf = project.join(&record.path).components().collect();
        if read::real_path(&path).ok()? != path {
            return None;
        }
        let lines = if path.is_file() {
            matching_lines(&record, &text::read(&path).unwrap_or_default())
        } else {
            Vec::new()
        };
        let (is_there, lines) = match record.kind.as_str() {
            "dir" => (path.is_dir(), Vec::new()),
            "file" => (
                has_own_files && path.is_file() && (record.pattern.is_none() || !lines.is_empty()),
                Vec::new(),
            ),
            _ => (!lines.is_empty(), lines),
        };
        is_there.then_some(Leftover { record, path, lines })
    };
    records.filter_map(look).collect()
}

fn matching_lines(record: &Retirement, content: &str) -> Vec<usize> {
    let level_of = |line: &str| {
        Some(line.len() - line.trim_start_matches('#').len())
            .filter(|level| *level > 0 && line[*level..].starts_with(' '))
    };
    let title = |line: &str| line.trim_start_matches('#').trim().to_owned();
    let mut section: Option<usize> = None;
    let is_match = |(_, line): &(usize, &str)| {
        if let (Some(level), Some(heading)) = (level_of(line), &record.heading) {
            section = if title(line) == title(heading) {
                Some(level)
            } else {
                section.filter(|open| level > *open)
            };
        }
        (record.heading.is_none() || section.is_some())
            && record.pattern.as_ref().is_some_and(|pattern| pattern.is_match(line))
    };
    content.lines().enumerate().filter(is_match).map(|(number, _)| number).collect()
}

/// Removes the files, folders and lines that need no migration. The archive gets each file as it was.
pub(crate) fn plan(proposal: &mut Proposal, project: &Path, found: &[Leftover]) -> Result<Vec<PathBuf>> {
    let (mut whole, mut folders, mut lines) =
        (BTreeSet::new(), Vec::new(), BTreeMap::<&PathBuf, BTreeSet<usize>>::new());
    for leftover in found.iter().filter(|leftover| !leftover.record.is_report_only) {
        match leftover.record.action.as_str() {
            "remove-line" => lines.entry(&leftover.path).or_default().extend(&leftover.lines),
            "delete" => {
                for entry in walkdir::WalkDir::new(&leftover.path).contents_first(true) {
                    let entry = entry.map_err(|cause| Error::read(&leftover.path, &cause.into()))?;
                    if entry.file_type().is_dir() {
                        folders.push(entry.into_path())
                    } else {
                        whole.extend([entry.into_path()])
                    }
                }
            }
            _ => {}
        }
    }
    lines.retain(|path, _| !whole.contains(*path));
    let files: Vec<PathBuf> = whole.iter().chain(lines.keys().copied()).cloned().collect();
    let (plan, name) = (&mut proposal.plan, format!("retired-from-{}", file_name(project)));
    if !files.is_empty() {
        let details = ArchiveRecord {
            format: record::FORMAT,
            archived_at: stamp::iso(proposal.now),
            original_path: format!("{PLUGINS}/{name}"),
            reason: Some(format!("Removed from the project {}", project.display())),
            ..ArchiveRecord::default()
        };
        let kept = new_holder(plan, &details)?.join(name);
        for file in files.iter().filter(|file| !file.is_symlink()) {
            let copy = kept.join(file.strip_prefix(project).unwrap_or(file));
            plan.create_file_with_mode(&copy, plan.content(file)?, plan.mode(file))?;
        }
    }
    whole.iter().try_for_each(|file| plan.remove_file(file))?;
    folders.iter().try_for_each(|folder| plan.remove_empty_folders(folder, write::parent(folder)))?;
    for (path, numbers) in lines {
        let decoded = text::decode(&plan.content(path)?);
        let rest =
            decoded.text.split_inclusive('\n').enumerate().filter(|(number, _)| !numbers.contains(number));
        let edited = decoded.encode(&String::from_iter(rest.map(|(_, line)| line)));
        plan.edit_file(path, edited.ok_or_else(|| text::not_utf8(path))?)?;
    }
    proposal.summary =
        format!("Removed retired content from {} in {}", counted(files.len(), "file"), file_name(project));
    Ok(files)
}
