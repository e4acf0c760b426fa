//! A poll of a large library must find every change by itself. No notification is passed on here.

#![cfg(unix)]

use skillkeep_testkit::{Home, wait_until};

use super::look::Observer;
use super::schedule::Cause;
use crate::{Host, Options, Skillkeep};

const COPY: &str = ".gemini/antigravity/skills/a/notes.md";

#[test]
fn a_poll_reads_a_large_library_only_when_something_has_changed() {
    let home = Home::default();
    (0..500).for_each(|number| _ = home.skills(&[&format!("pad-{}/p{number}", number / 50)]));
    home.skills(&["kit/a", "kit/b"]).file("@kit/skills/a/notes.md", "old");
    let keep = Skillkeep::open(&Host::new(home.path(""), []), None).unwrap();
    keep.connect(&["codex", "antigravity"], Options::default()).unwrap();
    let mut observer = Observer::new(keep, tokio::sync::mpsc::unbounded_channel().0);
    observer.look(Cause::Start);

    let mut poll_after = |change: &dyn Fn(&Home) -> &Home| {
        wait_until("the files to be old enough for an outline", || {
            observer.look(Cause::Poll);
            observer.is_unchanged()
        });
        change(&home);
        observer.look(Cause::Poll).update
    };
    assert!(poll_after(&|home| home).overview.is_none());

    let edited = "---\nname: b\ndescription: Edited.\n---\n";
    let overview = poll_after(&|home| home.file("@kit/skills/b/SKILL.md", edited)).overview.unwrap();
    assert_eq!(overview.inventory.skill("kit/b").unwrap().description.as_deref(), Some("Edited."));
    poll_after(&|home| home.file("@kit/skills/b/.disabled", ""));
    assert!(!home.has(".codex/skills/b"));
    poll_after(&|home| home.skills(&["fresh/c"]));
    assert!(home.has(".codex/skills/c"));
    poll_after(&|home| home.remove(".codex/skills/a"));
    assert!(home.has(".codex/skills/a"));
    poll_after(&|home| home.file("@kit/skills/a/notes.md", "new"));
    assert_eq!(home.read(COPY), "new");
    poll_after(&|home| home.file(COPY, "the agent's"));
    assert_eq!(home.read("@kit/skills/a/notes.md"), "the agent's");
}
