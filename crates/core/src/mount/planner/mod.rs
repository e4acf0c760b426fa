//! Works out a folder's plan: what it gets, and under which entry. Writes nothing.

mod plugins;
mod skills;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::plan::{Audience, FolderPlan, Holding, MountForm};
use super::survey::{self, Mount, Survey};
use super::{MountInputs, names, plugin};
use crate::agents::{Agent, Obstacle};
use crate::disk::layout::{SKILLS, file_name};
use crate::disk::read;
use crate::library::model::{Bundle, Skill, SkillStatus, last_part, split_id};
use crate::library::partial::covers;

/// `seniors` have the plainest name in some folder. `guest` also reads this one, and has a plan of its own.
pub(super) fn decide(
    inputs: &MountInputs,
    audience: &Audience,
    survey: Result<Survey, String>,
    seniors: &HashSet<String>,
    guest: Option<(&Agent, &FolderPlan)>,
) -> FolderPlan {
    let plan = FolderPlan {
        folder: audience.folder.clone(),
        agents: audience.agents.clone(),
        ..FolderPlan::default()
    };
    let mut survey = match survey {
        Ok(survey) => survey,
        Err(reason) => return FolderPlan { error: Some(reason), ..plan },
    };
    survey.ours.retain(|_| !inputs.is_afresh);
    let views = survey::views_for(inputs.layout, &audience.folder);
    let mut planner = Planner {
        inputs,
        audience,
        survey: &survey,
        guest,
        views,
        plan,
        entries: HashSet::new(),
        declared: HashSet::new(),
    };
    planner.note_originals();
    let (plugins, skills) = planner.wanted();
    let paths = planner.place(&plugins, &skills, seniors);
    planner.add_skills(&skills, &paths);
    planner.add_plugins(&plugins, &paths);
    planner.finish()
}

struct Planner<'a> {
    inputs: &'a MountInputs<'a>,
    audience: &'a Audience,
    survey: &'a Survey,
    guest: Option<(&'a Agent, &'a FolderPlan)>,
    views: PathBuf,
    plan: FolderPlan,
    /// The names of entries that are given out, in lower case.
    entries: HashSet<String>,
    /// The names that skills declare, as `names::valid` spells them.
    declared: HashSet<String>,
}

/// Where an item goes, and the mount that it has there now.
type Places<'a> = HashMap<&'a str, (PathBuf, Option<&'a Mount>)>;

impl<'a> Planner<'a> {
    fn is_on(&self, skill: &Skill) -> bool {
        let agents = &self.audience.agents;
        let belongs = match &self.audience.chosen {
            Some(chosen) => chosen.contains(&skill.id) || chosen.contains(&skill.bundle),
            None => !self.inputs.inventory.is_project_only(skill),
        };
        skill.enabled
            && belongs
            && (agents.is_empty() || agents.iter().any(|agent| self.inputs.inventory.is_on_for(skill, agent)))
    }

    fn obstacle(&mut self, item: &str, path: &Path, message: impl Into<String>) {
        self.plan.obstacles.push(Obstacle {
            skill: item.to_owned(),
            path: path.to_owned(),
            message: message.into(),
            failed: false,
        });
    }

    /// The library may only link to a skill or plugin that really lives in the agent's folder.
    fn note_originals(&mut self) {
        let (inventory, survey) = (self.inputs.inventory, self.survey);
        let entry_for = |path: &Path, linked_to: &Option<String>| {
            survey.foreign_by_real_path.get(linked_to.as_ref().map_or(path, Path::new))
        };
        let original = |entry: &PathBuf, name: &str| Holding {
            path: entry.clone(),
            form: MountForm::Original,
            name: name.to_owned(),
            repairs: Vec::new(),
        };
        for bundle in inventory.bundles.iter().filter(|_| !survey.foreign.is_empty()) {
            let whole = entry_for(&bundle.path, &bundle.linked_to)
                .filter(|_| self.audience.readers.takes_plugins && bundle.parts().claude_manifest.is_some());
            self.plan.plugins.extend(
                whole.map(|entry| (bundle.id.clone(), original(entry, plugin::declared_name(bundle)))),
            );
            for skill in inventory.skills_of(&bundle.id).iter().filter(|skill| !skill.is_draft()) {
                let Some(entry) = entry_for(&skill.path, &skill.linked_to).or(whole) else { continue };
                self.plan.holdings.insert(skill.id.clone(), original(entry, &skill.name));
                if !self.is_on(skill) && self.audience.chosen.is_none() {
                    self.obstacle(&skill.id, entry, "it is disabled, but the agent still finds it here, in an entry that Skillkeep did not make");
                }
            }
        }
    }

    /// The bundles to mount whole, and the skills to mount one by one.
    fn wanted(&self) -> (Vec<&'a Bundle>, Vec<&'a Skill>) {
        let (inventory, Audience { agents, kept, readers, .. }) = (self.inputs.inventory, self.audience);
        let has_something = |bundle: &Bundle| {
            inventory.skills_of(&bundle.id).iter().any(|skill| self.is_on(skill) && !skill.is_draft())
                || bundle.parts().has_any()
                || inventory.skills_of(&bundle.id).is_empty()
        };
        let belongs = |bundle: &Bundle| match &self.audience.chosen {
            // Claude Code would otherwise have the plugin twice, or wait for trust to load mere skills.
            Some(chosen) => chosen.contains(&bundle.id) && bundle.project_only && bundle.parts().has_any(),
            None => !bundle.project_only,
        };
        let is_whole = |bundle: &&Bundle| {
            belongs(bundle)
                && agents.iter().any(|agent| bundle.is_on_for(agent))
                && plugin::is_plugin(bundle)
                && has_something(bundle)
        };
        let candidates = inventory
            .bundles
            .iter()
            .filter(|bundle| readers.takes_plugins && !self.plan.plugins.contains_key(&bundle.id));
        let plugins: Vec<&Bundle> = candidates.filter(is_whole).collect();
        let whole: HashSet<&str> = plugins.iter().map(|bundle| bundle.id.as_str()).collect();
        // A skill that was moved to another bundle is known by its name.
        let moved: HashSet<&str> =
            kept.iter().filter(|id| inventory.item(id).is_none()).map(|id| last_part(id)).collect();
        let mounted: HashSet<&str> = self.survey.ours.iter().map(|mount| mount.item.as_str()).collect();
        let is_wanted = |skill: &&Skill| {
            let is_kept = kept.contains(&skill.id) || moved.contains(skill.folder_name());
            let has_place = match whole.contains(skill.bundle.as_str()) {
                true => is_kept && !skill.is_bundle_root(),
                false => is_kept || !agents.is_empty() || mounted.contains(skill.id.as_str()),
            };
            let is_served =
                self.plan.holdings.contains_key(&skill.id) && !mounted.contains(skill.id.as_str());
            skill.status == SkillStatus::Ready && self.is_on(skill) && has_place && !is_served
        };
        (plugins, inventory.skills.iter().filter(is_wanted).collect())
    }

    /// What cannot be looked at has not vanished, unless the way to it is plainly gone.
    fn is_out_of_sight(&self, mount: &Mount) -> bool {
        let (inventory, (bundle, below)) = (self.inputs.inventory, split_id(&mount.item));
        if let Some(skill) = inventory.skill(&mount.item) {
            return skill.status == SkillStatus::Unreadable && self.is_on(skill);
        }
        let home = match self.inputs.layout.plugins().join(bundle) {
            _ if !mount.target.starts_with(&self.views) => mount.target.clone(),
            root if bundle == mount.item => root,
            root => root.join(SKILLS).join(below),
        };
        inventory.bundle(bundle).is_none_or(|bundle| bundle.enabled)
            && inventory.is_unreadable(&home)
            && !std::fs::metadata(&home).is_err_and(|cause| read::is_absent(&cause))
    }

    /// Mounts that are there keep their names, whatever has arrived since.
    fn place(
        &mut self,
        plugins: &[&'a Bundle],
        skills: &[&'a Skill],
        seniors: &HashSet<String>,
    ) -> Places<'a> {
        let mut items: Vec<&'a str> = skills
            .iter()
            .map(|skill| skill.id.as_str())
            .chain(plugins.iter().map(|bundle| bundle.id.as_str()))
            .collect();
        let (wanted, mut places) = (HashSet::<&str>::from_iter(items.iter().copied()), Places::new());
        self.entries.insert(names::RESERVED.to_owned());
        for mount in &self.survey.ours {
            if wanted.contains(mount.item.as_str()) && !places.contains_key(mount.item.as_str()) {
                places.insert(&mount.item, (mount.path.clone(), Some(mount)));
            } else if !wanted.contains(mount.item.as_str()) && self.is_out_of_sight(mount) {
                let holding = Holding {
                    path: mount.path.clone(),
                    form: MountForm::Link,
                    name: file_name(&mount.path),
                    repairs: Vec::new(),
                };
                self.plan.holdings.insert(mount.item.clone(), holding);
                self.plan.mounts.push(mount.clone());
            } else {
                continue;
            }
            self.entries.insert(file_name(&mount.path).to_lowercase());
        }
        items.retain(|item| !places.contains_key(item));
        items.sort_by_key(|item| !seniors.contains(*item));
        let originals: HashSet<PathBuf> = self.originals().cloned().collect();
        for item in items {
            let whole = plugins.iter().find(|bundle| bundle.id == item);
            let foreign = |name: &String| self.survey.foreign.get(&name.to_lowercase());
            // A plugin is known by its manifest, so any name will do for its link, unless the plugin is there already.
            let is_rival = |entry: &PathBuf| {
                whole.is_none_or(|bundle| {
                    plugins::declared_in(entry).as_deref() == Some(plugin::declared_name(bundle))
                })
            };
            let is_free = |name: &String| {
                !self.entries.contains(&name.to_lowercase())
                    && foreign(name).is_none_or(|entry| is_rival(entry) && !originals.contains(entry))
            };
            match names::candidates(item, self.qualifier(item)).into_iter().find(is_free) {
                None => self.obstacle(
                    item,
                    &self.audience.folder.join(last_part(item)),
                    "others have every name that it could take",
                ),
                Some(name) if let Some(entry) = foreign(&name) => {
                    self.obstacle(item, entry, survey::describe_foreign(entry))
                }
                Some(name) => {
                    self.entries.insert(name.to_lowercase());
                    places.insert(item, (self.audience.folder.join(name), None));
                }
            }
        }
        places
    }

    fn originals(&self) -> impl Iterator<Item = &PathBuf> {
        let all = self.plan.holdings.values().chain(self.plan.plugins.values());
        all.filter(|holding| holding.form == MountForm::Original).map(|holding| &holding.path)
    }

    fn qualifier(&self, item: &'a str) -> &'a str {
        let bundle = split_id(item).0;
        self.inputs.inventory.bundle(bundle).map_or(bundle, Bundle::qualifier)
    }

    fn finish(mut self) -> FolderPlan {
        let absent_from = |these: &[Mount], those: &[Mount]| -> Vec<Mount> {
            let by_name: HashMap<_, &Mount> =
                those.iter().map(|mount| (mount.path.file_name(), mount)).collect();
            these
                .iter()
                .filter(|mount| by_name.get(&mount.path.file_name()) != Some(mount))
                .cloned()
                .collect()
        };
        self.plan.unlink = absent_from(&self.survey.ours, &self.plan.mounts);
        self.plan.link = absent_from(&self.plan.mounts, &self.survey.ours);
        self.plan.foreign = self.survey.foreign.values().cloned().collect();
        if !self.audience.agents.is_empty() {
            let originals: HashSet<&PathBuf> = self.originals().collect();
            self.plan.strangers =
                self.plan.foreign.iter().filter(|path| !originals.contains(path)).cloned().collect();
        }
        let MountInputs { layout, partial, .. } = self.inputs;
        if partial.is_some() {
            self.plan.other_views = survey::views_of(layout, &self.audience.folder);
            self.plan.other_views.retain(|view| !covers(*partial, &file_name(view)));
        }
        self.plan
    }
}
