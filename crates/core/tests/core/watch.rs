use std::sync::mpsc::{Receiver, channel};

use skillkeep_core::*;
use skillkeep_testkit::{Home, PATIENCE};

use crate::*;

/// A watcher on its own thread, which ends with the test.
pub struct Watching {
    updates: Receiver<Update>,
    _stop: tokio::sync::oneshot::Sender<()>,
}

impl Watching {
    pub fn start(keep: &Skillkeep) -> Self {
        let watching = Self::spawn(keep);
        watching.until(|_| true);
        watching
    }

    pub fn spawn(keep: &Skillkeep) -> Self {
        let (mut watcher, (sender, updates), (stop, stopped)) =
            (keep.watch(), channel(), tokio::sync::oneshot::channel());
        let forward = async move { while sender.send(watcher.next().await.unwrap()).is_ok() {} };
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
                tokio::select! { () = forward => {}, _ = stopped => {} }
            })
        });
        Self { updates, _stop: stop }
    }

    /// The updates up to and including the first that fits.
    #[track_caller]
    pub fn until(&self, fits: impl Fn(&Update) -> bool) -> Vec<Update> {
        let mut seen = Vec::new();
        while !seen.last().is_some_and(&fits) {
            seen.push(self.updates.recv_timeout(PATIENCE).unwrap());
        }
        seen
    }

    #[track_caller]
    fn until_enabled(&self, expected: &[&str]) {
        let enabled = |overview: &Overview| {
            overview
                .inventory
                .skills
                .iter()
                .filter(|skill| skill.enabled)
                .map(|skill| skill.id.clone())
                .collect::<Vec<_>>()
        };
        self.until(|update| {
            update.error.is_none()
                && update.overview.as_deref().is_some_and(|overview| enabled(overview) == expected)
        });
    }
}

#[test]
fn changes_made_in_a_terminal_reach_the_mounts() {
    let home = Home::default();
    let watching = Watching::start(&connected(
        home.skills(&["kit/a"]).skill_at("repo/skills/far").link("@linked", "repo"),
    ));
    home.skills(&["new/deep/b"]);
    watching.until_enabled(&["kit/a", "linked/far", "new/deep/b"]);
    home.file("@new/skills/deep/b/.disabled", "").remove("repo/skills/far");
    watching.until_enabled(&["kit/a"]);
    assert_eq!(home.names(CLAUDE), ["a"]);
}

#[test]
fn a_library_that_goes_away_is_an_error_and_is_picked_up_again() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a"]));
    let watching = Watching::start(&keep);
    home.rename(".skillkeep/plugins", "away");
    assert!(watching.until(|update| update.error.is_some()).iter().all(|update| update.overview.is_none()));
    assert_eq!(home.names(CLAUDE), ["a"]);
    home.rename("away", ".skillkeep/plugins");
    watching.until(|update| update.error.is_none());
    assert_eq!(keep.events().unwrap(), []);

    home.remove("@").skills(&["kit/b"]);
    watching.until_enabled(&["kit/b"]);
    home.file("@kit/skills/b/.disabled", "");
    watching.until_enabled(&[]);
}

#[test]
fn a_burst_is_one_batch_of_events() {
    let home = Home::default();
    let watching = Watching::start(&open(home.skills(&["kit/base"])));
    (0..500).fold(&home, |home, number| home.skills(&[&format!("kit/s{number:03}")]));
    let batch = watching.until(|update| !update.events.is_empty()).pop().unwrap().events;
    assert_eq!((batch.len(), batch[99].subject()), (100, "kit/s499".to_owned()));
}

#[test]
fn two_watchers_record_a_change_once() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    let watchers = [Watching::start(&keep), Watching::start(&open(&home))];
    for name in ["kit/b", "kit/c"] {
        home.skills(&[name]);
        for watching in &watchers {
            let batch = watching.until(|update| !update.events.is_empty()).pop().unwrap().events;
            assert_eq!(batch.iter().map(Event::subject).collect::<Vec<_>>(), [name]);
        }
    }
    assert_eq!(keep.events().unwrap().len(), 2);
}

#[test]
fn neither_its_own_work_nor_a_dependency_tree_wakes_it() {
    let home = Home::default();
    let watching = Watching::start(&connected(home.skills(&["kit/a"]).folder("@kit/skills/a/.venv/lib")));
    // One rename is one notification. Handling it writes a link, a marker, the events and the snapshot.
    home.skill_at("ready/skills/b").folder("ready/skills/draft").rename("ready", "@new");
    let mut updates = watching.until(|update| !update.events.is_empty());
    home.file("@kit/skills/a/.venv/lib/x.py", "").folder("@kit/skills/a/node_modules/x");
    home.folder("later").rename("later", "@later");
    updates.extend(watching.until(|update| !update.events.is_empty()));
    assert!(home.has("@new/skills/draft/TODO_NEWSKILL"));
    assert!(updates.iter().all(|update| update.overview.is_some()), "it looked for no reason");
}
