//! A folder of skills that was copied into `plugins/` without a `skills/` level.

use crate::*;

#[test]
fn they_are_found_switched_and_mounted() {
    let home = Home::default();
    for folder in ["a", "a/inner", "writing/b", ".hidden", "node_modules/dependency", "too/far/down"] {
        home.skill_at(&format!("@pack/{folder}"));
    }
    home.file("@pack/README.md", "").file("@pack/docs/guide.md", "").file("@pack/a/skill.txt", "");
    let keep = with(&home, &["claude-code", "codex"]);
    assert_eq!((ids(&keep), problems(&keep)), (vec!["pack/a".into(), "pack/writing/b".into()], vec![]));
    assert_eq!([home.names(CLAUDE), home.names(".codex/skills")], [["a", "b"], ["a", "b"]]);
    assert_eq!(mount(&keep).changes, []);
    done(keep.disable(&["a"], None, ask()));
    assert!(home.has("@pack/a/.disabled") && home.names(CLAUDE) == ["b"]);
}

#[test]
fn a_skill_that_joins_them_does_not_hide_them() {
    let home = Home::default();
    home.skill_at("@personal/a").skills(&["kit/moved"]).skill_at(".claude/skills/imported");
    let keep = connected(&home);
    done(keep.create_skill("personal/new", Some("New."), ask()));
    refused(keep.create_skill("personal/skills", Some("Odd."), ask()), ErrorCode::State, "cannot be called");
    done(keep.move_skills(&["moved"], "personal", ask()));
    done(keep.import(&["imported"], ask()));
    done(keep.rename("a", "b", ask()));
    done(keep.uninstall(&["b"], None, ask()));
    done(keep.restore("b", ask()));
    assert_eq!(home.names("@personal"), ["b", "imported", "moved", "new"]);
    assert_eq!(home.names(CLAUDE), home.names("@personal"));
}

#[test]
fn beside_a_skills_folder_or_in_a_plugin_they_are_examples() {
    let home = Home::default();
    home.skills(&["kit/a"]).skill_at("@kit/template").plugin_at("@box", "1", &[]).skill_at("@box/examples/b");
    assert_eq!(ids(&open(&home)), ["kit/a"]);
}
