//! Why a skill cannot be given to some agents as it is, and the repair that makes up for it.

use std::path::Path;

use super::inputs::MountInputs;
use super::mirror::{MirrorSpec, Rewrite};
use super::needs::FolderNeeds;
use crate::disk::layout::{SKILL_FILE, slashed};
use crate::formats::manifest::CLAUDE_PLUGIN;
use crate::formats::outside_paths::{PLUGIN_DATA, PLUGIN_ROOT};
use crate::formats::repair::Repair;
use crate::library::model::Skill;

/// One skill, and the way in which it is to be mounted.
pub(super) struct RepairRequest<'a> {
    pub(super) skill: &'a Skill,
    /// The name that it must declare, and why if that is not its own.
    pub(super) name: String,
    pub(super) renamed_because: Option<String>,
    pub(super) is_in_plugin: bool,
    /// Whether another agent also reads the folder, which would not fill in a plugin's variables.
    pub(super) has_other_reader: bool,
}

impl RepairRequest<'_> {
    /// Adds what the skill needs to `spec`, which is a mirror of `root`, and returns the reasons.
    pub(super) fn add_to(
        self,
        spec: &mut MirrorSpec,
        root: &Path,
        inputs: &MountInputs,
        needs: &FolderNeeds,
    ) -> Vec<String> {
        let skill = self.skill;
        let Some(source) = &skill.source else { return Vec::new() };
        let (frontmatter, wants_repairs) = (&source.frontmatter, needs.wants_repairs);
        let with_slashes = |path: &Path| {
            if cfg!(windows) {
                path.to_string_lossy().replace('\\', "/")
            } else {
                path.to_string_lossy().into_owned()
            }
        };
        let folder_for = |variable: &&str| {
            let folder = match *variable {
                PLUGIN_ROOT if !self.is_in_plugin || self.has_other_reader => {
                    inputs.layout.plugins().join(&skill.bundle)
                }
                PLUGIN_DATA if !self.is_in_plugin => inputs.layout.data_of(&skill.bundle),
                _ if needs.needs_variables_filled_in => skill.path.clone(),
                _ => return None,
            };
            Some(((*variable).to_owned(), with_slashes(&folder)))
        };
        // Agents drop `..` from a path before they follow the link, and so would look in the wrong place.
        let upward = frontmatter
            .outside_paths
            .upward
            .iter()
            .filter(|_| !self.is_in_plugin && (wants_repairs || needs.needs_copies));
        let repair = Repair {
            name: self.name,
            drops_hooks: needs.runs_skill_hooks
                && !inputs
                    .settings
                    .is_approved(&skill.bundle, skill.hooks.as_ref().map(|hooks| &hooks.digest)),
            variables: frontmatter
                .outside_paths
                .variables
                .iter()
                .filter(|_| wants_repairs)
                .filter_map(folder_for)
                .collect(),
            folder: with_slashes(&skill.path),
            anchored: upward
                .filter(|path| path.contains(char::is_alphanumeric) && skill.path.join(path).exists())
                .cloned()
                .collect(),
        };
        let flaws = [
            (
                wants_repairs && skill.description.is_none(),
                "it has no description, so Skillkeep uses the start of its text as one",
            ),
            (
                wants_repairs && skill.description.is_some() && !frontmatter.is_strict,
                "its frontmatter is not strict YAML",
            ),
            (wants_repairs && source.file_name != SKILL_FILE, "its file is not spelled `SKILL.md`"),
            (wants_repairs && !source.is_utf8, "it is not in UTF-8"),
            (
                source.has_mark && source.is_utf8 && needs.rejects_byte_order_mark,
                "it starts with a byte order mark",
            ),
            (source.is_link && needs.rejects_linked_skill_file, "its `SKILL.md` is a link"),
            (frontmatter.name.is_none() && needs.rejects_missing_name, "it declares no name"),
            (repair.drops_hooks, "its hooks wait for approval"),
            (!repair.anchored.is_empty(), "it refers to files outside its own folder"),
        ];
        let mut reasons: Vec<String> = self.renamed_because.into_iter().collect();
        reasons
            .extend(flaws.into_iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason.to_owned()));
        reasons.extend(repair.variables.iter().map(|(variable, _)| format!("it uses `${{{variable}}}`")));

        let within = |file: &str| slashed(&skill.path.strip_prefix(root).unwrap_or(Path::new("")).join(file));
        if !reasons.is_empty() {
            spec.rewrites
                .insert(within(SKILL_FILE), Rewrite::Skill { from: within(&source.file_name), repair });
        }
        if skill.holds_plugin
            && !self.is_in_plugin
            && wants_repairs
            && let Some(agent) = &needs.plugin_loader
        {
            spec.left_out.insert(within(CLAUDE_PLUGIN));
            reasons.push(format!("{agent} would mistake it for a plugin"));
        }
        reasons
    }
}
