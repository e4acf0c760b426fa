//! What `project use` writes must work on a teammate's machine.

use serde_json::{Value, json};
use skillkeep_core::{PresenceState, Progress, Syncing};

use super::teams::{staged, teammate, tree_hash};
use super::*;
use crate::install::{commit, file_url, install, install_some, stage_update};
use crate::*;

const PDF: &str = "---\nname: pdf\ndescription: Fills forms.\n---\nRead ../../rules.md.\n";

fn items(home: &Home) -> Value {
    serde_json::from_str::<Value>(&home.read("app/skillkeep.lock")).unwrap()["items"].clone()
}

fn keys(home: &Home) -> Vec<String> {
    items(home).as_object().unwrap().keys().cloned().collect()
}

fn forge_with_pdf() -> Home {
    let forge = Home::bare();
    forge.file("repo/skills/pdf/SKILL.md", PDF).file("repo/skills/pdf/metadata.json", "{}");
    forge.file("repo/rules.md", "rules").commit_all("repo");
    forge
}

/// The `skills` CLI leaves `metadata.json` out, and records no commit.
fn import_pdf(home: &Home, forge: &Home) -> Skillkeep {
    let entry = json!({"source": "o/r", "sourceType": "git", "sourceUrl": file_url(forge, "repo"), "skillPath": "skills/pdf/SKILL.md"});
    home.file(".agents/skills/pdf/SKILL.md", PDF).link(".claude/skills/pdf", ".agents/skills/pdf");
    home.file(".agents/.skill-lock.json", json!({"version": 3, "skills": {"pdf": entry}}).to_string());
    let keep = connected(home);
    done(keep.import(&["pdf"], ask()));
    keep
}

fn is_in_sync(keep: &Skillkeep, home: &Home) -> bool {
    keep.project(&home.path("app")).unwrap().in_sync
}

#[test]
fn an_imported_skill_is_locked_as_a_teammate_will_get_it() {
    let (forge, first) = (forge_with_pdf(), home_with_app(&[]));
    let (keep, app) = (import_pdf(&first, &forge), &first.path("app"));
    done(keep.use_in_project(app, &["pdf"], dry()));
    assert!(!first.has("app/skillkeep.lock"));
    assert_eq!(done(keep.use_in_project(app, &["pdf"], ask())).notes, [""; 0]);
    let pin = items(&first)["personal/pdf"].clone();
    assert_eq!(pin["commit"], forge.git("repo", &["rev-parse", "HEAD"]).trim());
    assert!(is_in_sync(&keep, &first) && keep.stages().unwrap().is_empty());

    forge.file("repo/skills/pdf/SKILL.md", format!("{PDF}Later.\n")).commit_all("repo");
    assert_eq!(done(keep.use_in_project(app, &["pdf"], ask())).summary, "Already using personal/pdf in app");
    let (second, theirs) = teammate(&first);
    commit(&theirs, &staged(&theirs, &second, yes()).unwrap());
    assert_eq!(pin["treeHash"], tree_hash(&second, "@personal/skills/pdf"));
    assert!(is_in_sync(&theirs, &second) && second.has("app/.claude/skills/pdf/metadata.json"));

    let (third, _) = teammate(first.file("app/README.md", "more"));
    let imported = import_pdf(&third, &forge);
    assert!(staged(&imported, &third, ask()).is_none() && is_in_sync(&imported, &third));
}

#[test]
fn an_import_that_its_source_no_longer_has_is_not_locked_and_the_reason_is_given() {
    let (forge, first) = (forge_with_pdf(), home_with_app(&[]));
    let (keep, app) = (import_pdf(&first, &forge), &first.path("app"));
    let refusal = |words: &str| {
        let notes = done(keep.use_in_project(app, &["pdf"], ask())).notes;
        assert!(
            notes[0].contains("cannot be locked for other people") && notes[0].contains(words),
            "{notes:?}"
        );
        assert!(items(&first)["personal/pdf"]["source"].is_null() && first.has("app/.claude/skills/pdf"));
    };
    forge.rename("repo", "away");
    refusal("repo");
    forge
        .rename("away", "repo")
        .file("repo/skills/pdf/SKILL.md", format!("{PDF}Later.\n"))
        .commit_all("repo");
    refusal("differ in `SKILL.md`");

    commit(&keep, &stage_update(&keep));
    done(keep.use_in_project(app, &["pdf"], ask()));
    let (second, theirs) = teammate(&first);
    commit(&theirs, &staged(&theirs, &second, yes()).unwrap());
    assert!(second.read("app/.claude/skills/pdf/SKILL.md").contains("Later"));
}

#[test]
fn using_an_import_again_mends_the_entry_of_an_earlier_release() {
    let (forge, first) = (forge_with_pdf(), home_with_app(&[]));
    let keep = import_pdf(&first, &forge);
    let own = skill(&keep, "pdf").provenance.unwrap();
    let pin = json!({"pluginId": "pdf", "source": own.source.location, "treeHash": own.tree_hash});
    first.file("app/skillkeep.lock", json!({"format": 1, "items": {"personal/pdf": pin}}).to_string());
    done(keep.use_in_project(&first.path("app"), &["pdf"], ask()));
    let (second, theirs) = teammate(&first);
    assert!(staged(&theirs, &second, yes()).unwrap().mismatch().is_none());
}

#[test]
fn what_is_disabled_comes_on_for_the_project_alone() {
    for off in [&["kit/a"][..], &["kit"], &["kit", "kit/a"]] {
        let home = home_with_app(&["kit/a", "kit/b"]);
        let (keep, app) = (connected(&home), &home.path("app"));
        done(keep.disable(off, Some("why"), ask()));
        let (library, everywhere) = (home.tree("@"), home.names(CLAUDE));
        let plan = done(keep.use_in_project(app, &["a"], dry()));
        assert_eq!(done(keep.use_in_project(app, &["a"], ask())).changes, plan.changes);
        assert_eq!((home.names(IN_APP), home.names(CLAUDE)), (vec!["a".into()], everywhere), "{off:?}");
        assert!(is_in_sync(&keep, &home));
        done(keep.undo(None, ask()));
        assert_eq!(home.tree("@"), library);
    }
}

#[test]
fn a_check_fails_while_a_used_skill_is_disabled_and_a_sync_switches_it_on() {
    let home = home_with_app(&["kit/a"]);
    let (keep, app) = (connected(&home), &home.path("app"));
    done(keep.use_in_project(app, &["a"], ask()));
    done(keep.disable(&["a"], None, ask()));
    assert_eq!((states(&keep, &home)[0].1, is_in_sync(&keep, &home)), (LockStatus::Disabled, false));
    let synced = keep.stage_sync(app, ask(), &Progress::default()).unwrap();
    assert!(matches!(synced, Syncing::Prepared { notes, .. } if notes[0].ends_with("use it: kit/a")));
    assert_eq!((home.names(IN_APP), home.names(CLAUDE)), (vec!["a".into()], vec![]));
    assert!(is_in_sync(&keep, &home));
}

#[test]
fn a_skill_that_gets_a_source_keeps_one_entry() {
    for name in ["mine", "shared"] {
        let (forge, home) = (Home::bare(), home_with_app(&["mine/a", "mine/b"]));
        let (keep, app) = (connected(&home), &home.path("app"));
        done(keep.use_in_project(app, &["a", "b"], ask()));
        forge.skill_at(&format!("{name}/skills/a")).skill_at(&format!("{name}/skills/b")).commit_all(name);
        if name != "mine" {
            done(keep.rename("mine", name, ask()));
        }
        done(keep.adopt(name, &file_url(&forge, name), ask(), &Progress::default()));
        done(keep.use_in_project(app, if name == "mine" { &["a"][..] } else { &["a", "b"] }, ask()));
        assert_eq!((keys(&home), &items(&home)[name]["skills"]), (vec![name.into()], &json!(["a", "b"])));
        let (second, theirs) = teammate(&home);
        commit(&theirs, &staged(&theirs, &second, yes()).unwrap());
        assert!(is_in_sync(&theirs, &second) && second.names(IN_APP) == ["a", "b"]);
    }
}

#[test]
fn a_skill_that_an_agent_sees_through_a_shared_project_folder_is_not_shown_as_off() {
    let home = home_with_app(&["kit/a"]);
    let (keep, app) = (with(&home, &["codex", "gemini-cli"]), &home.path("app"));
    done(keep.disable_for(&["a"], "codex", None, ask()));
    done(keep.set_project_only(&["a"], true, ask()));
    let in_codex = || keep.presence("a").unwrap().into_iter().find(|cell| cell.agent == "codex").unwrap();
    assert_eq!(in_codex().state, PresenceState::Off);
    let notes = done(keep.use_in_project(app, &["a"], ask())).notes;
    assert!(notes[1].starts_with("Codex sees kit/a"), "{notes:?}");
    assert_eq!(keep.project(app).unwrap().notes, notes[1..]);
    let cell = in_codex();
    assert_eq!((cell.state, cell.path), (PresenceState::Shared, Some(app.join(".agents/skills/a"))));
    done(keep.disable_for(&["a"], "gemini-cli", None, ask()));
    assert_eq!((in_codex().state, home.has("app/.agents/skills/a")), (PresenceState::Off, false));
}

fn forge_with_kit() -> (Home, String) {
    let forge = Home::bare();
    let source = file_url(forge.plugin_at("kit", "1", &["a", "b", "c"]).commit_all("kit"), "kit");
    (forge, source)
}

#[test]
fn a_used_skill_that_was_uninstalled_is_not_synced() {
    let ((_forge, source), home) = (forge_with_kit(), home_with_app(&[]));
    let (keep, app) = (connected(&home), &home.path("app"));
    install(&keep, &source);
    done(keep.use_in_project(app, &["kit"], ask()));
    done(keep.uninstall(&["b"], None, ask()));
    let item = keep.project(app).unwrap().items.remove(0);
    assert!(item.state == LockStatus::Edited && item.message.unwrap().contains("does not have kit/b"));
    done(keep.drop_from_project(app, &["kit/b"], ask()));
    assert!(is_in_sync(&keep, &home));
}

#[test]
fn another_choice_from_a_later_commit_serves_if_the_used_skills_are_the_same() {
    for locked in [&["a"][..], &[]] {
        let ((forge, source), first) = (forge_with_kit(), home_with_app(&[]));
        let keep = connected(&first);
        install_some(&keep, &source, locked);
        done(keep.use_in_project(&first.path("app"), &["a"], ask()));
        let choosing = |own: &[&str]| {
            let (second, keep) = teammate(
                first.file("app/README.md", forge.git("kit", &["rev-parse", "HEAD"]) + &own.concat()),
            );
            install_some(&keep, &source, own);
            (second, keep)
        };
        forge.file("kit/skills/c/later.md", "").commit_all("kit");
        let (second, keep) = choosing(&["a", "b"]);
        assert_eq!(states(&keep, &second)[0].1, LockStatus::Synced);
        let (second, keep) = choosing(&["b"]);
        commit(&keep, &staged(&keep, &second, ask()).unwrap());
        assert!(is_in_sync(&keep, &second) && second.names(IN_APP) == ["a"]);

        forge.file("kit/skills/a/later.md", "").commit_all("kit");
        let (second, keep) = choosing(&["a", "b"]);
        assert_eq!(states(&keep, &second)[0].1, LockStatus::Different);
        let (second, keep) = choosing(&["b"]);
        let synced = keep.stage_sync(&second.path("app"), ask(), &Progress::default()).unwrap();
        assert!(
            matches!(synced, Syncing::Prepared { stage: None, failures, .. } if failures[0].error.message.contains("a has changed"))
        );
    }
}
