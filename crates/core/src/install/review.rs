//! A stage as the user sees it before deciding. It is worked out afresh against the library each time.

use std::collections::HashSet;

use serde::Serialize;

use super::assessment::{Assessment, Checker, Effect, StagedSkill};
use super::merge::{FileChange, FileChangeKind};
use super::naming::Placer;
use super::runnable::{self, Runnable, RunnableKind};
use super::staged_parts::{self, Caveats, StagedPart};
use super::stages::StageRecord;
use crate::disk::layout::Layout;
use crate::error::{Failure, Result};
use crate::library::choice::Choosable;
use crate::library::findings::{Finding, Risk};
use crate::library::model::Inventory;
use crate::library::provenance::{Check, Origin, Verdict};
use crate::library::{archive_index, detail};
use crate::words::count;

/// What has been fetched and checked, and waits to be committed or discarded.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Stage {
    /// Its id.
    pub stage: String,
    /// What was asked for.
    pub source: String,
    /// ISO 8601, in UTC.
    pub created_at: String,
    /// The bundles and lone skills in it.
    pub items: Vec<StagedItem>,
    /// What was asked for and could not be staged.
    pub failures: Vec<Failure>,
    /// Things the user should know.
    pub notes: Vec<String>,
}

/// One bundle or lone skill in a stage.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct StagedItem {
    /// Its name in the source, and in the stage.
    pub name: String,
    /// The id that it has, or will have, in the library.
    pub id: String,
    /// Whether it is a lone skill.
    pub is_skill: bool,
    /// What committing would do.
    pub effect: Effect,
    /// What it is for.
    pub description: Option<String>,
    /// Its version, if it states one.
    pub version: Option<String>,
    /// The version that it would replace.
    pub installed_version: Option<String>,
    /// Where it came from.
    pub source: Origin,
    /// The Eclipse AI Registry's content hash.
    #[serde(rename = "contentHash")]
    pub content_hash: Option<String>,
    /// Skillkeep's tree hash.
    #[serde(rename = "treeHash")]
    pub tree_hash: String,
    /// Whether it matches the expected hashes.
    pub verification: Verdict,
    /// Each expected hash or commit, with the value that was found.
    pub checks: Vec<Check>,
    /// Its skills.
    pub skills: Vec<StagedSkill>,
    /// Its commands, subagents, hooks, MCP servers and rules.
    pub parts: Vec<StagedPart>,
    /// Whether `choose` can take less or more of it.
    pub can_choose: bool,
    /// If only some of its plugin is staged: every skill and part that the plugin has.
    pub choices: Vec<Choosable>,
    /// The ids, as they would be in the library, of those that are not chosen although a chosen one uses them.
    pub needs: Vec<String>,
    /// Whether it is more or less of the very version that is installed.
    pub same_version: bool,
    /// Everything in it that can run, with what is new first.
    pub runnables: Vec<Runnable>,
    /// For an update or repair: the files that differ, with what can run first.
    pub changes: Vec<FileChange>,
    /// The ids of the enabled skills that it takes away.
    pub removes: Vec<String>,
    /// What the default rules and the risk scan find in it. No configuration that it ships counts.
    pub findings: Vec<Finding>,
    /// Whether committing needs consent to a high finding.
    pub risky: bool,
    /// How many files it has.
    pub files: u32,
    /// What is wrong with parts of it, or was left out.
    pub notes: Vec<String>,
}

pub(crate) fn review(
    layout: &Layout,
    inventory: &Inventory,
    stage: &StageRecord,
    checker: Checker,
    caveats: Caveats,
) -> Result<Stage> {
    let (mut placer, archive) = (Placer::new(layout, inventory), archive_index::list(layout)?);
    let (mut items, mut failures) = (Vec::new(), stage.failures.clone());
    for staged in &stage.items {
        match placer
            .place(staged, None, None)
            .and_then(|placement| Assessment::of(layout, stage, staged, placement, &archive))
        {
            Ok(assessment) => items.push(describe(stage, &assessment, inventory, checker, caveats)),
            Err(error) => failures.push(Failure { name: staged.name.clone(), error }),
        }
    }
    Ok(Stage {
        stage: stage.id(),
        source: stage.source.clone(),
        created_at: stage.created_at.clone(),
        items,
        failures,
        notes: stage.notes.clone(),
    })
}

fn describe(
    stage: &StageRecord,
    assessment: &Assessment,
    inventory: &Inventory,
    checker: Checker,
    caveats: Caveats,
) -> StagedItem {
    let staged = assessment.staged;
    let (mut runnables, mut changes) = (assessment.runnables(), Vec::new());
    if let Some((_, local, merge)) = &assessment.installed {
        let before = runnable::all(&local.root, local.receipt.definition.as_ref());
        let altered = merge.changes.iter().filter(|change| change.kind != FileChangeKind::Kept);
        let altered: HashSet<&String> = altered.map(|change| &change.path).collect();
        runnables.retain(|runnable| merge.result(&runnable.file) != Some(None));
        for runnable in &mut runnables {
            runnable.is_new = before.binary_search(runnable).is_err()
                || (runnable.kind == RunnableKind::Script && altered.contains(&runnable.file));
        }
        runnables.sort_by_key(|runnable| !runnable.is_new);
        let running: HashSet<&String> =
            runnables.iter().filter(|runnable| runnable.is_new).map(|runnable| &runnable.file).collect();
        changes = merge
            .changes
            .iter()
            .map(|change| FileChange { runs: running.contains(&change.path), ..change.clone() })
            .collect();
        changes.sort_by_key(|change| {
            (!change.runs, change.kind != FileChangeKind::Conflict, change.kind == FileChangeKind::Kept)
        });
    }
    let (bundle, only) = (
        assessment.found.bundles.first(),
        assessment.found.skills.first().filter(|skill| skill.is_bundle_root()),
    );
    let (parts, notes_on_parts) = staged_parts::of(assessment, inventory, caveats);
    StagedItem {
        risky: !assessment.new_risks(Risk::High, checker).is_empty(),
        findings: assessment.findings(checker).to_vec(),
        name: staged.name.clone(),
        id: assessment.id().to_owned(),
        is_skill: staged.is_skill,
        effect: assessment.effect(),
        description: bundle
            .and_then(|bundle| bundle.description.clone())
            .or_else(|| only?.description.clone())
            .or_else(|| parts.first().filter(|_| staged.is_part)?.description.clone()),
        version: bundle
            .and_then(|bundle| bundle.version.clone())
            .or_else(|| only?.source.as_ref()?.frontmatter.version.clone()),
        installed_version: assessment
            .installed
            .as_ref()
            .and_then(|(item, ..)| detail::version_of(inventory, *item)),
        source: staged.origin.clone(),
        content_hash: staged.content_hash.clone(),
        tree_hash: staged.tree_hash.clone(),
        verification: staged.verdict(),
        checks: staged.checks.clone(),
        skills: assessment.skills(inventory, staged.chosen.as_ref()),
        parts,
        can_choose: stage.lets_choose(staged) && (assessment.installed.is_none() || staged.choice.is_some()),
        choices: assessment.choices(),
        needs: assessment.needs(),
        same_version: assessment.is_other_choice(),
        runnables,
        changes,
        removes: assessment.removes(inventory),
        files: count(staged.files.len()),
        notes: [notes_on_parts, assessment.notes()].concat(),
    }
}
