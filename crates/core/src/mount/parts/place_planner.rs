//! Decides what becomes of each part in one agent, at home or in one project, and under which name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::in_plugin::is_loaded_with_plugin;
use super::ledger::Purpose;
use super::names;
use super::plan::{PartMount, PartState, PlacePlan};
use super::translate::{self, Translator};
use super::wanted::Wanted;
use crate::agents::Agent;
use crate::agents::parts::translation::{Output, Translation};
use crate::disk::read;
use crate::library::model::Bundle;
use crate::library::parts::item::{Part, PartKind};
use crate::mount::inputs::MountInputs;
use crate::mount::plan::FolderPlan;
use crate::mount::servers::plan::ConfigPlan;

/// What one project uses, and the plans for its skills folders.
pub(crate) struct ProjectUse<'a> {
    pub(crate) root: &'a Path,
    /// The ids of its skills, parts and bundles. `None` if its lock cannot be read, so that all stays as it is.
    pub(crate) items: Option<&'a BTreeSet<String>>,
    pub(crate) folders: &'a [FolderPlan],
}

pub(super) struct PlacePlanner<'a, 'b> {
    pub(super) inputs: &'a MountInputs<'a>,
    pub(super) agent: &'a Agent,
    pub(super) project: Option<&'a ProjectUse<'a>>,
    /// The plan for the agent's skills folder here.
    pub(super) skills: Option<&'a FolderPlan>,
    pub(super) configs: &'a [ConfigPlan],
    pub(super) translator: Option<Translator<'a>>,
    /// The rules that it reads in other agents' files, by id.
    pub(super) seen_rules: HashMap<String, PartMount>,
    pub(super) wanted: &'b mut Wanted<'a>,
    /// The names that have been given out, as `names::key` spells them.
    pub(super) taken: HashSet<(PartKind, String)>,
}

impl PlacePlanner<'_, '_> {
    pub(super) fn plan(mut self) -> PlacePlan {
        let (inventory, root) = (self.inputs.inventory, self.project.map(|project| project.root));
        let recorded: HashMap<&str, &str> = self.wanted.names_given(&self.agent.id, root);
        let mut parts: Vec<&Part> = inventory.parts.iter().filter(|part| self.belongs(part)).collect();
        // A part that is there keeps its name, so that a new one never renames an older one.
        parts.sort_by_key(|part| !recorded.contains_key(part.id.as_str()));
        if parts.iter().any(|part| part.kind == PartKind::Command) {
            // Most agents start a skill and a command in the same way.
            let skills = self.skills.iter().flat_map(|plan| plan.skills.values());
            self.taken.extend(skills.map(|skill| (PartKind::Command, names::key(&skill.name))));
        }
        let refusal = self.translator.and_then(|it| it.format.refusal(&it.place));
        let mut mounts = BTreeMap::new();
        for part in parts {
            let Some(bundle) = inventory.bundle(&part.bundle) else { continue };
            let mount = match &refusal {
                Some(reason) => PartMount::new(PartState::Unsupported(reason.clone())),
                None => self.mount(bundle, part, recorded.get(part.id.as_str()).copied()),
            };
            mounts.insert(part.id.clone(), mount);
        }
        PlacePlan { agent: self.agent.id.clone(), project: root.map(Path::to_owned), parts: mounts }
    }

    /// A project gets only what the agent does not have everywhere, or hooks would run twice.
    fn belongs(&self, part: &Part) -> bool {
        let inventory = self.inputs.inventory;
        let is_used = |items: &BTreeSet<String>| items.contains(&part.id) || items.contains(&part.bundle);
        part.kind != PartKind::Server
            && inventory.is_part_on_for(part, &self.agent.id)
            && inventory.is_part_project_only(part) == self.project.is_some()
            && self.project.is_none_or(|project| project.items.is_some_and(is_used))
    }

    fn mount(&mut self, bundle: &Bundle, part: &Part, recorded: Option<&str>) -> PartMount {
        let plugin = self
            .skills
            .and_then(|plan| plan.plugins.get(&bundle.id))
            .filter(|_| is_loaded_with_plugin(bundle, part));
        let is_hooked = || bundle.parts().hooked_commands.iter().any(|(file, _)| part.path.ends_with(file));
        // A plugin that waits for approval loses the table of commands in its manifest.
        let is_in_table = || {
            bundle.manifest.parts.iter().any(|(key, listed)| *key == part.kind.folder() && listed.is_object())
        };
        let needs_approval =
            part.kind == PartKind::Hook || (plugin.is_some() && (is_hooked() || is_in_table()));
        let unapproved = (needs_approval && !self.inputs.settings.approves_parts(bundle))
            .then(|| PartMount::new(PartState::Unapproved));
        if let Some(plugin) = plugin {
            let loaded_as = match part.kind {
                PartKind::Command => Some(format!("/{}:{}", plugin.name, part.own_name().replace('/', ":"))),
                PartKind::Subagent => Some(format!("{}:{}", plugin.name, part.name)),
                _ => None,
            };
            return unapproved.unwrap_or(PartMount { loaded_as, ..PartMount::new(PartState::WithPlugin) });
        }
        let Some(translator) = self.translator else {
            return PartMount::new(PartState::Unsupported(translate::unsupported(part.kind)));
        };
        if let Some(seen) = self.seen_rules.remove(&part.id) {
            return seen;
        }
        let servers = if part.kind == PartKind::Subagent { self.server_names(bundle) } else { Vec::new() };
        let is_manual = self.inputs.inventory.is_switched_to_manual(part);
        let translator = Translator { servers: &servers, is_manual, ..translator };
        let mut candidates = names::candidates(bundle, part);
        candidates.sort_by_key(|name| Some(name.as_str()) != recorded);
        let mut obstacle = None;
        for name in candidates {
            let mut translation = match translator.translate(part, &name, None) {
                Ok(translation) => translation,
                Err(reason) => return PartMount::new(PartState::Unsupported(reason)),
            };
            let (mut notes, widened) =
                (std::mem::take(&mut translation.notes), translation.widened.join("; "));
            if !widened.is_empty() && !part.allowed_for.contains(&self.agent.id) {
                return PartMount { notes, ..PartMount::new(PartState::HeldBack(widened)) };
            }
            if let Some(unapproved) = unapproved {
                return PartMount { notes, ..unapproved };
            }
            notes.extend((!widened.is_empty()).then(|| format!("{widened}, and you have allowed it anyway")));
            match self.claim(&translator, part, &name, &translation) {
                Ok(state) => return PartMount { state, loaded_as: Some(translation.loaded_as), notes },
                Err(conflict) => drop(obstacle.get_or_insert(conflict)),
            }
        }
        let (path, reason) = obstacle.unwrap_or_default();
        PartMount::new(PartState::Conflict(path, reason))
    }

    /// Each server of the bundle that the agent does not get with a whole plugin, as in `Source::servers`. One
    /// that it lacks gets a name that none of the user's is likely to have.
    fn server_names(&self, bundle: &Bundle) -> Vec<(String, String)> {
        let root = self.project.map(|project| project.root);
        let is_read =
            |config: &&ConfigPlan| config.agent == self.agent.id && [None, root].contains(&config.project());
        let name_here = |server: &Part| {
            let id = format!("{}/{}", bundle.id, server.name);
            let registered =
                self.configs.iter().filter(is_read).find_map(|config| config.name_of(&id)).cloned();
            (server.name.clone(), registered.unwrap_or_else(|| names::word(&id)))
        };
        let is_whole = self.skills.is_some_and(|plan| plan.plugins.contains_key(&bundle.id));
        let parts = self.inputs.inventory.parts_of(&bundle.id).iter();
        parts.filter(|part| part.kind == PartKind::Server && !is_whole).map(name_here).collect()
    }

    /// The error is the file that is in the way, and why.
    fn claim(
        &mut self,
        translator: &Translator,
        part: &Part,
        name: &str,
        translation: &Translation,
    ) -> Result<PartState, (PathBuf, String)> {
        let (path, key) = (translation.output.path(), (part.kind, names::key(name)));
        let is_linked = part.markers.link.is_some() || part.prompt_file().is_some_and(|own| own.is_link);
        let mut places = [path].into_iter().chain(translation.rivals.iter().map(PathBuf::as_path));
        if is_linked && let Some(original) = places.find(|file| read::is_same_folder(file, &part.path)) {
            return Ok(PartState::Original(original.to_owned()));
        }
        let is_reserved =
            translator.format.reserved_names(part.kind).iter().any(|own| names::key(own) == key.1);
        let has_rival =
            translation.rivals.iter().any(|rival| read::occupied(rival) && !self.wanted.is_recorded(rival));
        if matches!(translation.output, Output::File { .. })
            && (is_reserved || has_rival || self.taken.contains(&key))
        {
            return Err((
                path.to_owned(),
                "every name that Skillkeep could give it is already taken".to_owned(),
            ));
        }
        let purpose = Purpose {
            agents: [self.agent.id.clone()].into(),
            items: [part.id.clone()].into(),
            project: self.project.map(|project| project.root.to_owned()),
            is_ejected: false,
        };
        let path = self.wanted.add(translator, part, name, translation, purpose)?;
        self.taken.insert(key);
        Ok(PartState::Generated(path))
    }
}
