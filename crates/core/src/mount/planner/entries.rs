//! Which entry of the folder each skill and plugin gets.

use std::collections::HashSet;
use std::path::PathBuf;

use super::state::{Places, Planner};
use crate::agents;
use crate::disk::layout::{SKILLS, file_name};
use crate::disk::read;
use crate::library::model::{Bundle, Skill, SkillStatus, last_part, split_id};
use crate::mount::plan::{Holding, MountForm};
use crate::mount::survey::{self, Mount};
use crate::mount::{names, plugin};

impl<'a> Planner<'a> {
    /// Mounts that are there keep their names, whatever has arrived since.
    pub(super) fn place(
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
        self.entries.extend(agents::reserved_names().map(str::to_owned));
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
                    plugin::name_declared_in(entry).as_deref() == Some(plugin::declared_name(bundle))
                })
            };
            let is_free = |name: &String| {
                !self.entries.contains(&name.to_lowercase())
                    && foreign(name).is_none_or(|entry| is_rival(entry) && !originals.contains(entry))
            };
            match names::candidates(item, self.qualifier(item)).into_iter().find(is_free) {
                None => self.obstacle(
                    item,
                    &self.target.folder.join(last_part(item)),
                    "others have every name that it could take",
                ),
                Some(name) if let Some(entry) = foreign(&name) => {
                    self.obstacle(item, entry, survey::describe_foreign(entry))
                }
                Some(name) => {
                    self.entries.insert(name.to_lowercase());
                    places.insert(item, (self.target.folder.join(name), None));
                }
            }
        }
        places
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
}
