//! A bundle that is mounted as a whole plugin: linked as it is, or copied with what has to differ.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde_json::{Map, Value};

use super::inputs::MountInputs;
use super::mirror::{MirrorSpec, Rewrite};
use super::parts::in_plugin;
use super::servers::in_plugin::for_manifest;
use super::{plugin_hooks, plugin_manifest};
use crate::disk::layout::{SKILLS, slashed};
use crate::disk::read;
use crate::formats::manifest::{AGENT_PLUGINS, CLAUDE_MANIFEST};
use crate::formats::{catalogue, json, unknown};
use crate::library::files;
use crate::library::model::{Bundle, Skill};
use crate::library::parts::item::Part;
use crate::library::parts::mend;
use crate::library::parts::mend::Remedy;
use crate::words::{counted, listed};

/// The entries of a plugin, besides its manifest, that declare what an agent starts without asking.
const AUTOSTART_ENTRIES: [&str; 5] = ["hooks", "monitors", ".mcp.json", ".lsp.json", "settings.json"];

/// A marketplace entry that only groups skills does not count, because a plugin's skills all get its prefix.
pub(super) fn is_plugin(bundle: &Bundle) -> bool {
    let parts = || bundle.parts();
    bundle.manifest.formats.contains(&AGENT_PLUGINS)
        || parts().plugin_manifest.is_some()
        || (bundle.definition.is_some() && parts().has_any())
}

pub(super) fn declared_name(bundle: &Bundle) -> &str {
    bundle.manifest.name.as_deref().unwrap_or(&bundle.id)
}

/// The name of the plugin that this entry of an agent's folder holds.
pub(super) fn name_declared_in(entry: &Path) -> Option<String> {
    json::text(&files::read_json(&entry.join(CLAUDE_MANIFEST))?["name"])
}

/// Why the agent would load none of the plugin, if no repair can make up for that.
pub(super) fn fatal_fault(
    inputs: &MountInputs,
    bundle: &Bundle,
    is_on: impl Fn(&Part) -> bool,
) -> Option<String> {
    let (manifest, faults) = plugin_manifest::of(bundle, declared_name(bundle));
    let parts = inputs.inventory.parts_of(&bundle.id);
    let is_off = |hook: &_| parts.iter().any(|part| part.hook() == Some(hook) && !is_on(part));
    let fatal = faults.into_iter().find(|fault| fault.remedy == Remedy::None);
    fatal
        .map(|fault| format!("in its manifest, {}", fault.rule))
        .or_else(|| plugin_hooks::broken_guard(bundle, &manifest, is_off))
}

/// How the copy of a plugin differs from the bundle.
pub(super) struct Differences {
    pub(super) repairs: Vec<String>,
    /// What differs only because of a switch.
    pub(super) left_out: Vec<String>,
}

pub(super) struct Plugin<'a> {
    pub(super) bundle: &'a Bundle,
    pub(super) name: &'a str,
    /// The name of the agent that loads it, for messages.
    pub(super) agent: &'a str,
    pub(super) enabled: &'a [&'a Skill],
    /// The ids of its parts that the agent must not get here.
    pub(super) off: &'a HashSet<&'a str>,
    /// The names of all plugins in the folder.
    pub(super) plugins_in_folder: &'a HashSet<String>,
    pub(super) is_in_project: bool,
}

impl Plugin<'_> {
    /// Adds to `spec` what must differ from the bundle, except for repairs of skills, and returns the reasons.
    pub(super) fn add_to(&self, spec: &mut MirrorSpec, inputs: &MountInputs) -> Differences {
        let (bundle, parts, agent) = (self.bundle, self.bundle.parts(), self.agent);
        let (mut reasons, mut left_out) = (Vec::new(), Vec::new());
        let skills = inputs.inventory.skills_of(&bundle.id).iter().filter(|skill| !skill.is_draft());
        let enabled: HashSet<&str> = self.enabled.iter().map(|skill| skill.id.as_str()).collect();
        let disabled: Vec<&Skill> = skills.filter(|skill| !enabled.contains(skill.id.as_str())).collect();
        spec.left_out.extend(disabled.iter().map(|skill| self.path_to_leave_out(skill)));
        left_out.extend(
            (!disabled.is_empty()).then(|| format!("it leaves out {}", counted(disabled.len(), "skill"))),
        );

        let own = plugin_manifest::own(bundle);
        let (mut manifest, faults) = plugin_manifest::of(bundle, self.name);
        match &parts.plugin_manifest {
            Some((_, Some(flaw))) => reasons.push(format!("the agent would reject its manifest: {flaw}")),
            Some(_) => {}
            None => reasons.push(format!("it has no manifest for {agent}")),
        }
        reasons.extend(plugin_manifest::reasons(&faults));
        let is_approved = inputs.settings.approves_parts(bundle);
        let mut change = |is_changed: bool, reason: &str| {
            reasons.extend((is_changed && own.is_some()).then(|| reason.to_owned()))
        };
        change(
            manifest.insert("name".into(), self.name.into()) != Some(self.name.into()),
            &format!("it is loaded as `{}`, since its own name is taken or not valid", self.name),
        );
        change(
            remove_if(&mut manifest, "defaultEnabled", |value| value == false),
            "its manifest would make it start disabled",
        );
        change(
            remove_if(&mut manifest, "dependencies", |needed| !self.has_dependencies(needed)),
            &format!("it depends on a plugin that {agent} would not find"),
        );
        if !disabled.is_empty() || !self.finds_all_skills(&manifest) {
            change(!self.finds_all_skills(&manifest), "its manifest does not list all its skills");
            self.list_skills(&mut manifest);
        }
        if !is_approved {
            unknown::keep_inert(&mut manifest);
            // Some filesystems find a name in any letter case.
            let names = read::entries(&bundle.path).unwrap_or_default().into_iter().map(|entry| entry.name);
            spec.left_out
                .extend(names.filter(|name| AUTOSTART_ENTRIES.contains(&name.to_lowercase().as_str())));
            spec.left_out.extend(parts.hooked_commands.iter().map(|(file, _)| file.clone()));
            let kinds: BTreeSet<&str> = [
                (parts.components.servers.is_empty(), "servers"),
                (parts.components.hooks.is_empty(), "hooks"),
            ]
            .into_iter()
            .filter_map(|(lacks, kind)| (!lacks).then_some(kind))
            .collect();
            let kinds = if kinds.is_empty() { "programs".to_owned() } else { listed(&Vec::from_iter(kinds)) };
            reasons.push(format!("its {kinds} wait for approval"));
        }
        let all = inputs.inventory.parts_of(&bundle.id);
        let servers = for_manifest(inputs, bundle, self.off);
        let count = in_plugin::leave_out(
            bundle,
            all,
            |part| self.off.contains(part.id.as_str()) || servers.taken_out.contains(part.id.as_str()),
            spec,
            &mut manifest,
        ) - servers.taken_out.len();
        reasons.extend(servers.add_to(spec, &mut manifest).into_iter().filter(|_| own.is_some()));
        left_out.extend((count > 0).then(|| format!("it leaves out {}", counted(count, "part"))));
        let manual = in_plugin::make_manual(inputs.inventory, bundle, spec);
        left_out.extend((manual > 0).then(|| format!("it makes {} manual-only", counted(manual, "command"))));
        reasons.extend(plugin_hooks::mend(bundle, spec, &manifest));
        if self.is_in_project {
            // Its servers have moved to the manifest, where a faulty one would cost the whole plugin.
            reasons.extend(plugin_manifest::reasons(&mend::mend(&bundle.path, &mut manifest)));
        }
        if own != Some(&manifest) || !parts.mended.is_empty() {
            spec.rewrites.insert(
                CLAUDE_MANIFEST.to_owned(),
                Rewrite::Text(format!("{:#}\n", Value::Object(manifest))),
            );
        }
        Differences { repairs: reasons, left_out }
    }

    fn relative_path(&self, skill: &Skill) -> String {
        slashed(skill.path.strip_prefix(&self.bundle.path).unwrap_or(Path::new("")))
    }

    /// The skill's folder, or only its `SKILL.md` if an enabled skill refers to its other files.
    fn path_to_leave_out(&self, skill: &Skill) -> String {
        let refers_to_it = |other: &&Skill| {
            other.source.iter().map(|source| &source.frontmatter.outside_paths).any(|reach| {
                let upward = reach.upward.iter().map(|path| other.path.join(path));
                upward.chain(reach.from_root.iter().map(|path| self.bundle.path.join(path))).any(|path| {
                    let path = read::normalised(&path);
                    path.starts_with(&skill.path) && Some(&path) != skill.file().as_ref()
                })
            })
        };
        match skill.file().filter(|_| skill.is_bundle_root() || self.enabled.iter().any(refers_to_it)) {
            Some(file) => slashed(file.strip_prefix(&self.bundle.path).unwrap_or(&file)),
            None => self.relative_path(skill),
        }
    }

    /// The agent resolves neither a version range nor a marketplace for a plugin in its skills folder.
    fn has_dependencies(&self, needed: &Value) -> bool {
        json::items(needed)
            .iter()
            .all(|name| name.as_str().is_some_and(|name| self.plugins_in_folder.contains(name)))
    }

    /// The agent finds the children of `skills/`, and a listed folder or its children.
    fn finds_all_skills(&self, manifest: &Map<String, Value>) -> bool {
        let listed = manifest.get("skills").map_or(&[][..], json::items).iter();
        let listed: HashSet<String> =
            listed.filter_map(|path| catalogue::below(path.as_str()?).ok()).collect();
        self.enabled.iter().map(|skill| self.relative_path(skill)).all(|path| {
            let above = path.rsplit_once('/').map_or("", |(above, _)| above);
            path.is_empty() || above == SKILLS || listed.contains(&path) || listed.contains(above)
        })
    }

    fn list_skills(&self, manifest: &mut Map<String, Value>) {
        let paths = self.enabled.iter().map(|skill| self.relative_path(skill));
        let others = paths.filter(|path| path.rsplit_once('/').is_none_or(|(above, _)| above != SKILLS));
        match Vec::from_iter(others.map(|path| format!("./{path}"))) {
            paths if paths.is_empty() => manifest.shift_remove("skills"),
            paths => manifest.insert("skills".into(), paths.into()),
        };
    }
}

fn remove_if(manifest: &mut Map<String, Value>, key: &str, condition: impl Fn(&Value) -> bool) -> bool {
    manifest.get(key).is_some_and(condition) && manifest.shift_remove(key).is_some()
}
