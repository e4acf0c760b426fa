//! Fails each filesystem call of each operation in turn: once, as a passing error would, and for
//! good, which leaves the disk as a kill would.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use skillkeep_testkit::{Home, Node};

use crate::disk::fault::{self, Fault};
use crate::{Acceptance, Host, Options, Outcome, Progress, Result, Skillkeep, StageRequest, Staging};

const CONSENT: Options = Options { dry_run: false, consent: true, seen: false, attended: false };

fn library() -> (Home, Skillkeep) {
    let home = Home::default();
    home.skills(&["kit/a", "kit/b", "kit/c", "old/x"])
        .folder("@kit/skills/draft")
        .file("@kit/skills/b/.disabled", "why");
    home.skill_at(".claude/skills/own").file(".skillkeep/config.yaml", "skills_state:\n  disabled: [a]\n");
    let keep = Skillkeep::open(&Host::new(home.path(""), []), None).unwrap();
    keep.connect(&["claude-code"], CONSENT).unwrap();
    keep.uninstall(&["old"], None, CONSENT).unwrap();
    (home, keep)
}

/// The library without what differs from run to run: its runtime folder and the times in records.
fn state(home: &Home) -> BTreeMap<PathBuf, Option<Node>> {
    let kept = home
        .tree(".skillkeep")
        .into_iter()
        .filter(|(path, _)| !path.starts_with("runtime") && !path.ends_with(".archive"));
    let timeless = |part: &OsStr| {
        if part.to_string_lossy().starts_with("arc") && part.len() > 12 {
            "entry".into()
        } else {
            part.to_owned()
        }
    };
    let is_dated = |path: &Path| path.ends_with(".archive-meta.json") || path.ends_with(".registry.json");
    kept.map(|(path, node)| (path.iter().map(timeless).collect(), Some(node).filter(|_| !is_dated(&path))))
        .collect()
}

fn check(operation: impl Fn(&Skillkeep) -> Result<Outcome>) {
    check_after(|_, _| {}, operation);
}

fn check_after(prepare: impl Fn(&Home, &Skillkeep), operation: impl Fn(&Skillkeep) -> Result<Outcome>) {
    let library = || {
        let (home, keep) = library();
        prepare(&home, &keep);
        (home, keep)
    };
    let (home, keep) = library();
    let (before, own) = (state(&home), home.tree(".claude/skills/own"));
    operation(&keep).unwrap();
    let after = state(&home);
    for fault_at in [Fault::Once, Fault::From] {
        for call in 0.. {
            let (home, keep) = library();
            let (result, was_reached) = fault::with(fault_at(call), || operation(&keep));
            // Recovery is cut off at each of its own calls too, until it gets through.
            (0..).find(|call| !fault::with(Fault::From(*call), || keep.workspace.lock().map(drop)).1);
            let expected = if result.is_ok() { &after } else { &before };
            assert_eq!(state(&home), *expected, "{:?} gave {result:?}", fault_at(call));
            keep.mount(false, CONSENT).unwrap();
            assert_eq!(home.tree(".claude/skills/own"), own);
            assert!(
                !home.names(".claude/skills").iter().any(|name| name.starts_with('.')),
                "{:?}",
                fault_at(call)
            );
            assert_eq!(home.names(".skillkeep/runtime/stages").len(), keep.stages().unwrap().len());
            if !was_reached {
                assert!(call > 3 && result.is_ok());
                break;
            }
        }
    }
}

#[test]
fn switching() {
    check(|keep| keep.disable(&["a", "b", "c"], None, CONSENT));
    check(|keep| keep.enable(&["b"], CONSENT));
}

#[test]
fn archiving() {
    check(|keep| keep.uninstall(&["a", "b"], None, CONSENT));
    check(|keep| keep.restore("old", CONSENT));
    check(|keep| keep.delete_archived(&["old"], CONSENT));
}

#[test]
fn organising() {
    check(|keep| keep.move_skills(&["a", "b"], "new", CONSENT));
    check(|keep| keep.rename("a", "z", CONSENT));
}

#[test]
fn setting_up_and_migrating() {
    check(|keep| keep.set_up("draft", Some("Drafts."), CONSENT));
    check(|keep| keep.migrate(None, CONSENT));
}

#[test]
fn undoing_and_disconnecting() {
    check(|keep| keep.undo(None, CONSENT));
    check(|keep| keep.disconnect(&["claude-code"], CONSENT));
}

fn install(keep: &Skillkeep) -> Result<Outcome> {
    let request = StageRequest { source: "~/pack".to_owned(), ..StageRequest::default() };
    let Staging::Staged(stage) = keep.stage(&request, CONSENT, &Progress::default())? else {
        panic!("not staged")
    };
    keep.commit(&stage.stage, &Acceptance::default(), CONSENT)
}

fn with_an_update(home: &Home, keep: &Skillkeep) {
    home.plugin_at("pack", "1.0.0", &["p", "q"]);
    install(keep).unwrap();
    home.file("@pack/notes.md", "mine").file("@pack/skills/q/.disabled", "").file("@pack/.venv/lib", "built");
    home.plugin_at("pack", "2.0.0", &["r"]);
}

#[test]
fn installing() {
    check_after(|home, _| _ = home.plugin_at("pack", "1.0.0", &["p"]), install);
}

#[test]
fn updating() {
    check_after(with_an_update, install);
}

#[test]
fn going_back_from_an_update() {
    let updated = |home: &Home, keep: &Skillkeep| {
        with_an_update(home, keep);
        install(keep).unwrap();
    };
    check_after(updated, |keep| keep.rollback("pack", CONSENT));
    check_after(updated, |keep| keep.undo(None, CONSENT));
}

#[test]
fn importing_and_ejecting() {
    let imported = |_: &Home, keep: &Skillkeep| drop(keep.import(&["own"], CONSENT).unwrap());
    check(|keep| keep.import(&["own"], CONSENT));
    check_after(imported, |keep| keep.undo(None, CONSENT));
    check_after(imported, |keep| keep.eject(&["claude-code"], CONSENT));
}

#[test]
fn views_copies_and_servers_lose_no_edit_and_invent_none() {
    for fault_at in [Fault::Once, Fault::From] {
        for call in 0.. {
            let (home, keep) = library();
            home.plugin_at("@kit", "1", &[])
                .file("@kit/.mcp.json", r#"{"db": {"command": "x"}}"#)
                .file(".codex/config.toml", "a = 1\n");
            home.file("@kit/skills/a/notes.md", "old");
            keep.connect(&["cursor", "codex"], CONSENT).unwrap();
            home.file(".cursor/skills/a/notes.md", "first")
                .file(".claude/skills/kit/skills/a/notes.md", "second");
            let (_, was_reached) = fault::with(fault_at(call), || keep.approve(&["kit"], &[], CONSENT));
            keep.revoke_approval(&["kit"], CONSENT).unwrap();

            let kept: Vec<_> = keep
                .kept_edits()
                .unwrap()
                .iter()
                .map(|edit| std::fs::read_to_string(&edit.path).unwrap())
                .collect();
            let all = std::collections::BTreeSet::from_iter(
                kept.into_iter().chain([home.read("@kit/skills/a/notes.md")]),
            );
            assert_eq!(Vec::from_iter(all), ["first", "second"], "{:?}", fault_at(call));
            assert_eq!(home.names("@kit/.claude-plugin"), ["plugin.json"]);
            assert_eq!(
                (home.read(".codex/config.toml").as_str(), home.has(".claude/skills/kit/.mcp.json")),
                ("a = 1\n", false)
            );
            if !was_reached {
                break;
            }
        }
    }
}

#[test]
fn following_a_move_is_finished_by_the_next_start() {
    for call in 0.. {
        let (home, keep) = library();
        home.file("@kit/rules/style.md", "Be plain.\n").file("@kit/.mcp.json", r#"{"db": {"command": "x"}}"#);
        // It needs a repair, so agents get a view with links to its other files.
        home.file("@kit/skills/odd/SKILL.md", "---\ndescription: a: b\n---\n")
            .file("@kit/skills/odd/more", "More.");
        keep.connect(&["codex", "cursor"], CONSENT)
            .and_then(|_| keep.approve(&["kit"], &[], CONSENT))
            .unwrap();
        let archived = keep.archive().unwrap().len();
        home.file(".cursor/skills/a/notes.md", "mine").rename(".skillkeep", "moved");
        let open = || Skillkeep::open(&Host::new(home.path(""), []), Some(&home.path("moved")));
        let (_, was_reached) = fault::with(Fault::From(call), open);
        let keep = open().unwrap();

        assert_eq!(keep.archive().unwrap().len(), archived, "a link of ours passed for an edit at {call}");
        assert_eq!(home.read(".codex/skills/odd/more"), "More.", "{call}");
        assert_eq!(home.read("moved/plugins/kit/skills/a/notes.md"), "mine", "{call}");
        let names_old_place = |(_, node): &(PathBuf, Node)| {
            format!("{node:?}").contains(home.path(".skillkeep").to_str().unwrap())
        };
        let stale = [".claude", ".codex", ".cursor"]
            .into_iter()
            .flat_map(|agent| home.tree(agent))
            .find(names_old_place);
        assert_eq!((stale, home.read(".codex/AGENTS.md").matches("Be plain.").count()), (None, 1), "{call}");
        if !was_reached {
            assert!(call > 10);
            break;
        }
    }
}
