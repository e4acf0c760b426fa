//! Taking over the plugins that agents installed by themselves. The records are as the real programs write them.

use serde_json::json;
use skillkeep_core::{Decision, ErrorCode, UpdateStatus};

use super::*;
use crate::{dry, ids, mount, refused, undecided, with, yes};

const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = ".codex/config.toml";
const ENABLEMENT: &str = ".gemini/extensions/extension-enablement.json";
const CACHED: &str = ".claude/plugins/cache/shop/kit/1.0.0";
const ALL: [&str; 3] = ["claude-code", "codex", "gemini-cli"];
const ON: &str = "{\n\t\"enabledPlugins\": {\n\t\t\"kit@shop\" :true, // Mine.\n\t\t\"z@shop\": false\n\t},\n\t\"model\": \"big\"\n}";

fn kit_at(home: &Home, folder: &str) {
    home.skill_at(&format!("{folder}/skills/greet"))
        .file(&format!("{folder}/.claude-plugin/plugin.json"), r#"{"name": "kit", "version": "1.0.0"}"#)
        .file(&format!("{folder}/commands/go.md"), "Go.\n")
        .file(&format!("{folder}/.mcp.json"), r#"{"mcpServers": {"db": {"command": "serve"}}}"#);
}

fn with_shop() -> Home {
    let home = Home::default();
    kit_at(&home, "shop/kit");
    marketplace(&home, "shop", json!([{ "name": "kit", "source": "./kit", "description": "A kit." }]));
    home.commit_all("shop");
    home
}

fn in_claude(home: &Home, install: Value) {
    kit_at(home, CACHED);
    let commit = home.git("shop", &["rev-parse", "HEAD"]);
    let mut record =
        json!({ "scope": "user", "installPath": home.path(CACHED), "gitCommitSha": commit.trim() });
    record.as_object_mut().unwrap().extend(install.as_object().cloned().unwrap_or_default());
    let shop = json!({ "source": { "source": "git", "url": file_url(home, "shop") }, "installLocation": home.path("shop") });
    home.file(
        ".claude/plugins/installed_plugins.json",
        json!({ "plugins": { "kit@shop": [record] } }).to_string(),
    )
    .file(".claude/plugins/known_marketplaces.json", json!({ "shop": shop }).to_string())
    .file(&format!("{CACHED}/.in_use/12"), "")
    .file(SETTINGS, ON);
}

fn in_codex(home: &Home) {
    kit_at(home, ".codex/plugins/cache/shop/kit/1.10.0");
    home.file(".codex/plugins/cache/shop/kit/1.9.0/old", "");
    let shop =
        format!("[marketplaces.shop]\nsource_type = \"git\"\nsource = \"{}\"\n", file_url(home, "shop"));
    home.file(CONFIG, format!("# Mine.\n{shop}\n[plugins.\"kit@shop\"]\nenabled  = true # Why.\n"));
}

fn in_gemini(home: &Home) {
    for folder in ["ext", ".gemini/extensions/ext"] {
        home.skill_at(&format!("{folder}/skills/wave"))
            .file(&format!("{folder}/gemini-extension.json"), r#"{"name": "ext", "version": "1.0.0"}"#);
    }
    let record = json!({ "source": home.path("ext"), "type": "local" });
    home.file(".gemini/extensions/ext/.gemini-extension-install.json", record.to_string());
}

fn everywhere() -> (Home, Skillkeep) {
    let home = with_shop();
    in_claude(&home, Value::Null);
    in_codex(&home);
    in_gemini(&home);
    let keep = with(&home, &ALL);
    (home, keep)
}

fn staged(keep: &Skillkeep, names: &[&str]) -> Stage {
    let Decision::Review { stage, .. } = undecided(keep.take_over(names, ask())) else { panic!("no review") };
    keep.review(&stage).unwrap()
}

fn take_over(keep: &Skillkeep, names: &[&str]) -> Report {
    commit(keep, &staged(keep, names))
}

/// Whether each agent's own copy is on.
fn own(keep: &Skillkeep) -> Vec<bool> {
    keep.managed_plugins().iter().map(|plugin| plugin.enabled).collect()
}

fn files(home: &Home) -> impl PartialEq + std::fmt::Debug + use<> {
    [".claude", ".codex", ".gemini"].map(|folder| {
        let mut tree = home.tree(folder);
        tree.retain(|_, node| !matches!(node, skillkeep_testkit::Node::Folder { .. }));
        tree
    })
}

#[track_caller]
fn assert_says(report: &Report, words: &str) {
    assert!(report.notes.iter().any(|note| note.contains(words)), "{:?}", report.notes);
}

#[test]
fn nothing_changes_before_the_review_is_accepted() {
    let (home, keep) = everywhere();
    let before = files(&home);
    let stage = staged(&keep, &["kit", "ext"]);
    assert!(stage.notes.concat().contains("`codex:kit@shop` has the version 1.10.0"), "{:?}", stage.notes);
    let asked = undecided(keep.commit_or_ask(&stage.stage, &Acceptance::default(), ask()));
    assert!(matches!(asked, Decision::Review { .. }));
    assert_says(&done(keep.commit(&stage.stage, &Acceptance::default(), dry())), "Codex has its own copy");
    assert_eq!((files(&home), ids(&keep)), (before, vec![]));
    done(keep.commit(&stage.stage, &accepting(|it| it.skip.push("kit".into())), ask()));
    assert_eq!(own(&keep), [true, true, false]);
}

#[test]
fn every_agent_gets_the_library_s_copy_instead_and_updates_come_from_the_origin() {
    let (home, keep) = everywhere();
    let report = take_over(&keep, &["kit", "ext"]);
    assert_eq!((report.summary.as_str(), &report.conflicts[..]), ("Took over kit and ext", &[][..]));
    assert!(!report.notes.concat().contains("own marketplace"), "{:?}", report.notes);
    assert_eq!(own(&keep), [false; 3]);
    assert_eq!(home.read(SETTINGS), ON.replace("\"kit@shop\" :true, ", ""));
    assert!(home.read(CONFIG).contains("enabled  = false # Why.\n") && home.read(CONFIG).contains("kit/db"));
    assert!(
        home.has(".claude/skills/kit") && home.has(".codex/skills/wave") && home.has(".gemini/skills/greet")
    );
    assert!(!home.has("@kit/.in_use") && !home.has("@ext/.gemini-extension-install.json"));
    let commit_id = home.git("shop", &["rev-parse", "HEAD"]);
    assert_eq!(
        marker(&home, "@kit")["source"],
        json!({ "location": file_url(&home, "shop"), "entry": "kit", "fetched_from": null, "commit": commit_id.trim() })
    );
    let statuses =
        || Vec::from_iter(keep.outdated(NONE, &Progress::default()).unwrap().iter().map(|it| it.status));
    assert_eq!(statuses(), [UpdateStatus::Current; 2]);
    home.skill_at("shop/kit/skills/new").commit_all("shop").skill_at("ext/skills/newer");
    assert_eq!(statuses(), [UpdateStatus::UpdateAvailable; 2]);
    commit(&keep, &stage_update(&keep));
    assert!(home.has(".codex/skills/new") && home.has(".codex/skills/newer"));
    assert_eq!(own(&keep), [false; 3]);
    refused(keep.take_over(&["kit"], ask()), ErrorCode::State, "has it already");
}

#[test]
fn every_way_out_gives_the_agents_their_files_back_and_says_so() {
    let ways: [fn(&Skillkeep) -> Report; 4] = [
        |keep| done(keep.undo(None, ask())),
        |keep| done(keep.eject(NONE, ask())),
        |keep| done(keep.disconnect(&ALL, ask())),
        |keep| done(keep.uninstall(&["kit"], None, yes())),
    ];
    for (number, leave) in ways.iter().enumerate() {
        let (home, keep) = everywhere();
        let before = [SETTINGS, CONFIG].map(|file| home.read(file));
        take_over(&keep, &["kit"]);
        let report = leave(&keep);
        assert_says(&report, "Claude Code uses its own copy of `kit@shop` again");
        assert_says(&report, "Codex uses its own copy of `kit@shop` again");
        assert_eq!([SETTINGS, CONFIG].map(|file| home.read(file)), before, "{number}");
        assert!(!home.has(".claude/skills/kit") && !home.has(".codex/skills/greet"), "{number}");
        assert!(!home.has(".codex/skills/skillkeep-commands"), "{number}");
        // It never had a copy of its own, so an eject leaves it one.
        assert_eq!(home.has(".gemini/skills/greet"), number == 1);
        done(keep.undo(Some(&report.operation.unwrap()), ask()));
        assert_eq!(own(&keep), [false, false, true], "{number}");
    }
}

#[test]
fn a_settings_file_comes_back_as_it_was_saved_and_keeps_later_changes() {
    for saved in [ON.to_owned(), format!("\u{feff}{}", ON.replace('\n', "\r\n"))] {
        let (home, keep) = everywhere();
        home.file(SETTINGS, &saved);
        let before = files(&home);
        take_over(&keep, &["kit", "ext"]);
        done(keep.undo(None, ask()));
        assert_eq!(files(&home), before);
        assert!(!home.has(ENABLEMENT));

        take_over(&keep, &["kit"]);
        home.file(SETTINGS, home.read(SETTINGS).replace("big", "small"));
        done(keep.undo(None, ask()));
        let now = home.read(SETTINGS);
        assert!(
            now.contains("small") && now.contains("// Mine.") && now.find("kit@") < now.find("z@"),
            "{now}"
        );
        assert_eq!(own(&keep), [true; 3]);
    }
}

#[test]
fn a_plugin_that_was_off_stays_off_and_one_that_is_switched_off_later_is_not_given_back_on() {
    let (home, keep) = everywhere();
    let off = ON.replace(":true", ":false");
    home.file(SETTINGS, &off).file(
        ENABLEMENT,
        json!({ "ext": { "overrides": [format!("!{}", home.path("*").display())] } }).to_string(),
    );
    let takeover = take_over(&keep, &["kit", "ext"]).operation;
    assert_eq!((enabled(&keep), home.has(".claude/skills/kit")), (vec!["kit/greet".into()], false));
    done(keep.enable_for(&["kit"], "claude-code", ask()));
    assert!(!home.read(SETTINGS).contains("kit@shop"));
    done(keep.disable_for(&["kit"], "codex", None, ask()));
    assert_says(&done(keep.disconnect(&["codex"], ask())), "stays switched off");
    assert_eq!(own(&keep), [false; 3]);
    done(keep.undo(takeover.as_deref(), ask()));
    assert_eq!(home.read(SETTINGS), off);
}

#[test]
fn revoked_servers_do_not_come_back_through_the_agent_s_copy() {
    let (_home, keep) = everywhere();
    take_over(&keep, &["kit"]);
    done(keep.revoke_approval(&["kit"], ask()));
    assert_says(&done(keep.uninstall(&["kit"], None, yes())), "stays switched off");
    assert_eq!(own(&keep), [false, false, true]);
}

#[test]
fn an_agent_keeps_its_copy_while_the_library_cannot_replace_it() {
    let (home, keep) = everywhere();
    home.file(".gemini/extensions/ext/GEMINI.md", "Context.").file(".gemini/extensions/ext/.env", "KEY=1");
    home.skill_at(".codex/skills/greet");
    done(keep.disconnect(&["claude-code"], ask()));
    let stage = staged(&keep, &["kit", "ext"]);
    assert!(
        stage.notes.concat().contains("context file") && stage.notes.concat().contains("until you connect")
    );
    assert_says(&commit(&keep, &stage), "Codex keeps its own copy");
    assert_eq!(own(&keep), [true; 3]);
    assert!(!home.has(".gemini/skills/wave") && home.has(".codex/skills/wave") && !home.has("@ext/.env"));
    home.remove(".codex/skills/greet");
    done(keep.connect(&["claude-code"], ask()));
    done(keep.enable_for(&["ext"], "gemini-cli", ask()));
    assert_eq!(own(&keep), [false; 3]);
}

#[test]
fn the_take_over_follows_what_the_user_does_to_either_copy() {
    let (home, keep) = everywhere();
    take_over(&keep, &["kit", "ext"]);
    done(keep.rename("kit", "tools", ask()));
    done(keep.unlink("tools", ask()));
    assert_eq!(own(&keep), [false; 3]);
    home.remove(".gemini/extensions/ext").file(CONFIG, home.read(CONFIG).replace("= false", "= true"));
    mount(&keep);
    assert_eq!(own(&keep), [false, true]);
    done(keep.eject(&["gemini-cli"], ask()));
    assert!(home.has(".gemini/skills/wave/SKILL.md"));
    home.remove("@tools");
    assert_says(&mount(&keep), "Claude Code uses its own copy");
    assert_eq!(home.read(SETTINGS), ON);
}

#[test]
fn a_plugin_that_the_library_has_needs_no_files_and_another_of_that_name_needs_a_name() {
    let (home, keep) = everywhere();
    install(&keep, &file_url(&home, "shop"));
    done(keep.revoke_approval(&["kit"], ask()));
    refused(keep.take_over(&["kit"], ask()), ErrorCode::State, "skillkeep approve kit");
    done(keep.undo(None, ask()));
    assert_eq!(done(keep.take_over(&["codex:kit@shop"], ask())).summary, "Took over kit");
    assert_eq!(own(&keep), [true, false, true]);

    home.skills(&["ext/mine"]);
    let stage = staged(&keep, &["ext"]);
    assert!(matches!(
        undecided(keep.commit(&stage.stage, &Acceptance::default(), ask())),
        Decision::Name { .. }
    ));
    done(keep.commit(
        &stage.stage,
        &accepting(|it| drop(it.names.insert("ext".into(), "waves".into()))),
        ask(),
    ));
    assert_eq!(keep.managed_plugins()[2].taken_over_by.as_deref(), Some("waves"));
}

#[test]
fn what_cannot_be_taken_over_or_has_no_origin_says_so() {
    for (install, reason) in [
        (json!({ "scope": "project", "projectPath": "/code/app" }), "only for the project `/code/app`"),
        (json!({ "scope": "managed" }), "your organisation"),
        (json!({ "installPath": "gone" }), "are missing"),
    ] {
        let home = with_shop();
        in_claude(&home, install);
        refused(with(&home, &ALL).take_over(&["kit@shop"], ask()), ErrorCode::State, reason);
    }
    let (home, keep) = everywhere();
    refused(keep.take_over(&["kti"], ask()), ErrorCode::UnknownId, "no agent has installed");
    home.remove(".claude/plugins/known_marketplaces.json").file(".claude/plugins/data/kit-shop/notes", "");
    let stage = staged(&keep, &["claude-code:kit@shop"]);
    assert!(
        stage.notes.concat().contains("origin is unknown") && stage.notes.concat().contains("its data stays")
    );
    home.file(CONFIG, "token = \"secret").file(SETTINGS, "[");
    assert!(
        keep.import_warnings()[0]
            .ends_with("cannot be read as TOML, so the plugins that Codex manages are not listed")
    );
    refused(keep.take_over(&["kit"], ask()), ErrorCode::State, "cannot be read as JSON");
}
