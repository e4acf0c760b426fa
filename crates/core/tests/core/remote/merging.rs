use super::*;

#[test]
fn edits_of_different_lines_merge_and_a_clash_waits_for_a_side() {
    let (_server, [one, two]) = in_step();
    one.replace(PAGE, "one\n", "first\n");
    one.replace(PAGE, "three", "theirs");
    two.replace(PAGE, "three", "mine");
    two.replace(PAGE, "five", "last");
    one.sync();
    let before = two.shared();
    let Decision::Sync { clashes, .. } = undecided(two.try_sync(&SyncAnswers::default())) else { panic!() };
    let place = &clashes[0].places[0];
    assert_eq!((place.line, &*place.mine, &*place.theirs), (9, "mine\n", "theirs\n"));
    assert!(two.shared() == before && two.keep.remote().unwrap().unwrap().problem.is_some());

    let mut answers = SyncAnswers::default();
    answers.sides.insert(clashes[0].id.clone(), Side::Theirs);
    two.replace(PAGE, "mine", "unseen");
    undecided(two.try_sync(&answers));
    two.replace(PAGE, "unseen", "mine");
    done(two.try_sync(&answers));
    one.sync();
    assert!(one.home.read(PAGE).ends_with("first\ntwo\ntheirs\nfour\nlast\n"));
    assert!(one.archived("mine") && one.shared() == two.shared() && one.keep.archive().unwrap().len() == 1);
}

#[test]
fn switches_tags_and_profiles_merge_by_their_meaning() {
    let (_server, [one, two]) = in_step();
    one.home.skills(&["kit/c"]);
    done(one.keep.save_profile("work", &["a"], ask()));
    in_turn([&one, &two]);
    for (machine, word, ids) in [(&one, "x", &["b"][..]), (&two, "y", &["a", "c"])] {
        done(machine.keep.disable(&["b"], Some(word), ask()));
        done(machine.keep.tag(&["a"], &[word], ask()));
        done(machine.keep.save_profile("work", ids, ask()));
    }
    in_turn([&one, &two, &one]);
    assert!(one.shared() == two.shared() && one.keep.archive().unwrap().is_empty());
    assert_eq!(Vec::from_iter(skill(&one.keep, "a").tags), ["x", "y"]);
    done(one.keep.apply_profile("work", yes()));
    assert_eq!(one.home.names(CLAUDE), ["b", "c"]);
}

#[test]
fn work_follows_a_folder_that_another_machine_has_moved() {
    for mover in [0, 1] {
        let (_server, both) = in_step();
        done(both[mover].keep.rename("a", "z", ask()));
        done(both[mover].keep.rename("kit", "box", ask()));
        both[1 - mover].home.append(PAGE, "six\n").file("@kit/skills/b/.disabled", "");
        in_turn([&both[0], &both[1], &both[0]]);
        for Machine { home, .. } in &both {
            assert!(home.read("@box/skills/z/SKILL.md").contains("six") && !home.has("@kit"));
            assert_eq!(home.names(CLAUDE), ["z"]);
        }
    }
}

#[test]
fn an_edit_outweighs_a_removal_but_a_switch_does_not() {
    let (_server, [one, two]) = in_step();
    done(one.keep.uninstall(&["a", "b"], None, yes()));
    one.home.skills(&["kit/c"]);
    two.home
        .file("@kit/skills/a/notes.md", "mine")
        .file("@kit/skills/b/.disabled", "")
        .file("@kit/skills/b/.DS_Store", "");
    in_turn([&one, &two, &one]);
    assert!(one.shared() == two.shared() && two.home.has(PAGE));
    assert_eq!(two.home.names("@kit/skills"), ["a", "c"]);
}

#[test]
fn what_is_deleted_by_hand_goes_to_the_archive_of_the_others() {
    let (_server, [one, two]) = in_step();
    one.home.remove("@kit");
    one.home.skill_at("@other").file("@other/SKILL.md", "Something else altogether.");
    in_turn([&one, &two, &one]);
    done(one.keep.restore("kit", ask()));
    assert!(one.home.read(PAGE).contains("five") && !two.home.has("@kit"));
}

#[test]
fn two_versions_of_an_installed_bundle_are_never_mixed() {
    let (_server, [one, two]) = machines();
    for (machine, version, skill) in [(&one, "1", "p"), (&two, "2", "q")] {
        machine.home.plugin_at("pack", version, &[skill]);
        install(machine, "pack");
    }
    done(one.keep.tag(&["pack"], &["kept"], ask()));
    two.sync();
    let Decision::Sync { clashes, .. } = undecided(one.try_sync(&SyncAnswers::default())) else { panic!() };
    assert_eq!(Vec::from_iter(clashes.iter().map(|clash| &clash.path)), ["plugins/pack"]);
    done(one.try_sync(&side(Side::Theirs)));
    assert!(ids(&one.keep) == ["pack/q"] && one.archived("Does p.") && one.home.has("@pack/.tagged-kept"));
    assert!(one.home.read("@pack/.registry.json") == two.home.read("@pack/.registry.json"));
}

#[test]
fn a_file_and_a_folder_of_one_name_both_survive() {
    let (_server, [one, two]) = in_step();
    one.home.file("@kit/docs", "the file");
    two.home.file("@kit/docs/page.md", "the page").file("@kit/big", "x".repeat(3 << 20));
    in_turn([&one, &two, &one]);
    assert!(one.archived("the file") && one.shared() == two.shared());
    two.home.remove("@kit/docs").file("@kit/docs", "again").file("@kit/big", "y".repeat(3 << 20));
    in_turn([&two, &one, &one, &two]);
    assert!(
        one.home.read("@kit/docs") == "again" && two.archived("the page") && one.shared() == two.shared()
    );
}

#[test]
fn a_large_file_changes_in_a_folder_that_moves() {
    let (_server, [one, two]) = in_step();
    one.home.file("@kit/big", "x".repeat(3 << 20));
    in_turn([&one, &two]);
    done(one.keep.rename("kit", "box", ask()));
    one.home.file("@box/big", "small");
    in_turn([&one, &two]);
    assert!(two.home.read("@box/big") == "small" && !two.home.has("@kit"));
}

#[test]
fn a_new_skill_arrives_in_a_folder_that_the_same_sync_empties() {
    let (_server, [one, two]) = in_step();
    done(one.keep.move_skills(&["a", "b"], "box", ask()));
    one.home.skill_at("@kit/skills/c").file("@kit/skills/c/SKILL.md", "Something else altogether.");
    in_turn([&one, &two]);
    assert!(two.home.names("@box/skills") == ["a", "b"] && one.shared() == two.shared());
    done(two.keep.undo(None, yes()));
    assert_eq!(two.home.names("@kit/skills"), ["a", "b"]);
}

#[test]
fn a_private_file_stays_private_wherever_a_sync_puts_a_version_of_it() {
    use std::os::unix::fs::PermissionsExt;

    let (_server, [one, two]) = in_step();
    let diaries = ["@kit/skills/a/.diary", "@kit/skills/b/large"];
    let large = |word: &str| format!("{word}{}", " ".repeat(3 << 20));
    one.home.file(diaries[0], "dear\n").chmod(diaries[0], 0o600);
    one.home.file(diaries[1], large("dear")).chmod(diaries[1], 0o600);
    one.home.file("@kit/skills/b/own/page", "dear me").chmod("@kit/skills/b/own", 0o700);
    in_turn([&one, &two]);
    let check = |expected: usize| {
        let is_open = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o044 != 0;
        let versions = Vec::from_iter(one.shared().into_iter().filter(|(_, text)| text.starts_with("dear")));
        assert_eq!(versions.len(), expected);
        for file in versions.iter().map(|(path, _)| one.home.path(".skillkeep").join(path)) {
            assert!(!file.ancestors().take(2).all(is_open), "{}", file.display());
        }
    };
    two.home.file(diaries[1], large("dear two"));
    for (chosen, expected) in [(Side::Mine, 4), (Side::Theirs, 5)] {
        two.home.append(diaries[0], "there\n");
        one.home.append(diaries[0], "here\n");
        two.sync();
        done(one.try_sync(&side(chosen)));
        check(expected);
        two.sync();
    }
    // The archive's version now comes from the remote, and the clash adds another.
    done(one.keep.undo(None, yes()));
    done(one.try_sync(&side(Side::Theirs)));
    check(6);
    two.sync();
    done(two.keep.uninstall(&["kit"], None, yes()));
    in_turn([&two, &one]);
    check(6);
    done(two.keep.restore("kit", ask()));
    in_turn([&two, &one]);
    check(6);
    assert!(one.home.has(PAGE));
}
