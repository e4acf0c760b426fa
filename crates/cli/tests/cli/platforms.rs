//! The limits of Windows and macOS, forced on Linux. Only a debug build takes them on.

#![cfg(all(debug_assertions, target_os = "linux"))]

use std::os::unix::fs::symlink;

use serde_json::Value;
use skillkeep_testkit::{Home, Node, Reply, Running, Server};

use crate::command;

fn try_on(choices: &str, home: &Home, line: &str) -> Result<String, String> {
    let output = command(home, line).env("SKILLKEEP_PLATFORM", choices).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

#[track_caller]
fn on(choices: &str, home: &Home, line: &str) -> String {
    try_on(choices, home, line).unwrap()
}

fn links_in(home: &Home, folder: &str) -> usize {
    home.tree(folder).values().filter(|node| matches!(node, Node::Link(_))).count()
}

/// A repository with links to a file, to a folder, through another link, to nothing and to their own folder.
fn linked_plugin(home: &Home) {
    home.plugin_at("kit", "1.0.0", &["pdf"]).skill_at("kit/more/ocr");
    home.file("kit/docs/guide.md", "The guide.\n").file("kit/AGENTS.md", "For agents.\n");
    home.link("kit/skills/pdf/docs", "../../docs").link("kit/docs/agents.md", "../CLAUDE.md");
    home.link("kit/skills/ocr", "../more/ocr").link("kit/docs/up", "..").link("kit/docs/gone", "../nothing");
    symlink("AGENTS.md", home.path("kit/CLAUDE.md")).unwrap();
}

#[test]
fn without_the_right_to_make_links_their_content_is_installed_from_every_kind_of_source() {
    for source in ["./kit", "./kit.tar.gz", "file://"] {
        let home = Home::default();
        linked_plugin(&home);
        home.pack("kit");
        home.commit_all("kit");
        let source = source.replace("://", &format!("://{}", home.path("kit").display()));
        on("no-links", &home, "connect claude-code cursor");
        let said = on("no-links", &home, &format!("install {source} --yes"));
        assert!(said.contains("so what they lead to is copied"), "{said}");
        assert_eq!(links_in(&home, "@kit"), 0, "{source}");
        assert_eq!(home.read("@kit/CLAUDE.md"), "For agents.\n");
        assert_eq!(home.read(".cursor/skills/pdf/docs/agents.md"), "For agents.\n");
        assert_eq!(home.read(".claude/skills/kit/skills/pdf/docs/guide.md"), "The guide.\n");
        assert!(home.has(".cursor/skills/ocr/SKILL.md"), "{source}");
        on("no-links", &home, "verify kit");
    }
}

#[test]
fn a_projects_lock_holds_between_a_system_with_links_and_one_without() {
    let shared = Home::bare();
    linked_plugin(&shared);
    shared.commit_all("kit");
    let server = Server::new({
        let root = shared.path("");
        move |request| Reply::of_git(&root, request)
    });
    let lock_made_on = |choices: &str| {
        let home = Home::default();
        on(choices, &home, &format!("install {} --yes", server.url("kit/.git")));
        on(choices, home.folder("app"), "project use kit --project app");
        home.read("app/skillkeep.lock")
    };
    let lock = lock_made_on("");
    assert_eq!(lock_made_on("no-links"), lock);

    let home = Home::default();
    home.file("app/skillkeep.lock", &lock);
    on("no-links", &home, "sync --project app --yes");
    on("no-links", &home, "sync --project app --check");
    assert_eq!((links_in(&home, "@kit"), home.read("app/skillkeep.lock")), (0, lock));
}

#[test]
fn an_update_names_the_program_that_works_in_the_bundle_and_changes_nothing() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["pdf"]);
    on("windows", &home, "connect claude-code");
    on("windows", &home, "install ./kit --yes");
    home.plugin_at("kit", "2.0.0", &["ocr"]);
    let mut waiting = home.command("cat");
    let server =
        Running(waiting.current_dir(home.path("@kit")).stdin(std::process::Stdio::piped()).spawn().unwrap());

    let before = (home.tree("@"), home.tree(".claude"));
    let said = try_on("windows", &home, "update kit --yes").unwrap_err();
    assert!(said.contains(&format!("in use by cat (process {})", server.0.id())), "{said}");
    assert_eq!((home.tree("@"), home.tree(".claude")), before);

    drop(server);
    on("windows", &home, "update kit --yes");
    assert!(home.has(".claude/skills/kit/skills/ocr/SKILL.md"));
}

#[test]
fn a_name_that_windows_cannot_hold_stops_only_what_has_it() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["pdf", "zip"]).file("kit/skills/zip/aux.c", "int a;\n");
    let said = try_on("reserved-names", &home, "install ./kit --yes").unwrap_err();
    assert!(said.contains("aux.c` has a name that Windows keeps for a device"), "{said}");
    on("reserved-names", &home, "install ./kit --select pdf --yes");

    let said = try_on("reserved-names", &home, "export kit nul.zip").unwrap_err();
    assert!(said.contains("Windows keeps for a device") && !home.has("nul.zip"), "{said}");
}

#[test]
fn the_review_names_a_path_that_is_too_long_for_other_programs() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["pdf"])
        .file(&format!("kit/{}file.md", "some-folder/".repeat(20)), "Deep.\n");
    let is_said = |choices| on(choices, &home, "install ./kit --dry-run").contains("over 259 characters");
    assert_eq!((is_said(""), is_said("short-paths")), (false, true));
}

#[test]
fn a_sync_with_windows_follows_a_change_of_case_and_keeps_in_the_remote_what_it_cannot_hold() {
    let [linux, windows, hub] = [(); 3].map(|()| Home::default());
    hub.git("", &["init", "-q", "--bare", "library.git"]);
    linux.skills(&["kit/a"]).file("@kit/README.md", "Read me.\n").file("@kit/nul.txt", "Kept.\n");
    linux.link("@kit/skills/a/readme.md", "../../README.md");
    for (choices, home) in [("", &linux), ("windows", &windows)] {
        on(choices, home, &format!("remote set {}", hub.path("library.git").display()));
    }
    on("", &linux, "remote sync");
    let said = on("windows", &windows, "remote sync");
    assert!(said.contains("stay in the remote") && said.contains("nul.txt"), "{said}");

    on("", linux.rename("@kit/README.md", "@kit/Readme.md"), "remote sync");
    on("windows", windows.skills(&["kit/b"]), "remote sync");
    on("", &linux, "remote sync");
    assert_eq!(windows.names("@kit"), ["Readme.md", "skills"]);
    assert_eq!(
        (linux.names("@kit"), links_in(&linux, "@kit")),
        (["Readme.md", "nul.txt", "skills"].map(String::from).into(), 1)
    );
    let listed: Value = serde_json::from_str(&on("", &linux, "list --json")).unwrap();
    assert_eq!(listed["skills"].as_array().unwrap().len(), 2);
}
