mod clashes;
mod later_work;
mod switches;

use serde_json::json;
use skillkeep_core::{Decision, ErrorCode, FileChangeKind, Preferences, UpdateStatus};

use super::*;
use crate::{CLAUDE, connected, dry, ids, refused, undecided, yes};

const TEXT: &str = "one\ntwo\nthree\nfour\nfive\n";

fn installed() -> (Home, Skillkeep) {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a", "b", "c"])
        .file("kit/guide.md", TEXT)
        .file("kit/old.md", "old\n")
        .commit_all("kit");
    let keep = connected(&home);
    install(&keep, &file_url(&home, "kit"));
    (home, keep)
}

fn changes(stage: &Stage) -> Vec<(&str, FileChangeKind)> {
    stage.items[0].changes.iter().map(|change| (change.path.as_str(), change.kind)).collect()
}

#[test]
fn verify_names_drift_and_nothing_else() {
    let (home, keep) = installed();
    home.file("@kit/__pycache__/x.pyc", "")
        .file("@kit/.DS_Store", "")
        .file("@kit/skills/a/.venv/bin/python", "")
        .file("@kit/guide.md", TEXT.replace('\n', "\r\n"));
    done(keep.disable(&["a"], None, ask()));
    done(keep.uninstall(&["b"], None, ask()));
    let drift = keep.verify(NONE).unwrap().remove(0);
    assert_eq!(
        (drift.drifted, drift.line_endings, drift.uninstalled),
        (false, vec!["guide.md".into()], vec!["skills/b".into()])
    );

    home.file("@kit/.mcp.json", "{}")
        .remove("@kit/old.md")
        .chmod("@kit/skills/c/SKILL.md", 0o755)
        .file("@kit/guide.md", "mine");
    let drift = keep.verify(&["kit/a"]).unwrap().remove(0);
    assert_eq!(
        (drift.changed, drift.added, drift.removed),
        (
            vec!["guide.md".into(), "skills/c/SKILL.md".into()],
            vec![".mcp.json".into()],
            vec!["old.md".into()]
        )
    );
    home.file("@kit/.registry.json", "{\"treeHash\": ");
    assert!(keep.verify(NONE).unwrap()[0].drifted);
}

#[test]
fn an_unchanged_file_is_not_read_again_but_a_disguised_edit_is() {
    let (home, keep) = installed();
    let cache = || {
        Some(format!(
            ".skillkeep/runtime/cache/hashes/{}",
            home.names(".skillkeep/runtime/cache/hashes").pop()?
        ))
    };
    let file = skillkeep_testkit::wait_for("the files to settle", || {
        keep.verify(NONE).ok().and_then(|_| cache()).filter(|file| home.read(file).contains("old.md"))
    });
    let honest = home.read(&file);
    let digest = marker(&home, "@kit")["files"]["old.md"].as_str().unwrap().to_owned();
    home.file(&file, honest.replace(&digest, &format!("x{}", &digest[1..])));
    assert_eq!(keep.verify(NONE).unwrap()[0].changed, ["old.md"]);

    let modified = home.path("@kit/old.md").metadata().unwrap().modified().unwrap();
    home.file(&file, honest).file("@kit/old.md", "new\n");
    std::fs::File::options()
        .write(true)
        .open(home.path("@kit/old.md"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!(keep.verify(NONE).unwrap()[0].changed, ["old.md"]);
}

#[test]
fn outdated_tells_four_answers_apart() {
    let home = Home::default();
    let names = ["same", "newer", "dropped"];
    names.iter().for_each(|name| _ = home.plugin_at(&format!("shop/{name}"), "1.0.0", &["a"]));
    let list = |names: &[&str]| {
        marketplace(
            &home,
            "shop",
            names.iter().map(|name| json!({ "name": name, "source": format!("./{name}") })).collect(),
        )
    };
    list(&names);
    home.plugin_at("drive/away", "1.0.0", &["a"]).commit_all("drive/away");
    let keep = crate::open(&home);
    install(&keep, "~/shop");
    install(&keep, &file_url(&home, "drive/away"));
    list(&names[..2]);
    home.plugin_at("shop/newer", "1.1.0", &[]).remove("drive");
    let before = home.tree("@");
    let checks = keep.outdated(NONE, &Progress::default()).unwrap();
    use UpdateStatus::*;
    assert_eq!(
        checks.iter().map(|check| (check.id.as_str(), check.status)).collect::<Vec<_>>(),
        [("away", CouldNotCheck), ("dropped", Gone), ("newer", UpdateAvailable), ("same", Current)]
    );
    assert_eq!(
        (checks[2].latest_version.as_deref(), home.tree("@"), home.names(STAGES)),
        (Some("1.1.0"), before, vec![])
    );
    let report = commit(&keep, &stage_update(&keep));
    assert_eq!((report.ids, report.failures.len()), (vec!["newer".into()], 2));
}

#[test]
fn an_update_keeps_the_user_s_work() {
    let (home, keep) = installed();
    done(keep.disable(&["a"], Some("noisy"), ask()));
    done(keep.uninstall(&["b"], None, ask()));
    home.file("@kit/guide.md", TEXT.replace("one", "ONE").replace('\n', "\r\n"))
        .file("@kit/notes.md", "mine")
        .skills(&["kit/own"])
        .file("@kit/.venv/lib", "built");
    home.file("kit/guide.md", TEXT.replace("five", "FIVE"))
        .remove("kit/old.md")
        .file("kit/zap.sh", "rm x")
        .skill_at("kit/skills/d")
        .file("kit/skills/b/more.md", "")
        .commit_all("kit");
    let (before, staged) = (home.tree("@kit"), stage_update(&keep));
    use FileChangeKind::*;
    assert_eq!(
        changes(&staged),
        [
            ("zap.sh", Added),
            ("guide.md", Merged),
            ("old.md", Removed),
            ("skills/d/SKILL.md", Added),
            ("notes.md", Kept),
            ("skills/own/SKILL.md", Kept)
        ]
    );
    assert!(staged.items[0].runnables[0].is_new);
    assert!(
        keep.staged_diffs(&staged.stage, "kit", &["guide.md"]).unwrap()[0].ends_with(" four\n-five\n+FIVE\n")
    );

    assert_eq!(commit(&keep, &staged).summary, "Updated kit");
    assert_eq!(
        [home.read("@kit/guide.md"), home.read("@kit/notes.md"), home.read("@kit/.venv/lib")],
        ["ONE\ntwo\nthree\nfour\nFIVE\n", "mine", "built"]
    );
    assert_eq!(
        (ids(&keep).len(), home.names(".claude/skills/kit/skills"), keep.show("a").unwrap().reason),
        (4, vec!["c".into(), "d".into(), "own".into()], Some("noisy".into()))
    );
    assert_eq!(keep.verify(NONE).unwrap()[0].removed, NONE);
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@kit"), before);
}

#[test]
fn edits_that_cannot_be_kept_need_their_own_consent() {
    let (home, keep) = installed();
    home.file("@kit/guide.md", TEXT.replace("two", "mine"))
        .file("@kit/old.md", "edited")
        .file("@kit/new.md", "mine")
        .file("@kit/docs", "a file");
    home.file("kit/guide.md", TEXT.replace("two", "theirs"))
        .remove("kit/old.md")
        .file("kit/new.md", "theirs")
        .file("kit/docs/page.md", "")
        .commit_all("kit");
    let (before, staged) = (home.tree("@"), stage_update(&keep));
    let Decision::Edits { files, .. } = undecided(keep.commit(&staged.stage, &Acceptance::default(), yes()))
    else {
        panic!()
    };
    assert_eq!(
        (files, home.tree("@")),
        (["kit/docs", "kit/guide.md", "kit/new.md", "kit/old.md"].map(String::from).to_vec(), before)
    );
    done(keep.commit(&staged.stage, &accepting(|it| it.replace_edits = true), ask()));
    assert!(!keep.verify(NONE).unwrap()[0].drifted);
    assert_eq!(keep.read_archived_file("kit", "old.md").unwrap().text.unwrap(), "edited");
}

#[test]
fn without_the_pristine_copy_nothing_is_guessed() {
    let (home, keep) = installed();
    home.remove(".skillkeep/runtime/pristine")
        .file("@kit/guide.md", TEXT.replace("one", "ONE"))
        .file("kit/guide.md", TEXT.replace("five", "FIVE"))
        .commit_all("kit");
    assert_eq!(changes(&stage_update(&keep)), [("guide.md", FileChangeKind::Conflict)]);
    let repair = keep.stage_repair("kit", ask(), &Progress::default()).unwrap();
    done(keep.commit(&repair.stage, &accepting(|it| it.replace_edits = true), ask()));
    assert_eq!(home.read("@kit/guide.md"), TEXT);
}

#[test]
fn new_skills_of_a_partly_chosen_bundle_arrive_disabled_and_moved_ones_keep_their_switch() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a", "b"]);
    let keep = connected(&home);
    let only_a = accepting(|it| it.chosen = [("kit".to_owned(), vec!["skills/a".to_owned()])].into());
    done(keep.commit(&stage(&keep, "~/kit").unwrap().stage, &only_a, ask()));
    home.skill_at("kit/skills/new")
        .rename("kit/skills/a", "kit/skills/group/a")
        .rename("kit/skills/b", "kit/skills/group/b");
    commit(&keep, &stage_update(&keep));
    assert_eq!(
        (ids(&keep).len(), enabled(&keep), home.names(".claude/skills/kit/skills/group")),
        (3, vec!["kit/group/a".into()], vec!["a".into()])
    );
}

#[test]
fn an_update_that_takes_a_required_skill_away_asks_first() {
    let (home, keep) = installed();
    home.skills(&["mine/user"]).needs("mine/user", "c", "").remove("kit/skills/c").commit_all("kit");
    let staged = stage_update(&keep);
    assert!(
        matches!(undecided(keep.commit(&staged.stage, &Acceptance::default(), ask())), Decision::Dependents { dependents, .. } if dependents == ["mine/user"])
    );
}

#[test]
fn rollback_goes_back_a_version_at_a_time_and_keeps_the_switches() {
    let (home, keep) = installed();
    refused(keep.rollback("kit", ask()), ErrorCode::State, "no earlier version");
    done(keep.disable(&["a"], None, ask()));
    for version in ["2.0.0", "3.0.0"] {
        home.plugin_at("kit", version, &["d"]).commit_all("kit");
        commit(&keep, &stage_update(&keep));
    }
    done(keep.enable(&["a"], ask()));
    done(keep.disable(&["b"], None, ask()));
    refused(keep.restore("kit", ask()), ErrorCode::State, "rollback");
    assert_eq!(
        [done(keep.rollback("kit", ask())).summary, done(keep.rollback("kit", ask())).summary],
        ["Rolled back kit to 2.0.0", "Rolled back kit to 1.0.0"]
    );
    assert_eq!(
        (
            home.names(".claude/skills/kit/skills"),
            keep.archive().unwrap().len(),
            keep.verify(NONE).unwrap()[0].drifted
        ),
        (vec!["a".into(), "c".into()], 2, false)
    );
    done(keep.undo(None, ask()));
    assert_eq!(keep.show("kit").unwrap().version.unwrap(), "2.0.0");
}

#[test]
fn repair_puts_the_recorded_version_back_with_the_source_gone() {
    let (home, keep) = installed();
    let repair = || keep.stage_repair("kit", ask(), &Progress::default()).unwrap();
    home.remove("kit").remove("@kit/skills/a");
    assert_eq!(commit(&keep, &repair()).summary, "Repaired kit");
    home.file("@kit/guide.md", "mine");
    let staged = repair();
    assert!(matches!(
        undecided(keep.commit(&staged.stage, &Acceptance::default(), yes())),
        Decision::Edits { .. }
    ));
    done(keep.commit(&staged.stage, &accepting(|it| it.replace_edits = true), ask()));
    assert_eq!((home.read("@kit/guide.md").as_str(), ids(&keep).len()), (TEXT, 3));
    assert_eq!(
        keep.show("kit").unwrap().bundle.provenance.unwrap().verification,
        skillkeep_core::Verdict::Unchecked
    );
    assert!(commit(&keep, &repair()).changes.is_empty());
}

#[test]
fn a_reader_never_finds_the_plugin_missing() {
    let (home, keep) = installed();
    std::thread::scope(|scope| {
        let updating = scope.spawn(|| {
            for version in 2..6 {
                home.plugin_at("kit", &format!("{version}.0.0"), &[]).commit_all("kit");
                commit(&keep, &stage_update(&keep));
            }
        });
        while !updating.is_finished() {
            home.read(&format!("{CLAUDE}/kit/skills/a/SKILL.md"));
        }
    });
}

#[test]
fn the_watcher_announces_an_update_and_applies_none() {
    let (home, keep) = installed();
    let mut old = marker(&home, "@kit");
    old["updatedAt"] = json!("2020-01-01T00:00:00Z");
    home.file("@kit/.registry.json", old.to_string()).plugin_at("kit", "2.0.0", &[]).commit_all("kit");
    Preferences::update(&crate::host(&home), |preferences| preferences.check_updates = true).unwrap();
    let before = home.tree("@");
    let announced = crate::watch::Watching::spawn(&keep)
        .until(|update| !update.updates.is_empty())
        .pop()
        .unwrap()
        .updates
        .remove(0);
    assert_eq!((announced.id.as_str(), home.tree("@")), ("kit", before));
}

#[test]
fn a_stage_that_another_update_has_overtaken_is_refused() {
    let (home, keep) = installed();
    home.file("kit/guide.md", "second").commit_all("kit");
    let overtaken = stage_update(&keep);
    home.file("kit/guide.md", "third").commit_all("kit");
    commit(&keep, &stage_update(&keep));
    refused(
        keep.commit(&overtaken.stage, &Acceptance::default(), yes()),
        ErrorCode::Refused,
        "has been updated since",
    );
    assert_eq!((home.read("@kit/guide.md").as_str(), keep.stages().unwrap().len()), ("third", 0));
}

#[test]
fn an_uninstalled_skill_reaches_no_agent_through_a_move_or_a_rollback() {
    let (home, keep) = installed();
    home.file("kit/guide.md", "second").commit_all("kit");
    commit(&keep, &stage_update(&keep));
    done(keep.uninstall(&["b", "c"], None, ask()));
    assert!(done(keep.rollback("kit", ask())).notes[0].contains("it is back, but disabled"));
    assert_eq!(enabled(&keep), ["kit/a"]);
    done(keep.undo(None, ask()));
    home.rename("kit/skills/b", "kit/skills/group/b").commit_all("kit");
    commit(&keep, &stage_update(&keep));
    assert_eq!(ids(&keep), ["kit/a"]);
}

fn update_to(home: &Home, keep: &Skillkeep, version: &str) {
    home.plugin_at("kit", version, &[]).commit_all("kit");
    commit(keep, &stage_update(keep));
}

#[test]
fn rollback_gives_the_version_that_the_last_update_replaced() {
    let (home, keep) = installed();
    update_to(&home, &keep, "2.0.0");
    done(keep.rollback("kit", ask()));
    home.file("@kit/guide.md", "mine");
    update_to(&home, &keep, "3.0.0");
    update_to(&home, &keep, "4.0.0");
    assert_eq!(done(keep.rollback("kit", ask())).summary, "Rolled back kit to 3.0.0");
    assert_eq!(done(keep.rollback("kit", ask())).summary, "Rolled back kit to 1.0.0");
    // An undo dates the archive's entry anew.
    done(keep.undo(None, ask()));
    assert_eq!(done(keep.rollback("kit", ask())).summary, "Rolled back kit to 1.0.0");
    assert_eq!(home.read("@kit/guide.md"), "mine");
    refused(keep.rollback("kit", ask()), ErrorCode::State, "no earlier version");
}

#[test]
fn rollback_passes_over_a_deleted_version_and_one_that_was_turned_down() {
    let (home, keep) = installed();
    update_to(&home, &keep, "2.0.0");
    done(keep.rollback("kit", ask()));
    update_to(&home, &keep, "3.0.0");
    update_to(&home, &keep, "4.0.0");
    let entry = |version: &str| {
        keep.archive()
            .unwrap()
            .into_iter()
            .find(|entry| entry.version.as_deref() == Some(version))
            .unwrap()
            .id
    };
    done(keep.delete_archived(&[entry("3.0.0")], yes()));
    assert_eq!(done(keep.rollback("kit", dry())).summary, "Rolled back kit to 1.0.0");
    assert_eq!(done(keep.rollback(&entry("2.0.0"), ask())).summary, "Rolled back kit to 2.0.0");
}
