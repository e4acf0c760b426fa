use skillkeep_core::{Action, ErrorCode, ProjectState};
use skillkeep_testkit::folder_of;

use super::*;
use crate::*;

#[test]
fn a_choice_is_mounted_out_of_gits_sight_and_leaves_no_trace() {
    let home = home_with_app(&["kit/a", "kit/b [1]", "kit/c"]);
    let (keep, app) = (connected(&home), &home.path("app"));
    done(keep.connect(&["codex"], ask()));
    home.file("app/.git/info/exclude", "mine\r\n");
    let before = home.tree("app");
    let plan = done(keep.use_in_project(app, &["a", "b [1]"], dry()));
    assert_eq!(
        (plan.changes.iter().filter(|change| change.action == Action::Mount).count(), &home.tree("app")),
        (4, &before)
    );

    assert_eq!(done(keep.use_in_project(app, &["a", "b [1]"], ask())).changes, plan.changes);
    assert_eq!([home.names(IN_APP), home.names("app/.agents/skills")], [["a", "b [1]"]; 2]);
    assert_eq!(home.git("app", &["status", "--porcelain"]), "?? skillkeep.lock\n");
    done(keep.undo(None, ask()));
    assert_eq!((home.tree("app"), keep.projects().unwrap()), (before, vec![]));
}

#[test]
fn project_only_keeps_it_from_the_user_level_and_disabled_wins_everywhere() {
    let home = home_with_app(&["kit/a", "kit/b"]);
    let (keep, app) = (connected(&home), &home.path("app"));
    done(keep.use_in_project(app, &["kit"], ask()));
    assert!(
        done(keep.set_project_only(&["a"], true, dry()))
            .changes
            .iter()
            .any(|change| change.action == Action::Unmount)
    );
    home.file("@kit/skills/a/.project-only", "");
    done(keep.mount(false, ask()));
    assert_eq!((home.names(CLAUDE), home.names(IN_APP)), (vec!["b".into()], vec!["a".into(), "b".into()]));
    done(keep.disable(&["a"], None, ask()));
    assert_eq!(home.names(IN_APP), ["b"]);
    done(keep.enable(&["a"], ask()));
    done(keep.drop_from_project(app, &["b"], ask()));
    assert_eq!(home.names(IN_APP), ["a"]);
    refused(keep.drop_from_project(app, &["b"], ask()), ErrorCode::State, "does not use `kit/b`");
    done(keep.disconnect(&["claude-code"], ask()));
    assert!(!home.has("app/.claude"));
}

#[test]
fn a_project_only_plugin_and_its_servers_stay_out_of_the_user_level() {
    let home = home_with_app(&[]);
    home.plugin_at("@kit", "1", &["a"])
        .file("@kit/.mcp.json", r#"{"mcpServers": {"s": {"command": "true"}}}"#)
        .file("@kit/.project-only", "");
    let keep = connected(&home);
    done(keep.connect(&["codex"], ask()));
    done(keep.approve(&["kit"], &[keep.automation("kit").unwrap().digest], ask()));
    done(keep.use_in_project(&home.path("app"), &["kit"], ask()));
    assert!(home.names(CLAUDE).is_empty() && !home.has(".codex/config.toml"));
    assert_eq!([home.names(IN_APP), home.names("app/.agents/skills")], [["kit"], ["a"]]);
}

#[test]
fn its_own_skills_are_checked_and_never_changed() {
    let home = home_with_app(&["kit/a", "kit/b"]);
    home.file("app/.agents/skills/a/SKILL.md", "---\nname: a\ndescription: Use when: it breaks\n---\n")
        .link(IN_APP, "../.agents/skills")
        .commit_all("app");
    let (keep, app) = (connected(&home), &home.path("app"));
    assert!(done(keep.use_in_project(app, &["kit"], ask())).conflicts[0].message.contains("did not make"));
    let project = keep.project(app).unwrap();
    assert_eq!(
        (project.own.len(), project.findings[0].rule.as_str(), project.in_sync),
        (1, "frontmatter", false)
    );
    assert_eq!(home.git("app", &["status", "--porcelain"]), "?? skillkeep.lock\n");
    done(keep.remove_project(app, ask()));
    assert_eq!(home.names(IN_APP), ["a"]);
    assert_eq!(home.git("app", &["status", "--porcelain", "--ignored"]), "?? skillkeep.lock\n");
}

#[test]
fn a_committed_link_leads_no_write_out_of_the_project() {
    let home = home_with_app(&["kit/a"]);
    home.folder("elsewhere").link("app/.claude", "elsewhere");
    let (keep, app) = (connected(&home), &home.path("app"));
    assert!(
        done(keep.use_in_project(app, &["a"], ask())).conflicts[0].message.contains("outside the project")
    );
    home.rename("app/skillkeep.lock", "elsewhere/lock").link("app/skillkeep.lock", "elsewhere/lock");
    let before = home.tree("elsewhere");
    refused(keep.drop_from_project(app, &["a"], ask()), ErrorCode::State, "outside");
    assert_eq!((before.len(), home.tree("elsewhere")), (1, before));
    refused(keep.add_project(&home.path(""), ask()), ErrorCode::InvalidInput, "home folder");
}

#[test]
fn a_lock_that_cannot_be_read_unmounts_nothing_and_fails_nothing_else() {
    let home = home_with_app(&["kit/a", "kit/b"]);
    let (keep, app) = (connected(&home), &home.path("app"));
    done(keep.use_in_project(app, &["a"], ask()));
    let good = home.read("app/skillkeep.lock");
    for (lock, code, words) in [
        ("{\n<<<<<<< HEAD\n", ErrorCode::Config, "merge conflict"),
        ("", ErrorCode::Config, "it is empty"),
        (r#"{"format": 2}"#, ErrorCode::NewerFormat, "format 2"),
    ] {
        home.file("app/skillkeep.lock", lock);
        refused(keep.use_in_project(app, &["b"], ask()), code, words);
        assert!(!done(keep.mount(false, ask())).conflicts[0].failed);
        assert_eq!((home.names(IN_APP), home.read("app/skillkeep.lock")), (vec!["a".into()], lock.into()));
    }
    home.file("app/skillkeep.lock", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    done(keep.use_in_project(app, &["b"], ask()));
    assert!(home.read("app/skillkeep.lock").ends_with("}\r\n") && home.has("app/.claude/skills/b"));
}

#[test]
fn a_work_tree_and_a_subfolder_share_one_exclude_file() {
    let home = home_with_app(&["kit/a"]);
    home.git("app", &["worktree", "add", "-q", "../tree"]);
    home.folder("tree/web");
    let keep = connected(&home);
    for project in ["app", "tree/web"] {
        done(keep.use_in_project(&home.path(project), &["a"], ask()));
    }
    assert_eq!(home.git("app", &["status", "--porcelain", "-uall"]), "?? skillkeep.lock\n");
    assert_eq!(home.git("tree", &["status", "--porcelain", "-uall"]), "?? web/skillkeep.lock\n");
    assert_eq!(keep.project_around(&home.path("tree/web/.claude")).unwrap(), home.path("tree/web"));
}

#[test]
fn a_project_that_has_moved_or_gone_is_shown_as_that() {
    let home = home_with_app(&["kit/a"]);
    let keep = connected(&home);
    done(keep.use_in_project(&home.path("app"), &["a"], ask()));
    home.rename("app", "old/app").rename(&folder_of("kit/a"), &folder_of("kit/z"));
    assert_eq!(keep.projects().unwrap()[0].moved_to, Some(home.path("old/app")));
    done(keep.add_project(&home.path("old/app"), ask()));
    assert_eq!(
        (keep.projects().unwrap().len(), home.has("old/app/.claude"), home.has("app")),
        (1, false, false)
    );
    home.remove("old");
    assert_eq!(keep.projects().unwrap()[0].state, ProjectState::Gone);
    done(keep.remove_project(&home.path("old/app"), ask()));
    assert!(keep.projects().unwrap().is_empty());
}

#[test]
fn a_group_is_locked_by_its_skills_and_what_loses_one_is_named() {
    let home = home_with_app(&["personal/a", "personal/b"]);
    let (keep, app) = (connected(&home), &home.path("app"));
    done(keep.use_in_project(app, &["personal"], ask()));
    done(keep.save_profile("all", &[""; 0], ask()));
    home.skills(&["personal/diary"]);
    for options in [dry(), ask()] {
        let notes = done(keep.uninstall(&["b"], None, options)).notes.join("; ");
        assert!(
            notes.contains("the project app lists") && notes.contains("the profile all lists"),
            "{notes}"
        );
    }
    assert_eq!(done(keep.drop_from_project(app, &["b"], ask())).ids, ["personal/b"]);
    assert_eq!((home.names(IN_APP), keep.project(app).unwrap().in_sync), (vec!["a".into()], true));
}

#[test]
fn a_gitignore_that_lets_our_links_in_is_warned_of() {
    let home = home_with_app(&["kit/a"]);
    home.file("app/.gitignore", "!.claude/skills/**\n");
    let keep = connected(&home);
    assert!(
        done(keep.use_in_project(&home.path("app"), &["a"], ask())).conflicts[0]
            .message
            .contains("git does not ignore")
    );
}
