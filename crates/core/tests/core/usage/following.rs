//! A use goes to the right item, and stays with it.

use super::*;
use crate::install::{commit, install, stage_update};

#[test]
fn counts_follow_a_rename_a_move_and_their_undo_whoever_makes_them() {
    let home = home_with_old(&["kit/a", "kit/b"]);
    talk(&home, "one").calls(2, "a").calls(2, "a").calls(2, "b").save(&home);
    let keep = counting(connected(&home));
    assert_eq!(uses(&keep, ["kit/a", "kit/b"]), [Some(2), Some(1)]);
    // This one has not been read when the skill loses its name.
    talk(&home, "two").calls(1, "a").save(&home);
    done(keep.rename("a", "c", ask()));
    done(keep.move_skills(&["c"], "other", ask()));
    assert_eq!(uses(&keep, ["other/c"]), [Some(3)]);
    done(keep.undo(None, ask()));
    home.rename("@kit/skills/b", "@kit/skills/a").rename("@kit", "@renamed");
    assert_eq!(uses(&keep, ["renamed/c", "renamed/a"]), [Some(3), Some(1)]);

    done(keep.uninstall(&["c"], None, ask()));
    assert_eq!(keep.usage(None, 30, ask()).unwrap().items.len(), 1);
    done(keep.restore("renamed/c", ask()));
    assert_eq!(uses(&keep, ["renamed/c"]), [Some(3)]);
}

#[test]
fn counts_follow_a_skill_that_an_update_moves() {
    let home = Home::default();
    let keep = counting(connected(home.plugin_at("kit", "1", &["a", "b"])));
    install(&keep, "~/kit");
    talk(&home, "one").calls(1, "kit:a").save(&home);
    assert_eq!(uses(&keep, ["kit/a"]), [Some(1)]);
    home.rename("kit/skills/a", "kit/skills/deep/a");
    commit(&keep, &stage_update(&keep));
    assert_eq!(uses(&keep, ["kit/deep/a"]), [Some(1)]);
}

#[test]
fn uses_from_before_an_import_count() {
    let home = Home::default();
    talk(home.skill_at(".claude/skills/mine"), "one").calls(5, "mine").save(&home);
    let keep = counting(connected(&home));
    assert_eq!(keep.usage(None, 30, ask()).unwrap().items, []);
    done(keep.import(&["mine"], yes()));
    assert_eq!(uses(&keep, [&ids(&keep)[0]]), [Some(1)]);
}

#[test]
fn a_name_means_what_the_agent_loads_under_it() {
    let home = home_with_old(&["one/setup", "two/setup", "kit/review"]);
    home.plugin_at("@kit", "1", &[])
        .file("@kit/commands/git/commit.md", "Commit.")
        .file("@kit/agents/review.md", "---\nname: review\ndescription: Reviews.\n---\nReview.");
    let keep = counting(connected(&home));
    let second = keep.presence("two/setup").unwrap().remove(0).loaded_as.unwrap();
    // The bare `review` is the agent's own command, since the plugin's is `kit:review`.
    let typed =
        talk(&home, "one").typed(1, "review").typed(1, "kit:git:commit").calls(1, &second).calls(1, &second);
    typed.uses_tool(1, "Agent", serde_json::json!({"subagent_type": "kit:review"})).save(&home);
    assert_eq!(
        uses(&keep, ["one/setup", "two/setup", "kit/review", "kit/commands/git/commit", "kit/agents/review"]),
        [Some(0), Some(2), Some(0), Some(1), Some(1)]
    );
}
