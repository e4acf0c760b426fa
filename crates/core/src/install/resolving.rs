//! Applies the user's answers to the clashes of an update, and keeps the side that loses.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::assessment::{Assessment, Effect};
use super::clashes::{ClashKind, Resolution, Resolutions};
use super::file_merge;
use super::merge::{FileChange, FileChangeKind};
use super::stages::StageRecord;
use crate::disk::layout::{Layout, below, file_name};
use crate::disk::rescue::ArchiveRecord;
use crate::disk::{read, record};
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::Inventory;
use crate::plans::Proposal;
use crate::plans::archiving::new_holder;
use crate::stamp;
use crate::words::listed;

/// The user's side goes to the archive with the old version. The source's side is archived here.
pub(super) fn plan(
    proposal: &mut Proposal,
    assessments: &mut [Assessment],
    by_id: &BTreeMap<String, Resolution>,
    others: Option<Resolution>,
) -> Result<()> {
    let (layout, answers) = (proposal.plan.layout, Resolutions { by_id: Some(by_id), others });
    let (mut overruled, mut replaced, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for assessment in assessments.iter_mut().filter(|it| it.effect() != Effect::Unchanged) {
        assessment.resolve(layout, answers)?;
        removed.extend(assessment.removes(proposal.inventory));
        let Some((item, _, merge)) = &assessment.installed else { continue };
        for change in merge.changes.iter().filter(|change| change.kind != FileChangeKind::Conflict) {
            let loses_to = |winner| change.clashes.iter().any(|clash| answers.of(clash) != Some(winner));
            let name = || below(&layout.plugins(), &item.path().join(&change.path));
            replaced.extend(loses_to(Resolution::Mine).then(name));
            if loses_to(Resolution::Theirs)
                && archive_theirs(proposal, assessment, item.path().join(&change.path), change)?
            {
                overruled.push(name());
            }
        }
    }
    let mut note = |names: &[String], before: &str, after: &str| {
        proposal.notes.extend((!names.is_empty()).then(|| format!("{before} {} {after}", listed(names))));
    };
    note(&replaced, "your version of", "is in the archive, with the old version");
    note(&overruled, "the source's version of", "is in the archive");
    note(&removed, "your agents lose", "with this version");
    Ok(())
}

/// Says whether the source has a file to keep. One that is too large for a step is still in the pristine copy.
fn archive_theirs(
    proposal: &mut Proposal,
    assessment: &Assessment,
    home: PathBuf,
    change: &FileChange,
) -> Result<bool> {
    let file = assessment.tree.join(&change.path);
    let Some(content) = read::bytes(&file, read::FILE_LIMIT).ok().filter(|_| !file.is_symlink()) else {
        return Ok(false);
    };
    let details = ArchiveRecord {
        format: record::FORMAT,
        archived_at: stamp::iso(proposal.now),
        original_path: proposal.plan.layout.relative(&home),
        reason: Some("The source's side of a clash with your edits".to_owned()),
        ..ArchiveRecord::default()
    };
    // The content of an archive entry never has a name that starts with a dot.
    let kept = new_holder(&mut proposal.plan, &details)?.join(format!("theirs-{:.60}", file_name(&home)));
    proposal.plan.create_file_with_mode(&kept, content, read::mode_at(&file)).map(|()| true)
}

/// The file in which the user writes their own lines for a clash of the staged item `name`.
pub(crate) fn draft(
    layout: &Layout,
    inventory: &Inventory,
    stage: &StageRecord,
    name: &str,
    id: &str,
) -> Result<PathBuf> {
    let assessment = Assessment::named(layout, inventory, stage, name)?;
    let mut changes = assessment.installed.iter().flat_map(|(.., merge)| &merge.changes);
    match changes.find_map(|change| Some((&change.path, change.clashes.iter().find(|clash| clash.id == id)?)))
    {
        Some((file, clash)) if clash.kind == ClashKind::Lines => clash.start_draft(&assessment.tree, file),
        Some((file, _)) => Err(file_merge::has_no_lines(file)),
        None => Err(Error::new(ErrorCode::UnknownResource, format!("`{name}` no longer has that clash"))
            .with_help("your file may have changed; look at the review again")),
    }
}
