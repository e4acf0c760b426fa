use serde_json::json;
use skillkeep_core::{ErrorCode, FileChangeKind};

use super::*;
use crate::{CLAUDE, connected, dry, ids, open, refused};

const SHARED: &str = ".agents/skills";
const CURSOR: &str = ".cursor/skills";

fn import_all(keep: &Skillkeep) -> Report {
    done(
        keep.import(&keep.importable().unwrap().into_iter().map(|skill| skill.id).collect::<Vec<_>>(), ask()),
    )
}

fn agents_folders(home: &Home) -> impl PartialEq + std::fmt::Debug + use<> {
    [CLAUDE, SHARED, CURSOR].map(|folder| home.tree(folder))
}

fn lived_in() -> Home {
    let home = Home::default();
    home.skill_at(".claude/skills/same")
        .skill_at(".cursor/skills/same")
        .skill_at(".claude/skills/pdf")
        .skill_at(".cursor/skills/pdf")
        .file(".cursor/skills/pdf/.env", "differs");
    home.skill_at(".agents/skills/linked").link(".claude/skills/linked", "../../.agents/skills/linked");
    home.file(".claude/skills/pdf/run", "")
        .chmod(".claude/skills/pdf/run", 0o700)
        .folder(".claude/skills/pdf/empty");
    home.skill_at(".agents/skills/.system/built-in")
        .skill_at(".claude/skills/synced/account")
        .file(".claude/skills/notes.txt", "");
    home
}

#[test]
fn import_merges_copies_keeps_names_and_can_be_undone() {
    let home = lived_in();
    let (keep, before) = (open(&home), agents_folders(&home));
    let (untouched, names) = (home.tree(""), [CLAUDE, SHARED, CURSOR].map(|folder| home.names(folder)));
    assert!(done(keep.import(&["pdf", "same"], dry())).conflicts.is_empty());
    refused(keep.import(&["pfd"], dry()), ErrorCode::UnknownId, "pfd");
    assert_eq!(home.tree(""), untouched);

    let operation = import_all(&keep).operation;
    assert_eq!(ids(&keep), ["cursor/pdf", "personal/linked", "personal/pdf", "personal/same"]);
    assert_eq!([CLAUDE, SHARED, CURSOR].map(|folder| home.names(folder)), names);
    assert_eq!(
        (
            home.read(".cursor/skills/pdf/.env").as_str(),
            home.has(".claude/skills/pdf/.env"),
            keep.importable().unwrap()
        ),
        ("differs", false, vec![])
    );

    done(keep.disable(&["same", "linked"], None, ask()));
    assert!(
        ![".claude/skills/same", ".cursor/skills/same", ".claude/skills/linked"]
            .iter()
            .any(|path| home.has(path))
    );
    done(keep.enable(&["same", "linked"], ask()));
    done(keep.connect(&["claude-code"], ask()));
    done(keep.disconnect(&["claude-code"], ask()));
    assert_eq!([CLAUDE, SHARED, CURSOR].map(|folder| home.names(folder)), names);

    done(keep.undo(operation.as_deref(), ask()));
    assert_eq!((agents_folders(&home), home.names("@")), (before, vec![]));
}

#[test]
fn undoing_an_eject_writes_no_marker_through_a_link() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]).skill_at("elsewhere/a"));
    done(keep.connect(&["cursor"], ask()));
    done(keep.eject(&["cursor"], ask()));
    home.remove(".cursor/skills/a").link(".cursor/skills/a", "elsewhere/a");
    refused(keep.undo(None, ask()), ErrorCode::State, "cannot undo");
    assert_eq!(home.names("elsewhere/a"), ["SKILL.md"]);
}

#[test]
fn an_eject_archives_what_the_user_left_in_a_view() {
    let home = Home::default();
    let keep = open(home.file("@kit/skills/a/SKILL.md", "---\ndescription: A.\n---\n"));
    done(keep.connect(&["gemini-cli"], ask()));
    home.file(".gemini/skills/a/draft.tmp", "mine");
    done(keep.eject(&["gemini-cli"], ask()));
    assert_eq!(std::fs::read_to_string(&keep.archive().unwrap()[0].path).unwrap(), "mine");
}

#[test]
fn undoing_an_import_takes_later_edits_back_with_it() {
    let home = lived_in();
    let keep = connected(&home);
    done(keep.import(&["same"], ask()));
    home.file(".claude/skills/same/later.md", "work");
    done(keep.undo(None, ask()));
    assert_eq!(
        (home.read(".claude/skills/same/later.md").as_str(), home.path(".claude/skills/same").is_symlink()),
        ("work", false)
    );
}

#[test]
fn a_skill_in_dotfiles_stays_and_is_linked() {
    let home = Home::default();
    home.skill_at("dotfiles/claude/skills/tracked")
        .commit_all("dotfiles")
        .skill_at("dotfiles/claude/skills/untracked")
        .link(".claude", "dotfiles/claude");
    home.skill_at("work/tool").link(".codex/skills/tool", "work/tool").skill_at(".codex/skills/tracked");
    let (keep, before) = (open(&home), agents_folders(&home));
    import_all(&keep);
    let links: Vec<bool> =
        keep.inventory().unwrap().skills.iter().map(|skill| skill.linked_to.is_some()).collect();
    assert_eq!(
        (ids(&keep), links),
        (
            ["personal/tool", "personal/tracked", "personal/untracked"].map(String::from).to_vec(),
            vec![true, true, false]
        )
    );
    assert_eq!(
        (home.git("dotfiles", &["diff", "--stat"]).as_str(), home.path(".codex/skills/tracked").is_symlink()),
        ("", true)
    );
    done(keep.undo(None, ask()));
    assert_eq!(
        (agents_folders(&home), home.names("@"), home.has("work/tool/SKILL.md")),
        (before, vec![], true)
    );
}

#[test]
fn a_copy_of_what_the_library_has_is_merged_into_it() {
    let home = Home::default();
    home.skills(&["kit/a"]).skill_at(".claude/skills/a");
    let keep = connected(&home);
    assert!(import_all(&keep).conflicts.is_empty());
    assert_eq!(
        (ids(&keep), std::fs::read_link(home.path(".claude/skills/a")).unwrap()),
        (vec!["kit/a".into()], home.path("@kit/skills/a"))
    );
}

#[test]
fn origins_from_the_skills_lock_keep_updates_working_and_edits_safe() {
    let home = Home::default();
    for folder in ["repo/skills/pdf", ".agents/skills/pdf"] {
        home.skill_at(folder).file(&format!("{folder}/edited.md"), "theirs");
    }
    home.file(".agents/skills/pdf/edited.md", "mine").file(".agents/skills/pdf/added.md", "mine");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(3600);
    std::fs::File::options()
        .write(true)
        .open(home.path(".agents/skills/pdf/edited.md"))
        .unwrap()
        .set_modified(later)
        .unwrap();
    let entry = json!({ "sourceType": "git", "sourceUrl": file_url(&home, "repo"), "skillPath": "skills/pdf/SKILL.md", "updatedAt": "2024-01-01T00:00:00Z" });
    home.file(".agents/.skill-lock.json", json!({ "version": 3, "skills": { "pdf": entry } }).to_string());
    home.file("repo/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Better.\n---\n").commit_all("repo");
    let keep = open(&home);
    import_all(&keep);
    let changes: Vec<_> = stage_update(&keep)
        .items
        .remove(0)
        .changes
        .into_iter()
        .map(|change| (change.path, change.kind))
        .collect();
    assert_eq!(
        changes,
        [
            ("edited.md".into(), FileChangeKind::Conflict),
            ("SKILL.md".into(), FileChangeKind::Changed),
            ("added.md".into(), FileChangeKind::Kept)
        ]
    );
}

#[test]
fn the_skills_lock_is_matched_by_the_folder_that_it_derives_from_a_name() {
    for (name, folder) in [
        ("PDF Tools", "pdf-tools"),
        ("ce:review", "ce-review"),
        (".My_Kit v1.2 (β).", "my_kit-v1.2"),
        ("Kept", "Kept"),
    ] {
        let home = Home::default();
        home.skill_at("repo/skills/it").commit_all("repo").skill_at(&format!("{SHARED}/{folder}"));
        let entry = json!({ "sourceType": "git", "sourceUrl": file_url(&home, "repo"), "skillPath": "skills/it/SKILL.md" });
        home.file(".agents/.skill-lock.json", json!({ "version": 3, "skills": { name: entry } }).to_string());
        let keep = open(&home);
        assert_eq!(keep.importable().unwrap()[0].origin, Some(file_url(&home, "repo")), "{name}");
        import_all(&keep);
        assert_eq!(stage_update(&keep).items[0].id, format!("personal/{folder}"));
    }
}

#[test]
fn claude_code_s_own_plugins_are_listed_and_not_imported() {
    let home = Home::default();
    home.plugin_at(".claude/plugins/cache/shop/kit", "1.0.0", &["a"]);
    home.file(
        ".claude/plugins/installed_plugins.json",
        json!({ "version": 2, "plugins": { "kit@shop": [{ "scope": "user", "version": "1.0.0" }] } })
            .to_string(),
    );
    let keep = open(&home);
    let plugin = keep.managed_plugins().remove(0);
    assert_eq!(
        (plugin.name.as_str(), plugin.marketplace.as_deref(), keep.importable().unwrap()),
        ("kit", Some("shop"), vec![])
    );
}

#[test]
fn a_skill_that_appears_later_is_offered() {
    let home = Home::default();
    home.skill_at(".claude/skills/earlier");
    let keep = connected(&home);
    let watching = crate::watch::Watching::start(&keep);
    home.skill_at(".claude/skills/later");
    let offered = watching.until(|update| !update.importable.is_empty()).pop().unwrap().importable;
    assert_eq!(offered, [home.path(".claude/skills/later")]);
    keep.dismiss_importable(&offered).unwrap();
    watching.until(|update| update.overview.as_ref().is_some_and(|overview| overview.importable.len() == 1));
    assert_eq!(keep.importable().unwrap().len(), 2);
}

#[test]
fn eject_leaves_real_folders_that_outlive_the_library() {
    let home = Home::default();
    home.skills(&["kit/a", "kit/off"])
        .file("@kit/skills/off/.disabled", "")
        .file("@kit/shared.md", "shared")
        .link("@kit/skills/a/shared.md", "../../shared.md");
    home.skill_at(".cursor/skills/own");
    let keep = connected(&home);
    import_all(&keep);
    refused(keep.eject(&["codex"], ask()), ErrorCode::State, "not connected");
    let linked = agents_folders(&home);
    assert_eq!(done(keep.eject(NONE, ask())).summary, "Ejected 3 skills and disconnected Claude Code");
    done(keep.undo(None, ask()));
    assert_eq!(agents_folders(&home), linked);
    assert!(keep.agents().unwrap().iter().any(|agent| agent.connected));

    done(keep.eject(NONE, ask()));
    assert!(done(keep.mount(false, ask())).conflicts.is_empty());
    home.remove(".skillkeep");
    assert_eq!(
        (
            home.names(CLAUDE),
            home.read(".claude/skills/a/shared.md").as_str(),
            home.has(".cursor/skills/own/SKILL.md")
        ),
        (vec!["a".into(), "own".into()], "shared", true)
    );
}

#[test]
fn what_cannot_be_read_or_switched_off_is_said() {
    let home = Home::default();
    home.skill_at(".claude/skills/clone")
        .commit_all(".claude/skills/clone")
        .file(".agents/.skill-lock.json", "{\"skills\": {");
    let keep = open(&home);
    assert!(keep.import_warnings()[0].contains(".skill-lock.json` cannot be read"));
    import_all(&keep);
    assert!(done(keep.disable(&["clone"], None, ask())).conflicts[0].message.contains("still finds it"));
}
