//! After an import, every agent has each skill once, and the links follow the switches and the names.

use skillkeep_core::PresenceState;

use super::*;
use crate::{CLAUDE, connected, dry, ids, mount, open, with};

const SHARED: &str = ".agents/skills";
const CODEX: &str = ".codex/skills";
const CURSOR: &str = ".cursor/skills";
const GEMINI: &str = ".gemini/skills";

/// As the `skills` CLI leaves it: real folders in the shared folder, and links to them in these.
fn installed_by_skills(folders: &[&str]) -> Home {
    let home = Home::default();
    for name in ["a", "b"] {
        home.skill_at(&format!("{SHARED}/{name}"));
        for folder in folders {
            home.link(&format!("{folder}/{name}"), &format!("../../{SHARED}/{name}"));
        }
    }
    home
}

/// What an agent that also reads the shared folder finds, with any duplicates.
fn seen(home: &Home, own: &str) -> Vec<String> {
    let mut names = [home.names(SHARED), home.names(own)].concat();
    names.sort();
    names
}

#[test]
fn each_agent_finds_a_shared_skill_once_and_its_own_switch_holds() {
    for connects_first in [true, false] {
        let home = installed_by_skills(&[CLAUDE, CODEX, GEMINI]);
        let folders = || [SHARED, CLAUDE, CODEX, GEMINI].map(|folder| home.tree(folder));
        let (keep, before) = (open(&home), folders());
        let connect = || done(keep.connect(&["claude-code", "codex", "gemini-cli"], ask()));
        connects_first.then(connect);
        let operation = done(keep.import(&["a", "b"], ask())).operation;
        assert_eq!([seen(&home, CODEX), seen(&home, GEMINI)], [["a", "b"], ["a", "b"]]);
        (!connects_first).then(connect);

        let planned = done(keep.disable_for(&["a"], "codex", None, dry())).changes;
        let report = done(keep.disable_for(&["a"], "codex", None, ask()));
        assert_eq!((report.changes, report.notes, report.conflicts), (planned, vec![], vec![]));
        assert_eq!(seen(&home, CODEX), ["b"]);
        assert_eq!([seen(&home, GEMINI), home.names(CLAUDE)], [["a", "b"], ["a", "b"]]);
        assert_eq!(mount(&keep).changes, []);

        done(keep.enable_for(&["a"], "codex", ask()));
        assert_eq!((home.names(SHARED).len(), seen(&home, GEMINI).len()), (2, 2));
        done(keep.undo(operation.as_deref(), ask()));
        assert_eq!(folders(), before);
    }
}

#[test]
fn a_shared_skill_stays_for_an_agent_that_is_not_connected_and_the_switch_says_so() {
    let home = installed_by_skills(&[]);
    let keep = with(home.folder(".gemini"), &["codex"]);
    done(keep.import(&["a", "b"], ask()));
    let notes = done(keep.disable_for(&["a", "b"], "codex", None, ask())).notes;
    assert!(notes[0].ends_with("and stays there for Gemini CLI, which is not connected"), "{notes:?}");
    assert_eq!(home.names(SHARED), ["a", "b"]);

    done(keep.disable_for(&["b"], "gemini-cli", None, ask()));
    assert_eq!(home.names(SHARED), ["a"]);
    done(keep.connect(&["gemini-cli"], ask()));
    assert!(seen(&home, CODEX).is_empty() && seen(&home, GEMINI) == ["a"]);
    let cell = keep.presence("a").unwrap().into_iter().find(|cell| cell.agent == "codex").unwrap();
    assert_eq!(cell.state, PresenceState::Off);
    done(keep.disconnect(&["gemini-cli"], ask()));
    assert_eq!(seen(&home, GEMINI), ["a"]);
}

#[test]
fn the_shared_entry_is_not_given_up_for_a_folder_that_some_of_its_readers_do_not_read() {
    let home = installed_by_skills(&[CLAUDE]);
    let keep = with(home.folder(".gemini"), &["claude-code", "kimi-code-cli"]);
    done(keep.import(&["a", "b"], ask()));
    assert_eq!(seen(&home, GEMINI), ["a", "b"]);
}

#[test]
fn a_link_to_dotfiles_leaves_when_it_is_switched_off_and_the_dotfiles_are_untouched() {
    for agents in [&[][..], &["claude-code", "cursor"]] {
        let home = Home::default();
        home.skill_at("dotfiles/notes").commit_all("dotfiles");
        home.link(".claude/skills/notes", "../../dotfiles/notes")
            .link(".cursor/skills/notes", "dotfiles/notes");
        let folders = || [CLAUDE, CURSOR, "dotfiles/notes"].map(|folder| home.tree(folder));
        let (keep, before) = (open(&home), folders());
        agents.iter().for_each(|agent| _ = done(keep.connect(&[agent], ask())));
        let operation = done(keep.import(&["notes"], ask())).operation;
        assert_eq!(home.path(".claude/skills/notes").canonicalize().unwrap(), home.path("dotfiles/notes"));
        assert_eq!(keep.importable().unwrap(), []);

        assert_eq!(done(keep.disable(&["notes"], None, ask())).conflicts, []);
        assert!(home.names(CLAUDE).is_empty() && home.names(CURSOR).is_empty());
        assert_eq!(home.git("dotfiles", &["status", "--porcelain", "--ignored"]), "");
        done(keep.enable(&["notes"], ask()));
        assert!(home.has(".claude/skills/notes/SKILL.md") && home.has(".cursor/skills/notes/SKILL.md"));

        done(keep.undo(operation.as_deref(), dry()));
        done(keep.undo(operation.as_deref(), ask()));
        assert_eq!((folders(), ids(&keep), keep.archive().unwrap()), (before, vec![], vec![]));
    }
}

#[test]
fn a_link_that_goes_round_the_library_is_offered_and_one_that_git_tracks_is_not() {
    let home = Home::default();
    home.skill_at("dotfiles/notes").link("@mine/skills/notes", "dotfiles/notes");
    home.link(".claude/skills/notes", "dotfiles/notes");
    home.link(".codex/skills/notes", "dotfiles/notes").commit_all(".codex");
    let keep = connected(&home);
    assert_eq!(done(keep.import(&["notes"], ask())).ids, ["mine/notes"]);
    assert_eq!(keep.importable().unwrap(), []);
    let conflicts = done(keep.disable(&["notes"], None, ask())).conflicts;
    assert_eq!(Vec::from_iter(conflicts.into_iter().map(|it| it.path)), [home.path(".codex/skills/notes")]);
    assert!(home.names(CLAUDE).is_empty() && home.git(".codex", &["status", "--porcelain"]).is_empty());
}

#[test]
fn the_link_in_an_agent_that_is_not_connected_follows_every_new_name() {
    let home = Home::default();
    let keep = open(home.skill_at(".claude/skills/old").skills(&["other/new"]));
    done(keep.import(&["old"], ask()));
    let leads_to = |name: &str, folder: &str| {
        assert_eq!(home.names(CLAUDE), [name]);
        assert_eq!(home.path(CLAUDE).join(name).canonicalize().unwrap(), home.path(folder));
    };
    let planned = done(keep.rename("old", "new", dry())).changes;
    assert_eq!(done(keep.rename("old", "new", ask())).changes, planned);
    leads_to("new", "@personal/skills/new");
    done(keep.move_skills(&["personal/new"], "work", ask()));
    done(keep.rename("work", "job", ask()));
    leads_to("new", "@job/skills/new");
    (0..3).for_each(|_| _ = done(keep.undo(None, ask())));
    leads_to("old", "@personal/skills/old");

    home.folder("@by-hand/skills").rename("@personal/skills/old", "@by-hand/skills/old");
    done(keep.rename("old", "newer", ask()));
    leads_to("newer", "@by-hand/skills/newer");
}
