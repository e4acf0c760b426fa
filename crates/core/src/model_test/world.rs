//! A scratch home, the model of it, and what must hold after each move.

use std::collections::BTreeMap;
use std::path::PathBuf;

use skillkeep_testkit::{Home, Node};

use super::observe::{self, AGENTS, Switches, Words};
use super::operations::{Operation, Prepared};
use super::other_places::OtherMachine;
use super::outside::Outside;
use super::parts::{self, PartMarkers};
use super::{Dice, Move};
use crate::disk::fault::{self, Fault};
use crate::{ErrorCode, Host, Options, Outcome, Skillkeep};

pub const YES: Options = Options { dry_run: false, consent: true, seen: false, attended: false };

/// For each bundle, the words that mark approved hooks, servers and scripts.
pub type Approved = BTreeMap<String, Words>;

pub struct World {
    pub home: Home,
    pub keep: Skillkeep,
    pub counter: usize,
    /// Each word that the user wrote and did not delete, with what its file let group and others do.
    pub written: BTreeMap<String, u32>,
    pub approved: Approved,
    pub ever_approved: Approved,
    /// What the source ran when a folder was adopted to it.
    pub adopted: Words,
    pub profiles: Vec<(String, Switches, PartMarkers)>,
    pub other_machine: Option<OtherMachine>,
    pub happened: Vec<String>,
}

/// What undo must give back: the library without its archive, its reminders and its record of pushes, what waits,
/// and who is connected.
#[derive(Debug, PartialEq, Eq)]
struct State(BTreeMap<PathBuf, Node>, Vec<String>, Vec<String>);

impl World {
    pub fn new() -> Self {
        eprintln!("A new home");
        let home = Home::default();
        let keep = Skillkeep::open(&Host::new(home.folder("app").path(""), []), None).unwrap();
        let mut world = Self {
            home,
            keep,
            counter: 0,
            written: BTreeMap::new(),
            approved: Approved::new(),
            ever_approved: Approved::new(),
            adopted: Words::new(),
            profiles: Vec::new(),
            other_machine: None,
            happened: Vec::new(),
        };
        for folder in ["@red/skills", "@red/skills", AGENTS[0].1, AGENTS[0].1, AGENTS[2].1] {
            world.add_skill(folder, false);
        }
        ["@blue", "pack"].into_iter().for_each(|folder| world.add_plugin(folder));
        world.add_own_plugin();
        world.add_skill(".codex/skills/team", false);
        [Operation::Connect, Operation::Install, Operation::UseInProject, Operation::SaveProfile]
            .into_iter()
            .for_each(|operation| _ = world.run(operation, Dice(0, 0)));
        // Two edits of one file rarely meet by chance.
        world
            .home
            .file("@red/skills/skill-1/clash.md", "Here.")
            .file(".cursor/skills/skill-1/clash.md", "There.");
        super::outside::date_back(&world.home.path(".cursor/skills/skill-1/clash.md"));
        world.mount();
        world.happened.clear();
        world
    }

    pub fn new_word(&mut self, kind: &str) -> String {
        self.counter += 1;
        format!("{kind}-{}", self.counter)
    }

    pub fn play(&mut self, next: &Move) {
        eprintln!("{next:?}");
        if let Move::Run(operation, dice)
        | Move::RunAndUndo(operation, dice)
        | Move::Interrupt { operation, dice, .. } = *next
            && dice.0 % 4 > 0
        {
            self.lead_up_to(operation, dice);
        }
        match *next {
            Move::Outside(change, dice) => _ = self.outside(change, dice),
            Move::RenameLibrary { cut_off_at } => {
                let before = (Switches::read(&self.home).grid(), self.connected());
                self.move_library_and_back(cut_off_at);
                assert_eq!((Switches::read(&self.home).grid(), self.connected()), before);
                self.check();
            }
            Move::Run(operation, dice) => _ = self.run(operation, dice),
            Move::RunAndUndo(operation, dice) => self.run_and_undo(operation, dice),
            Move::Interrupt { operation, dice, fault, then, recovery_until } => {
                self.mount();
                let Some(prepared) = self.prepare(operation, dice) else { return };
                let before = Switches::read(&self.home);
                _ = fault::with(fault, || (prepared.call)(&self.keep));
                self.written.retain(|word, _| !prepared.deletes.contains(word));
                self.allow(&prepared.approved);
                if self.home.has(".skillkeep/runtime/journal.json") {
                    self.happened.push("recovered".to_owned());
                }
                let is_touched = then.and_then(|(change, dice)| self.outside(change, dice)).is_some();
                _ = fault::with(Fault::From(recovery_until), || self.keep.workspace.lock().map(drop));
                self.check();
                if !is_touched && Switches::read(&self.home).grid() != before.grid() {
                    self.check_switches(&prepared);
                }
            }
        }
    }

    /// Some operations need a state that rarely comes about by chance.
    fn lead_up_to(&mut self, operation: Operation, dice: Dice) {
        match operation {
            Operation::SyncRemote => {
                self.run(Operation::SyncRemote, dice);
                self.outside(Outside::WriteInEverySkill, dice);
            }
            Operation::UnacceptFinding => _ = self.run(Operation::AcceptFinding, dice),
            Operation::Adopt => _ = self.run(Operation::Unlink, dice),
            Operation::Slim if self.home.has("@pack") => {
                if let Some(skill) =
                    super::operations::pick(&observe::skill_folders(&self.home.path("@pack")), dice.1)
                {
                    std::fs::write(skill.join(".disabled"), "").unwrap();
                }
            }
            Operation::EnableOnOffer => {
                self.lead_up_to(Operation::Slim, dice);
                self.run(Operation::Slim, dice);
            }
            _ => {}
        }
    }

    /// Returns the operation's id in the history, if it has one.
    fn run(&mut self, operation: Operation, dice: Dice) -> Option<String> {
        let is_undo = matches!(operation, Operation::Undo | Operation::UndoEarlier);
        let unchanged = is_undo.then(|| self.state_after_mounting());
        let (before, prepared) = (Switches::read(&self.home), self.prepare(operation, dice)?);
        let mut id = None;
        match (prepared.call)(&self.keep) {
            Ok(Outcome::Done(report)) => {
                self.written.retain(|word, _| !prepared.deletes.contains(word));
                self.approved.clear();
                self.allow(&prepared.approved);
                self.happened.push(format!("{operation:?}"));
                self.check_switches(&prepared);
                self.check_part_markers(&prepared);
                // A change leaves the mounts up to date by itself.
                self.check_what_runs();
                id = report.operation;
            }
            refusal => {
                let is_broken = |code| matches!(code, ErrorCode::Read | ErrorCode::Write);
                assert!(!refusal.as_ref().is_err_and(|error| is_broken(error.code)), "{refusal:?}");
                assert_eq!(Switches::read(&self.home).grid(), before.grid(), "{refusal:?}");
                unchanged.iter().for_each(|state| assert_eq!(self.state(), *state, "{refusal:?}"));
            }
        }
        self.check();
        id
    }

    fn run_and_undo(&mut self, operation: Operation, dice: Dice) {
        let (before, approved) = (self.state_after_mounting(), self.approved.clone());
        let Some(id) = self.run(operation, dice) else { return };
        let after = self.state();
        match self.keep.undo(Some(&id), YES) {
            Ok(Outcome::Done(_)) => {
                assert_eq!(self.state(), before, "undo did not give the state before");
                self.approved = approved;
                self.happened.push("undone".to_owned());
            }
            refusal => assert_eq!(self.state(), after, "{refusal:?} changed something"),
        }
        self.check();
    }

    fn allow(&mut self, approved: &Approved) {
        for (bundle, words) in approved {
            self.approved.entry(bundle.clone()).or_default().extend(words.clone());
            self.ever_approved.entry(bundle.clone()).or_default().extend(words.clone());
        }
    }

    /// Returns the ids that something of the user's keeps out of an agent's folder.
    fn mount(&self) -> Vec<String> {
        let Outcome::Done(report) = self.keep.mount(false, YES).unwrap() else {
            panic!("mount asks nothing")
        };
        assert_eq!(report.conflicts.iter().find(|conflict| conflict.failed), None);
        report.conflicts.into_iter().filter_map(|conflict| conflict.skill).collect()
    }

    fn state_after_mounting(&self) -> State {
        self.mount();
        self.state()
    }

    fn state(&self) -> State {
        let mut library = self.home.tree(".skillkeep");
        library.retain(|path, node| {
            let is_reminder = path.file_name().unwrap().to_string_lossy().starts_with("TODO_");
            ["plugins", "profiles", "skillkeep-accepted.json"].iter().any(|top| path.starts_with(top))
                && !(path.starts_with("plugins/.archive")
                    || path.ends_with("plugins/.sent")
                    || is_reminder
                    || matches!(node, Node::Folder { .. }))
        });
        State(library, self.keep.unapproved().unwrap(), self.connected())
    }

    pub fn connected(&self) -> Vec<String> {
        self.keep.workspace.settings().unwrap().connections.into_keys().collect()
    }

    fn check(&mut self) {
        let blocked = self.mount();
        self.allow_what_came_back();
        self.check_nothing_is_lost();
        self.check_what_runs();
        self.check_agents(&blocked);
        self.check_own_plugin(&blocked);
    }

    fn check_nothing_is_lost(&self) {
        let archive = self.keep.archive().unwrap().into_iter().map(|entry| entry.path);
        let places = ["@", ".claude", ".codex", ".cursor"].map(|place| self.home.path(place));
        let mut missing = self.written.clone();
        for file in archive.chain(places).flat_map(|place| observe::files(&place)) {
            for word in observe::words_in(&file, "TEXT") {
                missing.remove(&word);
                let exposure = observe::exposure(&self.home, &file);
                let allowed = self.written.get(&word).unwrap_or(&exposure);
                assert_eq!(exposure & !allowed, 0, "{word} was private, and is open in {}", file.display());
            }
        }
        assert!(missing.is_empty(), "lost: {:?}", missing.keys());
    }

    fn check_what_runs(&mut self) {
        let mut running = Words::new();
        for entry in observe::entries(&self.home, AGENTS[0].1).0 {
            let skills = observe::skill_folders(&entry).into_iter().map(|skill| skill.join("SKILL.md"));
            let declaring = Vec::from_iter(
                ["hooks/hooks.json", ".mcp.json"]
                    .map(|file| entry.join(file))
                    .into_iter()
                    .filter(|file| file.exists()),
            );
            let script = declaring.first().map(|_| entry.join("run.sh"));
            running.extend(
                skills.chain(declaring).chain(script).flat_map(|file| observe::words_in(&file, "RUN")),
            );
        }
        let config = std::fs::read_to_string(self.home.path(".codex/config.toml")).unwrap_or_default();
        for bundle in
            self.home.names("@").iter().filter(|bundle| config.contains(&format!("\"{bundle}/db\"")))
        {
            running.extend(
                [".mcp.json", "run.sh"]
                    .iter()
                    .flat_map(|file| observe::words_in(&self.home.path(&format!("@{bundle}/{file}")), "RUN")),
            );
        }
        let hooked = parts::running(&self.home);
        self.happened.extend(hooked.first().map(|_| "hooked".to_owned()));
        running.extend(hooked);
        let approved = Words::from_iter(self.approved.values().flatten().cloned());
        assert!(running.is_subset(&approved), "runs unapproved: {:?}", &running - &approved);
        self.happened.extend(running.first().map(|_| "ran".to_owned()));
    }

    /// Whatever a part goes through, it has the markers that the user gave it.
    fn check_part_markers(&self, prepared: &Prepared) {
        for (id, markers) in parts::read(&self.home) {
            assert_eq!(prepared.parts.get(&id).unwrap_or(&markers), &markers, "{id}");
        }
    }

    /// No operation moves a switch that the model has not moved.
    fn check_switches(&self, prepared: &Prepared) {
        let Some(mut model) = prepared.switches.clone() else { return };
        let mut on_disk = Switches::read(&self.home);
        if prepared.changes_skills {
            on_disk.drop_new_twins(&model);
            model.drop_merged_twins(&on_disk);
        }
        let (mut found, mut expected) = (on_disk.grid(), model.grid());
        if prepared.changes_skills {
            found.retain(|skill, _| expected.contains_key(skill));
            expected.retain(|skill, _| found.contains_key(skill));
        }
        assert_eq!(found, expected, "{:?} is not {:?}", Switches::read(&self.home), prepared.switches);
    }

    /// Each connected agent has from us just what the switches say, but for what the user has put there.
    fn check_agents(&self, blocked: &[String]) {
        let (switches, connected) = (Switches::read(&self.home), self.connected());
        let labels = |entries: &[PathBuf]| {
            let folders = entries.iter().flat_map(|entry| observe::skill_folders(entry));
            Words::from_iter(folders.map(|skill| observe::label(&skill)).filter(|label| !label.is_empty()))
        };
        let is_blocked =
            |skill: &&observe::Skill| blocked.contains(&skill.id) || blocked.contains(&skill.bundle);
        let blocked =
            Words::from_iter(switches.skills.iter().filter(is_blocked).map(|skill| skill.label.clone()));
        for (agent, folder) in AGENTS.iter().filter(|(agent, _)| connected.iter().any(|id| id == agent)) {
            let (ours, users) = observe::entries(&self.home, folder);
            let on = switches.grid().into_iter().filter(|(_, agents)| agents.contains(agent));
            let (on, mounted) = (Words::from_iter(on.map(|((_, label), _)| label)), labels(&ours));
            assert!(mounted.is_subset(&on), "{agent} has {:?}, though off", &mounted - &on);
            let lacking = &(&(&on - &mounted) - &labels(&users)) - &blocked;
            assert!(lacking.is_empty(), "{agent} lacks {lacking:?}");
        }
    }
}
