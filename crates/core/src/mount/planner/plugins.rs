//! The form and the name of each bundle that is mounted whole.

use std::collections::HashSet;
use std::path::Path;

use super::state::{Places, Planner};
use crate::disk::layout::{PLUGINS, SKILLS, file_name};
use crate::library::model::{Bundle, Skill, SkillStatus, split_id};
use crate::mount::mirror::Blueprint;
use crate::mount::names;
use crate::mount::plan::{Holding, MountForm};
use crate::mount::plugin::{self, Plugin};
use crate::mount::repairs::Fitting;
use crate::mount::survey::Mount;
use crate::words::counted;

impl<'a> Planner<'a> {
    pub(super) fn add_plugins(&mut self, bundles: &[&'a Bundle], places: &Places<'a>) {
        let mut placed: Vec<_> =
            bundles.iter().filter_map(|bundle| Some((*bundle, places.get(bundle.id.as_str())?))).collect();
        placed.sort_by_cached_key(|(bundle, (path, mount))| {
            (
                mount.is_none(),
                mount.is_some()
                    && plugin::name_declared_in(path).as_deref() != Some(plugin::declared_name(bundle)),
            )
        });
        let mut taken: HashSet<String> = self
            .survey
            .foreign
            .values()
            .filter(|_| !placed.is_empty())
            .filter_map(|entry| plugin::name_declared_in(entry))
            .collect();
        let mut name_for = |bundle: &Bundle| {
            let own = plugin::declared_name(bundle);
            let own = if own.contains(char::is_whitespace) { names::valid(own) } else { own.to_owned() };
            let name = [own.clone(), names::valid(&bundle.id)].into_iter().find(|name| !taken.contains(name));
            let name = name.unwrap_or_else(|| names::qualified(&own, "plugin", |name| !taken.contains(name)));
            taken.insert(name.clone());
            name
        };
        let named: Vec<_> =
            placed.into_iter().map(|(bundle, (path, _))| (bundle, path, name_for(bundle))).collect();
        for (bundle, path, name) in named {
            self.add_plugin(bundle, path, &name, &taken);
        }
    }

    fn add_plugin(&mut self, bundle: &'a Bundle, path: &Path, name: &str, neighbours: &HashSet<String>) {
        let (inputs, skills) = (self.inputs, self.inputs.inventory.skills_of(&bundle.id).iter());
        let mut on: Vec<&Skill> = skills
            .filter(|skill| {
                self.is_on(skill) && matches!(skill.status, SkillStatus::Ready | SkillStatus::Unreadable)
            })
            .collect();
        on.sort_by_key(|skill| !is_in_skills_folder(skill));
        let mut blueprint =
            Blueprint { source: bundle.path.clone(), copies_files: true, ..Blueprint::default() };
        let agent = self.target.needs.plugin_loader.as_deref().unwrap_or_default();
        let mut reasons = Plugin { bundle, name, agent, on: &on, neighbours }.add_to(&mut blueprint, inputs);
        let (mut inner, mut held) = (HashSet::new(), Vec::new());
        for skill in on {
            let (mut declared, mut renamed_because) = self.name(skill, None);
            // The agent names a child of `skills/` after its folder, and a listed skill as it declares.
            if !is_in_skills_folder(skill) && inner.contains(&declared) {
                declared = names::valid(split_id(&skill.id).1);
                renamed_because =
                    Some(format!("another skill of the plugin has its name, so it is `{declared}`"));
            }
            let within =
                if is_in_skills_folder(skill) { skill.folder_name().to_owned() } else { declared.clone() };
            let fitting = Fitting {
                skill,
                name: declared,
                renamed_because,
                is_in_plugin: true,
                has_guest: self.guest.is_some(),
            };
            let loaded_as = if skill.is_bundle_root() { file_name(path) } else { format!("{name}:{within}") };
            held.push((
                skill,
                loaded_as,
                fitting.add_to(&mut blueprint, &bundle.path, inputs, &self.target.needs),
            ));
            inner.insert(within);
        }
        let repaired = held.iter().filter(|(_, _, repairs)| !repairs.is_empty()).count();
        reasons.extend((repaired > 0).then(|| format!("it has {} repaired", counted(repaired, "skill"))));
        let (form, target) = match blueprint.is_plain() {
            true => (MountForm::Plugin, bundle.path.clone()),
            false => (MountForm::PluginCopy, self.views.join(PLUGINS).join(&bundle.id)),
        };
        self.plan.mirrors.extend((form == MountForm::PluginCopy).then(|| (target.clone(), blueprint)));
        for (skill, name, repairs) in held {
            self.plan.holdings.entry(skill.id.clone()).or_insert(Holding {
                path: path.to_owned(),
                form,
                name,
                repairs,
            });
        }
        self.plan.plugins.insert(
            bundle.id.clone(),
            Holding { path: path.to_owned(), form, name: name.to_owned(), repairs: reasons },
        );
        self.plan.mounts.push(Mount {
            item: bundle.id.clone(),
            path: path.to_owned(),
            target,
            is_copy: false,
        });
    }
}

fn is_in_skills_folder(skill: &Skill) -> bool {
    skill.id.matches('/').count() == 1 && skill.path.parent().is_some_and(|above| above.ends_with(SKILLS))
}
