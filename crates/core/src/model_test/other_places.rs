//! The library on a second machine, and in another folder of this one.

use std::fs;

use skillkeep_testkit::Home;

use super::Dice;
use super::observe::{self, AGENTS};
use super::operations::pick;
use super::world::{World, YES};
use crate::disk::fault::{self, Fault};
use crate::{Host, Outcome, Progress, Result, Side, Skillkeep, SyncAnswers};

pub struct OtherMachine {
    home: Home,
    keep: Skillkeep,
}

/// It answers every question, since none of the answers may approve anything.
pub fn sync(keep: &Skillkeep, side: Side) -> Result<Outcome> {
    let answers =
        SyncAnswers { other_sides: Some(side), all_risks: true, all_secrets: true, ..SyncAnswers::default() };
    keep.sync_remote(&answers, YES, &Progress::default())
}

impl OtherMachine {
    fn beside(own: &Skillkeep) -> Self {
        let home = Home::default();
        home.git("", &["init", "-q", "--bare", "-b", "main", "library.git"]);
        let keep = Skillkeep::open(&Host::new(home.path(""), []), None).unwrap();
        for keep in [own, &keep] {
            keep.set_remote(home.path("library.git").to_str(), YES).unwrap();
        }
        Self { home, keep }
    }
}

impl World {
    /// The other machine catches up, writes where this one's user writes too, changes what runs, and sends that.
    pub fn work_on_other_machine(&mut self, Dice(first, second): Dice) {
        let other = self.other_machine.take().unwrap_or_else(|| OtherMachine::beside(&self.keep));
        sync(&other.keep, Side::Theirs).unwrap();
        for skill in observe::skill_folders(&other.home.path("@")).iter().skip(first % 2).step_by(2) {
            let file = skill.join(["notes.md", "SKILL.md"][second / 2 % 2]);
            let text = fs::read_to_string(&file).unwrap_or_default();
            fs::write(file, format!("{text}{}\n", self.new_word("THERE"))).unwrap();
        }
        let mut plugins = other.home.names("@");
        plugins.retain(|name| other.home.has(&format!("@{name}/run.sh")));
        if let Some(plugin) = pick(&plugins, first / 2) {
            let (file, text) = self.new_thing_to_run(second / 4);
            other.home.file(&format!("@{plugin}/{file}"), text);
        }
        sync(&other.keep, Side::Theirs).unwrap();
        self.other_machine = Some(other);
    }

    /// A private text that has been sent is an ordinary file there, and may arrive from there as one.
    pub fn allow_what_came_back(&mut self) {
        let Some(OtherMachine { home: other, .. }) = &self.other_machine else { return };
        for there in observe::files(&other.path("@")) {
            let here = self.home.path("").join(there.strip_prefix(other.path("")).unwrap());
            for word in &observe::words_in(&here, "TEXT") & &observe::words_in(&there, "TEXT") {
                self.written
                    .entry(word)
                    .and_modify(|allowed| *allowed |= observe::exposure(&self.home, &here));
            }
        }
    }

    /// It comes back, since the rest of the model knows one place. Each first attempt to follow is cut off.
    pub fn move_library_and_back(&mut self, cut_off_at: usize) {
        let host = self.keep.workspace.host.clone();
        for (from, to) in [(".skillkeep", "moved"), ("moved", ".skillkeep")] {
            let (old, new) = (self.home.path(from), self.home.rename(from, to).path(to));
            _ = fault::with(Fault::From(cut_off_at), || Skillkeep::open(&host, Some(&new)));
            self.keep = Skillkeep::open(&host, Some(&new)).unwrap();
            let connected = self.connected();
            for (_, folder) in AGENTS.iter().filter(|(agent, _)| connected.iter().any(|id| id == agent)) {
                for entry in observe::entries(&self.home, folder).0 {
                    let is_left = fs::read_link(&entry).is_ok_and(|target| target.starts_with(&old));
                    assert!(!is_left, "{} has not followed", entry.display());
                }
            }
        }
        self.happened.push("moved".to_owned());
    }
}
