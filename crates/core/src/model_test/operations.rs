//! Each operation: the call, and what the model expects of it. A new operation gets an entry here.

use super::Dice;
use super::observe::{self, AGENTS, Switches, Words};
use super::outside::Outside;
use super::world::{Approved, World, YES};
use super::{other_places, own_plugin, parts};
use crate::{
    Acceptance, CheckRequest, Decision, Error, Options, Outcome, Progress, Result, Side, Skillkeep, Stage,
    StageRequest, Staging, TrimAction,
};

pub const BUNDLES: [&str; 4] = ["red", "blue", "green", "pack"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Enable,
    Disable,
    SwitchForAgent,
    ProjectOnly,
    ManualOnly,
    Trim,
    Tag,
    Untag,
    Note,
    SaveProfile,
    ApplyProfile,
    DeleteProfile,
    Migrate,
    Uninstall,
    Restore,
    DeleteArchived,
    Move,
    Rename,
    SetUp,
    CreateBundle,
    Fix,
    AcceptFinding,
    UnacceptFinding,
    Install,
    InstallUnseen,
    InstallSome,
    EnableOnOffer,
    Slim,
    SetAutoUpdate,
    UpdateUnattended,
    Update,
    Repair,
    Rollback,
    Unlink,
    Adopt,
    Import,
    TakeOver,
    Eject,
    Connect,
    Disconnect,
    Remount,
    Scan,
    CleanUp,
    Approve,
    Revoke,
    ResolveEdit,
    UseInProject,
    DropFromProject,
    Vendor,
    Undo,
    UndoEarlier,
    SwitchPart,
    AllowPart,
    UninstallPart,
    RestorePart,
    SyncRemote,
}

use Operation::*;

/// Those that replace or remove files come up more often.
pub const OPERATIONS: &[Operation] = &[
    Enable,
    Enable,
    Disable,
    Disable,
    SwitchForAgent,
    SwitchForAgent,
    ProjectOnly,
    ManualOnly,
    ManualOnly,
    Trim,
    Tag,
    Untag,
    Note,
    Note,
    SaveProfile,
    ApplyProfile,
    ApplyProfile,
    DeleteProfile,
    Migrate,
    Uninstall,
    Uninstall,
    Restore,
    Restore,
    DeleteArchived,
    Move,
    Move,
    Rename,
    SetUp,
    CreateBundle,
    Fix,
    AcceptFinding,
    AcceptFinding,
    UnacceptFinding,
    UnacceptFinding,
    Install,
    Install,
    InstallUnseen,
    InstallSome,
    EnableOnOffer,
    EnableOnOffer,
    Slim,
    Slim,
    SetAutoUpdate,
    UpdateUnattended,
    UpdateUnattended,
    Update,
    Update,
    Update,
    Repair,
    Repair,
    Repair,
    Rollback,
    Rollback,
    Unlink,
    Adopt,
    Adopt,
    Import,
    Import,
    Import,
    TakeOver,
    TakeOver,
    TakeOver,
    Eject,
    Connect,
    Connect,
    Disconnect,
    Remount,
    Scan,
    CleanUp,
    Approve,
    Approve,
    Revoke,
    Revoke,
    ResolveEdit,
    ResolveEdit,
    UseInProject,
    DropFromProject,
    Vendor,
    Undo,
    Undo,
    UndoEarlier,
    SwitchPart,
    SwitchPart,
    AllowPart,
    UninstallPart,
    UninstallPart,
    UninstallPart,
    RestorePart,
    RestorePart,
    RestorePart,
    SyncRemote,
    SyncRemote,
];

pub const MOVING_FOLDERS: &[Operation] = &[
    Import,
    Import,
    Import,
    TakeOver,
    Update,
    Update,
    Install,
    Repair,
    Rollback,
    Uninstall,
    Eject,
    Undo,
    UninstallPart,
    RestorePart,
    SyncRemote,
];

type Call = Box<dyn Fn(&Skillkeep) -> Result<Outcome>>;

/// An operation with its arguments, and the model as it will be if the call goes through.
pub struct Prepared {
    pub call: Call,
    /// `None` where the history decides, which the check of undo covers.
    pub switches: Option<Switches>,
    /// Whether skills may come or go that the model does not name. Those that stay keep their agents all the same.
    pub changes_skills: bool,
    /// The markers that parts must have afterwards, as far as the model can tell.
    pub parts: parts::PartMarkers,
    /// The most that may be approved afterwards.
    pub approved: Approved,
    /// What the user has asked to delete for good.
    pub deletes: Words,
}

pub fn pick<T: Clone>(among: &[T], number: usize) -> Option<T> {
    among.get(number % among.len().max(1)).cloned()
}

impl World {
    /// `None` if there is nothing to do it to.
    pub fn prepare(&mut self, operation: Operation, Dice(first, second): Dice) -> Option<Prepared> {
        if [Update, UpdateUnattended].contains(&operation) && second % 4 > 0 {
            self.outside(Outside::Release, Dice(second / 4, first));
        }
        let (mut model, mut approved, mut deletes) =
            (Switches::read(&self.home), self.approved.clone(), Words::new());
        let mut parts = parts::read(&self.home);
        let part = pick(&Vec::from_iter(parts.keys().cloned()), first);
        let skill = pick(&model.skills, first)?;
        let (id, bundle, agent) = (skill.id.clone(), skill.bundle.clone(), AGENTS[second / 4 % 3].0);
        let item = if second % 4 == 0 { bundle.clone() } else { id.clone() };
        let is_from_pack = |bundle: &&String| {
            self.home.has(&format!("@{bundle}/.registry.json"))
                && !own_plugin::is_its_copy(&self.home, bundle)
        };
        let installed = model.bundles.keys().find(is_from_pack).cloned();
        let runs = |folder: &str| observe::words_below(&self.home.path(folder), "RUN");
        let (is_on, project) = (second % 3 == 0, self.home.path("app"));
        let mut switch = |marker: &str, is_set: bool| {
            let markers = model.markers_of(&item);
            _ = if is_set { markers.insert(marker.to_owned()) } else { markers.remove(marker) };
        };
        let call: Call = match operation {
            Enable => {
                switch(".disabled", false);
                Box::new(move |keep| keep.enable(&[&item], YES))
            }
            Disable => {
                switch(".disabled", true);
                Box::new(move |keep| keep.disable(&[&item], is_on.then_some("Why."), YES))
            }
            SwitchForAgent => {
                switch(&format!(".disabled.{agent}"), !is_on);
                Box::new(move |keep| {
                    if is_on {
                        keep.enable_for(&[&item], agent, YES)
                    } else {
                        keep.disable_for(&[&item], agent, None, YES)
                    }
                })
            }
            ProjectOnly => {
                switch(".project-only", is_on);
                Box::new(move |keep| keep.set_project_only(&[&item], is_on, YES))
            }
            ManualOnly => {
                switch(".manual-only", !is_on);
                Box::new(move |keep| keep.set_manual_only(&[&item], !is_on, YES))
            }
            Trim => {
                let actions = [
                    (".manual-only", TrimAction::ManualOnly),
                    (".project-only", TrimAction::ProjectOnly),
                    (".disabled", TrimAction::Off),
                ];
                let (marker, action) = actions[second % 3];
                model.markers_of(&id).insert(marker.to_owned());
                Box::new(move |keep| keep.trim(&[(id.clone(), action)].into(), YES))
            }
            Tag => {
                switch(".tagged-work", true);
                Box::new(move |keep| keep.tag(&[&item], &["work"], YES))
            }
            Untag => {
                switch(".tagged-work", false);
                Box::new(move |keep| keep.untag(&[&item], &[""; 0], YES))
            }
            Note => {
                switch(observe::NOTE, !is_on);
                let text = if is_on { String::new() } else { self.new_word("NOTE") };
                Box::new(move |keep| keep.set_note(&item, &text, YES))
            }
            Migrate => {
                model.markers_of(&id).insert(".disabled".to_owned());
                self.home.file(".skillkeep/config.yaml", format!("skills_state:\n  disabled: [{id}]\n"));
                Box::new(|keep| keep.migrate(None, YES))
            }
            SaveProfile => {
                let name = self.new_word("profile");
                self.profiles.push((name.clone(), model.clone(), parts.clone()));
                Box::new(move |keep| keep.save_profile(&name, &[""; 0], YES))
            }
            ApplyProfile => {
                let (name, saved, saved_parts) = self.profiles.last()?.clone();
                parts.retain(|id, _| saved_parts.contains_key(id));
                for (id, markers) in &mut parts {
                    markers.retain(|marker| marker.starts_with(".anyway"));
                    markers.extend(
                        saved_parts[id].iter().filter(|marker| !marker.starts_with(".anyway")).cloned(),
                    );
                }
                let ids = |model: &Switches| {
                    Vec::from_iter(model.skills.iter().map(|skill| (skill.id.clone(), skill.label.clone())))
                };
                let switches = (ids(&saved) == ids(&model)).then(|| saved.with_tags_of(&mut model));
                let call: Call = Box::new(move |keep| keep.apply_profile(&name, YES));
                return Some(Prepared { call, switches, changes_skills: false, parts, approved, deletes });
            }
            DeleteProfile => {
                let name = self.profiles.pop()?.0;
                Box::new(move |keep| keep.delete_profile(&name, YES))
            }
            Uninstall => {
                model.skills.retain(|skill| skill.id != item && skill.bundle != item);
                Box::new(move |keep| keep.uninstall(&[&item], None, YES))
            }
            Restore => {
                let entry = pick(&self.keep.archive().unwrap(), first)?;
                parts.remove(&entry.item);
                Box::new(move |keep| keep.restore(&entry.id, YES))
            }
            DeleteArchived => {
                let entry = pick(&self.keep.archive().unwrap(), first)?;
                deletes = observe::words_below(&entry.path, "TEXT");
                Box::new(move |keep| keep.delete_archived(&[&entry.id], YES))
            }
            Move => {
                let (to, inherited) = (BUNDLES[second % 4], model.bundles[&bundle].clone());
                model.bundles.entry(to.to_owned()).or_default();
                model.markers_of(&id).extend(inherited.into_iter().filter(|marker| marker != observe::NOTE));
                model
                    .skills
                    .iter_mut()
                    .filter(|skill| skill.id == id)
                    .for_each(|skill| skill.bundle = to.to_owned());
                Box::new(move |keep| keep.move_skills(&[&id], to, YES))
            }
            Rename if item == id => {
                let name = self.new_word("named");
                Box::new(move |keep| keep.rename(&id, &name, YES))
            }
            Rename => {
                let to = BUNDLES[second / 4 % 4];
                let (markers, words) =
                    (model.bundles.remove(&bundle)?, approved.remove(&bundle).unwrap_or_default());
                model.bundles.insert(to.to_owned(), markers);
                let renamed =
                    |id: &str| id.strip_prefix(&format!("{bundle}/")).map(|below| format!("{to}/{below}"));
                parts =
                    parts.into_iter().map(|(id, markers)| (renamed(&id).unwrap_or(id), markers)).collect();
                approved.insert(to.to_owned(), words);
                model
                    .skills
                    .iter_mut()
                    .filter(|skill| skill.bundle == bundle)
                    .for_each(|skill| skill.bundle = to.to_owned());
                Box::new(move |keep| keep.rename(&bundle, to, YES))
            }
            SetUp => {
                let label = self.new_word("SKILL");
                Box::new(move |keep| {
                    keep.create_skill(&format!("{bundle}/{}", label.to_lowercase()), Some(&label), YES)
                })
            }
            CreateBundle => Box::new(|keep| keep.create_bundle("green", YES)),
            Fix => Box::new(|keep| keep.fix(&CheckRequest::default(), &[], YES)),
            AcceptFinding => {
                let finding = pick(&self.keep.check(&CheckRequest::default()).ok()?.findings, first)?;
                Box::new(move |keep| {
                    keep.accept_findings(&CheckRequest::default(), &[&finding.id], None, YES)
                })
            }
            UnacceptFinding => {
                let id = pick(&self.keep.check(&CheckRequest::default()).ok()?.accepted, first)?.finding.id;
                Box::new(move |keep| keep.unaccept_findings(&CheckRequest::default(), &[&id], YES))
            }
            EnableOnOffer => {
                let name = installed?;
                let offered = pick(&self.keep.choices(&name).ok()?.on_offer, second)?;
                let (id, label) = (format!("{name}/{}", offered.id), offered.name.to_uppercase());
                // It arrives switched on, also beside a copy that the user has renamed and disabled.
                model.skills.push(observe::Skill {
                    id: id.clone(),
                    bundle: name,
                    label,
                    markers: Words::new(),
                });
                Box::new(move |keep| keep.enable(&[&id], Options::default()))
            }
            SetAutoUpdate => {
                let name = installed?;
                Box::new(move |keep| keep.set_auto_update(&[&name], !is_on, YES))
            }
            UpdateUnattended => {
                let name = installed?;
                Box::new(move |keep| keep.apply_auto_updates(&[&name], YES, &Progress::default()))
            }
            Install | InstallSome | Slim | Update | Repair => {
                let name =
                    installed.or([Install, InstallSome].contains(&operation).then(|| "pack".to_owned()))?;
                let own = approved.entry(name.clone()).or_default();
                let marker = std::fs::read_to_string(self.home.path(&format!("@{name}/.registry.json")))
                    .unwrap_or_default();
                let was_adopted = marker.contains("\"adopted\"");
                // What waits goes on waiting, and a repair approves nothing, unless the source is new to the user.
                let of_plugin = ["run.sh", ".mcp.json", "hooks"].map(|part| runs(&format!("@{name}/{part}")));
                if was_adopted || (operation != Repair && of_plugin.iter().all(|words| words.is_subset(own)))
                {
                    own.extend(
                        runs("pack").into_iter().chain(self.adopted.iter().filter(|_| was_adopted).cloned()),
                    );
                }
                let other_clashes =
                    [None, Some(crate::Resolution::Mine), Some(crate::Resolution::Theirs)][first % 3];
                let accepted = Acceptance { replace_edits: true, other_clashes, ..Acceptance::default() };
                let chosen = pick(&observe::skill_folders(&self.home.path("pack")), second)?;
                let name = if operation == InstallSome {
                    // Asking for a skill switches it on.
                    let label = observe::label(&chosen);
                    // In an adopted folder, a skill that the source has elsewhere is the user's own.
                    let is_users = |id: &str| {
                        was_adopted && !self.home.has(&id.replacen(&format!("{name}/"), "pack/skills/", 1))
                    };
                    for skill in model
                        .skills
                        .iter_mut()
                        .filter(|skill| skill.bundle == name && skill.label == label && !is_users(&skill.id))
                    {
                        skill.markers.remove(".disabled");
                    }
                    chosen.file_name()?.to_string_lossy().into_owned()
                } else {
                    name
                };
                Box::new(move |keep| keep.commit(&stage(keep, operation, &name)?.stage, &accepted, YES))
            }
            InstallUnseen => Box::new(|keep| {
                keep.commit_or_ask(
                    &stage(keep, Install, "")?.stage,
                    &Acceptance::default(),
                    Options::default(),
                )
            }),
            Rollback => {
                let name = installed?;
                // The old version lacks the user's name for a skill, so that skill comes back switched off.
                let renamed = model.skills.iter().filter(|skill| skill.id.contains("named-"));
                let labels = Words::from_iter(renamed.map(|skill| skill.label.clone()));
                model.skills.retain(|skill| skill.bundle != name || !labels.contains(&skill.label));
                Box::new(move |keep| keep.rollback(&name, YES))
            }
            Unlink => {
                let name = installed?;
                Box::new(move |keep| keep.unlink(&name, YES))
            }
            Adopt => {
                self.adopted.extend(runs("pack"));
                Box::new(|keep| keep.adopt("pack", "~/pack", YES, &Progress::default()))
            }
            Import => {
                let own = self.keep.importable().unwrap();
                // Claude Code was running the hooks of its own skills.
                let running = observe::entries(&self.home, AGENTS[0].1).1;
                let words = Words::from_iter(
                    running.iter().flat_map(|entry| observe::words_in(&entry.join("SKILL.md"), "RUN")),
                );
                own.iter().for_each(|skill| {
                    approved
                        .entry(skill.id.split('/').next().unwrap().to_owned())
                        .or_default()
                        .extend(words.clone())
                });
                let ids = Vec::from_iter(own.into_iter().map(|skill| skill.id));
                Box::new(move |keep| keep.import(&ids, YES))
            }
            TakeOver => {
                let is_unseen = second % 5 == 0;
                if !is_unseen {
                    approved.entry(own_plugin::NAME.to_owned()).or_default().extend(runs(own_plugin::FOLDER));
                }
                Box::new(move |keep| match keep.take_over(&[own_plugin::NAME], YES)? {
                    Outcome::Undecided(Decision::Review { stage }) if is_unseen => {
                        keep.commit_or_ask(&stage, &Acceptance::default(), Options::default())
                    }
                    Outcome::Undecided(Decision::Review { stage }) => {
                        keep.commit(&stage, &Acceptance::default(), YES)
                    }
                    outcome => Ok(outcome),
                })
            }
            Eject => Box::new(move |keep| keep.eject(&[agent], YES)),
            Connect => Box::new(|keep| keep.connect(&AGENTS.map(|(agent, _)| agent), YES)),
            Disconnect => Box::new(move |keep| keep.disconnect(&[agent], YES)),
            Remount => Box::new(|keep| keep.mount(true, YES)),
            Scan => Box::new(|keep| keep.run_cycle(YES)),
            CleanUp => Box::new(|keep| keep.clean_up(&[""; 0], YES)),
            Approve => {
                approved.entry(bundle.clone()).or_default().extend(runs(&format!("@{bundle}")));
                Box::new(move |keep| keep.approve(&[&bundle], &[keep.automation(&bundle)?.digest], YES))
            }
            Revoke => {
                let name = installed.filter(|_| second % 3 > 0).unwrap_or(bundle);
                approved.remove(&name);
                Box::new(move |keep| keep.revoke_approval(&[&name], YES))
            }
            ResolveEdit => {
                let edit = pick(&self.keep.kept_edits().unwrap(), first)?;
                Box::new(move |keep| keep.resolve_edit(&edit.id, !is_on, YES))
            }
            UseInProject => {
                for switched in [&item, &bundle] {
                    let markers = model.markers_of(switched);
                    if markers.remove(".disabled") {
                        markers.insert(".project-only".to_owned());
                    }
                }
                Box::new(move |keep| keep.use_in_project(&project, &[&item], YES))
            }
            Vendor => Box::new(move |keep| keep.vendor_in_project(&project, &[&id], &[agent], YES)),
            DropFromProject => {
                let used = pick(&self.keep.project(&project).ok()?.items, first)?.id;
                Box::new(move |keep| keep.drop_from_project(&project, &[&used], YES))
            }
            SwitchPart | AllowPart => {
                let (id, is_for_all) = (part?, second % 2 == 0);
                let (marker, is_set) = match operation {
                    AllowPart => (format!(".anyway.{agent}"), !is_on),
                    _ if is_for_all => (".disabled".to_owned(), !is_on),
                    _ => (format!(".disabled.{agent}"), !is_on),
                };
                let markers = parts.get_mut(&id)?;
                _ = if is_set { markers.insert(marker) } else { markers.remove(&marker) };
                Box::new(move |keep| match (operation, is_for_all, is_set) {
                    (AllowPart, ..) => keep.allow_for(&[&id], agent, is_set, YES),
                    (_, true, true) => keep.disable(&[&id], None, YES),
                    (_, true, false) => keep.enable(&[&id], YES),
                    (_, false, true) => keep.disable_for(&[&id], agent, None, YES),
                    (_, false, false) => keep.enable_for(&[&id], agent, YES),
                })
            }
            UninstallPart => {
                let id = part?;
                parts.remove(&id);
                Box::new(move |keep| keep.uninstall(&[&id], None, YES))
            }
            RestorePart => {
                let archived =
                    Vec::from_iter(self.keep.archive().unwrap().into_iter().filter(|entry| entry.is_part));
                let entry = pick(&archived, first)?;
                // A second hook of the same name may take over the first one's id.
                parts.remove(&entry.item);
                Box::new(move |keep| keep.restore(&entry.id, YES))
            }
            SyncRemote => {
                self.work_on_other_machine(Dice(first, second));
                let call: Call =
                    Box::new(move |keep| other_places::sync(keep, [Side::Mine, Side::Theirs][second % 2]));
                parts.clear();
                return Some(Prepared {
                    call,
                    switches: None,
                    changes_skills: true,
                    parts,
                    approved,
                    deletes,
                });
            }
            Undo | UndoEarlier => {
                // To undo an automatic record is to delete one's own edit.
                let own = Vec::from_iter(
                    self.keep.history().unwrap().into_iter().filter(|operation| !operation.automatic),
                );
                let named =
                    pick(&own, first).filter(|_| operation == UndoEarlier).map(|operation| operation.id);
                let call: Call = Box::new(move |keep| keep.undo(named.as_deref(), YES));
                return Some(Prepared {
                    call,
                    switches: None,
                    changes_skills: true,
                    parts: parts::PartMarkers::new(),
                    approved: self.ever_approved.clone(),
                    deletes,
                });
            }
        };
        let changes_skills = [
            InstallSome,
            EnableOnOffer,
            Slim,
            UpdateUnattended,
            Restore,
            SetUp,
            Install,
            InstallUnseen,
            Update,
            Repair,
            Rollback,
            Import,
            TakeOver,
            ResolveEdit,
        ]
        .contains(&operation);
        Some(Prepared { call, switches: Some(model), changes_skills, parts, approved, deletes })
    }
}

fn stage(keep: &Skillkeep, operation: Operation, id: &str) -> Result<Stage> {
    let (progress, nothing) = (Progress::default(), || Error::state("there is nothing to stage"));
    match operation {
        Repair => keep.stage_repair(id, YES, &progress),
        Slim => keep.stage_slim(id, YES, &progress),
        Update => keep.stage_updates(&[id], YES, &progress)?.stage.ok_or_else(nothing),
        _ => match keep.stage(
            &StageRequest {
                source: "~/pack".to_owned(),
                select: Vec::from_iter((operation == InstallSome).then(|| id.to_owned())),
                ..StageRequest::default()
            },
            YES,
            &progress,
        )? {
            Staging::Staged(stage) => Ok(*stage),
            Staging::Undecided(_) => Err(nothing()),
        },
    }
}
