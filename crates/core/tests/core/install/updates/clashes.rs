//! A conflict is decided clash by clash, and every other edit stays.

use skillkeep_core::{Clash, ClashKind, Resolution};

use super::*;

const MINE: &str = "ONE\ntwo\nthree\nmine\nfive\n";
const THEIRS: &str = "one\ntwo\nthree\ntheirs\nfive\nsix\n";

fn clashing() -> (Home, Skillkeep, Stage) {
    let (home, keep) = installed();
    home.file("@kit/guide.md", MINE).file("kit/guide.md", THEIRS).commit_all("kit");
    let staged = stage_update(&keep);
    (home, keep, staged)
}

fn clashes(stage: &Stage) -> Vec<&Clash> {
    stage.items[0].changes.iter().flat_map(|change| &change.clashes).collect()
}

fn answering(stage: &Stage, answers: &[Resolution]) -> Acceptance {
    let ids = clashes(stage).into_iter().map(|clash| clash.id.clone());
    accepting(|it| it.clashes = ids.zip(answers.iter().copied()).collect())
}

fn all(resolution: Resolution) -> Acceptance {
    accepting(|it| it.other_clashes = Some(resolution))
}

#[test]
fn the_review_shows_each_side_and_only_the_source_s_changes() {
    let (_home, keep, staged) = clashing();
    let [clash] = clashes(&staged)[..] else { panic!() };
    assert_eq!(
        (
            clash.line,
            clash.base.as_deref(),
            [&clash.mine, &clash.theirs, &clash.before, &clash.after].map(String::as_str)
        ),
        (4, Some("four\n"), ["mine\n", "theirs\n", "two\nthree\n", "five\nsix\n"])
    );
    assert_eq!(
        keep.staged_diffs(&staged.stage, "kit", &["guide.md"]).unwrap(),
        ["@@ -1,5 +1,6 @@\n ONE\n two\n three\n-mine\n+theirs\n five\n+six\n"]
    );
}

#[test]
fn each_answer_keeps_the_edits_that_merge_and_archives_the_other_side() {
    use Resolution::*;
    for (answer, lines) in [(Mine, "mine\n"), (Theirs, "theirs\n"), (Both, "mine\ntheirs\n")] {
        let (home, keep, staged) = clashing();
        let before = home.tree("@");
        done(keep.commit(&staged.stage, &answering(&staged, &[answer]), ask()));
        assert_eq!(home.read("@kit/guide.md"), format!("ONE\ntwo\nthree\n{lines}five\nsix\n"));
        assert_eq!(keep.read_archived_file("kit", "guide.md").unwrap().text.unwrap(), MINE);
        let theirs =
            keep.read_archived_file("kit/guide.md", "theirs-guide.md").ok().and_then(|file| file.text);
        assert_eq!(theirs.as_deref(), (answer != Theirs).then_some(THEIRS));
        done(keep.undo(None, yes()));
        let is_live = |(path, _): &(std::path::PathBuf, _)| !path.starts_with(".archive");
        assert!(home.tree("@").into_iter().filter(is_live).eq(before));
    }
}

#[test]
fn an_answer_counts_only_for_the_clash_that_was_shown() {
    let (home, keep, staged) = clashing();
    home.file("@kit/guide.md", MINE.replace("mine", "mine, improved"));
    let stale = answering(&staged, &[Resolution::Theirs]);
    assert!(matches!(undecided(keep.commit(&staged.stage, &stale, yes())), Decision::Edits { .. }));
    refused(
        keep.clash_draft(&staged.stage, "kit", &clashes(&staged)[0].id, ask()),
        ErrorCode::UnknownResource,
        "no longer",
    );
}

#[test]
fn clashes_of_one_file_are_decided_one_by_one() {
    let (home, keep) = installed();
    home.file("@kit/guide.md", "m1\ntwo\nthree\nfour\nm5\n");
    home.file("kit/guide.md", "t1\r\ntwo\r\nthree\r\nfour\r\nt5").commit_all("kit");
    let staged = stage_update(&keep);
    undecided(keep.commit(&staged.stage, &answering(&staged, &[Resolution::Mine]), yes()));
    done(keep.commit(&staged.stage, &answering(&staged, &[Resolution::Mine, Resolution::Theirs]), ask()));
    assert_eq!(home.read("@kit/guide.md"), "m1\r\ntwo\r\nthree\r\nfour\r\nt5");
}

#[test]
fn a_draft_counts_once_its_markers_are_gone() {
    let (home, keep, staged) = clashing();
    let draft = || keep.clash_draft(&staged.stage, "kit", &clashes(&staged)[0].id, ask()).unwrap();
    let (edited, marked) =
        (answering(&staged, &[Resolution::Edited]), std::fs::read_to_string(draft()).unwrap());
    assert_eq!(marked, "<<<<<<< mine\nmine\n||||||| base\nfour\n=======\ntheirs\n>>>>>>> theirs\n");
    for unfinished in
        [marked.as_bytes(), b"mine\r\n=======\r\ntheirs", b"x\n  >>>>>>> theirs\n", b"caf\xe9\n"]
    {
        std::fs::write(draft(), unfinished).unwrap();
        refused(keep.commit(&staged.stage, &edited, yes()), ErrorCode::InvalidInput, "line 4 of `guide.md`");
        assert_eq!(home.read("@kit/guide.md"), MINE);
    }
    std::fs::write(draft(), "\u{feff}by\r\nhand").unwrap();
    assert_eq!(clashes(&keep.review(&staged.stage).unwrap())[0].edited.as_deref(), Some("by\nhand\n"));
    done(keep.commit(&staged.stage, &edited, ask()));
    assert_eq!(home.read("@kit/guide.md"), "ONE\ntwo\nthree\nby\nhand\nfive\nsix\n");
}

#[test]
fn answers_that_would_break_a_file_are_refused() {
    for (file, old, flaw) in
        [("skills/a/SKILL.md", "Does", "frontmatter"), (".claude-plugin/plugin.json", "1.0.0", "JSON")]
    {
        let (home, keep) = installed();
        for (root, new) in [("@kit", "2.0.0"), ("kit", "3.0.0")] {
            let path = format!("{root}/{file}");
            home.file(&path, home.read(&path).replace(old, new));
        }
        home.commit_all("kit");
        refused(
            keep.commit(&stage_update(&keep).stage, &all(Resolution::Both), ask()),
            ErrorCode::InvalidInput,
            flaw,
        );
    }
}

#[test]
fn a_file_without_lines_to_merge_goes_to_one_side() {
    for answer in [Resolution::Mine, Resolution::Theirs] {
        let (home, keep) = installed();
        home.file("@kit/a.png", b"\0mine")
            .file("@kit/docs", "a file")
            .remove("@kit/guide.md")
            .file("@kit/old.md", "edited");
        home.file("@kit/z/1.md", "1").file("@kit/z/2.md", "2");
        home.file("kit/a.png", b"\0theirs").file("kit/docs/page.md", "").file("kit/guide.md", THEIRS);
        home.remove("kit/old.md").file("kit/z", "a file").commit_all("kit");
        let (before, staged) = (keep.verify(NONE).unwrap().remove(0), stage_update(&keep));
        use ClashKind::*;
        assert_eq!(
            Vec::from_iter(clashes(&staged).iter().map(|clash| clash.kind)),
            [NotText, InTheWay, YouRemoved, SourceRemoved, InTheWay, InTheWay]
        );
        refused(
            keep.commit(&staged.stage, &all(Resolution::Both), ask()),
            ErrorCode::InvalidInput,
            "no lines",
        );
        done(keep.commit(&staged.stage, &all(answer), ask()));
        if answer == Resolution::Mine {
            let kept = ["a.png", "docs", "old.md", "z/1.md", "z/2.md"]
                .map(|file| home.read(&format!("@kit/{file}")));
            assert_eq!(
                (kept.join(" "), home.has("@kit/guide.md")),
                ("\0mine a file edited 1 2".into(), false)
            );
        } else {
            assert!(before.drifted && !keep.verify(NONE).unwrap()[0].drifted);
        }
    }
}

#[test]
fn a_skill_that_the_source_drops_is_named_first_and_can_be_kept_whole() {
    let (home, keep) = installed();
    home.file("kit/skills/a/reference.md", "theirs").commit_all("kit");
    commit(&keep, &stage_update(&keep));
    done(keep.disable(&["b"], None, ask()));
    home.file("@kit/skills/a/reference.md", "edited");
    home.remove("kit/skills").commit_all("kit");
    let staged = stage_update(&keep);
    assert_eq!(staged.items[0].removes, ["kit/a", "kit/c"]);
    let report = done(keep.commit(&staged.stage, &all(Resolution::Mine), ask()));
    assert_eq!(
        (enabled(&keep), report.notes),
        (vec!["kit/a".into()], vec!["your agents lose kit/c with this version".into()])
    );
}

#[test]
fn a_hook_with_the_user_s_lines_is_not_approved_by_the_review() {
    let hooks = |command: &str| json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } });
    let (home, keep) = installed();
    home.file("@kit/hooks/hooks.json", hooks("echo mine").to_string());
    home.file("kit/hooks/hooks.json", hooks("echo theirs").to_string()).commit_all("kit");
    done(keep.commit(&stage_update(&keep).stage, &all(Resolution::Mine), ask()));
    assert!(home.read("@kit/hooks/hooks.json").contains("mine") && !keep.automation("kit").unwrap().approved);
}

#[test]
fn edits_follow_a_skill_with_a_new_folder_name_and_description() {
    let skill = |name: &str, body: &str| format!("---\nname: {name}\ndescription: Does {name}.\n---\n{body}");
    let template = "Step 1\nStep 2\nStep 3\nStep 4\n";
    let (home, keep) = installed();
    home.file("kit/skills/a/SKILL.md", skill("a", TEXT));
    home.file("kit/skills/b/SKILL.md", skill("b", template))
        .file("kit/skills/c/SKILL.md", skill("c", template));
    update_to(&home, &keep, "2.0.0");
    home.file("@kit/skills/a/notes.md", "mine");
    home.remove("kit/skills/a").file("kit/skills/new/SKILL.md", skill("new", THEIRS));
    home.remove("kit/skills/b").file("kit/skills/other/SKILL.md", skill("other", template));
    home.file("@kit/skills/a/SKILL.md", skill("a", &TEXT.replace("four", "mine"))).commit_all("kit");
    let staged = stage_update(&keep);
    let moved =
        staged.items[0].changes.iter().filter_map(|it| Some((it.moved_from.as_deref()?, it.path.as_str())));
    assert_eq!(
        (Vec::from_iter(moved), &staged.items[0].removes),
        (
            vec![("skills/a/SKILL.md", "skills/new/SKILL.md"), ("skills/a/notes.md", "skills/new/notes.md")],
            &vec!["kit/b".into()]
        )
    );
    done(keep.commit(&staged.stage, &all(Resolution::Mine), ask()));
    assert_eq!(
        (
            home.read("@kit/skills/new/SKILL.md"),
            home.read("@kit/skills/new/notes.md"),
            home.has("@kit/skills/a")
        ),
        (skill("new", &THEIRS.replace("theirs", "mine")), "mine".into(), false)
    );
}
