//! The form and the name of each skill that is mounted on its own.

use std::path::Path;

use super::state::{Places, Planner};
use crate::disk::layout::{SKILL_FILE, SKILLS, file_name};
use crate::disk::text;
use crate::formats::{frontmatter, validity};
use crate::library::model::Skill;
use crate::mount::mirror::Blueprint;
use crate::mount::names;
use crate::mount::plan::{Holding, MountForm};
use crate::mount::repairs::Fitting;
use crate::mount::survey::Mount;

impl<'a> Planner<'a> {
    pub(super) fn add_skills(&mut self, skills: &[&'a Skill], places: &Places<'a>) {
        let (inputs, needs) = (self.inputs, &self.target.needs);
        if needs.uses_declared_names {
            self.declared.extend(
                self.survey
                    .foreign
                    .values()
                    .filter_map(|entry| declared_in(entry))
                    .map(|name| names::valid(&name)),
            );
        }
        self.declared.extend(
            self.guest
                .iter()
                .flat_map(|(_, plan)| plan.holdings.values())
                .map(|holding| names::valid(&holding.name)),
        );
        let mut placed: Vec<_> =
            skills.iter().filter_map(|skill| Some((*skill, places.get(skill.id.as_str())?))).collect();
        // Whoever has a name keeps it: first those that agents see as they are.
        placed.sort_by_cached_key(|(skill, (path, mount))| {
            let is_renamed = mount.is_some_and(|mount| {
                (mount.is_copy || mount.target != skill.path)
                    && declared_in(path).is_some_and(|name| name != skill.name)
            });
            (
                mount.is_none(),
                is_renamed,
                !path.ends_with(skill.folder_name()),
                skill.name != skill.folder_name(),
            )
        });
        for (skill, (path, _)) in placed {
            let entry = file_name(path);
            let (name, renamed_because) = self.name(skill, Some(&entry));
            let loaded_as = if needs.uses_declared_names { name.clone() } else { entry };
            let fitting = Fitting {
                skill,
                name,
                renamed_because,
                is_in_plugin: false,
                has_guest: self.guest.is_some(),
            };
            let (root, place) = match needs.needs_copies {
                true => (skill.path.clone(), path.clone()),
                false => {
                    (inputs.layout.plugins().join(&skill.bundle), self.views.join(SKILLS).join(&skill.bundle))
                }
            };
            let mut blueprint =
                Blueprint { source: root.clone(), copies_files: needs.needs_copies, ..Blueprint::default() };
            let repairs = fitting.add_to(&mut blueprint, &root, inputs, needs);
            let (form, target) = match skill.path.strip_prefix(&root) {
                _ if needs.needs_copies => (MountForm::Copy, skill.path.clone()),
                Ok(below) if !blueprint.is_plain() => {
                    (MountForm::View, place.components().chain(below.components()).collect())
                }
                _ => (MountForm::Link, skill.path.clone()),
            };
            if form != MountForm::Link {
                let shared = self.plan.mirrors.entry(place).or_insert_with(|| Blueprint {
                    source: root,
                    copies_files: needs.needs_copies,
                    ..Blueprint::default()
                });
                shared.left_out.extend(blueprint.left_out);
                shared.rewrites.extend(blueprint.rewrites);
            }
            self.plan.mounts.push(Mount {
                item: skill.id.clone(),
                path: path.clone(),
                target,
                is_copy: needs.needs_copies,
            });
            self.plan
                .holdings
                .insert(skill.id.clone(), Holding { path: path.clone(), form, name: loaded_as, repairs });
        }
    }

    /// The name that a skill must declare here, and why if that is not its own.
    pub(super) fn name(&mut self, skill: &'a Skill, entry: Option<&str>) -> (String, Option<String>) {
        let (needs, own) = (&self.target.needs, names::valid(&skill.name));
        let clash = |name: &str| format!("another skill is named `{}`, so it is `{name}`", skill.name);
        if let Some((guest, plan)) = self.guest {
            let name = match plan.holdings.get(&skill.id) {
                Some(holding) => holding.name.clone(),
                None => self.claim(skill, !self.declared.contains(&own)),
            };
            let reason = (names::valid(&name) != own)
                .then(|| format!("{} also reads this folder, and there {}", guest.name, clash(&name)));
            return (if reason.is_some() { name } else { skill.name.clone() }, reason);
        }
        if !needs.uses_declared_names {
            return (skill.name.clone(), None);
        }
        let has_qualified_entry =
            entry.is_some_and(|entry| names::valid(entry) != own) && own == names::valid(skill.folder_name());
        let keeps_it = !has_qualified_entry && !self.declared.contains(&own);
        let name = self.claim(skill, keeps_it);
        let is_rejected = skill.name.chars().count() > validity::NAME_LIMIT
            || skill.name.contains(char::is_control)
            || (needs.rejects_invalid_name && !validity::is_skill_name(&skill.name));
        match (keeps_it, is_rejected) {
            (false, _) => (name.clone(), Some(clash(&name))),
            (true, true) => (name.clone(), Some(format!("its name is not valid, so it is `{name}`"))),
            (true, false) => (skill.name.clone(), None),
        }
    }

    fn claim(&mut self, skill: &'a Skill, keeps_its_own: bool) -> String {
        let name = match keeps_its_own {
            true => names::valid(&skill.name),
            false => {
                names::qualified(self.qualifier(&skill.id), &skill.name, |name| !self.declared.contains(name))
            }
        };
        self.declared.insert(name.clone());
        name
    }
}

fn declared_in(entry: &Path) -> Option<String> {
    frontmatter::read(&text::read(&entry.join(SKILL_FILE)).ok()?).0.name
}
