//! Moving the library's folder, and restoring a home under another name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use skillkeep_testkit::{Home, Node};

use crate::PROGRAM;

fn try_run(home: &Home, user: &str, line: &str) -> Result<String, String> {
    let mut command = home.command(PROGRAM);
    let output = command.env("HOME", home.path(user)).args(line.split(' ')).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

#[track_caller]
fn run(home: &Home, user: &str, line: &str) -> String {
    try_run(home, user, line).unwrap()
}

/// A user's home with every kind of mount: links, views, copies, generated files, a block of rules, hooks,
/// servers, a project, and an imported skill that lies among the dotfiles.
fn furnish(home: &Home, user: &str, library: &str) {
    let file = |path: &str, text: &str| _ = home.file(&format!("{library}/plugins/kit/{path}"), text);
    let uses = "Read ${CLAUDE_PLUGIN_ROOT}/shared.md.\n";
    home.plugin_at(&format!("{library}/plugins/kit"), "1.0.0", &["plain", "off"]);
    home.skill_at(&format!("{library}/plugins/lone")).skill_at(&format!("{user}/dotfiles/mine"));
    home.link(&format!("{user}/.claude/skills/mine"), &format!("{user}/dotfiles/mine"));
    file("shared.md", "Shared.\n");
    file("skills/far/SKILL.md", &format!("---\nname: far\ndescription: Far.\n---\n{uses}"));
    file("commands/go.md", &format!("---\ndescription: Goes\n---\n{uses}"));
    file("agents/help.md", &format!("---\nname: help\ndescription: Helps\n---\n{uses}"));
    file("rules/style.md", "Be plain.\n");
    let hook = json!({"type": "command", "command": "true"});
    file("hooks/hooks.json", &json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
    file(".mcp.json", r#"{"mcpServers": {"db": {"command": "echo", "args": ["served"]}}}"#);
    home.file(&format!("{user}/.codex/AGENTS.md"), "My own rule.\n");
    home.file(&format!("{user}/app/README.md"), "An app.\n").commit_all(&format!("{user}/app"));
    if !library.ends_with(".skillkeep") {
        run(home, user, &format!("config set library {library}"));
    }
    run(home, user, "connect claude-code codex gemini-cli opencode cursor");
    run(home, user, "approve kit --yes");
    run(home, user, "import mine --yes");
    run(home, user, &format!("project add {user}/app"));
    run(home, user, &format!("project use lone --project {user}/app"));
    run(home, user, "disable kit/off");
}

/// All that agents read, and Skillkeep's views, without the markers, which hold times.
fn seen(home: &Home, user: &str, library: &str) -> BTreeMap<PathBuf, Node> {
    let is_read = |path: &PathBuf| {
        let is_own = [library, &format!("{user}/.config/skillkeep"), &format!("{user}/app/.git")]
            .iter()
            .any(|own| path.starts_with(own));
        let is_view = path.starts_with(format!("{library}/runtime/views"));
        (!is_own || is_view || path.ends_with("info/exclude")) && !path.ends_with(".skillkeep-mirror.json")
    };
    home.tree("").into_iter().filter(|(path, _)| is_read(path)).collect()
}

/// Compares what `moving` leaves with a home that was set up in the new place from the start.
#[track_caller]
fn assert_follows(home: &Home, (user, library): (&str, &str), moving: impl Fn()) {
    moving();
    let followed = seen(home, user, library);
    assert_eq!(run(home, user, "mcp run kit/db"), "served\n");
    run(home, user, "undo");
    assert!(!home.has(&format!("{library}/plugins/kit/skills/off/.disabled")));

    home.names("").iter().for_each(|name| _ = home.remove(name));
    furnish(home, user, library);
    let fresh = seen(home, user, library);
    let differing =
        followed.keys().chain(fresh.keys()).filter(|path| followed.get(*path) != fresh.get(*path));
    let shown = Vec::from_iter(differing.map(|path| (path, followed.get(path), fresh.get(path))));
    assert!(shown.is_empty(), "{shown:#?}");
}

#[test]
fn everything_follows_a_library_that_was_moved() {
    let home = Home::bare();
    furnish(&home, "me", "me/.skillkeep");
    assert_follows(&home, ("me", "me/my-skills"), || {
        home.rename("me/.skillkeep", "me/my-skills");
        assert!(try_run(&home, "me", "list").unwrap_err().contains("If you have moved the library"));
        let said = run(&home, "me", "list --library me/my-skills");
        assert!(
            said.contains("my-skills`, and the links and entries of your connected agents have followed"),
            "{said}"
        );
        assert!(!run(&home, "me", "list").contains("followed"));
    });
}

#[test]
fn everything_follows_a_home_that_was_restored_under_another_name_and_the_old_one_stays() {
    let home = Home::bare();
    furnish(&home, "old", "old/.skillkeep");
    assert_follows(&home, ("new", "new/.skillkeep"), || {
        let old = home.tree("old");
        assert!(home.command("cp").args(["-a", "old", "new"]).status().unwrap().success());
        run(&home, "new", "list");
        assert_eq!(home.tree("old"), old);
        home.remove("old");
    });
}

#[test]
fn a_home_and_its_library_can_move_at_once() {
    let home = Home::bare();
    furnish(&home, "old", "old/skills");
    assert_follows(&home, ("new", "new/.skillkeep"), || {
        home.rename("old", "new").rename("new/skills", "new/.skillkeep");
        run(&home, "new", "list --library new/.skillkeep");
    });
}

#[test]
fn edits_in_a_view_and_a_copy_outlast_the_move_of_the_home() {
    let home = Home::bare();
    furnish(&home, "old", "old/.skillkeep");
    home.file("old/.claude/skills/kit/notes.md", "From a view.\n")
        .file("old/.cursor/skills/lone/notes.md", "From a copy.\n");
    assert!(
        !home.has("old/.skillkeep/plugins/kit/notes.md") && !home.has("old/.skillkeep/plugins/lone/notes.md")
    );
    home.rename("old", "new");
    run(&home, "new", "list");
    assert_eq!(home.read("new/.skillkeep/plugins/kit/notes.md"), "From a view.\n");
    assert_eq!(home.read("new/.skillkeep/plugins/lone/notes.md"), "From a copy.\n");
}

#[test]
fn a_link_in_the_old_place_is_enough_to_find_the_library() {
    let home = Home::bare();
    furnish(&home, "me", "me/.skillkeep");
    home.rename("me/.skillkeep", "drive/skills").link("me/.skillkeep", "drive/skills");
    run(&home, "me", "disable lone");
    assert!(!home.has("me/.claude/skills/lone"));
    assert_eq!(
        std::fs::read_link(home.path("me/.claude/skills/mine")).unwrap(),
        home.path("drive/skills/plugins/personal/skills/mine")
    );
}

#[test]
fn neither_a_copy_nor_a_library_that_only_claims_the_old_place_gets_the_agents_or_the_approvals() {
    let home = Home::bare();
    furnish(&home, "me", "me/.skillkeep");
    let settings =
        || serde_json::from_str::<Value>(&home.read("me/.config/skillkeep/settings.json")).unwrap();
    let before = (settings(), home.tree("me/.claude"));
    assert!(home.command("cp").args(["-a", "me/.skillkeep", "copy"]).status().unwrap().success());
    run(&home, "me", "list --library copy");

    let newest = format!("copy/runtime/history/{}", home.names("copy/runtime/history").pop().unwrap());
    home.rename("me/.skillkeep", "away")
        .file(&newest, home.read(&newest).replace("\"summary\": \"", "\"summary\": \"Not "));
    assert!(try_run(&home, "me", "mcp run kit/db --library copy").unwrap_err().contains("approve"));
    assert_eq!((settings(), home.tree("me/.claude")), before);
}

#[test]
fn a_copy_takes_the_place_of_a_library_that_is_gone_only_once_it_is_chosen() {
    let home = Home::bare();
    furnish(&home, "me", "me/.skillkeep");
    assert_follows(&home, ("me", "me/copy"), || {
        assert!(home.command("cp").args(["-a", "me/.skillkeep", "me/copy"]).status().unwrap().success());
        run(&home, "me", "enable kit/off --library me/copy");
        run(&home, "me", "disable kit/off --library me/copy");
        let before = home.remove("me/.skillkeep").tree("me/.claude");
        assert!(run(&home, "me", "list --library me/copy").contains("this is a copy of the library"));
        assert_eq!(home.tree("me/.claude"), before);
        let said = run(&home, "me", "config set library me/copy");
        assert!(said.contains("have followed") && !said.contains("this is a copy"), "{said}");
    });
}

#[test]
fn a_new_library_in_the_old_place_comes_with_a_warning_and_does_not_keep_the_agents() {
    let home = Home::bare();
    furnish(&home, "me", "me/.skillkeep");
    home.rename("me/.skillkeep", "me/skills");
    assert!(run(&home, "me", "init").contains("if you have moved that one"));
    run(&home, "me", "list --library me/skills");
    assert!(home.has("me/.claude/skills/lone/SKILL.md"));
}

#[test]
fn two_libraries_that_have_been_in_one_place_never_take_each_others_agents() {
    let home = Home::bare();
    let settings = || home.read("me/.config/skillkeep/settings.json");
    run(home.skill_at("me/.skillkeep/plugins/a"), "me", "connect codex");
    run(home.rename("me/.skillkeep", "first"), "me", "list --library first");
    run(home.skill_at("me/.skillkeep/plugins/b"), "me", "disable b --library me/.skillkeep");
    let before = settings();
    run(home.rename("first", "away"), "me", "list --library me/.skillkeep");
    assert_eq!(settings(), before);

    run(home.rename("away", "first"), "me", "disconnect codex");
    run(&home, "me", "connect codex --library me/.skillkeep");
    let before = settings();
    assert!(!run(home.rename("me/.skillkeep", "away"), "me", "list").contains("copy"));
    assert_eq!(settings(), before);
}

#[test]
fn in_a_moved_home_a_folder_is_still_a_source_and_every_earlier_operation_can_be_undone() {
    let home = Home::bare();
    furnish(&home, "old", "old/.skillkeep");
    home.rename("old", "new");
    for _ in ["disable", "project use", "project add", "import", "approve", "connect"] {
        run(&home, "new", "undo --yes");
    }
    assert_eq!(home.names("new/.claude/skills"), ["mine"]);
    assert_eq!(
        std::fs::read_link(home.path("new/.claude/skills/mine")).unwrap(),
        home.path("new/dotfiles/mine")
    );

    run(home.plugin_at("new/work/own", "1.0.0", &["a"]), "new", "install ./new/work/own --yes");
    run(home.plugin_at("new/work/own", "2.0.0", &["b"]), "new", "update own --yes");
    home.rename("new", "newer").plugin_at("newer/work/own", "3.0.0", &["c"]);
    run(&home, "newer", "update own --yes");
    assert_eq!(home.names("newer/.skillkeep/plugins/own/skills"), ["a", "b", "c"]);
    run(&home, "newer", "rollback own --yes");
    assert_eq!(home.names("newer/.skillkeep/plugins/own/skills"), ["a", "b"]);
}

#[test]
fn settings_that_lie_outside_the_home_are_not_rewritten_for_another_home() {
    let home = Home::bare();
    home.skill_at("me/.skillkeep/plugins/lone").folder("other");
    let run_as = |user: &str, line: &str| {
        let mut command = home.command(PROGRAM);
        command.env("HOME", home.path(user)).env("XDG_CONFIG_HOME", home.path("me/.config"));
        assert!(command.args(line.split(' ')).output().unwrap().status.success());
    };
    run_as("me", "connect claude-code");
    let before = home.read("me/.config/skillkeep/settings.json");
    run_as("other", "list");
    assert_eq!(home.read("me/.config/skillkeep/settings.json"), before);
}
