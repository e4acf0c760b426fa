//! Works out a folder's plan: what it gets, and under which entry. Writes nothing.

mod entries;
mod plugins;
mod selection;
mod skills;
mod state;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use self::state::Planner;
use super::inputs::MountInputs;
use super::plan::FolderPlan;
use super::survey::{self, Mount, Survey};
use super::targets::TargetFolder;
use crate::agents::Agent;
use crate::disk::layout::file_name;
use crate::library::partial::covers;

/// `seniors` have the plainest name in some folder. `guest` also reads this one, and has a plan of its own.
pub(super) fn decide(
    inputs: &MountInputs,
    target: &TargetFolder,
    survey: Result<Survey, String>,
    seniors: &HashSet<String>,
    guest: Option<(&Agent, &FolderPlan)>,
) -> FolderPlan {
    let plan =
        FolderPlan { folder: target.folder.clone(), agents: target.agents.clone(), ..FolderPlan::default() };
    let mut survey = match survey {
        Ok(survey) => survey,
        Err(reason) => return FolderPlan { error: Some(reason), ..plan },
    };
    survey.ours.retain(|_| !inputs.is_afresh);
    let views = survey::views_for(inputs.layout, &target.folder);
    let mut planner = Planner {
        inputs,
        target,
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

impl Planner<'_> {
    /// Works out the way from what the folder holds to what it should hold.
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
        if !self.target.agents.is_empty() {
            let originals: HashSet<&PathBuf> = self.originals().collect();
            self.plan.strangers =
                self.plan.foreign.iter().filter(|path| !originals.contains(path)).cloned().collect();
        }
        let MountInputs { layout, partial, .. } = self.inputs;
        if partial.is_some() {
            self.plan.other_views = survey::views_of(layout, &self.target.folder);
            self.plan.other_views.retain(|view| !covers(*partial, &file_name(view)));
        }
        self.plan
    }
}
