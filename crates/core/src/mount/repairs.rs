//! Why a skill cannot be given to some agents as it is, and the repair that makes up for it.

use std::collections::BTreeSet;
use std::path::Path;

use super::inputs::MountInputs;
use super::mirror::{MirrorSpec, Rewrite};
use super::needs::FolderNeeds;
use crate::disk::layout::{SKILL_FILE, slashed};
use crate::formats::invocation::{MANUAL_FIELD, MANUAL_POLICY, POLICY_FILE};
use crate::formats::manifest::CLAUDE_PLUGIN;
use crate::formats::outside_paths::{self, PLUGIN_DATA, PLUGIN_ROOT};
use crate::formats::repair::Repair;
use crate::formats::validity::DESCRIPTION_LIMIT;
use crate::formats::yaml;
use crate::library::model::Skill;
use crate::platform::with_slashes;
use crate::words::counted;

/// One skill, and the way in which it is to be mounted.
pub(super) struct RepairRequest<'a> {
    pub(super) skill: &'a Skill,
    /// The name that it must declare, and why if that is not its own.
    pub(super) name: String,
    pub(super) renamed_because: Option<String>,
    /// Its own entry in the agent's folder. It has none if it comes with a plugin.
    pub(super) entry: Option<&'a Path>,
    /// Whether another agent also reads the folder, which would not fill in a plugin's variables.
    pub(super) has_other_reader: bool,
}

impl<'a> RepairRequest<'a> {
    /// Adds what the skill needs to `spec`, which is a mirror of `root`, and returns the reasons.
    pub(super) fn add_to(
        self,
        spec: &mut MirrorSpec,
        root: &Path,
        inputs: &MountInputs,
        needs: &FolderNeeds,
    ) -> Vec<String> {
        let (skill, is_in_plugin) = (self.skill, self.entry.is_none());
        let Some(source) = &skill.source else { return Vec::new() };
        let (frontmatter, wants_repairs) = (&source.frontmatter, needs.wants_repairs);
        let folder_for = |variable: &&str| {
            let folder = match *variable {
                PLUGIN_ROOT if !is_in_plugin || self.has_other_reader => {
                    inputs.layout.plugins().join(&skill.bundle)
                }
                PLUGIN_DATA if !is_in_plugin => inputs.layout.data_of(&skill.bundle),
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
            .filter(|_| !is_in_plugin && (wants_repairs || needs.needs_copies));
        let nested = if needs.hides_nested_skills { self.nested_files(inputs) } else { Vec::new() };
        let is_manual =
            (needs.needs_manual_field || needs.needs_manual_policy) && inputs.inventory.is_manual(skill);
        let (fields, field_reasons): (Vec<_>, Vec<_>) = self.fields(needs, is_manual).into_iter().unzip();
        let policy = (needs.needs_manual_policy && is_manual).then(|| policy_for(skill)).flatten();
        let repair = Repair {
            relocated: if wants_repairs { self.relocated(inputs) } else { BTreeSet::new() },
            fields,
            hides_skills: !nested.is_empty(),
            is_of_policy: false,
            is_of_command: false,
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
            (
                !repair.relocated.is_empty(),
                "it refers to its own files by a path that holds for one agent only",
            ),
            (policy.is_some(), "it is manual-only, which the agent must be told in `agents/openai.yaml`"),
        ];
        let mut reasons: Vec<String> = self.renamed_because.into_iter().collect();
        reasons
            .extend(flaws.into_iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason.to_owned()));
        reasons.extend(repair.variables.iter().map(|(variable, _)| format!("it uses `${{{variable}}}`")));
        reasons.extend(field_reasons);
        reasons.extend((!nested.is_empty()).then(|| {
            format!("an agent would load {} inside it, with no switch", counted(nested.len(), "skill"))
        }));

        let within = |file: &str| slashed(&skill.path.strip_prefix(root).unwrap_or(Path::new("")).join(file));
        if !reasons.is_empty() {
            spec.rewrites
                .insert(within(SKILL_FILE), Rewrite::Skill { from: within(&source.file_name), repair });
        }
        spec.left_out.extend(nested.into_iter().map(|file| within(file)));
        spec.rewrites.extend(policy.map(|file| {
            let repair = Repair { is_of_policy: true, ..Repair::default() };
            let rewrite = match file {
                PolicyFile::Own => Rewrite::Skill { from: within(POLICY_FILE), repair },
                PolicyFile::Generated => Rewrite::Text(MANUAL_POLICY.to_owned()),
            };
            (within(POLICY_FILE), rewrite)
        }));
        if skill.holds_plugin
            && !is_in_plugin
            && wants_repairs
            && let Some(agent) = &needs.plugin_loader
        {
            spec.left_out.insert(within(CLAUDE_PLUGIN));
            reasons.push(format!("{agent} would mistake it for a plugin"));
        }
        reasons
    }

    /// The fields that need another value, each with the reason.
    fn fields(&self, needs: &FolderNeeds, is_manual: bool) -> Vec<((String, String), String)> {
        let Some(frontmatter) = self.skill.source.as_ref().map(|source| &source.frontmatter) else {
            return Vec::new();
        };
        let mut fields = Vec::new();
        let mut set =
            |key: &str, value: String, reason: String| fields.push(((key.to_owned(), value), reason));
        if let Some(description) = self.skill.description.as_ref().filter(|_| needs.rejects_long_description)
            && description.len() > DESCRIPTION_LIMIT
            && description.encode_utf16().count() > DESCRIPTION_LIMIT
        {
            // An agent may count a letter outside the basic plane twice.
            let mut length = 0;
            let start = description.chars().take_while(|letter| {
                length += letter.len_utf16();
                length <= DESCRIPTION_LIMIT
            });
            let reason = format!(
                "its description is cut to the {DESCRIPTION_LIMIT} characters that the agent accepts"
            );
            set("description", yaml::quoted(&String::from_iter(start)), reason);
        }
        let lacks_field = needs.needs_manual_field && !frontmatter.is_manual && is_manual;
        for (key, value) in frontmatter.mistyped.iter().filter(|_| needs.rejects_mistyped_fields) {
            if !(lacks_field && *key == MANUAL_FIELD) {
                set(key, value.clone(), format!("its `{key}` has a value of the wrong kind"));
            }
        }
        if lacks_field {
            let reason = format!("it is manual-only, which the agent must be told with `{MANUAL_FIELD}`");
            set(MANUAL_FIELD, "true".to_owned(), reason);
        }
        fields
    }

    /// The paths in its text that reach its own files through an agent's folder, unless that is where it is.
    fn relocated(&self, inputs: &MountInputs) -> BTreeSet<String> {
        let skill = self.skill;
        let is_wrong = |path: &&String| {
            let (folder, name, rest) = outside_paths::split_installed(path);
            let from_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| folder.strip_prefix(home));
            let is_right = self
                .entry
                .zip(from_home)
                .is_some_and(|(entry, below)| entry == inputs.host.home().join(below));
            (name == skill.folder_name() || name == skill.name)
                && !is_right
                && skill.path.join(rest.trim_start_matches('/')).exists()
        };
        let written = skill.source.iter().flat_map(|source| &source.frontmatter.outside_paths.installed);
        written.filter(is_wrong).cloned().collect()
    }

    /// Each `SKILL.md` in its subfolders. A plugin keeps those that its manifest lists as skills.
    fn nested_files(&self, inputs: &MountInputs) -> Vec<&'a String> {
        let is_listed = |file: &String| {
            let path = Some(self.skill.path.join(file));
            self.entry.is_none()
                && inputs.inventory.skills_of(&self.skill.bundle).iter().any(|it| it.file() == path)
        };
        self.skill.nested_skill_files().iter().filter(|file| !is_listed(file)).collect()
    }
}

enum PolicyFile {
    Own,
    Generated,
}

/// The policy file that must be made to say that the skill is manual-only, if any must.
fn policy_for(skill: &Skill) -> Option<PolicyFile> {
    match skill.policy() {
        Some(policy) if policy.is_manual => None,
        Some(_) => Some(PolicyFile::Own),
        None => Some(PolicyFile::Generated),
    }
}
