//! Skills that are not at the top of an agent's folder.

use super::*;
use crate::{dry, ids, open, with};

const CODEX: &str = ".codex/skills";

fn found(keep: &Skillkeep) -> Vec<String> {
    keep.importable().unwrap().into_iter().map(|skill| skill.id).collect()
}

/// The folder of each skill that a search to any depth finds, from the skills folder.
fn loaded(home: &Home, folder: &str) -> Vec<String> {
    let root = home.path(folder);
    let walk = walkdir::WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter().flatten();
    let files = walk.filter(|entry| entry.file_name() == "SKILL.md");
    files
        .map(|file| file.path().parent().unwrap().strip_prefix(&root).unwrap().display().to_string())
        .collect()
}

#[test]
fn each_agent_is_searched_as_deep_as_it_searches() {
    for (folder, expected) in [
        (".claude/skills", &["top"][..]),
        (".gemini/skills", &["top"]),
        (CODEX, &["six", "top", "two"]),
        (".copilot/skills", &["seven", "six", "top", "two"]),
    ] {
        let home = Home::default();
        for skill in ["top", "a/two", "a/b/c/d/e/six", "a/b/c/d/e/f/seven", "a/.old/hidden", ".system/own"] {
            home.skill_at(&format!("{folder}/{skill}"));
        }
        home.link(&format!("{folder}/a/round"), "..");
        let expected = Vec::from_iter(expected.iter().map(|name| format!("personal/{name}")));
        assert_eq!(found(&open(&home)), expected, "{folder}");
    }
}

#[test]
fn a_grouped_skill_is_there_once_after_the_import_and_back_in_its_group_after_undo() {
    for agents in [&[][..], &["codex"]] {
        let home = Home::default();
        home.skill_at(".codex/skills/team/one").skill_at(".codex/skills/team/deep/two");
        let (keep, before) = (with(&home, agents), home.tree(CODEX));
        assert_eq!(done(keep.import(&found(&keep), dry())).conflicts, []);
        assert_eq!(home.tree(CODEX), before);
        done(keep.import(&found(&keep), ask()));
        assert_eq!((home.names(CODEX), found(&keep)), (vec!["one".into(), "two".into()], vec![]));
        let import = keep.history().unwrap().remove(0).id;
        done(keep.disable(&["one"], None, ask()));
        assert_eq!(loaded(&home, CODEX), ["two"]);
        done(keep.enable(&["one"], ask()));
        done(keep.undo(Some(&import), ask()));
        assert_eq!((home.tree(CODEX), ids(&keep)), (before, vec![]));

        done(keep.import(&found(&keep), ask()));
        done(keep.eject(NONE, ask()));
        assert_eq!(loaded(&home, CODEX), ["one", "two"]);
        assert!(!home.path(".codex/skills/one").is_symlink());
    }
}

#[test]
fn a_name_that_is_taken_at_the_top_gets_a_prefix_and_other_files_stay_in_the_group() {
    let home = Home::default();
    home.skill_at(".codex/skills/one").skill_at(".codex/skills/team/one").skill_at(".codex/skills/two/two");
    home.file(".codex/skills/team/one/more.md", "").file(".codex/skills/team/README.md", "Ours.");
    let (keep, before) = (with(&home, &["codex"]), home.tree(CODEX));
    assert_eq!(done(keep.import(&found(&keep), ask())).conflicts, []);
    assert_eq!(loaded(&home, CODEX), ["codex-one", "one", "personal-two"]);
    assert_eq!(home.names(".codex/skills/team"), ["README.md"]);
    done(keep.undo(None, ask()));
    assert_eq!(home.tree(CODEX), before);
}

#[test]
fn a_grouped_skill_that_cannot_move_stays_and_gets_no_second_entry() {
    let home = Home::default();
    home.skill_at(".codex/skills/clone/tracked").commit_all(".codex/skills/clone");
    home.skill_at("code/linked").link(".codex/skills/group", "../../code");
    home.file(
        ".codex/skills/team/reader/SKILL.md",
        "---\nname: reader\ndescription: D.\n---\nRead ../rules.md\n",
    );
    home.file(".codex/skills/team/rules.md", "").folder(".gemini").skill_at(".agents/skills/team/shared");
    let keep = with(&home, &["codex", "claude-code"]);
    let before = [CODEX, ".agents/skills"].map(|folder| home.tree(folder));
    assert!(keep.importable().unwrap().iter().all(|skill| skill.stays.is_some()));
    assert_eq!(done(keep.import(&found(&keep), ask())).conflicts, []);
    assert_eq!([CODEX, ".agents/skills"].map(|folder| home.tree(folder)), before);
    assert_eq!(home.names(".claude/skills"), ["linked", "reader", "shared", "tracked"]);
    assert_eq!(found(&keep), NONE);
}

#[test]
fn a_skill_inside_another_comes_with_it_where_the_agent_loads_both() {
    let home = Home::default();
    home.skill_at(".codex/skills/outer").skill_at(".codex/skills/outer/inner");
    home.skill_at(".claude/skills/maker").skill_at(".claude/skills/maker/template");
    let (keep, before) = (open(&home), home.tree(CODEX));
    assert_eq!(found(&keep), ["personal/inner", "personal/maker", "personal/outer"]);
    let import = done(keep.import(&["outer"], ask()));
    assert_eq!(loaded(&home, CODEX), ["outer", "outer/inner"]);
    done(keep.connect(&["codex"], ask()));
    assert_eq!(loaded(&home, CODEX), ["inner", "outer"]);
    done(keep.undo(import.operation.as_deref(), ask()));
    assert_eq!(home.tree(CODEX), before);
}
